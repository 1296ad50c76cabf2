"""Draws in constant time, for rules whose weight is affine in the size of a block.

Weight in proportion to size is a uniform choice of an earlier item, whose label is copied. That
choice needs no sizes, so a whole stretch of draws is made at once, and the labels are then
followed back along the copies. Each function returns one row of labels, from 0, for each run.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from urnproof.enumerate.floats import Array, Weight, float_at, in_floats, polynomial, slope
from urnproof.exact.evaluate import Point, evaluate
from urnproof.exact.formula import BLOCKS, ITEMS, ONE, ZERO
from urnproof.exact.processes import Blocks, Urn
from urnproof.exact.progress import report

MAX_LABELS = 10**7  # of an urn that is kept colour by colour
_STRETCH = 1 << 15  # draws made at once: few enough to stay in the cache
_UNKNOWN = -1
_PATIENCE = 12  # rounds of guessing at a stretch before it is halved


@dataclass(frozen=True)
class Affine:
    """A block of size m has weight first + (m - 1) later."""

    first: Weight
    later: Weight
    new: Weight
    total: Weight
    counts_blocks: bool  # whether the chance of founding depends on the blocks so far
    linear: bool  # whether every chance is affine in the counts of blocks, so that means close


def affine(rule: Blocks, point: Point) -> Affine | None:
    """The rule in that form, if it is written as affine in m."""
    later = slope(rule.join, frozenset({"size"}))
    if later is None:
        return None
    first = rule.weight(ONE)
    total = first * BLOCKS + later * (ITEMS - BLOCKS) + rule.new
    proportional = polynomial(first - later, point, cancel=True) == {}
    counts_blocks = not proportional or "blocks" in rule.join.ops | rule.new.ops
    total = total if counts_blocks else later * ITEMS + rule.new
    by_block = slope(total, frozenset({"blocks"}))
    steady = by_block is not None and polynomial(by_block, point, cancel=True) == {}
    one, more, new, whole = (in_floats(w, point) for w in (first, later, rule.new, total))
    return Affine(one, more, new, whole, counts_blocks, steady and "blocks" not in rule.join.ops)


def block_labels(rule: Affine, n: int, runs: int, random: np.random.Generator) -> Array:
    """Labels in order of appearance.

    The rows end early if a weight turns negative, has no value, or is past floating point.
    """
    labels = np.zeros((runs, n), np.int32)
    # The labels of the items that joined a block, in their order. Founders go to a spare column.
    joiners = np.full((runs, n), _UNKNOWN, np.int32)
    rows, founded = np.arange(runs)[:, None] * n, np.ones((runs, 1))
    for start, stop in _stretches(1, n, runs):
        uniform, items = random.random((runs, stop - start)), np.arange(start, stop, dtype=float)
        with np.errstate(all="ignore"):
            founds, blocks = _foundings(rule, uniform, items, founded)
            first, later, new, total = (
                weight(items, blocks) for weight in (rule.first, rule.later, rule.new, rule.total)
            )
            sound = (first >= 0) & (later >= 0) & (new >= 0) & (total > 0)
            joined = items - blocks
            # The total is laid out as: a new block, each block's first item, the later items.
            beyond = uniform * total - new
            past_firsts = beyond - first * blocks
            direct = (past_firsts < 0) | (joined == 0) | (later == 0)
            chosen = np.where(founds, blocks, np.fmin(beyond / first, blocks - 1))
            sources = np.fmax(np.fmin(past_firsts / later, joined - 1), 0).astype(np.intp) + rows
            stretch = np.where(direct, chosen.astype(np.int32), joiners.take(sources))
        places = np.where(founds, n - 1, joined).astype(np.intp) + rows
        joiners.reshape(-1)[places] = stretch
        if not np.all(sound):
            good = np.broadcast_to(sound, founds.shape).all(axis=0).argmin()
            stretch, sources, places = (x[:, :good].copy() for x in (stretch, sources, places))
            _follow(joiners, stretch, sources, places)
            return np.hstack([labels[:, :start], stretch])
        _follow(joiners, stretch, sources, places)
        labels[:, start:stop] = stretch
        founded = blocks[:, -1:] + founds[:, -1:]
    return labels


def _foundings(rule: Affine, uniform: Array, items: Array, founded: Array) -> tuple[Array, Array]:
    """Which draws found a block, and the number of blocks before each.

    Each depends on the other. So guess the blocks, and correct them until nothing changes: every
    round is right for at least one more draw, and for nearly all of them after a few.
    """
    blocks = founded
    for _ in range(_PATIENCE):
        founds = uniform * rule.total(items, blocks) < rule.new(items, blocks)
        guess, blocks = blocks, np.cumsum(founds, axis=1, dtype=np.int32) - founds + founded
        if not rule.counts_blocks or np.all(guess == blocks):
            return founds, blocks
    half = len(items) // 2
    early = _foundings(rule, uniform[:, :half], items[:half], founded)
    late = _foundings(rule, uniform[:, half:], items[half:], early[0][:, -1:] + early[1][:, -1:])
    return np.hstack([early[0], late[0]]), np.hstack([early[1], late[1]])


def own_colour_urn(rule: Blocks | Urn, point: Point) -> tuple[Array, float] | None:
    """The balls at the start and those that a draw adds, if all draws add as many of their own."""
    if isinstance(rule, Urn):
        cells = {(i == j, x) for i, row in enumerate(rule.add) for j, x in enumerate(row)}
        steps = {float_at(cell, point) for diagonal, cell in cells if diagonal}
        if len(steps) > 1 or any(float_at(cell, point) for diagonal, cell in cells if not diagonal):
            return None
        start, added = np.array([float_at(balls, point) for balls in rule.start]), steps.pop()
    else:  # labels that are alike, where an unused one weighs as a block of size 0 would
        step, empty = slope(rule.join, frozenset({"size"})), rule.weight(ZERO)
        if step is None or rule.labels is None or not rule.join.ops.isdisjoint({"items", "blocks"}):
            return None
        count = evaluate(rule.labels, point)
        if count > MAX_LABELS or polynomial(rule.new - empty * (rule.labels - BLOCKS), point) != {}:
            return None
        start, added = np.full(count, float_at(empty, point)), float_at(step, point)
    sound = added >= 0 and start.min() >= 0 and start.max() > 0
    return (start, added) if sound else None


def colour_labels(
    start: Array, added: float, n: int, runs: int, random: np.random.Generator
) -> Array:
    """Colours from an urn in which each draw adds `added` >= 0 balls of its own colour."""
    edges = np.cumsum(start)
    labels = np.full((runs, n), _UNKNOWN, np.min_scalar_type(-len(start)))
    rows = np.arange(runs)[:, None] * n
    for begin, stop in _stretches(0, n, runs):
        items = np.arange(begin, stop)
        # The balls are laid out as those added by each draw, and then those of the start.
        unit = added or 1.0
        grown = items * float(added > 0)
        ball = random.random((runs, stop - begin))
        ball *= grown + edges[-1] / unit
        original = np.flatnonzero(ball >= grown)
        offsets = (ball.take(original) - grown.take(original % len(items))) * unit
        ball.put(original, 0)
        sources = ball.astype(np.intp)
        sources += rows
        stretch = labels.take(sources)
        stretch.put(original, np.searchsorted(edges[edges < edges[-1]], offsets, side="right"))
        labels[:, begin:stop] = stretch
        _follow(labels, stretch, sources, items + rows)
    return labels


def _follow(pool: Array, stretch: Array, sources: Array, places: Array) -> None:
    """Fill in the draws that copy another of the same stretch, both there and in the pool."""
    waiting = np.flatnonzero(stretch == _UNKNOWN)
    while len(waiting):
        copied = pool.take(sources.take(waiting))
        stretch.put(waiting, copied)
        pool.put(places.take(waiting), copied)
        waiting = waiting[copied == _UNKNOWN]


def _stretches(start: int, n: int, runs: int) -> Iterator[tuple[int, int]]:
    """Ranges of draws, each short beside what came before, so that few copy within their own."""
    while start < n:
        stop = min(n, start + max(1, min(start // 2, _STRETCH // runs)))
        if n > 100 * _STRETCH:
            report("draws", start, n)
        yield start, stop
        start = stop
