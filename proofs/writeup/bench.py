"""One case of a lemma, with the kernel at hand to work out and to vouch for what is shown.

Formulas enter and leave in the users' language. A working that the kernel cannot do is None,
and the text goes on without it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from urnproof.exact.formula import (
    MOMENTS,
    ONE,
    RELATIONS,
    Expr,
    call,
    conjuncts,
    is_random,
    substitute,
    walk,
)
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel.goal import explicit
from urnproof.proofs.kernel.identity import rewriter
from urnproof.proofs.kernel.rules import Checker, Identity
from urnproof.proofs.kernel.scope import Scope, negation, within
from urnproof.proofs.kernel.setting import Sequent, Split
from urnproof.proofs.search.attempts import GIVING_UP
from urnproof.proofs.search.tidy import both_sides, public, tidy
from urnproof.proofs.writeup.document import Math
from urnproof.proofs.writeup.neat import neat, signless

T = TypeVar("T")
STEPS = 200_000  # for one working
_GIVING_UP = (*GIVING_UP, ZeroDivisionError)
_SPLITS = 4


def _ordered(formula: Expr) -> Expr:
    """Coefficients before statistics, and events as K = n - 1 in place of K - n + 1 = 0."""
    if not is_random(formula):
        return formula
    args = list(map(_ordered, formula.args))
    if formula.op == "*" and all(x.op in ("name", "num", "K", "Z", "N") for x in args):
        args.sort(key=is_random)
    formula = formula.with_args(args)
    return both_sides(formula) if formula.op in RELATIONS and "+" in formula.ops else formula


@dataclass(frozen=True)
class Bench:
    checker: Checker
    sequent: Sequent
    step: Identity = field(default_factory=Identity)

    @property
    def process(self) -> Expr | None:
        return self.sequent.setting.process

    def public(self, formula: Expr) -> Expr:
        return self._positive(neat(_ordered(public(formula, self.process))))

    def _positive(self, formula: Expr) -> Expr:
        """A product of factors -1 is dropped with the signs that it cancels."""
        if formula.op in RELATIONS:
            return formula.with_args(map(self._positive, formula.args))
        if not any(x.op == "prod" and x.args[0] == -ONE for x in walk(formula)):
            return formula
        plain = neat(signless(formula))
        return plain if self.proves(call("=", formula, plain)) else formula

    def kernel(self, formula: Expr) -> Expr:
        return explicit(formula, self.process, self.process)

    def norm(self, scope: Scope, formula: Expr) -> Ratio:
        return scope.norm(self.kernel(formula))

    def written(self, scope: Scope, value: Ratio) -> Expr:
        return self.public(tidy(scope, value))

    def given(self, *conditions: Expr) -> Bench:
        return Bench(self.checker, self.sequent.given(*conditions), self.step)

    def binding(self, *names: Expr) -> Bench:
        setting = self.sequent.setting
        for word in names:
            setting = setting.binding(word.value)
        return Bench(self.checker, Sequent(setting, self.sequent.claim), self.step)

    def run(self, job: Callable[[Scope], T], *, lemmas: bool = True) -> T | None:
        """The job's result. With `lemmas`, the closed forms of the step are put in."""
        step, work = self.step, self.checker.work

        def primed(scope: Scope) -> T:
            step.go_back(scope, self.sequent.claim)
            return job(scope)

        rules = [self.checker.earlier[index] for index in step.rewrites if lemmas]
        work.steps = STEPS
        try:
            return within(self.sequent.setting, work, primed, rewriter(rules))
        except _GIVING_UP:
            return None

    def value(self, formula: Expr, *, lemmas: bool = True) -> Expr | None:
        """The normal form, as a textbook would write it."""
        return self.run(lambda s: self.written(s, self.norm(s, formula)), lemmas=lemmas)

    def proves(self, relation: Expr, splits: int = _SPLITS) -> bool:
        """Whether the kernel accepts the relation from the facts that this case uses."""
        if relation.op == "=" and relation.args[0] == relation.args[1]:
            return True
        self.checker.work.steps = STEPS
        try:
            sequent = Sequent(self.sequent.setting, self.kernel(relation))
            return all(found.holds for found in self.checker.reductions(sequent, self.step))
        except Split as split:
            cases = split.condition, negation(split.condition)
            return splits > 0 and all(self.given(c).proves(relation, splits - 1) for c in cases)
        except _GIVING_UP:
            return False

    def implies(self, condition: Expr) -> bool:
        return bool(self.run(lambda scope: scope.proves(condition), lemmas=False))

    def math(
        self, sides: Sequence[Expr], signs: Iterable[str] = (), checked: Sequence[Expr] = ()
    ) -> Math:
        """Equal sides, unless signs are given. The caller has made sure of them."""
        signs = tuple(signs) or ("=",) * (len(sides) - 1)
        return Math(tuple(sides), signs, self.sequent.setting, tuple(checked))

    def equal(self, *sides: Expr) -> Math | None:
        """The equation, if the kernel accepts it."""
        holds = all(self.proves(call("=", a, b)) for a, b in pairwise(sides))
        return self.math(sides) if holds else None

    @cached_property
    def fixed(self) -> dict[str, Expr]:
        """The names to which this case leaves one value."""

        def job(scope: Scope) -> dict[str, Expr]:
            words = (tree for tree in scope.solved if tree.op == "name")
            return {word.value: self.written(scope, scope.norm(word)) for word in words}

        return self.run(job, lemmas=False) or {}

    def here(self, formula: Expr) -> Expr:
        """A kernel formula as it reads in this case, with its counts fixed and its ifs decided."""
        integers = self.sequent.setting.integers
        values = {word: x for word, x in self.fixed.items() if word in integers}
        plain = _ordered(substitute(public(formula, self.process), values))
        return self._positive(self.decided(plain))

    def decided(self, formula: Expr) -> Expr:
        found = self.run(lambda s: self._decided(s, formula)) if "if" in formula.ops else None
        return neat(found or formula)

    def _decided(self, scope: Scope, formula: Expr) -> Expr:
        if "if" not in formula.ops or formula.op in (*MOMENTS, "under", "process"):
            return formula
        if formula.op == "if":
            condition = self.kernel(formula.args[0])
            for place, known in enumerate((condition, negation(condition)), 1):
                if condition.free <= set(scope.setting.names) and scope.proves(known):
                    return self._decided(scope, formula.args[place])
        return formula.with_args(self._decided(scope, arg) for arg in formula.args)

    @property
    def sources(self) -> list[int | None]:
        """The lemmas that the step uses, and None if it uses the induction hypothesis."""
        return [*(use.lemma for use in self.step.uses), *self.step.rewrites]

    @cached_property
    def facts(self) -> list[tuple[int | None, Expr]]:
        """Each relation that the step takes from a lemma or, for None, from the hypothesis."""

        def job(scope: Scope) -> list[tuple[int | None, Expr]]:
            claims = [(use.lemma, self.checker.fact(scope, use)) for use in self.step.uses]
            return [(lemma, part) for lemma, claim in claims for part in conjuncts(claim)]

        return (self.run(job) or []) if self.step.uses else []
