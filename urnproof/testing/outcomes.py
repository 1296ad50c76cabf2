"""Read what a sampler returns as an outcome."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any

from urnproof.enumerate.facts import partition_of
from urnproof.enumerate.uniform import Uniform
from urnproof.exact.errors import InputError
from urnproof.exact.formula import OUTCOMES
from urnproof.testing.target import Target


class Malformed(Exception):
    """The result is no outcome of the kind asked for."""


@dataclass(frozen=True)
class Fault:
    """A run that raised, or returned no outcome. Faults of one kind count as one result."""

    kind: str
    error: Exception = field(compare=False)

    def __str__(self) -> str:
        if isinstance(self.error, Malformed):
            return str(self.error)
        return f"raises {self.kind}: {self.error}"


class Reader:
    """`colours` maps labels to 1, 2, ... If it starts empty, labels take them as they are met."""

    def __init__(self, target: Target, labels: Iterable[Hashable] = ()) -> None:
        self.of, self.width = target.of, target.colours
        self.colours = {label: j for j, label in enumerate(labels, 1)}

    def __call__(self, result: Any, n: int) -> Hashable:
        try:
            if self.of not in OUTCOMES:
                return _number(result)
            if not isinstance(result, Iterable):
                raise Malformed("it is no list")
            outcome: Hashable = getattr(self, f"_{self.of}")(result, n)
        except (Malformed, TypeError) as error:
            shown = reprlib.repr(result)
            raise Malformed(f"returns {shown}, which is no value of {self.of}: {error}") from None
        return outcome

    def _colour(self, label: Hashable) -> int:
        assert self.width
        if label not in self.colours and len(self.colours) == self.width:
            raise Malformed(f"{label!r} is not among the labels {reprlib.repr([*self.colours])}")
        return self.colours.setdefault(label, len(self.colours) + 1)

    def _sequence(self, result: Any, n: int) -> tuple[int, ...]:
        labels = _labels(result, n)
        return tuple(map(self._colour, labels)) if self.width else _numbered(labels)

    def _partition(self, result: Any, n: int) -> tuple[tuple[int, ...], ...]:
        parts = list(result.values() if isinstance(result, Mapping) else result)
        if not any(isinstance(part, Iterable) and not isinstance(part, str) for part in parts):
            return partition_of(_numbered(_labels(parts, n)))
        blocks = sorted(filter(None, (sorted(map(_count, part)) for part in parts)))
        items = sorted(item for block in blocks for item in block)
        if items not in (list(range(n)), list(range(1, n + 1))):
            raise Malformed(f"its blocks must hold each of 0..{n - 1}, or each of 1..{n}, once")
        return tuple(tuple(item + 1 - items[0] for item in block) for block in blocks)

    def _sizes(self, result: Any, n: int) -> tuple[int, ...]:
        counts = _counts(result, n)
        if not self.width:
            return tuple(filter(None, counts))
        if isinstance(result, Mapping):
            drawn = dict(zip(map(self._colour, result), counts, strict=True))
            return tuple(drawn.get(j + 1, 0) for j in range(self.width))
        if len(counts) != self.width:
            raise Malformed(f"it needs a count for each of the {self.width} colours")
        return tuple(counts)

    def _shape(self, result: Any, n: int) -> tuple[int, ...]:
        return tuple(sorted(filter(None, _counts(result, n)), reverse=True))


def namings(target: Target, results: Iterable[Any]) -> list[Iterable[Hashable]]:
    """The lists of labels that may be meant for the colours, given some results."""
    width, seen = target.colours, set()
    for result in results:
        named = target.of == ("sizes" if isinstance(result, Mapping) else "sequence")
        if width and named and isinstance(result, Iterable):
            seen |= {label for label in result if isinstance(label, Hashable)}
    if not width or not seen:
        return [range(width)] if width else [()]
    numberings: list[Iterable[Hashable]] = [range(width), range(1, width + 1)]
    if fitting := [numbering for numbering in numberings if seen <= set(numbering)]:
        return fitting
    if target.symmetric:
        return [()]
    if seen <= set(range(width + 1)):  # one label too many: the test shows where
        return numberings
    shown = ", ".join(sorted(map(repr, seen))[:8])
    raise InputError(f"the sampler returns {shown}: list the colours in order, with labels=[...]")


def _labels(result: Any, n: int) -> list[Hashable]:
    if isinstance(result, Mapping | Set):
        raise Malformed("it must list the items' labels in order")
    labels = [x.identity() if isinstance(x, Uniform) else x for x in result]
    if len(labels) != n:
        raise Malformed(f"its length is {len(labels)}, not {n}")
    return labels


def _numbered(labels: list[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(label, len(numbers) + 1) for label in labels)


def _number(value: Any) -> int | Fraction:
    if type(value) is int:
        return value
    if not isinstance(value, Real) or not math.isfinite(value):
        raise Malformed(f"{reprlib.repr(value)} is not a number")
    number = Fraction(str(value + 0))  # a float is the decimal that it prints as
    return int(number) if number.denominator == 1 else number


def _count(value: Any) -> int:
    if not isinstance(count := _number(value), int) or count < 0:
        raise Malformed(f"{value} is not a count")
    return count


def _counts(result: Any, n: int) -> list[int]:
    counts = list(map(_count, result.values() if isinstance(result, Mapping) else result))
    if sum(counts) != n:
        raise Malformed(f"its counts add up to {sum(counts)}, not {n}")
    return counts
