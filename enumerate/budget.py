"""Limits on work. They count steps, not seconds, so they are the same on every machine."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate

from flint import fmpz

from urnproof.enumerate.facts import PATHS, Fact, Facts
from urnproof.enumerate.wholes import FLINT_FROM
from urnproof.exact.errors import LimitError
from urnproof.exact.numbers import Value
from urnproof.exact.progress import report

MAX_DRAWS = 100_000
MAX_STATES = 5_000_000  # held at one time
MAX_STEPS = 200_000_000  # a step is about a microsecond
MAX_BITS = 1 << 31  # of long numerators held at one time. FLINT aborts if it runs out of memory
_BITS_PER_STEP = 5_000
_STEPS_PER_LAYER = 30
_EXACT_COUNTS_TO = 300  # draws; a refusal past this gives a lower bound


def outcome_count(op: str, draws: int, labels: Value) -> int:
    """How many outcomes of this kind are well formed."""
    most = min(labels, draws) if type(labels) is int else draws
    if op == "shape":
        return series(range(1, most + 1), draws)[-1]
    if op == "sizes" and type(labels) is int:
        return math.comb(draws + labels - 1, draws)
    if op == "sizes":
        return 1 << max(draws - 1, 0)
    if op == "sequence" and type(labels) is int:
        return int(labels**draws)
    if most == draws:
        return int(fmpz.bell_number(draws))
    return sum(int(fmpz.stirling_s2(draws, blocks)) for blocks in range(most + 1))


def series(parts: Sequence[int], last: int) -> list[int]:
    """The number of ways to make up each of 0..last from these parts, each used at will."""
    ways = [1] + [0] * last
    for part in parts:
        for total in range(part, last + 1):
            ways[total] += ways[total - part]
    return ways


def _rounded(count: int) -> str:
    if count < 10**15:
        return f"{count:,}"
    power = int(math.log10(count))
    return f"about {count / 10**power:.1f}e{power}"


class Budget:
    """The limits on finding the joint law of some facts. `effort` scales them."""

    def __init__(self, facts: Facts, labels: Value, effort: float) -> None:
        self.facts, self.labels, self.effort = facts, labels, effort
        self.draws = max((fact.time for fact in facts), default=0)
        self.steps, self.spent = MAX_STEPS * effort, 0.0
        self.states = MAX_STATES * min(1, 10 * effort)
        if self.draws > MAX_DRAWS:
            raise self.refusal(f"enumeration stops at {MAX_DRAWS:,} draws")

    def refusal(self, reason: str = "that is past the limit on work") -> LimitError:
        order = (*PATHS, "sizes", "shape")
        outcomes = [fact for op in order for fact in self.facts if fact.op == op]
        if not outcomes:
            names = " and ".join(sorted({fact.op for fact in self.facts})) or "the run"
            return LimitError(
                f"the exact law of {names} at n = {self.draws:,} is too much to enumerate: "
                f"{reason}. Try a smaller n, derive for a closed form, or simulate"
            )
        coarser = "shape or K" if outcomes[0].op != "shape" else "K or Z(1)"
        return LimitError(
            f"{self._size(outcomes[0])}, and {reason}. "
            f"Ask for something coarser, such as {coarser}, or a smaller n, or simulate"
        )

    def _size(self, outcome: Fact) -> str:
        op, time, _ = outcome
        few_colours = op == "sizes" and type(self.labels) is int and self.labels <= _EXACT_COUNTS_TO
        counted = time if few_colours else min(time, _EXACT_COUNTS_TO)
        count = _rounded(outcome_count(op, counted, self.labels))
        count = count if counted == time else f"more than {count.removeprefix('about ')}"
        return f"{op} has {count} outcomes at n = {time:,}"

    def plan(self, states: Sequence[int], moves: Sequence[int], steps_per_move: float) -> None:
        """Accept or refuse a recursion, from bounds on the states and moves of each layer."""
        self._most, self._steps_per_move = max(states), steps_per_move
        if self._most > self.states:
            raise self.refusal(f"at most {int(self.states):,} states are held at once")
        if sum(moves) > self.steps / steps_per_move:
            raise self.refusal()
        self._done = [0, *accumulate(moves)]
        self._weighted = sum(time * count for time, count in enumerate(moves))

    def check(self, time: int, bits: int) -> None:
        """Refuse as soon as the growth of the numerators up to this time shows that it must be."""
        growth = bits / max(time, 1)
        moving = self._done[-1] * self._steps_per_move + self._weighted * growth / _BITS_PER_STEP
        length = growth * self.draws
        reducing = self._most * (length / 1000) ** 1.5
        self.spent = moving + reducing + _STEPS_PER_LAYER * self.draws
        if self.spent > self.steps or (length > FLINT_FROM and self._most * length > MAX_BITS):
            raise self.refusal("the exact probabilities are too long")

    def layer(self, time: int, bits: int) -> None:
        self.check(time, bits)
        report("moves", self._done[time], self._done[-1])
