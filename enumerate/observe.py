"""The value of a formula in one simulated run."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from urnproof.enumerate.facts import partition_of
from urnproof.enumerate.floats import Array
from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.exact.errors import InputError, Undefined
from urnproof.exact.evaluate import MAX_TERMS, Evaluator, Point, evaluate
from urnproof.exact.formula import OUTCOMES, STATISTICS, Expr, time_of
from urnproof.exact.numbers import Value, whole
from urnproof.exact.processes import Process


@dataclass
class Run:
    """The label of each draw, from 0, or only the sizes at the end."""

    draws: int
    labels: Array = None
    final: Array = None
    _last: tuple[int, Array] = (-1, None)
    _spectra: dict[int, Array] = field(default_factory=dict)

    def sizes(self, time: int) -> Array:
        """The draws of each label, perhaps with zeros added or left off at the end."""
        if self.labels is None:
            return self.final
        if self._last[0] != time:
            self._last = time, np.bincount(self.labels[:time])
        return self._last[1]

    def blocks_of(self, size: int, time: int) -> int:
        if time not in self._spectra:
            self._spectra = {time: np.bincount(self.sizes(time))}
        counts = self._spectra[time]
        return int(counts[size]) if 0 < size < len(counts) else 0


class Observer(Evaluator):
    """Reads statistics and outcomes off a run. A P or an E in the formula is exact."""

    def __init__(self, process: Process, point: Point) -> None:
        super().__init__()
        self.point, self.exact, self.run = point, Enumerator(process), Run(0)
        self.labels = evaluate(process.labels, point) if process.labels else None
        self.latest = 0  # the latest time asked for. Past the end of a run, answers are wrong.

    def read(self, formula: Expr, run: Run) -> Value:
        self.run, self.terms_left = run, MAX_TERMS
        return self.value(formula, self.point)

    def time(self, formula: Expr, run: Run, point: Point) -> int:
        time = whole(self.value(time_of(formula), point), "a time")
        if time < (formula.op == "X"):
            raise Undefined(f"{formula} is read before the first draw")
        self.latest = max(self.latest, time)
        return min(time, run.draws)

    def special(self, formula: Expr, point: Point) -> Value:
        op, run = formula.op, self.run
        if op not in STATISTICS + OUTCOMES:
            try:
                return self.exact.value(formula, point)
            except NotMade:
                raise InputError(f"the condition in {formula} has probability 0") from None
        time = self.time(formula, run, point)
        if op == "X":
            return int(run.labels[time - 1]) + 1
        if op == "sequence":
            return tuple(label + 1 for label in run.labels[:time].tolist())
        if op == "partition":
            return partition_of(run.labels[:time].tolist())
        index = whole(self.value(formula.args[0], point), "an index") if op in ("Z", "N") else 0
        if op == "Z" and (index or self.labels is None):
            return run.blocks_of(index, time)
        sizes = run.sizes(time)
        if op == "N":
            return int(sizes[index - 1]) if 0 < index <= len(sizes) else 0
        if op == "largest":
            return int(sizes.max(initial=0))
        if op == "shape":
            return tuple(sorted(sizes[sizes > 0].tolist(), reverse=True))
        used = int(np.count_nonzero(sizes))
        if op == "sizes":
            width = self.labels or used
            return (*sizes[:width].tolist(), *[0] * (width - len(sizes)))
        return used if op == "K" else (self.labels or 0) - used
