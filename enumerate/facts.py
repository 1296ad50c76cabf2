"""Facts about a run, such as its shape after 5 draws: which settle which, and their joint law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from urnproof.enumerate.wholes import Whole
from urnproof.exact.errors import Unevaluated
from urnproof.exact.numbers import Value, plain

OF_SHAPE = frozenset({"shape", "K", "largest", "Z"})
OF_LABELS = frozenset({"sequence", "sizes", "N", "X"})
PATHS = ("sequence", "partition")


class Fact(NamedTuple):
    """An outcome or a statistic at a time. X with an index tells only whether it is that label."""

    op: str
    time: int
    place: int = 0  # the i of Z(i), the j of N(j), or the label that X is compared with


Facts = tuple[Fact, ...]
Reader = Callable[[Any], Any]


def reader(source: Fact, fact: Fact, labels: Value) -> Reader | None:
    """The function that gives `fact` from the value of `source`, if there is one."""
    op, time, place = fact
    if source == fact:
        return lambda value: value
    if source.op in PATHS and source.time >= time:
        if source.op == "sequence":
            return _of_sequence(fact, labels)
        if labels is None or op not in OF_LABELS:
            read = _of_sequence(fact, labels, named=False)
            return lambda partition: read(sequence_of(partition))
    if source.time != time:
        return None
    if source.op == "K" and op == "Z" and place <= 0:
        return lambda blocks: 0 if place or labels is None else plain(labels - blocks)
    if op == "N" and (place <= 0 or (type(labels) is int and place > labels)):
        return lambda _: 0
    if source.op == op == "X" and not source.place:
        return lambda label: label if label == place else 0
    if source.op == "sizes" and op == "N":
        return lambda sizes: sizes[place - 1] if 0 < place <= len(sizes) else 0
    if source.op == "sizes" and op in OF_SHAPE:
        of_shape = _of_shape(fact, labels)
        return lambda sizes: of_shape(tuple(sorted(filter(None, sizes), reverse=True)))
    return _of_shape(fact, labels) if source.op == "shape" and op in OF_SHAPE else None


def _of_shape(fact: Fact, labels: Value) -> Reader:
    if fact.op == "K":
        return len
    if fact.op == "largest":
        return lambda shape: shape[0] if shape else 0
    if fact.op == "Z" and not fact.place and labels is not None:
        return lambda shape: plain(labels - len(shape))
    return (lambda shape: shape.count(fact.place)) if fact.op == "Z" else lambda shape: shape


def _of_sequence(fact: Fact, labels: Value, named: bool = True) -> Reader:
    op, time, place = fact
    if op == "X":
        return lambda sequence: sequence[time - 1] if place in (0, sequence[time - 1]) else 0
    if op == "sequence":
        return lambda sequence: sequence[:time]
    if op == "partition":
        return lambda sequence: partition_of(sequence[:time])
    read = reader(Fact("sizes", time), fact, labels)
    assert read is not None
    width = labels if named and type(labels) is int and op == "sizes" else 0

    def from_sizes(sequence: tuple[int, ...]) -> Any:
        sizes = [0] * (width or max(sequence[:time], default=0))
        for label in sequence[:time]:
            sizes[label - 1] += 1
        return read(tuple(sizes))

    return from_sizes


def partition_of(sequence: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    blocks: dict[int, tuple[int, ...]] = {}
    for item, label in enumerate(sequence, start=1):
        blocks[label] = (*blocks.get(label, ()), item)
    return tuple(blocks.values())


def sequence_of(partition: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """The sequence that numbers the blocks in order of appearance."""
    sequence = [0] * sum(map(len, partition))
    for label, block in enumerate(partition, start=1):
        for item in block:
            sequence[item - 1] = label
    return tuple(sequence)


class Readers:
    """How each fact is read from the values of some known ones."""

    def __init__(self, known: Facts, labels: Value) -> None:
        self.known, self.labels = known, labels
        self._found: dict[Fact, tuple[int, Reader]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Readers, (self.known, self.labels)

    def find(self, fact: Fact) -> tuple[int, Reader]:
        """Which of the known facts settles this one, and how."""
        if fact not in self._found:
            for column, source in enumerate(self.known):
                if read := reader(source, fact, self.labels):
                    return self._found.setdefault(fact, (column, read))
            raise Unevaluated(f"this outcome does not settle {fact.op} after {fact.time} draws")
        return self._found[fact]


class World(NamedTuple):
    """What is known of one run."""

    readers: Readers
    values: tuple[Any, ...]

    def read(self, fact: Fact) -> Any:
        column, read = self.readers.find(fact)
        return read(self.values[column])


@dataclass(frozen=True)
class Joint:
    """A joint law: a column of values for each fact, and the rows' masses, which are never 0."""

    facts: Facts
    columns: Sequence[Sequence[Any]]
    masses: Sequence[Whole]
    total: Whole
    labels: Value

    @staticmethod
    def of_rows(facts: Facts, rows: dict[Any, Whole], total: Whole, labels: Value) -> Joint:
        rows = rows if all(rows.values()) else {row: mass for row, mass in rows.items() if mass}
        columns = [[row[column] for row in rows] for column in range(len(facts))]
        return Joint(facts, columns, list(rows.values()), total, labels)

    def worlds(self) -> Iterator[World]:
        readers = Readers(self.facts, self.labels)
        return (World(readers, row) for row in self._rows(self.columns))

    def marginal(self, facts: Facts) -> Joint:
        """The law of facts that these settle."""
        if facts == self.facts:
            return self
        found = map(Readers(self.facts, self.labels).find, facts)
        values = [map(read, self.columns[column]) for column, read in found]
        rows: dict[Any, Whole] = defaultdict(int)
        for row, mass in zip(self._rows(values), self.masses, strict=True):
            rows[row] += mass
        return Joint.of_rows(facts, rows, self.total, self.labels)

    def _rows(self, columns: Sequence[Iterable[Any]]) -> Iterable[tuple[Any, ...]]:
        return zip(*columns, strict=True) if columns else [()] * len(self.masses)


def essential(facts: Iterable[Fact], labels: Value) -> Facts:
    """The facts in order of time, without those that an outcome among them settles."""
    distinct = sorted(set(facts), key=lambda fact: (fact.time, fact.op, fact.place))
    outcomes = [fact for fact in distinct if fact.op in (*PATHS, "sizes", "shape")]
    for source in reversed(outcomes):
        if source in distinct:
            distinct = [f for f in distinct if f == source or not reader(source, f, labels)]
    return tuple(distinct)


def coarsest_outcome(facts: Facts, labels: Value) -> Fact:
    """The coarsest single outcome that settles all the facts."""
    time = max(fact.time for fact in facts)
    ops = {fact.op for fact in facts}
    wordy = ops & {"sequence", "X"} or (ops & OF_LABELS and "partition" not in ops)
    for op in ("shape", "sizes", *([] if wordy else ["partition"])):
        if all(reader(Fact(op, time), fact, labels) for fact in facts):
            return Fact(op, time)
    return Fact("sequence", time)
