"""Results as one formula each, in the part of LaTeX that notebooks render."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from urnproof.exact.formula import Expr, num, substitute
from urnproof.exact.numbers import as_formula
from urnproof.proofs.entries import Result
from urnproof.proofs.verdict import CHECKED, Derivation
from urnproof.proofs.writeup.domains import chained
from urnproof.proofs.writeup.lines import side_tex
from urnproof.proofs.writeup.tables import outcome

MOST_ROWS = 40


def _array(rows: Iterable[Sequence[str]], count: int = 0) -> str:
    lines = [" & ".join(row) for row in islice(rows, MOST_ROWS)] + [r"\vdots"] * (count > MOST_ROWS)
    body = r" \\ ".join(lines)
    return rf"$$\begin{{array}}{{lll}} {body} \end{{array}}$$"


def _row(verdict: str, formula: Expr, conditions: Iterable[Expr]) -> tuple[str, str, str]:
    word = "checked, not proved" if verdict == CHECKED else verdict
    domain = r",\; ".join(map(side_tex, chained(conditions)))
    return rf"\text{{{word}}}", rf"\displaystyle {side_tex(formula)}", domain


def results(found: Sequence[Result]) -> str:
    rows = (
        _row(v.verdict, v.claim.statement, v.claim.domain.conditions)
        if (v := result.verdict)
        else (rf"\text{{{'error' if result.error else 'definition'}}}",)
        for result in found
    )
    return _array(rows, len(found))


def derivation(found: Derivation) -> str:
    claims = [case.claim for case in found.cases] or [found.claim]
    return _array(_row(found.verdict, x.statement, x.domain.conditions) for x in claims)


def law(what: Expr, n: int, rows: Mapping[Any, Any]) -> str:
    cells = (
        (side_tex(outcome(value)), rf"\displaystyle {side_tex(as_formula(chance))}")
        for value, chance in islice(rows.items(), MOST_ROWS)
    )
    return _array(
        [(side_tex(substitute(what, {"n": num(n)})), r"\text{probability}"), *cells], len(rows) + 1
    )
