"""What the rest of urnproof asks of the prover: prove a claim, derive a quantity, take a limit."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from urnproof.enumerate.wholes import in_bulk
from urnproof.exact.claims import Claim, Domain
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Point, evaluate
from urnproof.exact.formula import BINDERS, Expr, N, call, substitute, walk
from urnproof.exact.numbers import Value, as_formula
from urnproof.exact.processes import Process
from urnproof.proofs.kernel.goal import explicit, goal, narrowed
from urnproof.proofs.kernel.identity import rewriter
from urnproof.proofs.kernel.rules import REPLAY_STEPS, AlmostSure, Theorem, replay
from urnproof.proofs.kernel.scope import Scope, by_cases, negation, within
from urnproof.proofs.kernel.setting import Exhausted, Sequent, Setting, Split, Stuck, Work, readings
from urnproof.proofs.search.generic import exclusions, generically, means_in
from urnproof.proofs.search.prover import Prover
from urnproof.proofs.search.recurrences import at
from urnproof.proofs.search.tidy import both_sides, public, tidy

BUDGET = 250_000  # steps of the search for one claim
_MAX_CASES = 8
_GIVING_UP = (Stuck, Exhausted, RecursionError, InputError, Undefined, Unevaluated)
# Histories whose other orders are tried for a failure of exchangeability.
_HISTORIES = ((1, 2), (1, 2, 1), (1, 2, 2), (1, 1, 2, 2), (1, 1, 1, 2), (1, 1, 2, 3))


@dataclass(frozen=True)
class Attempt:
    theorem: Theorem | None
    reason: str = ""  # why there is no theorem
    leads: tuple[tuple[Expr, ...], ...] = ()  # the cases in which the proof stopped
    closed: Expr | None = None  # the claim with closed forms for its means


@dataclass(frozen=True)
class Case:
    formula: Expr
    claim: Claim
    theorem: Theorem


@dataclass(frozen=True)
class Derived:
    cases: tuple[Case, ...]
    recurrence: Expr | None = None
    reason: str = ""  # why there are no cases, or why some are missing


def _why(error: BaseException) -> str:
    if isinstance(error, Exhausted | RecursionError):
        return "the search used up its budget of steps"
    return str(error)


@in_bulk()
def prove(claim: Claim, using: Sequence[Theorem] = (), budget: int | Work = BUDGET) -> Attempt:
    return _attempt(Prover(Work(budget) if isinstance(budget, int) else budget), claim, using)


def _attempt(prover: Prover, claim: Claim, using: Sequence[Theorem] = ()) -> Attempt:
    try:
        given = [prover.include(t.proof) for t in using if _is_rule(t)]
        if claim.formula.op == "not":
            last = _asymmetry(prover, claim)
        else:
            last = prover.claim(goal(claim), tuple(given))
        checking = Work(REPLAY_STEPS, prover.work.known)  # not charged to the search
        return Attempt(replay(claim, prover.proof(last), checking))
    except _GIVING_UP as error:
        reason = _why(error)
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
        if formula.op == "under":
            return piecewise(setting, formula, 6)
        if formula.op in BINDERS and formula.args[1].value in setting.names:
            raise Stuck("what is assumed of a name does not hold where it is bound")
        return formula.with_args(replaced(arg, setting) for arg in formula.args)

    with suppress(*_GIVING_UP):
        sequent = goal(claim)
        if any(map(means_in, sequent.setting.assumptions)):
            return None  # it would not know where a condition has probability 0
        closed = replaced(sequent.claim, sequent.setting) if rules else sequent.claim
        if (
            rules
            and not means_in(closed)
            and not readings(closed)
            and closed.free <= set(claim.domain.names)
        ):
            return closed
    return None


def is_empty(domain: Domain) -> bool:
    """True only if no point meets the conditions."""

    def refuted(scope: Scope) -> None:
        for condition in scope.pending:
            scope.decide(condition)
        raise Stuck("some point may meet the conditions")

    with suppress(*_GIVING_UP):
        by_cases(
            Setting(domain.names, domain.integers, ()).given(*domain.conditions),
            Work(20_000),
            refuted,
            6,
        )
        return True
    return False


@in_bulk()
def derive(claim: Claim, work: Work | None = None) -> Derived:
    """A proved closed form for the claim's quantity, the general case first."""
    prover, cases, reason = Prover(work or Work(BUDGET)), [], ""
    waiting: list[tuple[Expr, ...]] = [()]
    while waiting and not reason:
        conditions = waiting.pop(0)
        try:
            if len(cases) == _MAX_CASES:
                raise Stuck("there are too many special cases")
            if not is_empty(_narrower(claim, conditions).domain):
                case, taken = _derive_case(prover, _narrower(claim, conditions), bool(conditions))
                cases.append(case)
                waiting += [(*conditions, *taken[:k], negation(c)) for k, c in enumerate(taken)]
        except _GIVING_UP as error:
            where = f" where {', '.join(map(str, conditions))}" if conditions else ""
            reason = f"no closed form was found{where}: {_why(error)}"
    cases.sort(key=lambda case: "oo" in case.formula.ops)
    return Derived(tuple(cases), None if cases else _recurrence(claim), reason)


