"""`urnproof.simulate`: estimates from seeded runs, beside whatever is known exactly."""

from __future__ import annotations

import math
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from urnproof.api.query import Query
from urnproof.enumerate import queries
from urnproof.enumerate.estimates import (
    Estimate,
    Estimates,
    batch_count,
    estimate_chain,
    estimate_runs,
)
from urnproof.enumerate.floats import as_float
from urnproof.enumerate.means import Means
from urnproof.enumerate.weights import NotAProbability
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, Point, evaluate
from urnproof.exact.formula import MOMENTS, OUTCOMES, Expr, N, call, indicator, time_of
from urnproof.exact.processes import Process, Removal
from urnproof.exact.sorts import CONDITION, NUMBER, sort
from urnproof.inputs import Count, Values, read_count
from urnproof.plots import Place, check_plot_path
from urnproof.proofs.likeness import mean_spectrum
from urnproof.proofs.limit_law import limit_law

MAX_RUNS, MAX_STEPS = 10**9, 10**9
_EFFORT = 0.008  # of the engine's limit: the exact law is only worth about a second here
_MOST_TERMS = 100_000  # of the sums in a closed form
_NEGLIGIBLE = 1e-6
_FEW_VALUES = 100
_LARGEST_LIMIT = 1 << 20  # the block size up to which the limit law is summed
_LONGEST_SPECTRUM = 3 * 10**6  # draws, past which its exact means cost more than the runs
_MEMORY = 10  # a block lasts about K steps, so a chain forgets its past in a few times n


@dataclass(frozen=True)
class Row:
    """An estimate of a probability or of a mean, and what it should be near."""

    value: Any  # of the outcome or the statistic; for a mean, its formula as text
    estimate: float
    error: float | None  # the standard error; one sample gives none
    exact: Fraction | float | None = None  # a mean is a float
    limit: float | None = None
    sizes: tuple[int, int] | None = None  # for a mean count of blocks, their least and most size


@dataclass(frozen=True)
class Simulation:
    what: Expr
    process: Process
    n: int
    runs: int
    seed: int
    steps: int | None
    burn_in: int | None
    law: tuple[Row, ...]  # sorted by value; empty if the outcomes are too long to list
    means: tuple[Row, ...]
    exact_law: str | None  # which law stands in the rows, if one was in reach
    limit_law: str | None
    notes: tuple[str, ...]

    @property
    def is_outcome(self) -> bool:
        return self.what.op in OUTCOMES

    @property
    def law_is_telling(self) -> bool:
        """Whether the values recur enough for their frequencies to mean something."""
        samples = self.runs * ((self.steps or 1) - (self.burn_in or 0))
        seen = sum(row.estimate > 0 for row in self.law)
        if self.exact_law and len(self.law) <= _FEW_VALUES:
            return True
        return 0 < 2 * seen <= samples and (bool(self.exact_law) or seen <= _FEW_VALUES)

    def plot(self, path: Place) -> None:
        from urnproof.charts import plot_simulation

        plot_simulation(self, path)


def likeliest(rows: Sequence[Row], count: int) -> list[Row]:
    """At most that many rows of a law, in their order."""
    rows = [row for row in rows if row.estimate or (row.exact or 0) > _NEGLIGIBLE] or rows
    ranked = sorted(range(len(rows)), key=lambda i: -float(rows[i].exact or rows[i].estimate))
    return [rows[i] for i in sorted(ranked[:count])]


