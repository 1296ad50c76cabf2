"""Where the sign of some polynomials can change, one variable at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

from flint import ctx, fmpq, fmpq_poly

from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, Point
from urnproof.exact.formula import RELATIONS, Expr, call, is_random, num, walk
from urnproof.exact.numbers import Value
from urnproof.exact.ratio import Keyed, Poly, Ratio, factored, fraction

NO_VALUE = (Undefined, Unevaluated, InputError)
_MAX_DEGREE = 40
_MAX_PAIRED = 10  # polynomials of one variable whose crossings are followed
_MAX_CROSSING = 400  # the product of the numbers of terms and degrees of two such
_MAX_TERMS = 2_000  # of the sums in a formula that only steers
_AT_ZERO = ("log", "sqrt", "abs", "^", "Gamma", "digamma", "factorial", "harmonic", "rf", "Beta")


@dataclass(frozen=True)
class Root:
    """A real root, between two rationals. They are equal if it is rational."""

    low: Fraction
    high: Fraction
    poly: Any = None  # the irreducible fmpq_poly of an irrational root

    def formula(self) -> Expr | None:
        """An irrational root in radicals, if it is quadratic or a plain root."""
        c = [fraction(x) for x in self.poly.coeffs()]
        if not any(c[1:-1]):
            inner = abs(c[0] / c[-1])
            size = call("sqrt", inner) if len(c) == 3 else num(inner) ** Fraction(1, len(c) - 1)
            return size if self.low > 0 else -size
        if len(c) > 3:
            return None
        middle = -c[1] / (2 * c[2])
        spread = call("sqrt", middle**2 - c[0] / c[2])
        return middle + spread if self.low > middle else middle - spread


def turning_points(formula: Expr) -> Iterator[Expr]:
    """Formulas at whose zeros this one may jump, have a pole, or turn from true to false."""
    for node in walk(formula):
        op, args = node.op, node.args
        if op in (*RELATIONS, "min", "max", "ff", "binomial", "stirling1", "stirling2"):
            yield args[0] - args[1]
        elif op in ("sum", "prod"):
            yield args[3] - args[2]
        elif op == "/":
            yield from args[1].args if args[1].op == "*" else args[1:]
        elif op == "floor":
            yield args[0] - 1
        elif op in _AT_ZERO and args[0].free:
            yield from (args[0], args[0] + 1) if op in ("Gamma", "factorial") else args[:1]


def constants(formula: Expr) -> Iterator[Value]:
    """The values of the largest subtrees that have no name in them."""
    if not formula.free and (value := quick_value(formula, {})) is not None:
        yield value
        return
    parts = formula.args
    if formula.op == "*" and 1 < len(fixed := [x for x in parts if not x.free]) < len(parts):
        parts = (call("*", *fixed), *(x for x in parts if x.free))
    for part in parts:
        yield from constants(part)


def quick_value(formula: Expr, point: Point) -> Value | None:
    if formula.free <= point.keys() and not is_random(formula) and formula.op != "list":
        evaluator = Evaluator()
        evaluator.terms_left = _MAX_TERMS
        with suppress(*NO_VALUE):
            return evaluator.value(formula, point)
    return None


def polynomials(formulas: Iterable[Expr], point: Point) -> list[Poly]:
    """The numerators and denominators of those that are rational in the point's indeterminates."""
    values = (quick_value(formula, point) for formula in formulas)
    return [poly for x in values if isinstance(x, Ratio) for poly in (x.top, x.bottom)]


class Projection:
    """Polynomials sorted by their last variable, with those that show where their roots cross."""

    def __init__(self, names: Sequence[str], polys: Iterable[Poly]) -> None:
        self.levels: list[dict[Keyed, Poly]] = [{} for _ in names]
        for poly in polys:
            self._add(poly)
        for level in range(len(names) - 1, 0, -1):
            own = list(self.levels[level].values())[:_MAX_PAIRED]
            pairs = [*combinations(own, 2), *((p, p.derivative(level)) for p in own)]
            for p, q in pairs:
                if len(p) * len(q) * p.total_degree() * q.total_degree() <= _MAX_CROSSING:
                    self._add(p.resultant(q, names[level]))

    def _add(self, poly: Poly) -> None:
        if not poly.is_constant() and poly.total_degree() <= _MAX_DEGREE:
            for factor, _ in factored(poly)[1]:
                self.levels[last_variable(factor)][Keyed(factor)] = factor

    def roots(self, level: int, point: Mapping[str, Any]) -> list[Root]:
        return [root for poly in self.levels[level].values() for root in real_roots(poly, point)]


def last_variable(poly: Poly) -> int:
    return max(place for place, degree in enumerate(poly.degrees()) if degree)


def real_roots(poly: Poly, point: Mapping[str, Any]) -> list[Root]:
    """The roots in the last variable, once the earlier ones have these rational values."""
    level = last_variable(poly)
    values = [point[word] for word in poly.context().names()[:level]]
    if not all(isinstance(value, int | Fraction) for value in values):
        return []
    coefficients = [Fraction(0)] * (int(poly.degrees()[level]) + 1)
    for powers, c in poly.terms():
        rest = math.prod(x ** int(e) for x, e in zip(values, powers, strict=False))
        coefficients[int(powers[level])] += fraction(c) * rest
    if len(coefficients) == 2:
        return [Root(x := -coefficients[0] / coefficients[1], x)] if coefficients[1] else []
    single = fmpq_poly([fmpq(*c.as_integer_ratio()) for c in coefficients])
    roots = []
    for factor, _ in single.factor()[1] if single.degree() > 0 else ():
        if factor.degree() == 1:
            roots.append(Root(x := -fraction(factor[0] / factor[1]), x))
            continue
        with ctx.workprec(128):
            balls = [z.real for z, _ in factor.complex_roots() if z.imag.is_zero()]
            roots += [Root(_dyadic(x.lower()), _dyadic(x.upper()), factor) for x in balls]
    return roots


def _dyadic(x: Any) -> Fraction:
    mantissa, exponent = x.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def simplest_between(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The rational of least denominator strictly between these. None is an infinite end.

    >>> simplest_between(Fraction(1, 2), Fraction(1))
    Fraction(2, 3)
    """
    if low is None or low < 0:
        if high is None or high > 0:
            return Fraction(0)
        return -simplest_between(-high, None if low is None else -low)
    wholes = []  # of its continued fraction
    while high is not None and math.floor(low) + 1 >= high:
        wholes.append(whole := math.floor(low))
        low, high = 1 / (high - whole), None if low == whole else 1 / (low - whole)
    found = Fraction(math.floor(low) + 1)
    for whole in reversed(wholes):
        found = whole + 1 / found
    return found