def _narrower(claim: Claim, conditions: Sequence[Expr]) -> Claim:
    domain = replace(claim.domain, conditions=(*claim.domain.conditions, *conditions))
    return replace(claim, domain=domain)


def _derive_case(prover: Prover, claim: Claim, special: bool) -> tuple[Case, list[Expr]]:
    """The formula at the generic points of the domain, and the conditions that it needs."""
    sequent = goal(claim)
    raw, taken = prover.value_of(sequent)
    formula = public(raw, sequent.setting.process)
    if not formula.free <= set(claim.domain.names):
        formula = substitute(
            formula,
            {c.args[1].value: c.args[0] for c in sequent.setting.assumptions if readings(c)},
        )
    needed = [both_sides(c) for c in taken if not readings(c) and "under" not in c.ops]
    poles = (
        [both_sides(c) for c in exclusions(sequent.setting, prover.work, raw, frozenset())]
        if "oo" not in raw.ops
        else []
    )

    def proved(conditions: list[Expr]) -> Attempt:
        stated = _narrower(claim, conditions)
        sides = {key: call("=", getattr(claim, key), formula) for key in ("statement", "formula")}
        return _attempt(prover, replace(stated, **sides))

    # A split that the derivation made need not be one of the answer. Drop what the proof allows.
    attempt = proved(fewest := [c for c in needed if c in poles])
    if attempt.theorem or fewest == needed:
        needed = fewest
    elif (attempt := proved(needed)).theorem:
        for condition in [c for c in needed if c not in poles] if needed[1:] else []:
            fewer = [c for c in needed if c != condition]
            if (wider := proved(fewer)).theorem:
                needed, attempt = fewer, wider
    if attempt.theorem is None:
        raise Stuck("the form that was guessed could not be proved")
    stated = attempt.theorem.claim.domain
    if (needed or special) and (plainer := _merged(stated, claim.process)) != stated:
        same = _attempt(prover, replace(attempt.theorem.claim, domain=plainer))
        attempt = same if same.theorem else attempt
    assert attempt.theorem is not None
    return Case(formula, attempt.theorem.claim, attempt.theorem), needed


def _merged(domain: Domain, process: Process | None) -> Domain:
    """The domain of a case, with x >= 0 and x != 0 as x > 0, and no bound that the rest imply."""
    conditions = list(domain.conditions)
    for unequal in [c for c in conditions if c.op == "!="]:
        for place, bound in enumerate(conditions):
            if bound.op in ("<=", ">=") and set(bound.args) == set(unequal.args):
                conditions[place] = Expr(bound.op[0], bound.args)
    for condition in conditions[::-1]:
        rest = [c for c in conditions if c != condition]
        kept = condition in (call(">=", N, 1), *(process.horizon if process else ()))
        if not kept and is_empty(replace(domain, conditions=(*rest, negation(condition)))):
            conditions = rest
    return replace(domain, conditions=tuple(conditions))


def _recurrence(claim: Claim) -> Expr | None:
    """How the quantity moves from n to n + 1 at a generic point, if the drift can be taken."""
    with suppress(*_GIVING_UP):
        sequent = goal(claim)
        later, process = at(sequent.claim, N + 1), sequent.setting.process

        def job(scope: Scope) -> Expr:
            scope.steps_above_base(process, scope.norm(N))
            return tidy(scope, scope.norm(later))

        if process is not None and means_in(later) and not readings(later):
            setting = (
                sequent.setting.given(*(at(c, N + 1) for c in claim.process.horizon))
                if claim.process
                else sequent.setting
            )
            right, taken = generically(setting, Work(BUDGET // 10), job)
            equation = public(call("=", later, right), process)
            conditions = [both_sides(c) for c in taken]
            return call("or", *map(negation, conditions), equation) if conditions else equation
    return None


def limit_value(
    formula: Expr, point: Point, process: Process | None, work: Work | None = None
) -> Value:
    """The value of a limit or an infinite sum at a rational point, as the kernel proves it."""
    values = {
        word: as_formula(point[word])
        for word in point
        if word in formula.free or (process and word in process.parameters)
    }
    if any(value.free for value in values.values()):
        raise Unevaluated("a limit is taken at numbers, not at symbolic parameters")
    if process is not None and any(x.op in ("P", "E", "Var", "Cov") for x in walk(formula)):
        formula = explicit(formula, process.term, process.term)
    closed = substitute(formula, values)
    derived = derive(Claim(closed, closed, None, Domain((), frozenset(), ())), work)
    if not derived.cases:
        raise Unevaluated(derived.reason)
    return evaluate(derived.cases[0].formula)
