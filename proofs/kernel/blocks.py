"""The statistics of one history, and sums and products over its blocks."""

from __future__ import annotations

from itertools import pairwise
from math import prod

from urnproof.exact.formula import (
    BINDERS,
    ONE,
    ZERO,
    Expr,
    call,
    fresh,
    indicator,
    names_in,
    rewrite,
    time_of,
    total,
    walk,
)
from urnproof.exact.processes import Blocks, Urn, build
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys, signs
from urnproof.proofs.kernel.functions import power, small
from urnproof.proofs.kernel.pieces import monomials, pieces, solution
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, rule
from urnproof.proofs.kernel.setting import Split, Stuck, instance, readings
from urnproof.proofs.kernel.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE


def rule_of(process: Expr | None) -> Blocks | Urn:
    found = None if process is None else build(process).rule
    if not isinstance(found, Blocks | Urn):
        raise Stuck("the kernel proves claims about processes that add one item at a time")
    return found


def between(low: Expr | int, value: Expr, high: Expr) -> Expr:
    return call("and", call("<=", low, value), call("<=", value, high))


def _time(scope: Scope, formula: Expr) -> Ratio:
    t = scope.integer(time_of(formula))
    if scope.depending(t, None):
        raise Stuck("the kernel does not follow random times")
    scope.require(t - 1 if formula.op == "X" else t, NONNEGATIVE, "the time")
    return t


@rule("K", "Z", "N", "X")
def _statistic(scope: Scope, formula: Expr) -> Ratio:
    op, own, t = formula.op, rule_of(scope.setting.process), _time(scope, formula)
    when = scope.tree(t)
    index = scope.tree(scope.integer(formula.args[0])) if op in ("Z", "N") else ZERO

    def count(tree: Expr, low: int, *highs: Ratio) -> Ratio:
        if low in highs:
            return constant(low)
        value = scope.generator(tree, integer=True)
        for slack in (value - low, *(high - value for high in highs)):
            scope.facts.add(slack, NONNEGATIVE)
        return value

    if isinstance(own, Urn):
        colours = range(1, len(own.start) + 1)
        if op == "X":
            return count(call(op, when), 1, constant(len(colours)))
        if op != "N":
            test = "=" if op == "Z" else ">"
            return scope.norm(
                total(indicator(call(test, call("N", c, when), index)) for c in colours)
            )
        c = next((c for c in colours if scope.decide(call("=", index, c))), None)
        if c is None or not t:
            return constant(0)
        rest = when - total(call(op, other, when) for other in colours[:-1])
        if c == colours[-1]:
            return scope.norm(rest)
        if (marker := call("colours", when)) not in scope.memo:  # once, as it reads every colour
            scope.memo[marker] = t
            scope.facts.add(scope.norm(rest), NONNEGATIVE)
        return count(call(op, c, when), 0)
    labels = [] if own.labels is None else [scope.integer(own.labels)]
    for last in labels:  # else there is no history, and its bounds would contradict one another
        scope.require(last, POSITIVE, "the number of labels")
    if op == "X":
        return count(call(op, when), 1, *(labels or [t]))
    blocks = count(call("K", when), 1, t, *labels) if scope.test(t, POSITIVE) else constant(0)
    if op == "K":
        return blocks
    i = scope.norm(index)
    if not scope.test(i, POSITIVE):
        return labels[0] - blocks if op == "Z" and labels and scope.test(i, signs.ZERO) else i * 0
    if op == "Z":
        if not blocks or scope.signs(i - t) <= POSITIVE:
            return constant(0)
        if (size := _common_size(scope, when)) is not None:
            return blocks * scope.decide(call("=", index, size))
        if i == t:
            return constant(scope.test(blocks - 1, signs.ZERO))
        return count(call(op, index, when), 0, blocks, *([t / i] if small(i) else []))
    exists = scope.signs(blocks - i) if not labels else ANY
    if not blocks or exists <= signs.NEGATIVE or (labels and scope.test(i - labels[0], POSITIVE)):
        return constant(0)
    return count(call(op, index, when), exists <= NONNEGATIVE, t - blocks + 1)


@rule("largest")
def _largest(scope: Scope, formula: Expr) -> Ratio:
    own, t = rule_of(scope.setting.process), scope.tree(_time(scope, formula))
    if isinstance(own, Urn):
        return scope.norm(call("max", 0, *(call("N", c + 1, t) for c in range(len(own.start)))))
    blocks = call("K", t)
    if scope.decide(call("<=", blocks, 1)) or scope.decide(call("=", blocks, t)):
        return scope.norm(t - blocks + indicator(call(">=", t, 1)))
    value = scope.generator(call("largest", t), integer=True)
    for slack in (value - 2, scope.norm(t - blocks + 1) - value):
        scope.facts.add(slack, NONNEGATIVE)
    return value


