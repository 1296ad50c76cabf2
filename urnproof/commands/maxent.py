"""The max-ent method of Hanel, Corominas-Murtra and Thurner, beside the urn's exact values.

    urnproof maxent -p "polya(a=[2, 2, 5], delta=1)" -n 30
    urnproof maxent -p "polya(W=100, a=1, delta=2)" -n 10^5 --ranks 1,10,50

Numbers in brackets are the equations of New J. Phys. 19 (2017) 033008.
"""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from urnproof.api.maxent import maxent
from urnproof.commands import add_draws
from urnproof.exact.describe import rule_text
from urnproof.exact.digits import decimal_text
from urnproof.output import exact_text, print_json, table
from urnproof.proofs.maxent.analysis import Comparison, MaxEnt
from urnproof.proofs.maxent.frequencies import REPAIR
from urnproof.proofs.maxent.functionals import Functional, stationary_share
from urnproof.proofs.maxent.modes import ALL_TO_ONE, ANY_SPLIT, Modes

_RECONSTRUCTED = "* reconstructed from the paper's own steps: its transcription is illegible there"
_REGIMES = {
    "A": "γ < min q, so every colour has a share of the mode at large n",
    "A/B": "γ = min q, on the boundary",
    "B": "min q < γ < max q, so the mode leaves out each colour with q ≤ γ",
    "B/C": "γ = max q, on the boundary",
    "A/C": "γ = q for every colour, on the boundary",
    "C": "γ > max q, so in the mode one colour takes all",
}
_LONGEST = 24  # characters of a fraction, or of a list of colours
_MOST_TIED = 3_000  # past this the number of modes stays a binomial coefficient


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-p", "--process", required=True, help='such as "polya(a=[1,2], delta=2)"')
    add_draws(parser, required=True)
    parser.add_argument("--sizes", help="the histogram for the functionals (default: a mode)")
    parser.add_argument("--lambda", dest="lam", default="1", help="λ of (10) and (11) (default: 1)")
    parser.add_argument("--counts", help="the counts whose frequencies to give, such as 0,1,10")
    parser.add_argument("--ranks", help="the ranks whose mean counts to give, such as 1,10,50")


def run(args: Namespace) -> int:
    options = {word: getattr(args, word) for word in ("sizes", "lam", "counts", "ranks")}
    result = maxent(args.process, args.n, **options)
    if args.json:
        print_json(_record(result))
    else:
        sections = (_heading, _modes, _functionals, _frequencies, _ranks)
        print(*("\n".join(section(result)) for section in sections), _RECONSTRUCTED, sep="\n\n")
    return 0


def _heading(result: MaxEnt) -> Iterator[str]:
    urn = result.urn
    yield rule_text(result.process)
    yield f"n = {result.n}, W = {urn.width}, γ = {exact_text(urn.gamma)}"
    yield f"regime {result.regime}: {_REGIMES[result.regime]}"
    yield f"mean share of colours drawn: {_shown(result.share_drawn, 15)}"


def _modes(result: MaxEnt) -> Iterator[str]:
    best, shares = result.modes, result.maximiser
    yield f"Maximiser (14), p = {stationary_share()} where q > γ, and exact modes"
    rows = [
        (
            _labels(colours.labels),
            exact_text(result.urn.prior(colours)),
            exact_text(shares[index]) if shares else "none",
            decimal_text(shares[index] * result.n, len(str(result.n)) + 2) if shares else "none",
            f"{count}{' +' * bool(best.spare and colours.labels[0] in best.tied)}",
        )
        for index, (colours, count) in enumerate(best.base)
    ]
    yield table(rows, ("colours", "q", "p", "n p", "mode"), "  ")
    yield f"  {_ties(best)}"


def _ties(best: Modes) -> str:
    if not best.spare:
        return "the mode is unique"
    tied = f"the {len(best.tied)} colours marked +"
    sharing = {
        ANY_SPLIT: f"{tied} split the {best.spare} draws in any way",
        ALL_TO_ONE: f"any one of {tied} takes every draw",
    }.get(best.sharing, f"any {best.spare} of {tied} get one draw more")
    count = _count(best)
    return f"{count if len(count) <= 2 * _LONGEST else best.count_formula} modes tie: {sharing}"


def _count(best: Modes) -> str:
    few = min(len(best.tied), best.spare) <= _MOST_TIED or best.sharing == ALL_TO_ONE
    return exact_text(best.count if few else best.count_formula)


