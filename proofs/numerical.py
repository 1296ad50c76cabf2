"""Limits and infinite sums by extrapolation: a second opinion, which never makes a verdict.

The sequence is taken at powers of two. A tail in powers of x is then a sum of geometric
sequences, which Shanks's transformation removes whatever the exponents are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, ctx

from urnproof.exact import numbers
from urnproof.exact.errors import LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Infinity, Value, ball
from urnproof.proofs.landmarks import constants

Read = Callable[[Expr, Point], Value]
_BITS = 256
_QUICK, _CAREFUL = 7, 12  # doublings
_TAME = 64  # a larger constant may hold back the true behaviour past the last term taken


def estimate(formula: Expr, point: Point, read: Read, careful: bool) -> Value:
    """A ball around the likely value, or an Infinity.

    A quick estimate may be wrong. A careful one goes further, and raises Unevaluated unless the
    sequence has plainly settled into its final behaviour.
    """
    if careful and not _tame(formula, point):
        raise Unevaluated("the sequence may settle too late to be followed numerically")
    with ctx.workprec(_BITS):
        terms: list[Any] = []
        with suppress(LimitError):
            for term in _sequence(formula, point, read, _CAREFUL if careful else _QUICK):
                terms.append(ball(term))
        if len(terms) < (_CAREFUL if careful else 5):
            raise Unevaluated("too few terms are within reach")
        return _extrapolated(terms, careful)


def _tame(formula: Expr, point: Point) -> bool:
    values = [*constants(formula), *(point[word] for word in formula.free)]
    sizes = [abs(ball(x)) for x in values if x != 0 and not isinstance(x, Infinity)]
    slow = not formula.ops.isdisjoint(("log", "harmonic", "digamma", "floor"))
    near_one = any(0 < abs(size - 1) < 1 / arb(_TAME) for size in sizes)
    return not (slow or near_one) and all(1 / arb(_TAME) <= size <= _TAME for size in sizes)


def _sequence(formula: Expr, point: Point, read: Read, doublings: int) -> Iterator[Value]:
    body, word = formula.args[0], formula.args[1].value
    if formula.op == "lim":
        target = read(formula.args[2], point)
        for k in range(1, doublings + 2):
            far = isinstance(target, Infinity)
            x = target.value * 2**k if far else numbers.add(target, Fraction(1, 2**k))
            try:
                yield read(body, {**point, word: x})
            except Undefined:  # a limit does not care about its first terms
                if k > 4:
                    raise Unevaluated("the sequence is not defined far enough out") from None
        return
    first = -numbers.floor(numbers.negate(read(formula.args[2], point)))
    combine, total = (numbers.add, 0) if formula.op == "sum" else (numbers.multiply, 1)
    for count in range(1, 2**doublings + 1):
        total = combine(total, ball(read(body, {**point, word: first + count - 1})))
        if count & (count - 1) == 0:
            yield total


def _extrapolated(terms: list[Any], careful: bool) -> Value:
    import mpmath

    with mpmath.workprec(_BITS):
        values = [mpmath.mpf(tuple(map(int, term.mid().man_exp()))) for term in terms]
        steps = [b - a for a, b in pairwise(values)]
        scale = max(map(abs, values[-3:]))
        if max(map(abs, steps[-2:])) <= scale * 1e-25:
            return _around(values[-1], scale * 1e-20)
        if not all(steps[-3:]):
            raise Unevaluated("the sequence has not settled")
        before, ratio = steps[-2] / steps[-3], steps[-1] / steps[-2]
        steady = abs(ratio - before) < abs(ratio) / 200
        if ratio > 1.3 and steady if careful else min(ratio, before) > 0.99:
            return Infinity.PLUS if steps[-1] > 0 else Infinity.MINUS
        if max(abs(ratio), abs(before)) < 0.02:
            return _around(values[-1], abs(steps[-1]) + scale * 1e-20)
        if not 0 < ratio < (0.8 if careful else 0.99) or (careful and not steady):
            raise Unevaluated("the sequence settles too slowly to be followed numerically")
        guesses = [_shanks(values[:end][-7:]) for end in (-1, None)]
        doubt = 30 * abs(guesses[0] - guesses[1]) + abs(steps[-1]) / 100
        return _around(guesses[1], doubt + scale * 1e-5)


def _shanks(values: list[Any]) -> Any:
    import mpmath

    table = mpmath.shanks(values[1 - len(values) % 2 :])
    rows = [row for row in table if len(row) > 1]
    return rows[-1][len(rows[-1]) // 2 * 2 - 1] if rows else values[-1]


def _around(middle: Any, radius: Any) -> Any:
    return arb(arb(middle), arb(radius))
