"""A claim at one point, by enumeration and exact or ball arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import partial, reduce
from typing import Any

from flint import ctx

from urnproof.enumerate.budget import Budget
from urnproof.enumerate.facts import Facts, Joint
from urnproof.enumerate.laws import Laws
from urnproof.enumerate.needs import parts
from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.enumerate.wholes import as_value
from urnproof.exact import numbers
from urnproof.exact.errors import LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import MAX_TERMS, SIGNS, Point
from urnproof.exact.formula import BINDERS, MOMENTS, OO, Expr, call, conjuncts
from urnproof.exact.numbers import Infinity, Value
from urnproof.exact.processes import Process, Removal
from urnproof.exact.ratio import Poly, Ratio
from urnproof.proofs.points import Spot, resolved

PRECISIONS = (128, 2048)
_BITS_PER_STEP = 400
Infinite = Callable[["Probe", Expr, Point], Value]


class State(Enum):
    HOLDS = "the claim is true here"
    FAILS = "it is false here"
    CLOSE = "its sides are balls that overlap"
    VARIES = "it depends on the symbolic parameters"
    UNMADE = "a condition has probability 0"
    OPEN = "a side could not be evaluated"
    TOO_MUCH = "it is past the limit on work"


@dataclass(frozen=True)
class Finding:
    state: State
    why: str = ""
    link: Expr | None = None
    sides: tuple[Any, ...] = ()  # each a value, or the Undefined or Unevaluated that it raised
    outcomes: tuple[tuple[str, Any], ...] = ()


class Probe(Enumerator):
    """An enumerator that counts its steps, and knows which divisors the formula itself wrote."""

    def __init__(self, process: Process | None, infinite: Infinite, effort: float) -> None:
        super().__init__(process, effort=effort)
        self.limit_value = infinite
        self.spent, self.allowed = 0, float("inf")
        self.poles: set[Ratio] = set()  # divisors outside every P and E
        self.vanishing: Poly | None = None  # taken to be 0: an irrational pole has no exact point
        self._depth, self._counted = 0, set[int]()

    def finding(
        self, formula: Expr, spot: Spot, precisions: tuple[int, ...] = PRECISIONS
    ) -> Finding:
        for bits in precisions:
            self.divisors, self.poles, self.terms_left = set(), set(), MAX_TERMS
            try:
                with ctx.workprec(bits):
                    found = self._finding(formula, resolved(spot))
            except LimitError as error:
                return Finding(State.TOO_MUCH, str(error))
            except Unevaluated as error:
                return Finding(State.OPEN, str(error))
            except Undefined as error:  # of an index or a time that says which outcomes to list
                link = conjuncts(formula)[0]
                return Finding(State.FAILS, "", link, (error, Unevaluated("it was not reached")))
            if found.state is not State.CLOSE:
                break
        return found

    def _finding(self, formula: Expr, point: Point) -> Finding:
        if formula.op == "exchangeable":
            kind = formula.args[0].op
            if (orders := self.exchangeable(kind, point)) is None:
                return Finding(State.HOLDS)
            chances = tuple(chance for _, chance in orders)
            state = State.VARIES if Ratio in map(type, chances) else State.FAILS
            return Finding(state, "", formula, chances, tuple((kind, x) for x, _ in orders))
        result, links = Finding(State.UNMADE), conjuncts(formula)
        for outcomes, at in self.cases(formula, point):
            try:
                sides = [tuple(self.side(arg, at) for arg in link.args) for link in links]
                if any(isinstance(side, Undefined) for pair in sides for side in pair):
                    for moment in _conditionals(formula):  # a pole may have come before it
                        self.side(moment, at)
            except NotMade:
                continue
            for link, pair in zip(links, sides, strict=True):
                state, why = _compared(link.op, pair)
                found = Finding(state, why, link, pair, tuple(outcomes.items()))
                if state in (State.FAILS, State.VARIES):
                    return found
                if result.state in (State.UNMADE, State.HOLDS) or state is State.OPEN:
                    result = found
        return result

    def side(self, formula: Expr, point: Point) -> Any:
        try:
            return self.value(formula, point)
        except (Undefined, Unevaluated) as error:
            return error

    def value(self, formula: Expr, point: Point) -> Value:
        self.spent += 1
        if not formula.args:
            return super().value(formula, point)
        if self.spent > self.allowed:
            raise LimitError("the budget of steps for checking is used up")
        if formula.op in _EXTENDED and not formula.ops.isdisjoint(("oo", "lim")):
            return _extended(formula.op, [self.value(arg, point) for arg in formula.args])
        result = super().value(formula, point)
        bits = numbers.size(result)
        self.spent += bits // (_BITS_PER_STEP // 20 if "stirling" in formula.op else _BITS_PER_STEP)
        return result

    def special(self, formula: Expr, point: Point) -> Value:
        self._depth += 1
        try:
            if formula.op == "lim" or (formula.op in ("sum", "prod") and formula.args[3] == OO):
                return self.limit_value(self, formula, point)
            return super().special(formula, point)
        finally:
            self._depth -= 1

    def _note_divisor(self, op: str, values: list[Value], result: Value) -> None:
        if self._depth:
            return super()._note_divisor(op, values, result)
        others, self.divisors = self.divisors, set()
        super()._note_divisor(op, values, result)
        own, self.divisors = self.divisors, others
        self.poles |= own
        if self.vanishing is not None and self.vanishes(own):
            raise Undefined("division by zero")

    def vanishes(self, values: Iterable[Value]) -> bool:
        return any(type(x) is Ratio and (x.top % self.vanishing).is_zero() for x in values)

    def _joint(self, laws: Laws, facts: Facts) -> Joint:
        joint = super()._joint(laws, facts)
        if self.vanishing is not None and self.vanishes(map(as_value, joint.masses)):
            raise Unevaluated("some outcomes cannot occur at this root")
        if facts and id(joint) not in self._counted:  # the laws keep it, so its id is its own
            self._counted.add(id(joint))
            self.spent += len(joint.masses) * facts[-1].time * (4 if laws.symbolic else 1)
        return joint


class Walker(Probe):
    """Takes each law from the exhaustive walk, if that is within reach."""

    walked = lumped = False
    walk_effort = 0.0005

    def _joint(self, laws: Laws, facts: Facts) -> Joint:
        from urnproof.enumerate.walk import exhaustive

        if facts and not isinstance(laws.rule, Removal):
            with suppress(LimitError, Unevaluated):
                budget = Budget(facts, laws.labels, self.walk_effort)
                find = partial(exhaustive, laws.weights, facts, budget, None)
                joint: Joint = self._keep(("walk", laws, facts), find)
                self.walked = True
                return joint
        self.lumped |= bool(facts)
        return super()._joint(laws, facts)


def _conditionals(formula: Expr) -> Iterator[Expr]:
    """For each condition that is always evaluated, a mean that has a value where it can hold."""
    if formula.op == "under":
        yield from (call("under", formula.args[0], x) for x in _conditionals(formula.args[1]))
    elif formula.op in MOMENTS:
        given = parts(formula)[1]
        yield from [] if given is None else [call("E", 1, given)]
    elif formula.op not in (*BINDERS, "if"):
        for arg in formula.args:
            yield from _conditionals(arg)


def _compared(op: str, sides: tuple[Any, ...]) -> tuple[State, str]:
    left, right = sides
    if any(isinstance(side, Undefined) for side in sides):
        return State.FAILS, ""
    for side in sides:
        if isinstance(side, Unevaluated):
            return State.OPEN, str(side)
    if isinstance(left, tuple) or isinstance(right, tuple):
        return State.HOLDS if (left == right) == (op == "=") else State.FAILS, ""
    try:
        return State.HOLDS if numbers.compare(left, right) in SIGNS[op] else State.FAILS, ""
    except Unevaluated as error:
        return State.VARIES if Ratio in map(type, sides) else State.CLOSE, str(error)


_EXTENDED: dict[str, Callable[[Value, Value], Value]] = {
    "+": numbers.add,
    "*": numbers.multiply,
    "/": numbers.divide,
}


def _extended(op: str, values: list[Value]) -> Value:
    """A divergent sum stays divergent when a finite number is added to it, or scales it."""
    infinite = [x for x in values if isinstance(x, Infinity)]
    if op == "+" and len(set(infinite)) == 1:
        return infinite[0]
    scaled = infinite and (op == "*" or (op == "/" and not isinstance(values[1], Infinity)))
    if scaled and (sign := reduce(numbers.multiply, (numbers.compare(x, 0) for x in values))):
        return Infinity(sign)
    return reduce(_EXTENDED[op], values)
