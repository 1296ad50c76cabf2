"""From a claim to its verdict. The kernel's proof and the cross-check must meet."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from urnproof.exact.claims import Claim, require_statement
from urnproof.exact.errors import InputError, InternalError, Unevaluated
from urnproof.exact.evaluate import holds
from urnproof.exact.formula import Expr, N, call, name, substitute
from urnproof.exact.sorts import NUMBER, sort
from urnproof.proofs.kernel.rules import Asymmetry, Theorem
from urnproof.proofs.points import Points, Spot
from urnproof.proofs.scan import CROSS_CHECK, SEARCH, Scanned, Scanner, at_spot, place, plan_for
from urnproof.proofs.search import BUDGET, Attempt, derive, is_empty, prove
from urnproof.proofs.verdict import (
    CHECKED,
    PROVED,
    REFUTED,
    UNDECIDED,
    UNEQUAL,
    Coverage,
    Derivation,
    Side,
    Verdict,
    Witness,
)
from urnproof.proofs.witness import Found, far_witness, narrowed, replayed, require_probability

_NO_POINT = "no point of the domain was found, so it may be empty"
_UNMADE = "a condition has probability 0 at every point tried, so no claim is made there"
MAX_UP_TO = 1_000
_SHORT_SEARCH = 1_500  # steps
_SYMMETRY_DRAWS = 4  # `not exchangeable` is tried at the parameter values that allow so many


def check_claim(
    claim: Claim, *, up_to: int | None = None, using: Sequence[Theorem] = (), repair: bool = True
) -> Verdict:
    """The verdict. `up_to` is the last n of the cross-check, and `using` are earlier theorems."""
    require_statement(claim)
    if up_to is not None and not 1 <= up_to <= MAX_UP_TO:
        raise InputError(f"up_to must be at least 1, and at most {MAX_UP_TO:,}")
    if not _has_point(claim):
        return Verdict(UNDECIDED, claim, reason=_NO_POINT)
    # Enumeration goes first where it is exact: a claim that it fails is worth only a short search.
    exact = claim.formula.op != "not" and claim.formula.ops.isdisjoint(("lim", "oo"))
    scanned = Scanner(claim, plan_for(CROSS_CHECK, up_to)).scan() if exact else None
    attempt = prove(claim, using, _SHORT_SEARCH if scanned and scanned.failure else BUDGET)
    if attempt.theorem is None:
        require_probability(claim)
    if claim.formula.op == "not":
        return _asymmetry(claim, attempt, up_to)
    if attempt.theorem is not None:
        return _cross_checked(attempt.theorem, up_to, scanned)
    verdict = _searched(claim, attempt, up_to)
    if repair and verdict.witness is not None and claim.formula.op != "exchangeable":
        from urnproof.proofs.repair import repaired

        return replace(verdict, correction=repaired(claim, verdict.witness))
    return verdict


def derive_claim(claim: Claim) -> Derivation:
    """A proved closed form for the claim's quantity, each case cross-checked by enumeration."""
    if sort(claim.formula) != NUMBER:
        raise InputError(f"{claim.statement} is not a quantity: derive takes one such as Var(K)")
    if not _has_point(claim):
        return Derivation(UNDECIDED, claim, (), reason=_NO_POINT)
    derived = derive(claim)
    verdicts = [_cross_checked(case.theorem, None) for case in derived.cases]
    if first := next((verdict for verdict in verdicts if verdict.verdict == PROVED), None):
        cases = tuple(c for c, v in zip(derived.cases, verdicts, strict=True) if _may_occur(v))
        return Derivation(
            PROVED, claim, cases, None, derived.reason or first.reason, first.coverage
        )
    require_probability(claim)
    if derived.recurrence is not None:
        _cross_check_recurrence(claim, derived.recurrence)
    reason = derived.reason or next((verdict.reason for verdict in verdicts), _NO_POINT)
    return Derivation(UNDECIDED, claim, (), derived.recurrence, reason)


def _may_occur(case: Verdict) -> bool:
    """A case such as x^2 = 2 has no rational point, and still belongs to the answer."""
    with suppress(Unevaluated):
        if not all(holds(c) for c in case.claim.domain.conditions if not c.free):
            return False
    return case.verdict == PROVED or case.reason == _NO_POINT


def _cross_check_recurrence(claim: Claim, recurrence: Expr) -> None:
    *exceptions, equation = recurrence.args if recurrence.op == "or" else (recurrence,)
    later = claim.process.horizon if claim.process else ()
    conditions = [
        *(call("not", x) for x in exceptions),
        *(substitute(c, {"n": N + 1}) for c in later),
    ]
    stated = narrowed(replace(claim, statement=equation, formula=equation), tuple(conditions))
    if equation.free <= set(claim.domain.names):
        _require_agreement(stated, Scanner(stated, CROSS_CHECK).scan())


def _has_point(claim: Claim) -> bool:
    if list(islice(Points(claim.domain).sizes(), 1)):
        return True
    if is_empty(claim.domain):
        raise InputError(f"the domain is empty: nothing meets {claim.domain}")
    return False


def _require_agreement(claim: Claim, scanned: Scanned) -> None:
    if scanned.failure is not None:
        where = place(scanned.failure.spot)
        raise InternalError(f"{where}the cross-check contradicts the proof of {claim.statement}")


