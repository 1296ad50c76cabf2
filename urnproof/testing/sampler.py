"""`assert_sampler`: compare the law of a user's sampler with the exact one."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from urnproof.enumerate.branches import Unwalkable, Walk, Walker
from urnproof.enumerate.standins import stand_in
from urnproof.exact.describe import rule_text
from urnproof.exact.errors import InputError
from urnproof.exact.processes import Process
from urnproof.exact.progress import report
from urnproof.inputs import Count, read_count
from urnproof.proofs.significance import LEVEL, POWER, FrequencyTest
from urnproof.testing import sources
from urnproof.testing.outcomes import Fault, Reader, namings
from urnproof.testing.sources import Bystanders, Sampler, Source
from urnproof.testing.target import (
    Target,
    probability_text,
    read_labels,
    read_target,
    read_tolerance,
)


class StatisticalWarning(UserWarning):
    """A sampler passed a statistical test only, since it could not be walked."""


class SamplerFailure(AssertionError):
    """The sampler is wrong at `n`. If an outcome shows it, both probabilities are here."""

    n: int
    outcome: Any = None
    expected: Fraction | None = None
    observed: Fraction | None = None


@dataclass(frozen=True)
class SamplerReport:
    """What a sampler passed. It was walked for n <= exact_up_to, and sampled from there on."""

    rng: str
    up_to: int
    exact_up_to: int = 0
    paths: int = 0
    tolerance: float = 0  # 0 if no float was a weight or a threshold
    reason: str | None = None  # why the walk stopped
    samples: int = 0
    seed: int | None = None
    level: float | None = None
    detects: float | None = None

    @property
    def exact(self) -> bool:
        return self.exact_up_to == self.up_to

    @property
    def method(self) -> str:
        return "exact" if self.exact else "statistical"

    def __str__(self) -> str:
        within = f" to within {self.tolerance:g}" if self.tolerance else ""
        walked = f"exact{within} for n <= {self.exact_up_to}: {self.paths:,} paths of {self.rng}"
        if self.exact:
            return walked
        return (
            f"statistical test only for {self.exact_up_to + 1} <= n <= {self.up_to}, since "
            f"{self.reason}: {self.samples:,} samples of {self.rng} at each n, seed {self.seed}, "
            f"level {self.level:g}, power {POWER:.0%} against an error of {self.detects} in one "
            "outcome's probability" + (f"; {walked}" if self.exact_up_to else "")
        )


def assert_sampler(
    sampler: Callable[..., Any],
    process: str | Process,
    of: str = "sequence",
    up_to: Count = 5,
    *,
    labels: Iterable[Hashable] | None = None,
    rng: Literal["random", "numpy", "legacy"] | None = None,
    tolerance: float = 1e-13,
    require_exact: bool = False,
    max_paths: Count = 100_000,
    samples: Count = 20_000,
    seed: Count = 0,
) -> SamplerReport:
    """Assert that `sampler(n, rng)` returns `of` with the process's law, for n = 1..up_to.

    Every way that the draws can fall is run. If that cannot be done exactly, a seeded
    statistical test takes over and a StatisticalWarning says so; `require_exact` fails instead.

    >>> def tables(n, rng):
    ...     seats = []
    ...     for i in range(n):
    ...         j = rng.randrange(i + 2)
    ...         seats.append(seats[j] if j < i else object())
    ...     return seats
    >>> print(assert_sampler(tables, "hoppe(theta=2)"))
    exact for n <= 5: 872 paths of random.Random
    """
    __tracebackhide__ = True
    target = read_target(process, of, up_to)
    sampler, kinds = sources.read_sampler(sampler, rng)
    if labels is not None and not target.colours:
        raise InputError(f"{target.process} has no colours for labels to name")
    named = None if labels is None else [read_labels(labels, target)]
    options = _Options(
        read_tolerance(tolerance),
        require_exact,
        read_count(max_paths, "max_paths"),
        read_count(samples, "samples", least=100),
        read_count(seed, "seed", least=0, most=2**32 - 1),
    )
    laws = target.laws()
    failure = None
    for source, results in sources.fitting(sampler, kinds, target.up_to):
        failures = []
        for naming in named or namings(target, results):
            trial = _Trial(sampler, target, laws, source, Reader(target, naming), options)
            try:
                passed = trial.run()
            except SamplerFailure as error:
                failures.append(error)
                continue
            if not passed.exact:
                warnings.warn(str(passed), StatisticalWarning, stacklevel=2)
            return passed
        furthest = max(failures, key=lambda error: (error.n, error.outcome is not None))
        if not isinstance(furthest.__cause__, sources.MISFITS):
            raise furthest
        failure = failure or furthest  # a rare branch may call what only the next generator has
    assert failure is not None
    raise failure


@dataclass(frozen=True)
class _Options:
    tolerance: float
    require_exact: bool
    max_paths: int
    samples: int
    seed: int


@dataclass(frozen=True)
class _Trial:
    """The test, with one generator and one naming of the colours."""

    sampler: Sampler
    target: Target
    laws: Mapping[int, Mapping[Any, Fraction]]
    source: Source
    read: Reader
    options: _Options

    def run(self) -> SamplerReport:
        last = self.target.up_to
        others = Bystanders()
        others.excuse_reseeded(lambda: self.outcome(last, self.source.make(0)))
        passed = SamplerReport(self.source.name, last)
        for n in range(1, last + 1):
            self.require_repeatable(n)
            if passed.reason is None:
                try:
                    walk = self.walk(n)
                except Unwalkable as lost:
                    passed = replace(passed, reason=str(lost))
                else:
                    self.require_unmoved(n, others)
                    passed = self.compare(n, walk, passed)
                    continue
            if self.options.require_exact:
                raise self.failure(n, f"cannot be walked exactly, since {passed.reason}")
            rng = self.source.make((self.options.seed * 1009 + n) % 2**32)
            counts = self.sample(n, rng)
            self.require_unmoved(n, others)
            passed = self.test(n, counts, passed)
        return passed

    def outcome(self, n: int, rng: Any) -> Hashable:
        try:
            return self.read(self.sampler(n, rng), n)
        except Exception as error:
            return Fault(type(error).__name__, error)

    def require_repeatable(self, n: int) -> None:
        for seed in range(12):
            if self.outcome(n, self.source.make(seed)) != self.outcome(n, self.source.make(seed)):
                raise self.failure(
                    n,
                    "gives two results for one seed: it takes randomness from elsewhere than rng, "
                    "or keeps state between calls",
                )

    def require_unmoved(self, n: int, others: Bystanders) -> None:
        for generator in others.moved():
            library = type(generator).__module__.partition(".")[0]
            raise self.failure(
                n, f"takes randomness from elsewhere than rng: from another {library} generator"
            )

    def walk(self, n: int) -> Walk:
        walker = Walker(self.options.max_paths, max_depth=40 + 12 * n + n * (self.read.width or n))
        rng = stand_in(self.source.make, walker)
        real = self.source.make(0)
        if sources.asks_for_entropy(lambda: [self.outcome(n, real) for _ in range(12)]):
            walker.lose("it asks the system for randomness, elsewhere than rng")
        before = sources.state(rng)
        walk = walker.walk(lambda: self.outcome(n, rng))
        if sources.state(rng) != before:
            walker.lose("it draws from the bits under rng")
        return walk

    def compare(self, n: int, walk: Walk, passed: SamplerReport) -> SamplerReport:
        tolerance = self.options.tolerance if walk.floats else 0
        for fault, p in walk.law.items():
            if isinstance(fault, Fault) and p > tolerance:
                text = f"{fault}\n  with probability {probability_text(p)}"
                raise self.failure(n, text) from fault.error
        exact, zero = self.laws[n], Fraction(0)
        for outcome in sorted({*exact, *(x for x in walk.law if not isinstance(x, Fault))}):
            want, got = exact.get(outcome, zero), walk.law.get(outcome, zero)
            if (gap := abs(want - got)) > tolerance:
                near = got.limit_denominator(10**5)  # what the floats were meant to be
                if walk.floats and abs(near - got) < min(Fraction(1e-15), gap / 10):
                    got = near
                slack = ""
                if walk.floats and gap < 1e-6:  # as float32 weights are
                    slack = f"\n  off by {float(gap):.2g}, which is past tolerance={tolerance:g}"
                raise self.mismatch(n, outcome, want, got, probability_text(got) + slack)
        tolerance = max(tolerance, passed.tolerance)
        return replace(passed, exact_up_to=n, paths=passed.paths + walk.paths, tolerance=tolerance)

    def sample(self, n: int, rng: Any) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for done in range(self.options.samples):
            if isinstance(outcome := self.outcome(n, rng), Fault):
                raise self.failure(n, f"{outcome}\n  in sample {done + 1}") from outcome.error
            counts[outcome] += 1
            if done % 1024 == 0:
                report("sampling", done, self.options.samples)
        return counts

    def test(self, n: int, counts: Counter[Any], passed: SamplerReport) -> SamplerReport:
        exact, samples, zero = self.laws[n], self.options.samples, Fraction(0)
        test = FrequencyTest(samples, len(exact), LEVEL / self.target.up_to)
        evidence = {x: test.evidence(counts[x], exact.get(x, zero)) for x in {*exact, *counts}}
        worst = max(sorted(evidence), key=evidence.__getitem__)
        if evidence[worst] > test.threshold:
            share = Fraction(counts[worst], samples)
            text = (
                f"{float(share):.4g}, in {samples:,} samples with seed {self.options.seed}\n"
                f"  This is a statistical test at level {LEVEL:g}, since {passed.reason}."
            )
            raise self.mismatch(n, worst, exact.get(worst, zero), share, text)
        detects = max(passed.detects or 0, math.ceil(1000 * test.detects) / 1000)
        return replace(
            passed, samples=samples, seed=self.options.seed, level=LEVEL, detects=detects
        )

    def mismatch(
        self, n: int, outcome: Any, want: Fraction, got: Fraction, shown: str
    ) -> SamplerFailure:
        event = self.target.event(outcome)
        error = self.failure(
            n, f"has the wrong {event}\n  exact    {probability_text(want)}\n  sampler  {shown}"
        )
        error.outcome, error.expected, error.observed = outcome, want, got
        return error

    def failure(self, n: int, text: str) -> SamplerFailure:
        lines = [f"at n = {n} the sampler {text}", rule_text(self.target.process)]
        if self.read.colours and self.target.of == "sequence":
            shown = ", ".join(map(repr, list(self.read.colours)[:8]))
            lines.append(f"Colours 1, 2, ... are the sampler's labels {shown}.")
        lines.append(f"rng was a {self.source.name}; rng= chooses another kind.")
        error = SamplerFailure("\n".join(lines))
        error.n = n
        return error
