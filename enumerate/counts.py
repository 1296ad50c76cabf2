"""The lumped recursion on K alone, with a whole layer held as one polynomial in x^K."""

from __future__ import annotations

from itertools import pairwise

from flint import fmpz, fmpz_poly

from urnproof.enumerate.budget import Budget
from urnproof.enumerate.facts import Fact, Joint
from urnproof.enumerate.states import line
from urnproof.enumerate.weights import BadWeight, NotAProbability, Weights, degree
from urnproof.enumerate.wholes import cleared
from urnproof.exact.processes import Blocks
from urnproof.exact.progress import report

_STEPS_PER_STATE = 0.3


def block_counts(weights: Weights, budget: Budget) -> Joint | None:
    """The law of K, if the weights are affine in m and k and their total does not depend on k."""
    rule, last = weights.rule, budget.draws
    assert isinstance(rule, Blocks)
    if degree(rule.join, "size") > 1 or "blocks" in rule.join.ops or degree(rule.new, "blocks") > 1:
        return None
    most = min(last, weights.labels or last)
    budget.plan([most], [last], _STEPS_PER_STATE)
    # Each draw's weights: a + b*k to stay at k blocks, and c + d*k to found one.
    draws, bits = [], 0
    for time in range(1, last):
        slope, intercept = line(weights, time, 1)
        try:
            base, first = (weights.read(rule.new, 0, time, blocks) for blocks in (0, 1))
        except BadWeight:
            return None
        a, b, c, d = cleared([slope * time, intercept, base, first - base])
        if b + d or a + c <= 0:
            return None
        draws.append((a, b, c, d))
        budget.check(time + 1, bits := bits + (a + c).bit_length())
    if most == last and not any(b or c < 0 for _, b, c, _ in draws):
        layer = _product([fmpz_poly([0, 1]), *(fmpz_poly([a, c]) for a, _, c, _ in draws)])
    else:
        sizes = [min(time + 1, most) for time in range(last)]
        budget.plan(sizes, sizes, _STEPS_PER_STATE)
        budget.check(last, bits)
        layer = _draw_by_draw(weights, draws)
    rows = {(blocks,): mass for blocks, mass in enumerate(layer.coeffs()) if mass}
    return Joint.of_rows((Fact("K", last),), rows, layer(1), weights.labels)


def _product(draws: list[fmpz_poly]) -> fmpz_poly:
    """Draws whose weights ignore k each multiply the layer, so they may be taken by halves."""
    levels = len(draws).bit_length()
    while len(draws) > 1:
        report("halves", levels - len(draws).bit_length(), levels)
        odd = draws[-1:] if len(draws) % 2 else []
        draws = [a * b for a, b in zip(draws[::2], draws[1::2], strict=False)] + odd
    return draws[0]


def _draw_by_draw(weights: Weights, draws: list[tuple[int, int, int, int]]) -> fmpz_poly:
    masses, fewest = [fmpz(1)], 1  # of K = fewest, fewest + 1, ..., with neither end 0
    for time, (a, b, c, d) in enumerate(draws, start=1):
        report("draws", time, len(draws))
        for blocks in (fewest, fewest + len(masses) - 1):  # an affine weight is least at one end
            try:
                weights.block(0, time, blocks)
            except BadWeight as fault:
                raise NotAProbability(time, f"K = {blocks}", str(fault)) from None
        pairs = enumerate(pairwise([0, *masses, 0]), start=fewest)
        masses = [same * (a + b * k) + fewer * (c + d * (k - 1)) for k, (fewer, same) in pairs]
        while not masses[-1]:
            masses.pop()
        while not masses[0]:
            masses, fewest = masses[1:], fewest + 1
    return fmpz_poly(masses).left_shift(fewest)
