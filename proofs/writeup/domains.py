"""Conditions as a reader writes them: 1 <= k <= n, and not -(k - n) >= 0."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from urnproof.exact.formula import (
    ONE,
    RELATIONS,
    ZERO,
    Expr,
    N,
    call,
    conjuncts,
    is_random,
    mirrored,
    name,
    total,
)
from urnproof.proofs.kernel.rules import Checker
from urnproof.proofs.kernel.setting import Sequent, Setting, Work
from urnproof.proofs.search.tidy import both_sides
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Inline, listed
from urnproof.proofs.writeup.neat import neat

_LINEAR = frozenset({*RELATIONS, "num", "name", "+", "neg"})


def plain(condition: Expr, integers: Collection[str]) -> Expr:
    """A comparison with 0 with its terms on their natural sides, and k < n for k + 1 <= n."""
    if condition.op not in RELATIONS:
        return condition
    condition = neat(condition)
    if condition.args[1] == ZERO:
        condition = both_sides(condition)
    if condition.args[0].op == "num" and is_random(condition):
        condition = mirrored(condition)
    if condition.op in ("<=", ">=") and condition.free <= set(integers):
        lower = condition.op == ">="
        side = condition.args[lower]
        if side.op == "+" and side.args[-1] == ONE and not condition.ops & {"/", "^", "under"}:
            sides = [condition.args[0], condition.args[1]]
            sides[lower] = total(side.args[:-1])
            return call(condition.op[0], *sides)
    return condition


def sharpened(bench: Bench, condition: Expr) -> Expr:
    """At the edge of the domain, n != 2 is n > 2."""
    if condition.op != "!=" or not condition.ops <= _LINEAR:
        return condition
    strict = (call(op, *condition.args) for op in "><")
    return next(filter(bench.implies, strict), condition)


def essential(setting: Setting, work: Work) -> list[Expr]:
    """The assumptions, without each bound that the others imply."""
    parts = [part for condition in setting.assumptions for part in conjuncts(condition)]
    whole = Bench(Checker((), work), Sequent(setting, ONE))
    kept = list(dict.fromkeys(sharpened(whole, part) for part in parts))
    for condition in list(kept):
        others = [c for c in kept if c is not condition]
        rivals = [c for c in others if c.free & condition.free and c.ops <= _LINEAR]
        if rivals and condition.ops <= _LINEAR and condition.op != "=":
            fewer = Setting(setting.names, setting.integers, tuple(rivals))
            bench = Bench(Checker((), work), Sequent(fewer, condition))
            kept = others if bench.implies(condition) else kept
    return kept


def _rising(condition: Expr) -> Expr:
    flip = condition.op in (">", ">=")
    return mirrored(condition) if flip else condition


def chained(conditions: Iterable[Expr]) -> list[Expr]:
    """A lower and an upper bound on one name become one chain."""
    found: list[Expr] = []
    for condition in dict.fromkeys(conditions):
        new = _rising(condition)
        for place, earlier in enumerate(found if new.op in ("<", "<=") else ()):
            links = [_rising(link) for link in conjuncts(earlier)]
            if not all(link.op in ("<", "<=") for link in links):
                continue
            if links[-1].args[1] == new.args[0] != N and new.args[0].op == "name":
                found[place] = call("and", *links, new)
                break
            if links[0].args[0] == new.args[1] != N and new.args[1].op == "name":
                found[place] = call("and", new, *links)
                break
        else:
            found.append(condition)
    return found


def quantified(
    names: Sequence[str], integers: Collection[str], conditions: Iterable[Expr]
) -> list[Inline]:
    """Such as "all integers n, k and real θ with n ≥ 1 and θ > 0". Empty if there is no name."""
    kinds: list[list[Inline]] = []
    for whole in (True, False):
        if words := [name(word) for word in names if (word in integers) == whole]:
            kinds.append(["integers " if whole else "real ", *listed(words, ", ")])
    bounds = chained(conditions)
    if not kinds:
        return listed(bounds)
    return ["all ", *listed(kinds), *([" with ", *listed(bounds)] if bounds else [])]
