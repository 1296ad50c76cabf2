"""Tell one case of a proof that the kernel closed by algebra.

Each side goes through up to three stages: the rule takes its means back a draw, lemmas and the
induction hypothesis are put in, and limits are taken. Then the sides meet.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from urnproof.exact.formula import MOMENTS, OUTCOMES, Expr, call, conjuncts, rewrite
from urnproof.exact.text import is_chain
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.writeup import algebra, closing, limits, means
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Math, listed, split
from urnproof.proofs.writeup.moves import effects
from urnproof.proofs.writeup.neat import alike, neat, size
from urnproof.proofs.writeup.wording import Cite, Parts, displayed, is_long, lowered, reasons, shown

_RECURRING = frozenset({*MOMENTS, "under", "sum", "prod", "stirling1", "stirling2"})
_SHORT = 25  # nodes of a limit that is worth writing again beside its value


def _relations(bench: Bench, cite: Cite) -> list[_Relation]:
    """A chain of equations is told as one relation, and any other conjunction part by part."""
    claim = bench.sequent.claim
    whole = is_chain(claim) and {link.op for link in claim.args} == {"="}
    parts = [claim] if whole else conjuncts(claim)
    return [_Relation(bench, part, cite, len(parts) > 1) for part in parts]


def _in_turn(told: Sequence[Parts]) -> Parts:
    return [*told[0], *(x for words in told[1:] for x in ("Next, ", *lowered(words)))]


def in_full(bench: Bench, cite: Cite) -> Parts:
    """Sentences that prove the case, with every step that is not routine."""
    if set(conjuncts(bench.sequent.claim)) <= {fact for _, fact in bench.facts}:
        return ["This is an instance of ", *reasons(bench.sources, cite), ". "]
    return _in_turn([relation.in_full() for relation in _relations(bench, cite)])


def in_brief(bench: Bench, cite: Cite) -> Parts:
    """The same in a line or two, for a base case or one beside the main case."""
    return _in_turn([relation.in_brief() for relation in _relations(bench, cite)])


@dataclass(frozen=True)
class _Told:
    """Words that lead up to a chain of equalities from one side, and the chain."""

    words: Parts
    stages: list[Expr]


class _Relation:
    def __init__(self, bench: Bench, relation: Expr, cite: Cite, one_of_several: bool) -> None:
        self.bench, self.relation, self.cite, self.named = bench, relation, cite, one_of_several
        self.checked, signs = split(relation)
        self.is_equation = set(signs) == {"="}
        self.sides = [bench.here(side) for side in self.checked]
        hypotheses = (fact for lemma, fact in bench.facts if lemma is None and fact.op == "=")
        self.earlier = [bench.here(fact.args[0]) for fact in hypotheses]
        self.cited: set[int | None] = set()
        self.followed = False  # a side has been followed draw by draw

    def in_brief(self) -> Parts:
        bench, left, right = self.bench, self.sides[0], self.sides[-1]
        endless = any(limits.infinite(self.relation))
        if not self.is_equation or endless or bench.step.telescopings:
            return self.in_full()
        if bench.facts and len(self.sides) == 2:
            ruled = self.by_the_rule(0)
            stages = self.chain(left, ruled, algebra.inserted(bench, ruled)[0])
            if stages[1:]:
                return ["In the same way,", Display(self.math(_ended(stages, right)), ".")]
        each = "both sides" if len(self.sides) == 2 else "all sides"
        by = reasons(bench.sources, self.cite)
        start: Parts = ["By ", *by, f", {each}"] if by else [each.capitalize()]
        value = bench.value(right) or bench.value(left)
        if value is None or is_long(value):
            return [*start, " agree. "]
        return [*start, " equal", *shown(self.math([value], -1), ".")]

    def in_full(self) -> Parts:
        bench, right = self.bench, self.sides[-1]
        sums = [x for step in bench.step.telescopings for x in closing.telescoping(bench, step)]
        # A sum that recurs by telescoping needs that first. A mean recurs by the rule.
        first = sums if "sum" in self.sides[0].ops and not any(means.moments(self.sides[0])) else []
        later = [] if first else sums
        words, ends = list(first), []
        for place in range(len(self.sides)):
            told = self.side(place)
            ends.append(told.stages[-1])
            plain = not any(means.moments(right)) and not any(limits.infinite(right))
            if (
                self.is_equation
                and len(self.sides) == 2
                and not place
                and plain
                and told.stages[1:]
            ):
                return [*words, *told.words, *self.closed(told.stages, right, later)]
            words += [*told.words, *self.written(told.stages, place)]
        words += later
        if not self.is_equation:
            return words + closing.comparison(
                bench, self.relation, self.cite, named=self.named, worked=bool(words)
            )
        if words and all(alike(end, ends[0]) for end in ends):
            return [*words, "The sides agree. "]
        unnamed = reasons(set(bench.sources) - self.cited, self.cite)
        lead: Parts = ["By ", *unnamed, ", "] if unnamed else ["So "] * bool(words)
        return words + closing.meeting(bench, ends, self.checked[-1], lead)

    def math(self, stages: Sequence[Expr], place: int = 0) -> Math:
        return self.bench.math(stages, checked=[self.checked[place]])

    def written(self, stages: list[Expr], place: int) -> Parts:
        """A chain as the end of a sentence. A long limit is named, and not written again."""
        if len(stages) == 1:
            return []
        if size(stages[0]) > _SHORT and any(limits.infinite(stages[0])) and len(self.sides) == 2:
            which = "right" if place else "left"
            return [f" the {which} side is", *shown(self.math(stages[1:], place), ".")]
        return shown(self.math(stages, place), ".")

    def closed(self, stages: list[Expr], right: Expr, sums: Parts) -> Parts:
        """A chain that ends in the right side, and why its last step holds."""
        bench, whole = self.bench, _ended(stages, right)
        why: Parts = []
        if not alike(stages[-1], right):
            limit = any(limits.infinite(stages[0]))
            why = sums or ([] if limit else closing.last_step(bench, stages[-1], right))
            if unnamed := reasons(set(bench.sources) - self.cited, self.cite):
                why += ["Also use " if why else "Use ", *unnamed, ". "]
        if not why:
            return self.written(whole, 0)
        return [Display(self.math(whole), "."), "For the last step, ", *lowered(why)]

    def chain(self, first: Expr, *stages: Expr | None) -> list[Expr]:
        """Those stages that differ, and that the kernel accepts as equal to the first."""
        kept = [first]
        for stage in stages:
            if stage is not None and not any(alike(stage, other) for other in kept):
                kept += [stage] * self.bench.proves(call("=", kept[-1], stage))
        return kept

    def side(self, place: int) -> _Told:
        bench, side = self.bench, self.sides[place]
        if atoms := list(dict.fromkeys(limits.infinite(side))):
            values = {atom: limits.limit_of(bench, atom) for atom in atoms}
            words = [x for atom in atoms for x in limits.why(bench, atom, values[atom], self.cite)]
            self.cited.update(bench.step.rewrites if words else ())
            stages = _distinct(side, neat(rewrite(side, values.get)))
            return _Told(words + ["Hence" if words else "In the limit,"] * len(stages[1:]), stages)
        if (path := means.along_the_path(bench, side)) is not None:
            lead = "Likewise," if self.followed else "Draw by draw, the rule gives"
            self.followed = True
            return _Told([lead], _distinct(side, *path))
        ruled = self.chain(side, self.by_the_rule(place))
        words = self.source(side, ruled[-1]) if ruled[1:] else []
        closed, sources = algebra.inserted(bench, ruled[-1])
        if len(self.chain(ruled[-1], closed)) == 1 or not sources:
            return _Told(words, ruled)
        self.cited |= sources
        if ruled[1:]:
            signs = algebra.signs_of_divisors(bench, ruled[-1]) if self.earlier else []
            words += [Display(self.math(ruled, place), "," if signs else ".")]
            words += ["where ", *listed(signs), ". "] if signs else []
        return _Told([*words, "By ", *reasons(sources, self.cite), ","], [side, closed])

    def by_the_rule(self, place: int) -> Expr:
        """The side with its means taken back a draw, or worked out."""
        bench, side = self.bench, self.sides[place]
        recurs = not place and side.ops & _RECURRING and (self.earlier or bench.step.telescopings)
        if recurs and (found := means.recurrence(bench, side, self.earlier)) is not None:
            return found
        atoms = list(dict.fromkeys(means.moments(side)))

        def job(scope: Scope) -> dict[Expr, Expr]:
            for atom in (atom for each in self.sides for atom in means.moments(each)):
                bench.norm(scope, atom)  # so that all go back to the same time
            return {atom: means.arranged(bench, scope, bench.norm(scope, atom)) for atom in atoms}

        values = (bench.run(job, lemmas=False) or {}) if atoms else {}
        return neat(rewrite(side, lambda x: values.get(x, x if x.op in MOMENTS else None)))

    def source(self, side: Expr, ruled: Expr) -> Parts:
        """Where the first equality of a side comes from, as words that lead up to it."""
        bench, atoms = self.bench, list(means.moments(side))
        if not atoms:
            if bench.step.telescopings and "sum" in side.ops:
                return ["With the terms at the ends, this gives"]
            if side.ops.isdisjoint(("sum", "prod")):
                return ["By definition,"]
            return [f"Splitting off the last {'term' if 'sum' in side.ops else 'factor'} gives"]
        if given := [atom for atom in atoms if means.has_condition(atom)]:
            if not ruled.ops.isdisjoint(MOMENTS):
                return ["By the definition of conditioning,"]
            outcome = given[0].args[-1]
            if outcome.op not in OUTCOMES:
                return ["By the rule,"]
            if _times(given[0]) == _times(outcome):
                return ["The condition determines what is averaged, so"]
            words = effects(bench, given[0].args[:-1], outcome.args[0])
            return [*words, "Weigh each move by its probability under the rule:"]
        later = [atom for atom in atoms if not _times(atom) <= _times(ruled)]
        if _times(ruled) and later:
            result = "we get the recurrence" if self.earlier else "we get"
            if steps := means.one_step(bench, later):
                bodies = [body for atom in later for body in means.bodies(atom)]
                words = effects(bench, bodies, neat(min(_times(later[0]), key=str) - 1))
                words += ["So" if words else "By the rule, the last draw gives"]
                return [*words, *displayed(steps, "."), f"Taking means, {result}"]
            return [f"Conditioning on all draws but the last, {result}"]
        if not ruled.ops.isdisjoint(MOMENTS):
            return ["By linearity,"]
        fixed = not any(time.free for atom in atoms for time in _times(atom))
        return ["Summing over the histories, we get" if fixed else "Whatever the history,"]


def _distinct(*stages: Expr) -> list[Expr]:
    """A chain of the kernel's own normal forms, which need no second check."""
    return [x for at, x in enumerate(stages) if not any(alike(x, y) for y in stages[:at])]


def _ended(stages: list[Expr], last: Expr) -> list[Expr]:
    """The chain, closed by a side that the kernel has shown to be equal to it."""
    return [stages[0], *(x for x in stages[1:] if not alike(x, last)), last]


def _times(formula: Expr) -> set[Expr]:
    """The times of the statistics, inside means too."""
    own = {formula.args[-1]} if formula.op in (*OUTCOMES, "K", "Z", "N", "X", "largest") else set()
    return own.union(*map(_times, formula.args))
