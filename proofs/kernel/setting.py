"""What the kernel reasons about (settings and sequents), and the ways in which it can stop."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from urnproof.exact.formula import (
    BINDERS,
    OUTCOMES,
    STATISTICS,
    Expr,
    conjuncts,
    substitute,
    time_of,
)

BLOCK_FOLDS = ("blocksum", "blockprod")  # (h, m, time): over the blocks, of h at each one's size m


class Stuck(Exception):
    """The kernel does not accept this step. That is never a refutation."""

    case: tuple[Expr, ...] = ()  # where it stopped, if it had split cases by itself


class Split(Stuck):
    """The step could go on if this condition were known to hold, or known to fail."""

    def __init__(self, condition: Expr) -> None:
        super().__init__()
        self.condition = condition

    def __str__(self) -> str:
        return f"cannot tell whether {self.condition}"


class Exhausted(Exception):
    """The budget of steps is spent."""


@dataclass
class Work:
    """A budget of steps, and the results of pure functions that one proof asks for often."""

    steps: int
    known: dict[Hashable, Any] = field(default_factory=dict)

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Exhausted


@dataclass(frozen=True)
class Setting:
    """A set of points: the values of the names that meet the assumptions.

    With a process, a point also has a history: any well-formed sequence of draws, even one of
    probability 0. Statistics outside P and E are read from it.
    """

    names: tuple[str, ...]
    integers: frozenset[str]
    assumptions: tuple[Expr, ...]
    process: Expr | None = None

    def __post_init__(self) -> None:
        # A condition on a name that is not declared would come to bind the next index so named.
        declared = set(self.names)
        for part in (*self.assumptions, *filter(None, [self.process])):
            if not part.free <= declared:
                raise Stuck(f"cannot take cases on {part}, which is about a bound name")

    def given(self, *conditions: Expr) -> Setting:
        parts = (part for condition in conditions for part in conjuncts(condition))
        return replace(self, assumptions=tuple(dict.fromkeys((*self.assumptions, *parts))))

    def binding(self, word: str, *, integer: bool = True) -> Setting:
        if word in self.names:
            raise Stuck(f"the name {word} is already in use")
        integers = self.integers | {word} if integer else self.integers - {word}
        return replace(self, names=(*self.names, word), integers=integers)

    def with_history_of(self, process: Expr | None) -> Setting:
        """The same names, with a new history about which, as about means, nothing is assumed."""
        kept = tuple(c for c in self.assumptions if "under" not in c.ops and not times(c))
        return replace(self, assumptions=kept, process=process)


@dataclass(frozen=True)
class Sequent:
    """At every point of the setting, the claim has a value, and it is true."""

    setting: Setting
    claim: Expr

    def given(self, *conditions: Expr) -> Sequent:
        return Sequent(self.setting.given(*conditions), self.claim)


@lru_cache(maxsize=20_000)
def readings(formula: Expr) -> tuple[Expr, ...]:
    """The statistics and outcomes that a formula reads from the history: those no P or E binds."""
    if formula.op == "under":
        moment = formula.args[1]
        return tuple(arg for arg in moment.args if arg.op in OUTCOMES)
    if formula.ops.isdisjoint(OUTCOMES + STATISTICS + BLOCK_FOLDS):
        return ()
    found = [reading for arg in formula.args for reading in readings(arg)]
    if formula.op in OUTCOMES + STATISTICS + BLOCK_FOLDS:
        found.append(formula)
    if formula.op in BINDERS:
        inner = (time_of(reading) for reading in readings(formula.args[0]))
        if any(formula.args[1].value in time.free for time in inner):
            raise Stuck("the kernel does not follow a sum or limit over the time of a statistic")
    return tuple(dict.fromkeys(found))


def times(formula: Expr) -> tuple[Expr, ...]:
    """The times at which the formula reads the history. There are none if it is not random."""
    found = tuple(dict.fromkeys(time_of(reading) for reading in readings(formula)))
    if any(readings(time) for time in found):
        raise Stuck("the kernel does not follow random times")
    return found


def instance(formula: Expr, values: Mapping[str, Expr]) -> Expr:
    """Substitute, unless a P or E would capture a statistic."""
    if "under" in formula.ops and any(readings(values[w]) for w in formula.free & values.keys()):
        raise Stuck("a statistic would be captured by a mean")
    return substitute(formula, values)
