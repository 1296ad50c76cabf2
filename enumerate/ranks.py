"""Shapes and histograms by their ranks, and what a draw does to a rank."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import numpy as np

from urnproof.enumerate.limbs import Array
from urnproof.enumerate.weights import Shape


class Shapes:
    """The shapes of up to `last` items, each number's in lexicographic order.

    The shapes of r items with largest block a are a, followed by one of the first so many shapes
    of r - a items. Every table here is built from earlier ones by that rule, and only the first
    part of it, which later ones will need, is kept.
    """

    def __init__(self, last: int) -> None:
        self.last = last
        # below[r][a] shapes of r items have no block larger than a.
        self.below = [[1] * (last + 2)]
        for r in range(1, last + 1):
            firsts = (self.below[r - a][a] if a <= r else 0 for a in range(1, last + 2))
            self.below.append([0, *accumulate(firsts)])
        self._lengths: list[Array] = [np.zeros(1, np.uint8)]
        self._inserted: dict[tuple[int, int], tuple[Array, Array]] = {}
        self._entered: list[tuple[Array, Array]] = []

    def lengths(self, r: int) -> Array:
        """The number of blocks of each shape."""
        while (t := len(self._lengths)) <= r:
            rests = [self._lengths[t - a][: self.below[t - a][a]] for a in range(1, t + 1)]
            self._lengths.append(np.concatenate(rests) + 1)
        return self._lengths[r]

    def growths(self, time: int) -> Iterator[tuple[Any, Array, Array]]:
        """For size 0, 1, ...: the shapes with such a block, what they grow to, and how many it is.

        Both are some shape of time - size items, with one more block. Times come in order.
        """
        left = [(slice(None), np.ones(self.below[time][time], np.uint8)), *self._entered]
        self._entered = [self._insert(size + 1, time - size) for size in range(time + 1)]
        for (source, count), (target, _) in zip(left, self._entered, strict=True):
            yield source, target, count

    def _insert(self, size: int, r: int) -> tuple[Array, Array]:
        """The rank of each shape of r items plus a block of this size, and how many such it has."""
        below, after = self.below, self.below[r + size]
        # Where the new block is a largest, it goes in front.
        counts = [np.ones(below[r][size - 1] if r else 1, np.uint8)]
        if r >= size:
            counts.append(self._inserted[size, r - size][1][: below[r - size][size]] + 1)
        ranks = [np.arange(after[size - 1], after[size])]
        for a in range(size + 1, r + 1):
            rest, count = self._inserted[size, r - a]
            ranks.append(rest[: below[r - a][a]] + after[a - 1])
            counts.append(count[: below[r - a][a]])
        found = np.concatenate(ranks), np.concatenate(counts)
        kept = below[r][self.last - size - r]
        self._inserted[size, r] = found[0][:kept].copy(), found[1][:kept].copy()
        return found

    def at(self, r: int, rank: int) -> Shape:
        if not r:
            return ()
        a = next(a for a in range(1, r + 1) if rank < self.below[r][a])
        return (a, *self.at(r - a, rank - self.below[r][a - 1]))

    def listed(self) -> list[Shape]:
        """The shapes of `last` items. The tables are dropped, to make room."""
        self._inserted, self._entered, self._lengths = {}, [], []
        lists: list[list[Shape]] = [[()]]
        for r in range(1, self.last + 1):
            lists.append([])
            for a in range(1, min(r, self.last - r or r) + 1):
                lists[r] += map((a,).__add__, lists[r - a][: self.below[r - a][a]])
        return lists[-1]


def compositions(width: int, last: int) -> tuple[Array, Array]:
    """The draws of all groups but the last, at each rank, and the rank after a draw of each.

    Ranks go by the sum of these draws, so the states of each time are the first so many. With
    running sums s_1 <= s_2 <= ..., the rank is the sum of binomial(s_j + j - 1, j).
    """
    sums, steps = np.zeros((0, 1), np.int64), np.zeros((0, 1), np.int64)
    fewer = np.ones(last + 1, np.int64)  # the states so far whose sum is at most 0, 1, ...
    for _ in range(width - 1):
        top = np.repeat(np.arange(last + 1), fewer)
        rest = np.arange(len(top)) - (np.cumsum(fewer) - fewer)[top]
        sums = np.vstack([sums[:, rest], top])
        steps = np.vstack([steps[:, rest], np.zeros_like(top)]) + fewer[top]
        fewer = np.cumsum(fewer)
    return np.diff(sums, axis=0, prepend=0), steps + np.arange(sums.shape[1])
