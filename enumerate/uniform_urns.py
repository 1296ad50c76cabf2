"""An urn whose colours are all alike, and add only to themselves, is also a rule on blocks.

As blocks it has fewer states for its shape, and as an urn it has fewer for a few named colours.
"""

from __future__ import annotations

from urnproof.enumerate.facts import Fact, Facts
from urnproof.enumerate.weights import BadWeight, Weights, degree, is_negative
from urnproof.exact.formula import BLOCKS, ONE, SIZE, ZERO, num
from urnproof.exact.numbers import plain, subtract
from urnproof.exact.processes import MAX_COLOURS, Blocks, Urn


def as_blocks(weights: Weights) -> Weights | None:
    rule = weights.rule
    if not isinstance(rule, Urn):
        return None
    start, add = weights.urn
    first, step = start[0], add[0][0]
    if not first or is_negative(first) or is_negative(step) or any(x != first for x in start):
        return None
    if any(x != (step if i == j else 0) for i, row in enumerate(add) for j, x in enumerate(row)):
        return None
    weights.check_total(plain(first * len(start)))  # blocks do not ask it of their first draw
    a, delta, width = rule.start[0], rule.add[0][0], num(len(start))
    blocks = Blocks(a + delta * SIZE, (width - BLOCKS) * a, width)
    return Weights(blocks, weights.point, weights.divisors)


def as_urn(weights: Weights, facts: Facts) -> tuple[Urn, Facts] | None:
    """An urn of the labels that the facts name and one colour for the rest, and the facts in it."""
    rule, labels = weights.rule, weights.labels
    if not isinstance(rule, Blocks) or type(labels) is not int:
        return None
    named = sorted({fact.place for fact in facts})
    if any(fact.op not in ("N", "X") or not 0 < fact.place <= labels for fact in facts):
        return None
    if "items" in rule.join.ops | rule.new.ops or "blocks" in rule.join.ops:
        return None
    if max(degree(rule.join, "size"), degree(rule.new, "blocks")) > 1 or named[MAX_COLOURS:]:
        return None
    try:
        first, second = (weights.read(rule.join, size) for size in (0, 1))
        unused = [weights.read(rule.new, blocks=blocks) for blocks in (0, 1)]
    except BadWeight:
        return None
    if not first or is_negative(first) or is_negative(subtract(second, first)):
        return None
    if unused != [first * labels, first * (labels - 1)]:
        return None
    a, colours = rule.weight(ZERO), range(len(named) + 1)
    add = tuple(tuple(rule.weight(ONE) - a if i == j else ZERO for j in colours) for i in colours)
    urn = Urn((*[a] * len(named), (labels - len(named)) * a), add)
    return urn, tuple(Fact(op, time, named.index(place) + 1) for op, time, place in facts)
