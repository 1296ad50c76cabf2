"""The lumped recursion a whole layer at a time, for shapes and for urns with numeric weights.

A state is its rank in a list of all the states of its time. Ranks are exact and small, and each
kind of move is a one-to-one map of them, so nothing is hashed or sorted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, compress
from typing import NoReturn

import numpy as np

from urnproof.enumerate.budget import Budget, series
from urnproof.enumerate.facts import Fact, Joint
from urnproof.enumerate.limbs import Array, Masses, Move
from urnproof.enumerate.lumped import advance
from urnproof.enumerate.ranks import Shapes, compositions
from urnproof.enumerate.states import UrnStates
from urnproof.enumerate.weights import BadWeight, Weights
from urnproof.enumerate.wholes import Whole, bits, cleared, common
from urnproof.exact.errors import InternalError
from urnproof.exact.numbers import Value

_STEPS_PER_MOVE = 0.15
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
            distinct, kinds = np.unique(totals, return_inverse=True)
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


def shape_law(weights: Weights, budget: Budget) -> Joint:
    last, rule = budget.draws, weights.rule
    counts = series(range(1, min(last, _MOST_ITEMS) + 1), min(last, _MOST_ITEMS))
    budget.plan(counts, list(accumulate(counts[:-1])), _STEPS_PER_MOVE)
    by_blocks = weights.labels is not None or "blocks" in rule.join.ops | rule.new.ops  # type: ignore[union-attr]
    shapes, layer = Shapes(last), _Layer(budget)

    def weight(size: int, time: int, blocks: int) -> Value:
        try:
            return weights.block(size, time, blocks) if blocks + size <= time + 1 else 0
        except BadWeight:
            return _BAD

    for time in range(last):
        ks = range(time + 1) if by_blocks else [1]
        values = [weight(size, time, blocks) for size in range(time + 1) for blocks in ks]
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
