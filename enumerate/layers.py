"""The lumped recursion a whole layer at a time, for numeric weights.

A state is its rank in a list of all the states of its time. Ranks are exact and small, and each
kind of move is a one-to-one map of them, so nothing is hashed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, pairwise
from operator import mul
from typing import Any, NoReturn

import numpy as np

from urnproof.enumerate.budget import Budget, series
from urnproof.enumerate.facts import Fact, Facts, Joint
from urnproof.enumerate.limbs import Array, Masses, Move
from urnproof.enumerate.lumped import advance
from urnproof.enumerate.ranks import Shapes, compositions
from urnproof.enumerate.states import BlockState, BlockStates, UrnStates, line
from urnproof.enumerate.weights import BadWeight, Weights
from urnproof.enumerate.wholes import Whole, bits, cleared, common
from urnproof.exact.errors import InternalError
from urnproof.exact.numbers import Value

_STEPS_PER_MOVE = 0.15
_STEPS_PER_KEYED_MOVE = 0.25
_MOST_ITEMS = 100  # far past the limit on states, so there is no need to count further
_BAD = -1  # stands for a weight that is an error if it is reached


class _Layer:
    """The masses of one time over their denominator, and which states can be reached."""

    def __init__(self, budget: Budget) -> None:
        self.masses, self.budget, self.time = Masses(), budget, 0
        self.total: Whole = 1
        self.live: Array = np.ones(1, bool)

    def advance(self, moves: list[Move], size: int, refuse: Callable[[int], object]) -> None:
        """Make the moves into a layer of this size. `refuse` raises the error of a bad state."""
        totals = np.zeros(len(self.live), np.result_type(*(move[2] for move in moves)))
        for source, _, weights in moves:
            totals[source] += weights
        live = np.ones(size, bool)
        if not self.live.all() or any(weights.min() <= 0 for _, _, weights in moves):
            bad, live = totals == 0, ~live
            for source, target, weights in moves:
                bad[source] |= weights < 0
                live[target] |= self.live[source] & (weights > 0)
            if (bad := bad & self.live).any():
                _refused(refuse, int(bad.argmax()))
            moves = [(source, target, np.maximum(weights, 0)) for source, target, weights in moves]
            totals[~self.live] = totals[self.live.argmax()]
        scale, factors = int(totals[0]), None
        if (totals != scale).any():
            distinct, kinds = np.unique(self.masses.cancel(totals), return_inverse=True)
            scale, each = common(distinct.tolist())
            factors = np.array(each, object)[kinds]
        self.total, self.time, self.live = self.total * scale, self.time + 1, live
        self.budget.layer(self.time, bits(self.total))
        self.masses.move(moves, size, factors, self.total)


def _refused(refuse: Callable[[int], object], rank: int) -> NoReturn:
    refuse(rank)
    raise InternalError("a state is bad in its layer, but not by itself")


def _integers(values: Sequence[Value], most: int) -> Array:
    """Wholes in proportion to the values, of a type in which `most` of them can be added."""
    wholes = cleared(values)
    return np.array(wholes, np.int64 if max(map(abs, wholes)) * most < 1 << 62 else object)


def _weight(weights: Weights, size: int, time: int, blocks: int) -> Value:
    try:
        return weights.block(size, time, blocks) if blocks + size <= time + 1 else 0
    except BadWeight:
        return _BAD


def shape_law(weights: Weights, budget: Budget) -> Joint:
    last, by_blocks = budget.draws, weights.by_blocks
    counts = series(range(1, min(last, _MOST_ITEMS) + 1), min(last, _MOST_ITEMS))
    budget.plan(counts, list(accumulate(counts[:-1])), _STEPS_PER_MOVE)
    shapes, layer = Shapes(last), _Layer(budget)
    for time in range(last):
        ks = range(time + 1) if by_blocks else [1]
        values = [_weight(weights, size, time, k) for size in range(time + 1) for k in ks]
        table = _integers(values, time + 1).reshape(time + 1, len(ks))
        lengths = shapes.lengths(time) if by_blocks else None
        moves: list[Move] = []
        for size, (source, target, count) in enumerate(shapes.growths(time)):
            each = table[size, :1] if lengths is None else table[size][lengths[source]]
            moves.append((source, target, count * each))

        def refuse(rank: int, time: int = time) -> object:
            return weights.shape_moves(shapes.at(time, rank))

        layer.advance(moves, counts[time + 1], refuse)
    del moves
    found, masses = shapes.listed(), layer.masses.wholes()
    if not layer.live.all():
        found, masses = (list(compress(x, layer.live.tolist())) for x in (found, masses))
    return Joint((Fact("shape", last),), [found], masses, layer.total, weights.labels)


def pool_law(states: BlockStates, facts: Facts, budget: Budget) -> Joint:
    """The law of facts that K and the numbers of small blocks settle, with the large ones pooled.

    Here a state's key has those numbers as its digits, and its rank is found by sorting.
    """
    last, cap, counts = budget.draws, states.cap, states.counts()
    budget.plan(counts, [(cap + 2) * count for count in counts[:-1]], _STEPS_PER_KEYED_MOVE)
    radices = [last + 1, *(last // size + 1 for size in range(1, cap + 1))]
    *units, span = accumulate(radices, mul, initial=1)
    # What the key gains when a block of size 0, 1, ..., cap grows, and when a pooled one does.
    gains = [b - a for a, b in pairwise([-int(states.counted), *units[1:], 0, 0])]
    keys, layer = np.zeros(1, np.int64 if span < 1 << 63 else object), _Layer(budget)

    def digits() -> Array:
        return np.array([keys // u % r for u, r in zip(units, radices, strict=True)], np.int64)

    def state(column: Sequence[int]) -> BlockState:
        return (), tuple(s for s in range(cap, 0, -1) for _ in range(column[s])), column[0]

    for time in range(last):
        held = digits()
        weights = _pool_weights(states, held, layer.live, time)
        moving = [(gain, *found) for gain, found in zip(gains, weights, strict=True) if found]
        entered = [keys[source] + gain for gain, source, _ in moving]
        keys = np.sort(np.concatenate(entered), kind="stable")  # which merges the sorted runs
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        moves: list[Move] = [
            (source, np.searchsorted(keys, target), each)
            for (_, source, each), target in zip(moving, entered, strict=True)
        ]

        def refuse(rank: int, time: int = time, held: Array = held) -> object:
            return advance(states, {state(held[:, rank].tolist()): {(): 1}}, time, [])

        layer.advance(moves, len(keys), refuse)
    readers = [states.reader(fact) for fact in facts]
    rows: dict[Any, Whole] = defaultdict(int)
    ends = map(state, digits()[:, layer.live].T.tolist())
    for end, mass in zip(ends, layer.masses.wholes(layer.live), strict=True):
        rows[tuple([read(end) for read in readers])] += mass
    return Joint.of_rows(facts, rows, layer.total, states.weights.labels)


def _pool_weights(
    states: BlockStates, held: Array, live: Array, time: int
) -> list[tuple[Array, Array] | None]:
    """For founding, each small size and the pool: the ranks that have the move, and its weights."""
    blocks, small, weights = held[0], held[1:], states.weights
    pooled = time - np.arange(1, len(held)) @ small
    counts = np.vstack([live, small, pooled]) * live
    ks = np.flatnonzero(np.bincount(blocks[live]))[: None if weights.by_blocks else 1]
    values: list[Value] = []
    for k in ks.tolist():
        values += (_weight(weights, size, time, k) for size in range(len(held)))
        values += line(weights, time, k) if counts[-1].any() else (0, 0)
    table = _integers(values, 2 * time + 2).reshape(len(ks), -1).T
    rows = np.searchsorted(ks, blocks).clip(max=len(ks) - 1)
    found: list[tuple[Array, Array] | None] = []
    for kind, count in enumerate(counts):
        source = np.flatnonzero(count)
        each = count[source] * table[kind][rows[source]]
        if kind == len(held) and states.counted:
            each += (blocks - small.sum(axis=0))[source] * table[-1][rows[source]]
        found.append((source, each) if len(source) else None)
    return found


def urn_law(states: UrnStates, budget: Budget) -> Joint:
    """The law of the draws of each group of colours."""
    last, width, counts = budget.draws, len(states.groups), states.counts()
    budget.plan(counts, [width * count for count in counts[:-1]], _STEPS_PER_MOVE + width / 200)
    if counts[-1] * width > 10 * budget.states:
        raise budget.refusal()
    drawn, targets = compositions(width, last)
    table = _integers([x for row in states.balls for x in row], width * (last + 1))
    start, add = table[:width], table[width:].reshape(width, width)
    # The last group has all the draws that the others do not, so its rank needs no place for it.
    balls = start[:, None] + (add[:-1] - add[-1]).T @ drawn
    layer = _Layer(budget)
    for time in range(last):
        every = slice(counts[time])
        moves: list[Move] = [
            (every, every if g == width - 1 else targets[g, every], balls[g, every] + time * step)
            for g, step in enumerate(add[-1])
        ]

        def refuse(rank: int, time: int = time) -> object:
            state = [*drawn[:, rank].tolist(), time - int(drawn[:, rank].sum())]
            return advance(states, {tuple(state): {(): 1}}, time, [])

        layer.advance(moves, counts[time + 1], refuse)
    drawn = np.vstack([drawn, last - drawn.sum(axis=0)])
    order = np.lexsort(drawn[::-1])
    order = order[layer.live[order]]
    columns, masses = drawn[:, order].tolist(), layer.masses.wholes(order)
    labels = states.weights.labels
    if not states.merged:
        return Joint(
            (Fact("sizes", last),), [[*zip(*columns, strict=True)]], masses, layer.total, labels
        )
    facts = tuple(Fact("N", last, label) for label in states.labels)
    return Joint(facts, [*columns[:-1], [0] * len(masses)], masses, layer.total, labels)
