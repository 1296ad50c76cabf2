"""Normal forms of P, E, Var and Cov. Each stands under the process that it belongs to.

A mean is linear, so it is a combination of means of monomials in the statistics, which are the
generators. One at time t + 1 is shifted to time t by the tower rule and the drift.
"""

from __future__ import annotations

from itertools import product

from urnproof.exact.formula import ONE, OUTCOMES, Expr, call, indicator, time_of
from urnproof.exact.processes import Urn, build
from urnproof.exact.ratio import Ratio
from urnproof.exact.sorts import CONDITION, sort
from urnproof.proofs.kernel.blocks import rule_of, symmetric
from urnproof.proofs.kernel.fixed import tabulated
from urnproof.proofs.kernel.functions import small
from urnproof.proofs.kernel.moves import drift, require_probability
from urnproof.proofs.kernel.pieces import Piece, monomials, pieces
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, negation, rule, within
from urnproof.proofs.kernel.setting import Split, Stuck, readings, times
from urnproof.proofs.kernel.signs import ANY, NONNEGATIVE, POSITIVE, Signs

_MAX_STEPS = 12  # draws that are followed one by one
Term = tuple[Expr, Expr, Signs]  # a coefficient, a monomial in the statistics, and its signs


def mean_of(process: Expr, body: Expr, *given: Expr) -> Expr:
    return call("under", process, call("E", body, *given))


@rule("under")
def _moment(scope: Scope, formula: Expr) -> Ratio:
    process, moment = formula.args
    op, args = moment.op, moment.args
    for value in process.args:
        if value.ops.isdisjoint(("list", "size", "items", "blocks")):
            scope.norm(value)
    # A binder may give a parameter any value, and the claim's domain says nothing of those.
    for condition in build(process).domain:
        if condition not in scope.setting.assumptions and not scope.decide(condition):
            raise Stuck(f"{process} is used where it is not true that {condition}")
    if op in ("Var", "Cov"):
        f, g, *given = (args[0], *args) if op == "Var" else args
        means = [mean_of(process, body, *given) for body in (f * g, f, g)]
        return scope.norm(means[0] - means[1] * means[2])
    if op not in ("P", "E"):
        raise Stuck(f"the kernel has no rule for {formula}")
    body, *given = args
    if op == "P" and body.op in OUTCOMES:
        return _outcome_probability(scope, process, body, given)
    body = indicator(body) if op == "P" else body
    if not given:
        return _mean(scope, process, body)
    if given[0].op in OUTCOMES:
        return _given_outcome(scope, process, body, given[0])
    if sort(given[0]) != CONDITION:
        raise Stuck(f"the kernel cannot condition on {given[0]} here")
    chance = call("under", process, call("P", given[0]))
    return scope.norm(mean_of(process, call("if", given[0], body, 0)) / chance)


def determines(scope: Scope, outcome: Expr, formula: Expr, *, later: bool = False) -> bool:
    """Whether an outcome fixes the formula or, if `later`, its law under the draws to come."""
    process, t = scope.setting.process, time_of(outcome)
    labels = build(process).labels if process else None
    if outcome.op == "sequence" or (outcome.op == "partition" and labels is None):
        return later or all(scope.proves(call("<=", time, t)) for time in times(formula))
    for reading in readings(formula):
        past = 1 if reading.op == "X" else 0  # the sizes do not tell which draw was which
        if reading.op in ("sequence", "partition") or (past and not later):
            return False
        if not scope.proves(call(">=" if later else "=", time_of(reading), t + past)):
            return False
    if outcome.op == "sizes":
        return True
    return symmetric(formula, labels) and not (later and isinstance(rule_of(process), Urn))


def _outcome_probability(scope: Scope, process: Expr, outcome: Expr, given: list[Expr]) -> Ratio:
    t = scope.integer(time_of(outcome))
    scope.require(t, NONNEGATIVE, "the time")
    require_probability(scope, process, t)
    whole = call("under", process, call("P", call(outcome.op, scope.tree(t))))
    if not given:
        return scope.generator(whole, NONNEGATIVE)
    own = process == scope.setting.process
    if not (own and sort(given[0]) == CONDITION and determines(scope, outcome, given[0])):
        raise Stuck(f"{outcome} does not determine {given[0]}")
    whole = call("under", process, call("P", outcome))
    return scope.norm(call("if", given[0], whole, 0) / call("under", process, call("P", given[0])))


def _terms(scope: Scope, process: Expr, body: Expr) -> list[Term]:
    """The body as a combination of monomials, at every history of the process."""
    for time in times(body):
        require_probability(scope, process, scope.integer(time))
    setting = scope.setting.with_history_of(process)
    if (setting, body) not in scope.work.known:
        scope.work.known[setting, body] = within(setting, scope.work, lambda s: _linear(s, body))
    return scope.work.known[setting, body]  # type: ignore[no-any-return]


def _linear(scope: Scope, body: Expr) -> list[Term]:
    try:
        return [term for piece in pieces(scope, body, readings) for term in _piece(scope, piece)]
    except Split as split:
        # A condition on this history means nothing to the caller, whose history is another.
        if readings(split.condition):
            raise Stuck(f"the kernel cannot follow the mean of {body} through its cases") from None
        raise


