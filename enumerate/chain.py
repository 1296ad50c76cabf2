"""A removal chain on the shapes of n items: its transitions and its exact laws.

A step removes a block and returns its items one at a time, so it passes through shapes of fewer
items. One sweep up through those moves any mass a whole step, with no transition matrix.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from flint import fmpq, fmpz

from urnproof.enumerate.nullspace import null_vector
from urnproof.enumerate.weights import Shape, Weights
from urnproof.enumerate.wholes import quotient
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import Point
from urnproof.exact.numbers import Value, divide, plain
from urnproof.exact.processes import Removal
from urnproof.exact.progress import report
from urnproof.exact.ratio import Ratio, fraction

Rows = dict[Shape, dict[Shape, Value]]
Mass = dict[Shape, Any]  # integers, or symbolic values, over one denominator
Move = Callable[[Mass], tuple[Mass, int]]  # also gives the factor by which the denominator grew
MAX_SECONDS = 60  # of work, as judged from the sizes: the same on every machine


class _Chain:
    def __init__(self, rule: Removal, point: Point, divisors: set[Ratio] | None = None) -> None:
        self.n: int = point["n"]
        self.weights = Weights(rule.refill, point, divisors)
        names = rule.refill.join.free | rule.refill.new.free
        self.symbolic = any(isinstance(point[word], Ratio) for word in names)
        self.moves = cache(self._chances if self.symbolic else self.weights.shape_moves)
        self.bits = (self.moves((1,))[1] * self.n).bit_length()  # of one item's denominator

    def _chances(self, shape: Shape) -> tuple[list[tuple[Shape, Any]], int]:
        """Symbolic weights are divided out at once, so that every denominator is an integer."""
        moves, total = self.weights.shape_moves(shape)
        return [(after, quotient(weight, total)) for after, weight in moves], 1

    def grow(self, mass: Mass) -> tuple[Mass, int]:
        """One item returns."""
        scale = math.lcm(*{self.moves(shape)[1] for shape in mass})
        grown: Mass = defaultdict(int)
        for shape, amount in mass.items():
            moves, total = self.moves(shape)
            for after, weight in moves:
                grown[after] += amount * (weight * (scale // total))
        return grown, scale

    def almost_step(self, mass: Mass) -> tuple[Mass, int]:
        """A block is removed, and all of its items return but one."""
        choices, removals = math.lcm(*{len(shape) for shape in mass}), defaultdict(list)
        for shape, amount in mass.items():
            for size in set(shape):
                place, chance = shape.index(size), shape.count(size) * choices // len(shape)
                removals[size].append((shape[:place] + shape[place + 1 :], amount, chance))
        level: Mass = defaultdict(int)
        scale = 1
        for missing in range(max(removals), 0, -1):
            level, factor = self.grow(level)
            scale *= factor
            for rest, amount, chance in removals[missing]:
                level[rest] += amount * (chance * scale)
        return level, scale * choices

    def step(self, mass: Mass) -> tuple[Mass, int]:
        return _both(self.almost_step, self.grow, mass)

    def early_step(self, mass: Mass) -> tuple[Mass, int]:
        """A step of the same chain seen one item early, where it has fewer states."""
        return _both(self.grow, self.almost_step, mass)

    def matrix(self, move: Move, shapes: list[Shape]) -> tuple[list[list[Any]], int]:
        """Entry [j][i] is the mass that goes from shape i to shape j, over one denominator."""
        _, scale = move(dict.fromkeys(shapes, 1))
        if self.symbolic:
            moved = [move({shape: 1}) for shape in shapes]
            return [[row.get(s, 0) * (scale // own) for row, own in moved] for s in shapes], scale
        # Each shape's mass has its own digits of one long integer, so one sweep moves them all.
        width = scale.bit_length() // 8 + 1
        packed, _ = move({shape: 1 << (8 * width * i) for i, shape in enumerate(shapes)})
        slots = [slice(i * width, (i + 1) * width) for i in range(len(shapes))]
        rows = (packed.get(shape, 0).to_bytes(width * len(shapes), "little") for shape in shapes)
        return [[int.from_bytes(row[slot], "little") for slot in slots] for row in rows], scale

    def afford(self, steps: int | None, effort: float) -> None:
        if steps is None:
            states = _count(self.n - 1)
            seconds = states**5 / 4e7 if self.symbolic else states**3 * self.bits**1.5 / 1e9
            job = "the stationary law"
        else:  # a step loses at most one block, so few steps reach few shapes
            moves = 5 * steps * sum(map(_count, range(min(self.n, steps, 100) + 1)))
            length = steps * min(self.n, steps) * self.bits
            cost = 30 + length**2 / 1e5 if self.symbolic else 1 + length / 4000
            seconds, job = moves * (cost + self.n / 20) / 3e6, f"the law after {steps:,} steps"
        if seconds > MAX_SECONDS * effort:
            advice = "give the parameters values" if self.symbolic else "simulate it"
            raise LimitError(f"{job} is out of reach at n = {self.n:,}: ask for less, or {advice}")


def _both(first: Move, second: Move, mass: Mass) -> tuple[Mass, int]:
    mass, scale = first(mass)
    mass, factor = second(mass)
    return mass, scale * factor


def _count(n: int) -> int:
    """The number of shapes, or enough to be refused."""
    return int(fmpz(min(n, 100)).partitions_p())


def _shapes(n: int, largest: int) -> Iterator[Shape]:
    if n == 0:
        yield ()
    for first in range(1, min(n, largest) + 1):
        yield from ((first, *rest) for rest in _shapes(n - first, first))


def transitions(rule: Removal, point: Point) -> Rows:
    """Each shape of n items to the law of the next."""
    chain = _Chain(rule, point)
    chain.afford(None, 1)
    shapes = list(_shapes(chain.n, chain.n))
    matrix, _ = chain.matrix(chain.step, shapes)
    columns = zip(shapes, zip(*matrix, strict=True), strict=True)
    return {shape: _normalised(dict(zip(shapes, row, strict=True))) for shape, row in columns}


def chain_law(
    rule: Removal,
    point: Point,
    steps: int | None = None,
    divisors: set[Ratio] | None = None,
    effort: float = 1,
) -> dict[Shape, Value]:
    """The stationary law of the shape, or its law after `steps` steps from all singletons."""
    if point["n"] == 0:
        return {(): 1}
    chain = _Chain(rule, point, divisors)
    chain.afford(steps, effort)
    mass: Mass = _stationary(chain) if steps is None else {(1,) * chain.n: 1}
    for done in range(steps or 0):
        report("steps", done, steps or 0)
        mass, _ = chain.step(mass)
    law = _normalised(mass)
    if divisors is not None:
        bottoms = (chance.bottom for chance in law.values() if isinstance(chance, Ratio))
        divisors.update(Ratio(bottom) for bottom in bottoms if not bottom.is_one())
    return law


def _stationary(chain: _Chain) -> Mass:
    shapes = list(_shapes(chain.n - 1, chain.n))
    balance, scale = chain.matrix(chain.early_step, shapes)
    for place, row in enumerate(balance):
        row[place] -= scale
    early = null_vector(balance)
    if early is None:
        raise InputError("the chain has several closed classes, so no one stationary law")
    return chain.grow(dict(zip(shapes, early, strict=True)))[0]


def _normalised(mass: Mass) -> dict[Shape, Value]:
    mass = {shape: amount for shape, amount in mass.items() if amount}
    total = sum(mass.values())
    if isinstance(total, int) and all(isinstance(amount, int) for amount in mass.values()):
        whole = fmpz(total)
        return {shape: plain(fraction(fmpq(amount, whole))) for shape, amount in mass.items()}
    return {shape: divide(amount, total) for shape, amount in mass.items()}
