"""Find the closed form of a quantity, case by case, and prove it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from urnproof.enumerate.wholes import in_bulk
from urnproof.exact.claims import Claim, Domain
from urnproof.exact.errors import Unevaluated
from urnproof.exact.evaluate import Point, evaluate, holds
from urnproof.exact.formula import ONE, ZERO, Expr, N, call, rewrite, substitute, walk
from urnproof.exact.numbers import Value, as_formula
from urnproof.exact.processes import Process
from urnproof.proofs.kernel.goal import explicit, goal
from urnproof.proofs.kernel.moves import Invalid
from urnproof.proofs.kernel.rules import Theorem
from urnproof.proofs.kernel.scope import Scope, negation
from urnproof.proofs.kernel.setting import Sequent, Stuck, Work, readings
from urnproof.proofs.search.attempts import BUDGET, GIVING_UP, Attempt, attempted, is_empty, why
from urnproof.proofs.search.generic import exclusions, generically, means_in
from urnproof.proofs.search.prover import Prover, as_blocks, named_counts
from urnproof.proofs.search.recurrences import at
from urnproof.proofs.search.tidy import both_sides, public, tidy

_MAX_CASES = 8


@dataclass(frozen=True)
class Case:
    theorem: Theorem

    @property
    def claim(self) -> Claim:
        return self.theorem.claim

    @property
    def formula(self) -> Expr:
        return self.claim.formula.args[1]


@dataclass(frozen=True)
class Derived:
    cases: tuple[Case, ...]
    recurrence: Expr | None = None
    reason: str = ""  # why there are no cases, or why some are missing


@in_bulk()
def derive(claim: Claim, work: Work | None = None) -> Derived:
    """A proved closed form for the claim's quantity, the general case first."""
    prover, reason = Prover(work or Work(BUDGET)), ""
    cases: list[Case] = []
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
        except GIVING_UP as error:
            where = f" where {', '.join(map(str, conditions))}" if conditions else ""
            plain = isinstance(error, Stuck) and not isinstance(error, Invalid)
            reason = f"no closed form was found{where}{'' if plain else f': {why(error)}'}"
    cases.sort(key=lambda case: "oo" in case.formula.ops)
    return Derived(tuple(cases), None if cases else _recurrence(claim), reason)


def _narrower(claim: Claim, conditions: Sequence[Expr]) -> Claim:
    domain = replace(claim.domain, conditions=(*claim.domain.conditions, *conditions))
    return replace(claim, domain=domain)


def _equated(quantity: Claim, formula: Expr) -> Claim:
    read, meant = (call("=", side, formula) for side in (quantity.statement, quantity.formula))
    return replace(quantity, statement=read, formula=meant)


def _derive_case(prover: Prover, claim: Claim, special: bool) -> tuple[Case, list[Expr]]:
    """The formula at the generic points of the domain, and the conditions that it needs."""
    sequent = goal(claim)
    counts = named_counts(sequent.setting)
    hidden = frozenset(counts)
    try:
        raw, taken = _value(prover, as_blocks(sequent)[0], hidden)
    except Stuck:
        raw, taken = _value(prover, sequent, hidden)
    formula = substitute(public(raw, sequent.setting.process), counts)
    needed = [both_sides(c) for c in taken if not readings(c) and "under" not in c.ops]
    poles = [] if "oo" in raw.ops else exclusions(sequent.setting, prover.work, raw, hidden)
    poles = [both_sides(c) for c in poles]

    def proved(conditions: list[Expr]) -> Attempt:
        return attempted(prover, _equated(_narrower(claim, conditions), formula))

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
    found = attempt.theorem.claim
    domain = _merged(found.domain, claim.process) if needed or special else found.domain
    plainer = _equated(replace(claim, domain=domain), rewrite(formula, _as_harmonic))
    theorem = (plainer != found and attempted(prover, plainer).theorem) or attempt.theorem
    return Case(theorem), needed


def _value(
    prover: Prover, sequent: Sequent, hidden: frozenset[str], depth: int = 4
) -> tuple[Expr, tuple[Expr, ...]]:
    """A case on a count that is given is random, so it goes in the formula and not its domain."""
    raw, taken = prover.value_of(sequent)
    split = next((c for c in taken if c.free & hidden), None)
    if split is None:
        return raw, taken
    if not depth:
        raise Stuck("there are too many special cases")
    (a, first), (b, second) = (
        _value(prover, sequent.given(c), hidden, depth - 1) for c in (split, negation(split))
    )
    return a if a == b else call("if", both_sides(split), a, b), (*dict.fromkeys(first + second),)


def _as_harmonic(node: Expr) -> Expr | None:
    """The sum of 1/(j + 1) from 0 to n - 1 is harmonic(n)."""
    if node.op == "sum" and node.args[2:] == (ZERO, N - 1):
        term, j = node.args[:2]
        for order in range(1, 5):
            if term == ONE / (j + 1 if order == 1 else (j + 1) ** order):
                return call("harmonic", N, *[order] * (order > 1))
    return None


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
    with suppress(*GIVING_UP):
        sequent = goal(claim)
        later, process = at(sequent.claim, N + 1), sequent.setting.process

        def job(scope: Scope) -> Expr:
            scope.steps_above_base(process, scope.norm(N))
            return tidy(scope, scope.norm(later))

        random = readings(later) or named_counts(sequent.setting)
        if process is not None and means_in(later) and not random:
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
    for case in derived.cases:  # the kernel may have split on the sign of a constant
        if all(map(holds, case.claim.domain.conditions)):
            return evaluate(case.formula)
    raise Unevaluated(derived.reason or f"no closed form was found for {closed}")
