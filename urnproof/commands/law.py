"""Print the exact law of an outcome (sequence, partition, sizes, shape) or of a statistic.

urnproof law shape -p "hoppe(theta=3/2)" -n 5
urnproof law "Z(1)" -p simon -n 6 --given "K = 3" --csv
"""

import csv
import io
from argparse import ArgumentParser, Namespace
from typing import Any

from urnproof.api.law import METHODS, Law, law
from urnproof.commands import Joined, add_at, add_draws, add_jobs, add_process
from urnproof.exact.describe import rule_text
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import InputError
from urnproof.output import exact_text, print_json, table

_JSON_BITS = 14_000  # Python's JSON reader refuses a longer integer


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("what", help='an outcome or a statistic, such as shape, K or "Z(1)/K"')
    add_process(parser, required=True)
    add_draws(parser, required=True)
    parser.add_argument(
        "--given",
        action=Joined,
        const="({}) and ({})",
        metavar="EVENT",
        help='a condition, such as "K = 2"',
    )
    add_at(parser)
    parser.add_argument(
        "--method", choices=METHODS, default="lumped", help="exhaustive walks every path"
    )
    add_jobs(parser)
    parser.add_argument("--steps", metavar="T", help="for a chain: its law after T steps")
    parser.add_argument("--plot", metavar="FILE", help="also draw the law, as PNG, PDF or SVG")
    parser.add_argument("--csv", action="store_true", help="print CSV")


def run(args: Namespace) -> int:
    if args.csv and args.json:
        raise InputError("choose one of --csv and --json")
    found = law(
        args.what,
        args.process,
        args.n,
        given=args.given,
        at=args.at,
        steps=args.steps,
        plot=args.plot,
        method=args.method,
        jobs=args.jobs,
    )
    if args.json:
        rows = found.rows.items()
        print_json({"law": [{"value": _json(x), "probability": exact_text(p)} for x, p in rows]})
    else:
        print(_csv(found) if args.csv else _text(found))
    return 0


def _json(value: Any) -> Any:
    return exact_text(value) if type(value) is int and value.bit_length() > _JSON_BITS else value


def _cells(found: Law, digits: int) -> list[tuple[str, ...]]:
    """The rows as text: value, probability and, unless the law is symbolic, a decimal."""
    if found.symbolic:
        return [(exact_text(x), exact_text(p)) for x, p in found.rows.items()]
    texts: dict[tuple[int, int], tuple[str, str]] = {}  # many rows share a probability
    rows: list[tuple[str, ...]] = []
    for value, p in found.rows.items():
        if (key := p.as_integer_ratio()) not in texts:
            texts[key] = exact_text(p), decimal_text(p, digits)
        rows.append((exact_text(value), *texts[key]))
    return rows


def _text(found: Law) -> str:
    title = f"law of {found.what} at n = {found.n}"
    title += "" if found.steps is None else f", after {found.steps} steps"
    title += "" if found.given is None else f", given {found.given}"
    header = ("value", "probability", "decimal")[: 3 - found.symbolic]
    return "\n".join([rule_text(found.process), title, table(_cells(found, 6), header, "  ")])


def _csv(found: Law) -> str:
    rows = _cells(found, 20)
    if found.symbolic:  # a spreadsheet would run a cell that starts with a sign
        rows = [tuple(f"({x})" if x[0] == "-" else x for x in row) for row in rows]
    text = io.StringIO()
    header = ("value", "probability", "decimal")[: 3 - found.symbolic]
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().removesuffix("\n")
