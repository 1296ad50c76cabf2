"""`assert_pmf`: compare a user's probability function with the exact law."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Rational
from typing import Any

from urnproof.enumerate.facts import Fact, reader
from urnproof.exact.claims import read_process
from urnproof.exact.describe import rule_text
from urnproof.exact.errors import InputError
from urnproof.exact.formula import OUTCOMES
from urnproof.exact.processes import Process
from urnproof.inputs import Count
from urnproof.proofs.significance import log_of
from urnproof.testing.target import (
    Target,
    probability_text,
    read_labels,
    read_target,
    read_tolerance,
)

_UNDERFLOW = Fraction(1, 10**307)
_DIAGNOSIS_SEQUENCES = 5000  # a failure is explained only as far as that is quick


class PmfFailure(AssertionError):
    """`f` is wrong at `outcome`, after `n` draws."""

    n: int
    outcome: Any
    expected: Fraction
    observed: Any


@dataclass(frozen=True)
class PmfReport:
    up_to: int
    outcomes: int
    tolerance: float  # 0 if every value of f was an exact number

    def __str__(self) -> str:
        within = f" to a relative {self.tolerance:g}" if self.tolerance else ""
        return f"exact{within} for n <= {self.up_to}: {self.outcomes:,} outcomes"


def assert_pmf(
    f: Callable[[Any], Any],
    process: str | Process,
    of: str = "shape",
    log: bool = False,
    up_to: Count = 8,
    *,
    labels: Iterable[Hashable] | None = None,
    tolerance: float = 1e-10,
) -> PmfReport:
    """Assert that `f(outcome)` is its probability, or with `log` its natural logarithm.

    >>> def flat(sizes):
    ...     return Fraction(1, sum(sizes) + 1)
    >>> print(assert_pmf(flat, "polya(a=[1,1], delta=1)", of="sizes"))
    exact for n <= 8: 44 outcomes
    """
    __tracebackhide__ = True
    target = read_target(process, of, up_to)
    if of not in OUTCOMES:
        raise InputError(f"of must be one of {', '.join(OUTCOMES)}")
    if not callable(f):
        raise InputError(f"f must be a function of an outcome, not {f!r}")
    names = None if labels is None else read_labels(labels, target)
    if names is not None and not target.colours and len(names) < target.up_to:
        raise InputError(f"labels must name up to {target.up_to} blocks")
    function = _Function(f, log, read_tolerance(tolerance), names)
    # Every well-formed outcome is possible under these, so f is asked about impossible ones too.
    everything = f"polya(W={target.colours}, a=1, delta=0)" if target.colours else "hoppe(theta=1)"
    laws, outcomes = target.laws(), replace(target, process=read_process(everything)).laws()
    count, floats = 0, False
    for n in range(1, target.up_to + 1):
        for outcome in outcomes[n]:
            want, got = laws[n].get(outcome, Fraction(0)), function.value(of, outcome)
            if not function.agrees(got, want):
                cause = got if isinstance(got, Exception) else None
                raise _failure(function, target, n, outcome, want, got) from cause
            count, floats = count + 1, floats or log or not isinstance(got, Rational | Exception)
    return PmfReport(target.up_to, count, tolerance if floats else 0)


@dataclass(frozen=True)
class _Function:
    f: Callable[[Any], Any]
    log: bool
    tolerance: float
    labels: tuple[Hashable, ...] | None

    def value(self, kind: str, outcome: Any) -> Any:
        """What f returns or raises."""
        try:
            if kind == "sequence" and self.labels is not None:
                outcome = tuple(self.labels[label - 1] for label in outcome)
            return self.f(outcome)
        except Exception as error:
            return error

    def agrees(self, got: Any, want: Fraction) -> bool:
        if isinstance(got, Exception):  # such as math.log(0)
            return want == 0 and isinstance(got, ValueError)
        if isinstance(got, Rational) and not self.log:
            return Fraction(int(got.numerator), int(got.denominator)) == want
        try:
            value = math.nan if isinstance(got, str | bytes) else float(got)
        except (TypeError, ValueError, OverflowError):
            return False
        if self.log:
            return value == log_of(want) or abs(value - log_of(want)) <= self.tolerance
        slack = Fraction(self.tolerance) * want + _UNDERFLOW
        return math.isfinite(value) and abs(Fraction(value) - want) <= slack

    def fits(self, kind: str, rows: Iterable[tuple[Any, Fraction]]) -> bool:
        return all(self.agrees(self.value(kind, outcome), want) for outcome, want in rows)


def _failure(
    function: _Function, target: Target, n: int, outcome: Any, want: Fraction, got: Any
) -> PmfFailure:
    exact = probability_text(want)
    if function.log:
        exact = f"{log_of(want):.15g}, the log of {exact}"
    shown = f"raises {type(got).__name__}: {got}" if isinstance(got, Exception) else str(got)
    lines = [
        f"at n = {n} f has the wrong {'log ' * function.log}{target.event(outcome)}",
        f"  exact  {exact}",
        f"  f      {shown}",
    ]
    if reading := next(_right_readings(function, target, n), None):
        lines.append(reading)
    elif replace(function, tolerance=1e-4).agrees(got, want):
        lines.append(f"That is close, but past the relative tolerance={function.tolerance:g}.")
    error = PmfFailure("\n".join([*lines, rule_text(target.process)]))
    error.n, error.outcome, error.expected, error.observed = n, outcome, want, got
    return error


def _right_readings(function: _Function, target: Target, failed: int) -> Iterator[str]:
    """Other things that f computes rightly, on a range that includes the n where it failed."""
    last = max(failed, min(5, target.up_to))
    while last > failed and (target.colours or last) ** last > _DIAGNOSIS_SEQUENCES:
        last -= 1
    laws: dict[str, dict[Any, Fraction]] = {}
    for kind in dict.fromkeys((target.of, *OUTCOMES)):
        if kind != target.of and (target.colours or 3) ** last > _DIAGNOSIS_SEQUENCES:
            continue
        try:
            each = replace(target, of=kind, up_to=last).laws().values()
        except InputError:  # the process has no such outcome
            continue
        laws[kind] = {outcome: p for law in each for outcome, p in law.items()}
    views = [_views(sequence, target.colours) for sequence in laws.get("sequence", ())]
    for log in (function.log, not function.log):
        variant = replace(function, log=log)
        scale = "log-probability" if log else "probability"
        switch = [f"log={log}"] if log != function.log else []
        for kind, law in laws.items():
            rows = {(view[target.of], law[view[kind]]) for view in views}
            if variant.fits(kind, law.items()):
                advice = ", ".join([f'of="{kind}"'] * (kind != target.of) + switch)
                yield f"For n <= {last}, f is right as the {scale} of the {kind}: pass {advice}."
            elif rows and variant.fits(target.of, rows):
                finer = OUTCOMES.index(kind) < OUTCOMES.index(target.of)
                meant = f"one {kind} with that" if finer else f"the {kind} of that"
                yield f"For n <= {last}, f is right as the {scale} of {meant} {target.of}."
    from_zero = replace(function, labels=tuple(range(target.colours or last)))
    if target.of == "sequence" and from_zero.fits("sequence", laws["sequence"].items()):
        width = target.colours or target.up_to
        yield f"For n <= {last}, f is right for labels from 0: pass labels=range({width})."


def _views(sequence: tuple[int, ...], colours: int | None) -> dict[str, Any]:
    """Each outcome that a sequence determines."""
    n = len(sequence)
    readers = {kind: reader(Fact("sequence", n), Fact(kind, n), colours) for kind in OUTCOMES}
    return {kind: read(sequence) for kind, read in readers.items() if read}
