"""Gosper's algorithm with undetermined multipliers, which is also Zeilberger's.

Values are the kernel's quotients of polynomials, and `x` is the number of the generator that
is summed over. See Petkovšek, Wilf and Zeilberger, "A = B", chapters 5 and 6.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from urnproof.exact.ratio import Poly, Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.functions import small
from urnproof.proofs.kernel.polys import GENERATORS, constant
from urnproof.proofs.kernel.setting import Work

_MAX_DEGREE = 24


@dataclass(frozen=True)
class Kind:
    """The parts of several summands that are rational multiples of one term t(x)."""

    ratio: Ratio | None  # t(x + 1)/t(x), or None if that is not rational
    multiples: Sequence[Ratio]  # one for each summand


def shifted(value: Ratio, x: int, by: int = 1) -> Ratio:
    return polys.replace(value, x, Ratio(GENERATORS[x]) + by)


def null_space(rows: list[list[Ratio]], width: int, work: Work) -> list[list[Ratio]]:
    """A basis of the solutions. Earlier columns are solved for, so later ones stay free."""
    pivots: dict[int, list[Ratio]] = {}
    for column in range(width):
        having = [row for row in rows if row[column]]
        if not having:
            continue
        chosen = min(having, key=lambda row: len(row[column].top) + len(row[column].bottom))
        pivot = [entry / chosen[column] for entry in chosen]

        def cleared(row: list[Ratio], pivot: list[Ratio] = pivot, at: int = column) -> list[Ratio]:
            work.spend(sum(1 + len(entry.top) // 4 for entry in row) if row[at] else 0)
            return (
                [a - row[at] * b if b else a for a, b in zip(row, pivot, strict=True)]
                if row[at]
                else row
            )

        rows = [cleared(row) for row in rows if row is not chosen]
        pivots = {**{at: cleared(row) for at, row in pivots.items()}, column: pivot}
    return [
        [-pivots[at][free] if at in pivots else constant(at == free) for at in range(width)]
        for free in range(width)
        if free not in pivots
    ]


def _coefficients(value: Ratio, x: int) -> list[Ratio]:
    return [Ratio(part, value.bottom) for part in polys.by_power(value.top, x)]


def _distance(f: Poly, g: Poly, x: int) -> int | None:
    """The h > 0 for which f(x) is a multiple of g(x + h)."""
    a, b = polys.by_power(f, x), polys.by_power(g, x)
    if len(a) != len(b) or len(a) < 2:
        return None
    h = small((Ratio(a[-2], a[-1]) - Ratio(b[-2], b[-1])) / (len(a) - 1), _MAX_DEGREE)
    return h if h and h > 0 and shifted(Ratio(g, b[-1]), x, h) == Ratio(f, a[-1]) else None


def normal_form(ratio: Ratio, x: int) -> tuple[Ratio, Ratio, Ratio]:
    """Polynomials with ratio = a(x)/b(x) c(x + 1)/c(x), where a(x) and b(x + h) are coprime."""
    c = constant(1)
    while True:
        tops, bottoms = (polys.factors(part)[1] for part in (ratio.top, ratio.bottom))
        pairs = [(h, g) for f, _ in tops for g, _ in bottoms if (h := _distance(f, g, x))]
        if not pairs:
            return Ratio(ratio.top), Ratio(ratio.bottom), c
        h, g = min(pairs, key=lambda pair: pair[0])
        ratio = ratio * Ratio(g) / shifted(Ratio(g), x, h)
        for step in range(h):
            c *= shifted(Ratio(g), x, step)


def _degree(a: Ratio, b: Ratio, right: int, x: int) -> int:
    """A bound on the degree of y in a(x) y(x + 1) - b(x) y(x) = a polynomial of degree `right`."""
    first, second = _coefficients(a, x), _coefficients(b, x)
    if len(first) != len(second) or first[-1] != second[-1]:
        return right - max(len(first), len(second)) + 1
    special = small((second[-2] - first[-2]) / first[-1], _MAX_DEGREE) if first[1:] else None
    return max(right - len(first) + 2, special or 0)


def certificates(
    kinds: Sequence[Kind], x: int, work: Work
) -> list[tuple[list[Ratio], list[Ratio]]]:
    """A basis of the (c, R), with c free of x and not zero, for which the sum of c[i] times
    summand i is G(x + 1) - G(x), where G is the sum of R[k](x) t_k(x) over the kinds."""
    count, variable = len(kinds[0].multiples), Ratio(GENERATORS[x])
    # For each kind: the unknowns' polynomials, the summands', and R over y.
    systems: list[tuple[list[Ratio], list[Ratio], Ratio]] = []
    for kind in kinds:
        below = constant(1)
        for multiple in kind.multiples:
            below *= Ratio((multiple * below).bottom)
        tops = [multiple * below for multiple in kind.multiples]
        if kind.ratio is None:
            systems.append(([], tops, constant(0)))
            continue
        a, b, c = normal_form(kind.ratio * below / shifted(below, x), x)
        b, tops = shifted(b, x, -1), [top * c for top in tops]
        degree = _degree(a, b, max(len(_coefficients(top, x)) for top in tops) - 1, x)
        powers = range(degree + 1 if degree <= _MAX_DEGREE else 0)
        systems.append(
            ([b * variable**k - a * (variable + 1) ** k for k in powers], tops, b / (c * below))
        )
    unknowns = sum(len(own) for own, _, _ in systems)
    rows, starts, start = [], [], 0
    for own, tops, _ in systems:
        zero = [constant(0)]
        padded = zero * start + own + zero * (unknowns - start - len(own)) + tops
        columns = [_coefficients(entry, x) for entry in padded]
        for k in range(max(map(len, columns))):
            rows.append([column[k] if k < len(column) else constant(0) for column in columns])
        starts.append(start)
        start += len(own)
    found = []
    for vector in null_space(rows, unknowns + count, work):
        if any(vector[unknowns:]):
            ys = (
                scale * sum((vector[at + k] * variable**k for k in range(len(own))), constant(0))
                for at, (own, _, scale) in zip(starts, systems, strict=True)
            )
            found.append((vector[unknowns:], list(ys)))
    return found
