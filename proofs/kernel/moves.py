"""One draw: what it does to the statistics, and that the rule makes it a probability."""

from __future__ import annotations

from contextlib import suppress

from urnproof.exact.formula import (
    BINDERS,
    ONE,
    Expr,
    call,
    fresh,
    indicator,
    names_in,
    num,
    rewrite,
    time_of,
    total,
    walk,
)
from urnproof.exact.processes import Blocks, Urn
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between, pinned, rule_of, sum_over_blocks
from urnproof.proofs.kernel.pieces import pieces
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, by_cases
from urnproof.proofs.kernel.setting import Setting, Stuck, instance, readings, times
from urnproof.proofs.kernel.signs import NONNEGATIVE, POSITIVE, ZERO

_FOLLOWED = {Urn: ("N", "X"), Blocks: ("K", "Z", "N", "X", "blocksum", "blockprod")}


class Invalid(Stuck):
    """The rule is not shown to be a probability."""


def unused(scope: Scope, stem: str, formula: Expr) -> Expr:
    """A name that is neither in the scope nor anywhere in the formula."""
    return fresh(stem, {*scope.setting.names, *names_in(formula)})


def after(scope: Scope, formula: Expr, t: Expr, size: Expr | None, label: Expr) -> Expr:
    """The formula in terms of time t, if draw t + 1 has this label and joins a block of this size.

    A size of None founds a block. The formula is a normal form, and reads nothing after t + 1.
    """
    own = rule_of(scope.setting.process)
    for time in times(formula):
        scope.require(scope.norm(t + 1 - time), NONNEGATIVE, "the draws to come")
    moved = {time for time in times(formula) if scope.decide(call("=", time, t + 1))}

    def update(node: Expr) -> Expr | None:
        if not readings(node):
            return node
        if node.op == "under" or (node in readings(node) and node.op not in _FOLLOWED[type(own)]):
            raise Stuck(f"the kernel cannot follow {node} through a draw")
        if node not in readings(node) or time_of(node) not in moved:
            return None
        op, first = node.op, rewrite(node.args[0], update)
        if op in ("X", "K"):
            return label if op == "X" else call(op, t) + int(size is None)
        if op == "N":
            return call(op, first, t) + indicator(call("=", label, first))
        if op == "Z":
            grown = indicator(call("=", 1 if size is None else size + 1, first))
            counted = size is not None or (isinstance(own, Blocks) and own.labels is not None)
            gone = indicator(call("=", size or 0, first)) if counted else 0
            return call(op, first, t) + grown - gone
        m = node.args[1]
        before = call(op, first, m, t)
        new = instance(first, {m.value: ONE if size is None else size + 1})
        old = None if size is None else instance(first, {m.value: size})
        if op == "blocksum":
            return before + new if old is None else before + new - old
        return before * new if old is None else before * new / old

    if any(x.op in BINDERS and x.args[1].value in t.free | label.free for x in walk(formula)):
        raise Stuck("a bound name would capture the time")
    return rewrite(formula, update)


def total_weight(own: Blocks | Urn, t: Expr) -> Expr:
    """The sum of the rule's weights after t draws (for blocks, t >= 1)."""
    if isinstance(own, Urn):
        return total(balls(own, t))
    m = fresh("m", own.join.free | t.free)
    blocks = call("K", t)
    return own.weight(None, t, blocks) + call("blocksum", own.weight(m, t, blocks), m, t)


def balls(urn: Urn, t: Expr) -> list[Expr]:
    draws = [call("N", c + 1, t) for c in range(len(urn.start))]
    return [urn.balls(c, draws) for c in range(len(urn.start))]


def drift(scope: Scope, formula: Expr, t: Expr) -> Ratio:
    """The mean of a formula given the history up to t, by the rule for draw t + 1."""
    own = rule_of(scope.setting.process)
    if isinstance(own, Urn):
        colours = enumerate(balls(own, t), 1)
        moves = (w * after(scope, formula, t, None, num(c)) for c, w in colours)
        return scope.norm(total(moves) / total_weight(own, t))
    blocks, m, label = call("K", t), unused(scope, "m", formula), unused(scope, "l", formula)
    first = scope.decide(call("=", t, 0))
    new = ONE if first else own.weight(None, t, blocks)
    if own.labels is None:
        result = scope.norm(new * after(scope, formula, t, None, blocks + 1))
    else:
        founded = after(scope, formula, t, None, label)
        result = _over_unused_labels(scope, new, founded, label, own.labels, t)
    if first:
        return result
    joined = own.weight(m, t, blocks) * after(scope, formula, t, m, label)
    result += sum_over_blocks(scope, joined, m, label, t)
    return scope.divide(result, scope.norm(total_weight(own, t)))


