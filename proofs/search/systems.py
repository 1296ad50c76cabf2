"""Means that feed one another, as in an urn of three colours. SymPy's Jordan form parts them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from urnproof.exact.formula import ZERO, Expr, N, name, num, product, total
from urnproof.proofs.kernel.setting import Setting, Stuck
from urnproof.proofs.search import recurrences
from urnproof.proofs.search.generic import factors_of
from urnproof.proofs.search.recurrences import at

if TYPE_CHECKING:
    from urnproof.proofs.search.conjectures import Conjectures

_MAX_MEANS = 6


def solve(known: Conjectures, setting: Setting, mean: Expr) -> Expr:
    """The closed form of one mean of a system. Those of the others are stated on the way."""
    import sympy

    from urnproof.exact.symbolic import to_sympy

    means = [mean]
    rows: list[tuple[dict[Expr, Expr], Expr, int]] = []
    while len(rows) < len(means):
        found, rest, start = known.step(setting, means[len(rows)])
        lower = [other for other in found if len(factors_of(other)) < len(factors_of(mean))]
        if lower:
            known.mean(lower[0], setting)
            continue
        rows.append((found, rest, start))
        means += [other for other in found if other not in means]
        if len(means) > _MAX_MEANS:
            raise Stuck(f"too many means feed {mean.args[1]}")
    matrix = [[found.get(other, ZERO) for other in means] for found, _, _ in rows]
    start = max(row[2] for row in rows)
    # One basis serves every n in a balanced urn. If it does not, the proof fails.
    sample = sympy.Matrix([[to_sympy(at(entry, start + 1)) for entry in row] for row in matrix])
    if not all(f.degree() == 1 for f, _ in sample.charpoly().factor_list()[1]):
        raise Stuck(f"the means that feed {mean.args[1]} have irrational or complex rates")
    basis = sample.jordan_form()[0].applyfunc(sympy.cancel)
    back, forth = (
        [[_formula(x) for x in row] for row in m.tolist()]
        for m in (basis, basis.inv().applyfunc(sympy.cancel))
    )
    size = range(len(means))
    solved: dict[int, Expr] = {}
    for r in reversed(size):
        rates = [
            total(forth[r][i] * matrix[i][j] * back[j][c] for i in size for j in size) for c in size
        ]
        rest = total(
            [*(forth[r][i] * rows[i][1] for i in size), *(rates[c] * solved[c] for c in solved)]
        )
        quantity = total(forth[r][i] * means[i] for i in size)
        rate = known.closed(setting, rates[r])
        solved[r] = recurrences.solve(setting, known.work, rate, rest, partial(at, quantity), start)
    formulas = [
        _piecewise(known, setting, total(back[i][r] * solved[r] for r in size)) for i in size
    ]
    known.systems.append(dict(zip(means, formulas, strict=True)))
    return formulas[0]


def _piecewise(known: Conjectures, setting: Setting, formula: Expr) -> Expr:
    return (
        formula
        if "if" in formula.ops or N.value not in formula.free
        else known.tidy(setting, formula)
    )


def _formula(value: Any) -> Expr:
    """A rational function from SymPy."""
    if value.is_Rational:
        return num(value.p) / int(value.q)
    if value.is_Symbol:
        return name(value.name)
    args = [_formula(arg) for arg in value.args]
    return total(args) if value.is_Add else product(args) if value.is_Mul else args[0] ** args[1]
