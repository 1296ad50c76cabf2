"""The search for a witness beyond the scan, steered by a failed proof, and its replay."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

from flint import arb, ctx

from urnproof.exact.claims import Claim
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import InternalError, Undefined, Unevaluated
from urnproof.exact.formula import (
    ONE,
    ZERO,
    Expr,
    N,
    call,
    conjuncts,
    is_random,
    num,
    substitute,
)
from urnproof.exact.numbers import Infinity, as_formula, size
from urnproof.exact.processes import Process, Removal, Urn
from urnproof.exact.ratio import Ratio
from urnproof.proofs import infinite
from urnproof.proofs.one_block import one_block
from urnproof.proofs.points import Points, Spot
from urnproof.proofs.probe import PRECISIONS, Probe, State, Walker
from urnproof.proofs.scan import Failure, Plan, Scanner
from urnproof.proofs.search import Attempt, is_empty
from urnproof.proofs.verdict import DIVERGENT, UNDEFINED, UNEQUAL, Side, Witness

_FAR = Plan(2, 1, 10_000, 30_000, 0.005, 3, symbolic=False)
_LEAD = replace(_FAR, samples=12, symbolic=True)
_FAR_STEPS = 300_000  # for each of finding a far witness and making it smallest
_LADDER = (10, 16, 25, 40, 64, 100, 250, 1000)
_MAX_LEADS = 6
_REPLAY_EFFORT = 0.02
_LONGEST = 2_000  # bits of a value that is shown without its decimal
_GENERAL_TO = 12  # the n up to which a witness's sides are also given for all parameter values


@dataclass(frozen=True)
class Found:
    failure: Failure
    smallest: bool = True  # every smaller n was tried
    by_closed_forms: bool = False


def narrowed(claim: Claim, conditions: tuple[Expr, ...]) -> Claim:
    joined = tuple(dict.fromkeys([*claim.domain.conditions, *conditions]))
    return replace(claim, domain=replace(claim.domain, conditions=joined))


def require_probability(claim: Claim) -> None:
    """Enumerate where a weight of the rule could turn bad, so that the engine says if it does."""
    process = claim.process
    if process is None or N.value not in claim.domain.names or not is_random(claim.formula):
        return
    drawn = call(">=", call("E", call("K", N)), 0)
    for fault in _faults(process):
        suspect = narrowed(replace(claim, formula=drawn), (fault,))
        if fault.free <= set(claim.domain.names) and not is_empty(suspect.domain):
            Scanner(suspect, replace(_FAR, effort=_REPLAY_EFFORT)).scan()


def _faults(process: Process) -> Iterator[Expr]:
    """That a weight for draw n is negative, or the total 0, after one of the extreme runs."""
    rule, before = process.rule, N - 1
    if isinstance(rule, Removal):
        return
    if isinstance(rule, Urn):
        colours = range(len(rule.start))
        for drawn in colours[:4]:
            balls = [
                rule.balls(c, [before if j == drawn else ZERO for j in colours]) for c in colours
            ]
            yield call("or", *(call("<", x, 0) for x in balls), call("=", call("+", *balls), 0))
        return
    for block, blocks in ((before, ONE), (ONE, before))[: 2 if rule.labels is None else 1]:
        join, new = rule.weight(block, before, blocks), rule.weight(None, before, blocks)
        bad = call("or", call("<", join, 0), call("<", new, 0), call("=", blocks * join + new, 0))
        yield call("and", call(">=", N, 2), bad)


def _far_failure(claim: Claim, attempt: Attempt, passed: int | None) -> Found | None:
    """A failure past the scan, which found none up to n = `passed`."""
    closed = attempt.closed is not None
    cheap = replace(claim, formula=attempt.closed, process=None) if attempt.closed else claim
    leads = [lead for lead in attempt.leads if set(lead) - set(claim.domain.conditions)]
    hints = [condition for lead in leads[:_MAX_LEADS] for condition in lead]
    far = _Far(Scanner(cheap, _FAR, [claim.formula, *hints]))
    steered = (Scanner(narrowed(cheap, lead), _LEAD).scan().failure for lead in leads[:_MAX_LEADS])
    failure = next(filter(None, steered), None) or far.first_failure(abs(passed or 0))
    if failure is None:
        return None
    failure, smallest = far.smallest(failure, abs(passed or 0))
    return Found(failure, smallest, closed)


def far_witness(claim: Claim, attempt: Attempt, passed: int | None) -> tuple[Witness, bool] | None:
    """A witness past the scan, and whether every smaller n was tried."""
    if found := _far_failure(claim, attempt, passed):
        return replayed(claim, found), found.smallest
    if (single := one_block(claim)) and (found := _far_failure(single[0], Attempt(None), passed)):
        witness = replayed(single[0], found)
        outcome = single[1](int(found.failure.spot["n"]))
        return replace(witness, link=claim.statement, outcomes=(outcome,)), False
    return None


class _Far:
    """Single values of n, each at a few of its points."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner, self.points, self.probe = scanner, scanner.points, scanner.probe
        self.settled = True

    def _at(self, size: int) -> Failure | None:
        self.probe.allowed = self.probe.spent + _FAR.hard_steps + 20 * min(abs(size), 10_000)
        result = self.scanner.round(size, 2)
        self.settled = not (result.too_much or result.doubt)
        return result.failure

    def first_failure(self, passed: int) -> Failure | None:
        if not self.points.integers:
            return None
        marks = {mark + step for mark in self.points.landmarks({}) for step in (0, 1, 2, -1)}
        for sizes, share in ((marks, 1), ({*_LADDER, *(-x for x in _LADDER)}, 0.15)):
            end = self.probe.spent + share * _FAR_STEPS
            for value in sorted((x for x in sizes if abs(x) > passed), key=lambda x: (abs(x), -x)):
                if failure := self._at(value):
                    return failure
                if self.probe.spent > end or (sizes is not marks and not self.settled):
                    break
        return None

    def smallest(self, failure: Failure, passed: int) -> tuple[Failure, bool]:
        """Bisect, as if it failed from some n on. Then try each n below, as the budget allows."""
        if not self.points.integers:
            return failure, True
        word, end = self.points.integers[0], self.probe.spent + _FAR_STEPS
        sign, high = -1 if failure.spot[word] < 0 else 1, abs(failure.spot[word])
        low, middle = passed, high - 1
        while low < middle and self.probe.spent < end:
            if smaller := self._at(sign * middle):
                failure, high = smaller, middle
            else:
                low = middle
            middle = (low + high) // 2
        complete = True
        for value in self.points.sizes():
            if value is None or abs(value) >= high:
                break
            if self.probe.spent > end or not complete:
                return failure, False
            if abs(value) > passed:
                if smaller := self._at(value):
                    return smaller, True
                self.probe.spent += 30
                complete = self.settled
        return failure, complete