def _piece(scope: Scope, piece: Piece) -> list[Term]:
    inner, kept = scope, []
    conditions = sorted(piece[0], key=lambda c: (c.op != "=", "K" not in c.ops, str(c)))
    for position, condition in enumerate(conditions):
        gap = inner.gap(condition)
        if not inner.depending(gap, None):
            if not scope.decide(call(condition.op, inner.tree(gap), 0)):
                return []
        elif inner.proves(negation(condition)):
            return []
        elif not inner.proves(condition):
            if condition.op != "=" and inner.is_integer(gap):
                # [g >= 0] = [g = 0] + [g >= 1], which brings thresholds together.
                gap -= condition.op == ">"
                condition = call(">=", inner.tree(gap), 0)
                if inner.steps_above_base("threshold", gap):
                    others = (*conditions[:position], *conditions[position + 1 :])
                    parts = call("=", inner.tree(gap), 0), call(">=", inner.tree(gap - 1), 0)
                    return [t for c in parts for t in _piece(scope, ((*others, c), piece[1]))]
            narrower = inner.given(condition)
            kept.append(_as_value(inner, narrower, condition) if condition.op == "=" else condition)
            inner = narrower
    if inner.empty:
        return []
    value, found = inner.norm(piece[1]), []
    for coefficient, part in monomials(value, inner.depending(value, None)):
        tree, signs = inner.tree(part), inner.signs(part) | ({0} if kept else set())
        event = call("and", *kept) if kept[1:] else kept[0] if kept else None
        found.append(
            (inner.tree(coefficient), call("if", event, tree, 0) if event else tree, signs)
        )
    return found


def _as_value(scope: Scope, narrower: Scope, equation: Expr) -> Expr:
    """The same equation as statistic = value, if it can be: closed forms are stated so."""
    gap = scope.gap(equation)
    solved = [count for count in narrower.solved if count not in scope.solved]
    for count, side in product((*solved[:1], *readings(equation)), (1, -1)):
        value = scope.tree(scope.norm(count) + gap * side)
        if readings(count) and count not in readings(value):
            return call("=", count, value)
    return equation


def _latest(scope: Scope, formula: Expr) -> Ratio:
    latest, *others = map(scope.norm, times(formula))
    for other in others:
        latest = latest if scope.test(latest - other, NONNEGATIVE) else other
    return latest


def _combined(scope: Scope, terms: list[Term]) -> list[tuple[Ratio, Expr, Signs]]:
    sums: dict[Expr, tuple[Ratio, Signs]] = {}
    for coefficient, part, signs in terms:
        sums[part] = sums.get(part, (0,))[0] + scope.norm(coefficient), signs
    return [
        (coefficient, part, signs) for part, (coefficient, signs) in sums.items() if coefficient
    ]


def _mean(scope: Scope, process: Expr, body: Expr) -> Ratio:
    result = constant(0)
    if len(times(body)) == 1 and (n := small(scope.integer(times(body)[0]))):
        require_probability(scope, process, constant(n))
        if n > 0 and (found := tabulated(scope, process, body, n)) is not None:
            return found
    for coefficient, part, signs in _combined(scope, _terms(scope, process, body)):
        if not times(part):
            result += coefficient * scope.norm(part)
            continue
        if (closed := scope.rewritten(mean_of(process, part))) is not None:
            result += coefficient * closed
            continue
        t = _latest(scope, part)
        near = any(small(t - scope.norm(time), _MAX_STEPS) for time in times(part))
        last_draw = any(r.op == "X" and scope.norm(time_of(r)) == t for r in readings(part))
        if (
            small(t, _MAX_STEPS)
            or near
            or last_draw
            or 0 < scope.steps_above_base(process, t) <= _MAX_STEPS
        ):
            history = call("sequence", scope.tree(t - 1))
            result += coefficient * scope.norm(mean_of(process, mean_of(process, part, history)))
            continue
        known = next((s for s in (POSITIVE, NONNEGATIVE) if signs <= s), ANY)
        value = scope.generator(mean_of(process, part), known)
        if part.op == "if" and part.args[1] == ONE:
            scope.facts.add(1 - value, NONNEGATIVE)
        result += coefficient * value
    return result


def _given_outcome(scope: Scope, process: Expr, body: Expr, outcome: Expr) -> Ratio:
    """By the Markov property, the mean given an outcome that fixes it is that given the history."""
    t = scope.integer(time_of(outcome))
    scope.require(t, NONNEGATIVE, "the time")
    if process != scope.setting.process or not determines(scope, outcome, body, later=True):
        raise Stuck(f"the kernel cannot show that {outcome} determines the mean of {body}")
    require_probability(scope, process, t)
    result = constant(0)
    for coefficient, part, _ in _combined(scope, _terms(scope, process, body)):
        ahead = _latest(scope, part) - t if times(part) else constant(0)
        if not scope.test(ahead, POSITIVE):
            value = scope.norm(part)
        elif ahead == 1:
            value = drift(scope, part, scope.tree(t))
        elif (
            small(ahead, _MAX_STEPS) or 0 < scope.steps_above_base(process, t + ahead) <= _MAX_STEPS
        ):
            before = mean_of(process, part, call("sequence", scope.tree(t + ahead - 1)))
            value = scope.norm(mean_of(process, before, call("sequence", scope.tree(t))))
        else:
            value = scope.generator(mean_of(process, part, call("sequence", scope.tree(t))))
        result += coefficient * value
    return result