def simulate(
    what: str,
    process: str | Process,
    n: Count,
    *,
    runs: Count | None = None,
    seed: Count | None = None,
    steps: Count | None = None,
    burn_in: Count | None = None,
    at: Values | None = None,
    plot: Place | None = None,
) -> Simulation:
    """Estimate the law and the means of an outcome, or of any formula of statistics.

    >>> mean, = simulate("K", "simon(u=1/2)", 101, runs=1000, seed=1).means
    >>> round(mean.exact), abs(mean.estimate - mean.exact) < 3 * mean.error
    (51, True)
    """
    if plot is not None:
        check_plot_path(plot)
    query = Query(process, n, at)
    if query.process is None or query.n is None:
        raise InputError("a simulation needs a process and a number of draws")
    claim = query.read(what)
    op, args = claim.statement.op, claim.statement.args
    if op in ("E", "P") and not args[1:] and args[0].op not in OUTCOMES:
        claim = query.read(args[0])  # its mean is what was asked for
    elif op in MOMENTS and all(arg.op not in OUTCOMES for arg in args):
        raise InputError(f"{what} is not random: simulate a statistic, such as K, or ask eval")
    process, n, formula, point = query.process, query.n, claim.formula, query.point(claim)
    formula = indicator(formula) if sort(formula) == CONDITION else formula
    if sort(formula) != NUMBER and formula.op not in OUTCOMES:
        raise InputError(f"{what} is no outcome or statistic")
    if symbolic := ", ".join(sorted(point.keys() - {"n"})):
        raise InputError(f"a simulation needs a value for {symbolic}, in the process or in --at")
    seed = secrets.randbits(32) if seed is None else read_count(seed, "seed", least=0, most=2**128)
    is_chain = isinstance(process.rule, Removal)
    usual = 10 if is_chain else min(10_000, max(10, 10**6 // n))
    runs = read_count(usual if runs is None else runs, "runs", most=MAX_RUNS)
    notes: list[str] = []
    if is_chain:
        steps, burn_in = _schedule(n, runs, steps, burn_in, notes)
        found = estimate_chain(process, formula, point, runs, seed, steps, burn_in)
    elif steps is None and burn_in is None:
        found = estimate_runs(process, formula, point, runs, seed)
    else:
        raise InputError(f"steps and burn-in belong to a chain; {process} makes n draws")
    last = steps if steps is not None and burn_in == steps - 1 else None
    exact = None if found.law is None else _exact_law(process, formula, point, last)
    kind = "stationary law" if is_chain else "exact law"
    kind = kind if last is None else f"exact law after {last} steps"
    means, limit = _means(process, formula, point, found, exact, claim.statement)
    result = Simulation(
        *(claim.statement, process, n, runs, seed, steps, burn_in),
        law=_law(found, exact),
        means=means,
        exact_law=None if exact is None else kind,
        limit_law=limit,
        notes=tuple(notes),
    )
    if plot is not None:
        result.plot(plot)
    return result


def _schedule(
    n: int, runs: int, steps: Count | None, burn_in: Count | None, notes: list[str]
) -> tuple[int, int]:
    """The steps of each run of a chain, and how many of the first are left out."""
    memory = _MEMORY * n
    if burn_in is not None:
        burn_in = read_count(burn_in, "burn-in", least=0, most=MAX_STEPS)
    if steps is None:
        burn_in = memory if burn_in is None else burn_in
        steps = burn_in + max(2, 50_000 // runs, 2 * memory * 10 // runs)
    steps = read_count(steps, "steps", most=MAX_STEPS // runs)
    if burn_in is None:  # many short runs ask where the chain is then, and few long ones do not
        burn_in = steps - 1 if runs >= steps else min(steps // 2, memory)
    if burn_in >= steps:
        raise InputError(f"a burn-in of {burn_in} leaves nothing of {steps} steps")
    batches = batch_count(runs, steps - burn_in)
    if burn_in < min(memory, steps - 1):
        notes.append(f"the start may still show: a burn-in of {memory:,} steps is safer")
    if batches > 1 and (steps - burn_in) // batches < memory:
        needed = burn_in + memory * batch_count(runs, MAX_STEPS)
        notes.append(f"the errors may be too small: take {needed:,} steps, or 20 runs")
    return steps, burn_in


def _exact_law(
    process: Process, what: Expr, point: Point, steps: int | None
) -> dict[Any, Fraction] | None:
    is_wide = what.op in OUTCOMES and not isinstance(process.rule, Removal)  # so less worth having
    try:
        law = queries.law(
            process, what, point, steps=steps, effort=_EFFORT / (10 if is_wide else 1)
        )
    except NotAProbability:
        raise
    except (InputError, Unevaluated):  # out of reach, or not rational
        return None
    exact = all(isinstance(x, tuple) or not math.isnan(as_float(x)) for x in law)
    return {value: Fraction(chance) for value, chance in law.items()} if exact else None


def _derived_mean(process: Process, what: Expr, point: Point) -> float | None:
    """The mean from a proved closed form, if the search finds one that is quick to evaluate."""
    from urnproof.proofs.search import derive

    evaluator = Evaluator()
    evaluator.terms_left = _MOST_TERMS
    with suppress(InputError, Undefined, Unevaluated):
        for case in derive(read_claim(call("E", what), process)).cases:
            if all(evaluator.holds(part, point) for part in case.claim.domain.conditions):
                mean = as_float(evaluator.value(case.formula, point))
                return None if math.isnan(mean) else mean
    return None


def _law(found: Estimates, exact: dict[Any, Fraction] | None) -> tuple[Row, ...]:
    seen, rows = found.law or {}, []
    unseen = Estimate(0.0, None)
    for value in sorted({*seen, *(exact or ())}):
        estimate = seen.get(value, unseen)
        chance = None if exact is None else exact.get(value, Fraction(0))
        rows.append(Row(value, estimate.mean, estimate.error, chance))
    return tuple(rows)


def _means(
    process: Process,
    what: Expr,
    point: Point,
    found: Estimates,
    exact: dict[Any, Fraction] | None,
    asked: Expr,
) -> tuple[tuple[Row, ...], str | None]:
    """The rows of the means, and the name of the limit law if it stands in any."""
    n = evaluate(time_of(what), point) if what.op in OUTCOMES else point["n"]
    recurrence = Means(process, {**point, "n": max(n, 1)})
    if what.op not in OUTCOMES:
        if exact is None:
            mean = recurrence.of(what)
            mean = _derived_mean(process, what, point) if mean is None else mean
        else:
            mean = math.fsum(float(value * chance) for value, chance in exact.items())
        text = f"{'P' if sort(asked) == CONDITION else 'E'}({asked})"
        return (Row(text, found.means[what].mean, found.means[what].error, mean),), None
    known = dict.fromkeys(found.means)
    if exact is not None and found.ranges and what.op in ("shape", "sizes"):
        spectrum = mean_spectrum(exact)
        for formula in known:
            low, high = found.ranges.get(formula, (1, n))
            known[formula] = float(spectrum[low - 1 : high].sum())
    else:  # the largest sizes first, since the recurrence for those gives the rest
        for formula in reversed(known):
            if n <= _LONGEST_SPECTRUM or formula not in found.ranges:
                known[formula] = recurrence.of(formula)
    limit, counts, blocks = limit_law(process, point), None, call("K", N)
    if limit is not None and found.ranges:
        counts = limit.counts(
            min(n + 1, _LARGEST_LIMIT), n, known[blocks] or found.means[blocks].mean
        )
    rows = []
    for formula, seen in found.means.items():
        sizes, near = found.ranges.get(formula), None
        if sizes and counts is not None and sizes[1] <= len(counts):
            near = float(counts[sizes[0] - 1 : sizes[1]].sum())
        rows.append(Row(f"E({formula})", seen.mean, seen.error, known[formula], near, sizes))
    return tuple(rows), None if counts is None or limit is None else limit.name
