"""The exact law of a program's result, by running it once for each way its draws can fall.

The program takes its draws from a `Walker`. Each run repeats the choices of the one before and
changes the last that has an option left, so the runs are the leaves of the tree of choices.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, NoReturn

from flint import fmpq

from urnproof.exact.progress import report
from urnproof.exact.ratio import fraction

MAX_STEPS = 20_000  # draws and comparisons in one run, whether or not they branch
_MARGIN = 1e-6  # how far inside its interval a uniform is replayed: clear of float32 rounding
_SLIVER = 1e-12  # in a narrower interval rounding decides the way, so a replay shows nothing
_DIFFERS = "a run with plain floats for its uniform draws goes another way"
_STRAYS = "it goes another way when it is given the same draws again"


class Unwalkable(BaseException):
    """The program did something that cannot be followed exactly. The text says what."""


@dataclass(slots=True)
class Interval:
    """What one run has learnt about one uniform draw."""

    run: int
    low: Any
    high: Any
    normal: bool = False  # not uniform after all, so it can only be told from other draws


@dataclass(slots=True)
class _Choice:
    options: list[tuple[int, Any]]  # those of positive probability, each with its probability
    weights: Sequence[Any]
    taken: int = 0


@dataclass(frozen=True)
class Walk:
    law: dict[Any, Fraction]
    paths: int
    floats: bool  # whether a float was a weight or a threshold


class Walker:
    """The source of every draw, in a walk and in the replays that confirm it."""

    def __init__(self, max_paths: int, max_depth: int) -> None:
        self.max_paths, self.max_depth = max_paths, max_depth
        self.floats = False
        self.run = 0
        self._lost: str | None = None
        self._trail: list[_Choice] = []
        self._depth = self._steps = 0
        self._intervals: list[Interval] = []
        self._draws: list[tuple[Sequence[Any], int]] = []
        self._script: tuple[list[tuple[Sequence[Any], int]], list[float]] | None = None

    def lose(self, reason: str) -> NoReturn:
        """Give up. The reason is kept, so a program that catches the exception gains nothing."""
        self._lost = self._lost or reason
        raise Unwalkable(self._lost)

    def exact(self, number: Any) -> Any:
        """A weight or threshold as the rational that it is."""
        if isinstance(number, int):
            return fmpq(int(number))
        if not isinstance(number, float) and isinstance(number, Rational):
            return fmpq(int(number.numerator), int(number.denominator))
        if isinstance(number, float | Real) and math.isfinite(number):
            self.floats = True
            return fmpq(*float(number).as_integer_ratio())
        self.lose(f"a draw depends on a {type(number).__name__} that is no finite number")

    def step(self) -> None:
        self._steps += 1
        if self._lost or self._steps > MAX_STEPS:
            self.lose(f"one run makes over {MAX_STEPS:,} draws and comparisons")

    def allow(self, options: int) -> int:
        if options > self.max_paths:
            self.lose(f"one draw has {options:,} values, more than max_paths")
        return options

    def below(self, count: int) -> int:
        return self.pick((1,) * self.allow(count))

    def pick(self, weights: Sequence[Any]) -> int:
        """A discrete draw: an index, in proportion to exact weights."""
        if self._script is None:
            self._draws.append((weights, index := self.branch(weights)))
            return index
        if not self._script[0] or self._script[0][-1][0] != weights:
            self.lose(_DIFFERS)
        return self._script[0].pop()[1]

    def uniform(self) -> Interval | float:
        """A new uniform draw, of which nothing is known yet; in a replay, its value."""
        self.step()
        if self._script is None:
            self._intervals.append(interval := Interval(self.run, fmpq(0), fmpq(1)))
            return interval
        if not self._script[1]:
            self.lose(_DIFFERS)
        return self._script[1].pop()

    def branch(self, weights: Sequence[Any]) -> int:
        self.step()
        if self._depth == len(self._trail):
            if self._depth == self.max_depth:
                self.lose(f"a run branches over {self.max_depth} times, as in a rejection loop")
            total = fmpq(sum(weights))
            options = [(index, w / total) for index, w in enumerate(weights) if w]
            self._trail.append(_Choice(options, weights))
        choice = self._trail[self._depth]
        if choice.weights != weights:
            self.lose(_STRAYS)
        self._depth += 1
        return choice.options[choice.taken][0]

    def walk(self, program: Callable[[], Hashable]) -> Walk:
        """The law of `program()`, or Unwalkable."""
        law: dict[Hashable, Any] = {}
        done = fmpq(0)
        for paths in range(1, self.max_paths + 1):
            self._intervals, self._draws, self._script, self._depth = [], [], None, 0
            result = self._run(program)
            if self._depth != len(self._trail):
                self.lose(_STRAYS)
            result = self._confirmed(result, program)
            probability = math.prod((c.options[c.taken][1] for c in self._trail), start=fmpq(1))
            law[result] = law.get(result, 0) + probability
            done += probability
            if paths % 256 == 0:
                report("walking the sampler", int(100 * done), 100)
            while self._trail and self._trail[-1].taken + 1 == len(self._trail[-1].options):
                self._trail.pop()
            if not self._trail:
                return Walk({key: fraction(p) for key, p in law.items()}, paths, self.floats)
            self._trail[-1].taken += 1
        self.lose(f"it has more than max_paths = {self.max_paths:,} paths")

    def _run(self, program: Callable[[], Hashable]) -> Hashable:
        self.run += 1
        self._steps = 0
        result = program()
        if self._lost:
            raise Unwalkable(self._lost)
        return result

    def _confirmed(self, result: Hashable, program: Callable[[], Hashable]) -> Hashable:
        """Run the path again with plain floats, from near each end of every uniform's interval.

        This shows up whatever treats a stand-in differently from a float, such as isinstance.
        """
        ends = [(float(each.low), float(each.high)) for each in self._intervals]
        if any(high - low < _SLIVER for low, high in ends):
            return result
        lows, highs = [], []
        for j, (low, high) in enumerate(ends):  # no two draws get the same value
            margin = min(_MARGIN, (high - low) / 4) * (1 + j / len(ends))
            lows.append(low + margin)
            highs.append(high - margin)
        for values in (lows, highs) if ends else ([],):
            self._script = (self._draws[::-1], values[::-1])
            again = self._run(program)
            if again != result or any(self._script):
                self.lose(_DIFFERS)
        return again
