"""Everything that the method predicts for one urn, each beside its exact counterpart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

from urnproof.exact.errors import InputError
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Process
from urnproof.proofs.maxent.frequencies import Frequencies, frequencies
from urnproof.proofs.maxent.functionals import (
    Functional,
    functional_values,
    log_probability,
    maximiser,
    regime,
)
from urnproof.proofs.maxent.modes import Modes, modes
from urnproof.proofs.maxent.ranks import RankCounts, counts_by_rank
from urnproof.proofs.maxent.urn import PolyaUrn, polya_urn

_FEW = 10  # so few counts or ranks are all listed


@dataclass(frozen=True)
class Comparison:
    """The urn's own value, a Fraction if it is exact, and the paper's, if it has one."""

    actual: Fraction | float
    predicted: float | None


@dataclass(frozen=True)
class MaxEnt:
    process: Process
    urn: PolyaUrn
    n: int
    regime: str
    maximiser: tuple[Fraction, ...] | None  # a share for each of `urn.classes`
    modes: Modes
    sizes: tuple[int, ...]  # the histogram at which the functionals are taken
    lam: Fraction
    functionals: dict[Functional, float | None]
    log_probability: float
    share_drawn: Fraction | float
    fit: Frequencies | None  # (23), which is for uniform urns only
    total_variation: float | None
    frequencies: dict[int, Comparison]  # by count
    rank_counts: RankCounts
    ranks: dict[int, Comparison]


def analyse(
    process: Process,
    n: int,
    *,
    sizes: Sequence[int] | None = None,
    lam: Fraction = Fraction(1),
    counts: Sequence[int] | None = None,
    ranks: Sequence[int] | None = None,
) -> MaxEnt:
    urn = polya_urn(process)
    counts = _typical_counts(urn, n) if counts is None else counts
    ranks = _round_ranks(urn.width) if ranks is None else ranks
    if sizes is not None and (len(sizes), sum(sizes)) != (urn.width, n):
        raise InputError(f"sizes must have W = {urn.width} entries that sum to n = {n}")
    if max(counts, default=0) > n:
        raise InputError(f"counts must be at most n = {n}")
    if max(ranks, default=0) > urn.width:
        raise InputError(f"ranks must be at most W = {urn.width}")
    best = modes(urn, n)
    sizes = best.first() if sizes is None else tuple(sizes)
    fit = frequencies(urn, n) if urn.is_uniform else None
    by_rank = counts_by_rank(process, urn, n)
    predicted = dict(zip(ranks, fit.counts_by_rank(ranks), strict=True)) if fit else {}
    return MaxEnt(
        process=process,
        urn=urn,
        n=n,
        regime=regime(urn),
        maximiser=maximiser(urn),
        modes=best,
        sizes=sizes,
        lam=lam,
        functionals=functional_values(urn, sizes, lam),
        log_probability=log_probability(urn, sizes),
        share_drawn=_number(urn.share_drawn(n)),
        fit=fit,
        total_variation=fit.total_variation() if fit else None,
        frequencies={
            z: Comparison(_number(urn.mean_frequency(z, n)), fit(z) if fit else None)
            for z in counts
        },
        rank_counts=by_rank,
        ranks={r: Comparison(by_rank.means[r - 1], predicted.get(r)) for r in ranks},
    )


def _number(value: Value) -> Fraction | float:
    return Fraction(value) if isinstance(value, int | Fraction) else float(value)


def _typical_counts(urn: PolyaUrn, n: int) -> Sequence[int]:
    """0, 1, and counts about the mean in steps of a colour's standard deviation."""
    if n <= _FEW:
        return range(n + 1)
    mean = Fraction(n, urn.width)
    priors = [(urn.prior(colours), len(colours.labels)) for colours in urn.classes]
    stretch = (1 + n * urn.gamma) / (1 + urn.gamma)
    square = sum(many * n * q * (n * q + (1 - q) * stretch) for q, many in priors) / urn.width
    deviation = max(2, isqrt(int(square - mean**2)))
    near = {round(mean) + halves * deviation // 2 for halves in (-4, -2, -1, 0, 1, 2, 4, 8)}
    return sorted(z for z in {0, 1, *near} if 0 <= z <= n)


def _round_ranks(width: int) -> Sequence[int]:
    if width <= _FEW:
        return range(1, width + 1)
    round_numbers = (digit * 10**power for power in range(len(str(width))) for digit in (1, 2, 5))
    return [*(rank for rank in round_numbers if rank < width), width]
