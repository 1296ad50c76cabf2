"""Print the exact value of a formula, and its decimal digits.

urnproof eval "P(K >= 30)" -p "hoppe(theta=12.345)" -n 100
urnproof eval "E(Z(i))" -p simon -n 6 --at "i=2, u=1/3"
"""

from argparse import ArgumentParser, Namespace

from urnproof.api.evaluate import evaluate
from urnproof.commands import add_at, add_define, add_draws, add_process
from urnproof.exact.describe import rule_text
from urnproof.output import print_json, table

_LONGEST = 2_000  # characters of an exact value; a longer one would push the rest off the screen


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("formula", help='such as "Var(K)" or "stirling1(26, 10)"')
    add_process(parser)
    add_draws(parser)
    add_at(parser)
    add_define(parser)
    parser.add_argument("--digits", default=15, metavar="N", help="significant digits (15)")


def run(args: Namespace) -> int:
    found = evaluate(
        args.formula, args.process, args.n, at=args.at, digits=args.digits, define=args.define
    )
    if args.json:
        print_json({"value": found.exact, "decimal": found.decimal})
        return 0
    if found.process:
        print(rule_text(found.process))
    exact = "too long to give" if found.exact is None else str(found.exact)
    if len(exact) > _LONGEST and found.decimal:
        exact = f"{len(exact):,} characters, which --json gives"
    rows = [("exact", exact)]
    if found.decimal not in (None, exact):
        rows.append(("decimal", str(found.decimal)))
    if found.closed:
        rows.append(("from", f"{found.closed}, proved"))
    print(table(rows))
    return 0
