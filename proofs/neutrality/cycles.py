"""The law given K = k through permutations with k cycles: its mean spectrum, and a sampler.

Write q(j, y) = stirling1(y, j)/y!. Taking out the cycle of one item leaves y of r items with
probability q(j-1, y)/(r q(j, r)), so one running sum of row j-1 gives row j and serves every r.
Rows hold logarithms, for y from j to j + n - k.
"""

from collections.abc import Iterator
from math import isqrt
from typing import Any

import numpy as np

from urnproof.exact.progress import report

_FLOAT_RANGE = 600  # exp(-600) is still a normal float


def _running_sum(row: Any) -> Any:
    top = row.max()
    cut = int(np.argmax(row > top - _FLOAT_RANGE))
    head = np.logaddexp.accumulate(row[: cut + 1])  # safe at any range, but slow
    rest = row[cut:] - top
    rest[0] = head[-1] - top
    np.log(np.cumsum(np.exp(rest, out=rest), out=rest), out=rest)
    rest += top
    return np.concatenate([head[:-1], rest]) if cut else rest


class Cycles:
    """For 1 < k <= n. One row in sqrt(k) is kept, and the others are made again when needed."""

    def __init__(self, n: int, k: int) -> None:
        self.n, self.k = n, k
        self._logs = np.log(np.arange(1, n + 1))
        self._stride = isqrt(k)
        self._kept = {}
        sums = np.zeros(n - k + 1)  # of row 0
        for j in range(1, k):
            report("Stirling numbers", j, k)
            if (j - 1) % self._stride == 0:
                self._kept[j] = sums
            row = self._row(j, sums)
            sums = _running_sum(row)
        # E(Z(i) | K = k) = q(k-1, n-i)/(i q(k, n)), for i from 1 to n - k + 1
        self.spectrum = np.exp(row[::-1] - sums[-1]) * n / np.arange(1, n - k + 2)

    def _row(self, j: int, sums_before: Any) -> Any:
        return sums_before - self._logs[j - 1 : j + self.n - self.k]

    def draw(self, replicates: int, seed: int) -> Iterator[Any]:
        """k arrays, each with the size of one more block in every replicate."""
        rng = np.random.default_rng(seed)
        spare = np.full(replicates, self.n - self.k)  # items left, beyond one for each block left
        for first, sums in reversed(self._kept.items()):
            report("sampling", self.k - first, self.k)
            stretch = []
            for j in range(first, min(first + self._stride, self.k)):
                stretch.append(sums := _running_sum(self._row(j, sums)))
            for sums in reversed(stretch):
                targets = sums[spare] - rng.standard_exponential(replicates)
                after = np.minimum(np.searchsorted(sums, targets), spare)
                yield spare - after + 1
                spare = after
        yield spare + 1
