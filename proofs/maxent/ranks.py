"""The mean count of the colour at each rank, from the most drawn to the least.

The counts are independent negative binomials, conditioned on their sum being n. The count at rank
r is the number of t >= 1 that at least r colours reach. So its mean is a coefficient of x^n in a
generating function, which Cauchy's formula gives as a sum over a circle.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb

from urnproof.enumerate.queries import law
from urnproof.exact.numbers import ball
from urnproof.exact.parse import parse
from urnproof.exact.processes import Process
from urnproof.exact.progress import report
from urnproof.proofs.maxent.summation import NODES, SHORT, Array, panel, partial_sums
from urnproof.proofs.maxent.urn import PolyaUrn

EXACT, NUMERICAL, SIMULATED = "exact", "numerical", "simulated"
_EXACT_STATES = 20_000
_WORK = 4 * 10**7  # complex terms, about two seconds' worth
_DAMPING = 12  # the circle lies e^-12 inside the saddle at x^n: aliasing falls, rounding grows
_AVERAGED = 18  # partial sums that Euler's method averages
_ANGLES_AT_ONCE = 8
_NEGLIGIBLE = 1e-12  # a smaller mean count may be all rounding error
_VARIATES = 10**7


@dataclass(frozen=True)
class RankCounts:
    """`means[r - 1]` is the mean count at rank r. `errors` are standard errors, if simulated."""

    method: str
    means: tuple[Fraction, ...] | tuple[float, ...]
    errors: tuple[float, ...] = ()


def counts_by_rank(process: Process, urn: PolyaUrn, n: int) -> RankCounts:
    """By the most exact route that is quick."""
    if n <= 200 and _states(urn, n) <= _EXACT_STATES:
        return exact_counts(process, urn.width, n)
    return numerical_counts(urn, n) or simulated_counts(urn, n)


def _states(urn: PolyaUrn, n: int) -> int:
    histograms = math.comb(n + urn.width, n)
    return min(histograms, n**3) if urn.is_uniform and urn.width > 6 and n <= 25 else histograms


def exact_counts(process: Process, width: int, n: int) -> RankCounts:
    means = [Fraction(0)] * width
    for shape, probability in law(process, parse("shape"), {"n": n}).items():
        for rank, size in enumerate(shape):
            means[rank] += size * probability
    return RankCounts(EXACT, tuple(means))


def simulated_counts(urn: PolyaUrn, n: int) -> RankCounts:
    """The urn's counts are multinomial given shares that are Dirichlet, so n costs nothing."""
    generator, runs = np.random.default_rng(1), min(_VARIATES // urn.width, 10**5)
    weights = np.repeat(
        [float(c.weight / (urn.delta or urn.total)) for c in urn.classes],
        [len(c.labels) for c in urn.classes],
    )
    shares = generator.dirichlet(weights, runs) if urn.delta else np.tile(weights, (runs, 1))
    counts = -np.sort(-generator.multinomial(n, shares)).astype(float)
    # Runs that all agree on a count do not show that it never varies.
    errors = np.maximum(counts.std(axis=0, ddof=1) / math.sqrt(runs), 1 / runs)
    return RankCounts(SIMULATED, tuple(counts.mean(axis=0).tolist()), tuple(errors.tolist()))


def numerical_counts(urn: PolyaUrn, n: int) -> RankCounts | None:
    """In floating point, or None if that is too much work."""
    width = urn.width
    affordable = _WORK // (width if urn.is_uniform else width * (width + 40) // 16)
    angles, factors = _arc(urn, n)
    if angles[-1] > math.pi / 2 or 8 * n * n <= affordable:  # take the whole circle, and every t
        if n * n > affordable:
            return None
        angles, factors = np.linspace(0, math.pi, n + 1), np.array([0.5, *[1] * (n - 1), 0.5])
        edges = [*range(0, n + 1, SHORT), n + 1]
    elif not (edges := _edges(urn, n, angles[-1], affordable // (NODES * len(angles)))):
        return None
    means = np.cumsum(_reached(urn, n, edges, angles, factors)[::-1])[:-1][::-1]
    means *= n / means.sum()
    return RankCounts(NUMERICAL, tuple(np.where(means < _NEGLIGIBLE, 0, means).tolist()))


def _reached(urn: PolyaUrn, n: int, edges: list[int], angles: Array, factors: Array) -> Array:
    """For j = 0..W, the mean number of t >= 1 that just j colours reach, up to a common factor."""
    lengths = [stop - start for start, stop in pairwise(edges)]
    nodes = [(start, panel(stop - start)[0]) for start, stop in pairwise(edges)]
    weights = np.concatenate([panel(length)[1] for length in lengths])
    masses = _masses(urn, n, nodes)
    masses /= (masses @ weights)[:, None]
    weights[0] = 0  # t starts at 1
    # Phases are taken about each class's mean, or they would be lost to rounding at large n.
    centres = {colours: round(urn.prior(colours) * n) for colours in urn.classes}
    offsets = np.array([np.concatenate([s - c + z for s, z in nodes]) for c in centres.values()])
    turn = sum(centre * len(colours.labels) for colours, centre in centres.items()) - n
    reached = np.zeros(urn.width + 1)
    for first in range(0, len(angles), _ANGLES_AT_ONCE):
        report("mean counts by rank", first, len(angles))
        angle, factor = (row[first : first + _ANGLES_AT_ONCE] for row in (angles, factors))
        terms = masses[..., None] * np.exp(1j * offsets[..., None] * angle)
        scale = np.outer(weights, factor * np.exp(1j * turn * angle))
        reached += _by_number_above(urn, *_tails(terms, lengths), scale)
    return reached


def _stretch(urn: PolyaUrn, n: int) -> float:
    """About the ratio of variance to mean of each negative binomial."""
    return 1 + n * float(urn.gamma / (1 + _DAMPING * urn.gamma))


def _arc(urn: PolyaUrn, n: int) -> tuple[Array, Array]:
    """Angles near 0, with weights. Further on the terms alternate, and Euler's method sums them."""
    spread = math.sqrt(n * _stretch(urn, n))
    step = math.pi / n * (2 * int(n / (12 * spread)) + 1)
    plain = math.ceil(7 / (spread * step)) + 6
    averaged = np.cumsum([math.comb(_AVERAGED, j) for j in range(_AVERAGED)])[::-1] / 2**_AVERAGED
    factors = np.concatenate([[0.5], np.ones(plain), averaged])
    return step * np.arange(len(factors)), factors


def _edges(urn: PolyaUrn, n: int, angle: float, most: int) -> list[int]:
    """Panels on which every class's terms are smooth, or none if more than `most` are needed."""
    stretch = _stretch(urn, n)
    means = np.array([float(urn.prior(c) * n) for c in urn.classes])
    spreads = np.sqrt(means * stretch)
    reach = 12 * spreads + 40 * stretch
    sharpness = min(1, 5 / math.sqrt(urn.width))  # the more colours, the more certain each rank
    edges = [0]
    while (t := edges[-1]) < max(means + reach):
        if len(edges) > most:
            return []
        smooth = min(t, sharpness * np.maximum(2 * spreads, abs(t - means) / 2).min())
        if (abs(t - means) < 2 * reach).any():
            smooth = min(smooth, 10 / angle)
        edges.append(t + max(NODES, int(smooth)))
    return edges


def _masses(urn: PolyaUrn, n: int, nodes: list[tuple[int, Array]]) -> Array:
    """Each class's negative binomial law at the nodes, scaled to have a largest value of 1."""
    with urn.precision(n):
        log_x = ball(n / (urn.total + n * urn.delta)).log() - arb(_DAMPING) / n
        points = [start + arb(z) for start, zs in nodes for z in zs.tolist()]
        rows = []
        for colours in urn.classes:
            logs = [(urn.log_weight(colours.weight, z) + z * log_x).mid() for z in points]
            top = max(logs)
            rows.append([float(log - top) for log in logs])
    return np.exp(rows)


def _tails(terms: Array, lengths: list[int]) -> tuple[Array, Array]:
    """For each class, node t and angle, the sums of the terms below t and from t on."""
    sizes = [len(panel(length)[0]) for length in lengths]
    pieces = list(zip(lengths, np.split(terms, np.cumsum(sizes)[:-1], axis=1), strict=True))
    within = np.concatenate([partial_sums(length) @ piece for length, piece in pieces], axis=1)
    totals = np.stack([panel(length)[1] @ piece for length, piece in pieces], axis=1)
    before = np.cumsum(totals, axis=1) - totals
    onward = np.cumsum(totals[:, ::-1], axis=1)[:, ::-1]  # the total less `before` would cancel
    return np.repeat(before, sizes, axis=1) + within, np.repeat(onward, sizes, axis=1) - within


def _by_number_above(urn: PolyaUrn, below: Array, above: Array, scale: Array) -> Array:
    """The coefficients in y of the product over colours of below + y above, summed by `scale`."""
    width = urn.width
    if urn.is_uniform:
        low, high = (np.log(side[0] + 1e-300) for side in (below, above))
        j = np.arange(width + 1)
        ways = np.cumsum(np.log([1, *(width - j[:-1]) / j[1:]]))
        logs = (ways[k] + k * high + (width - k) * low for k in j)
        return np.array([(scale * np.exp(log)).sum().real for log in logs])
    product = np.zeros((width + 1, *scale.shape), complex)
    product[0] = scale
    rows = [row for row, colours in enumerate(urn.classes) for _ in colours.labels]
    for degree, row in enumerate(rows, 1):
        raised = product[:degree] * above[row]
        product[:degree] *= below[row]
        product[1 : degree + 1] += raised
    return product.sum(axis=(1, 2)).real