def _functionals(result: MaxEnt) -> Iterator[str]:
    at = exact_text(result.sizes) if len(result.sizes) <= 10 else "the given sizes"
    at = "a mode" if len(result.sizes) > 10 and result.sizes in result.modes else at
    yield f"Functionals at {at}, with λ = {exact_text(result.lam)}"

    def cell(functional: Functional) -> str:
        value, number = result.functionals[functional], functional.equation
        source = f" ({number}){'*' * functional.reconstructed}" if number else ""
        return ("undefined" if value is None else _shown(value)) + source

    families = groupby(result.functionals, lambda functional: functional.family)
    rows = [(family, *map(cell, members)) for family, members in families]
    yield table(rows, ("", "entropy", "cross-entropy", "divergence"), "  ")
    yield f"  exact -log P: {_shown(0 - result.log_probability)}"


def _frequencies(result: MaxEnt) -> Iterator[str]:
    yield "Mean share of colours that are drawn z times"
    yield _compared(result.frequencies, ("z", "exact", "(23)*"), "< 1e-300")  # none is 0
    if not (fit := result.fit):
        yield "  the paper predicts this, and the ranks, for uniform urns only"
        return
    if not result.urn.delta:
        yield "  (23)* is taken at the paper's γ_0 = 1/(n + 3W)"
    phi, zeta = (_shown(float(multiplier), 12) for multiplier in (fit.log_phi, fit.log_zeta))
    yield f"  (23)* has α = {exact_text(fit.alpha)}, log φ = {phi}, log ζ = {zeta}"
    yield f"  total variation from the exact shares: {result.total_variation:.6g}"


def _ranks(result: MaxEnt) -> Iterator[str]:
    counts = result.rank_counts
    yield "Mean count by rank"
    yield _compared(result.ranks, ("rank", counts.method, "(24)*"), "0", counts.errors)
    if counts.errors:
        yield "  ± is one standard error"
    if result.fit:
        integral = decimal_text(result.fit.integral(), 6)
        yield f"  (24) as written needs (23)* to integrate to 1, and it gives {integral}"
        yield f"  repair: {REPAIR}"


def _compared(
    rows: dict[int, Comparison], header: Sequence[str], zero: str, errors: Sequence[float] = ()
) -> str:
    lines = []
    for key, row in rows.items():
        values = (value for value in (row.actual, row.predicted) if value is not None)
        actual, *predicted = (_shown(value) if value else zero for value in values)
        lines.append(
            [str(key), actual + (f" ± {errors[key - 1]:.2g}" if errors else ""), *predicted]
        )
    return table(lines, header[: len(lines[0]) if lines else 2], "  ")


def _shown(value: Fraction | float, digits: int = 6) -> str:
    if not isinstance(value, Fraction):
        return decimal_text(Fraction(value), digits)
    text, decimal = exact_text(value), decimal_text(value, digits)
    return decimal if len(text) > _LONGEST or text == decimal else f"{text} = {decimal}"


def _labels(labels: Sequence[int]) -> str:
    if len(labels) > 2 and labels[-1] - labels[0] == len(labels) - 1:
        return f"{labels[0]}..{labels[-1]}"
    listed = ", ".join(map(str, labels))
    return listed if len(listed) <= _LONGEST else f"{labels[0]} and {len(labels) - 1} like it"


def _record(result: MaxEnt) -> dict[str, Any]:
    urn, best, fit, counts = result.urn, result.modes, result.fit, result.rank_counts
    shares = result.maximiser or [None] * len(urn.classes)
    return {
        "process": str(result.process),
        "n": result.n,
        "gamma": urn.gamma,
        "regime": result.regime,
        "share_drawn": _number(result.share_drawn),
        "maximiser": str(stationary_share()),
        "colours": [
            {"labels": list(c.labels), "q": urn.prior(c), "p": share, "mode": count}
            for (c, count), share in zip(best.base, shares, strict=True)
        ],
        "modes": {
            "count": _count(best),
            "spare": best.spare,
            "tied": list(best.tied),
            "sharing": best.sharing if best.spare else None,
        },
        "sizes": result.sizes,
        "lambda": result.lam,
        "log_probability": result.log_probability,
        "functionals": [
            {key: getattr(functional, key) for key in ("family", "name", "equation")}
            | {"reconstructed": functional.reconstructed, "value": value}
            for functional, value in result.functionals.items()
        ],
        "prediction": fit
        and {
            "reconstructed": True,
            "alpha": fit.alpha,
            "log_phi": float(fit.log_phi),
            "log_zeta": float(fit.log_zeta),
            "total_variation": result.total_variation,
            "integral": area if math.isfinite(area := float(fit.integral())) else None,
            "repair": REPAIR,
        },
        "frequencies": [
            {"count": z, **_number(row.actual), "predicted": row.predicted}
            for z, row in result.frequencies.items()
        ],
        "rank_method": counts.method,
        "ranks": [
            {"rank": r, **_number(row.actual), "predicted": row.predicted}
            | ({"standard_error": counts.errors[r - 1]} if counts.errors else {})
            for r, row in result.ranks.items()
        ],
    }


def _number(value: Fraction | float) -> dict[str, Any]:
    return {"value": value if isinstance(value, Fraction) else None, "decimal": float(value)}
