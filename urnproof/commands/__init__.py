"""The commands. Each is a module here with two functions:

    configure(parser: argparse.ArgumentParser) -> None      adds its arguments
    run(args: argparse.Namespace) -> int                    prints, and returns the exit code

A module is imported only when its command is run. Its docstring is the text of its --help.
"""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

COMMANDS = {
    "check": "prove a claim for every n, or find its smallest counterexample",
    "derive": "find and prove the closed form of a mean, a variance or a probability",
    "law": "the exact law of an outcome or a statistic after n draws",
    "eval": "the exact value of a formula",
    "simulate": "estimates from seeded runs, beside the exact law, the means or the limit",
    "chain": "the stationary law and the structure of the cluster-removal chain",
    "neutrality": "Watterson's and Slatkin's tests of neutrality on the counts of each type",
    "maxent": "the max-ent predictions for a Pólya urn, beside its exact values",
    "figures": "redraw the figures of the Pólya max-ent paper",
    "audit": "check the publications that come with urnproof",
}


class Joined(Action):
    """A repeated option adds to what it said before, by the pattern in `const`."""

    def __call__(self, parser: ArgumentParser, args: Namespace, text: Any, _: Any = None) -> None:
        before = getattr(args, self.dest)
        setattr(
            args, self.dest, self.const.format(before, text) if before and text else before or text
        )


def add_process(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument(
        "-p",
        "--process",
        required=required,
        help='such as hoppe, "simon(u=1/3)" or "rule(join=m^2, new=1)"',
    )


def add_draws(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument("-n", required=required, help="the number of draws, such as 40 or 10^5")


def add_at(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        action=Joined,
        const="{}, {}",
        default="",
        metavar="VALUES",
        help='values for names, such as "i=2, u=1/3"',
    )


def add_where(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        action=Joined,
        const="{}, {}",
        default="",
        metavar="DOMAIN",
        help='conditions on n, indices and parameters, such as "1 <= i <= n, rho > 2"',
    )


def add_define(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--define",
        action="append",
        default=[],
        metavar="NOTATION",
        help='such as "w(m) = ff(n,m)/n^m" or "(x)_n = rf(x,n)"; may be repeated',
    )


def add_outputs(parser: ArgumentParser) -> None:
    parser.add_argument("--latex", metavar="FILE", help="write the mathematics as LaTeX")
    parser.add_argument("--pdf", metavar="FILE", help="write it as a PDF, with the TeX on PATH")
    parser.add_argument(
        "--fragment", action="store_true", help=r"make the LaTeX a fragment for \input"
    )


def add_jobs(parser: ArgumentParser, default: int = 1) -> None:
    text = f"use N processes (default {default})"
    parser.add_argument("-j", "--jobs", default=default, metavar="N", help=text)
