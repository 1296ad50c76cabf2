"""The exact laws that a user's code is compared with."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from urnproof.api.law import law
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import InputError, nearest
from urnproof.exact.evaluate import evaluate, holds
from urnproof.exact.formula import OUTCOMES, num, substitute
from urnproof.exact.processes import Process, Urn
from urnproof.inputs import Count, given_process, read_count
from urnproof.output import exact_text

MAX_UP_TO = 1000


@dataclass(frozen=True)
class Target:
    process: Process
    of: str
    up_to: int
    colours: int | None  # None if blocks are only numbered in order of appearance

    def laws(self) -> dict[int, dict[Any, Fraction]]:
        """At each n. The largest is made first, so that too much work is refused at once."""
        return {n: dict(law(self.of, self.process, n)) for n in range(self.up_to, 0, -1)}

    def event(self, outcome: Any) -> str:
        return f"P({self.of} = {exact_text(outcome)})"

    @property
    def symmetric(self) -> bool:
        """Whether renaming the colours leaves the rule as it is."""
        rule = self.process.rule
        if not isinstance(rule, Urn):
            return True
        entries = {(i == j, x) for i, row in enumerate(rule.add) for j, x in enumerate(row)}
        return len(set(rule.start)) == 1 and len(entries) <= 2


def read_target(process: str | Process, of: str, up_to: Count) -> Target:
    """`up_to` is lowered to the number of draws that the process can make."""
    process = given_process(process)
    if process.parameters:
        raise InputError(f"give {', '.join(process.parameters)} a value, as your code has one")
    if len(of) > 1 and of not in OUTCOMES and (hint := nearest(of, OUTCOMES)):
        raise InputError(f"unknown outcome {of}.{hint}")
    last = read_count(up_to, "up_to", most=MAX_UP_TO)
    while last > 1 and not all(holds(substitute(c, {"n": num(last)})) for c in process.horizon):
        last -= 1
    colours = None if process.labels is None else read_count(str(evaluate(process.labels)), "W")
    return Target(process, of, last, colours)


def read_labels(labels: Iterable[Hashable], target: Target) -> tuple[Hashable, ...]:
    names = tuple(labels)
    if len(set(names)) < len(names):
        raise InputError("labels must all differ")
    if target.colours and len(names) != target.colours:
        raise InputError(f"labels must name the {target.colours} colours, not {len(names)}")
    return names


def read_tolerance(tolerance: float) -> float:
    if not isinstance(tolerance, int | float) or not 0 <= tolerance < 1:
        raise InputError(f"tolerance must be at least 0 and below 1, not {tolerance!r}")
    return tolerance


def probability_text(p: Fraction) -> str:
    """The fraction if it is short enough to read, and its decimal."""
    if p.denominator == 1:
        return exact_text(p)
    decimal = decimal_text(p, 15)
    return f"{exact_text(p)} = {decimal}" if p.denominator < 10**12 else decimal
