"""The sequent that a claim asserts."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import combinations

from urnproof.exact.claims import Claim
from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    OUTCOMES,
    STATISTICS,
    Expr,
    N,
    call,
    conjuncts,
    fresh,
    is_conditional,
    names_in,
    num,
    substitute,
)
from urnproof.exact.sorts import CONDITION, sort
from urnproof.proofs.kernel.scope import within
from urnproof.proofs.kernel.setting import Sequent, Setting, Stuck, Work, readings


def explicit(formula: Expr, process: Expr | None, history: Expr | None) -> Expr:
    """Put each P, E, Var and Cov directly under its process, so that binders see its parameters."""
    if formula.op == "under":
        return explicit(formula.args[1], formula.args[0], history)
    if formula.op in MOMENTS and process is not None:
        return call(
            "under", process, formula.with_args(explicit(a, process, process) for a in formula.args)
        )
    if formula.op in STATISTICS + OUTCOMES and process != history:
        raise Stuck(f"{formula} is under another process, but in none of its means")
    return formula.with_args(explicit(arg, process, history) for arg in formula.args)


def goal(claim: Claim) -> Sequent:
    process, domain = claim.process.term if claim.process else None, claim.domain
    setting = Setting(domain.names, domain.integers, (), process).given(*domain.conditions)
    taken = {*domain.names, *names_in(claim.formula)}

    def conditioned(formula: Expr) -> Expr:
        """No claim is made where a condition that is always evaluated has probability 0."""
        nonlocal setting
        if formula.op in (*BINDERS, "if"):
            return formula
        if formula.op != "under":
            return formula.with_args(map(conditioned, formula.args))
        own, moment = formula.args
        if not is_conditional(moment):
            return formula
        *bodies, given = moment.args
        if given.op in ("K", "Z", "N", "X") and own == process:  # name the value that it has
            value = fresh("k", taken | set(setting.names))
            given = call("=", given, value)
            setting = setting.binding(value.value).given(given)
        if sort(given) == CONDITION:
            setting = setting.given(call(">", call("under", own, call("P", given)), 0))
        return call("under", own, moment.with_args([*bodies, given]))

    formula = conditioned(explicit(claim.formula, process, process))
    return Sequent(setting, formula)


def almost_surely(sequent: Sequent) -> Sequent:
    """A claim that gives no whole law is made only of the histories that can occur."""
    if "under" in sequent.claim.ops or sequent.setting.process is None:
        raise Stuck("the claim is about more than the history")
    chance = call("under", sequent.setting.process, call("P", sequent.claim))
    return Sequent(sequent.setting, call("=", chance, 1))


def narrowed(claim: Claim, draws: int, work: Work) -> Claim:
    """A parameter that ends the process, if it has no stated range, must let the failure come."""
    if claim.process is None:
        raise Stuck("exchangeability needs a process")
    reach = [substitute(condition, {"n": num(draws)}) for condition in claim.process.horizon]
    implied = (*claim.process.domain, *claim.process.horizon)
    stated = {word for c in claim.domain.conditions if c not in implied for word in c.free}
    added = (c for c in reach if c.free and c.free.isdisjoint(stated))
    conditions = tuple(dict.fromkeys([*claim.domain.conditions, *added]))
    claim = replace(claim, domain=replace(claim.domain, conditions=conditions))
    at = goal(claim).setting.given(call("=", N, draws))
    if within(at, work, lambda scope: scope.empty):
        raise Stuck(f"the domain does not reach n = {draws}")
    return claim


def unequal_orders(sequent: Sequent, first: tuple[int, ...], second: tuple[int, ...]) -> Sequent:
    """That n may be the length of two sequences, and that they break exchangeability."""
    setting, claim = sequent.setting, sequent.claim
    kinds = {call("not", call("exchangeable", call(o, N))): o for o in ("sequence", "partition")}
    if claim not in kinds or setting.process is None:
        raise Stuck(f"{claim} does not deny exchangeability")
    events = []
    if kinds[claim] == "sequence":
        same = sorted(first) == sorted(second)
        events = [[call("=", call("X", t), x) for t, x in enumerate(s, 1)] for s in (first, second)]
    else:
        same = sorted(Counter(first).values()) == sorted(Counter(second).values())
        for s in (first, second):
            pairs = combinations(enumerate(s, 1), 2)
            events.append(
                [
                    call("=" if x == y else "!=", call("X", t), call("X", u))
                    for (t, x), (u, y) in pairs
                ]
            )
    if not same:
        raise Stuck("the two outcomes are not orders of the same draws")
    on_n = [c for a in setting.assumptions for c in conjuncts(a) if "n" in c.free]
    reached = [substitute(c, {"n": num(len(first))}) for c in on_n]
    chances = [call("under", setting.process, call("P", call("and", *event))) for event in events]
    others = tuple(c for c in setting.assumptions if c not in on_n and not readings(c))
    return Sequent(
        replace(setting, assumptions=others), call("and", *reached, call("!=", *chances))
    )
