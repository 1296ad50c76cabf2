"""Whole laws: the chain rule, the law of total probability, and the counting lemmas."""

from __future__ import annotations

from urnproof.exact.formula import (
    BINDERS,
    ONE,
    OUTCOMES,
    Expr,
    N,
    call,
    fresh,
    name,
    names_in,
    num,
    rewrite,
    substitute,
    time_of,
)
from urnproof.exact.processes import Blocks, Urn, build
from urnproof.proofs.kernel.blocks import between, rule_of, symmetric
from urnproof.proofs.kernel.identity import reduce
from urnproof.proofs.kernel.means import mean_of
from urnproof.proofs.kernel.moves import after, balls, require_probability, total_weight, unused
from urnproof.proofs.kernel.scope import Scope, by_cases, within
from urnproof.proofs.kernel.setting import Sequent, Stuck, Work, readings, times


def law_of(process: Expr, outcome: str) -> Expr:
    return call("under", process, call("P", call(outcome, N)))


def parts_of_law(claim: Expr) -> tuple[Expr, Expr, Expr]:
    """The process, the outcome and the formula of a claim P(outcome) = formula."""
    if claim.op == "=" and claim.args[0].op == "under":
        process, moment = claim.args[0].args
        if moment.op == "P" and len(moment.args) == 1 and moment.args[0].op in OUTCOMES:
            return process, moment.args[0], claim.args[1]
    raise Stuck(f"{claim} does not give a whole law")


def chain_rule(sequent: Sequent, work: Work) -> None:
    """P(outcome) = G, if G is right after one draw and each later draw multiplies it rightly."""
    process, outcome, formula = parts_of_law(sequent.claim)
    setting = sequent.setting.with_history_of(sequent.setting.process)
    history, own = rule_of(setting.process), rule_of(process)
    if outcome == call("sequence", N):
        fits = process == setting.process
    else:
        fits = (
            outcome == call("partition", N)
            and isinstance(history, Blocks)
            and isinstance(own, Blocks)
        )
    if not fits or "n" in process.free or not set(times(formula)) <= {N} or "X" in formula.ops:
        raise Stuck(f"the chain rule does not apply to {sequent.claim}")

    def valid(scope: Scope) -> Expr:
        scope.require(scope.integer(N), frozenset({1}), "n")
        require_probability(scope, process, scope.norm(N))
        return unused(scope, "t", formula)

    t = within(setting, work, valid)
    m, label = within(setting, work, lambda s: (unused(s, "m", formula), unused(s, "l", formula)))
    setting = setting.binding(t.value).binding(m.value).binding(label.value)
    later = substitute(formula, {"n": t + 1})
    # Cases on the counts after the draw must be cases on those before it.
    counted = [call("K", t + 1)]
    if isinstance(own, Urn):
        counted = [call("N", c + 1, t + 1) for c in range(len(own.start))]

    def check(known: list[Expr], size: Expr | None, taken: Expr, right: Expr) -> None:
        def step(scope: Scope) -> None:
            # A normal form has its products over the blocks, where a draw can be followed.
            moved = after(scope, scope.tree(scope.norm(later)), t, size, taken)
            if not reduce(scope, call("=", moved, right), [])[0].holds:
                raise Stuck("a draw does not multiply the formula by its probability")

        links = within(
            setting, work, lambda s: [call("=", x, after(s, x, t, size, taken)) for x in counted]
        )
        by_cases(setting.given(*known, *links), work, step)

    blocks = call("K", t)
    for first in (True, False):
        when = call("=", t, 0) if first else between(1, t, N - 1)
        before = ONE if first else substitute(formula, {"n": t})
        if isinstance(own, Urn):
            for c, weight in enumerate(balls(own, t), 1):
                check([when], None, num(c), before * (weight / total_weight(own, t)))
            continue
        assert isinstance(history, Blocks)
        chance = ONE if first else own.weight(None, t, blocks) / total_weight(own, t)
        if history.labels is None:
            check([when], None, blocks + 1, before * chance)
        else:
            chance = chance / (history.labels - blocks) if outcome.op == "sequence" else chance
            check([when, call("<", blocks, history.labels)], None, label, before * chance)
        if not first:
            chance = own.weight(m, t, blocks) / total_weight(own, t)
            check([when, between(1, m, t - blocks + 1)], m, label, before * chance)


def _plain(mean: Expr) -> tuple[Expr, Expr]:
    """The process and the body of a mean that has no condition."""
    if mean.op != "under" or mean.args[1].op != "E" or mean.args[1].args[1:]:
        raise Stuck(f"{mean} is not a plain mean")
    return mean.args[0], mean.args[1].args[0]


