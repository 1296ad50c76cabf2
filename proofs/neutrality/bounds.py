"""Certified bounds on the tails, from the characteristic function of the statistic.

The statistic is a sum over k independent counts, conditioned on their total, so each value of its
characteristic function is one coefficient of a k-th power: one FFT. Vaaler's inequality puts the
sawtooth, and so the indicator of a tail, between two trigonometric polynomials of degree M. Their
means bound the tail, with a gap of about 1/M. The inequality holds for both values at a jump, so
the bounds hold whichever way a tie is counted.

The gap grows with the period of the sawtooth, which has to span the statistic's values. So counts
that settle the comparison by themselves are left out, and Chernoff's bound trims the far tails.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log, log2, pi, sqrt
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz

from urnproof.exact.numbers import MAX_STIRLING
from urnproof.exact.progress import report
from urnproof.proofs.neutrality.scores import Score, Tail, Tails

MAX_CELLS = 60_000_000  # frequencies times the length of the FFT
_MAX_DEGREE = 1 << 17
_EPS = 2.0**-52
_BATCH_CELLS = 1 << 14  # stays in the cache
_DAMPING = 7  # beyond the saddle point: more gives less aliasing and more rounding error
_PADDING = 1.05  # keeps the indicator's second jump away from every value of the statistic
_MANY_TYPES = 16  # with fewer, Chernoff's bound trims nothing and few points are negligible


def usual_width(p: float) -> float:
    """The width of a 95% interval from 10,000 replicates, which is 3/10,000 if none is a hit."""
    return max(3.92 * sqrt(p * (1 - p) / 10_000), 3e-4)


def bounded_tails(
    counts: Sequence[int], score: Score, theta: float, width: Callable[[float], float]
) -> Tails | None:
    """Bounds at most width(p) apart, or None if that takes too many steps.

    `theta` is the estimate from n and k. It only steers the damping: any value gives true bounds.
    """
    n, k = sum(counts), len(counts)
    if k == 2:
        return _two_types(n, min(counts))
    if n > MAX_STIRLING:
        return None
    wave = _Characteristic(counts, score, theta, trimmed=width(0) / 40)
    most = min(MAX_CELLS // wave.length, _MAX_DEGREE)
    degree = 48
    while True:
        wave.extend(degree)
        # A jump half way between two values of the statistic is the easiest to resolve.
        middle, gap, rest = wave.beyond(-score.spacing / 2)
        low, high = max(middle - gap - rest, 0), min(middle + gap + rest, 1)
        wanted = min(width(low), width(high))
        if high - low <= wanted:
            break
        if degree == most or 2 * rest > width(min(max(0.5, low), high)):
            return None
        excess = (high - low) / width(min(max(middle, 0), 1))
        degree = min(most, int(degree * min(3, max(1.1, 1.05 * excess))))
    above, gap, rest = wave.beyond(score.spacing / 2)
    other = Tail.between(1 - above - gap - rest, 1 - above + gap + rest, 1 - above)
    return Tail.between(low, high, middle), other


def _two_types(n: int, minor: int) -> Tails:
    """Both scores grow with the smaller count, whose tails are ratios of harmonic sums."""

    def from_minor(a: int) -> Any:
        return arb(n - a + 1).digamma() - arb(a).digamma() if 2 * a <= n else arb(0)

    with ctx.workprec(128):
        total = from_minor(1)
        balls = from_minor(minor) / total, 1 - from_minor(minor + 1) / total
        even, uneven = (Tail.between(float(p.lower()), float(p.upper()), float(p)) for p in balls)
    return even, uneven


@lru_cache(maxsize=1)  # the two tests share it
def _stirling(n: int, k: int) -> Any:
    return abs(fmpz.stirling_s1(n, k))


class _Characteristic:
    """E exp(2 pi i m U) for m = 0, 1, ..., where U = (statistic - observed)/period.

    The mean leaves out the shapes with a count too large to let them reach the observed score.
    """

    def __init__(self, counts: Sequence[int], score: Score, theta: float, trimmed: float) -> None:
        n, k = sum(counts), len(counts)
        self.k = k
        sizes = np.arange(1, n - k + 2)
        # Weights rho^x/x leave the conditional law alone, and damp the totals that the FFT aliases.
        rho = n / (n + theta + _DAMPING)
        weights = rho ** (sizes - 1.0) / sizes
        norm = float(weights.sum())
        weights /= norm
        with ctx.workprec(128):  # the probability that k such counts add up to n
            ordered = arb(_stirling(n, k)) * arb.fac_ui(k) / arb.fac_ui(n)
            self.mass = float(ordered * arb(rho) ** (n - k) / arb(norm) ** k)
        self.length = min(base << (3 * len(sizes) // (2 * base)).bit_length() for base in (2, 3, 5))
        angles = np.arange(self.length) * (n - k) % self.length / self.length
        self.pick = np.exp(-2j * pi * angles) / (self.length * self.mass)  # vecdot conjugates it
        # Fresh arrays for each batch would cost more than the arithmetic.
        batch = max(1, _BATCH_CELLS // self.length)
        self.points, self.power = np.empty((2, batch, self.length), complex)
        self.dropped = trimmed / 100  # from each value, with the small points of its transform
        self.negligible = (self.dropped * self.mass) ** (1 / k)
        # Other totals, which the FFT cannot tell from n, add a positive measure of this mass.
        whole = self._coefficients(weights.astype(complex)[None])[0]
        self.aliased = max(0, whole.real - 1)

        terms = score.terms(sizes)
        observed = float(terms[np.array(counts) - 1].sum())
        largest = _largest_in_reach(counts, score)
        terms, weights = terms[:largest], weights[:largest]
        full, rest = divmod(n - k, largest - 1)
        least = full * terms[-1] + terms[rest] + (k - 1 - full) * terms[0]
        share, over = divmod(n, k)
        greatest = (k - over) * terms[share - 1] + over * terms[min(share, largest - 1)]
        self.trimmed = 0.0
        if k >= _MANY_TYPES:
            low, high = _chernoff(terms, weights, n, k, trimmed * self.mass / 2)
            least, greatest = max(least, min(low, observed)), min(greatest, max(high, observed))
            self.trimmed = trimmed
        self.period = _PADDING * (greatest - least) + 2 * score.spacing + 1
        self.edge = ((least + greatest) / 2 - observed) / self.period + 1 / 2  # edge-1 < U < edge
        self.turn = np.exp(2j * pi * (terms - observed / k) / self.period)
        # The error of one multiplication by `turn`, in units of _EPS. Its angle carries the
        # rounding of a term, and a k-th of that of `observed`, which NumPy sums pairwise.
        self.turn_error = 8 + 2 * pi * (32 + log2(k)) * float(np.abs(terms).max()) / self.period
        self.row = weights.astype(complex)
        self.values = np.empty(0, complex)

    def extend(self, degree: int) -> None:
        found = [self.values]
        rows = np.zeros_like(self.points)
        used = rows[:, : len(self.row)]
        for start in range(len(self.values), degree + 1, len(rows)):
            report("certified bounds", start, degree)
            batch = used[: degree + 1 - start]
            batch[0] = self.row
            for before, row in pairwise(batch):
                np.multiply(before, self.turn, out=row)
            np.multiply(batch[-1], self.turn, out=self.row)
            found.append(self._coefficients(rows[: len(batch)]))
        self.values = np.concatenate(found)

    def _coefficients(self, rows: Any) -> Any:
        """Of each row, the coefficient of z^(n-k) in its k-th power, over the mass."""
        points = np.fft.fft(rows, self.length, out=self.points[: len(rows)])
        pick, power = self.pick, self.power[: len(rows)]
        if self.k >= _MANY_TYPES:
            kept = np.flatnonzero(np.abs(points).max(axis=0) > self.negligible)
            points, pick = points.take(kept, axis=1), pick[kept]
            power = np.empty_like(points)
        so_far = points
        for bit in bin(self.k)[3:]:
            so_far = np.multiply(so_far, so_far, out=power)
            if bit == "1":
                so_far *= points
        return np.vecdot(pick, so_far)

    def beyond(self, shift: float) -> tuple[float, float, float]:
        """P(statistic >= observed + shift), and two parts of its error: Vaaler's, and the rest."""
        count, whole, jump = len(self.values), self.values[0].real, shift / self.period
        m = np.arange(1, count)
        t = m / count
        at_jump, at_edge = (self.values[1:] * np.exp(-2j * pi * m * x) for x in (jump, self.edge))
        taper = pi * t * (1 - t) / np.tan(pi * t) + t
        middle = (self.edge - jump) * whole + np.sum(taper * (at_jump - at_edge).imag / (pi * m))
        gap = (whole + np.sum((1 - t) * (at_jump + at_edge).real)) / count

        # The weights sum to 1, so each point of a transform is at most 1. It is off by at most
        # the error of the weights plus 8 _EPS for each stage of the FFT, and its k-th power by k
        # times that. The factor 2 covers the terms of higher order and the sums above.
        def error(frequency: Any) -> Any:
            point = frequency * self.turn_error + 8 * log2(self.length) + 32
            return 2 * (_EPS * (self.k * point + self.length) / self.mass + self.dropped)

        rounding = 2 * error(0) + np.sum(error(m) * (2 / (pi * m) + 2 / count))
        # Both polynomials lie within [-1, 2], which bounds what the aliased measure adds.
        rest = rounding + 2 * (self.aliased + error(0)) + 2 * self.trimmed
        return float(middle), float(gap), float(rest)


