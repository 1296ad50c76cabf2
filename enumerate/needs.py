"""Which facts about a run a formula reads, leaving out those that its own P and E average over."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from urnproof.enumerate.budget import MAX_DRAWS
from urnproof.enumerate.facts import Fact
from urnproof.exact import numbers
from urnproof.exact.errors import LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, Point
from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    OO,
    OUTCOMES,
    STATISTICS,
    Expr,
    is_conditional,
    time_of,
)
from urnproof.exact.numbers import Value
from urnproof.exact.sorts import CONDITION, sort

READINGS = frozenset(OUTCOMES + STATISTICS)


def parts(moment: Expr) -> tuple[tuple[Expr, ...], Expr | None]:
    """What a P, E, Var or Cov averages, and what it is given."""
    return (moment.args[:-1], moment.args[-1]) if is_conditional(moment) else (moment.args, None)


def is_whole_law(formula: Expr) -> bool:
    return formula.op == "P" and formula.args[0].op in OUTCOMES


def open_args(formula: Expr) -> tuple[Expr, ...]:
    """The arguments that are read in the run at hand: P(shape) and E(f | K) depend on it."""
    if formula.op not in MOMENTS:
        return () if formula.op == "exchangeable" else formula.args
    _, given = parts(formula)
    named = () if given is None or sort(given) == CONDITION else (given,)
    return (*formula.args[: is_whole_law(formula)], *named)


@lru_cache(maxsize=4096)
def open_nodes(formula: Expr) -> tuple[Expr, ...]:
    """The readings, whole laws and `under` nodes through which a formula depends on the run."""
    if formula.ops.isdisjoint(READINGS):
        return ()
    inner = [node for arg in open_args(formula) for node in open_nodes(arg)]
    own = formula.op in READINGS or is_whole_law(formula) or (formula.op == "under" and inner)
    return tuple(dict.fromkeys([formula, *inner] if own else inner))


def compared_draw(condition: Expr) -> tuple[Expr, Expr] | None:
    """The two sides of X(t) = label or X(t) != label, with the draw first."""
    if condition.op in ("=", "!="):
        for draw, label in (condition.args, condition.args[::-1]):
            if draw.op == "X" and not open_nodes(label):
                return draw, label
    return None


class Needs:
    """Finds the facts. `possible` gives the values that a random time or limit can take."""

    def __init__(
        self, evaluator: Evaluator, possible: Callable[[Expr, Point], Iterable[Value]]
    ) -> None:
        self.evaluator, self.possible = evaluator, possible

    def of(
        self, formula: Expr, point: Point, loose: frozenset[str] = frozenset()
    ) -> Iterator[Fact]:
        """`loose` names are bound to many values, on which no time depends."""
        op, args = formula.op, formula.args
        if not open_nodes(formula):
            return
        if op in BINDERS:
            yield from self._of_binder(formula, point, loose)
            return
        if op == "if" and self._is_fixed(args[0], loose):
            try:
                args = (args[1 if self.evaluator.holds(args[0], point) else 2],)
            except Undefined:
                return
        elif op in READINGS:
            place = self._integer(args[0], point, loose) if op in ("Z", "N") else 0
            whole = {"Z": "shape", "N": "sizes"}
            for time in self._times(formula, point):
                yield Fact(whole[op], time) if place is None else Fact(op, time, place)
        elif (pair := compared_draw(formula)) and self._is_fixed(pair[1], loose):
            label = max(self._integer(pair[1], point, loose) or 0, 0)
            yield from (Fact("X", time, label) for time in self._times(pair[0], point))
            args = pair[0].args
        else:
            args = open_args(formula)
        for arg in args:
            yield from self.of(arg, point, loose)

    def _is_fixed(self, formula: Expr, loose: frozenset[str]) -> bool:
        """Whether it has one value, which no `under` around it could change."""
        return formula.free.isdisjoint(loose) and formula.ops.isdisjoint(READINGS)

    def _integer(self, formula: Expr, point: Point, loose: frozenset[str]) -> int | None:
        try:
            value = self.evaluator.value(formula, point) if self._is_fixed(formula, loose) else None
        except (Undefined, Unevaluated):  # if the formula is reached, that will be found again
            return None
        return value if type(value) is int else None

    def _values(self, formula: Expr, point: Point) -> Iterable[Value]:
        if open_nodes(formula):
            return self.possible(formula, point)
        try:
            return [self.evaluator.value(formula, point)]
        except Undefined:
            return []

    def _times(self, reading: Expr, point: Point) -> list[int]:
        times = self._values(time_of(reading), point)
        return [time for time in times if type(time) is int and time >= (reading.op == "X")]

    def _of_binder(self, formula: Expr, point: Point, loose: frozenset[str]) -> Iterator[Fact]:
        body, index, *limits = formula.args
        if (formula.op == "lim" or limits[1] == OO) and _times_depend_on(body, index.value):
            raise Unevaluated(f"{formula} is an infinite sum or a limit over the times of a run")
        for limit in limits:
            yield from self.of(limit, point, loose)
        if not _times_depend_on(body, index.value):
            yield from self.of(body, point, loose | {index.value})
            return
        lows, highs = ([numbers.floor(x) for x in self._values(x, point)] for x in limits)
        indices = range(min(lows), max(highs) + 1) if lows and highs else range(0)
        if indices[MAX_DRAWS:]:
            raise LimitError(f"{formula} reads more than {MAX_DRAWS:,} times")
        for value in indices:
            yield from self.of(body, {**point, index.value: value}, loose - {index.value})


@lru_cache(maxsize=1024)
def _times_depend_on(formula: Expr, word: str) -> bool:
    """Whether the name is in a time, or in the range of an index that is."""
    if word not in formula.free or not open_nodes(formula):
        return False
    if formula.op in READINGS and word in time_of(formula).free:
        return True
    if formula.op in BINDERS:
        body, index, *limits = formula.args
        if any(word in limit.free for limit in limits) and _times_depend_on(body, index.value):
            return True
    return any(_times_depend_on(arg, word) for arg in open_args(formula))
