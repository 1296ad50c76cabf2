"""Proofs as data, and the check that alone turns one into a theorem.

A proof is a list of lemmas, and the last is the claim. Each lemma is a sequent with a tree of
steps, and may use the lemmas before it. `replay` checks every step and trusts none.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from flint import ctx

from urnproof.exact.claims import Claim
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import holds
from urnproof.exact.formula import Expr, N, call, name, total, walk
from urnproof.exact.processes import build
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.goal import almost_surely, goal, narrowed, unequal_orders
from urnproof.proofs.kernel.identity import Reduction, applied, reduce, rewriter
from urnproof.proofs.kernel.laws import (
    chain_rule,
    counted_by_size,
    counts,
    law_of,
    parts_of_law,
    relabelling,
    total_probability,
)
from urnproof.proofs.kernel.means import determines
from urnproof.proofs.kernel.moves import require_probability
from urnproof.proofs.kernel.scope import RELATION, Scope, by_cases, negation, within
from urnproof.proofs.kernel.setting import (
    Exhausted,
    Sequent,
    Setting,
    Stuck,
    Work,
    instance,
    readings,
    times,
)
from urnproof.proofs.kernel.signs import NONNEGATIVE, POSITIVE

REPLAY_STEPS = 5_000_000
_BITS = 1024  # of the balls in an Evaluation


@dataclass(frozen=True)
class Use:
    """An earlier lemma or, for None, the induction hypothesis, at these values of its names."""

    lemma: int | None
    values: tuple[tuple[str, Expr], ...] = ()


@dataclass(frozen=True)
class Telescoping:
    """If the sum of c f(j) over the terms is G(j + 1) - G(j), their sums add up to a difference."""

    index: Expr
    low: Expr
    high: Expr
    terms: tuple[tuple[Expr, Expr], ...]  # (c, f), where c is free of the index
    certificate: Expr  # G
    step: Step  # proves the equation of terms

    def at(self, value: Expr) -> Expr:
        return instance(self.certificate, {self.index.value: value})

    def premise(self, sequent: Sequent) -> Sequent:
        j = self.index
        if j.op != "name":
            raise Stuck(f"{j} is not an index")
        if any(j.value in x.free for x in (self.low, self.high, *(c for c, _ in self.terms))):
            raise Stuck(f"a coefficient or a limit depends on {j}")
        setting = sequent.setting.binding(j.value).given(between(self.low, j, self.high))
        left = total(c * f for c, f in self.terms)
        return Sequent(setting, call("=", left, self.at(j + 1) - self.certificate))

    def conclusion(self) -> Expr:
        left = total(c * call("sum", f, self.index, self.low, self.high) for c, f in self.terms)
        return call("=", left, self.at(self.high + 1) - self.at(self.low))


@dataclass(frozen=True)
class Identity:
    """The claim follows by polynomial arithmetic and signs from these facts."""

    uses: tuple[Use, ...] = ()
    rewrites: tuple[int, ...] = ()  # lemmas whose left side is replaced wherever it stands
    telescopings: tuple[Telescoping, ...] = ()
    back_to: Expr | None = None  # a time to which later means are taken back by the drift

    def go_back(self, scope: Scope, claim: Expr) -> None:
        """Make that time the base of each process of the claim."""
        if self.back_to is not None:
            for node in walk(claim):
                if node.op == "process":
                    scope.steps_above_base(node, scope.norm(self.back_to))


@dataclass(frozen=True)
class Cases:
    condition: Expr
    holds: Step
    fails: Step


@dataclass(frozen=True)
class Evaluation:
    """The claim has no names and no process, and is true in exact or ball arithmetic."""


@dataclass(frozen=True)
class Tangent:
    """log is concave, so it lies below its tangent at 1. The lemma is one of `TANGENTS`."""


_X = name("x")
_POSITIVE = Setting(("x",), frozenset(), (call(">", _X, 0),))
TANGENTS = (
    Sequent(_POSITIVE.given(call("!=", _X, 1)), call("<", call("log", _X), _X - 1)),
    Sequent(_POSITIVE, call("<=", call("log", _X), _X - 1)),
)


@dataclass(frozen=True)
class ChainRule:
    """A product form for P(sequence) or P(partition)."""


@dataclass(frozen=True)
class Counting:
    """A finer law, times the number of its outcomes in each coarser one."""

    finer: int
    count: str  # a key of `laws.counts`


@dataclass(frozen=True)
class Symmetry:
    """A law that the order of the draws does not enter is exchangeable."""

    law: int


@dataclass(frozen=True)
class Asymmetry:
    """Two orders of the same draws have different probabilities."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    step: Step


