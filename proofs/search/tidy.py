"""Write a normal form as a textbook would: rising factorials, positive factors, no Gamma quotients.

Nothing here is trusted. What it writes is checked against the normal form, or proved.
"""

from __future__ import annotations

from contextlib import suppress
from math import lcm, prod

from urnproof.exact.evaluate import SIGNS
from urnproof.exact.formula import (
    ONE,
    ZERO,
    Expr,
    N,
    call,
    fresh,
    names_in,
    num,
    product,
    rewrite,
    substitute,
    total,
)
from urnproof.exact.processes import build
from urnproof.exact.ratio import Poly, Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.functions import small
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, by_cases
from urnproof.proofs.kernel.setting import Stuck, readings
from urnproof.proofs.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from urnproof.proofs.kernel.signs import ZERO as ONLY_ZERO

_SIMPLE = ("name", "K", "Z", "N", "X")
Power = tuple[Ratio, int]


def public(formula: Expr, process: Expr | None) -> Expr:
    """A kernel formula in the language that users write, for a claim about this process."""

    def plain(node: Expr) -> Expr | None:
        if node.op == "under":
            own, moment = node.args
            moment = moment.with_args(public(arg, own) for arg in moment.args)
            body = moment.args[0]
            if moment.op == "E" and body.op == "if" and body.args[1:] == (ONE, ZERO):
                moment = call("P", body.args[0], *moment.args[1:])
            return moment if own == process else call("under", own, moment)
        if node.op not in ("blocksum", "blockprod"):
            return None
        h, m, t = public(node.args[0], process), *node.args[1:]
        if node.op == "blockprod" and process is not None and build(process).labels is None:
            j = fresh("j", names_in(node))
            return call("prod", substitute(h, {m.value: call("N", j, t)}), j, 1, call("K", t))
        i = fresh("i", names_in(node))
        h, count = substitute(h, {m.value: i}), call("Z", i, t)
        return (
            call("sum", h * count, i, 1, t)
            if node.op == "blocksum"
            else call("prod", h**count, i, 1, t)
        )

    return rewrite(formula, plain)


def both_sides(relation: Expr) -> Expr:
    """A relation with its negative terms moved across: i - n - 1 >= 0 as i >= n + 1."""
    sides: tuple[list[Expr], list[Expr]] = [], []

    def place(term: Expr, side: int) -> None:
        if term.op in ("+", "neg"):
            for part in term.args:
                place(part, side ^ (term.op == "neg"))
        elif term != ZERO:
            sides[side].append(term)

    if relation.op not in SIGNS or relation.args[1] != ZERO:
        return relation
    place(relation.args[0], 0)
    op, left, right = relation.op, total(sides[0]), total(sides[1])
    if not left.free or (left == N and right.free):
        op, left, right = op.translate(str.maketrans("<>", "><")), right, left
    return call(op, left, right)


def tidy(scope: Scope, value: Ratio) -> Expr:
    """A readable formula with this normal form."""
    raw = scope.tree(value)
    with suppress(Stuck):
        written = _sum(scope, value)

        def same(inner: Scope) -> None:
            inner.require(inner.norm(written - raw), ONLY_ZERO, "the difference")

        if written.ops <= {"+", "*", "/", "neg", "num", "name"}:
            return written
        by_cases(scope.setting, scope.work, same, 6)
        return written
    return raw


def _size(formula: Expr) -> int:
    return 1 + sum(map(_size, formula.args))


def _sum(scope: Scope, value: Ratio) -> Expr:
    """One term for each product of special functions, unless the factored form is shorter."""
    special = {x for x in polys.support(value) if scope.table.trees[x].op not in _SIMPLE}
    parts = polys.by_monomial(value.top, special)
    terms = [_product(scope, Ratio(c * polys.monomial(m), value.bottom)) for m, c in parts.items()]
    spread = total(sorted(terms, key=lambda term: (term.op == "neg", -_size(term))))
    if len(parts) < 2 or any(scope.table.trees[x].op == "Gamma" for x in special):
        return spread
    return min(spread, _product(scope, value), key=_size)


