"""The one solution, up to scale, of a chain's balance equations."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from flint import fmpz_mat

from urnproof.enumerate.wholes import cleared
from urnproof.exact.progress import report
from urnproof.exact.ratio import Ratio, times

_MANY = 500  # equations, which FLINT solves in about a second


def null_vector(balance: Sequence[Sequence[Any]]) -> list[Any] | None:
    """x with balance x = 0, or None if there is more than one, scale aside.

    Each column sums to 0, and x has one sign. So any row may give way to one that fixes the scale.
    """
    symbol = next((x for row in balance for x in row if isinstance(x, Ratio)), None)
    return _in_integers(balance) if symbol is None else _in_polynomials(balance, symbol)


def _in_integers(balance: Sequence[Sequence[int]]) -> list[int] | None:
    # A column holds only the denominators that its own shape needs, so most have a large factor.
    columns = list(zip(*balance, strict=True))
    factors = [math.gcd(*column) or 1 for column in columns]
    pairs = zip(columns, factors, strict=True)
    system = fmpz_mat([[1, *(x // factor for x in column[1:])] for column, factor in pairs])
    first = fmpz_mat(len(columns), 1, [1] + [0] * (len(columns) - 1))
    label = f"solving {len(columns):,} equations"
    if len(columns) >= _MANY:
        report(label, 0, 0)  # with no total: one long call, which cannot say how far it is
    try:
        scaled, _ = system.transpose().solve(first).numer_denom()
    except ZeroDivisionError:
        return None
    finally:
        if len(columns) >= _MANY:
            report(label, 1, 1)
    common = math.lcm(*factors)
    return [int(x) * (common // f) for x, f in zip(scaled.entries(), factors, strict=True)]


def _in_polynomials(balance: Sequence[Sequence[Any]], symbol: Ratio) -> list[Ratio] | None:
    """Bareiss's elimination, in which every division is exact."""
    size, one = len(balance), symbol.lift(1).top
    rows = [cleared([symbol.lift(x) for x in (*row, 0)]) for row in balance[1:]]
    rows.append([one] * (size + 1))
    previous = one
    for column in range(size):
        report("equations", column, size)
        rows[column:] = sorted(rows[column:], key=lambda row: len(row[column]) or math.inf)
        top = rows[column]
        if (pivot := top[column]).is_zero():
            return None
        for row in rows[column + 1 :]:
            for place in range(column + 1, size + 1):
                row[place] = (times(row[place], pivot) - times(row[column], top[place])) / previous
        previous = pivot
    solution: list[Any] = []  # times the determinant, from the last unknown back
    for column in reversed(range(size)):
        row = rows[column]
        known = sum(map(times, row[column + 1 : size], solution), 0 * one)
        solution.insert(0, (times(row[size], previous) - known) / row[column])
    return [Ratio(x) for x in solution]
