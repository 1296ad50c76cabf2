"""Normal forms of finite sums and products."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod

from urnproof.exact.formula import OO, Expr, call
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import over_blocks
from urnproof.proofs.kernel.functions import power, rising, small
from urnproof.proofs.kernel.limits import as_limit
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, rule
from urnproof.proofs.kernel.setting import Split, Stuck, instance, readings
from urnproof.proofs.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO


@dataclass(frozen=True)
class Range:
    """The sum or product of `body` for `index` from `low` to `high`, which are integers."""

    op: str
    body: Expr
    index: Expr
    low: Ratio
    high: Ratio

    def join(self, *values: Ratio) -> Ratio:
        return sum(values, constant(0)) if self.op == "sum" else prod(values, start=constant(1))

    def term(self, scope: Scope, at: Ratio) -> Ratio:
        return scope.norm(instance(self.body, {self.index.value: scope.tree(at)}))

    def tree(self, scope: Scope) -> Expr:
        return call(self.op, self.body, self.index, scope.tree(self.low), scope.tree(self.high))

    def inside(self, scope: Scope) -> Scope:
        low, high = scope.tree(self.low), scope.tree(self.high)
        bounds = call("<=", low, self.index), call("<=", self.index, high)
        return scope.given(*bounds, binding=self.index)


@rule("sum", "prod")
def _ranged(scope: Scope, formula: Expr) -> Ratio:
    body, index, low, high = formula.args
    if high == OO:
        return scope.norm(as_limit(formula))
    j = scope.fresh("j")
    if j.value in body.free - {index.value}:
        raise Stuck(f"{j} is not a name of this setting")
    first, last_value = -scope.norm(call("floor", -low)), scope.norm(call("floor", high))
    return fold(scope, Range(formula.op, instance(body, {index.value: j}), j, first, last_value))


def fold(scope: Scope, r: Range) -> Ratio:
    length = r.high - r.low + 1
    if readings(r.body) and (found := over_blocks(scope, r.tree(scope))) is not None:
        return scope.norm(found)
    if (count := small(length)) is not None:
        return r.join(*(r.term(scope, r.low + step) for step in range(count)))
    inner = r.inside(scope)
    if inner.empty:
        return r.join()
    if r.op == "sum" and (peeled := _peel(scope, r)) is not None:
        return peeled
    try:
        value = inner.norm(r.body)
    except Split as split:
        if r.index.value not in split.condition.free:
            raise
        return _cut(scope, inner, r, split)
    if not value:
        return constant(r.op == "prod" and not scope.test(length, POSITIVE))
    # The factors without the index come out. They are checked again, as the range may be empty.
    _, parts = polys.factored(value)
    varying = [(Ratio(f), e) for f, e in parts if inner.depending(Ratio(f), r.index)]
    rest = prod((f**e for f, e in varying), start=constant(1))
    if r.op == "sum" and varying:
        flip = -1 if inner.tree(rest).op == "neg" else 1
        outside = scope.adopt(value / rest * flip)
        return outside * _atom(scope, inner, replace(r, body=inner.tree(rest * flip)))
    if not scope.test(length, NONNEGATIVE):
        return r.join()
    outside = scope.adopt(value / rest)
    if r.op == "sum":
        return outside * length
    result = power(scope, outside, length)
    for factor, exponent in varying:
        result *= power(scope, _product_of(scope, inner, r, factor), constant(exponent))
    return result


def _product_of(scope: Scope, inner: Scope, r: Range, factor: Ratio) -> Ratio:
    """The product of one irreducible factor, over a range of length 0 or more."""
    length = r.high - r.low + 1
    x, *others = inner.depending(factor, r.index)
    line = polys.linear(factor, x)
    if line and not others and inner.table.trees[x] == r.index:
        start, slope = map(scope.adopt, line)
        if scope.test(slope, ZERO):
            return power(scope, start, length)
        return power(scope, slope, length) * rising(scope, start / slope + r.low, length)
    flip = -1 if inner.signs(factor) <= NEGATIVE or inner.tree(factor).op == "neg" else 1
    own = replace(r, body=inner.tree(factor * flip))
    sign = power(scope, constant(flip), length)
    if readings(own.body) and (found := over_blocks(scope, own.tree(scope))) is not None:
        return sign * scope.norm(found)
    peeled = _peel(scope, own)
    return sign * (_atom(scope, inner, own) if peeled is None else peeled)


def _peel(scope: Scope, r: Range) -> Ratio | None:
    """Take a term off either end, if that brings the range nearer to others of its kind."""
    kind = r.op, *(polys.key(end - polys.offset(end)) for end in (r.low, r.high))
    first, last = (scope.steps_above_base((*kind, e), v) for e, v in enumerate((-r.low, r.high)))
    if not (first or last):
        return None
    if not scope.test(r.high - r.low, NONNEGATIVE):
        return r.join()
    if last:
        return r.join(fold(scope, replace(r, high=r.high - 1)), r.term(scope, r.high))
    return r.join(r.term(scope, r.low), fold(scope, replace(r, low=r.low + 1)))


def _cut(scope: Scope, inner: Scope, r: Range, split: Split) -> Ratio:
    """Cut the range in three where a condition on the index changes."""
    gap = inner.gap(split.condition)
    x = polys.lone(inner.norm(r.index))
    line = polys.linear(gap, x) if x is not None and inner.depending(gap, r.index) == {x} else None
    if not line or line[1].constant() is None:
        raise Stuck(f"inside {r.tree(scope)}, {split}")
    at = scope.norm(call("floor", inner.tree(-line[0] / line[1])))
    if not (scope.test(at - r.low, NONNEGATIVE) and scope.test(r.high - at, NONNEGATIVE)):
        raise Stuck(f"inside {r.tree(scope)}, {split}")
    below, above = replace(r, high=at - 1), replace(r, low=at + 1)
    return r.join(fold(scope, below), r.term(scope, at), fold(scope, above))


def _atom(scope: Scope, inner: Scope, r: Range) -> Ratio:
    """A generator for the sum or product, with the signs that it has from its terms."""
    value = inner.norm(r.body)
    own, whole = inner.signs(value), inner.is_integer(value)
    if r.op == "prod":
        signs = next((s for s in (POSITIVE, NONNEGATIVE, NONZERO) if own <= s), ANY)
        return scope.generator(r.tree(scope), signs, integer=whole)
    result = scope.generator(
        r.tree(scope), NONNEGATIVE if own <= NONNEGATIVE else ANY, integer=whole
    )
    if own <= POSITIVE and scope.signs(r.high - r.low) <= NONNEGATIVE:
        scope.facts.add(result, POSITIVE)
        if r.body.op == "N":  # a sum of sizes is at least its first term
            scope.facts.add(result - r.term(scope, r.low), NONNEGATIVE)
    return result