def _cross_checked(theorem: Theorem, up_to: int | None, scanned: Scanned | None = None) -> Verdict:
    claim = theorem.claim
    try:
        scanned = scanned or Scanner(claim, plan_for(CROSS_CHECK, up_to)).scan()
    except InputError as error:
        raise InternalError(f"{claim.statement} has a proof, but {error}") from None
    _require_agreement(claim, scanned)
    obstacle = scanned.doubt or scanned.too_much
    if scanned.coverage is None and not obstacle:
        return Verdict(UNDECIDED, claim, reason=_UNMADE if scanned.found_points else _NO_POINT)
    short = scanned.coverage is None or (up_to is not None and obstacle)
    remark = f"the cross-check stopped short: {obstacle}" if short else ""
    remark = _UNMADE if scanned.coverage is None and scanned.unmade else remark
    return Verdict(PROVED, claim, theorem=theorem, reason=remark, coverage=scanned.coverage)


def _searched(claim: Claim, attempt: Attempt, up_to: int | None) -> Verdict:
    scanned = Scanner(claim, plan_for(SEARCH, up_to)).scan()
    near = scanned.failure and (replayed(claim, Found(scanned.failure)), True)
    if found := near or far_witness(claim, attempt, scanned.last):
        return Verdict(REFUTED, claim, found[0], reason=_remark(claim, smallest=found[1]))
    if scanned.coverage is None or scanned.doubt:
        obstacle = scanned.doubt or scanned.too_much or _UNMADE
        return Verdict(UNDECIDED, claim, reason=f"{obstacle}; and no proof: {attempt.reason}")
    short = f". The check stopped short: {scanned.too_much}" if up_to and scanned.too_much else ""
    return Verdict(CHECKED, claim, reason=attempt.reason + short, coverage=scanned.coverage)


def _remark(claim: Claim, *, smallest: bool) -> str:
    unlabelled = claim.process is not None and claim.process.labels is None
    if unlabelled and claim.formula == call("exchangeable", call("sequence", N)):
        return (
            "labels in order of appearance are never exchangeable: "
            "exchangeable(partition) claims it of the set partition"
        )
    return "" if smallest else "it may fail sooner: not every smaller value was tried"


def _asymmetry(claim: Claim, attempt: Attempt, up_to: int | None) -> Verdict:
    """`not exchangeable`: at each parameter value, some n breaks the symmetry."""
    theorem = attempt.theorem
    claim = theorem.claim if theorem else claim
    symmetry = replace(claim, formula=claim.formula.args[0], statement=claim.formula.args[0])
    step = theorem.proof[-1].step if theorem else None
    draws = len(step.first) if isinstance(step, Asymmetry) else _SYMMETRY_DRAWS
    plan = replace(plan_for(SEARCH, None if theorem else up_to), symbolic=False, steps=5_000)
    settings = _settings(symmetry, draws)[: CROSS_CHECK.samples if theorem else SEARCH.samples]
    witnesses: list[Witness] = []
    for setting in settings:
        fixed = narrowed(symmetry, tuple(call("=", name(w), x) for w, x in setting.items()))
        scanned = Scanner(fixed, plan).scan()
        if scanned.failure is not None:
            witnesses += [] if witnesses else [replayed(symmetry, Found(scanned.failure))]
        elif theorem and (scanned.last or 0) >= draws:
            raise InternalError(f"{place(setting)}enumeration finds no failure of exchangeability")
        elif not theorem and any(prove(x).theorem for x in (at_spot(symmetry, setting), symmetry)):
            sides = Side(symmetry.formula), Side(claim.formula)
            witness = Witness(UNEQUAL, setting, *sides, claim.formula, (), "enumeration")
            return Verdict(REFUTED, claim, witness, reason="there it is proved to be exchangeable")
        elif not theorem:
            reason = f"{place(setting)}no failure of exchangeability was found, and no proof of it"
            return Verdict(UNDECIDED, claim, reason=reason)
    evidence = next(iter(witnesses), None)
    coverage = Coverage(len(settings), sampled=tuple(w for w in claim.domain.names if w != "n"))
    if theorem:
        return Verdict(PROVED, claim, evidence, theorem, coverage=coverage if evidence else None)
    return Verdict(CHECKED, claim, evidence, reason=attempt.reason, coverage=coverage)


def _settings(symmetry: Claim, draws: int) -> list[Spot]:
    """Values of the parameters at which so many draws can be made, or as many as may be."""
    scanner = Scanner(symmetry, SEARCH)
    sizes = list(islice(scanner.points.sizes(), draws))
    size = next((x for x in sizes if x is not None and x >= draws), sizes[-1])
    wholes = [*scanner.points.at(size, 2)]
    process, conditions = symmetry.process, symmetry.domain.conditions
    ends = {word for c in process.horizon for word in c.free - {"n"}} if process else set()
    if process and any(
        c.free & ends for c in conditions if c not in process.horizon + process.domain
    ):
        wholes[:0] = scanner.points.at(sizes[0], 2)  # a stated range is claimed whole
    spots = [spot for whole in wholes for spot in scanner.telling(whole)]
    return [{word: x for word, x in spot.items() if word != "n"} for spot in spots]