def _common_size(scope: Scope, t: Expr) -> Expr | None:
    """The size of every block, if there is known to be just one, or only singletons."""
    blocks = scope.norm(call("K", t))
    return t if blocks == 1 else ONE if blocks == scope.norm(t) else None


@rule("matches")
def _matches(scope: Scope, formula: Expr) -> Ratio:
    """1 if an outcome is the one written as a list, else 0."""
    outcome, listed = sorted(formula.args, key=lambda arg: arg.op == "list")
    op, entries = outcome.op, listed.args
    if op == listed.op == "list":
        pairs = [call("=", *pair) for pair in zip(outcome.args, entries, strict=False)]
        for entry in (*outcome.args, *entries):
            scope.norm(entry)
        return constant(len(outcome.args) == len(entries) and scope.decide(call("and", *pairs)))
    if listed.op != "list" or op not in ("sequence", "sizes", "shape"):
        raise Stuck(f"the kernel cannot compare {outcome} with {listed}")
    for entry in entries:
        scope.integer(entry)
    t = scope.tree(_time(scope, outcome))
    labels = build(scope.setting.process).labels if scope.setting.process else None
    parts = [call("=", t, len(entries) if op == "sequence" else total(entries))]
    for j, entry in enumerate(entries, 1):
        if op == "shape":
            copies = total(indicator(call("=", entry, other)) for other in entries)
            parts += [call(">=", entry, 1), call("=", call("Z", entry, t), copies)]
        else:
            parts.append(call("=", call("X", j) if op == "sequence" else call("N", j, t), entry))
    if op == "shape":
        parts[1:1] = [call(">=", *pair) for pair in pairwise(entries)]
    if op == "sizes":
        parts.insert(1, call("=", labels or call("K", t), len(entries)))
    return constant(scope.decide(call("and", *parts)))


def by_size(fold: Expr) -> tuple[Expr, Expr, Expr] | None:
    """(h, m, t) if the fold's index j occurs only as N(j)@t, so that its term is h at m = N(j)."""
    body, j = fold.args[:2]
    sizes = [r for r in readings(body) if r.op == "N" and r.args[0] == j]
    if len(sizes) != 1 or _hides(body, j):
        return None
    m = fresh("m", names_in(fold))
    h = rewrite(body, {sizes[0]: m}.get)
    return None if j.value in h.free else (h, m, time_of(sizes[0]))


def _hides(body: Expr, j: Expr) -> bool:
    """Whether a mean or an inner binder could change what a statistic with index j reads."""
    return any(x.op == "under" or (x.op in BINDERS and x.args[1] == j) for x in walk(body))


def over_blocks(scope: Scope, fold: Expr) -> Expr | None:
    """The same sum or product, taken over the blocks, if it runs over all labels or all sizes."""
    own, (body, j, low, high) = rule_of(scope.setting.process), fold.args
    if isinstance(own, Urn) or scope.norm(low) != 1:
        return None
    op = f"block{fold.op}"
    if found := by_size(fold):
        h, m, t = found
        blocks, last = call("K", t), own.labels or call("K", t)
        if scope.proves(call(">=", high, last)):
            if not scope.norm(high - blocks):
                return call(op, h, m, t)
            empty = instance(h, {m.value: ZERO})
            if fold.op == "sum":
                return call(op, h, m, t) + (high - blocks) * empty
            return call(op, h, m, t) * empty ** (high - blocks)
        if own.labels is None and scope.norm(last - high) == 1 and scope.proves(call(">=", t, 1)):
            final = instance(h, {m.value: call("N", last, t)})
            return call(op, h, m, t) - final if fold.op == "sum" else call(op, h, m, t) / final
        if h == m and fold.op == "sum" and high.free and scope.proves(between(0, high, last)):
            return t - call("sum", body, j, high + 1, last)
    counts = [r for r in readings(body) if j.value in r.free]
    if len(counts) != 1 or counts[0].op != "Z" or counts[0].args[0] != j:
        return None
    t = time_of(counts[0])
    if not scope.proves(call(">=", high, t)) or _hides(body, j):
        return None
    inner = scope.given(between(1, j, high), binding=j)
    if fold.op == "prod":
        if body.op != "^" or body.args[1] != counts[0] or counts[0] in readings(body.args[0]):
            return None
        inner.norm(body.args[0])  # defined for the sizes that no block has, too
        return call(op, body.args[0], j, t)
    z = fresh("z", {*inner.setting.names, *names_in(body)})
    general, unit = (rewrite(body, {counts[0]: value}.get) for value in (z, ONE))
    linear = inner.given(call(">=", z, 0), binding=z).proves(call("=", general, z * unit))
    return call(op, unit, j, t) if linear else None


def _one_block(scope: Scope, m: Expr, t: Expr) -> Scope:
    return scope.given(between(1, m, t), binding=m)


