"""The frequency distribution (23) of a uniform urn, and the rank distribution (24)."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, pairwise
from math import ceil
from typing import Any

import mpmath
from flint import arb, ctx

from urnproof.exact.numbers import ball
from urnproof.proofs.maxent.summation import graded, terms
from urnproof.proofs.maxent.urn import PolyaUrn

REPAIR = "sums in place of integrals, with a count on a boundary shared between its two ranks"
_LATTICE = 1 << 50  # an integral is a sum on a lattice this much finer than the function varies


@dataclass(frozen=True)
class Frequencies:
    """pi(z) = phi^z (z + 1)^alpha/(zeta (z + alpha)) for z = 0, ..., n.

    Its multipliers meet (19): the sum is 1 and the mean is n/W. They are good to about 13 digits.
    """

    urn: PolyaUrn
    n: int
    alpha: Fraction
    log_phi: Any
    log_zeta: Any

    def __call__(self, count: int) -> float:
        with self.urn.precision(self.n):
            return float(self._pi(arb(count)))

    def _pi(self, z: Any) -> Any:
        return (_log_shape(z, self._alpha) + z * self.log_phi - self.log_zeta).exp()

    @cached_property
    def _alpha(self) -> Any:
        return ball(self.alpha)

    @cached_property
    def _edges(self) -> list[int]:
        return _edges(self.urn, self.n)

    def integral(self) -> Any:
        """The integral of pi over [0, n]. (24) as written has a solution only if it is 1."""
        fine = _LATTICE * ceil(1 / self.alpha)
        with self.urn.precision(self.n):
            peak = -self._alpha / self.log_phi - 1 if self.log_phi < 0 else arb(0)
            edges = graded(self.n * fine, [_floor(peak * fine)])
            return arb(sum(w * self._pi(z / fine) for z, w in terms(edges)) / fine).mid()

    def total_variation(self) -> float:
        """The distance from the exact mean frequencies."""

        def gap(z: Any) -> Any:
            return (self._pi(z) - self.urn.smooth_frequency(z, self.n)).mid()

        def has_sign(positive: bool, count: int) -> bool:
            return bool(gap(arb(count)) > 0) == positive

        with self.urn.precision(self.n):
            # |gap| has a corner wherever gap changes sign, and no panel may span one.
            probes = sorted({_floor(z) for z, _ in terms(self._edges)})
            signs = [has_sign(True, z) for z in probes]
            corners = {
                _first(low, high, partial(has_sign, after))
                for (low, before), (high, after) in pairwise(zip(probes, signs, strict=True))
                if before != after
            }
            edges = sorted({*self._edges, *corners})
            return float(sum(w * abs(gap(z)) for z, w in terms(edges))) / 2

    def counts_by_rank(self, ranks: Iterable[int]) -> list[float]:
        """n f(r) of (24), with REPAIR: the mean of z over the r-th highest 1/W of pi's mass."""
        width, ranks = self.urn.width, list(ranks)
        with self.urn.precision(self.n):
            parts = [self._moments(*span) for span in pairwise(self._edges)]
            masses = list(accumulate((mass for mass, _ in parts), initial=arb(0)))
            means = list(accumulate((mean for _, mean in parts), initial=arb(0)))
            cuts = {width - rank + side for rank in ranks for side in (0, 1)}
            lowest = {
                cut: self._mean_below(masses[-1] * cut / width, masses, means) for cut in cuts
            }
            return [float(width * (lowest[width - r + 1] - lowest[width - r])) for r in ranks]

    def _moments(self, start: int, stop: int) -> tuple[Any, Any]:
        """The sums of pi(z) and of z pi(z) for start <= z < stop."""
        masses = [(z, w * self._pi(z)) for z, w in terms((start, stop))]
        return sum(m for _, m in masses), sum(z * m for z, m in masses)

    def _mean_below(self, mass: Any, masses: list[Any], means: list[Any]) -> Any:
        """The sum of z pi(z) over the lowest `mass` of pi. The lists hold the sums to each edge."""
        if not masses[-1] > mass:
            return means[-1]
        index = bisect_right(masses, mass.mid(), key=arb.mid) - 1
        start, stop = self._edges[index : index + 2]
        wanted = mass - masses[index]
        last = _first(start, stop - 1, lambda z: self._moments(start, z + 1)[0] > wanted)
        taken, mean = self._moments(start, last)
        return means[index] + mean + last * (wanted - taken)


def frequencies(urn: PolyaUrn, n: int) -> Frequencies:
    """Solve (19) for the multipliers of (23).

    At delta = 0 the paper puts gamma_0 = 1/(n + 3W) for gamma, and so does this.
    """
    width = urn.width
    alpha = 1 / (width * (urn.gamma or Fraction(1, n + 3 * width)))
    with urn.precision(n), mpmath.workprec(ctx.prec):
        mean, exponent = ball(Fraction(n, width)), ball(alpha)
        nodes = [(z, w.log() + _log_shape(z, exponent)) for z, w in terms(_edges(urn, n))]
        sides = [
            [(z, log + abs(z - mean).log()) for z, log in nodes if side * (z - mean) > 0]
            for side in (1, -1)
        ]

        def log_sum(part: list[tuple[Any, Any]], log_phi: Any) -> Any:
            return arb(sum((log + z * log_phi).mid().exp() for z, log in part)).log().mid()

        def excess(log_phi: Any) -> Any:
            """The log of the pull above the mean to that below. It is nearly linear."""
            above, below = (log_sum(side, arb(log_phi)) for side in sides)
            return mpmath.mpf((above - below).mid())

        guess = mpmath.mpf((-exponent / (mean + 1)).mid())
        log_phi = arb(_root(excess, guess, mpmath.mpf(1) / n))
        return Frequencies(urn, n, alpha, log_phi, log_sum(nodes, log_phi))


def _root(rising: Callable[[Any], Any], guess: Any, step: Any) -> Any:
    """The zero of an increasing function."""
    direction = -1 if rising(guess) > 0 else 1
    step = max(step, abs(guess) / 4)
    while direction * rising(guess + direction * step) < 0:
        guess, step = guess + direction * step, 4 * step
    bracket = guess, guess + direction * step
    return mpmath.findroot(rising, bracket, solver="anderson", tol=1e-22, maxsteps=200)


def _log_shape(z: Any, alpha: Any) -> Any:
    return alpha * (z + 1).log() - (z + alpha).log()


def _edges(urn: PolyaUrn, n: int) -> list[int]:
    return graded(n + 1, [n // urn.width])


def _floor(x: Any) -> int:
    return int(x.mid().floor().unique_fmpz())


def _first(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """The least integer from `low` at which `holds` turns true, or `high`."""
    return low + bisect_left(range(low, high), True, key=holds)
