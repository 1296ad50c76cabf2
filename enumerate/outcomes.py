"""All the well-formed outcomes, their order from simplest on, and reorderings of their draws."""

from __future__ import annotations

from typing import Any

from urnproof.enumerate.facts import Joint, partition_of, sequence_of
from urnproof.enumerate.laws import Laws
from urnproof.enumerate.wholes import quotient
from urnproof.exact.formula import BLOCKS, ONE, call, indicator, name
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Blocks


def well_formed(labels: Value) -> Laws:
    """The laws of a rule under which every outcome that these labels allow is possible."""
    if labels is None:
        return Laws(Blocks(ONE, ONE), {})
    count = name("labels")
    new = indicator(call("<", BLOCKS, count)) if type(labels) is int else ONE
    return Laws(Blocks(ONE, new, count), {"labels": labels})


def simplest_first(op: str, outcome: Any) -> Any:
    """A sort key: fewer blocks, then earlier labels."""
    if op in ("sequence", "partition"):
        sequence = outcome if op == "sequence" else sequence_of(outcome)
        return len(set(sequence)), sequence
    return sum(map(bool, outcome)), [-size for size in outcome]


def broken_symmetry(joint: Joint) -> tuple[tuple[Any, Value], ...] | None:
    """Two sequences or partitions of unequal probability that differ by a swap of neighbours.

    Such swaps make up every permutation, so if there are none the law is exchangeable.
    """
    op = joint.facts[0].op
    masses = dict(zip(joint.columns[0], joint.masses, strict=True))
    for outcome in sorted(masses, key=lambda outcome: simplest_first(op, outcome)):
        draws = outcome if op == "sequence" else sequence_of(outcome)
        for t in reversed(range(len(draws) - 1)):
            swapped = (*draws[:t], draws[t + 1], draws[t], *draws[t + 2 :])
            other = swapped if op == "sequence" else partition_of(swapped)
            if masses.get(other, 0) != masses[outcome]:
                return tuple((x, quotient(masses.get(x, 0), joint.total)) for x in (outcome, other))
    return None
