"""Close one case of a lemma: add what its remainder asks for, or split it further."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from itertools import product as tuples
from typing import TYPE_CHECKING

from urnproof.exact.formula import BINDERS, ONE, Expr, call, name, substitute, total
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.fixed import MAX_TIME
from urnproof.proofs.kernel.identity import Reduction, applied, rewriter
from urnproof.proofs.kernel.moves import Invalid
from urnproof.proofs.kernel.rules import (
    TANGENTS,
    Cases,
    Checker,
    Identity,
    Step,
    Tangent,
    Telescoping,
    Use,
)
from urnproof.proofs.kernel.scope import RELATION, Scope, negation, within
from urnproof.proofs.kernel.setting import Sequent, Split, Stuck, readings
from urnproof.proofs.kernel.signs import NONNEGATIVE, ZERO
from urnproof.proofs.search.generic import means_in
from urnproof.proofs.search.telescope import MARGINS, common_index, lower_moments, relations
from urnproof.proofs.search.tidy import both_sides, public, tidy

if TYPE_CHECKING:
    from urnproof.proofs.search.prover import Prover

_MAX_SPLITS, _MAX_ROUNDS, _MAX_LOGS = 40, 40, 4
_OPAQUE = ("under", "sum", "stirling1", "stirling2")


@dataclass(frozen=True)
class Plan:
    """What may be used to close the cases of one lemma."""

    induction: tuple[Sequent, Expr, Expr] | None = None  # the lemma, the variable, the measure
    derive: bool = True  # closed forms for means
    depth: int = 0  # of lemmas for what is left over


@dataclass(frozen=True)
class _Remainder:
    """What a case still needs, as trees, which outlive the scope."""

    means: list[Expr]
    inner_means: list[Expr]
    sums: list[Expr]
    logs: list[Expr]  # their arguments, in an inequality
    hints: list[Expr]
    claim: Expr
    special: bool


def close(
    prover: Prover, sequent: Sequent, plan: Plan, rewrites: tuple[int, ...] = (), depth: int = 0
) -> Step:
    leaf = _Leaf(prover, sequent, plan, Identity(rewrites=rewrites))
    try:
        return leaf.run()
    except Split as split:
        cases = [sequent.given(c) for c in (split.condition, negation(split.condition))]
        if depth == _MAX_SPLITS or sequent in cases:
            stuck = Stuck(str(split))
        else:
            steps = [close(prover, case, plan, leaf.step.rewrites, depth + 1) for case in cases]
            return Cases(split.condition, *steps)
    except Stuck as error:
        stuck = error
    prover.note_failure(sequent, stuck)
    raise stuck


class _Leaf:
    def __init__(self, prover: Prover, sequent: Sequent, plan: Plan, step: Identity) -> None:
        self.prover, self.sequent, self.plan, self.step = prover, sequent, plan, step
        self.checker = Checker(prover.sequents, prover.work)
        if plan.induction:
            self.checker.induction = plan.induction[0], plan.induction[2]
        self.probed = False
        self.blocked: Iterable[
            Expr
        ] = []  # the generators that were made before a normal form failed
        self.failure: Stuck | None = None  # why a closed form was not found
        self.tried: set[object] = set()

    def run(self) -> Identity:
        for _ in range(_MAX_ROUNDS):
            self.probed = False
            rules = rewriter([self.prover.sequents[index] for index in self.step.rewrites])
            try:
                found = within(self.sequent.setting, self.prover.work, self._look, rules)
            except Stuck as stuck:
                if isinstance(stuck, Invalid) or not self._unblock(stuck):
                    raise
                continue
            if found is None:
                if self.probed and not all(
                    r.holds for r in self.checker.reductions(self.sequent, self.step)
                ):
                    raise Stuck("the terms do not shift to a common base")
                return self.step
            if isinstance(found, Use):
                self.step = replace(self.step, uses=(*self.step.uses, found))
            else:
                self._extend(found)
        raise Stuck("the case needs too many lemmas")

    def _look(self, scope: Scope) -> Use | _Remainder | None:
        """None if the case is closed; else a hypothesis that would help, or the remainder."""
        self.blocked = scope.table.trees.values()
        if scope.empty:
            return None
        induction = self.plan.induction
        assumed = [mean for c in self.sequent.setting.assumptions for mean in means_in(c)]
        if assumed and self.plan.derive and "assumed" not in self.tried:
            self.tried.add("assumed")
            raise Stuck("the assumptions have means")
        if induction and not self.step.uses and self.step.back_to is None:
            earlier = induction[1] - 1
            if means_in(self.sequent.claim) and scope.decide(call(">=", earlier, 1)):
                self.step = replace(self.step, back_to=earlier)
        reductions = self.checker.reduce(scope, self.sequent.claim, self.step)
        left = next((reduction for reduction in reductions if not reduction.holds), None)
        if left is None:
            return None
        self.probed = True
        return (induction and self._hypothesis(left, *induction[:2])) or self._remainder(left)

    def _hypothesis(self, left: Reduction, lemma: Sequent, variable: Expr) -> Use | None:
        """An instance one step down, with its other indices moved to meet the remainder."""
        scope, claim = left.scope, lemma.claim
        keys = [key for key in _outer(claim) if key.op in _OPAQUE and key.op != "sum"]
        process = {word for mean in means_in(claim) for word in mean.args[0].free}
        moving = {word for key in keys for word in key.free} if keys else claim.free
        others = sorted((moving & lemma.setting.integers) - process - {variable.value})[:3]
        wanted = {x for x in polys.support(left.rest) if scope.table.trees[x].op in _OPAQUE}
        anything = not self.step.uses and not any(key.op == "under" for key in keys)
        if not wanted and not anything:
            return None
        shifts = sorted(
            tuples((0, -1, 1), repeat=len(others)), key=lambda s: (s.count(1), s.count(-1))
        )
        for shift in shifts:
            values = {word: name(word) + by for word, by in zip(others, shift, strict=True) if by}
            values[variable.value] = variable - 1
            use = Use(None, tuple(values.items()))
            if use in self.step.uses or not (anything or _meets(scope, keys, values, wanted)):
                continue
            if applied(scope, lemma, values) is not None:
                return use
        return None

    def _remainder(self, left: Reduction) -> _Remainder:
        scope, rest = left.scope, left.rest
        trees = [scope.table.trees[x] for x in sorted(polys.support(rest))]
        seen = {
            x for value in (left.left, left.right, *left.equations) for x in polys.support(value)
        }
        sums = [scope.table.trees[x] for x in sorted(seen) if scope.table.trees[x].op == "sum"]
        if left.wanted == ZERO:  # factors that cannot vanish are of no interest
            parts = [
                Ratio(f)
                for f, _ in polys.factors(rest.top)[1]
                if len(f) > 4 or 0 in scope.signs(Ratio(f))
            ]
            rest = parts[0] if len(parts) == 1 else Ratio(rest.top)
        few = MAX_TIME if self.plan.derive and not self.plan.induction else 3
        special = any(scope.table.trees[x].op != "name" for x in polys.support(rest))
        return _Remainder(
            [tree for tree in trees if tree.op == "under"],
            [mean for tree in trees if tree.op != "under" for mean in means_in(tree)],
            sums if any(tree.op == "sum" for tree in trees) else [],
            _log_arguments(scope) if left.wanted != ZERO else [],
            [split for hint in _hints(left, trees, few) if (split := _open(scope, hint))],
            call(RELATION[left.wanted], scope.tree(rest), 0),
            special and rest.constant() is None,
        )

    def _rewrite_by(self, atoms: list[Expr]) -> bool:
        """Add a closed form for one of these generators. Raise why not, if there are some."""
        failure = None
        for atom in sorted(atoms, key=lambda atom: (atom.op != "under", len(str(atom)))):
            if atom in self.tried or not self.plan.derive:
                continue
            self.tried.add(atom)
            try:
                index = self.prover.closed_form(atom, self.sequent.setting, self.step.rewrites)
            except Stuck as stuck:
                failure = failure or stuck
                continue
            self.step = replace(self.step, rewrites=(*self.step.rewrites, index))
            return True
        self.failure = failure or self.failure
        return False

    def _unblock(self, stuck: Stuck) -> bool:
        """A limit needs closed forms inside it, and a sign may need one for a mean."""
        atoms = [tree for tree in self.blocked if tree.op == "under"]
        if "lim" in self.sequent.claim.ops:  # a limit in a parameter hides that it is one
            atoms += means_in(self.sequent.claim)
        atoms = list(dict.fromkeys(atoms))
        if isinstance(stuck, Split):
            inside = means_in(stuck.condition)
            limited = "oo" in self.sequent.claim.ops and not self.step.rewrites
            return self._rewrite_by(inside + [t for t in self.blocked if limited and t.op == "sum"])
        return self._rewrite_by(
            atoms + [t for t in self.blocked if t.op == "sum" and "oo" in self.sequent.claim.ops]
        ) or "assumptions have means" in str(stuck)

    def _extend(self, left: _Remainder) -> None:
        if (
            self._rewrite_by(left.means)
            or self._telescope(left.sums)
            or self._rewrite_by(left.inner_means)
            or self._tangent(left.logs)
        ):
            return
        if left.hints:
            raise Split(left.hints[0])
        if self.failure and (left.means or left.inner_means):
            raise self.failure
        plain = not (left.means or readings(left.claim))
        if (
            plain
            and left.special
            and self.plan.derive
            and self.plan.depth < 2
            and left.claim not in self.tried
        ):
            self.tried.add(left.claim)
            with suppress(Stuck):
                index = self.prover.by_induction(self._as_lemma(left.claim), self.plan.depth + 1)
                self.step = replace(self.step, uses=(*self.step.uses, Use(index)))
                return
        shown = str(public(left.claim, self.sequent.setting.process))
        case = [
            both_sides(c) for c in self.sequent.setting.assumptions[-1:] if "under" not in c.ops
        ]
        if not left.claim.free or len(shown) > 100:
            raise Stuck(f"the sides do not reduce to one form{f' where {case[0]}' if case else ''}")
        raise Stuck(f"cannot show that {shown}")

    def _tangent(self, arguments: list[Expr]) -> bool:
        """Close the case by log(p/q) <= p/q - 1, for two of the numbers whose logs it has."""
        for (p, q), lemma in tuples(permutations([*arguments, ONE], 2), TANGENTS):
            index = self.prover.once(lemma, [partial(self.prover.checked, lemma, Tangent())])
            step = replace(self.step, uses=(*self.step.uses, Use(index, (("x", p / q),))))
            with suppress(Stuck):
                if all(found.holds for found in self.checker.reductions(self.sequent, step)):
                    self.step = step
                    return True
        return False

    def _as_lemma(self, claim: Expr) -> Sequent:
        setting = self.sequent.setting
        kept = tuple(c for c in setting.assumptions if "under" not in c.ops and not readings(c))
        setting = replace(setting, assumptions=kept)
        written = within(setting, self.prover.work, lambda scope: tidy(scope, scope.gap(claim)))
        terms = written.args if written.op == "+" else (written,)
        sides = [t for t in terms if t.op != "neg"], [t.args[0] for t in terms if t.op == "neg"]
        return Sequent(setting, call(claim.op, *map(total, sides)))

    def _telescope(self, sums: list[Expr]) -> bool:
        groups: dict[tuple[Expr, ...], list[Expr]] = {}
        for atom in sums:
            groups.setdefault(atom.args[2:], []).append(atom)
        setting, before = self.sequent.setting, len(self.step.telescopings)
        if before or not self.plan.derive:
            return False
        rules = [self.prover.sequents[index] for index in self.step.rewrites]
        for (low, high), atoms in groups.items():
            j, summands = common_index(atoms, setting.names)
            try:
                found = relations(setting, self.prover.work, summands, j, (low, high), rules)
                # A step in a Stirling number's row mixes in the lower moments.
                rows = [s for s in summands if not s.ops.isdisjoint(("stirling1", "stirling2"))]
                if not found and rows and (lower := lower_moments(min(rows, key=_length), j)):
                    summands += lower
                    found = relations(setting, self.prover.work, summands, j, (low, high), rules)
            except Stuck:
                continue
            for relation in found:
                terms = tuple(
                    (c, f)
                    for c, f in zip(relation.multipliers, summands, strict=True)
                    if c != total([])
                )
                for first, last in MARGINS:
                    limits = (low + first if first else low, high - last if last else high)
                    if proved := self._certified(
                        Telescoping(j, *limits, terms, relation.certificate, Identity())
                    ):
                        self.step = replace(
                            self.step, telescopings=(*self.step.telescopings, proved)
                        )
                        break
        return len(self.step.telescopings) > before

    def _certified(self, draft: Telescoping) -> Telescoping | None:
        def ends(scope: Scope) -> bool:
            if not scope.test(scope.norm(draft.high - draft.low + 1), NONNEGATIVE):
                return False
            scope.norm(draft.conclusion().args[1])
            return True

        rules = rewriter([self.prover.sequents[index] for index in self.step.rewrites])
        try:
            if not within(self.sequent.setting, self.prover.work, ends, rules):
                return None
        except Split:
            raise
        except Stuck:
            return None
        with suppress(Stuck), self.prover.aside():
            plan = Plan(depth=self.plan.depth + 1)
            return replace(
                draft,
                step=close(self.prover, draft.premise(self.sequent), plan, self.step.rewrites),
            )
        return None


def _log_arguments(scope: Scope) -> list[Expr]:
    logs = (tree for tree in scope.table.trees.values() if tree.op == "log")
    return [log.args[0] for log in logs if log.free <= set(scope.setting.names)][:_MAX_LOGS]


def _length(formula: Expr) -> int:
    return len(str(formula))


def _outer(formula: Expr) -> Iterator[Expr]:
    """The subtrees that no binder or mean holds."""
    yield formula
    for arg in () if formula.op in (*BINDERS, "under") else formula.args:
        yield from _outer(arg)


def _meets(scope: Scope, keys: list[Expr], values: dict[str, Expr], wanted: set[int]) -> bool:
    for key in keys:
        with suppress(Stuck):
            if polys.support(scope.norm(substitute(key, values))) & wanted:
                return True
    return False


def _hints(left: Reduction, trees: list[Expr], few: int) -> Iterator[Expr]:
    """Conditions on which a split may close the case."""
    scope = left.scope
    yield from scope.pending
    for tree in trees:
        if tree.op in ("stirling1", "stirling2"):
            n, k = tree.args
            yield from (call(">=", k, 1), call("<", k, n))
        if tree.op in ("Z", "N"):
            yield call(
                "<=", tree.args[0], tree.args[1] if tree.op == "Z" else call("K", tree.args[1])
            )
        if tree.op == "sum":
            yield call("<=", *tree.args[2:])
    solved = {x for x, _ in left.solutions}
    for equation in left.equations:  # one that was not used, for want of a non-zero coefficient
        pivots = [x for x in polys.generators(equation.top) if scope.table.trees[x].op in _OPAQUE]
        if (
            solved.isdisjoint(pivots)
            and pivots
            and (line := polys.linear(Ratio(equation.top), pivots[0]))
        ):
            yield call("=", scope.tree(line[1]), 0)
    for x in sorted(polys.support(left.rest)):
        for blocks in (r for r in readings(scope.table.trees[x]) if r.op == "K"):
            if scope.signs(8 - scope.norm(blocks)) <= NONNEGATIVE:
                yield from (call("=", blocks, k) for k in range(1, 9))
    for word in sorted(scope.setting.integers):  # one with only a few values takes them in turn
        own = scope.norm(name(word))
        if polys.support(own) and scope.signs(MAX_TIME - own) <= NONNEGATIVE:
            lows = (low for low in range(MAX_TIME, -2, -1) if scope.signs(own - low) <= NONNEGATIVE)
            low = next(lows, None)
            if low is not None and scope.signs(low + few - own) <= NONNEGATIVE:
                yield call("=", name(word), low)


def _open(scope: Scope, condition: Expr) -> Expr | None:
    """The split that would decide a condition, if it is not decided."""
    try:
        scope.decide(condition)
    except Split as split:
        return None if "under" in split.condition.ops else split.condition
    except Stuck:
        pass
    return None
