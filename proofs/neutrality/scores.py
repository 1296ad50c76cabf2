"""The two test statistics, as integer scores that grow as the counts become more even."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Score:
    empty: int
    add: Callable[[int, int, int], int]  # (score, size, copies) -> score with those blocks too
    # (score, r, goal) -> (p, q): two more blocks a + b = r pass the goal as a*b passes p/q
    pair: Callable[[int, int, int], tuple[int, int]]
    terms: Callable[[Any], Any]  # of an array of sizes: floats whose sum is monotone in the score
    spacing: int  # two such sums that differ do so by at least this much

    def of(self, counts: Iterable[int]) -> int:
        score = self.empty
        for count in counts:
            score = self.add(score, count, 1)
        return score

    def most_even(self, score: int, items: int, blocks: int) -> int:
        """The greatest score that this many more items in this many more blocks can bring."""
        share, over = divmod(items, blocks)
        return self.add(self.add(score, share, blocks - over), share + 1, over)


WATTERSON = Score(
    empty=0,
    add=lambda score, size, copies: score - copies * size * size,
    pair=lambda score, r, goal: (goal - score + r * r, 2),
    terms=lambda sizes: -np.square(sizes, dtype=float),
    spacing=2,  # a sum of squares has the parity of n
)
SLATKIN = Score(
    empty=1,
    add=lambda score, size, copies: score * size**copies,
    pair=lambda score, r, goal: (goal, score),
    terms=np.log,
    spacing=0,
)


@dataclass(frozen=True)
class Tail:
    """A probability that lies in [low, high]. `p` is its exact value, if that is known."""

    p: Fraction | None
    low: float
    high: float
    value: float  # the best single figure

    @staticmethod
    def exactly(p: Fraction) -> "Tail":
        near = float(p)
        low = near if near <= p else math.nextafter(near, 0)
        return Tail(p, low, near if near >= p else math.nextafter(near, 1), near)

    @staticmethod
    def between(low: float, high: float, value: float) -> "Tail":
        """The ends move outward by one float, which covers their last rounding."""
        low, high = max(0.0, math.nextafter(low, -1)), min(1.0, math.nextafter(high, 2))
        return Tail(None, low, high, min(max(value, low), high))


Tails = tuple[Tail, Tail]  # P(score >= observed), P(score <= observed)