def _polynomial(scope: Scope, poly: Poly) -> Expr:
    trees, written = scope.table.trees, []
    for powers, c in polys.terms(poly):
        # Parameters come before counts in a sum, as in theta + n, and after them in a product.
        ordered = sorted(
            powers,
            key=lambda p: (trees[p[0]].op not in _SIMPLE, p[0] not in scope.table.integers, p[0]),
        )
        factors = [
            _generator(scope, trees[x]) if e == 1 else _generator(scope, trees[x]) ** e
            for x, e in ordered
        ]
        term = product([*[num(abs(c))] * (abs(c) != 1), *factors])
        counts = any(x in scope.table.integers for x, _ in powers)
        rank = c < 0, -sum(e for _, e in powers), counts, [x for x, _ in ordered]
        written.append((rank, term if c > 0 else -term))
    return total(term for _, term in sorted(written, key=lambda pair: pair[0]))


def _linear(scope: Scope, value: Ratio) -> Expr:
    """An argument: multiplied out, with any fraction of parameters kept as one term."""
    whole, rest = divmod(value.top, value.bottom)
    if not rest:
        parts = polys.terms(whole)
        if all(c.denominator == 1 for powers, c in parts if powers):
            return _polynomial(scope, whole)
        below = lcm(*(c.denominator for _, c in parts))
        return _polynomial(scope, whole * below) / below
    part, other = _product(scope, Ratio(rest, value.bottom)), _polynomial(scope, whole)
    terms = [part, *(other.args if other.op == "+" else [other] * bool(whole))]
    return total(sorted(terms, key=lambda term: term.op == "neg"))


def _generator(scope: Scope, tree: Expr) -> Expr:
    if tree.op in ("sum", "prod", "blocksum", "blockprod"):
        body, j, *limits = tree.args
        if j.value in scope.setting.names:
            return tree
        limits = [_linear(scope, scope.norm(limit)) for limit in limits]
        inner = scope.given(between(limits[0] if limits[1:] else 1, j, limits[-1]), binding=j)
        body = _sum(inner, inner.norm(body))
        if tree.op == "sum" and limits[0] == ONE and body == 1 / j:
            return call("harmonic", limits[1])
        tree = call(tree.op, body, j, *limits)
        if body.op == "neg" and tree.op == "sum":
            return -call("sum", body.args[0], j, *limits)
        return tree
    if tree.op in ("under", "name"):
        return tree
    return tree.with_args(_linear(scope, scope.norm(arg)) for arg in tree.args)


def _product(scope: Scope, value: Ratio) -> Expr:
    if not value:
        return ZERO
    if (folded := _inside_a_sum(scope, value)) is not None:
        return folded
    value, written = _block_products(scope, value)
    factors: list[Power] = []
    gammas: list[Power] = []
    powers: dict[Expr, Ratio] = {}
    for poly, exponent in polys.factored(value)[1]:
        x = polys.lone(Ratio(poly))
        tree = ZERO if x is None else scope.table.trees[x]
        if tree.op == "Gamma":
            gammas += [(scope.norm(tree.args[0]), 1 if exponent > 0 else -1)] * abs(exponent)
        elif tree.op == "^":
            powers[tree.args[0]] = powers.get(tree.args[0], 0) + scope.norm(tree.args[1]) * exponent
        else:
            factors += [(Ratio(poly), 1 if exponent > 0 else -1)] * abs(exponent)
    gammas = [_absorbed(scope, gamma, factors) for gamma in gammas]
    rest = value / _value_of(scope, gammas, powers)
    for argument, side in gammas:  # rf(50, n), not (n + 49)!/49!
        start = argument - _whole_part(scope, argument)
        if start != argument and polys.offset(start) > 3 and scope.signs(start) <= POSITIVE:
            rising = call("rf", _linear(scope, start), _linear(scope, argument - start))
            if scope.signs(start - argument) <= NONNEGATIVE:
                rising = call("ff", _linear(scope, start - 1), _linear(scope, start - argument))
                side = -side
            return _times(
                _product(scope, value / scope.norm(rising) ** side), [*written, (rising, side)]
            )
    written += _factorials(scope, gammas)
    for base, times in _with_numbers_merged(scope, powers).items():
        own = scope.norm(base)
        for side in (1, -1):  # take in the plain powers of the same base
            while (
                own.constant() is None
                and not Ratio(rest.top if side > 0 else rest.bottom, own.top).bottom.total_degree()
            ):
                rest, times = rest / own**side, times + side
        side = -1 if scope.tree(times).op == "neg" and len(times.top) == 1 else 1
        written.append((_linear(scope, own) ** _linear(scope, times * side), side))
    return _quotient(scope, rest, written)


