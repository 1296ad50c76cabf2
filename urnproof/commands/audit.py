"""Check the formulas of the two publications that come with urnproof.

scalas  a lecture on combinatorial stochastic processes
hanel   a paper on Pólya urns and maximum entropy

Every verdict is computed afresh. The exit code is 0 if each is the one expected.
"""

import os
from argparse import ArgumentParser, Namespace

from urnproof.api.check import audit
from urnproof.commands import add_jobs, add_outputs
from urnproof.output import print_json
from urnproof.typeset import Outputs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", help="scalas or hanel; both if left out")
    parser.add_argument("--full", action="store_true", help="the note on every claim")
    add_outputs(parser)
    add_jobs(parser, min(os.cpu_count() or 1, 4))


def run(args: Namespace) -> int:
    outputs = Outputs(args.latex, args.pdf, args.fragment)
    report = audit(args.source, full=args.full, jobs=args.jobs)
    if args.json:
        print_json(report.json())
    else:
        print(report)
    outputs.written(report)
    return report.exit_code
