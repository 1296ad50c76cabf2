"""A claim about every outcome, at the simplest: that in which every draw is alike.

That outcome's probability is within reach at an n where the list of all outcomes is not.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from urnproof.enumerate.needs import is_whole_law, open_nodes, parts
from urnproof.exact.claims import Claim
from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    ONE,
    OUTCOMES,
    RELATIONS,
    Expr,
    N,
    call,
    indicator,
    rewrite,
    time_of,
    walk,
)
from urnproof.exact.processes import Removal
from urnproof.exact.sorts import CONDITION, sort


def one_block(claim: Claim) -> tuple[Claim, Callable[[int], tuple[str, Any]]] | None:
    """The claim at that outcome, and the outcome's kind and value at each n."""
    formula, process = claim.formula, claim.process
    if process is None or isinstance(process.rule, Removal) or formula.op not in RELATIONS:
        return None
    law = next((side for side in formula.args if is_whole_law(side)), None)
    labels = process.labels
    if (law and time_of(law.args[0]) != N) or "under" in formula.ops or not open_nodes(formula):
        return None
    kind = law.args[0].op if law else "sequence"
    by_label = ("sequence", "sizes") if labels is not None else ()  # outcomes that show labels
    if kind == "sizes" and labels is not None and labels.op != "num":
        return None

    def event(kind: str) -> Expr:
        return call("=", call("N", 1, N), N) if kind in by_label else call("=", call("K", N), 1)

    def value(node: Expr) -> Expr | None:
        if node == law:
            return call("P", event(kind), *node.args[1:])
        if node.op in MOMENTS and (given := parts(node)[1]) and sort(given) != CONDITION:
            if given.op in OUTCOMES and time_of(given) == N:
                return node.with_args((*node.args[:-1], event(given.op)))
            if not open_nodes(known := rewrite(given, value)):
                return node.with_args((*node.args[:-1], call("=", given, known)))
        if node.op not in ("K", "largest", "Z", "N") or time_of(node) != N:
            return node if node.op in MOMENTS else None
        index = rewrite(node.args[0], value)
        if node.op == "Z":
            unused = 0 if labels is None else indicator(call("=", index, 0)) * (labels - 1)
            return indicator(call("=", index, N)) + unused
        if node.op == "N":
            return (
                N * indicator(call("=", index, 1)) if kind in by_label or labels is None else node
            )
        return ONE if node.op == "K" else N

    def outcome(n: int) -> tuple[str, Any]:
        zeros = (0,) * (int(labels.value) - 1) if labels and kind == "sizes" else ()
        blocks = {"sequence": (1,) * n, "partition": (tuple(range(1, n + 1)),)}
        return kind, blocks.get(kind, (n, *zeros))

    single = rewrite(formula, value)
    if open_nodes(single) or any(x.op in BINDERS and x.args[1] == N for x in walk(formula)):
        return None
    if law is None:  # then no claim is made unless the outcome can occur
        single = single.with_args((single.args[0] + call("E", 0, event(kind)), single.args[1]))
    return replace(claim, statement=single, formula=single), outcome
