"""Sums of a smooth function over very many integers, by Gauss's rule for sums.

A range is cut into panels. A short panel is summed term by term. A long one is summed at the
zeros of its discrete Chebyshev polynomial, which is exact for polynomials of degree below
2 NODES, so a range of 10^9 takes a few thousand terms.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb
from numpy.polynomial import legendre

NODES = 20
SHORT = 2 * NODES

Array = Any  # numpy.ndarray


@lru_cache(maxsize=4096)
def panel(length: int) -> tuple[Array, Array]:
    """Nodes and weights that sum over 0, ..., length - 1 (Golub and Welsch)."""
    if length <= SHORT:
        return np.arange(length, dtype=float), np.ones(length)
    k, span = np.arange(1.0, NODES), float(length)
    beside = k * np.sqrt((1 - (k / span) ** 2) / (4 * k**2 - 1)) / 2
    zeros, vectors = np.linalg.eigh(np.diag(beside, -1))
    return (span - 1) / 2 + span * zeros, span * vectors[0] ** 2


@lru_cache(maxsize=4096)
def partial_sums(length: int) -> Array:
    """The matrix that takes f at a panel's nodes to f(0) + ... + f(t - 1) at each node t."""
    if length <= SHORT:
        return np.tri(length, k=-1)
    step = 2 / length
    nodes = panel(length)[0] * step - 1
    basis = np.eye(NODES + 1)[:, 1:]
    # F(t + 1) - F(t) by Taylor's formula, since subtracting would cancel in a long panel.
    term, differences = basis, np.zeros((NODES, NODES))
    for order in range(1, NODES + 1):
        term = legendre.legder(term) * step / order
        differences += legendre.legval(nodes, term)
    values = legendre.legval(nodes, basis) - legendre.legval(np.array([-1.0]), basis)
    return np.linalg.solve(differences, values).T


def graded(stop: int, anchors: Iterable[int]) -> list[int]:
    """Edges from 0 to `stop`, of panels that double in length away from each anchor."""
    reaches = [0, *(NODES << doubling for doubling in range(stop.bit_length()))]
    edges = {a + side * r for a in (0, stop, *anchors) for r in reaches for side in (-1, 1)}
    return sorted(edge for edge in edges if 0 <= edge <= stop)


def terms(edges: Iterable[int]) -> Iterator[tuple[Any, Any]]:
    """The nodes and weights, as balls, that sum from the first edge to just before the last."""
    for start, stop in pairwise(edges):
        nodes, weights = panel(stop - start)
        for node, weight in zip(nodes.tolist(), weights.tolist(), strict=True):
            yield start + arb(node), arb(weight)
