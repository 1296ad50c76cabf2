"""Normal forms: the value of a formula on a set of points, as a quotient of polynomials.

The generators of the polynomials are names, and whatever else does not reduce: Gamma(x), c^n,
a sum, a mean. Each stands for the value of its own tree. `Scope.norm(f)` returns r only if, at
every point of the scope, f is defined, the bottom of r is not zero, and f = r. So two formulas
with one normal form are equal, poles included. A value leaves its scope only as a tree.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from urnproof.exact.evaluate import SIGNS
from urnproof.exact.formula import Expr, call, conjuncts, fresh, name, num, product, total
from urnproof.exact.ratio import Poly, Ratio
from urnproof.exact.sorts import OUTCOME, sort
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.polys import FIRST_INTEGER, WIDTH
from urnproof.proofs.kernel.setting import Setting, Split, Stuck, Work, readings
from urnproof.proofs.kernel.signs import ANY, NONZERO, POSITIVE, ZERO, Facts, Signs

T = TypeVar("T")
Rewriter = Callable[["Scope", Expr], Expr | None]
RULES: dict[str, Callable[[Scope, Expr], Ratio]] = {}  # by op; each module adds its own
RELATION = {frozenset(signs): op for op, signs in SIGNS.items()}
_MAX_RESTARTS = 40
_PLAIN = {"num", "name", "+", "*", "/", "neg", "K", "N", *SIGNS}


class _Restart(Exception):
    """A lower base has turned up, to which earlier terms should have been shifted."""


@dataclass
class Table:
    """The generators, shared by a scope and the scopes inside it."""

    bases: dict[Hashable, int]
    trees: dict[int, Expr] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    index: dict[tuple[Expr, bool], int] = field(default_factory=dict)
    integers: set[int] = field(default_factory=set)
    written: dict[Hashable, Expr] = field(default_factory=dict)


def within(
    setting: Setting, work: Work, job: Callable[[Scope], T], rewriter: Rewriter | None = None
) -> T:
    """Run a job in a scope, again each time that a better base for shifting turns up."""
    bases: dict[Hashable, int] = {}
    for _ in range(_MAX_RESTARTS):
        try:
            return _run(job, _opened(setting, work, bases, rewriter))
        except _Restart:
            continue
    raise Stuck("the terms do not shift to a common base")


def _run(job: Callable[[Scope], T], scope: Scope) -> T:
    try:
        return job(scope)
    except Split as split:
        # It may come from a branch or a range. Its cases cover only points at which it has a value.
        if split.condition.op in SIGNS and not split.condition.ops <= _PLAIN - {"/"}:
            scope.gap(split.condition)
        raise


def _opened(
    setting: Setting, work: Work, bases: dict[Hashable, int], rewriter: Rewriter | None
) -> Scope:
    """A new scope. Assumptions in plain arithmetic are read once, and the result is copied."""
    if not all(condition.ops <= _PLAIN for condition in setting.assumptions):
        return Scope(setting, work, Table(bases), rewriter)
    if setting not in work.known:
        work.known[setting] = Scope(setting, work, Table({}), None)
    scope: Scope = work.known[setting].given()
    old = scope.table
    scope.table = Table(
        bases, {**old.trees}, {**old.labels}, {**old.index}, {*old.integers}, {**old.written}
    )
    scope.rewriter = rewriter
    return scope


def by_cases(setting: Setting, work: Work, job: Callable[[Scope], object], depth: int = 24) -> None:
    """Run a job on every point of the setting, splitting cases as it asks."""
    try:
        within(setting, work, lambda scope: scope.empty or job(scope))
    except Split as split:
        cases = [setting.given(c) for c in (split.condition, negation(split.condition))]
        if not depth or setting in cases:
            raise Stuck(str(split)) from None
        for case in cases:
            by_cases(case, work, job, depth - 1)
    except Stuck as stuck:
        stuck.case = stuck.case or setting.assumptions
        raise


def negation(condition: Expr) -> Expr:
    if condition.op in SIGNS:
        return Expr(RELATION[ANY - SIGNS[condition.op]], condition.args)
    if condition.op == "not":
        return condition.args[0]
    return Expr("or" if condition.op == "and" else "and", tuple(map(negation, condition.args)))


class Scope:
    def __init__(self, setting: Setting, work: Work, table: Table, rewriter: Rewriter | None):
        self.setting, self.work, self.table, self.rewriter = setting, work, table, rewriter
        self.solved: dict[Expr, Expr] = {}  # generators that an equality has removed
        self.divisors: tuple[Expr, ...] = ()  # of those solutions, shown not to vanish
        self.conditions: list[tuple[Ratio, Signs]] = []  # the side conditions that were shown
        self.reading: frozenset[Expr] = frozenset()  # assumptions that are being put in normal form
        for word in setting.names:  # numbered in a fixed order, so that known signs are reused
            self.generator(name(word), integer=word in setting.integers)
        self._reset()

    def _reset(self) -> None:
        self.facts = Facts()
        self.roots: dict[int, tuple[int, Ratio]] = {}  # x: (q, r) where x^q = r
        self.pending: list[Expr] = []  # the assumptions that could not be used yet
        self._assume((*(call("!=", d, 0) for d in self.divisors), *self.setting.assumptions))

    # Assumptions

    def given(self, *conditions: Expr, binding: Expr | None = None, integer: bool = True) -> Scope:
        """The scope of the points that also meet these conditions, maybe with one more name."""
        inner = copy.copy(self)
        if binding is not None:
            inner.setting = self.setting.binding(binding.value, integer=integer)
        inner.setting = inner.setting.given(*conditions)
        inner.facts, inner.roots, inner.conditions = self.facts.copy(), dict(self.roots), []
        inner.memo = {}
        if conditions:
            inner._assume(conditions)
        return inner

    def fresh(self, stem: str) -> Expr:
        return fresh(stem, self.setting.names)

    def _assume(self, conditions: tuple[Expr, ...]) -> None:
        """An assumption that cannot be put in normal form is left out, which is always safe."""
        self.memo: dict[Expr, Ratio] = {}
        waiting = [*self.pending, *(part for c in conditions for part in conjuncts(c))]
        while True:
            self.pending = [c for c in waiting if not self._record(c)]
            self.work.spend(len(self.facts.bounds) ** 2 // 32)
            self.facts.sharpen()
            self.empty = self.facts.empty()
            if not self.empty and any(map(self._solve, self.facts.equalities())):
                return self._reset()
            if self.empty or len(self.pending) in (0, len(waiting)):
                return self.memo.clear()
            waiting = self.pending

    def _record(self, condition: Expr) -> bool:
        if condition in self.reading:  # a scope inside it has asked for it again
            return False
        self.reading |= {condition}
        try:
            if condition.op == "not":
                return self._record(negation(condition.args[0]))
            if condition.op == "and":
                return all([self._record(part) for part in condition.args])  # noqa: C419
            if condition.op == "or":
                left = [part for part in condition.args if not self.proves(negation(part))]
                return len(left) < 2 and self._record(left[0] if left else call("<", 0, 0))
            self.facts.add(self.gap(condition), frozenset(SIGNS[condition.op]))
        except Stuck:
            return False
        finally:
            self.reading -= {condition}
        return True

    def _solve(self, zero: Poly) -> bool:
        """Remove one generator by the equation zero = 0: a statistic if there is one."""
        trees, names = self.table.trees, self.setting.names
        random = any(readings(trees[x]) for x in polys.generators(zero))
        options: list[tuple[bool, int | str, int, Ratio]] = []
        for x in polys.generators(zero):
            tree, line = trees[x], polys.linear(Ratio(zero), x)
            if not line or tree in self.solved or not self.signs(line[1]) <= NONZERO:
                continue
            value = -line[0] / line[1]
            whole = x in self.table.integers
            if (whole and not self.is_integer(value)) or self.depending(value, tree):
                continue
            if tree.op == "name" and not random:
                options.append((line[1].constant() is not None, names.index(tree.value), x, value))
            elif tree.op in ("K", "Z", "N", "X"):
                options.append((tree.op != "K", self.table.labels[x], x, value))
        if not options:
            return False
        *_, x, value = max(options, key=lambda option: option[:2])
        self.solved = {**self.solved, trees[x]: self.tree(value)}
        self.divisors = (*self.divisors, self.tree(Ratio(value.bottom)))
        return True

    # Generators, and the way back to trees

    def generator(self, tree: Expr, signs: Signs = ANY, *, integer: bool = False) -> Ratio:
        if tree in self.solved:
            value = self.norm(self.solved[tree])
        elif (rewritten := self.rewritten(tree)) is not None:
            return rewritten
        else:
            table = self.table
            if (tree, integer) not in table.index:
                x = (
                    len(table.integers) + FIRST_INTEGER
                    if integer
                    else len(table.trees) - len(table.integers)
                )
                if x == (WIDTH if integer else FIRST_INTEGER):
                    raise Stuck("the formulas have too many different parts")
                table.integers.update([x] * integer)
                table.index[tree, integer], table.trees[x], table.labels[x] = x, tree, str(tree)
            value = polys.VARIABLES[table.index[tree, integer]]
        if signs != ANY:
            self.facts.add(value, signs)
        return value

    def depending(self, value: Ratio, on: Expr | None) -> set[int]:
        """The generators of a value that depend on a name or statistic or, for None, are random."""
        found = set()
        for x in polys.support(value):
            tree = self.table.trees[x]
            if readings(tree) if on is None else on.value in tree.free or on in readings(tree):
                found.add(x)
        return found

    def tree(self, value: Ratio) -> Expr:
        """The factored formula of a value. It does not depend on the order of the generators."""
        key = polys.key(value)
        if key not in self.table.written:
            scale, parts = polys.factored(value)
            written = []
            for factor, power in parts:
                flip, tree = self._expanded(factor)
                scale *= flip ** abs(power)
                written.append((str(tree), tree if abs(power) == 1 else tree ** abs(power), power))
            written.sort(key=lambda part: part[0])
            top, bottom = abs(scale.numerator), scale.denominator
            tops = [*[num(top)] * (top != 1), *(tree for _, tree, power in written if power > 0)]
            bottoms = [*[num(bottom)] * (bottom != 1), *(t for _, t, p in written if p < 0)]
            tree = product(tops) / product(bottoms) if bottoms else product(tops)
            self.table.written[key] = -tree if scale < 0 else tree
        return self.table.written[key]

    def _expanded(self, poly: Poly) -> tuple[int, Expr]:
        """A sign, and the tree of that sign times the polynomial."""
        labels, trees = self.table.labels, self.table.trees
        named = [(sorted((labels[x], e, x) for x, e in m), c) for m, c in polys.terms(poly)]
        named.sort(key=lambda term: (-sum(e for _, e, _ in term[0]), [p[:2] for p in term[0]]))
        flip = 1 if named[0][1] > 0 else -1
        parts = []
        for powers, c in named:
            factors = [trees[x] if e == 1 else trees[x] ** e for _, e, x in powers]
            term = product([*[num(abs(c))] * (abs(c) != 1), *factors])
            parts.append(term if c * flip > 0 else -term)
        return flip, total(parts)

    def adopt(self, value: Ratio) -> Ratio:
        """A value from an inner scope, shown to be defined in this one."""
        return self.norm(self.tree(value))

    def steps_above_base(self, kind: Hashable, value: Ratio) -> int:
        """How far a value is above the lowest of its kind that differs from it by an integer.

        This is advice on where to shift, and soundness does not rest on it.
        """
        own = polys.offset(value)
        key = kind, polys.key(value - own)
        if own < self.table.bases.setdefault(key, own):
            self.table.bases[key] = own
            raise _Restart
        return own - self.table.bases[key]

    # Side conditions

    def signs(self, value: Ratio) -> Signs:
        self.work.spend(1 + len(self.facts.bounds) // 16)
        return self.facts.signs(value)

    def is_integer(self, value: Ratio) -> bool:
        return (
            value.bottom.is_one()
            and polys.generators(value.top) <= self.table.integers
            and all(c.denominator == 1 for _, c in polys.terms(value.top))
        )

    def integer(self, formula: Expr) -> Ratio:
        value = self.norm(formula)
        if not self.is_integer(value):
            raise Stuck(f"cannot show that {formula} is an integer")
        return value

    def test(self, value: Ratio, wanted: Signs) -> bool:
        """Whether the value has a wanted sign at every point, or at none. Otherwise, Split."""
        found = self.signs(value)
        if found <= wanted or not found & wanted:
            return found <= wanted
        # Split on one factor, which the two cases can then record as a simple fact.
        only_zero = found & wanted == ZERO or found - wanted == ZERO
        for factor, _ in polys.factored(value)[1]:
            own = self.signs(Ratio(factor))
            if len(own) > 1 and (0 in own or not only_zero):
                same = Ratio(factor) / value
                side = 1 if (same.constant() or 1) > 0 else -1
                chosen = frozenset(side * s for s in wanted) if same.constant() else POSITIVE
                chosen = ZERO if only_zero or (own != ANY and 0 in own) else chosen
                raise Split(call(RELATION[chosen], self.tree(Ratio(factor)), 0))
        raise Split(call(RELATION[wanted], self.tree(value), 0))

    def require(self, value: Ratio, wanted: Signs, role: str) -> None:
        if not self.test(value, wanted):
            raise Stuck(f"{role} is {self.tree(value)}, which is {RELATION[ANY - wanted]} 0")
        if value.constant() is None:
            self.conditions.append((value, wanted))

    def divide(self, top: Ratio, bottom: Ratio) -> Ratio:
        self.require(bottom, NONZERO, "the divisor")
        if not bottom:
            raise Stuck("division by zero")
        return top / bottom

    def gap(self, relation: Expr) -> Ratio:
        return self.norm(relation.args[0]) - self.norm(relation.args[1])

    def decide(self, condition: Expr) -> bool:
        """The truth of a condition, lazily from the left, if it is the same at every point."""
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(map(self.decide, args))
        if op == "not":
            return not self.decide(args[0])
        if op not in SIGNS:
            raise Stuck(f"{condition} cannot be used as a condition")
        if sort(args[0]) == OUTCOME:
            return self.norm(call("matches", *args)).constant() == (op == "=")
        return self.test(self.gap(condition), frozenset(SIGNS[op]))

    def proves(self, condition: Expr) -> bool:
        try:
            return self.decide(condition)
        except Stuck:
            return False

    # Normal forms

    def reduced(self, value: Ratio) -> Ratio:
        """Use (-1)^(2 n) = 1, sqrt(2)^2 = 2 and the like. No such root is zero."""
        for x, (degree, power) in reversed(self.roots.items()):
            if x in polys.support(value):
                root = Ratio(polys.GENERATORS[x])
                lift = root ** (-(len(polys.by_power(value.bottom, x)) - 1) % degree)
                top, bottom = (
                    sum(
                        (
                            Ratio(part) * power ** (k // degree) * root ** (k % degree)
                            for k, part in enumerate(polys.by_power(poly * lift.top, x))
                        ),
                        polys.constant(0),
                    )
                    for poly in (value.top, value.bottom)
                )
                value = top / bottom
        return value

    def rewritten(self, formula: Expr) -> Ratio | None:
        found = self.rewriter(self, formula) if self.rewriter else None
        return None if found is None else self.norm(found)

    def norm(self, formula: Expr) -> Ratio:
        value = self.memo.get(formula)
        if value is None:
            if formula.op not in RULES:
                raise Stuck(f"the kernel has no rule for {formula}")
            value = self.rewritten(formula) if self.rewriter else None
            value = RULES[formula.op](self, formula) if value is None else value
            self.work.spend(1 + (len(value.top) + len(value.bottom)) // 8)
            value = self.memo[formula] = self.reduced(value) if self.roots else value
        return value


def rule(*ops: str) -> Callable[[Callable[[Scope, Expr], Ratio]], Callable[[Scope, Expr], Ratio]]:
    """Register how to put these ops in normal form."""

    def register(function: Callable[[Scope, Expr], Ratio]) -> Callable[[Scope, Expr], Ratio]:
        RULES.update(dict.fromkeys(ops, function))
        return function

    return register


@rule("num", "name", "+", "*", "/", "neg", "if")
def _arithmetic(scope: Scope, formula: Expr) -> Ratio:
    op, args = formula.op, formula.args
    if op == "num":
        return polys.constant(formula.value)
    if op == "name":
        if formula.value not in scope.setting.names:
            raise Stuck(f"{formula} is not a name of this setting")
        return scope.generator(formula, integer=formula.value in scope.setting.integers)
    if op == "if":
        return scope.norm(args[1] if scope.decide(args[0]) else args[2])
    result, *rest = map(scope.norm, args)
    for value in rest:
        result = (
            result + value
            if op == "+"
            else result * value
            if op == "*"
            else scope.divide(result, value)
        )
    return -result if op == "neg" else result
