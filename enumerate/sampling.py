"""Seeded runs of an urn or a rule, draw by draw. The form of the rule picks the method."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from urnproof.enumerate import copying, stepwise
from urnproof.enumerate.copying import MAX_LABELS
from urnproof.enumerate.floats import Array
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import Point, evaluate, holds
from urnproof.exact.processes import Blocks, Process, Removal, Urn
from urnproof.exact.progress import report

MAX_DRAWS = 10**8  # of one run, which is held in memory
MAX_TOTAL_DRAWS = 10**11
_MAX_NAMES = 2 * 10**9  # labels times runs, if it matters which label a block takes
_BATCH = 1 << 20  # draws, over all the runs that are made together
Sampler = Callable[[int, int, np.random.Generator], Array]  # of the draws and the runs


def sample_sizes(
    process: Process, n: int, runs: int, seed: int | np.random.Generator | None
) -> Iterator[Array]:
    """The outcome `sizes` of each run, as the rows of arrays. Rows of blocks end in zeros."""
    width = 0 if process.labels is None else evaluate(process.labels)
    for labels in sample_labels(process, {}, n, runs, np.random.default_rng(seed)):
        yield count_sizes(labels, width)


def count_sizes(labels: Array, least_width: int = 0) -> Array:
    """How often each label comes in each row."""
    runs, width = len(labels), max(least_width, int(labels.max()) + 1)
    sizes = np.zeros((runs, width), np.int64)
    places = labels if runs == 1 else labels + np.arange(runs)[:, None] * width
    np.add.at(sizes.reshape(-1), places.reshape(-1), 1)
    return sizes


def sample_labels(
    process: Process,
    point: Point,
    n: int,
    runs: int,
    random: np.random.Generator,
    *,
    named: bool = True,
) -> Iterator[Array]:
    """The label of each draw, from 0, as one row for each run, in batches.

    Unless `named`, a block may have any label, so long as it is its own.
    """
    rule = process.rule
    if isinstance(rule, Removal):
        raise InputError("a chain has steps, and no sequence of draws")
    for condition in process.horizon:
        if not holds(condition, {**point, "n": n}):
            raise InputError(f"{process} cannot make {n} draws: it needs {condition}")
    if n > MAX_DRAWS or n * runs > MAX_TOTAL_DRAWS:
        raise LimitError(f"a simulation has at most {MAX_DRAWS:,} draws a run, and 10^11 in all")
    count = 0 if process.labels is None else evaluate(process.labels, point)
    if named and count > min(MAX_LABELS, _MAX_NAMES // runs):
        raise LimitError(f"{count:,} labels are too many to list: ask for shape, K or Z(i)")
    sampler: Sampler
    renamed = False
    # Labels that far outnumber the draws are cheaper to keep as blocks.
    by_colour = named or count <= n or isinstance(rule, Urn)
    if by_colour and (urn := copying.own_colour_urn(rule, point)):
        sampler = partial(copying.colour_labels, *urn)
    elif isinstance(rule, Urn):
        sampler = partial(stepwise.colour_labels, rule, point)
    else:
        sampler, renamed = _blocks(rule, point), named and count > 0
    together = max(1, _BATCH // max(n, count if by_colour else 0))
    for done in range(0, runs, together):
        report("runs", done, runs)
        labels = sampler(n, min(together, runs - done), random)
        yield _renamed(labels, count, random) if renamed else labels


def _blocks(rule: Blocks, point: Point) -> Sampler:
    form, weights = copying.affine(rule, point), stepwise.FloatWeights(rule, point)

    def sampler(n: int, runs: int, random: np.random.Generator) -> Array:
        begun = copying.block_labels(form, n, runs, random) if form else np.zeros((runs, 1), int)
        return begun if begun.shape[1] == n else stepwise.block_labels(weights, begun, n, random)

    return sampler


def _renamed(labels: Array, count: int, random: np.random.Generator) -> Array:
    """The runs with each block under a uniformly chosen label of its own."""
    used = int(labels.max()) + 1
    if count < 1000:
        names = random.permuted(np.tile(np.arange(count), (len(labels), 1)), axis=1)
    else:
        names = np.array([random.choice(count, used, replace=False) for _ in labels])
    return np.take_along_axis(names.astype(np.int32), labels, axis=1)
