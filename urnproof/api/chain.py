"""`urnproof.chain`: a removal chain on n items, solved exactly."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from urnproof.api.law import Law, law
from urnproof.api.query import Query, public
from urnproof.enumerate.chain import Rows, transitions
from urnproof.enumerate.chain_graph import Structure, structure, transition_graph
from urnproof.exact.errors import InputError
from urnproof.exact.processes import Process, Removal
from urnproof.inputs import Count, Values
from urnproof.proofs.likeness import EwensFit, fit_ewens, is_ewens, mean_spectrum
from urnproof.proofs.limit_law import limit_law


@dataclass(frozen=True)
class Shares:
    """E Z(i)/E K for i = 1..n, beside the limit law of the process that returns the items."""

    name: str
    chain: tuple[float, ...]
    limit: tuple[float, ...]
    distance: float  # in total variation, with the limit's mass past n


@dataclass(frozen=True, repr=False)
class Chain:
    """With a symbolic parameter, this is the chain at a generic value, and has no fits."""

    law: Law  # stationary
    structure: Structure
    is_ewens: bool
    ewens: EwensFit | None
    shares: Shares | None
    rows: Rows  # as the engine gives them, which is how they are printed

    @property
    def transitions(self) -> dict[tuple[int, ...], dict[tuple[int, ...], Any]]:
        """Each shape to the law of the next."""
        return {
            shape: {after: public(chance, self.law.symbolic) for after, chance in row.items()}
            for shape, row in self.rows.items()
        }

    @property
    def graph(self) -> Any:
        """The same as a NetworkX digraph. Each edge has its `probability`."""
        return transition_graph(self.transitions)

    @property
    def reversible(self) -> bool:
        return self.structure.cycle is None

    def __repr__(self) -> str:
        return f"<Chain {self.law.process} on the {len(self.rows)} shapes of {self.law.n}>"


def chain(process: str | Process, n: Count, *, at: Values | None = None) -> Chain:
    """The transitions, the stationary law and the structure of a chain.

    >>> found = chain("cluster_removal(u=1/2)", 4)
    >>> found.law[2, 2], found.structure.period, found.reversible, found.is_ewens
    (Fraction(45, 554), 1, False, False)
    """
    query = Query(process, n, at)
    if query.process is None or query.n is None or not isinstance(query.process.rule, Removal):
        raise InputError(f"{process} is no chain: try cluster_removal, or law for an urn")
    stationary, point = law("shape", query.process, query.n), query.point(query.read("shape"))
    rows = transitions(query.process.rule, point)
    ewens = shares = None
    if not stationary.symbolic:
        ewens = fit_ewens(stationary.rows, query.n)
        if limit := limit_law(query.process, point):
            means, near = mean_spectrum(stationary.rows), limit.shares(query.n)
            means /= means.sum()
            distance = float(abs(means - near).sum() + 1 - near.sum()) / 2
            shares = Shares(limit.name, tuple(means.tolist()), tuple(near.tolist()), distance)
    return Chain(
        stationary, structure(rows), is_ewens(stationary.rows, query.n), ewens, shares, rows
    )
