"""Sums of a rational function of the index, in time that does not depend on the number of terms."""

from collections.abc import Iterator
from typing import Any

from flint import arb, fmpq_poly

from urnproof.exact import numbers
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, Point
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value
from urnproof.exact.ratio import Poly, Ratio, fraction, variables

_MOST_DEGREE = 200


def rational_sum(formula: Expr, point: Point) -> Value | None:
    """The sum, if every pole of its terms is rational and lies before its range.

    The polynomial part is summed exactly by Bernoulli's polynomials. Each partial fraction gives
    a difference of digammas or of Hurwitz zetas, as a ball.
    """
    body, index, low, high = formula.args
    if any(isinstance(value, Ratio) for value in point.values()):
        return None
    evaluator, j = Evaluator(), variables([index.value])[index.value]
    try:
        first = -numbers.floor(numbers.negate(evaluator.value(low, point)))
        end = max(first, numbers.floor(evaluator.value(high, point)) + 1)
        term = evaluator.value(body, {**point, index.value: j})
    except (InputError, Undefined, Unevaluated):
        return None
    if not isinstance(term, numbers.Rational | Ratio):
        return None
    term = j.lift(term)
    polys = [term.top, term.bottom, *(divisor.top for divisor in evaluator.divisors)]
    if max(poly.total_degree() for poly in polys) > _MOST_DEGREE:
        return None
    top, bottom, *divisors = map(_univariate, polys)
    for divisor in (bottom, *divisors):
        if sum(order for root, order in divisor.roots() if root < first) < divisor.degree():
            return None
    whole, rest = divmod(top, bottom)
    primitive = sum(
        (c * fmpq_poly.bernoulli_poly(p + 1) / (p + 1) for p, c in enumerate(whole.coeffs())),
        fmpq_poly(),
    )
    total = numbers.plain(fraction(primitive(end) - primitive(first)))
    for scale, root, order in _partial_fractions(rest, bottom):
        gap = _tail(order, first - root) - _tail(order, end - root)
        total = numbers.add(total, arb(scale) * gap)
    return total


def _univariate(poly: Poly) -> Any:
    return fmpq_poly([poly[(power,)] for power in range(poly.total_degree() + 1)])


def _partial_fractions(top: Any, bottom: Any) -> Iterator[tuple[Any, Any, int]]:
    """Each scale, root and order in top/bottom = the sum of scale/(x - root)^order."""
    for root, multiplicity in bottom.roots():
        linear = fmpq_poly([-root, 1])
        bottom //= linear**multiplicity
        for order in range(multiplicity, 0, -1):
            scale = top(root) / bottom(root)
            top = (top - scale * bottom) // linear
            yield scale, root, order


def _tail(order: int, start: Any) -> Any:
    """The sum of 1/x^order over x = start, start + 1, ..., up to a constant."""
    return -arb(start).digamma() if order == 1 else arb(order).zeta(arb(start))
