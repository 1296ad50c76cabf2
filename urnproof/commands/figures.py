"""Redraw figures 2 and 3 of Hanel, Corominas-Murtra and Thurner, at the paper's values.

    urnproof figures out --seed 1

Each shows the paper's prediction, a seeded simulation and the exact curve.
"""

from argparse import ArgumentParser, Namespace

from urnproof.api.figures import figures
from urnproof.output import print_json


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", help="where to write the two PNG files")
    parser.add_argument("--seed", default=1, help="of the simulations (default: 1)")


def run(args: Namespace) -> int:
    paths = [str(path) for path in figures(args.folder, seed=args.seed)]
    if args.json:
        print_json({"figures": paths})
    else:
        print(*paths, sep="\n")
    return 0
