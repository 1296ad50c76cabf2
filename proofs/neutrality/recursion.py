"""Exact tails, by a recursion on block sizes from the smallest up.

A state is (items left, blocks left, score so far), and equal states merge. One whose completions
all fall short of the observed score is dropped. One whose completions all pass it forgets its
score, and so merges with every other such state. The last two blocks are summed in closed form.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import factorial, gcd, isqrt

import numpy as np
from flint import fmpq, fmpz

from urnproof.exact.progress import report
from urnproof.exact.ratio import fraction
from urnproof.proofs.neutrality.scores import Score, Tail, Tails

MAX_ITEMS = 40_000  # the fractions have some n digits, and n of them are held at once
MAX_STEPS = 20_000_000
_MAX_STATES = 1_000_000

State = tuple[int, int, int | None]


def at_most_shapes(n: int, k: int, most: int) -> bool:
    """Whether n has at most this many partitions into k parts."""
    ways = np.zeros(n - k + 1)  # floats are exact up to `most`, where the count stops
    ways[0] = 1
    for part in range(1, min(k, n - k) + 1):
        padded = np.concatenate([ways, np.zeros(-len(ways) % part)])
        ways = padded.reshape(-1, part).cumsum(axis=0).ravel()[: len(ways)]
        if ways[-1] > most:
            return False
    return True


def exact_tails(counts: Sequence[int], score: Score, steps: int = MAX_STEPS) -> Tails | None:
    """Both tails as fractions, or None if they take more than this many steps."""
    n, k = sum(counts), len(counts)
    if n > MAX_ITEMS:
        return None
    scale = _common_denominator(n, k)
    sums = _Sums(score, score.of(counts))
    states: dict[State, int] = {}
    sums.place(states, n, k, score.empty, 1, scale)
    size = 0
    while states:
        size += 1
        report("exact tail", size, n // 3)
        before, states = states, {}
        for (left, blocks, so_far), weight in before.items():
            # Fewer copies of this size would leave too few items for the larger blocks.
            fewest = max(0, (size + 1) * blocks - left)
            most = blocks if left == size * blocks else blocks - 1
            if fewest:
                weight //= size**fewest * factorial(fewest)
            for copies in range(fewest, most + 1):
                if copies > fewest:
                    weight //= size * copies
                now = so_far if so_far is None else score.add(so_far, size, copies)
                sums.place(states, left - size * copies, blocks - copies, now, size + 1, weight)
            steps -= most + 1 - fewest
            if steps < 0 or len(states) > _MAX_STATES:
                return None
    total = abs(fmpz.stirling_s1(n, k)) * scale
    above, tied = (fmpq(fmpz.fac_ui(n) * part, total) for part in (sums.above(), sums.tied))
    even, uneven = (Tail.exactly(fraction(p)) for p in (above + tied, 1 - above))
    return even, uneven


def _common_denominator(n: int, k: int) -> int:
    """A multiple of prod(i^Z(i) Z(i)!) for each shape, and of the divisors that _Sums adds."""
    multiple = fmpz(1)  # of 1..n
    root = 1
    while n >> root:
        multiple *= fmpz.primorial_ui(int(fmpz(n).root(root)))
        root += 1
    loose = int(fmpz.fac_ui(n) * multiple)
    return gcd(loose, int(fmpz.fac_ui(k) * multiple**k)) if k < n.bit_length() else loose


class _Sums:
    """The weight of the shapes above the goal, and of those tied with it."""

    def __init__(self, score: Score, goal: int) -> None:
        self.score, self.goal = score, goal
        self.tied = 0
        self._above = 0
        self._harmonic: defaultdict[int, int] = defaultdict(int)  # x -> multiple of harmonic(x)

    def place(
        self,
        states: dict[State, int],
        left: int,
        blocks: int,
        so_far: int | None,
        least: int,
        weight: int,
    ) -> None:
        """Settle a state whose other blocks have at least `least` items, or keep it for later."""
        add, goal = self.score.add, self.goal
        if blocks > 2:
            if so_far is not None:
                if self.score.most_even(so_far, left, blocks) < goal:
                    return
                if add(add(so_far, least, blocks - 1), left - least * (blocks - 1), 1) > goal:
                    so_far = None
            state = left, blocks, so_far
            states[state] = states.get(state, 0) + weight
        elif blocks == 2:
            self._pairs(left, so_far, least, weight)
        else:
            if blocks:
                weight //= left
                so_far = so_far if so_far is None else add(so_far, left, 1)
            if so_far is None or so_far > goal:
                self._above += weight
            elif so_far == goal:
                self.tied += weight

    def _pairs(self, r: int, so_far: int | None, a: int, weight: int) -> None:
        """As 1/(x*y) = (1/x + 1/y)/r, the pairs x + y = r from a up weigh sum(1/x, a..r-a)/r."""
        if so_far is not None:
            p, q = self.score.pair(so_far, r, self.goal)
            room = r * r - 4 * (p // q)
            if room < 0:
                return
            a = max(a, (r - isqrt(room)) // 2)
            while 2 * a <= r and (lead := a * (r - a) * q - p) <= 0:
                if lead == 0:
                    self.tied += weight // (a * (r - a) * (2 if 2 * a == r else 1))
                a += 1
        if 2 * a <= r:
            weight //= r
            self._harmonic[r - a] += weight
            self._harmonic[a - 1] -= weight

    def above(self) -> int:
        sizes = range(max(self._harmonic, default=0), 0, -1)
        multiples = accumulate(self._harmonic.get(x, 0) for x in sizes)
        return self._above + sum(c // x for c, x in zip(multiples, sizes, strict=True))
