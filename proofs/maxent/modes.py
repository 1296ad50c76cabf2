"""The most likely histograms of a Pólya urn, exactly, at any n.

One more draw of a colour that has k multiplies (6) by delta + (a - delta)/(k + 1), apart from a
factor that all colours share. So the modes follow from the sign of the largest a - delta.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from math import ceil, comb

from urnproof.exact.formula import Expr, call
from urnproof.proofs.maxent.urn import Colours, PolyaUrn

ONE_EACH, ANY_SPLIT, ALL_TO_ONE = "one each", "any split", "all to one"


@dataclass(frozen=True)
class Modes:
    """Every mode gives each colour its `base` count, and the `spare` draws to `tied` colours.

    `sharing` says how: one each to some of them, any split among them, or all to one of them.
    """

    base: tuple[tuple[Colours, int], ...]
    spare: int
    tied: Sequence[int]
    sharing: str

    @property
    def _choice(self) -> tuple[int, int]:
        tied = len(self.tied)
        if self.sharing == ANY_SPLIT:
            return self.spare + tied - 1, tied - 1
        return tied, self.spare if self.sharing == ONE_EACH else 1

    @property
    def count(self) -> int:
        """The number of modes."""
        return comb(*self._choice)

    @property
    def count_formula(self) -> Expr:
        """The same as a binomial coefficient, for when it has too many digits to show."""
        return call("binomial", *self._choice)

    def first(self) -> tuple[int, ...]:
        """The mode that gives the spare draws to the lowest labels."""
        sizes = [0] * sum(len(colours.labels) for colours, _ in self.base)
        for colours, count in self.base:
            for label in colours.labels:
                sizes[label - 1] = count
        lucky = self.tied[: self.spare if self.sharing == ONE_EACH else 1]
        for label in lucky:
            sizes[label - 1] += self.spare // len(lucky)
        return tuple(sizes)

    def __contains__(self, sizes: Sequence[int]) -> bool:
        """Whether this histogram is a mode."""
        base = {label: count for colours, count in self.base for label in colours.labels}
        if len(sizes) != len(base):
            return False
        extra = {j: size - base[j] for j, size in enumerate(sizes, 1) if size != base[j]}
        least, most = {ONE_EACH: (1, 1), ANY_SPLIT: (1, self.spare)}.get(
            self.sharing, (self.spare, self.spare)
        )
        return (
            sum(extra.values()) == self.spare
            and extra.keys() <= set(self.tied)
            and all(least <= draws <= most for draws in extra.values())
        )


def modes(urn: PolyaUrn, n: int) -> Modes:
    heaviest = max(urn.classes, key=lambda colours: colours.weight)
    if heaviest.weight > urn.delta:
        return _apportioned(urn, n)
    if len(heaviest.labels) == 1:
        return Modes(tuple((c, n if c is heaviest else 0) for c in urn.classes), 0, (), ONE_EACH)
    sharing = ANY_SPLIT if heaviest.weight == urn.delta else ALL_TO_ONE
    return Modes(tuple((c, 0) for c in urn.classes), n, heaviest.labels, sharing)


def _apportioned(urn: PolyaUrn, n: int) -> Modes:
    """D'Hondt's apportionments of n seats, with votes a - delta: the n largest votes/k win."""
    votes = {c: c.weight - urn.delta for c in urn.classes if c.weight > urn.delta}
    last = _last_quotient([(vote, len(c.labels)) for c, vote in votes.items()], n)
    base = {c: ceil(votes[c] / last) - 1 if c in votes else 0 for c in urn.classes}
    level = [c for c, vote in votes.items() if (vote / last).denominator == 1]
    spare = n - sum(count * len(c.labels) for c, count in base.items())
    if spare == sum(len(c.labels) for c in level):
        return Modes(tuple((c, k + (c in level)) for c, k in base.items()), 0, (), ONE_EACH)
    tied = tuple(sorted(chain.from_iterable(c.labels for c in level)))
    return Modes(tuple(base.items()), spare, tied if level[1:] else level[0].labels, ONE_EACH)


def _last_quotient(parties: list[tuple[Fraction, int]], n: int) -> Fraction:
    """The quotient that wins the last seat, given each vote and how many colours have it."""
    total = sum(vote * many for vote, many in parties)
    # Each colour wins its quota, rounded down. That leaves fewer seats than there are colours.
    seats = [(vote * n // total, vote, many) for vote, many in parties]
    left = n - sum(won * many for won, _, many in seats)
    if not left:
        return Fraction(total, n)
    bids = [(-vote / (won + 1), won + 1, vote, many) for won, vote, many in seats]
    heapq.heapify(bids)
    while True:
        bid, won, vote, many = bids[0]
        left -= many
        if left <= 0:
            return -bid
        heapq.heapreplace(bids, (-vote / (won + 1), won + 1, vote, many))
