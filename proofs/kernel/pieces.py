"""Write a formula with cases in it as a sum of indicators times formulas with none.

With f = a where c holds and f = b where it does not, f = b + [c] a - [c] b. Means and sums over
blocks are linear, so they can take each of the three by itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from urnproof.exact.formula import Expr, call
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, negation
from urnproof.proofs.kernel.setting import Split, Stuck
from urnproof.proofs.kernel.signs import NONNEGATIVE

Piece = tuple[tuple[Expr, ...], Expr]  # the formula where all the conditions hold, else 0
_NEAR, _MAX_DEPTH = 8, 16


def pieces(
    scope: Scope, body: Expr, varies: Callable[[Expr], object], depth: int = 0
) -> list[Piece]:
    """Pieces that add up to the body. Only conditions for which `varies` holds are split here."""
    if scope.empty:
        return []
    try:
        value = scope.norm(body)
        return [((), scope.tree(value))] if value else []
    except Split as split:
        if not varies(split.condition):
            raise
        if depth == _MAX_DEPTH:
            raise Stuck(str(split)) from None
        condition = _simplest(scope, split.condition)
    inside = scope.given(condition)
    on = pieces(inside, body, varies, depth + 1)
    off = pieces(scope.given(negation(condition)), body, varies, depth + 1)
    if condition.op != "=" and not all(scope.proves(call("=", f, f)) for c, f in off if not c):
        # It has a value only where the condition fails, so the two cases change places.
        condition = call(">" if condition.op == ">=" else ">=", *condition.args[::-1])
        inside, on, off = scope.given(condition), off, on
    both = [(c, -f) for c, f in off if not (c and inside.proves(negation(call("and", *c))))]
    return off + [((condition, *conditions), formula) for conditions, formula in on + both]


def _simplest(scope: Scope, condition: Expr) -> Expr:
    """An equality if one will do: near an end of its range, a count is split value by value."""
    gap = scope.gap(condition)
    if condition.op in ("=", "!="):
        return call("=", *condition.args)
    for distance in range(_NEAR if scope.is_integer(gap) else 0):
        for side in (1, -1):
            if scope.signs(gap * side + distance) <= NONNEGATIVE:
                return call("=", scope.tree(gap * side + distance), 0)
    return condition if condition.op in (">", ">=") else negation(condition)


def monomials(value: Ratio, varying: set[int]) -> Iterator[tuple[Ratio, Ratio]]:
    """The value as a sum of coefficients times parts in the varying generators."""
    below = constant(1)
    for factor, exponent in polys.factors(value.bottom)[1]:
        if polys.generators(factor) & varying:
            below *= Ratio(factor) ** exponent
    for powers, coefficient in polys.by_monomial(value.top, varying).items():
        yield Ratio(coefficient, value.bottom) * below, Ratio(polys.monomial(powers)) / below


def solution(scope: Scope, condition: Expr, unknown: Expr) -> Expr | None:
    """The integer v for which the condition says unknown = v, if it has that form."""
    if condition.op != "=" or unknown.value not in condition.free:
        return None
    gap, x = scope.gap(condition), polys.lone(scope.norm(unknown))
    line = polys.linear(gap, x) if x is not None and scope.depending(gap, unknown) == {x} else None
    if not line or line[1].constant() is None or not scope.is_integer(line[0] / line[1]):
        return None
    return scope.tree(-line[0] / line[1])
