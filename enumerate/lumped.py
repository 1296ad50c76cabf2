"""The lumped recursion: the law after each draw from the law before it, on the fewest states."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from urnproof.enumerate.budget import Budget, outcome_count
from urnproof.enumerate.facts import PATHS, Fact, Facts, Joint
from urnproof.enumerate.states import BlockStates, UrnStates
from urnproof.enumerate.weights import BadWeight, NotAProbability
from urnproof.enumerate.wholes import Whole, as_value, bits, cleared, common

States = BlockStates | UrnStates
Layer = dict[Any, dict[tuple[Any, ...], Whole]]  # state -> the facts recorded so far -> mass
_STEPS_PER_MOVE = 3
_PATHS_COUNTED_TO = 30  # draws; by then there are more paths than any limit allows


def lumped(states: States, facts: Facts, budget: Budget) -> Joint:
    """The joint law of facts that are in order of time."""
    labels = states.weights.labels
    path = max((fact.time for fact in facts if fact.op in PATHS), default=None)
    # A path is recorded draw by draw, and the facts of its time are read off it afterwards.
    later = tuple(fact for fact in facts if path is None or fact.time > path)
    recorded = (*(Fact("X", time) for time in range(1, (path or 0) + 1)), *later)
    due: dict[int, list[Fact]] = defaultdict(list)
    for fact in sorted(recorded, key=lambda fact: fact.op != "X"):
        due[fact.time].append(fact)
    _plan(states, due, budget)
    layer: Layer = {states.start: {(): 1}}
    total: Whole = 1
    for time in range(budget.draws + 1):
        if time:
            drawn = [fact.place for fact in due[time] if fact.op == "X"]
            layer, scale = advance(states, layer, time - 1, drawn)
            total *= scale
            budget.layer(time, max(bits(total), _sample_bits(layer)))
        if readers := [states.reader(fact) for fact in due[time] if fact.op != "X"]:
            for state, masses in layer.items():
                values = tuple([read(state) for read in readers])
                layer[state] = {record + values: mass for record, mass in masses.items()}
    rows: dict[Any, Whole] = defaultdict(int)
    while layer:
        for record, mass in layer.popitem()[1].items():
            rows[record if path is None else (record[:path], *record[path:])] += mass
    order = [fact for time in sorted(due) for fact in due[time]][path or 0 :]
    known = (*([] if path is None else [Fact("sequence", path)]), *order)
    return Joint.of_rows(known, rows, total, labels).marginal(facts)


def _sample_bits(layer: Layer) -> int:
    masses = list(layer.values())[len(layer) // 2]
    return bits(next(iter(masses.values())))


def advance(states: States, layer: Layer, time: int, drawn: list[int]) -> tuple[Layer, Whole]:
    """The next layer, and the factor by which the denominator grows."""
    weights: dict[Any, Any] = {}
    moves = [list(states.moves(state, time)) for state in layer]
    totals: list[Whole] = []
    try:
        for state, own in zip(layer, moves, strict=True):  # noqa: B007 (the error names it)
            for _, kind, _, _ in own:
                if kind not in weights:
                    weights[kind] = states.weight(kind, time)
        weights = dict(zip(weights, cleared(list(weights.values())), strict=True))
        for state, own in zip(layer, moves, strict=True):  # noqa: B007
            total = sum([weights[kind] * count for _, kind, count, _ in own])
            if not totals or total != totals[-1]:
                states.weights.check_total(as_value(total))
            totals.append(total)
    except BadWeight as fault:
        raise NotAProbability(time, states.describe(state, time), str(fault)) from None
    scale, factors = common(totals)
    after: Layer = defaultdict(dict)
    for masses, own, factor in zip(layer.values(), moves, factors, strict=True):
        if factor != 1:
            masses = {record: mass * factor for record, mass in masses.items()}
        for state, kind, count, label in own:
            if weight := weights[kind] * count:
                target = after[state]
                seen = (
                    tuple([label if place in (0, label) else 0 for place in drawn]) if drawn else ()
                )
                for record, mass in masses.items():
                    record += seen
                    mass = mass * weight
                    target[record] = target[record] + mass if record in target else mass
    # A pool's slope and intercept may cancel, and a state of no mass must not be asked its moves.
    for state in [state for state, masses in after.items() if not all(masses.values())]:
        after[state] = {record: mass for record, mass in after[state].items() if mass}
        if not after[state]:
            del after[state]
    return after, scale


def _plan(states: States, due: dict[int, list[Fact]], budget: Budget) -> None:
    """Bound the rows of each layer: a row is a state with a record."""
    labels = states.weights.labels
    named = labels if isinstance(states, UrnStates) or states.random_labels else None
    counts, rows, moves, records = states.counts(), [1], [], 1
    for time in range(1, budget.draws + 1):
        branching = states.branching(time - 1)
        for fact in due[time]:
            records *= (2 if fact.place else named or time) if fact.op == "X" else 1
        count = min(rows[-1] * branching, records * counts[time])
        if count > budget.states / 100 and time <= _PATHS_COUNTED_TO:
            kind = "partition" if named is None else "sequence"
            count = min(count, outcome_count(kind, time, labels))
        moves.append(min(rows[-1] * branching, 8 * count))
        rows.append(count)
        if count > budget.states:
            break
        values = 1
        for fact in due[time]:
            values *= {"X": 1, "shape": counts[time], "sizes": counts[time]}.get(fact.op, time + 1)
        records = min(records * min(values, counts[time]), count)
    width = len(states.start if isinstance(states, UrnStates) else states.followed)
    budget.plan(rows, moves, _STEPS_PER_MOVE + width / 10)
