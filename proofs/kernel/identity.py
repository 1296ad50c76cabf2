"""Deciding a relation by normal forms, with the help of lemmas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from urnproof.exact.evaluate import SIGNS
from urnproof.exact.formula import BINDERS, OO, Expr, call, conjuncts, name, substitute, walk
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import functions, means, polys, ranges  # noqa: F401 (their rules)
from urnproof.proofs.kernel.limits import Diverges, as_limit
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Rewriter, Scope
from urnproof.proofs.kernel.setting import Sequent, Stuck, instance, readings
from urnproof.proofs.kernel.signs import NONZERO, ZERO, Signs

# Which generator an equation is solved for: the first of these kinds that it has.
_PIVOTS = ("under", "sum", "prod", "stirling1", "stirling2", "digamma", "log", "rf", "Gamma", "^")


def applied(scope: Scope, lemma: Sequent, values: Mapping[str, Expr]) -> Expr | None:
    """The lemma's claim at these values of its names, or None if its assumptions fail there."""
    own = lemma.setting
    values = {word: values.get(word, name(word)) for word in own.names}
    same = own.process is not None and substitute(own.process, values) == scope.setting.process
    if not same and any(map(readings, (lemma.claim, *own.assumptions))):
        raise Stuck("the lemma is about the history of another process")
    for word in own.names:
        scope.integer(values[word]) if word in own.integers else scope.norm(values[word])
    for assumption in (instance(assumption, values) for assumption in own.assumptions):
        if assumption not in scope.setting.assumptions and not scope.decide(assumption):
            return None
    return instance(lemma.claim, values)


def rewriter(lemmas: Sequence[Sequent]) -> Rewriter | None:
    """Replace the left side of any of these equations by its right, under binders too."""

    def rewritten(scope: Scope, formula: Expr) -> Expr | None:
        for lemma in lemmas:
            values: dict[str, Expr] = {}
            fits = lemma.claim.op == "=" and lemma.claim.args[0].op in (formula.op, "name")
            fits = fits and match(lemma.claim.args[0], formula, values, {})
            if fits and (claim := applied(scope, lemma, values)):
                return claim.args[1]
        return None

    return rewritten if lemmas else None


def match(pattern: Expr, formula: Expr, values: dict[str, Expr], bound: dict[str, str]) -> bool:
    """Whether some values of the pattern's free names make it the formula. They go in `values`."""
    if pattern.op == "name" and pattern.value in bound:
        return formula == name(bound[pattern.value])
    if pattern.op == "name":
        escapes = not formula.free.isdisjoint(bound.values()) or "oo" in formula.ops
        return not escapes and values.setdefault(pattern.value, formula) == formula
    if (pattern.op, pattern.value, len(pattern.args)) != (
        formula.op,
        formula.value,
        len(formula.args),
    ):
        return False
    inner = bound
    if pattern.op in BINDERS:
        if formula.args[1].value in bound.values() or pattern.args[1].value in bound:
            return False
        inner = {**bound, pattern.args[1].value: formula.args[1].value}
    pairs = enumerate(zip(pattern.args, formula.args, strict=True))
    return all(match(p, f, values, inner if position < 2 else bound) for position, (p, f) in pairs)


@dataclass(frozen=True)
class Reduction:
    """A relation after its sides are in normal form and the equations have been used."""

    scope: Scope
    left: Ratio
    right: Ratio
    equations: tuple[Ratio, ...]  # each is zero
    solutions: tuple[tuple[int, Ratio], ...]  # the generators that they remove, in order
    rest: Ratio  # left - right, with those generators removed
    wanted: Signs

    @property
    def holds(self) -> bool:
        return _has(self.scope, self.rest, self.wanted)


def _has(scope: Scope, value: Ratio, wanted: Signs) -> bool:
    if wanted == ZERO:
        return not value or (len(value.top) < 20 and scope.facts.vanishes(value))
    return scope.signs(value) <= wanted


def reduce(scope: Scope, claim: Expr, known: Sequence[Expr]) -> list[Reduction]:
    """Each relation of the claim, given claims that are known to hold in the scope."""
    relations = [part for fact in known for part in conjuncts(fact)]
    scope = scope.given(*others) if (others := [r for r in relations if r.op != "="]) else scope
    equations = tuple(scope.gap(relation) for relation in relations if relation.op == "=")
    solutions: list[tuple[int, Ratio]] = []
    for equation in equations:
        solutions += _solved(scope, _eliminated(scope, equation, solutions))
    found = []
    for relation in conjuncts(claim):
        if relation.op not in SIGNS:
            raise Stuck(f"{relation} is not an equation or an inequality")
        (a, left), (b, right) = (_extended(scope, side) for side in relation.args)
        if a or b:
            left, right = constant(a), constant(b)
        rest = _eliminated(scope, left - right, solutions)
        wanted = frozenset(SIGNS[relation.op])
        if others and not _has(scope, rest, wanted):
            groups = [[fact] for fact in others] + [others] * (len(others) > 1)
            shorter = (_with_slacks(scope, rest, group, solutions) for group in groups)
            rest = next((value for value in shorter if _has(scope, value, wanted)), rest)
        found.append(Reduction(scope, left, right, equations, tuple(solutions), rest, wanted))
    return found


def _with_slacks(
    scope: Scope, rest: Ratio, facts: list[Expr], solutions: list[tuple[int, Ratio]]
) -> Ratio:
    """An inequality is an equation with a slack of known sign."""
    for fact in facts:
        slack = scope.generator(call("slack", *fact.args), frozenset(SIGNS[fact.op]))
        gap = _eliminated(scope, scope.gap(fact), solutions)
        solutions = solutions + _solved(scope, gap - slack)
    return _eliminated(scope, rest, solutions)


def _extended(scope: Scope, side: Expr) -> tuple[int, Ratio]:
    """(0, value) for a finite side, and (1, 0) or (-1, 0) for an infinite one."""
    if side in (OO, -OO):
        return 1 if side == OO else -1, constant(0)
    try:
        return 0, scope.norm(side)
    except Diverges as diverges:
        if diverges.formula == as_limit(side):
            return diverges.sign, constant(0)
        raise


def _solved(scope: Scope, zero: Ratio) -> list[tuple[int, Ratio]]:
    trees = scope.table.trees
    ranked = sorted(
        (x for x in polys.generators(zero.top) if trees[x].op in _PIVOTS),
        key=lambda x: (_PIVOTS.index(trees[x].op), -sum(1 for _ in walk(trees[x])), x),
    )
    for x in ranked:
        line = polys.linear(Ratio(zero.top), x)
        if line and scope.signs(line[1]) <= NONZERO:
            return [(x, -line[0] / line[1])]
    return []


def _eliminated(scope: Scope, value: Ratio, solutions: list[tuple[int, Ratio]]) -> Ratio:
    for x, solution in solutions:
        value = polys.replace(value, x, solution)
    scope.work.spend(len(value.top) // 4)
    return scope.reduced(value)
