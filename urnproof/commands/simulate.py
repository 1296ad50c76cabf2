"""Estimate a law and its means from seeded runs, beside the exact values or the limit law.

urnproof simulate shape -p "simon(u=0.1)" -n 100000 --runs 10 --seed 1
urnproof simulate "Z(1)/K" -p "rule(join=m^2, new=n)" -n 20 --plot share.png
urnproof simulate shape -p "cluster_removal(u=1/2)" -n 4 --steps 10000 --burn-in 100
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from urnproof.api.simulate import Row, Simulation, likeliest, simulate
from urnproof.commands import add_at, add_draws, add_process
from urnproof.exact.describe import rule_text
from urnproof.output import exact_text, note, print_json, table

_MOST_ROWS = 30
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("what", help='an outcome or a statistic, such as shape, K or "Z(1)/K"')
    add_process(parser, required=True)
    add_draws(parser, required=True)
    add_at(parser)
    parser.add_argument("--runs", help="the number of independent runs; by default 10 to 10,000")
    parser.add_argument("--seed", help="a whole number; by default a fresh one, which is shown")
    parser.add_argument("--steps", help="of each run of a chain, from all singletons")
    parser.add_argument("--burn-in", metavar="STEPS", help="how many of those to leave out")
    parser.add_argument("--plot", metavar="FILE", help="draw it, as .png, .pdf or .svg")


def run(args: Namespace) -> int:
    options = {key: getattr(args, key) for key in ("runs", "seed", "steps", "burn_in", "at")}
    found = simulate(args.what, args.process, args.n, plot=args.plot, **options)
    if args.json:
        print_json(_record(found))
    else:
        print(*_lines(found), sep="\n")
    if args.plot:
        note(f"wrote {args.plot}")
    return 0


def _record(found: Simulation) -> dict[str, Any]:
    def numbers(row: Row) -> dict[str, Any]:
        return {"estimate": row.estimate, "error": row.error, "exact": row.exact}

    return {
        **vars(found),
        "process": str(found.process),
        "law": [{"value": row.value, **numbers(row)} for row in found.law],
        "means": [
            {"formula": row.value, **numbers(row), "limit": row.limit, "sizes": row.sizes}
            for row in found.means
        ],
    }


def _lines(found: Simulation) -> Iterator[str]:
    yield rule_text(found.process)
    title = f"{found.what} at n = {found.n:,}: {found.runs:,} run{'s' * (found.runs > 1)}"
    if found.steps is not None:
        last = found.burn_in == found.steps - 1
        kept = "the last state" if last else f"the states after a burn-in of {found.burn_in:,}"
        title += f" of {found.steps:,} steps from all singletons, counting {kept}"
    yield f"{title}, seed {found.seed}"
    if found.law_is_telling:
        yield from _law(found)
    if not (found.exact_law and found.is_outcome and len(found.law) <= _MOST_ROWS):
        yield from _means(found)
    if not found.law_is_telling and not found.is_outcome:
        yield "quantiles  " + ", ".join(_quantiles(found.law))
    yield from (f"note: {text}" for text in found.notes)


def _law(found: Simulation) -> Iterator[str]:
    rows = likeliest(found.law, _MOST_ROWS)
    title = f"frequencies, beside the {found.exact_law}" if found.exact_law else "frequencies"
    if len(rows) < len(found.law):
        title += f" (the {len(rows)} likeliest of {len(found.law):,}; --json gives all)"
    yield title
    yield _table("value", [_value(row.value) for row in rows], rows)


def _means(found: Simulation) -> Iterator[str]:
    rows = list(found.means)
    while len(rows) > 2 and rows[-1].sizes and not rows[-1].estimate:  # sizes that no run reached
        rows.pop()
    beside = ["the exact means"] if any(row.exact is not None for row in rows) else []
    beside += [f"the limit for large n ({found.limit_law})"] if found.limit_law else []
    yield "means" + (f", beside {' and '.join(beside)}" if beside else "")
    yield _table("mean", [_name(row) for row in rows], rows)


def _name(row: Row) -> str:
    if row.sizes and row.sizes[0] < row.sizes[1]:
        return "E(Z({}) + ... + Z({}))".format(*row.sizes)
    return str(row.value)


def _table(heading: str, names: Sequence[str], rows: Sequence[Row]) -> str:
    columns = {
        heading: names,
        "estimate": [_number(row.estimate, row.error) for row in rows],
        "std. error": [_number(row.error, digits=2) if row.estimate else "" for row in rows],
        "exact": [_number(row.exact, row.error) for row in rows],
        "limit": [_number(row.limit, row.error) for row in rows],
    }
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    return table(zip(*shown.values(), strict=True), tuple(shown), "  ")


def _number(value: float | Fraction | None, error: float | None = None, digits: int = 6) -> str:
    """To this many digits, or to as many more as the error can tell apart."""
    if value is None:
        return ""
    if value and error:
        digits = max(digits, min(15, 2 + int(math.log10(abs(float(value)) / error + 1))))
    rounded = float(f"{float(value):.{digits}g}")
    return f"{rounded:.15g}"


def _value(value: Any) -> str:
    return _number(value) if isinstance(value, float) else exact_text(value)


def _quantiles(law: Sequence[Row]) -> Iterator[str]:
    levels, below = list(_QUANTILES), 0.0
    for row in law:
        below += row.estimate
        while levels and below >= levels[0] - 1e-9:
            value = row.value if isinstance(row.value, int) else _number(row.value)
            yield f"{levels.pop(0):.0%}: {value}"
