"""A rule's weights in floating point, for many states at once. Only simulation uses these."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import SIGNS, Evaluator, Point, evaluate
from urnproof.exact.formula import ONE, ZERO, Expr, call, product, total
from urnproof.exact.numbers import Value, ball
from urnproof.exact.ratio import Ratio, fraction, variables

Array = Any  # a NumPy array, or a number that broadcasts as one
Weight = Callable[[Array, Array], Array]  # of the items and the blocks so far
Terms = dict[tuple[int, ...], Fraction]  # non-zero coefficients, by the powers of those two
_LOCALS = ("items", "blocks")
_SMALLEST, _LARGEST = 1e-150, 1e150  # so that a product of two is still a float
_NUMPY: dict[str, Callable[..., Array]] = {
    "+": lambda *terms: reduce(np.add, terms),
    "*": lambda *factors: reduce(np.multiply, factors),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "neg": np.negative,
    "/": np.divide,
    "^": lambda base, power: np.power(base, power) + 0 * (base + power),  # NaN^0 stays NaN
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
}


def as_float(value: Value) -> float:
    """The value, or NaN if it is too large or too small to work with in floating point."""
    try:
        number = float(value if isinstance(value, int | Fraction) else ball(value))
    except (OverflowError, Unevaluated):
        return math.nan
    return number if _SMALLEST < abs(number) < _LARGEST or value == 0 else math.nan


def float_at(formula: Expr, point: Point) -> float:
    """As `as_float`, with NaN also where the formula has no value."""
    try:
        return as_float(evaluate(formula, point))
    except (Undefined, Unevaluated):
        return math.nan


def slope(formula: Expr, ops: frozenset[str]) -> Expr | None:
    """The coefficient of the nodes with these ops, if the formula is written as affine in them."""
    op, args = formula.op, formula.args
    if ops.isdisjoint(formula.ops):
        return ZERO
    if op in ops:
        return ONE if all(ops.isdisjoint(arg.ops) for arg in args) else None
    moving = [place for place, arg in enumerate(args) if not ops.isdisjoint(arg.ops)]
    slopes = [part for arg in args if (part := slope(arg, ops)) is not None]
    if len(slopes) < len(args):
        return None
    if op == "+":
        return total(slopes[place] for place in moving)
    if op == "*" and len(moving) == 1:
        return product(slopes[p] if p in moving else arg for p, arg in enumerate(args))
    if op in ("neg", "/", "sum") and moving == [0]:
        return formula.with_args((slopes[0], *args[1:]))
    if op == "if" and 0 not in moving:
        return call("if", args[0], *slopes[1:])
    return slopes[0] if op == "^" and args[1] == ONE else None


def polynomial(formula: Expr, point: Point, *, cancel: bool = False) -> Terms | None:
    """The formula as a polynomial in items and blocks. Only with `cancel` may it lose a pole."""
    evaluator, symbols = Evaluator(), variables(_LOCALS)
    try:
        value = evaluator.value(formula, {**point, **symbols})
    except (Undefined, Unevaluated, InputError):
        return None
    if (evaluator.divisors and not cancel) or not isinstance(value, int | Fraction | Ratio):
        return None
    ratio = symbols["items"].lift(value)
    terms = {tuple(map(int, powers)): fraction(scale) for powers, scale in ratio.top.terms()}
    return terms if ratio.bottom.is_one() else None


def in_floats(formula: Expr, point: Point) -> Weight:
    """The formula as a function of arrays of floats. It gives NaN where it has no value."""
    if formula.ops.isdisjoint(_LOCALS):
        constant = np.float64(float_at(formula, point))
        return lambda items, blocks: constant
    if (terms := polynomial(formula, point)) is not None:
        return _from_terms(terms)
    if formula.op == "if" and (test := formula.args[0]).op in SIGNS:
        gap = polynomial(test.args[0] - test.args[1], point)
        if gap is not None and all(abs(c.numerator) * c.denominator < 2**30 for c in gap.values()):
            sign, signs = _from_terms(gap), list(SIGNS[test.op])
            yes, no = (in_floats(branch, point) for branch in formula.args[1:])
            return lambda *state: np.where(
                np.isin(np.sign(sign(*state)), signs), yes(*state), no(*state)
            )
    if formula.op not in _NUMPY:
        return _point_by_point(formula, point)
    parts = [in_floats(arg, point) for arg in formula.args]

    def weight(items: Array, blocks: Array) -> Array:
        value = _NUMPY[formula.op](*(part(items, blocks) for part in parts))
        return np.where(np.abs(value) < _LARGEST, value, np.nan)

    return weight


def _from_terms(terms: Terms) -> Weight:
    # Whole coefficients leave no rounding, so a weight such as 3/10 - k/10 reaches exactly 0.
    scale = math.lcm(*(coefficient.denominator for coefficient in terms.values()))
    scale = scale if scale < 2**53 else 1
    floats = [(powers, as_float(coefficient * scale)) for powers, coefficient in terms.items()]

    def weight(items: Array, blocks: Array) -> Array:
        value = np.float64(0)
        for (i, j), term in floats:
            value = value + term * (items**i if i else 1) * (blocks**j if j else 1)
        return value / scale

    return weight


def _point_by_point(formula: Expr, point: Point) -> Weight:
    def weight(items: Array, blocks: Array) -> Array:
        states = np.asarray(
            items * ("items" in formula.ops) + 1j * blocks * ("blocks" in formula.ops)
        )
        distinct, places = np.unique(states, return_inverse=True)
        values = [
            float_at(formula, {**point, "items": int(state.real), "blocks": int(state.imag)})
            for state in distinct.tolist()
        ]
        return np.array(values)[places].reshape(states.shape)

    return weight