def replayed(claim: Claim, found: Found) -> Witness:
    """The witness, once a fresh evaluation of the claim itself has failed at the same spot."""
    failure, points = found.failure, Points(claim.domain)
    whole = {word: failure.spot[word] for word in points.integers}
    generic = points.generic(whole)
    walker = Walker(claim.process, infinite.confirmed, _REPLAY_EFFORT)
    walker.vanishing = failure.pole
    walker.allowed = 2 * _FAR_STEPS if found.by_closed_forms else float("inf")
    again = walker.finding(claim.formula, failure.spot if failure.pole is None else generic or {})
    route = "the exhaustive walk" if walker.walked and not walker.lumped else "a fresh evaluation"
    if again.state in (State.TOO_MUCH, State.OPEN) and found.by_closed_forms:
        again, route = failure.finding, "closed forms, since it is too far to enumerate"
    elif again.state is not State.FAILS or not all(map(_same, again.sides, failure.finding.sides)):
        raise InternalError(f"a witness against {claim.statement} did not replay: {failure.spot}")
    link = again.link or claim.formula
    links, stated = conjuncts(claim.formula), conjuncts(claim.statement)
    general = _general(claim, again, generic) if abs(whole.get("n", 0)) <= _GENERAL_TO else {}
    formulas = (None, None) if link.op == "exchangeable" else link.args
    left, right = (
        replace(_side(value, formula, failure.spot), general=general.get(position))
        for position, (value, formula) in enumerate(zip(again.sides, formulas, strict=True))
    )
    kinds = set(map(type, again.sides))
    reason = UNDEFINED if Undefined in kinds else DIVERGENT if Infinity in kinds else UNEQUAL
    shown = stated[links.index(link)] if link in links and len(links) == len(stated) else link
    return Witness(reason, failure.spot, left, right, shown, again.outcomes, route)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Unevaluated | arb) or isinstance(b, Unevaluated | arb):
        return True
    return isinstance(b, Undefined) if isinstance(a, Undefined) else bool(a == b)


def _general(claim: Claim, found: Any, generic: Spot | None) -> dict[int, Expr]:
    """Each side at the witness's n and outcome, as a function of the parameters."""
    values: list[Any] = []
    if generic is not None and claim.formula.ops.isdisjoint(("lim", "oo")):
        probe = Probe(claim.process, infinite.certified, _FAR.effort / 10)
        probe.allowed = _FAR.hard_steps
        with suppress(Exception):  # this only adorns a witness that is already certain
            values = _sides_at(probe, claim.formula, found, generic)
    return {j: x.formula() for j, x in enumerate(values) if type(x) is Ratio and size(x) < _LONGEST}


def _sides_at(probe: Probe, formula: Expr, found: Any, point: Spot) -> list[Any]:
    if formula.op == "exchangeable":
        symbolic = probe.finding(formula, point)
        return list(symbolic.sides) if symbolic.outcomes == found.outcomes else []
    cases = (at for named, at in probe.cases(formula, point) if named == dict(found.outcomes))
    return [probe.side(arg, at) for at in islice(cases, 1) for arg in found.link.args]


def _side(value: Any, formula: Expr | None, spot: Spot) -> Side:
    if isinstance(value, Undefined):
        return Side()
    if isinstance(value, tuple):
        return Side(_listed(value))
    if isinstance(value, Infinity):
        return Side(as_formula(value))
    if isinstance(value, int | Fraction):
        return Side(num(value), decimal_text(value) if size(value) > _LONGEST else None)
    values = {word: x if isinstance(x, Expr) else num(x) for word, x in spot.items()}
    source = value.formula() if isinstance(value, Ratio) else formula
    exact = None if source is None else substitute(source, values)
    if not isinstance(value, arb):
        return Side(exact)
    if exact is not None and (is_random(exact) or "lim" in exact.ops):
        exact = None  # that is the question, and not its answer
    with ctx.workprec(PRECISIONS[0]), suppress(Unevaluated):
        return Side(exact, decimal_text(value))
    return Side(exact)


def _listed(outcome: Any) -> Expr:
    return call("list", *map(_listed, outcome)) if isinstance(outcome, tuple) else num(outcome)
