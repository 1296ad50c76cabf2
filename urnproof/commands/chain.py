"""Solve a chain on the shapes of n items: its classes, period, reversibility and stationary law.

urnproof chain -p "cluster_removal(u=1/2)" -n 4
urnproof chain -p cluster_removal -n 3 --transitions
"""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from urnproof.api.chain import Chain, chain
from urnproof.commands import add_at, add_draws, add_process
from urnproof.exact.describe import greek, rule_text
from urnproof.exact.digits import decimal_text
from urnproof.exact.numbers import size
from urnproof.output import exact_text, print_json, table

_SHORT = 150  # bits of a fraction that is still worth reading


def configure(parser: ArgumentParser) -> None:
    add_process(parser)
    parser.set_defaults(process="cluster_removal")
    add_draws(parser, required=True)
    add_at(parser)
    parser.add_argument("--transitions", action="store_true", help="list every transition too")


def run(args: Namespace) -> int:
    found = chain(args.process, args.n, at=args.at)
    edges = [
        (shape, after, exact_text(chance))
        for shape, row in (found.rows.items() if args.transitions else ())
        for after, chance in row.items()
    ]
    if args.json:
        listed = [{"from": shape, "to": after, "probability": p} for shape, after, p in edges]
        print_json(_record(found) | ({"transitions": listed} if listed else {}))
        return 0
    print(rule_text(found.law.process), *_structure(found), *_law(found), sep="\n")
    if edges:
        cells = [(exact_text(shape), exact_text(after), p) for shape, after, p in edges]
        print("transitions", table(cells, ("from", "to", "probability"), "  "), sep="\n")
    return 0


def _record(found: Chain) -> dict[str, Any]:
    graph, fit = found.structure, found.ewens
    return {
        "law": [{"value": x, "probability": exact_text(p)} for x, p in found.law.rows.items()],
        "states": len(found.rows),
        "irreducible": graph.irreducible,
        "recurrent": graph.recurrent,
        "period": graph.period,
        "reversible": found.reversible,
        "cycle": graph.cycle
        and {
            "shapes": graph.cycle.shapes,
            "forward": exact_text(graph.cycle.forward),
            "backward": exact_text(graph.cycle.backward),
        },
        "is_ewens": found.is_ewens,
        "ewens": fit
        and {"theta": "oo" if math.isinf(fit.theta) else fit.theta, "distance": fit.distance},
        "shares": found.shares and asdict(found.shares),
    }


def _structure(found: Chain) -> Iterator[str]:
    graph, names = found.structure, ", ".join(found.law.process.parameters)
    counts = f"{len(found.rows):,} shapes, {sum(map(len, found.rows.values())):,} transitions"
    yield f"n = {found.law.n}: {counts}" + greek(f", at a generic {names}" if names else "")
    if graph.irreducible:
        yield "  irreducible"
    else:
        yield f"  not irreducible: it ends up in {', '.join(map(exact_text, graph.recurrent))}"
    yield "  aperiodic" if graph.period == 1 else f"  period {graph.period}"
    if (cycle := graph.cycle) is None:
        yield "  reversible" + ("" if graph.irreducible else ", once there")
    else:
        path = " -> ".join(map(exact_text, (*cycle.shapes, cycle.shapes[0])))
        forward, backward = exact_text(cycle.forward), exact_text(cycle.backward)
        yield f"  not reversible: {path} has probability {forward}, and its reverse {backward}"


def _law(found: Chain) -> Iterator[str]:
    law, fit = found.law.rows, found.ewens
    columns = {"shape": [exact_text(shape) for shape in law]}
    if fit is None or max(map(size, law.values())) <= _SHORT:
        columns["probability"] = [exact_text(chance) for chance in law.values()]
    if fit is not None:
        columns["decimal"] = [decimal_text(chance, 6) for chance in law.values()]
        columns["Ewens"] = [f"{fit.law[shape]:.6g}" for shape in law]
    yield "stationary law" + ("" if "probability" in columns else " (--json gives the fractions)")
    yield table(zip(*columns.values(), strict=True), tuple(columns), "  ")
    verdict = "it is an Ewens law" if found.is_ewens else "it is no Ewens law, for any θ"
    if fit is not None:
        verdict += f"; θ = {fit.theta:.6g} has the same E(K), at total variation {fit.distance:.3g}"
    yield verdict
    if shares := found.shares:
        yield f"blocks by size: total variation {shares.distance:.3g} from {shares.name}"
        pairs = enumerate(zip(shares.chain, shares.limit, strict=True), start=1)
        cells = [(str(i), f"{share:.6g}", f"{near:.6g}") for i, (share, near) in pairs]
        yield table(cells, ("i", "E(Z(i))/E(K)", "limit"), "  ")