def _largest_in_reach(counts: Sequence[int], score: Score) -> int:
    """The largest count with which a sample can still score as much as this one."""
    n, k, goal = sum(counts), len(counts), score.of(counts)

    def falls_short(count: int) -> bool:
        return score.most_even(score.of([count]), n - count, k - 1) < goal

    return max(counts) + bisect_left(range(max(counts) + 1, n - k + 2), True, key=falls_short)


def _chernoff(terms: Any, weights: Any, n: int, k: int, chance: float) -> tuple[float, float]:
    """Ends that the sum of k terms passes, with total n, with at most this chance each.

    For any s and z > 0, that chance is at most (sum of weight e^(s term) z^(x-1))^k, divided by
    z^(n-k) e^(s end). The best pair on a grid is taken.
    """
    mean = weights @ terms
    spread = sqrt(k * (weights @ (terms - mean) ** 2))
    slopes = np.array([-12, -6, -3, -1, 4, 8, 16, 32]) / spread
    tilts = np.array([-4, -2, -1, -0.5, 0, 0.1, 0.2, 0.4]) * k / (n - k)  # log z
    powers = np.outer(slopes, terms - mean), np.outer(tilts, np.arange(len(terms)))
    tops = [power.max(axis=1, keepdims=True) for power in powers]
    # Raising the smallest factors, to keep products from underflow, can only raise the bound.
    first, second = (np.exp(np.maximum(p - top, -200)) for p, top in zip(powers, tops, strict=True))
    sums = np.einsum("ax,bx->ab", first * np.maximum(weights, 1e-100), second)
    logs = k * (np.log(sums) + tops[0] + tops[1].T) - (n - k) * tilts
    ends = k * mean + (logs.min(axis=1) - log(chance) + 0.01) / slopes  # 0.01 covers the rounding
    return ends[slopes < 0].max(), ends[slopes > 0].min()
