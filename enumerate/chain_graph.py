"""The transition graph of a removal chain: its classes, its period, and whether it reverses."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import networkx as nx

from urnproof.enumerate.chain import Rows
from urnproof.enumerate.weights import Shape
from urnproof.exact.numbers import Value, multiply


@dataclass(frozen=True)
class Cycle:
    """Shapes to go round, back to the first, with the chance of doing so in each direction."""

    shapes: tuple[Shape, ...]
    forward: Value
    backward: Value


@dataclass(frozen=True)
class Structure:
    irreducible: bool
    recurrent: tuple[Shape, ...]  # the closed class, to which the rest applies
    period: int
    cycle: Cycle | None  # one that breaks Kolmogorov's criterion; None if the chain is reversible


def transition_graph(rows: Rows) -> Any:
    """A NetworkX digraph on the shapes. Each edge has its `probability`."""
    graph = nx.DiGraph()
    graph.add_nodes_from(rows)
    edges = ((shape, after, p) for shape, row in rows.items() for after, p in row.items())
    graph.add_weighted_edges_from(edges, weight="probability")
    return graph


def structure(rows: Rows) -> Structure:
    """Of a chain with one closed class."""
    graph = transition_graph(rows)
    (closed,) = nx.attracting_components(graph)
    irreducible = len(closed) == len(graph)
    graph.remove_nodes_from(set(graph) - closed)
    # Along each edge, the depth from any root rises by 1 modulo the period.
    depth = nx.single_source_shortest_path_length(graph, min(closed))
    period = math.gcd(*{depth[shape] + 1 - depth[after] for shape, after in graph.edges})
    return Structure(irreducible, tuple(sorted(closed)), period, _breaking_cycle(graph, rows))


def _breaking_cycle(graph: Any, rows: Rows) -> Cycle | None:
    """Any one-way edge gives one. If there is none, it is enough to try a basis of cycles."""
    for shape, after in sorted(edge for edge in graph.edges if not graph.has_edge(*edge[::-1]))[:1]:
        return _cycle([shape, *nx.shortest_path(graph, after, shape)[:-1]], rows)
    cycles = (_cycle(shapes, rows) for shapes in nx.cycle_basis(nx.Graph(graph.edges)))
    return next((cycle for cycle in cycles if cycle.forward != cycle.backward), None)


def _cycle(shapes: list[Shape], rows: Rows) -> Cycle:
    loop = [*shapes, shapes[0]]
    forward, backward = (
        reduce(multiply, (rows[shape].get(after, 0) for shape, after in pairwise(path)))
        for path in (loop, loop[::-1])
    )
    return Cycle(tuple(shapes), forward, backward)
