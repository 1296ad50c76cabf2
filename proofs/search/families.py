"""Guess a closed form for an indexed family of means, such as E Z(i) or P(K = k)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from urnproof.exact.formula import (
    ONE,
    ZERO,
    Expr,
    N,
    call,
    fresh,
    indicator,
    name,
    names_in,
    num,
    product,
    substitute,
    total,
)
from urnproof.exact.processes import Blocks, build
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.means import mean_of
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Setting, Stuck
from urnproof.proofs.search import recurrences
from urnproof.proofs.search.generic import factors_of
from urnproof.proofs.search.gosper import null_space
from urnproof.proofs.search.recurrences import at

if TYPE_CHECKING:
    from urnproof.proofs.search.conjectures import Conjectures

T = TypeVar("T")
_MAX_DEGREE = 3  # of the ratio of neighbouring members, in the index


def set_partitions(items: Sequence[T]) -> Iterator[list[list[T]]]:
    if not items:
        yield []
        return
    for parts in set_partitions(items[1:]):
        yield [[items[0]], *parts]
        for position, part in enumerate(parts):
            yield [*parts[:position], [items[0], *part], *parts[position + 1 :]]


def guess(
    known: Conjectures, setting: Setting, pattern: Expr, active: tuple[str, ...]
) -> tuple[Setting, Expr]:
    factors = factors_of(pattern)
    if all(factor.op == "Z" for factor in factors):
        setting = setting.given(*(call(">=", name(word), 1) for word in active))
        sizes = [factor.args[0] for factor in factors]
        try:
            return setting, _product_of_counts(known, setting, pattern.args[0], sizes)
        except Stuck:
            if sizes[1:]:
                raise
            return setting, _by_eigenvectors(known, setting, pattern, sizes[0])
    if len(active) > 1:
        raise Stuck(f"no closed form is known for {pattern.args[1]}")
    index = name(active[0])
    if any(factor.op == "Z" and factor.args[0] == index for factor in factors):
        setting, low = setting.given(call(">=", index, 1)), 1
    else:
        low = 1 if known.closed(setting, substitute(pattern, {index.value: ZERO})) == ZERO else 0
    inside = setting.given(between(low, index, N))
    formula = _stirling(known, inside, pattern, index) if low else None
    try:
        formula = known.tidy(inside, formula or _hypergeometric(known, inside, pattern, index, low))
    except Stuck:
        if not low:
            raise
        formula = _by_eigenvectors(known, setting.given(call(">=", index, 1)), pattern, index)
        return setting, call("if", call(">=", index, 1), formula, 0)
    try:
        known.closed(setting.given(call("=", index, N)), formula)
    except Stuck:  # a factorial below the line has a pole at the end, where the mean is 0
        return setting, call("if", between(low, index, N - 1), formula, 0)
    return setting, call("if", between(low, index, N), formula, 0)


def _hypergeometric(
    known: Conjectures, setting: Setting, member: Expr, index: Expr, low: int
) -> Expr:
    """Solve for the first few members, and fit the ratio of neighbours by a rational function."""
    wide = Setting(
        setting.names,
        setting.integers,
        tuple(c for c in setting.assumptions if index.value not in c.free),
        setting.process,
    )
    members: list[Expr] = []
    j = fresh("j", names_in(member) | set(setting.names))
    for degree in range(_MAX_DEGREE + 1):
        while len(members) < 2 * degree + 3:
            members.append(
                known.closed(wide, substitute(member, {index.value: num(low + len(members))}))
            )

        def fit(scope: Scope, degree: int = degree) -> Expr | None:
            values, rows = [scope.norm(m) for m in members], []
            for k, (this, following) in enumerate(pairwise(values), low):
                if not this or any(
                    scope.table.trees[x].op != "name" for x in polys.support(following / this)
                ):
                    raise Stuck(
                        f"the members of {member.args[1]} are not rational multiples of one another"
                    )
                powers = [constant(k**d) for d in range(degree + 1)]
                rows.append([*powers, *(-following / this * power for power in powers)])
            for vector in null_space(rows, 2 * degree + 2, scope.work):
                top, bottom = (
                    sum((c * scope.norm(j) ** d for d, c in enumerate(half)), constant(0))
                    for half in (vector[: degree + 1], vector[degree + 1 :])
                )
                return scope.tree(top / bottom)
            return None

        if ratio := known.generically(wide.binding(j.value), fit)[0]:
            return members[0] * call("prod", ratio, j, low, index - 1)
    raise Stuck(f"no closed form is known for {member.args[1]}")


def _triangle(
    known: Conjectures, setting: Setting, member: Expr, k: Expr
) -> tuple[Expr, Expr] | None:
    """(a, b), if F(n + 1, k) = a F(n, k) + b F(n, k - 1) away from the edges."""
    found, rest, _ = known.step(setting.given(between(3, k, N - 1)), member)
    lower = [mean for mean in found if mean != member]
    return (
        (found[member], found[lower[0]])
        if rest == ZERO and member in found and len(lower) == 1
        else None
    )


def _by_eigenvectors(known: Conjectures, setting: Setting, member: Expr, k: Expr) -> Expr:
    """A triangular system whose eigenvectors do not move with n is a sum over them."""
    j = fresh("j", names_in(member) | set(setting.names))
    other = fresh("l", names_in(member) | set(setting.names))
    a, b = _triangle(known, setting, member, k) or (ZERO, ZERO)
    if b == ZERO:
        raise Stuck(f"no closed form is known for {member.args[1]}")
    first = known.closed(setting, substitute(member, {k.value: ONE}))
    source = known.closed(setting, at(first, N + 1) - substitute(a, {k.value: ONE}) * first)
    own, scale = substitute(a, {k.value: j}), substitute(b, {k.value: num(2)})
    each = setting.binding(j.value).given(between(1, j, k))
    pair = each.binding(other.value)
    gap = known.closed(pair, (own - substitute(a, {k.value: other})) / scale)
    feed = known.closed(pair, substitute(b, {k.value: other}) / scale)
    if "n" in gap.free | feed.free:
        raise Stuck(f"no closed form is known for {member.args[1]}")
    gaps = call("prod", gap, other, 1, j - 1) * call("prod", gap, other, j + 1, k)
    weight = known.tidy(each, call("prod", feed, other, 2, k) / gaps)

    def value_at(n: int) -> Expr:
        return at(first, 1) if n == 1 else at(own, n - 1) * value_at(n - 1) + at(source, n - 1)

    mode = recurrences.solve(each, known.work, own, source, value_at, 1)
    return call("sum", weight * mode, j, 1, k)


def _stirling(known: Conjectures, setting: Setting, member: Expr, k: Expr) -> Expr | None:
    """c(n) d(k) times a Stirling number, if the recurrence is a multiple of theirs."""
    if (triangle := _triangle(known, setting, member, k)) is None:
        return None
    a, b = triangle
    j = fresh("j", names_in(member) | set(setting.names))
    for op, weight in (("stirling1", N), ("stirling2", k)):
        by_n, by_k = (known.closed(setting, q) for q in (a / weight, b * weight / a))
        if k.value not in by_n.free and "n" not in by_k.free:
            start = at(substitute(member, {k.value: ONE}), 1)
            rows, columns = (
                call("prod", at(by_n, j), j, 1, N - 1),
                call("prod", substitute(by_k, {k.value: j}), j, 2, k),
            )
            return start * rows * columns * call(op, N, k)
    return None


def _product_of_counts(
    known: Conjectures, setting: Setting, process: Expr, sizes: list[Expr]
) -> Expr:
    """E Z(i) Z(j) ...: a sum over which of the factors count the same block."""
    if len(sizes) > 3:
        raise Stuck("no closed form is known for so many counts")
    terms = []
    distinct = {r: _distinct_blocks(known, setting, process, r) for r in range(1, len(sizes) + 1)}
    for parts in set_partitions(sizes):
        index, formula = distinct[len(parts)]
        own = [part[0] for part in parts]
        weight = total(own)
        value = substitute(formula, {index.value: weight - (len(own) - 1)})
        if own[1:]:
            value *= product(_growth(known, process, i) for i in own) / _growth(
                known, process, weight - (len(own) - 1)
            )
        fits = call("<=", weight, N)
        same = [
            call("=", part[0], other) for part in parts for other in part[1:] if other != part[0]
        ]
        value = known.tidy(setting.given(fits), value)
        terms.append(call("if", call("and", *same, fits) if same else fits, value, 0))
    return total(terms)


def _distinct_blocks(
    known: Conjectures, setting: Setting, process: Expr, r: int
) -> tuple[Expr, Expr]:
    """The mean number of ways to pick a block of size s and then r - 1 other blocks of size 1."""
    s = fresh("size", names_in(process))
    singletons = call("Z", 1, N) - indicator(call("=", s, 1))
    body = product([call("Z", s, N), *(singletons - used for used in range(r - 1))])
    mean = mean_of(process, body)
    own = Setting(
        ("n", s.value, *sorted(process.free)),
        (setting.integers & process.free) | {"n", s.value},
        (),
        process,
    )
    own = own.given(*(c for c in setting.assumptions if c.free <= {"n", *process.free}))
    if (own, mean) not in known.families:
        known.families[own, mean] = _hypergeometric(known, own, mean, s, 1)
    return s, known.families[own, mean]


def size_factor(known: Conjectures, process: Expr, m: Expr) -> Expr:
    """The part of the rule's joining weight that depends on the block's size."""
    rule = build(process).rule
    if not isinstance(rule, Blocks):
        raise Stuck("the process has no blocks")
    taken = process.free | {m.value}
    t, k = fresh("t", taken), fresh("k", taken)

    def job(scope: Scope) -> Expr:
        value = constant(1)
        for factor, exponent in polys.factored(scope.norm(rule.weight(m, t, k)))[1]:
            value *= Ratio(factor) ** (exponent * bool(scope.depending(Ratio(factor), m)))
        tree = scope.tree(value)
        return tree.args[0] if tree.op == "neg" else tree

    names = (m.value, t.value, k.value)
    setting = Setting((*names, *sorted(process.free)), frozenset(names), build(process).domain)
    return known.generically(setting.given(call(">=", m, 1), between(1, k, t)), job)[0]


def _growth(known: Conjectures, process: Expr, size: Expr) -> Expr:
    """In a product-form law a block of this size has weight w(1) ... w(size - 1), over size!."""
    m = fresh("m", process.free | size.free)
    return call("prod", size_factor(known, process, m) / (m + 1), m, 1, size - 1)
