"""Tell one case of a proof that the kernel closed by algebra."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from urnproof.exact.formula import (
    MOMENTS,
    OUTCOMES,
    ZERO,
    Expr,
    call,
    conjuncts,
    is_random,
    rewrite,
    substitute,
    total,
)
from urnproof.proofs.kernel.rules import Telescoping
from urnproof.proofs.kernel.setting import readings
from urnproof.proofs.writeup import algebra, limits, means
from urnproof.proofs.writeup.algebra import alike
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Inline, Math, Symbol, listed
from urnproof.proofs.writeup.limits import Parts
from urnproof.proofs.writeup.lines import one_line, side_tex, width
from urnproof.proofs.writeup.neat import is_rational, neat

Cite = Callable[[int], list[Inline]]  # how the text names a lemma
_INLINE = 12.0  # ems: a wider formula is displayed
_SHIFTS = {
    ("Gamma", "Beta"): r"\Gamma(x + 1) = x\,\Gamma(x)",
    ("rf",): r"x^{\overline{m + 1}} = x^{\overline{m}}\,(x + m)",
    ("ff",): r"x^{\underline{m + 1}} = x^{\underline{m}}\,(x - m)",
    ("factorial", "binomial"): r"(m + 1)! = (m + 1)\,m!",
}
_SIGN_WORDS = {"<": "negative", ">": "positive", "<=": "at most 0", ">=": "at least 0"}


def shown(math: Math, end: str = "") -> Parts:
    """In the line if it is small, and displayed if not."""
    tex = one_line(math)
    tall = (
        any(word in tex for word in (r"\sum", r"\prod", r"\lim", "cases")) or tex.count("frac") > 1
    )
    return [Display(math, end)] if tall or width(tex) > _INLINE else [" ", math, f"{end} "]


def displayed(formulas: Sequence[Math], end: str) -> Parts:
    return [Display(math, end if math is formulas[-1] else ",") for math in formulas]


def _lemmas(bench: Bench, cite: Cite) -> list[list[Inline]]:
    used = (*(use.lemma for use in bench.step.uses), *bench.step.rewrites)
    return [cite(index) for index in dict.fromkeys(used) if index is not None]


def _reasons(bench: Bench, cite: Cite) -> list[Inline]:
    hypothesis = any(use.lemma is None for use in bench.step.uses)
    return listed([*["the induction hypothesis"] * hypothesis, *_lemmas(bench, cite)])


def in_full(bench: Bench, cite: Cite) -> Parts:
    """Sentences that prove the case, with every step that is not routine."""
    claim = bench.sequent.claim
    if claim in [fact for _, fact in bench.facts] or (
        bench.facts and set(conjuncts(claim)) <= {fact for _, fact in bench.facts}
    ):
        return ["This is an instance of ", *_reasons(bench, cite), ". "]
    words = [part for each in bench.step.telescopings for part in _telescoping(bench, each)]
    for place, relation in enumerate(conjuncts(claim)):
        words += ["Next, "] * bool(place)
        told = _Relation(bench, relation, cite).in_full()
        words += lowered(told) if place else told
    return words


def in_brief(bench: Bench, cite: Cite) -> Parts:
    """The same in a line or two, for a base case or one beside the main case."""
    words: Parts = []
    for place, relation in enumerate(conjuncts(bench.sequent.claim)):
        told = _Relation(bench, relation, cite).in_brief()
        words += ["Next, ", *lowered(told)] if place else told
    return words


def lowered(words: Parts) -> Parts:
    first = words[0]
    return [first[0].lower() + first[1:], *words[1:]] if isinstance(first, str) else words


def _telescoping(bench: Bench, step: Telescoping) -> Parts:
    j = step.index
    inside = Bench(bench.checker, step.premise(bench.sequent), bench.step)
    inside = Bench(bench.checker, inside.sequent, type(bench.step)(rewrites=bench.step.rewrites))
    term = neat(total(inside.value(c * f) or bench.public(c * f) for c, f in step.terms))
    certificate = inside.value(step.certificate) or bench.public(step.certificate)
    later = neat(substitute(certificate, {j.value: j + 1}))
    if not inside.proves(call("=", term, later - certificate)):
        term, certificate = (
            bench.public(x) for x in (inside.sequent.claim.args[0], step.certificate)
        )
    at = side_tex(j)
    low, high = bench.here(step.low), bench.here(step.high)
    difference = Math(
        (Symbol(f"G({at} + 1) - G({at})"), term),
        ("=",),
        inside.sequent.setting,
        (step.at(j + 1) - step.certificate, inside.sequent.claim.args[0]),
    )
    defined = Math(
        (Symbol(f"G({at})"), certificate), ("=",), inside.sequent.setting, (step.certificate,)
    )
    return [
        *[
            "Put",
            *shown(defined, "."),
            "For ",
            call("and", call("<=", low, j), call("<=", j, high)),
        ],
        *[",", Display(difference, ","), "so the sum of these terms telescopes. "],
    ]


class _Relation:
    def __init__(self, bench: Bench, relation: Expr, cite: Cite) -> None:
        self.bench, self.relation, self.cite = bench, relation, cite
        self.sides = [bench.here(side) for side in relation.args]
        self.reasons = _reasons(bench, cite)
        self.earlier = [
            bench.here(fact.args[0])
            for lemma, fact in bench.facts
            if lemma is None and fact.op == "="
        ]

    # The stages through which a side goes

    def by_the_rule(self, side: Expr) -> Expr:
        """The side with its means taken back a draw, or worked out."""
        bench = self.bench
        if (self.earlier or bench.step.telescopings) and not is_rational(side):
            recurs = side.ops & {*MOMENTS, "under", "sum", "prod", "stirling1", "stirling2"}
            if side is self.sides[0] and recurs:
                found = means.recurrence(bench, side, self.earlier)
                if found is not None:
                    return found
        atoms = [x for x in dict.fromkeys(means.moments(side)) if not self.is_known(x)]

        def job(scope: algebra.Scope) -> dict[Expr, Expr]:
            for each in self.sides:  # so that both go back to the same time
                for atom in means.moments(each):
                    bench.norm(scope, atom)
            values = {atom: bench.norm(scope, atom) for atom in atoms}
            return {
                atom: means.collected(bench, scope, value, lambda x: x.op == "under")
                for atom, value in values.items()
            }

        found = (bench.run(job, lemmas=False) or {}) if atoms else {}
        return neat(rewrite(side, lambda x: found.get(x, x if x.op in MOMENTS else None)))

    def is_known(self, moment: Expr) -> bool:
        """Whether a lemma gives the moment as it stands."""
        plain = (moment.op in ("P", "E", "under") and not moment.args[1:2]) or moment.op == "under"
        return bool(plain and self.bench.step.back_to is None and self.bench.step.rewrites) and (
            self.bench.value(moment, lemmas=False) in (moment, None)
        )

    def chain(self, *stages: Expr | None) -> list[Expr]:
        """Those stages that differ, and that the kernel accepts as equal to the first."""
        kept = [stages[0] or ZERO]
        for stage in stages[1:]:
            if stage is not None and not any(alike(stage, other) for other in kept):
                kept += [stage] * self.bench.proves(call("=", kept[-1], stage))
        return kept

    def ending(self, stages: list[Expr], last: Expr) -> list[Expr]:
        """The chain, closed by a side that the kernel has shown to be equal to it."""
        if len(stages) == 1:
            return stages if alike(stages[0], last) else [*stages, last]
        return [stages[0], *(x for x in stages[1:] if not alike(x, last)), last]

    def math(self, stages: Sequence[Expr], side: int = 0) -> Math:
        return self.bench.math(stages, checked=[self.relation.args[side]])

    # Telling

    def in_brief(self) -> Parts:
        bench, (left, right) = self.bench, self.sides
        if self.relation.op != "=" or any(limits.infinite(self.relation)):
            return self.in_full()
        if bench.facts:
            ruled = self.by_the_rule(left)
            stages = self.ending(self.chain(left, ruled, algebra.inserted(bench, ruled)), right)
            if stages[1:]:
                return ["In the same way,", Display(self.math(stages), ".")]
        value = bench.value(right)
        start: Parts = ["By ", *self.reasons, ", both"] if self.reasons else ["Both"]
        if value is None or bench.facts:
            return [*start, " sides agree. "]
        return [*start, " sides equal", *shown(self.math([value], 1), ".")]

    def in_full(self) -> Parts:
        words: Parts = []
        ends = []
        for place, side in enumerate(self.sides):
            told, stages = self.side(place, side)
            other = self.sides[1 - place]
            closing = place == 0 and self.relation.op == "=" and self.is_plain(other)
            ends.append(stages[-1])
            if closing and stages[1:]:
                whole = self.ending(stages, other)
                return [*told, *self.closed(whole, stages[-1], other)]
            words += [*told, *shown(self.math(stages, place), ".")] if stages[1:] else told
        if self.relation.op == "=":
            return words + self.meeting(*ends, worked=bool(words))
        return words + self.comparison(*ends)

    def is_plain(self, side: Expr) -> bool:
        return not any(means.moments(side)) and not any(limits.infinite(side))

    def side(self, place: int, side: Expr) -> tuple[Parts, list[Expr]]:
        """Words that lead up to a chain of equalities from this side, and the chain."""
        bench = self.bench
        if atoms := list(dict.fromkeys(limits.infinite(side))):
            lemmas = listed(_lemmas(bench, self.cite))
            words = [part for atom in atoms for part in limits.why(bench, atom, lemmas)]
            values = {atom: limits.limit_of(bench, atom) for atom in atoms}
            stages = self.chain(side, neat(rewrite(side, values.get)))
            return [*words, *["Hence" if words else "In the limit,"] * (len(stages) > 1)], stages
        if side.op == "P" and (path := means.along_the_path(bench, side)) is not None:
            return ["Draw by draw, the rule gives"], self.chain(side, path, bench.value(side))
        ruled = self.chain(side, self.by_the_rule(side))
        put_in = self.chain(ruled[-1], algebra.inserted(bench, ruled[-1]))
        words = self.source(side, ruled[-1]) if ruled[1:] else []
        if not put_in[1:]:
            return words, ruled
        if ruled[1:]:
            words += [Display(self.math(ruled, place), ".")]
        return [*words, "By ", *self.reasons, ","], [side, put_in[-1]]

    def source(self, side: Expr, ruled: Expr) -> Parts:
        """Where the first equality of a side comes from, as words that lead up to it."""
        bench, atoms = self.bench, list(means.moments(side))
        if not atoms:
            ends = bench.step.telescopings
            return ["With the terms at the ends, this gives" if ends else "By its definition,"]
        later = {x for atom in atoms for x in _times(atom)} - _times(ruled)
        if _times(ruled) and later and not any(atom.args[1:2] and _given(atom) for atom in atoms):
            recurs = "the recurrence" if self.earlier else ""
            if steps := means.one_step(bench, side):
                lead = ["By the rule, the last draw gives", *displayed(steps, ".")]
                return [*lead, f"Taking means, we get {recurs}".strip()]
            return [f"Conditioning on all draws but the last, we get {recurs}".strip()]
        if any(map(_given, atoms)):
            if ruled.ops.isdisjoint(MOMENTS):
                return ["Weigh each move by its probability under the rule:"]
            return ["By the definition of conditioning,"]
        if ruled.ops.isdisjoint(MOMENTS):
            fixed = not any(time.free for atom in atoms for time in _times(atom))
            return ["Summing over the histories, we get" if fixed else "By the rule,"]
        return ["By linearity,"]

    def closed(self, stages: list[Expr], last: Expr, right: Expr) -> Parts:
        """A chain that ends in the right side, and why its last step holds."""
        chain = self.math(stages)
        why = [] if alike(last, right) else self.last_step(last, right)
        if not why:
            return shown(chain, ".")
        return [Display(chain, "."), "For the last step, ", *lowered(why)]

    def last_step(self, left: Expr, right: Expr) -> Parts:
        bench, words = self.bench, Parts()
        if opened := algebra.unfoldings(bench, left, right):
            words += [_opening(opened), *displayed(opened, ".")]
        found = algebra.cancellations(bench, left, right)
        if plain := [math for math, struck in found if not struck]:
            words += ["Like terms match:", *displayed(plain, ".")]
        if struck := [math for math, struck in found if struck]:
            lead = "Strike out the factor that like terms share. What remains is"
            words += [lead, *displayed(struck, ".")]
        ops = left.ops | right.ops
        shifts = [Symbol(tex) for kinds, tex in _SHIFTS.items() if ops.intersection(kinds)]
        if shifts and not words:
            words += ["Use ", *listed(shifts), ". "]
        return words

    def meeting(self, left: Expr, right: Expr, *, worked: bool) -> Parts:
        """That two formulas with nothing left to put in are equal."""
        bench = self.bench
        if alike(left, right):
            return ["The two sides agree. "] if worked else self.trivial()
        words = self.last_step(left, right)
        for told in (x.math for x in words if isinstance(x, Display)):
            a, b = told.sides
            assert isinstance(a, Expr) and isinstance(b, Expr)
            if any(alike(a, x) and alike(b, y) for x, y in ((left, right), (right, left))):
                return [*words, "That is the claim. "]
        value = bench.value(right)
        start: Parts = ["Then both"] if words or worked else ["Both"]
        if self.reasons and not worked:
            start = ["By ", *self.reasons, ", both"]
        if value is None or not bench.proves(call("=", left, value)):
            return [*words, *start, " sides agree. "]
        if is_rational(left - right) and not (words or worked or self.reasons):
            start = [
                "Multiplied out, both"
                if "/" not in (left - right).ops
                else "Over a common denominator, both"
            ]
        return [*words, *start, " sides equal", *shown(self.math([value], 1), ".")]

    def trivial(self) -> Parts:
        return ["Both sides are", *shown(self.math([self.sides[1]], 1), ".")]

    def comparison(self, left: Expr, right: Expr) -> Parts:
        bench, op = self.bench, self.relation.op
        assumed = [
            bench.math([bench.here(x) for x in fact.args], [fact.op], fact.args)
            for _, fact in bench.facts
            if fact.op != "="
        ]
        words: Parts = ["By ", *self.reasons, ",", *displayed(assumed, ".")] if assumed else []
        gap = algebra.difference(bench, self.relation)
        sign = _SIGN_WORDS.get(op, "not 0")
        if gap is None:
            rest = "With that, the" if assumed else "The"
            return [*words, f"{rest} left side less the right is {sign}. "]
        checked = self.relation.args[0] - self.relation.args[1]
        lead = "It is" if right == ZERO and words else "The left side less the right is"
        words += [lead, *shown(bench.math([gap], checked=[checked]), ","), f"which is {sign}"]
        if not gap.free and not is_random(gap):
            return [*words, ". "]
        if not assumed and (signs := algebra.signs_of_factors(bench, gap)):
            return [*words, " since ", *listed(signs), ". "]
        return [*words, " by that. " if assumed else " throughout the domain. "]


def _given(moment: Expr) -> bool:
    moment = moment.args[1] if moment.op == "under" else moment
    return len(moment.args) > (2 if moment.op == "Cov" else 1)


def _times(formula: Expr) -> set[Expr]:
    """The times of the statistics, inside means too."""
    own = {formula.args[-1]} if formula.op in (*OUTCOMES, "K", "Z", "N", "X") else set()
    return own.union(*map(_times, formula.args))


def _opening(opened: Sequence[Math]) -> str:
    atoms = [math.sides[0] for math in opened if isinstance(math.sides[0], Expr)]
    if all(atom.op.startswith("stirling") for atom in atoms):
        return "The recurrence that defines the Stirling numbers gives"
    if any(not atom.ops.isdisjoint(("Z", "N")) and readings(atom) for atom in atoms):
        return "Count block by block:"
    return "Note that"
