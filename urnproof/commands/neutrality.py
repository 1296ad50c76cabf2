"""Test the counts of each type against the Ewens formula, given the number of types.

urnproof neutrality 6 5 3 2 2 2 2 1
urnproof neutrality examples/alleles.csv --theta 2.5 --plot spectrum.png
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

from urnproof.api.neutrality import neutrality
from urnproof.counts import LAYOUTS, is_number
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import InputError
from urnproof.output import exact_text, note, print_json, table
from urnproof.proofs.neutrality.sample import METHODS, Outcome, Sample, has_one_shape
from urnproof.proofs.neutrality.scores import Tail
from urnproof.proofs.significance import LEVEL

_LONGEST_FRACTION = 40


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("counts", nargs="+", help="the count of each type, or a CSV or TSV file")
    parser.add_argument("--theta", help="add Fu's Fs and Strobeck's S at this theta")
    parser.add_argument("--method", choices=METHODS, default="auto")
    parser.add_argument("--width", help="how far apart certified bounds may be, such as 0.001")
    parser.add_argument("--replicates", help="of an estimate; by default 100,000")
    parser.add_argument("--seed", default=0, help="of an estimate; by default 0")
    parser.add_argument("--layout", choices=LAYOUTS, help="long, or samples in rows or columns")
    parser.add_argument("--by", metavar="COLUMNS", help='that name a sample, such as "site,year"')
    parser.add_argument("--plot", metavar="FILE", help="draw the spectrum, as .png, .pdf or .svg")


def run(args: Namespace) -> int:
    words = args.counts
    if len(words) > 1 and not is_number(words[0].strip("([,")):
        raise InputError("give either one file or the counts")
    keys = ("theta", "method", "width", "replicates", "seed", "layout", "by", "plot")
    samples = neutrality(" ".join(words), **{key: getattr(args, key) for key in keys})
    if args.json:
        print_json({"samples": [_record(sample) for sample in samples]})
    else:
        print("\n\n".join("\n".join(_lines(sample)) for sample in samples))
    if args.plot:
        note(f"wrote {args.plot}")
    return 0


def _record(sample: Sample) -> dict[str, Any]:
    record = {
        **vars(sample),
        "spectrum": [vars(band) for band in sample.spectrum],
        **{
            name: {**vars(test), "other": vars(test.other)}
            for name, test in (("watterson", sample.watterson), ("slatkin", sample.slatkin))
        },
    }
    return {key: "oo" if value == math.inf else value for key, value in record.items()}


def _lines(sample: Sample) -> Iterator[str]:
    title = f"{sample.name}: " if sample.name else ""
    theta = _short(sample.theta)
    yield f"{title}n = {sample.n:,}, k = {sample.k:,}, maximum-likelihood θ = {theta}"
    seen, mean = _short(float(sample.homozygosity)), _short(sample.expected_homozygosity)
    yield f"homozygosity {seen}, expected {mean} given K = {sample.k}"
    if has_one_shape(sample.n, sample.k):
        yield "No other counts have this n and k, so there is nothing to test: every tail is 1."
    else:
        yield from _test("Watterson", "sum of squared counts", "<=", ">=", sample.watterson)
        yield from _test("Slatkin", "product of counts", ">=", "<=", sample.slatkin)
    if sample.given_theta and sample.fu_fs is not None and sample.strobeck_s is not None:
        yield f"at θ = {decimal_text(sample.given_theta)}"
        yield f"  Fu's Fs = log(P(K >= {sample.k})/P(K < {sample.k})) = {_short(sample.fu_fs, 10)}"
        yield f"  Strobeck's S = P(K <= {sample.k}) = {_short(sample.strobeck_s, 10)}"
    rows = [(band.label, str(band.observed), _short(band.expected, 4)) for band in sample.spectrum]
    yield "spectrum"
    yield table(rows, ("count", "types", f"mean given K = {sample.k}"), "  ")


def _test(name: str, statistic: str, even: str, uneven: str, test: Outcome) -> Iterator[str]:
    method = {"exact": "exact", "bounds": "certified bounds"}.get(test.method) or (
        f"Monte Carlo estimate from {test.replicates:,} replicates, seed {test.seed};"
        f" an interval misses with probability at most {LEVEL:g}"
    )
    yield f"{name}'s test, {method}"
    rows = [
        ("as even or more", f"P({statistic} {even} observed)", _tail(test)),
        ("as even or less", f"P({statistic} {uneven} observed)", _tail(test.other)),
    ]
    yield table(rows, indent="  ")


def _tail(tail: Tail) -> str:
    if tail.p is not None:
        exact, rounded = exact_text(tail.p), decimal_text(tail.p, 6)
        return f"{rounded} = {exact}" if 1 < len(exact) <= _LONGEST_FRACTION else rounded
    digits = min(12, 2 + math.ceil(math.log10(tail.high / (tail.high - tail.low))))
    low = Context(digits, ROUND_FLOOR).create_decimal_from_float(tail.low)
    high = Context(digits, ROUND_CEILING).create_decimal_from_float(tail.high)
    return f"{_short(tail.value, digits)} in [{low:g}, {high:g}]"


def _short(value: float, digits: int = 6) -> str:
    return "oo" if value == math.inf else f"{value:.{digits}g}"
