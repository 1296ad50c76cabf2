"""Find a closed form, and prove it for every n.

urnproof derive "Var(K)" -p pitman_yor
urnproof derive "E(Z(i))" -p hoppe --where "1 <= i <= n"
"""

from argparse import ArgumentParser, Namespace

from urnproof.api.derive import derive
from urnproof.commands import add_define, add_outputs, add_process, add_where
from urnproof.output import print_json
from urnproof.typeset import Outputs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("quantity", help='such as "E(K)", "P(K = k)" or "P(shape)"')
    add_process(parser)
    add_where(parser)
    add_define(parser)
    add_outputs(parser)


def run(args: Namespace) -> int:
    outputs = Outputs(args.latex, args.pdf, args.fragment)
    derivation = derive(args.quantity, args.process, where=args.where, define=args.define)
    if args.json:
        print_json(derivation.json())
    else:
        print(derivation)
    outputs.written(derivation)
    return derivation.exit_code
