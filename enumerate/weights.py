"""A rule read at a point: the exact weights of its moves, and the check that they are weights."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from urnproof.enumerate.wholes import Whole, as_value, cleared
from urnproof.exact import numbers
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import MAX_TERMS, Evaluator, Point
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value, as_formula
from urnproof.exact.processes import Blocks, Urn
from urnproof.exact.ratio import Ratio

Shape = tuple[int, ...]


class NotAProbability(InputError):
    """The rule gives no law for the next draw, at a state that can be reached."""

    def __init__(self, draws: int, state: str, fault: str) -> None:
        super().__init__(draws, state, fault)
        self.draws, self.state, self.fault = draws, state, fault

    def __str__(self) -> str:
        where = f"at n = {self.draws}, with {self.state}" if self.state else f"at n = {self.draws}"
        return f"the rule is not a probability for draw {self.draws + 1}: {where}, {self.fault}"


class BadWeight(Exception):
    """What is wrong with a weight. It is an error only if a state that uses it is reached."""


def is_negative(x: Value) -> bool:
    return type(x) is not Ratio and x < 0


def checked_balls(balls: Value, colour: int) -> Value:
    if is_negative(balls):
        raise BadWeight(f"the urn has run out: colour {colour} has {as_formula(balls)} balls")
    return balls


def degree(formula: Expr, local: str) -> int:
    """The degree in "size" or "blocks", as written. Whatever is not affine counts as 2 or more."""
    op, args = formula.op, formula.args
    if local not in formula.ops or op == local:
        return int(op == local)
    if op == "*":
        return sum(degree(arg, local) for arg in args)
    if op in ("+", "neg") or (op == "/" and local not in args[1].ops):
        return max(degree(arg, local) for arg in args)
    if op == "if" and local not in args[0].ops:
        return max(degree(arg, local) for arg in args[1:])
    return 2


class Weights:
    """Each weight is evaluated once for the values of m, n and k that it mentions."""

    def __init__(self, rule: Blocks | Urn, point: Point, divisors: set[Ratio] | None = None):
        self.rule, self.point = rule, point
        self._evaluator = Evaluator()
        self.divisors = self._evaluator.divisors = set() if divisors is None else divisors
        self._known: dict[tuple[Expr, int, int, int], Value] = {}
        self.labels: Value = None
        if isinstance(rule, Urn):
            self.labels = len(rule.start)
        elif rule.labels is not None:
            self.labels = self._constant(rule.labels)
            if type(self.labels) is Fraction or is_negative(self.labels - 1):
                raise InputError(f"the number of labels is {self.labels}, not a positive integer")

    @property
    def label_count(self) -> int:
        """The number of labels, for those who must list them."""
        if type(self.labels) is not int:
            raise Unevaluated(f"the labels cannot be listed until {self.labels} has a value")
        return self.labels

    @cached_property
    def by_blocks(self) -> bool:
        """Whether a weight, or the check of one, depends on the number of blocks."""
        assert isinstance(self.rule, Blocks)
        return self.labels is not None or "blocks" in self.rule.join.ops | self.rule.new.ops

    @cached_property
    def urn(self) -> tuple[list[Value], list[list[Value]]]:
        """The balls at the start, and the rows that draws add."""
        assert isinstance(self.rule, Urn)
        start, *add = ([*map(self._constant, row)] for row in (self.rule.start, *self.rule.add))
        return start, add

    def _constant(self, formula: Expr) -> Value:
        try:
            return self.read(formula)
        except BadWeight as fault:
            raise NotAProbability(0, "", str(fault)) from None

    def read(self, formula: Expr, size: int = 0, items: int = 0, blocks: int = 0) -> Value:
        """The value of a part of the rule, of either sign."""
        ops = formula.ops
        key = formula, size * ("size" in ops), items * ("items" in ops), blocks * ("blocks" in ops)
        if key not in self._known:
            local = {"size": size, "items": items, "blocks": blocks}
            self._evaluator.terms_left = MAX_TERMS
            try:
                value = self._evaluator.value(formula, {**self.point, **local})
            except Undefined as error:
                raise BadWeight(f"the weight {formula} has no value ({error})") from None
            if not isinstance(value, int | Fraction | Ratio):
                raise Unevaluated(
                    f"enumeration is exact, and the weight {formula} is not rational: "
                    "give a fraction near it, or leave the parameter symbolic"
                )
            self._known[key] = value
        return self._known[key]

    def block(self, size: int, items: int, blocks: int) -> Value:
        """The checked weight of joining one block of this size or, for 0, of founding one."""
        assert isinstance(self.rule, Blocks)
        if not items:
            return 1
        weight = self.read(self.rule.join if size else self.rule.new, size, items, blocks)
        if is_negative(weight):
            move = f"joining a block of size {size}" if size else "founding a block"
            raise BadWeight(f"{move} has the negative weight {as_formula(weight)}")
        if not size and weight and self.labels == blocks:
            raise BadWeight(
                f"all {blocks} labels are used, but founding has weight {as_formula(weight)}"
            )
        return weight

    def ball(self, colour: int, sizes: Sequence[int]) -> Value:
        """The checked balls of a colour (from 0), after so many draws of each colour."""
        start, add = self.urn
        added = (row[colour] * size for row, size in zip(add, sizes, strict=True) if size)
        return checked_balls(numbers.plain(sum(added, start[colour])), colour + 1)

    def check_total(self, total: Value) -> None:
        if not total:
            empty = isinstance(self.rule, Urn)
            raise BadWeight("the urn has run out of balls" if empty else "the weights add up to 0")
        if type(total) is Ratio:
            self.divisors.add(total)

    def draws(self, sizes: Sequence[int], labelled: bool = False) -> list[tuple[int, Value]]:
        """Each label that can come next, with its probability.

        `sizes` has an entry for each colour, or label if `labelled`, or else block so far.
        """
        items, blocks = sum(sizes), sum(map(bool, sizes))
        try:
            if isinstance(self.rule, Urn):
                weights = [self.ball(colour, sizes) for colour in range(len(sizes))]
            else:
                new = self.block(0, items, blocks)
                if labelled and new:
                    new = numbers.divide(new, len(sizes) - blocks)
                places = sizes if labelled else (*sizes, 0)
                weights = [self.block(size, items, blocks) if size else new for size in places]
            self.check_total(total := numbers.plain(sum(weights)))
        except BadWeight as fault:
            raise NotAProbability(items, f"sizes {list(sizes)}", str(fault)) from None
        return [(j, numbers.divide(w, total)) for j, w in enumerate(weights, start=1) if w]

    def shape_moves(self, shape: Shape) -> tuple[list[tuple[Shape, Whole]], Whole]:
        """Each shape that can come next with its whole weight, and the total of those."""
        items, sizes = sum(shape), [0, *dict.fromkeys(shape)]
        try:
            wholes = cleared([self.block(size, items, len(shape)) for size in sizes])
            moves = [
                (grown(shape, size), weight * (shape.count(size) or 1))
                for size, weight in zip(sizes, wholes, strict=True)
                if weight
            ]
            self.check_total(as_value(total := sum(weight for _, weight in moves)))
        except BadWeight as fault:
            raise NotAProbability(items, f"shape {list(shape)}", str(fault)) from None
        return moves, total


def grown(shape: Shape, size: int) -> Shape:
    """The shape after an item joins a block of this size or, for 0, founds one."""
    if not size:
        return (*shape, 1)
    place = shape.index(size)
    return (*shape[:place], size + 1, *shape[place + 1 :])


def bumped(sizes: tuple[int, ...], place: int) -> tuple[int, ...]:
    """The sizes with one more at this place, which may be just past the end."""
    if place == len(sizes):
        return (*sizes, 1)
    return (*sizes[:place], sizes[place] + 1, *sizes[place + 1 :])