@dataclass(frozen=True)
class Total:
    """The law of total probability: a mean is the sum of its parts, by the value of a count."""

    statistic: Expr


@dataclass(frozen=True)
class BySize:
    """The mean of a sum over the blocks is a sum over the sizes i, weighted by E Z(i)."""


@dataclass(frozen=True)
class Relabelling:
    """Where labels are taken at random, a mean about this label is its average over them all."""

    label: Expr


@dataclass(frozen=True)
class AlmostSure:
    """A claim about the history, from the lemma that it has probability 1."""

    lemma: int


_OfLaws = Total | BySize | Relabelling | ChainRule | Counting | Symmetry | Asymmetry | AlmostSure
Step = Identity | Cases | Evaluation | Tangent | _OfLaws


@dataclass(frozen=True)
class Lemma:
    sequent: Sequent
    step: Step
    measure: Expr | None = None  # for induction: an integer >= 0 that each hypothesis lowers


Proof = tuple[Lemma, ...]
_SEAL = object()


@dataclass(frozen=True)
class Theorem:
    """A claim whose proof the kernel has checked. Only `replay` makes one."""

    claim: Claim
    proof: Proof
    side_conditions: tuple[tuple[Expr, ...], ...]  # of each lemma: those shown in its own steps
    seal: object = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only the kernel makes theorems: use replay(claim, proof)")

    def __reduce__(self) -> tuple[object, ...]:
        return replay, (self.claim, self.proof)


def replay(claim: Claim, proof: Proof, work: Work | None = None) -> Theorem:
    """Check a proof of a claim, or raise Stuck."""
    work = work or Work(REPLAY_STEPS)
    if proof and isinstance(last := proof[-1].step, Asymmetry):
        claim = narrowed(claim, len(last.first), work)
    if not proof or proof[-1].sequent != goal(claim):
        raise Stuck("the last lemma is not the claim")
    shown = []
    try:
        _require_process(proof[-1].sequent, work)
        for position, lemma in enumerate(proof):
            checker = Checker([earlier.sequent for earlier in proof[:position]], work)
            checker.lemma(lemma, last=position == len(proof) - 1)
            shown.append(tuple(dict.fromkeys(checker.side_conditions)))
    except (Exhausted, RecursionError, InputError, Undefined) as error:
        raise Stuck(f"the check did not finish: {error or 'too many steps'}") from None
    return Theorem(claim, proof, tuple(shown), _SEAL)


def _require_process(claim: Sequent, work: Work) -> None:
    """What holds of every history says nothing where the rule gives them no probabilities."""
    process = claim.setting.process

    def valid(scope: Scope) -> None:
        for time in times(claim.claim):
            assert process is not None
            require_probability(scope, process, scope.integer(time))

    if process is not None and readings(claim.claim):
        by_cases(claim.setting, work, valid)