@rule("blocksum", "blockprod")
def _block_fold(scope: Scope, formula: Expr) -> Ratio:
    h, bound, t = formula.args[0], formula.args[1], scope.tree(_time(scope, formula))
    if isinstance(rule_of(scope.setting.process), Urn):
        raise Stuck("an urn is read colour by colour")
    if not scope.decide(call(">=", t, 1)):
        return constant(formula.op == "blockprod")
    if (size := _common_size(scope, t)) is not None:
        term = instance(h, {bound.value: size})
        return scope.norm(term * call("K", t) if formula.op == "blocksum" else term ** call("K", t))
    m = scope.fresh("m")
    h = instance(h, {bound.value: m})
    if formula.op == "blocksum":
        return sum_over_blocks(scope, h, m, None, t)
    inner = _one_block(scope, m, t)
    try:
        value = inner.norm(h)
    except Split as split:
        raise Stuck(str(split)) if m.value in split.condition.free else split from None
    if not value:
        return value
    varying = [(Ratio(f), e) for f, e in polys.factored(value)[1] if inner.depending(Ratio(f), m)]
    varying = [(-f if inner.tree(f).op == "neg" else f, e) for f, e in varying]
    fixed = value / prod((f**e for f, e in varying), start=constant(1))
    result = power(scope, scope.adopt(fixed), scope.norm(call("K", t)))
    for factor, exponent in varying:
        tree, own = inner.tree(factor), inner.signs(factor)
        if tree.op == "^" and m.value not in tree.args[0].free:
            part = scope.norm(tree.args[0] ** call("blocksum", tree.args[1], m, t))
        else:
            known = next((s for s in (POSITIVE, NONZERO) if own <= s), ANY)
            part = scope.generator(call("blockprod", tree, m, t), known)
        result *= power(scope, part, constant(exponent))
    return result


def sum_over_blocks(scope: Scope, h: Expr, m: Expr, label: Expr | None, t: Expr) -> Ratio:
    """The sum of h over the blocks at time t >= 1, where m is the size and `label` the label."""
    own = rule_of(scope.setting.process)
    assert isinstance(own, Blocks)
    inner = _one_block(scope, m, t)
    bound = {m.value}
    if label is not None:
        inner = inner.given(between(1, label, own.labels or call("K", t)), binding=label)
        if call("N", label, t) in readings(h):
            inner = inner.given(call("=", call("N", label, t), m))
        bound.add(label.value)
    result = constant(0)
    for conditions, term in pieces(inner, h, lambda condition: condition.free & bound):
        guarded = call("if", call("and", *conditions), term, 0) if conditions else term
        if label is not None and (j := pinned(inner, conditions, label)) is not None:
            if m.value in j.free:
                raise Stuck("a label is compared with a size")
            size = call("N", j, t)
            exists = call(">=", size, 1) if own.labels else between(1, j, call("K", t))
            result += scope.norm(
                call("if", exists, instance(guarded, {label.value: j, m.value: size}), 0)
            )
        elif label is not None and label.value in guarded.free:
            raise Stuck("the formula depends on the label of every block")
        elif (i := pinned(inner, conditions, m)) is not None:
            if scope.decide(call(">=", i, 1)) and (count := scope.norm(call("Z", i, t))):
                result += count * scope.norm(instance(guarded, {m.value: i}))
        elif conditions:
            raise Stuck(f"cannot sum over the blocks for which {conditions[0]}")
        else:
            value = inner.norm(term)
            for coefficient, part in monomials(value, inner.depending(value, m)):
                result += scope.adopt(coefficient) * _power_sum(scope, inner, part, m, t)
    return result


def pinned(scope: Scope, conditions: tuple[Expr, ...], unknown: Expr) -> Expr | None:
    solutions = (solution(scope, condition, unknown) for condition in conditions)
    return next((value for value in solutions if value is not None), None)


def _power_sum(scope: Scope, inner: Scope, part: Ratio, m: Expr, t: Expr) -> Ratio:
    tree = inner.tree(part)
    if _common_size(scope, t) is not None:
        return scope.norm(call("blocksum", tree, m, t))
    if tree in (ONE, m):
        return scope.norm(call("K", t) if tree == ONE else t)
    known = next((s for s in (POSITIVE, NONNEGATIVE) if inner.signs(part) <= s), ANY)
    return scope.generator(call("blocksum", tree, m, t), known, integer=inner.is_integer(part))


def symmetric(formula: Expr, labels: Expr | None) -> bool:
    """Whether the formula, by its form, reads only the shape at the times that it names."""
    if not readings(formula):
        return True
    if formula.op in BINDERS and labels and formula.args[1].value in labels.free:
        return False
    found = by_size(formula) if formula.op in ("sum", "prod") else None
    if found and formula.args[2:] == (ONE, labels or call("K", found[2])):
        return symmetric(found[0], labels)
    if formula.op == "N" and formula.args[0].op == "X":  # the size of the block that a draw joins
        return True
    if formula.op in ("N", "X", "sequence", "partition", "sizes"):
        return False
    if formula.op == "under":
        return all(reading.op == "shape" for reading in readings(formula))
    return all(symmetric(arg, labels) for arg in formula.args)
