"""An attempt to prove a claim, and what it leaves for the search for a witness if it fails."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

from urnproof.enumerate.wholes import in_bulk
from urnproof.exact.claims import Claim, Domain
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.formula import BINDERS, Expr, N, call, is_random, substitute
from urnproof.proofs.kernel.goal import goal, narrowed
from urnproof.proofs.kernel.identity import rewriter
from urnproof.proofs.kernel.rules import REPLAY_STEPS, AlmostSure, Theorem, replay
from urnproof.proofs.kernel.scope import Scope, by_cases, negation, within
from urnproof.proofs.kernel.setting import Exhausted, Sequent, Setting, Split, Stuck, Work, readings
from urnproof.proofs.search.generic import means_in
from urnproof.proofs.search.prover import Prover

BUDGET = 250_000  # steps of the search for one claim
GIVING_UP = (Stuck, Exhausted, RecursionError, InputError, Undefined, Unevaluated)
# Histories whose other orders are tried for a failure of exchangeability.
_HISTORIES = ((1, 2), (1, 2, 1), (1, 2, 2), (1, 1, 2, 2), (1, 1, 1, 2), (1, 1, 2, 3))


@dataclass(frozen=True)
class Attempt:
    theorem: Theorem | None
    reason: str = ""  # why there is no theorem
    leads: tuple[tuple[Expr, ...], ...] = ()  # the cases in which the proof stopped
    closed: Expr | None = None  # the claim with closed forms for its means


def why(error: BaseException) -> str:
    if isinstance(error, Exhausted | RecursionError):
        return "the search used up its budget of steps"
    return str(error)


@in_bulk()
def prove(claim: Claim, using: Sequence[Theorem] = (), budget: int | Work = BUDGET) -> Attempt:
    return attempted(Prover(Work(budget) if isinstance(budget, int) else budget), claim, using)


def attempted(prover: Prover, claim: Claim, using: Sequence[Theorem] = ()) -> Attempt:
    try:
        given = [prover.include(t.proof) for t in using if _is_rule(t)]
        if claim.formula.op == "not":
            last = _asymmetry(prover, claim)
        else:
            last = prover.claim(goal(claim), tuple(given))
        checking = Work(REPLAY_STEPS, prover.work.known)  # not charged to the search
        return Attempt(replay(claim, prover.proof(last), checking))
    except GIVING_UP as error:
        reason = why(error)
    leads = (_lead(claim, sequent, stuck) for sequent, stuck in reversed(prover.failures))
    return Attempt(None, reason, tuple(dict.fromkeys(leads)), _closed(prover, claim))


def _is_rule(theorem: Theorem) -> bool:
    last = theorem.proof[-1]
    return last.sequent.claim.op == "=" and not isinstance(last.step, AlmostSure)


def _asymmetry(prover: Prover, claim: Claim) -> int:
    for first in _HISTORIES:
        for second in sorted(set(permutations(first)) - {first}):
            with suppress(Stuck), prover.aside():
                return prover.asymmetry(
                    goal(narrowed(claim, len(first), prover.work)), first, second
                )
    raise Stuck("no two orders of up to four draws differ in probability at every parameter value")


def _lead(claim: Claim, sequent: Sequent, stuck: Stuck) -> tuple[Expr, ...]:
    """The conditions of a failed case, in the claim's own names."""
    extra = [substitute(c, {"t": N - 1}) for c in stuck.case if "t" not in claim.domain.names]
    conditions = (*claim.domain.conditions, *sequent.setting.assumptions, *extra)
    plain = (c for c in conditions if "under" not in c.ops and not readings(c))
    return tuple(dict.fromkeys(c for c in plain if c.free <= set(claim.domain.names)))


def _closed(prover: Prover, claim: Claim) -> Expr | None:
    """The claim with each mean replaced, case by case, by the closed forms that were proved."""
    rules = [prover.sequents[index] for index in prover.closed_forms]
    work = Work(BUDGET // 20)

    def piecewise(setting: Setting, mean: Expr, depth: int) -> Expr:
        try:
            return within(setting, work, lambda s: s.tree(s.norm(mean)), rewriter(rules))
        except Split as split:
            if not depth:
                raise
            cases = (split.condition, negation(split.condition))
            return call(
                "if", cases[0], *(piecewise(setting.given(c), mean, depth - 1) for c in cases)
            )

    def replaced(formula: Expr, setting: Setting) -> Expr:
        if not is_random(formula):
            return formula
        if formula.op in ("under", *BINDERS):
            return piecewise(setting, formula, 6)
        return formula.with_args(replaced(arg, setting) for arg in formula.args)

    with suppress(*GIVING_UP):
        sequent = goal(claim)
        if any(map(means_in, sequent.setting.assumptions)):
            return None  # it would not know where a condition has probability 0
        closed = replaced(sequent.claim, sequent.setting)
        plain = "under" not in closed.ops and not readings(closed)
        if plain and closed != sequent.claim and closed.free <= set(claim.domain.names):
            return closed
    return None


def is_empty(domain: Domain) -> bool:
    """True only if no point meets the conditions."""

    def refuted(scope: Scope) -> None:
        for condition in scope.pending:
            scope.decide(condition)
        raise Stuck("some point may meet the conditions")

    with suppress(*GIVING_UP):
        by_cases(
            Setting(domain.names, domain.integers, ()).given(*domain.conditions),
            Work(20_000),
            refuted,
            6,
        )
        return True
    return False
