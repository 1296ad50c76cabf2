"""Means at large n, by running the rule's one-step expectations in floating point.

Where every chance is affine in the counts, their means obey the same recurrence as the counts
do on average. Nothing is approximated but the arithmetic, which keeps about ten digits.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from urnproof.enumerate.copying import Affine, affine
from urnproof.enumerate.floats import Array, float_at, slope
from urnproof.exact.errors import Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, Point, evaluate
from urnproof.exact.formula import STATISTICS, Expr, total
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Blocks, Process, Urn

MAX_SIZE = 512  # the largest i for which E Z(i) is worked out
_EFFORT = 4 * 10**7  # draws times sizes
_MAX_URN_DRAWS = 200_000
_STRETCH = 1 << 14


class Means(Evaluator):
    """The means of formulas that are affine in K, Z(i) and N(j), after n draws."""

    def __init__(self, process: Process, point: Point) -> None:
        super().__init__()
        self.process, self.point, self.n = process, point, point["n"]
        self.known: dict[str, Array] = {}

    def of(self, formula: Expr) -> float | None:
        """The mean, or None if the recurrence does not give it."""
        if slope(formula, frozenset(STATISTICS)) is None:
            return None
        try:
            return float(self.value(formula, self.point))
        except (Undefined, Unevaluated, OverflowError):
            return None

    def special(self, formula: Expr, point: Point) -> Value:
        if formula.op in ("K", "Z", "N") and self.value(formula.args[-1], point) == self.n:
            index = 0 if formula.op == "K" else self.value(formula.args[0], point)
            with np.errstate(all="ignore"):
                mean = self._mean(formula.op, index) if isinstance(index, int) else np.nan
            if np.isfinite(mean):
                return Fraction(mean)
        return super().special(formula, point)

    def _mean(self, op: str, index: int) -> float:
        rule, labels = self.process.rule, self.process.labels
        count = None if labels is None else evaluate(labels, self.point)
        if isinstance(rule, Urn) and op == "N" and 1 <= index <= len(rule.start):
            if op not in self.known:
                self.known[op] = _colour_means(rule, self.point, self.n)
            return float(self.known[op][index - 1])
        if not isinstance(rule, Blocks):
            return np.nan
        if op == "N":  # labels are alike
            return self.n / count if count and 1 <= index <= count else np.nan
        if op == "Z" and index < 1:
            return count - self._mean("K", 0) if count and index == 0 else np.nan
        reach = min(self.n, MAX_SIZE, (1 << (_EFFORT // self.n).bit_length()) // 2)
        if index >= len(self.known.get("Z", ())) and index <= reach:
            form = affine(rule, self.point)
            if form is None or not form.linear:
                return np.nan
            self.known["Z"] = _block_means(form, self.n, min(reach, 8 * index))
        return float(self.known["Z"][index]) if index <= reach else np.nan


def _block_means(rule: Affine, n: int, largest: int) -> Array:
    """E K, and then E Z(1), ..., E Z(largest)."""
    means = np.zeros(largest + 1)
    means[:2] = 1
    for start in range(1, n, _STRETCH):
        items = np.arange(start, min(n, start + _STRETCH), dtype=float)
        zero = np.zeros(len(items))
        whole = rule.total(items, zero) + zero
        base = rule.new(items, zero) / whole
        per_block = rule.new(items, zero + 1) / whole - base
        path = _linear(means[0], 1 + per_block, base)
        means[0], arriving = path[-1], base + per_block * path[:-1]
        joining, later = rule.first(items, zero) / whole, rule.later(items, zero) / whole
        for size in range(1, largest + 1):
            staying = 1 - joining
            staying[: max(0, size - start)] = 1  # no block is this large yet
            path = _linear(means[size], staying, arriving)
            means[size], arriving = path[-1], joining * path[:-1]
            joining += later
    return means


def _linear(first: float, factors: Array, terms: Array) -> Array:
    """x, where x[0] = first and x[t + 1] = factors[t] x[t] + terms[t]."""
    if len(factors) == 1:
        return np.array([first, factors[0] * first + terms[0]])
    products = np.cumprod(factors)
    if abs(products[-1]) < 1e-200:
        half = len(factors) // 2
        early = _linear(first, factors[:half], terms[:half])
        return np.concatenate([early[:-1], _linear(early[-1], factors[half:], terms[half:])])
    return np.concatenate([[first], products * (first + np.cumsum(terms / products))])


def _colour_means(rule: Urn, point: Point, n: int) -> Array:
    """E N(1), E N(2), ..., if every draw adds the same number of balls."""
    balls = np.array([float_at(entry, point) for entry in rule.start])
    add = np.array([[float_at(entry, point) for entry in row] for row in rule.add])
    if len({evaluate(total(row), point) for row in rule.add}) > 1:
        return balls * np.nan
    if np.array_equal(add, np.diag(add.diagonal())):  # then the mean shares never move
        return n * balls / balls.sum()
    if n > _MAX_URN_DRAWS:
        return balls * np.nan
    draws = np.zeros(len(balls))
    for whole in balls.sum() + add[0].sum() * np.arange(n):
        draws += (balls + draws @ add) / whole
    return draws
