"""The least state that a rule and some facts need, and the moves between such states.

A move is (next state, kind, count, label): `count` times the weight of its kind, and the label
drawn, or 0 if that is not followed. States are merged only where every run among them has the
same chance of each next state, so no law is changed.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

from urnproof.enumerate.budget import Budget, series
from urnproof.enumerate.facts import OF_LABELS, OF_SHAPE, PATHS, Fact, Facts, Reader, reader
from urnproof.enumerate.weights import (
    BadWeight,
    Weights,
    bumped,
    checked_balls,
    degree,
    grown,
    is_negative,
)
from urnproof.exact.numbers import Value, divide, plain, subtract
from urnproof.exact.processes import Blocks

Move = tuple[Any, Hashable, int, int]
BlockState = tuple[tuple[int, ...], tuple[int, ...], int]
_MOST_CELLS = 2_000_000  # of the table that counts states; any more, and the states are too many


class CannotPool(Exception):
    """Some size has a bad weight, and only the shape can tell whether a block has that size."""


def line(weights: Weights, items: int, blocks: int) -> tuple[Value, Value]:
    """The slope and intercept of an affine join weight that is good at every possible size."""
    assert isinstance(weights.rule, Blocks)
    try:
        intercept, one = (weights.read(weights.rule.join, size, items, blocks) for size in (0, 1))
    except BadWeight:
        raise CannotPool from None
    slope = subtract(one, intercept)
    if is_negative(one) or is_negative(plain(one + slope * (items - max(blocks, 1)))):
        raise CannotPool
    return slope, intercept


def _followed(facts: Facts, labels: int | None) -> Sequence[int]:
    """The labels whose sizes the facts need."""
    whole = [f.time for f in facts if f.op in (*PATHS, "sizes") or (f.op == "X" and not f.place)]
    if whole and labels is not None:
        return range(1, labels + 1)
    last = max(fact.time for fact in facts) if labels is None else labels
    asked = {fact.place for fact in facts if fact.op in ("N", "X") and 0 < fact.place <= last}
    return sorted(asked.union(range(1, max(whole, default=0) + 1)))


class BlockStates:
    """A state is (the sizes of the followed labels, the shape of the other small blocks, K).

    If joining is affine in the size, the blocks past `cap` are pooled: their total weight needs
    only their number and their items. K is counted only as far as something needs it.
    """

    def __init__(self, weights: Weights, facts: Facts, budget: Budget, pool: bool = True) -> None:
        rule = weights.rule
        assert isinstance(rule, Blocks)
        self.weights, self.budget, self.last = weights, budget, budget.draws
        ops = {fact.op for fact in facts}
        self.random_labels = weights.labels is not None and bool(ops & OF_LABELS)
        self.followed = _followed(facts, weights.label_count if self.random_labels else None)
        if len(self.followed) * self.last > _MOST_CELLS:
            raise budget.refusal()
        self.places = {label: place for place, label in enumerate(self.followed)}
        self.cap = max((fact.place for fact in facts if fact.op == "Z"), default=0)
        if not pool or degree(rule.join, "size") > 1 or ops & {"shape", "largest"}:
            self.cap = self.last
        self.cap = min(max(self.cap, 0), self.last)
        self.counted = (
            self.cap == self.last or "K" in ops or weights.by_blocks or self._has_intercept(rule)
        )
        self.ceiling = self.last if self.counted else max(self.followed, default=0)
        self.start: BlockState = ((0,) * len(self.followed), (), 0)

    def _has_intercept(self, rule: Blocks) -> bool:
        times = range(1, self.last if "items" in rule.join.ops else 2)
        try:
            return any(self.weights.read(rule.join, 0, time) for time in times)
        except BadWeight:
            return True

    def counts(self) -> list[int]:
        """A bound on the number of states at each time."""
        labels, named = self.weights.labels, len(self.followed)
        most = min(labels, self.last) if type(labels) is int else self.last
        parts = [1] * named
        if named == (labels if self.random_labels else self.last):
            counts = series(parts, self.last)
        elif self.cap == self.last:
            counts = self._series([*parts, *range(1, most + 1)])
        else:
            parts += [*range(1, self.cap + 1), 1]
            by_blocks = self._series([*parts, self.cap + 1])
            values = min(most, self.ceiling) or 1
            counts = [
                min(a, b * values) for a, b in zip(by_blocks, self._series(parts), strict=True)
            ]
        if self.random_labels:
            return counts
        return [min(count, 1 << min(max(t - 1, 0), 64)) for t, count in enumerate(counts)]

    def _series(self, parts: list[int]) -> list[int]:
        if len(parts) * self.last > _MOST_CELLS:
            raise self.budget.refusal()
        return series(parts, self.last)

    def branching(self, time: int) -> int:
        """A bound on the number of next states."""
        named = len(self.followed) if self.random_labels else min(len(self.followed), time)
        others = 0 if named >= time else min(self.cap + 1, math.isqrt(2 * time))
        return named + others + 1

    def moves(self, state: BlockState, time: int) -> Iterator[Move]:
        named, small, blocks = state
        k = blocks if self.weights.by_blocks else 0
        for place, size in enumerate(named):
            if size:
                yield (bumped(named, place), small, blocks), (size, k), 1, self.followed[place]
        for size in dict.fromkeys(small):
            after = small[1:] if size == self.cap else grown(small, size)
            yield (named, after, blocks), (size, k), small.count(size), 0
        if pooled := time - sum(named) - sum(small):
            yield state, ("slope", k), pooled, 0
            if self.counted:
                yield state, ("intercept", k), blocks - len(small) - len(named) + named.count(0), 0
        more = min(blocks + 1, self.ceiling)
        founded = named, (*small, 1) if self.cap else small, more
        if self.random_labels:
            unused = [place for place, size in enumerate(named) if not size]
            for place in unused:
                yield (bumped(named, place), small, more), ("label", k), 1, self.followed[place]
            if others := self.weights.labels - k - len(unused):
                yield founded, ("label", k), others, 0
            elif not unused:
                yield founded, (0, k), 1, 0  # so that its weight is checked to be 0
        elif blocks + 1 in self.places:
            yield (bumped(named, self.places[blocks + 1]), small, more), (0, k), 1, blocks + 1
        else:
            yield founded, (0, k), 1, 0

    def weight(self, kind: Any, time: int) -> Value:
        what, blocks = kind
        if what == "label":
            return divide(self.weights.block(0, time, blocks), self.weights.labels - blocks)
        if what in ("slope", "intercept"):
            return line(self.weights, time, blocks)[what == "intercept"]
        return self.weights.block(what, time, blocks)

    def reader(self, fact: Fact) -> Reader:
        labels = self.weights.labels
        if fact.op == "K":
            return lambda state: state[2]
        if fact.op == "Z" and fact.place <= 0:
            unused = fact.place == 0 and labels is not None
            return lambda state: plain(labels - state[2]) if unused else 0
        if fact.op == "N":
            place = self.places.get(fact.place)
            return lambda state: 0 if place is None else state[0][place]
        if fact.op == "sizes":
            return lambda state: (
                state[0] if self.random_labels else state[0][: sum(map(bool, state[0]))]
            )
        read = reader(Fact("sizes", fact.time), fact, labels)
        assert read is not None
        return lambda state: read(state[0] + state[1])

    def describe(self, state: BlockState, time: int) -> str:
        named, small, blocks = state
        if sum(named) + sum(small) == time:
            return f"shape {sorted(filter(None, named + small), reverse=True)}"
        return f"K = {blocks}" if self.counted else ""


class UrnStates:
    """A state is the draws of each group of colours. Colours that act as one share a group."""

    def __init__(self, weights: Weights, facts: Facts, budget: Budget) -> None:
        self.weights, self.last = weights, budget.draws
        start, add = weights.urn
        colours = range(len(start))
        followed = [label - 1 for label in _followed(facts, len(start))]
        rest = [colour for colour in colours if colour not in followed]
        effects = [[*(add[c][f] for f in followed), sum(add[c][r] for r in rest)] for c in rest]
        self.merged = (
            len(rest) > 1
            and not any(fact.op in OF_SHAPE for fact in facts)
            and all(effect == effects[0] for effect in effects)
            and all(self._lasts(colour) for colour in rest)
        )
        self.groups = [[c] for c in colours]
        if self.merged:
            self.groups = [*([c] for c in followed), rest]
        self.labels = [group[0] + 1 if len(group) == 1 else 0 for group in self.groups]
        rows = (start, *(add[group[0]] for group in self.groups))
        self.balls = [[plain(sum(row[c] for c in group)) for group in self.groups] for row in rows]
        self.start = (0,) * len(self.groups)

    def _lasts(self, colour: int) -> bool:
        """Whether this colour can never have fewer than no balls, which a group would hide."""
        start, add = self.weights.urn
        column = [row[colour] for row in add]
        own = column.pop(colour)
        if any(map(is_negative, (start[colour], *column))):
            return False
        whole = (type(divide(x, own)) is int for x in (start[colour], *column))
        return not is_negative(own) or all(whole)

    def counts(self) -> list[int]:
        width = len(self.groups)
        counts = [1]
        for time in range(1, self.last + 1):
            counts.append(min(counts[-1] * (time + width - 1) // time, 1 << 64))
        return counts

    def branching(self, time: int) -> int:
        return len(self.groups)

    def moves(self, state: tuple[int, ...], time: int) -> Iterator[Move]:
        for group, label in enumerate(self.labels):
            draws = tuple(state[source] for source in self._sources[group])
            yield bumped(state, group), (group, draws), 1, label

    @cached_property
    def _sources(self) -> list[list[int]]:
        """For each group, those whose draws change its balls."""
        groups = range(len(self.groups))
        return [[source for source in groups if self.balls[source + 1][g]] for g in groups]

    def weight(self, kind: Any, time: int) -> Value:
        group, draws = kind
        pairs = zip(self._sources[group], draws, strict=True)
        added = (self.balls[source + 1][group] * count for source, count in pairs if count)
        return checked_balls(plain(sum(added, self.balls[0][group])), self.labels[group])

    def reader(self, fact: Fact) -> Reader:
        if fact.op == "N":
            place = self.labels.index(fact.place) if 0 < fact.place <= self.weights.labels else None
            return lambda state: 0 if place is None else state[place]
        read = reader(Fact("sizes", fact.time), fact, self.weights.labels)
        assert read is not None
        return read

    def describe(self, state: tuple[int, ...], time: int) -> str:
        if not self.merged:
            return f"sizes {list(state)}"
        return ", ".join(
            f"N({j}) = {size}" for j, size in zip(self.labels, state, strict=True) if j
        )