def _with_numbers_merged(scope: Scope, powers: dict[Expr, Ratio]) -> dict[Expr, Ratio]:
    """2^n 3^n/7^n is (6/7)^n."""
    numbers = [base for base in powers if base.op == "num" and base.value > 0]
    if len(numbers) < 2:
        return powers
    unit = powers[numbers[0]] / polys.factored(powers[numbers[0]])[0]
    multiples = {base: small(powers[base] / unit) for base in numbers}
    if None in multiples.values():
        return powers
    merged = prod(base.value**multiple for base, multiple in multiples.items())
    return {scope.tree(constant(merged)): unit} | {
        b: e for b, e in powers.items() if b not in numbers
    }


def _whole_part(scope: Scope, value: Ratio) -> Ratio:
    """The terms that are whole multiples of integers, without the constant."""
    terms = (Ratio(polys.monomial(m)) * c for m, c in polys.terms(value.top // value.bottom) if m)
    return sum(filter(scope.is_integer, terms), constant(0))


def _times(tree: Expr, more: list[tuple[Expr, int]]) -> Expr:
    if tree.op == "neg":
        return -_times(tree.args[0], more)
    lines = [
        list(t.args if t.op == "*" else [t] * (t != ONE))
        for t in (tree.args if tree.op == "/" else (tree, ONE))
    ]
    for factor, side in more:
        lines[side < 0].append(factor)
    return product(lines[0]) / product(lines[1]) if lines[1] else product(lines[0])


def _inside_a_sum(scope: Scope, value: Ratio) -> Expr | None:
    """Factorials that were taken out of a sum go back in, to make binomial coefficients."""
    trees = {x: scope.table.trees[x] for x in polys.support(value)}
    sums = [x for x, tree in trees.items() if tree.op == "sum" and "Gamma" in tree.ops]
    if len(sums) != 1 or not (line := polys.linear(value, sums[0])) or line[0]:
        return None
    body, j, low, high = trees[sums[0]].args
    return _generator(scope, call("sum", scope.tree(line[1]) * body, j, low, high))


def _block_products(scope: Scope, value: Ratio) -> tuple[Ratio, list[tuple[Expr, int]]]:
    """Take out the products over blocks, and powers Gamma(x)^K with them, as one product."""
    parts = [
        (scope.table.trees[x], Ratio(f), e)
        for f, e in polys.factored(value)[1]
        if (x := polys.lone(Ratio(f))) is not None
    ]
    folds = [part for part in parts if part[0].op == "blockprod"]
    if not folds:
        return value, []
    _, m, t = folds[0][0].args
    folds += [
        p
        for p in parts
        if p[0].op == "^" and p[0].args[0].op == "Gamma" and p[0].args[1] == call("K", t)
    ]
    for _, factor, exponent in folds:
        value /= factor**exponent
    body = product(tree.args[0] ** exponent for tree, _, exponent in folds)
    written = _generator(scope, call("blockprod", body, m, t))
    if (h := written.args[0]).op == "/" and h.args[0] == ONE:
        return value, [(call("blockprod", h.args[1], m, t), -1)]
    return value, [(written, 1)]


def _value_of(scope: Scope, gammas: list[Power], powers: dict[Expr, Ratio]) -> Ratio:
    """The product of these Gammas and powers, formally: a shifted Gamma may sit on a pole."""
    result = constant(1)
    for argument, side in gammas:
        own, low = constant(1), argument
        while not scope.signs(low) <= POSITIVE:
            own, low = own / low, low + 1
        result *= (own * scope.norm(call("Gamma", scope.tree(low)))) ** side
    for base, exponent in powers.items():
        result *= scope.norm(base ** scope.tree(exponent))
    return result


def _absorbed(scope: Scope, gamma: Power, factors: list[Power]) -> Power:
    """x Gamma(x) is Gamma(x + 1), and Gamma(x)/(x - 1) is Gamma(x - 1). This uses up factors."""
    argument, side = gamma
    for step, edge in ((1, argument), (-1, argument - 1)):
        needed = [(Ratio(f), side * step) for f, e in polys.factors(edge.top)[1] for _ in range(e)]
        if (
            needed
            and all(factors.count(f) >= needed.count(f) for f in needed)
            and not scope.signs(edge) <= NEGATIVE
        ):
            for factor in needed:
                factors.remove(factor)
            return _absorbed(scope, (argument + step, side), factors)
    return gamma


def _factorials(scope: Scope, gammas: list[Power]) -> list[tuple[Expr, int]]:
    """Pair Gammas above and below the line into rising factorials and binomial coefficients."""
    whole = [g for g in gammas if scope.is_integer(g[0])]
    others = [g for g in gammas if not scope.is_integer(g[0])]
    written: list[tuple[Expr, int]] = []

    def show(value: Ratio) -> Expr:
        return _linear(scope, value)

    for top, side in list(whole):
        below = [g for g in whole if g[1] == -side]
        pairs = [(a, b) for at, a in enumerate(below) for b in below[:at] if a[0] + b[0] == top + 1]
        if (top, side) in whole and pairs:
            choice = min((show(g[0] - 1) for g in pairs[0]), key=_size)
            written.append((call("binomial", show(top - 1), choice), side))
            for used in ((top, side), *pairs[0]):
                whole.remove(used)
    for group in (whole, others):
        while True:
            options = [
                (_size(show(b[0])), _size(show(a[0] - b[0])), a, b)
                for a in group
                for b in group
                if a[1] == -b[1]
                and scope.is_integer(a[0] - b[0])
                and scope.signs(a[0] - b[0]) <= NONNEGATIVE
                and (group is others or len((a[0] - b[0]).top) == 1)
            ]
            if not options:
                break
            *_, a, b = min(options, key=lambda option: option[:2])
            start = ("ff", a[0] - 1) if group is whole else ("rf", b[0])
            written.append((call(start[0], show(start[1]), show(a[0] - b[0])), a[1]))
            group.remove(a)
            group.remove(b)
    written += [(call("factorial", show(argument - 1)), side) for argument, side in whole]
    return written + [(call("Gamma", show(argument)), side) for argument, side in others]


def _quotient(scope: Scope, rest: Ratio, written: list[tuple[Expr, int]]) -> Expr:
    scale, parts = polys.factored(rest)
    counted: dict[tuple[int, Expr], int] = {}
    for poly, exponent in parts:  # a run of factors is a rising or a falling factorial
        own = [f for f, e in parts if e == exponent]
        length = next(k for k in range(len(own) + 1) if poly + k not in own)
        if length > 3 and poly - 1 not in own:
            low, high = Ratio(poly), Ratio(poly + length - 1)
            run = (
                call("ff", _linear(scope, high), length)
                if scope.is_integer(low)
                else call("rf", _linear(scope, low), length)
            )
            side = 1 if exponent > 0 else -1
            return _quotient(scope, rest / scope.norm(run) ** side, [*written, (run, side)])
    for poly, exponent in parts:
        signs, negative = scope.signs(Ratio(poly)), scope.tree(Ratio(poly)).op == "neg"
        flip = signs <= NEGATIVE | ONLY_ZERO or (negative and not signs <= NONNEGATIVE)
        scale *= (-1) ** (flip * abs(exponent))
        tree = _polynomial(scope, -poly if flip else poly)
        counted[0 if tree.op in _SIMPLE else 1 if tree.op == "+" else 3, tree] = exponent
    for tree, side in written:
        counted[2, tree] = counted.get((2, tree), 0) + side
    lines = []
    for side, number in ((1, abs(scale.numerator)), (-1, scale.denominator)):
        ordered = sorted(
            counted.items(),
            key=lambda item: (item[0][0], bool(readings(item[0][1])), str(item[0][1])),
        )
        line = [t if e == side else t ** abs(e) for (_, t), e in ordered if e * side > 0]
        lines.append(product([*[num(number)] * (number != 1), *line]))
    tree = lines[0] if lines[1] == ONE else lines[0] / lines[1]
    return -tree if scale < 0 else tree
