"""The exhaustive walk: every sequence or set partition in turn, by the chain rule.

It is the oracle for the lumped recursion. No two paths are ever merged: each is followed to its
end with its own product. Only the rule's answer at given sizes is kept, to be looked up again.
"""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from functools import lru_cache
from typing import Any

from urnproof.enumerate.budget import Budget, outcome_count
from urnproof.enumerate.facts import OF_LABELS, PATHS, Fact, Facts, Joint, Readers, World
from urnproof.enumerate.weights import Weights, bumped
from urnproof.enumerate.wholes import Whole, bits, cleared, quotients
from urnproof.exact.errors import InternalError
from urnproof.exact.numbers import Value, add
from urnproof.exact.processes import Urn
from urnproof.exact.progress import report

MAX_DEPTH = 400  # draws
_PATHS_PER_STEP = 8  # when only the sizes at the end are read
_TASKS = 32  # for an executor, whatever its number of workers
_PREFIXES = 256  # at least; they are dealt out to the tasks, and measure progress
Path = tuple[int, ...]


class _Node:
    """Some sizes, their place among those of their time, and the draws that can follow."""

    __slots__ = ("draws", "place", "sizes")

    def __init__(self, sizes: tuple[int, ...], place: int = 0) -> None:
        self.sizes, self.place = sizes, place
        self.draws: list[tuple[int, Whole, _Node]] = []  # label, numerator, the sizes after


class _Walk:
    def __init__(self, weights: Weights, facts: Facts) -> None:
        self.facts, self.labels = facts, weights.labels
        self.last = max(fact.time for fact in facts)
        labelled = _is_labelled(weights, facts)
        self.root = _Node((0,) * weights.label_count if labelled else ())
        self.total: Whole = 1
        self.ends = [self.root]
        for _ in range(self.last):
            after: dict[tuple[int, ...], _Node] = {}
            draws = [(node, *d) for node in self.ends for d in weights.draws(node.sizes, labelled)]
            scale, *numerators = cleared([1, *(chance for _, _, chance in draws)])
            for (node, label, _), numerator in zip(draws, numerators, strict=True):
                sizes = bumped(node.sizes, label - 1)
                reached = after.setdefault(sizes, _Node(sizes, len(after)))
                node.draws.append((label, numerator, reached))
            self.total, self.ends = self.total * scale, list(after.values())

    def paths(
        self, node: _Node, path: Path, mass: Whole, length: int
    ) -> Iterator[tuple[Path, Whole, _Node]]:
        """Every way to go on to this length."""
        if len(path) == length:
            yield path, mass, node
            return
        for label, numerator, after in node.draws:
            yield from self.paths(after, (*path, label), mass * numerator, length)

    def finish(self, node: _Node, mass: Whole, left: int, ended: list[Whole]) -> None:
        """The same walk when only the last sizes matter, so that no path is spelled out."""
        if left == 1:
            for _, numerator, end in node.draws:
                ended[end.place] += mass * numerator
        else:
            for _, numerator, after in node.draws:
                self.finish(after, mass * numerator, left - 1, ended)

    def prefixes(self) -> list[tuple[Path, Whole, _Node]]:
        found: list[tuple[Path, Whole, _Node]] = [((), 1, self.root)]
        for length in range(1, self.last):
            if len(found) < _PREFIXES:
                found = list(self.paths(self.root, (), 1, length))
        return found

    def tally(self, share: slice) -> dict[Any, Whole]:
        """The mass of each value of the facts, over the paths that have a share of the prefixes."""
        rows: dict[Any, Whole] = defaultdict(int)
        prefixes, ended = self.prefixes()[share], [0] * len(self.ends)
        by_sizes = _by_sizes(self.facts)
        readers = Readers((Fact("sizes" if by_sizes else "sequence", self.last),), self.labels)

        def note(outcome: Path, mass: Whole) -> None:
            rows[tuple(map(World(readers, (outcome,)).read, self.facts))] += mass

        for done, (prefix, mass, node) in enumerate(prefixes):
            report("paths", done, len(prefixes))
            if by_sizes:
                self.finish(node, mass, self.last - len(prefix), ended)
            else:
                for path, product, _ in self.paths(node, prefix, mass, self.last):
                    note(path, product)
        for end, mass in zip(self.ends, ended, strict=True):
            if mass:
                note(end.sizes, mass)
        return rows


def _is_labelled(weights: Weights, facts: Facts) -> bool:
    """Whether the walk is over sequences. If no label is asked for, set partitions will do."""
    asked = weights.labels is not None and any(fact.op in OF_LABELS for fact in facts)
    return asked or isinstance(weights.rule, Urn)


def _by_sizes(facts: Facts) -> bool:
    last = facts[-1].time
    return all(0 < fact.time == last and fact.op not in (*PATHS, "X") for fact in facts)


def exhaustive(weights: Weights, facts: Facts, budget: Budget, executor: Executor | None) -> Joint:
    """The joint law of facts that are in order of time."""
    kind = "sequence" if _is_labelled(weights, facts) else "partition"
    last = facts[-1].time
    budget.facts = (Fact(kind, last),)  # a refusal counts the paths
    if last > MAX_DEPTH:
        raise budget.refusal(f"the exhaustive walk stops at {MAX_DEPTH} draws")
    named = weights.label_count if kind == "sequence" else None
    paths = outcome_count(kind, last, weights.labels)
    steps = paths // _PATHS_PER_STEP if _by_sizes(facts) else paths * 10
    spelled = paths if any(fact.op in PATHS and fact.time == last for fact in facts) else 0
    if (
        steps > budget.steps
        or max(spelled, outcome_count("sizes", last, named) * (named or 1)) > budget.states
    ):
        raise budget.refusal("the exhaustive walk would visit each (the lumped method need not)")
    walk = _Walk(weights, facts)  # here too with an executor, so that a bad rule is found here
    budget.spent = steps * (1 + bits(walk.total) // 300) + 50 * len(walk.ends)
    if budget.spent > budget.steps:
        raise budget.refusal("the exact probabilities are too long to walk each")
    if executor is None:
        rows, total = walk.tally(slice(None)), walk.total
    else:
        chances = _shared_out(executor, weights, facts)
        total, *masses = cleared([1, *chances.values()])
        rows = dict(zip(chances, masses, strict=True))
    if sum(rows.values()) != total:
        raise InternalError("the paths' probabilities do not add up to 1")
    return Joint.of_rows(facts, rows, total, weights.labels)


@lru_cache(maxsize=1)
def _prepared(job: bytes) -> _Walk:
    """A worker reads the rule once, however many tasks it gets."""
    rule, point, facts = pickle.loads(job)
    return _Walk(Weights(rule, point), facts)


def _task(job: bytes, share: int) -> dict[Any, Value]:
    walk = _prepared(job)
    rows = walk.tally(slice(share, None, _TASKS))
    return dict(zip(rows, quotients(list(rows.values()), walk.total), strict=True))


def _shared_out(executor: Executor, weights: Weights, facts: Facts) -> dict[Any, Value]:
    futures, job = [], pickle.dumps((weights.rule, weights.point, facts))
    chances: dict[Any, Value] = {}
    try:
        for share in range(_TASKS):
            futures.append(executor.submit(_task, job, share))
        for done, future in enumerate(futures):
            report("tasks", done, _TASKS)
            for row, chance in future.result().items():
                chances[row] = add(chances.get(row, 0), chance)
    except BrokenExecutor as error:
        raise InternalError(f"a worker died, so there is no law: {error}") from None
    finally:
        _prepared.cache_clear()
        for future in futures:
            future.cancel()
    return chances