class Checker:
    """Checks the steps of one lemma."""

    def __init__(self, earlier: Sequence[Sequent], work: Work) -> None:
        self.earlier, self.work = earlier, work
        self.induction: tuple[Sequent, Expr] | None = None
        self.side_conditions: list[Expr] = []

    def lemma(self, lemma: Lemma, *, last: bool) -> None:
        sequent, step = lemma.sequent, lemma.step
        setting = sequent.setting
        if not sequent.claim.free <= set(setting.names):
            raise Stuck("a lemma has a name that it does not declare")
        if (measure := lemma.measure) is not None:
            if readings(measure):
                raise Stuck("induction is on a number that is not random")
            within(
                setting,
                self.work,
                lambda s: s.require(s.integer(measure), NONNEGATIVE, "the measure"),
            )
            self.induction = sequent, measure
        if isinstance(step, Asymmetry) and last:
            self.step(unequal_orders(sequent, step.first, step.second), step.step)
        elif isinstance(step, AlmostSure) and last:
            if self._earlier(step.lemma) != almost_surely(sequent):
                raise Stuck("the lemma does not give the claim probability 1")
        else:
            self.step(sequent, step)

    def step(self, sequent: Sequent, step: Step) -> None:
        if isinstance(step, Cases):
            self.step(sequent.given(step.condition), step.holds)
            self.step(sequent.given(negation(step.condition)), step.fails)
        elif isinstance(step, Identity):
            for telescoping in step.telescopings:
                self.step(telescoping.premise(sequent), telescoping.step)
            for reduction in self.reductions(sequent, step):
                scope = reduction.scope
                if not reduction.holds:
                    raise Stuck("the sides do not reduce to one form")
                shown = (call(RELATION[signs], scope.tree(v), 0) for v, signs in scope.conditions)
                self.side_conditions += shown
        elif isinstance(step, Evaluation):
            _evaluate(sequent.claim)
        elif isinstance(step, Total):
            total_probability(sequent, step.statistic, self.work)
        elif isinstance(step, BySize):
            counted_by_size(sequent, self.work)
        elif isinstance(step, Relabelling):
            relabelling(sequent, step.label, self.work)
        elif isinstance(step, ChainRule):
            chain_rule(sequent, self.work)
        elif isinstance(step, Counting | Symmetry):
            # The finer law must hold for every history, whatever is assumed of this one.
            setting = sequent.setting.with_history_of(sequent.setting.process)
            within(setting, self.work, lambda scope: self._from_law(scope, sequent.claim, step))
        elif not (isinstance(step, Tangent) and sequent in TANGENTS):
            raise Stuck("this step does not belong here")

    def reductions(self, sequent: Sequent, step: Identity) -> list[Reduction]:
        """What an Identity leaves of each relation of the claim: nothing, if it is right."""
        rules = rewriter([self._earlier(index) for index in step.rewrites])
        return within(
            sequent.setting, self.work, lambda s: self.reduce(s, sequent.claim, step), rules
        )

    def reduce(self, scope: Scope, claim: Expr, step: Identity) -> list[Reduction]:
        if scope.empty:
            return []
        step.go_back(scope, claim)
        known = [self.fact(scope, use) for use in step.uses]
        if claim in known:
            return []
        for telescoping in step.telescopings:
            length = scope.integer(telescoping.high) - scope.integer(telescoping.low) + 1
            scope.require(length, NONNEGATIVE, "the number of terms")
            known.append(telescoping.conclusion())
        return reduce(scope, claim, known)

    def _earlier(self, index: int) -> Sequent:
        if not 0 <= index < len(self.earlier):
            raise Stuck("a lemma is used before it is proved")
        return self.earlier[index]

    def fact(self, scope: Scope, use: Use) -> Expr:
        values = dict(use.values)
        if use.lemma is not None:
            lemma = self._earlier(use.lemma)
        elif self.induction is None:
            raise Stuck("there is no induction hypothesis")
        else:
            lemma, measure = self.induction
            descent = scope.norm(measure - instance(measure, values))
            scope.require(descent, POSITIVE, "the descent of the induction")
        claim = applied(scope, lemma, values)
        if claim is None:
            raise Stuck("a lemma is used outside its domain")
        return claim

    def _from_law(self, scope: Scope, claim: Expr, step: Counting | Symmetry) -> None:
        known = self.fact(scope, Use(step.finer if isinstance(step, Counting) else step.law))
        process, outcome, formula = parts_of_law(known)
        own = process == scope.setting.process
        if isinstance(step, Counting):
            fine, coarse, count = counts(process).get(step.count, ("", "", N))
            fits = claim == call("=", law_of(process, coarse), count * formula) and (
                own or coarse == "shape"
            )
        else:
            # Labels in order of appearance are not exchangeable, whatever the formula.
            labelled = build(process).labels is not None
            fine, coarse = ("sequence", "sizes") if labelled else ("partition", "shape")
            fits = own and claim in [call("exchangeable", call(o, N)) for o in (fine, "partition")]
        if not (fits and outcome == call(fine, N) and determines(scope, call(coarse, N), formula)):
            raise Stuck(f"{claim} does not follow from {known}")


def _evaluate(claim: Expr) -> None:
    try:
        with ctx.workprec(_BITS):
            if not claim.free and holds(claim):
                return
    except (Undefined, Unevaluated) as error:
        raise Stuck(str(error)) from None
    raise Stuck(f"{claim} is not true by evaluation")
