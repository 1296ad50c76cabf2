"""Draws one at a time, for any rule. A draw takes time in the number of distinct block sizes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from random import Random

import numpy as np

from urnproof.enumerate.floats import Array, float_at
from urnproof.enumerate.weights import NotAProbability, Weights
from urnproof.enumerate.wholes import cleared
from urnproof.exact.errors import InputError, LimitError, Unevaluated
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import Expr
from urnproof.exact.processes import Blocks, Removal, Urn
from urnproof.exact.progress import report

Spectrum = tuple[tuple[int, int], ...]  # each size that a block has, with how many have it
MAX_CHAIN_ITEMS = 10**6
NEW = 0  # stands where a block's size would, for founding one
_REPORT_EVERY = 1 << 14


class _Table(dict[int, float]):
    """A weight by block size, worked out when first asked for. NaN marks one that needs care."""

    def __init__(self, formula: Expr, point: Point) -> None:
        self.formula, self.point = formula, point

    def __missing__(self, size: int) -> float:
        weight = float_at(self.formula, {**self.point, "size": size})
        self[size] = weight = weight if weight >= 0 else math.nan
        return weight


def _tables(formula: Expr, point: Point) -> Callable[[int, int], _Table]:
    """The table for so many items and blocks. States that the formula cannot tell share one."""
    by_items, by_blocks = "items" in formula.ops, "blocks" in formula.ops
    table = lru_cache(1 << 14)(lambda n, k: _Table(formula, {**point, "items": n, "blocks": k}))
    return lambda items, blocks: table(items * by_items, blocks * by_blocks)


class FloatWeights:
    def __init__(self, rule: Blocks, point: Point) -> None:
        self.join, self.new = _tables(rule.join, point), _tables(rule.new, point)
        self.exact = Weights(rule, point)


class _Crowd:
    """Blocks, kept by size, that items join one at a time."""

    def __init__(self, weights: FloatWeights, sizes: Iterable[int], random: Random) -> None:
        self.weights, self.uniform = weights, random.random
        self.by_size: dict[int, list[int]] = {}
        self.items = self.blocks = 0
        for size in sizes:
            self.by_size.setdefault(size, []).append(self.blocks)
            self.items, self.blocks = self.items + size, self.blocks + 1

    def draw(self) -> int:
        """Add an item, and give the label of its block."""
        size = self._size() if self.items else NEW
        if size == NEW:
            label, self.blocks = self.blocks, self.blocks + 1
        else:
            label = self._take(size)
        self.by_size.setdefault(size + 1, []).append(label)
        self.items += 1
        return label

    def remove(self) -> int:
        """Take out a uniformly chosen block, and give its size. Labels then mean nothing."""
        place = int(self.uniform() * self.blocks)
        for size, labels in self.by_size.items():  # noqa: B007
            if (place := place - len(labels)) < 0:
                break
        self._take(size)
        self.items, self.blocks = self.items - size, self.blocks - 1
        return size

    def spectrum(self) -> Spectrum:
        return tuple(sorted(zip(self.by_size, map(len, self.by_size.values()), strict=True)))

    def _size(self) -> int:
        """The size of the block that the next item joins."""
        join: dict[int, float] = self.weights.join(self.items, self.blocks)
        new = total = self.weights.new(self.items, self.blocks)[NEW]
        for size, labels in self.by_size.items():
            total += join[size] * len(labels)
        if not total > 0:
            join = self._shares()
            new, total = join[NEW], 1
        while True:  # once, but for rounding
            if (left := self.uniform() * total - new) < 0:
                return NEW
            for size, labels in self.by_size.items():
                if (left := left - join[size] * len(labels)) < 0:
                    return size

    def _shares(self) -> dict[int, float]:
        """The weights over their total, worked exactly. This is where a bad rule is refused."""
        shape = tuple(size for size, count in self.spectrum()[::-1] for _ in range(count))
        try:
            chances = self.weights.exact.draws(shape)
        except NotAProbability as error:  # a long run's state is too long to print
            state = f"shape {list(shape)}" if len(shape) <= 20 else f"K = {len(shape)}"
            raise NotAProbability(error.draws, state, error.fault) from None
        except Unevaluated:
            fault = "a weight is negative, or too large or small for floating point"
            raise InputError(f"the rule cannot make draw {self.items + 1}: {fault}") from None
        shares = dict.fromkeys((NEW, *shape), 0.0)
        sizes = (*shape, NEW)
        return shares | {sizes[label - 1]: float(chance) for label, chance in chances}

    def _take(self, size: int) -> int:
        labels = self.by_size[size]
        if len(labels) == 1:
            return self.by_size.pop(size)[0]
        place = int(self.uniform() * len(labels))
        labels[place], labels[-1] = labels[-1], labels[place]
        return labels.pop()


def _python_random(random: np.random.Generator) -> Random:
    """A generator that is quick one number at a time."""
    return Random(random.bytes(16))


def _pieces(start: int, n: int) -> Iterator[tuple[int, int]]:
    for begin in range(start, n, _REPORT_EVERY):
        if n > _REPORT_EVERY:
            report("draws", begin, n)
        yield begin, min(n, begin + _REPORT_EVERY)


def block_labels(weights: FloatWeights, begun: Array, n: int, random: np.random.Generator) -> Array:
    """These runs, carried on to n draws. Labels are in order of appearance."""
    source, labels = _python_random(random), np.empty((len(begun), n), np.int32)
    labels[:, : begun.shape[1]] = begun
    for row, early in zip(labels, begun, strict=True):
        draw = _Crowd(weights, np.bincount(early).tolist(), source).draw
        for begin, end in _pieces(len(early), n):
            row[begin:end] = [draw() for _ in range(begin, end)]
    return labels


def colour_labels(rule: Urn, point: Point, n: int, runs: int, random: np.random.Generator) -> Array:
    """Colours from any urn. The balls are kept exactly, so an urn runs out just when it should."""
    weights, width = Weights(rule, point), len(rule.start)
    try:
        wholes = cleared([entry for row in (weights.urn[0], *weights.urn[1]) for entry in row])
    except Unevaluated:
        raise InputError("this urn needs rational numbers of balls: give fractions") from None
    start, *added = (wholes[i : i + width] for i in range(0, len(wholes), width))
    changes = [[(colour, change) for colour, change in enumerate(row) if change] for row in added]
    below, labels = _python_random(random).randrange, np.empty((runs, n), np.int16)

    def draws(balls: list[int], sizes: list[int], count: int) -> Iterator[int]:
        for _ in range(count):
            if (total := sum(balls)) <= 0 or min(balls) < 0:
                weights.draws(sizes)  # which refuses this state, and says why
            ball, drawn = below(total), 0
            while (ball := ball - balls[drawn]) >= 0:
                drawn += 1
            for colour, change in changes[drawn]:
                balls[colour] += change
            sizes[drawn] += 1
            yield drawn

    for row in labels:
        balls, sizes = start.copy(), [0] * width
        for begin, end in _pieces(0, n):
            row[begin:end] = list(draws(balls, sizes, end - begin))
    return labels


def removal_states(
    rule: Removal, point: Point, runs: int, seed: int, seen: range
) -> Iterator[Iterator[Spectrum]]:
    """For each run from all singletons, its states after the steps that are `seen`."""
    if point["n"] > MAX_CHAIN_ITEMS:
        raise LimitError(f"a simulated chain has at most {MAX_CHAIN_ITEMS:,} items")
    weights, source, steps = FloatWeights(rule.refill, point), Random(seed), seen[-1]

    def states(run: int) -> Iterator[Spectrum]:
        crowd = _Crowd(weights, [1] * point["n"], source)
        for step in range(1, steps + 1):
            if step % 1024 == 0:
                report("steps", run * steps + step, runs * steps)
            for _ in range(crowd.remove()):
                crowd.draw()
            if step in seen:
                yield crowd.spectrum()

    return map(states, range(runs))
