"""Laws, and the values of formulas with probabilities and moments in them, by enumeration."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from flint import arb

from urnproof.enumerate.budget import MAX_STEPS
from urnproof.enumerate.facts import PATHS, Fact, Facts, Joint, World, coarsest_outcome, essential
from urnproof.enumerate.laws import Laws, Route
from urnproof.enumerate.needs import READINGS, Needs, compared_draw, is_whole_law, open_nodes, parts
from urnproof.enumerate.outcomes import broken_symmetry, simplest_first, well_formed
from urnproof.enumerate.weights import NotAProbability
from urnproof.enumerate.wholes import Whole, as_value, in_bulk, mean, quotient, quotients
from urnproof.exact import numbers
from urnproof.exact.errors import InputError, LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import MAX_TERMS, Evaluator, Point
from urnproof.exact.formula import MOMENTS, Expr, time_of
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Process, Removal, build
from urnproof.exact.progress import report
from urnproof.exact.ratio import Ratio
from urnproof.exact.sorts import CONDITION, sort

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["WORLD", "Enumerator", "NotAProbability", "NotMade", "law"]

WORLD = "#world"  # the key under which a point holds what is known of the run at hand
Rows = list[tuple[World, Whole]]
_PATHS_LISTED_TO = 4  # draws; past this, a named path is followed by itself
_STEPS_PER_TERM = 10  # of a formula that is evaluated in each row of a law


class NotMade(Exception):
    """A condition has probability 0, so no claim is made here."""


def law(
    process: Process,
    what: Expr,
    point: Point,
    *,
    given: Expr | None = None,
    method: str = "lumped",
    executor: Executor | None = None,
    steps: int | None = None,
    effort: float = 1,
) -> dict[Any, Value]:
    """Each possible value of an outcome or a formula of statistics, in order, to its probability.

    `steps` asks a removal chain for its law after so many steps. `effort` scales the limits.
    """
    if steps is not None and not isinstance(process.rule, Removal):
        raise InputError(f"steps belong to a removal chain, and {process} is none")
    if method == "exhaustive" and isinstance(process.rule, Removal):
        raise InputError("a removal chain has no paths of draws to walk: use the lumped method")
    enumerator = Enumerator(process, effort=effort, method=method, executor=executor, steps=steps)
    try:
        with in_bulk():
            values, masses, total = enumerator.table(what, given, point)
            rows = dict(zip(values, quotients(masses, total), strict=True))
    except Unevaluated as error:
        raise InputError(str(error)) from None
    with suppress(TypeError):  # symbolic values have no order
        if not all(map(operator.lt, values, values[1:])):
            return {value: rows[value] for value in sorted(values)}
    return rows


class Enumerator(Evaluator):
    """Evaluates P, E, Var and Cov from the rule alone, and keeps the laws that it finds.

    Limits and infinite sums go to `infinite`. `effort` scales the limits on work.
    """

    def __init__(
        self,
        process: Process | None,
        infinite: Callable[[Expr, Point, Process | None], Value] | None = None,
        effort: float = 1,
        *,
        method: str = "lumped",
        executor: Executor | None = None,
        steps: int | None = None,
    ) -> None:
        super().__init__()
        self.process, self.infinite, self.effort = process, infinite, effort
        self.route = Route(method == "exhaustive", executor, steps)
        self.work = 0  # the steps taken so far, about a million to a second
        self._laws: dict[Hashable, Laws] = {}
        self._kept: dict[Hashable, tuple[Any, set[Ratio]]] = {}
        self._needs = Needs(self, self._possible)

    def special(self, formula: Expr, point: Point) -> Value:
        op = formula.op
        if op in READINGS:
            return self._reading(formula, point)
        if op in MOMENTS:
            return self._moment(formula, point)
        if op == "under":
            with self._under(build(formula.args[0])):
                return self.value(formula.args[1], point)
        if op == "exchangeable":
            outcome = formula.args[0]
            draws = {**point, "n": self._time(outcome, point)}
            return self.exchangeable(outcome.op, draws) is None
        if self.infinite and op in ("lim", "sum", "prod") and not open_nodes(formula):
            names = {word: value for word, value in point.items() if word != WORLD}
            return self.infinite(formula, names, self.process)
        return super().special(formula, point)

    def holds(self, condition: Expr, point: Point) -> bool:
        if "X" in condition.ops and WORLD in point and (pair := compared_draw(condition)):
            label = self.value(pair[1], point)
            if type(label) is int and label > 0:  # then the other labels need not be told apart
                drawn = point[WORLD].read(Fact("X", self._time(pair[0], point), label))
                return bool(drawn) == (condition.op == "=")
        return super().holds(condition, point)

    def cases(self, formula: Expr, point: Point) -> Iterator[tuple[Mapping[str, Any], Point]]:
        """Each outcome at which a claim is made, simplest first, and the point that has it.

        A whole law is claimed at every well-formed outcome, anything else where it is possible.
        """
        nodes = open_nodes(formula)
        other = next((build(node.args[0]) for node in nodes if node.op == "under"), None)
        with self._under(self.process or other):
            facts = self.facts([formula], point) if nodes else ()
            if facts:
                laws = self.laws(point)
                outcome = coarsest_outcome(facts, laws.labels)
                if any(map(is_whole_law, nodes)):
                    laws = self._keep(("all", _key(laws.labels)), lambda: well_formed(laws.labels))
                joint = self._joint(laws, (outcome,))
        if not facts:
            yield {}, point
            return
        word = outcome.op if outcome.time == point.get("n") else f"{outcome.op}@{outcome.time}"
        for world in sorted(joint.worlds(), key=lambda w: simplest_first(outcome.op, w.values[0])):
            self.terms_left = MAX_TERMS
            yield {word: world.values[0]}, {**point, WORLD: world}

    def exchangeable(self, kind: str, point: Point) -> tuple[tuple[Any, Value], ...] | None:
        """The simplest two orders of the same n draws that differ in probability, if any do."""
        return broken_symmetry(self._joint(self.laws(point), (Fact(kind, point["n"]),)))

    def table(
        self, what: Expr, given: Expr | None, point: Point
    ) -> tuple[Sequence[Any], Sequence[Whole], Whole]:
        """The values of a formula given an event, their masses, and the total of those."""
        facts = self.facts([what] if given is None else [what, given], point)
        joint = self._joint(self.laws(point), facts)
        if given is None and open_nodes(what) == (what,) and [f.op for f in facts] == [what.op]:
            return joint.columns[0], joint.masses, joint.total
        rows = self.groups(joint, given, point).get(True, [])
        masses = self.tally(rows, lambda at: _exact(self.value(what, at), what), point)
        values = [value for value, mass in masses.items() if mass]
        return values, [masses[value] for value in values], self.mass(rows)

    def laws(self, point: Point) -> Laws:
        """The laws of the process in force, with its parameters as they are at this point."""
        process = self.process
        if process is None:
            raise InputError("a probability or a moment needs a process: name one with -p")
        key = process.term, _keys(process.term.free, point)
        if key not in self._laws:
            values = {word: point[word] for word in process.term.free if word in point}
            self._laws[key] = Laws(process.rule, values, self.route)
        return self._laws[key]

    def facts(self, formulas: Iterable[Expr], point: Point) -> Facts:
        found = [fact for formula in formulas for fact in self._needs.of(formula, point)]
        return essential(found, self.laws(point).labels) if found else ()

    def groups(self, joint: Joint, given: Expr | None, point: Point) -> dict[Any, Rows]:
        """The rows of a law by the value of what is given. An event's values are True and False."""
        rows = list(zip(joint.worlds(), joint.masses, strict=True))
        if given is None:
            return {True: rows}
        groups: dict[Any, Rows] = defaultdict(list)
        event = sort(given) == CONDITION
        for row, at in zip(rows, self._points(rows, point), strict=True):
            groups[self.holds(given, at) if event else _exact(self.value(given, at), given)].append(
                row
            )
        return groups

    def mass(self, rows: Rows) -> Whole:
        """The mass of a condition, which is about to be divided by."""
        total = sum(mass for _, mass in rows)
        if not total:
            raise NotMade("the condition has probability 0")
        if type(divisor := as_value(total)) is Ratio:
            self.divisors.add(divisor)
        return total

    def tally(self, rows: Rows, read: Callable[[Point], Any], point: Point) -> dict[Any, Whole]:
        masses: dict[Any, Whole] = defaultdict(int)
        for (_, mass), at in zip(rows, self._points(rows, point), strict=True):
            masses[read(at)] += mass
        return masses

    def _points(self, rows: Rows, point: Point) -> Iterator[Point]:
        """The point in each row. Each has the terms that were left, within one limit for all."""
        left, spent = self.terms_left, 0
        for done, (world, _) in enumerate(rows, start=1):
            yield {**point, WORLD: world}
            spent += (terms := 1 + left - self.terms_left)
            self.work += terms * _STEPS_PER_TERM
            self.terms_left = left
            if spent * len(rows) * _STEPS_PER_TERM > MAX_STEPS * self.effort * done:
                raise LimitError(f"the formula is too much work in each of {len(rows):,} outcomes")
            if done % 1024 == 0:
                report("outcomes", done, len(rows))

    @contextmanager
    def _under(self, process: Process | None) -> Iterator[None]:
        outer, self.process = self.process, process
        try:
            yield
        finally:
            self.process = outer

    def _joint(self, laws: Laws, facts: Facts) -> Joint:
        before = laws.work
        try:
            with in_bulk():
                return laws.joint(facts, self.effort)
        finally:
            self.work += laws.work - before
            self.divisors |= laws.divisors

    def _keep(self, key: Hashable, find: Callable[[], Any]) -> Any:
        """What `find` gives, found once. Its divisors are noted each time."""
        if key not in self._kept:
            outer, self.divisors = self.divisors, set()
            try:
                found = find(), self.divisors
            finally:
                outer |= self.divisors
                self.divisors = outer
            if type(found[0]) is arb:  # it is only as good as the precision in force
                return found[0]
            self._kept[key] = found
        value, divisors = self._kept[key]
        self.divisors |= divisors
        return value

    def _possible(self, formula: Expr, point: Point) -> Iterable[Value]:
        joint = self._joint(self.laws(point), self.facts([formula], point))
        values = []
        for world in joint.worlds():
            with suppress(Undefined):
                values.append(self.value(formula, {**point, WORLD: world}))
        return values

    def _time(self, reading: Expr, point: Point) -> int:
        time = numbers.whole(self.value(time_of(reading), point), "a time")
        if time < (reading.op == "X"):
            raise Undefined(f"{reading} is read before the first draw")
        return time

    def _reading(self, formula: Expr, point: Point) -> Value:
        time, place = self._time(formula, point), 0
        if formula.op in ("Z", "N"):
            place = numbers.whole(self.value(formula.args[0], point), "an index")
        if WORLD not in point:
            raise InputError(f"{formula} is random: put it in P(...) or E(...), or ask for its law")
        return point[WORLD].read(Fact(formula.op, time, place))

    def _moment(self, moment: Expr, point: Point) -> Value:
        bodies, given = parts(moment)
        readable = [*bodies] if given is None else [*bodies, given]
        if moment.ops.isdisjoint(READINGS) and self.process is None:
            laws = well_formed(None)
        else:
            laws = self.laws(point)
        key = laws, moment, _keys(moment.free, point)

        if moment.op == "P" and given is None and (named := _named_path(bodies[0])):
            time = self._time(named[0], point)
            if time > _PATHS_LISTED_TO and laws.follows(named[0].op):
                self._joint(laws, (Fact("N", time),))  # the least law that checks the whole rule
                return laws.chance(Fact(named[0].op, time), self.value(named[1], point))

        def grouped() -> dict[Any, Rows]:
            return self.groups(self._joint(laws, self.facts(readable, point)), given, point)

        group = True
        if given is not None and sort(given) != CONDITION:
            group = _exact(self.value(given, point), given)
        outcome = self.value(bodies[0], point) if is_whole_law(moment) else None
        rows = self._keep(key, grouped).get(group, [])
        if outcome is None:
            return self._keep((key, group), lambda: self._average(moment.op, bodies, rows, point))

        def whole_law() -> tuple[dict[Any, Whole], Whole]:
            return self.tally(rows, lambda at: self.value(bodies[0], at), point), self.mass(rows)

        masses, total = self._keep((key, group), whole_law)
        return quotient(masses.get(outcome, 0), total)

    def _average(self, op: str, bodies: Sequence[Expr], rows: Rows, point: Point) -> Value:
        total = self.mass(rows)
        if op == "P":
            masses = self.tally(rows, lambda at: self.holds(bodies[0], at), point)
            return quotient(masses.get(True, 0), total)
        values = [[self.value(body, at) for body in bodies] for at in self._points(rows, point)]

        def average(terms: Iterable[Value]) -> Value:
            return mean(zip(terms, (mass for _, mass in rows), strict=True), total)

        first = average(row[0] for row in values)
        if op == "E":
            return first
        second = first if op == "Var" else average(row[1] for row in values)
        both = average(numbers.multiply(row[0], row[-1]) for row in values)
        return numbers.subtract(both, numbers.multiply(first, second))


def _named_path(event: Expr) -> tuple[Expr, Expr] | None:
    """The sides of an event such as sequence = [1, 2, 1], which is one path."""
    if event.op == "=":
        for outcome, named in (event.args, event.args[::-1]):
            if outcome.op in PATHS and not open_nodes(named) and not open_nodes(time_of(outcome)):
                return outcome, named
    return None


def _exact(value: Value, formula: Expr) -> Value:
    if type(value) is arb:
        raise Unevaluated(f"the values of {formula} are irrational, so they cannot be told apart")
    return value


def _keys(words: Iterable[str], point: Point) -> Hashable:
    return tuple(_key(point.get(word)) for word in sorted(words))


def _key(value: Value) -> Hashable:
    """A key for a value. Ratios of different rings differ, and a ball equals nothing."""
    if type(value) is Ratio:
        return value.top.context().names(), repr(value)
    return object() if type(value) is arb else value
