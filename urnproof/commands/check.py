"""Prove claims for every n, or find the smallest counterexample.

urnproof check "E(K) = sum(theta/(theta+j), j, 0, n-1)" -p hoppe
urnproof check "E(Z(i)) <= n/i" -p simon --where "1 <= i <= n"
urnproof check claims.toml paper.tex

Exit codes: 0 proved or checked, 1 refuted, 2 bad input, 3 undecided, 4 internal error.
"""

from argparse import ArgumentParser, Namespace

from urnproof.api.check import check
from urnproof.api.findings import Finding
from urnproof.commands import add_define, add_jobs, add_outputs, add_process, add_where
from urnproof.exact.errors import InputError
from urnproof.output import note, print_json
from urnproof.typeset import Outputs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "claims", nargs="+", help="formulas in text or LaTeX, claim files (.toml), papers (.tex)"
    )
    add_process(parser)
    add_where(parser)
    add_define(parser)
    parser.add_argument("--up-to", metavar="N", help="compare with enumeration up to this n")
    parser.add_argument(
        "--require-proof", action="store_true", help="exit with 3 if a claim is only checked"
    )
    parser.add_argument(
        "--no-repair", action="store_true", help="do not look for a correction of a refuted claim"
    )
    add_outputs(parser)
    add_jobs(parser)


def run(args: Namespace) -> int:
    for word in args.claims:
        if word and not word.strip("=!+-*/^"):
            raise InputError(f"{word} stands alone: put each claim in quotes")
    outputs = Outputs(args.latex, args.pdf, args.fragment, tuple(args.claims))
    found = check(
        args.claims if args.claims[1:] else args.claims[0],
        args.process,
        where=args.where,
        define=args.define,
        up_to=args.up_to,
        require_proof=args.require_proof,
        repair=not args.no_repair,
        jobs=args.jobs,
    )
    if args.json:
        print_json({"claims": [found.json()]} if isinstance(found, Finding) else found.json())
    else:
        print(found)
    for finding in () if isinstance(found, Finding) else found:
        if error := finding.json().get("error"):
            note(f"urnproof: {error}")
    outputs.written(found)
    return found.exit_code