def _over_unused_labels(
    scope: Scope, weight: Expr, h: Expr, label: Expr, labels: Expr, t: Expr
) -> Ratio:
    """The sum of h over the unused labels, which share the weight equally."""
    left = labels - call("K", t)
    some = scope.given(call(">", left, 0))
    if some.empty:
        return constant(0)
    share = some.tree(some.norm(weight / left))
    inner = scope.given(between(1, label, labels), binding=label)
    if call("N", label, t) in readings(h):
        inner = inner.given(call("=", call("N", label, t), 0))
    result = constant(0)
    for conditions, term in pieces(inner, h, lambda condition: label.value in condition.free):
        if (j := pinned(inner, conditions, label)) is not None:
            free = [between(1, j, labels), call("=", call("N", j, t), 0), *conditions]
            result += scope.norm(
                instance(call("if", call("and", *free), share * term, 0), {label.value: j})
            )
        elif conditions or label.value in term.free:
            raise Stuck("the formula depends on which label is taken")
        else:
            result += scope.norm(left * share * term)
    return result


def require_probability(scope: Scope, process: Expr, draws: Ratio) -> None:
    """The rule is a probability at every state that it can reach in fewer than so many draws."""
    rule_of(process)
    setting = scope.setting.with_history_of(process)
    own = tuple(c for c in setting.assumptions if c.free <= process.free)
    always = Setting(tuple(sorted(process.free)), setting.integers & process.free, own, process)
    t = scope.fresh("t")
    until = setting.binding(t.value)
    known = scope.work.known
    for each in (always.binding(t.value), until.given(call("<", t, scope.tree(draws)))):
        if ("valid", each) not in known:
            try:
                by_cases(each.given(call(">=", t, 0)), scope.work, lambda s: _valid(s, t))
                known["valid", each] = None
            except Stuck as stuck:
                known["valid", each] = stuck
        if (failure := known["valid", each]) is None:
            return
    invalid = Invalid(f"cannot show that the rule is a probability at every state: {failure}")
    invalid.case = failure.case
    raise invalid


def _valid(scope: Scope, t: Expr) -> None:
    own = rule_of(scope.setting.process)
    if isinstance(own, Urn):
        return _tenable(scope, own, t)
    if own.labels is not None:
        scope.require(scope.integer(own.labels), POSITIVE, "the number of labels")
    if scope.decide(call("=", t, 0)):
        return None
    blocks, m = call("K", t), scope.fresh("m")
    new, join = own.weight(None, t, blocks), own.weight(m, t, blocks)
    scope = scope.given(*_caps(scope, new, blocks))
    one = scope.given(between(1, m, t - blocks + 1), binding=m)
    one = one.given(*_caps(one, join, m))

    def at_one_block(inner: Scope) -> None:
        inner.require(inner.norm(new), NONNEGATIVE, "the weight of a new block")
        inner.require(inner.norm(join), NONNEGATIVE, "the weight of a block")
        # If both can vanish at one block, the total is left to decide.
        if not inner.signs(inner.norm(new + join)) <= POSITIVE:
            inner.require(inner.norm(total_weight(own, t)), POSITIVE, "the total weight")
        if own.labels is not None and inner.decide(call("=", blocks, own.labels)):
            inner.require(inner.norm(new), ZERO, "with no label left, the weight")

    return by_cases(one.setting, scope.work, at_one_block)


def _caps(scope: Scope, weight: Expr, count: Expr) -> list[Expr]:
    """A count that starts at 1 and grows by this weight never passes a fixed root of it."""
    found = []
    with suppress(Stuck):
        x = polys.lone(scope.norm(count))
        for factor, _ in polys.factors(scope.norm(weight).top)[1]:
            line = None if x is None else polys.linear(Ratio(factor), x)
            if line and line[1].constant() is not None:
                cap = -line[0] / line[1]
                tree, process = scope.tree(cap), scope.setting.process
                fixed = process is not None and tree.free <= process.free and not readings(tree)
                if fixed and scope.is_integer(cap) and scope.signs(cap) <= POSITIVE:
                    found.append(call("<=", count, tree))
    return found


def _tenable(scope: Scope, urn: Urn, t: Expr) -> None:
    """No colour runs below zero: it loses only d balls to its own draws, and d divides the rest."""
    for c, start in enumerate(urn.start):
        gains = [scope.norm(start), *(scope.norm(r[c]) for d, r in enumerate(urn.add) if d != c)]
        for gain in gains:
            scope.require(gain, NONNEGATIVE, "a number of balls")
        own = scope.norm(urn.add[c][c])
        if not scope.test(own, NONNEGATIVE) and not all(scope.is_integer(g / own) for g in gains):
            raise Stuck(f"colour {c + 1} may run below zero")
    scope.require(scope.norm(total_weight(urn, t)), POSITIVE, "the number of balls")