def by_value(mean: Expr, statistic: Expr) -> Expr:
    """E(f) as the sum of E(f where the statistic is k), for k from 0 to its time."""
    process, body = _plain(mean)
    if statistic.op not in ("K", "N") or "under" in statistic.ops or len(readings(statistic)) > 1:
        raise Stuck(f"{statistic} is not a count of blocks or of draws")
    k = fresh("k", mean.free | statistic.free)
    part = mean_of(process, call("if", call("=", statistic, k), body, 0))
    return call("sum", part, k, 0, time_of(statistic))


def total_probability(sequent: Sequent, statistic: Expr, work: Work) -> None:
    claim = sequent.claim
    if claim.op != "=" or claim.args[1] != by_value(claim.args[0], statistic):
        raise Stuck(f"{claim} is not the law of total probability")
    both = claim.args[0] + mean_of(claim.args[0].args[0], statistic)
    by_cases(sequent.setting, work, lambda scope: scope.norm(both))  # they are defined


def by_sizes(mean: Expr) -> Expr:
    """The mean of a sum over the blocks, as a sum over their sizes of E Z(i) times the term."""
    process, body = _plain(mean)
    if body.op != "blocksum":
        raise Stuck(f"{mean} is not the mean of a sum over the blocks")
    term, m, t = body.args
    if readings(term) or readings(t) or "under" in term.ops:
        raise Stuck(f"{term} reads more than a block's size")
    i = fresh("i", mean.free)
    return call("sum", substitute(term, {m.value: i}) * mean_of(process, call("Z", i, t)), i, 1, t)


def counted_by_size(sequent: Sequent, work: Work) -> None:
    claim = sequent.claim
    if claim.op != "=" or claim.args[1] != by_sizes(claim.args[0]):
        raise Stuck(f"{claim} does not count the blocks by their size")
    by_cases(sequent.setting, work, lambda scope: scope.gap(claim))  # both sides are defined


def by_label(mean: Expr, label: Expr) -> Expr:
    """Labels are taken at random, so a mean about one of them is its average over them all."""
    process, body = _plain(mean)
    own, each = rule_of(process), fresh("l", names_in(mean))
    if not isinstance(own, Blocks) or own.labels is None or readings(label):
        raise Stuck(f"{process} does not take labels at random")
    sizes = {r: call("N", each, time_of(r)) for r in readings(body) if r.args[0] == label}
    sizes = {r: size for r, size in sizes.items() if r.op == "N"}
    plain = body.ops.isdisjoint(("under", "X", *BINDERS))
    if not (plain and symmetric(rewrite(body, lambda x: ONE if x in sizes else None), own.labels)):
        raise Stuck(f"{body} reads more than the shape and the label {label}")
    return mean_of(process, call("sum", rewrite(body, sizes.get), each, 1, own.labels)) / own.labels


def relabelling(sequent: Sequent, label: Expr, work: Work) -> None:
    claim = sequent.claim
    if claim.op != "=" or claim.args[1] != by_label(claim.args[0], label):
        raise Stuck(f"{claim} is not an average over the labels")

    def defined(scope: Scope) -> None:
        scope.integer(label)
        if not scope.decide(between(1, label, claim.args[1].args[1])):
            raise Stuck(f"{label} is not a label")
        scope.norm(claim.args[1])

    by_cases(sequent.setting, work, defined)


def counts(process: Expr) -> dict[str, tuple[str, str, Expr]]:
    """The counting lemmas: how many of the finer outcome give each value of the coarser."""
    i, j, k = name("i"), name("j"), name("l")
    labels, size, factorial = build(process).labels, call("N", j, N), call("factorial", N)
    z = call("Z", i, N)
    classes = call("prod", call("factorial", i) ** z * call("factorial", z), i, 1, N)
    found = {"set partitions by shape": ("partition", "shape", factorial / classes)}
    if labels is not None:
        orders = call("prod", call("factorial", size), j, 1, labels)
        return {**found, "multinomial": ("sequence", "sizes", factorial / orders)}
    blocks = call("K", N)
    tail = call("sum", call("N", k, N), k, j, blocks)
    quotient = factorial / call("prod", tail * call("factorial", size - 1), j, 1, blocks)
    choices = call("prod", call("binomial", tail - 1, size - 1), j, 1, blocks)
    return {
        **found,
        "set partitions by sizes": ("partition", "sizes", quotient),
        "set partitions by sizes, block by block": ("partition", "sizes", choices),
    }
