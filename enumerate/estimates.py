"""Estimates from simulated runs, with their standard errors."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from urnproof.enumerate.facts import OF_LABELS, PATHS
from urnproof.enumerate.floats import Array
from urnproof.enumerate.observe import Observer, Run
from urnproof.enumerate.sampling import count_sizes, sample_labels
from urnproof.enumerate.stepwise import removal_states
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import BINDERS, OUTCOMES, STATISTICS, Expr, N, call, name, time_of, walk
from urnproof.exact.numbers import Value, ball
from urnproof.exact.processes import Process, Removal

BATCHES = 20  # a chain's states are cut into at least this many stretches, over all its runs
MAX_ENTRIES = 1_000  # of an outcome whose law is tallied
_MAX_TALLIED = 10**7  # entries of all the distinct outcomes
_LARGEST = 10**150  # its square is still a float
_SINGLE_SIZES, _FEW_LABELS = 8, 20


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float | None  # the standard error; one sample gives none


@dataclass
class Tally:
    """Sums over independent samples. They are exact, so a constant has no error at all."""

    unit: int = 1  # what a whole sample weighs
    samples: int = 0
    sums: dict[Hashable, list[Any]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    def add(self, sample: Iterable[tuple[Hashable, Any]], repeats: int = 1) -> None:
        """Whatever a sample leaves out is 0 in it."""
        self.samples += repeats
        for key, value in sample:
            sums = self.sums[key]
            sums[0] += value * repeats
            sums[1] += value * value * repeats

    def estimate(self, key: Hashable) -> Estimate:
        (total, squares), count = self.sums.get(key, (0, 0)), self.samples
        mean = float(total / (count * self.unit))
        if count == 1:
            return Estimate(mean, None)
        variance = (count * squares - total * total) / ((count * self.unit) ** 2 * (count - 1))
        return Estimate(mean, math.sqrt(variance))


@dataclass(frozen=True)
class Estimates:
    law: dict[Any, Estimate] | None  # None if the outcomes are too long to tally
    means: dict[Expr, Estimate]  # for an outcome, n stands for its time
    ranges: dict[Expr, tuple[int, int]]  # the sizes of the blocks that each such mean counts


def size_ranges(n: int) -> list[tuple[int, int]]:
    """Small block sizes one by one, and then in ranges that double."""
    ranges = [(size, size) for size in range(1, min(n, _SINGLE_SIZES) + 1)]
    while (low := ranges[-1][1]) < n:
        ranges.append((low + 1, min(n, 2 * low)))
    return ranges


def _blocks_within(low: int, high: int) -> Expr:
    i = name("i")
    return call("Z", low, N) if low == high else call("sum", call("Z", i, N), i, low, high)


class _Summary:
    """Tallies the law of `what`, and the means that describe it when that law is too wide."""

    def __init__(self, process: Process, what: Expr, point: Point, unit: int = 1) -> None:
        self.what, self.point, self.observer = what, point, Observer(process, point)
        self.law: Tally | None = Tally(unit)
        self.means, self.entries = Tally(unit), 0
        self.ranges: dict[Expr, tuple[int, int]] = {}
        labels = self.observer.labels
        self.by_label = what.op in ("sizes", "sequence") and 0 < (labels or 0) <= _FEW_LABELS
        if what.op not in OUTCOMES:
            self.formulas = [what]
        elif self.by_label:
            self.formulas = [call("N", j + 1, N) for j in range(labels or 0)]
        else:
            ranges = size_ranges(self.observer.value(time_of(what), point) or 1)
            self.tops = np.array([high for _, high in ranges])
            self.ranges = {_blocks_within(*sizes): sizes for sizes in ranges}
            self.formulas = [call("K", N), *self.ranges]

    def read(self, run: Run) -> tuple[Any, list[Any]]:
        """The value in this run, and the terms of the means."""
        if self.what.op not in OUTCOMES:
            value: Value = self.observer.read(self.what, run)
            value = value if isinstance(value, int | Fraction) else float(ball(value))
            if not -_LARGEST < value < _LARGEST:
                raise LimitError(f"{self.what} is too large to average: simulate its log")
            return value, [value if isinstance(value, int) else Fraction(float(value))]
        time = self.observer.time(self.what, run, self.point)
        sizes = run.sizes(time)
        used = sizes[sizes > 0]
        length = {"shape": len(used), "sizes": self.observer.labels or len(used)}
        if length.get(self.what.op, time) > MAX_ENTRIES or self.entries > _MAX_TALLIED:
            self.law = None
        value = None if self.law is None else self.observer.read(self.what, run)
        self.entries += 0 if self.law is None or value in self.law.sums else len(value)
        if self.by_label:
            return value, sizes.tolist()
        return value, [len(used), *np.bincount(self.tops.searchsorted(used)).tolist()]

    def add(self, readings: Iterable[tuple[tuple[Any, list[Any]], int]], repeats: int = 1) -> None:
        """One sample: readings with their weights."""
        law: dict[Hashable, int] = defaultdict(int)
        means = [0] * len(self.formulas)
        for (value, terms), weight in readings:
            law[value] += weight
            for place, term in enumerate(terms):
                means[place] += term * weight
        self.means.add(enumerate(means), repeats)
        if self.law is not None:
            self.law.add(law.items(), repeats)

    def estimates(self) -> Estimates:
        law = {value: self.law.estimate(value) for value in self.law.sums} if self.law else None
        means = {formula: self.means.estimate(i) for i, formula in enumerate(self.formulas)}
        return Estimates(law, means, self.ranges)


def _at_other_times(what: Expr) -> bool:
    """Whether anything is read before or after draw n, be it through @ or a sum over n."""
    return any(
        node.args[1] == N if node.op in BINDERS else time_of(node) != N
        for node in walk(what)
        if node.op in (*STATISTICS, *OUTCOMES, *BINDERS)
    )


def estimate_runs(process: Process, what: Expr, point: Point, runs: int, seed: int) -> Estimates:
    """From independent runs of an urn or a rule."""
    in_order = _at_other_times(what) or not what.ops.isdisjoint(("X", *PATHS))
    named = not what.ops.isdisjoint(OF_LABELS)
    draws = point["n"]
    while True:
        summary, random = _Summary(process, what, point), np.random.default_rng(seed)
        try:
            for labels in sample_labels(process, point, draws, runs, random, named=named):
                rows = labels if in_order else count_sizes(labels)
                rows = rows if in_order or named or len(rows) == 1 else np.sort(rows, axis=1)
                for row, repeats in _distinct(rows):
                    run = Run(draws, labels=row) if in_order else Run(draws, final=row)
                    summary.add([(summary.read(run), 1)], repeats)
                if summary.observer.latest > draws:
                    break
            else:
                return summary.estimates()
        except ArithmeticError:
            if summary.observer.latest <= draws:
                raise
        draws = summary.observer.latest  # the formula looks past n, so begin again with longer runs


def _distinct(rows: Array) -> Iterator[tuple[Array, int]]:
    """Each distinct row, and how often it comes."""
    if len(rows) == 1:
        yield rows[0], 1
        return
    packed = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    for row, repeats in Counter(packed.tolist()).items():
        yield np.frombuffer(row, rows.dtype), repeats


def batch_count(runs: int, observed: int) -> int:
    """Into how many batches each run of a chain is cut."""
    return min(observed, -(-BATCHES // runs))


def estimate_chain(
    process: Process, what: Expr, point: Point, runs: int, seed: int, steps: int, burn_in: int
) -> Estimates:
    """From the states after steps burn_in + 1, ..., steps of each run of a chain.

    Neighbouring states are alike, so a sample is the average over a whole run, or over a long
    batch of one if the runs are few.
    """
    assert isinstance(process.rule, Removal)
    if _at_other_times(what) or not what.ops.isdisjoint((*OF_LABELS, *PATHS)):
        raise InputError(f"a chain has only the shape of its n items, which does not settle {what}")
    # A step moves few of the items, so at large n little is lost by looking less often.
    n = point["n"]
    seen = range(steps, burn_in, -max(1, min(n // 50, (steps - burn_in) // 1000)))[::-1]
    observed = len(seen)
    batches = batch_count(runs, observed)
    lengths = [(observed + batch) // batches for batch in range(batches)]
    unit = math.lcm(*lengths)
    summary = _Summary(process, what, point, unit)
    readings: dict[Any, tuple[Any, list[Value]]] = {}

    def weighed(states: Iterator[Any], length: int) -> Iterator[tuple[Any, int]]:
        for start in range(0, length, 10_000):  # so that memory does not grow with the steps
            for state, count in Counter(islice(states, min(10_000, length - start))).items():
                if state not in readings:
                    if len(readings) > 10_000:
                        readings.clear()
                    sizes, counts = zip(*state, strict=True)
                    readings[state] = summary.read(Run(n, final=np.repeat(sizes, counts)))
                yield readings[state], count * (unit // length)

    for states in removal_states(process.rule, point, runs, seed, seen):
        for length in lengths:
            summary.add(weighed(states, length))
    return summary.estimates()
