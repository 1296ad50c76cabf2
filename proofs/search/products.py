"""Read a product form for a whole law off the rule. The chain rule then checks it, or not."""

from __future__ import annotations

from urnproof.exact.formula import Expr, N, call, fresh, product, substitute
from urnproof.exact.processes import Urn
from urnproof.proofs.kernel.blocks import between, rule_of
from urnproof.proofs.kernel.moves import total_weight
from urnproof.proofs.kernel.setting import Setting, Stuck, readings
from urnproof.proofs.search.conjectures import Conjectures
from urnproof.proofs.search.families import size_factor


def product_form(known: Conjectures, setting: Setting, process: Expr, outcome: str) -> Expr:
    """The probability of the history that founds all its blocks first, and then fills them."""
    rule = rule_of(process)
    t, m = (fresh(stem, setting.names) for stem in "lm")
    own = setting.with_history_of(process).binding(t.value).given(between(1, t, N - 1))
    weight = known.generically(own, lambda scope: scope.tree(scope.norm(total_weight(rule, t))))[0]
    if readings(weight):
        raise Stuck("the law is no product, as the total weight depends on the history")
    if isinstance(rule, Urn):
        colours = [
            call("prod", start + t * rule.add[c][c], t, 0, call("N", c + 1, N) - 1)
            for c, start in enumerate(rule.start)
        ]
        return product(colours) / call("prod", weight, t, 0, N - 1)
    blocks, size = call("K", N), size_factor(known, process, m)
    one = own.binding(m.value).given(call(">=", m, 1), call("<=", blocks, t))
    rest = known.generically(
        one, lambda s: s.tree(s.norm(rule.weight(m, t, blocks)) / s.norm(size))
    )[0]
    if m.value in rest.free or size.free & {"t", "k"} - process.free:
        raise Stuck("the law is no product, as the weight of a block does not factor")
    founding = call("prod", rule.weight(None, t, t), t, 1, blocks - 1)
    scale = founding * call("prod", rest, t, blocks, N - 1) / call("prod", weight, t, 1, N - 1)
    if outcome == "sequence" and rule.labels is not None:
        scale /= call("ff", rule.labels, blocks)
    block = call("prod", substitute(size, {m.value: t}), t, 1, m - 1)
    sized = setting.binding(m.value).given(call(">=", m, 1))
    return _readable(known, setting, scale) * call(
        "blockprod", _readable(known, sized, block), m, N
    )


def _readable(known: Conjectures, setting: Setting, formula: Expr) -> Expr:
    """The tidy form, unless that holds only at generic points."""
    _, taken = known.generically(setting, lambda scope: scope.norm(formula))
    return formula if taken else known.tidy(setting, formula)
