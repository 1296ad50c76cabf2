"""Everything that is said of one sample, and the choice of method for its two tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from urnproof.exact.errors import LimitError
from urnproof.proofs.neutrality.bounds import bounded_tails, usual_width
from urnproof.proofs.neutrality.cycles import Cycles
from urnproof.proofs.neutrality.estimate import estimated_tails
from urnproof.proofs.neutrality.recursion import at_most_shapes, exact_tails
from urnproof.proofs.neutrality.richness import fu_and_strobeck, likeliest_theta
from urnproof.proofs.neutrality.scores import SLATKIN, WATTERSON, Score, Tail, Tails

METHODS = ("auto", "exact", "bounds", "estimate")
EXACT_SHAPES = 10**8
MAX_ITEMS = 5_000_000
MAX_TYPES = 100_000
MAX_CELLS = 10**9  # k (n - k + 1), the size of the table of Stirling numbers
MAX_REPLICATES = 10**7
_QUICK = 10**9  # steps times n, for a last try at the exact value
_REPLICATES = 100_000
_DRAWS = 10**8  # replicates times k, by default


@dataclass(frozen=True)
class Options:
    theta: Fraction | None = None
    method: str = "auto"
    width: float | None = None
    replicates: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Outcome(Tail):
    """The tail of counts at least as even as those seen. `other` is that of no more even ones."""

    other: Tail
    method: str
    replicates: int | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Band:
    """The number of types whose count is from `first` to `last`, and its mean given K = k."""

    first: int
    last: int
    observed: int
    expected: float

    @property
    def label(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


@dataclass(frozen=True)
class Sample:
    name: str
    counts: tuple[int, ...]
    n: int
    k: int
    theta: float
    homozygosity: Fraction
    expected_homozygosity: float
    spectrum: tuple[Band, ...]
    watterson: Outcome
    slatkin: Outcome
    given_theta: Fraction | None = None
    fu_fs: float | None = None
    strobeck_s: float | None = None


def has_one_shape(n: int, k: int) -> bool:
    return k == 1 or n - k < 2


def check_size(counts: Sequence[int]) -> None:
    n, k = sum(counts), len(counts)
    if n > MAX_ITEMS or k > MAX_TYPES or k * (n - k + 1) > MAX_CELLS:
        raise LimitError(
            f"a sample may have n up to {MAX_ITEMS:,}, k up to {MAX_TYPES:,}"
            f" and k*(n - k + 1) up to {MAX_CELLS:,}"
        )


def examine(name: str, positive: Sequence[int], options: Options) -> Sample:
    counts = tuple(sorted(positive, reverse=True))
    n, k = sum(counts), len(counts)
    theta = likeliest_theta(n, k)
    sizes = np.arange(1, n - k + 2)
    if has_one_shape(n, k):
        sure = Tail.exactly(Fraction(1))
        watterson = slatkin = Outcome(**vars(sure), other=sure, method="exact")
        means = np.bincount(counts)[1:].astype(float)
    else:
        cycles = Cycles(n, k)
        watterson, slatkin = _tests(counts, theta, cycles, options)
        means = cycles.spectrum
    return Sample(
        name,
        counts,
        n,
        k,
        theta,
        Fraction(-WATTERSON.of(counts), n * n),
        float((means * (sizes / n) ** 2).sum()),
        _bands(counts, means),
        watterson,
        slatkin,
        options.theta,
        *(fu_and_strobeck(n, k, options.theta) if options.theta else ()),
    )


def _tests(counts: Sequence[int], theta: float, cycles: Cycles, options: Options) -> list[Outcome]:
    method, n, k = options.method, sum(counts), len(counts)
    exact = method == "exact" or (method == "auto" and at_most_shapes(n, k, EXACT_SHAPES))

    def width(p: float) -> float:
        return options.width or usual_width(p)

    def outcome(tails: Tails, method: str, *sampling: int) -> Outcome:
        even, other = tails
        return Outcome(even.p, even.low, even.high, even.value, other, method, *sampling)

    def certain(score: Score) -> Outcome | None:
        if exact and (tails := exact_tails(counts, score)):
            return outcome(tails, "exact")
        if method in ("auto", "bounds") and (tails := bounded_tails(counts, score, theta, width)):
            return outcome(tails, "bounds")
        # Bounds fail where single shapes are likely, and there many states of the recursion merge.
        if (
            method == "auto"
            and not exact
            and (tails := exact_tails(counts, score, min(10**6, _QUICK // n)))
        ):
            return outcome(tails, "exact")
        if method in ("exact", "bounds"):
            hint = "allow a larger width, or " if method == "bounds" else ""
            raise LimitError(f"the method {method} takes too many steps here: {hint}leave it out")
        return None

    scores = WATTERSON, SLATKIN
    found = {score: result for score in scores if (result := certain(score))}
    if rest := [score for score in scores if score not in found]:
        sampling = options.replicates or min(_REPLICATES, _DRAWS // k), options.seed
        estimates = estimated_tails(counts, rest, cycles, *sampling)
        for score, tails in zip(rest, estimates, strict=True):
            found[score] = outcome(tails, "estimate", *sampling)
    return [found[score] for score in scores]


def _bands(counts: Sequence[int], means: np.ndarray) -> tuple[Band, ...]:
    """Counts 1 to 8 one by one, and then in ranges that double."""
    seen = Counter(counts)
    bands, first = [], 1
    while first <= len(means):
        last = min(first if first <= 8 else 2 * (first - 1), len(means))
        observed = sum(types for size, types in seen.items() if first <= size <= last)
        bands.append(Band(first, last, observed, float(means[first - 1 : last].sum())))
        first = last + 1
    return tuple(bands)
