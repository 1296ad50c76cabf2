"""Tests of neutrality on the counts of each type."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from fractions import Fraction
from math import isqrt
from typing import Any

from urnproof.counts import LAYOUTS, is_number, read_table, read_tally
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.progress import report
from urnproof.inputs import Count, Number, read_count, read_formula, reading
from urnproof.plots import COLOURS, Place, check_plot_path, figure, plain
from urnproof.proofs.neutrality.sample import (
    MAX_REPLICATES,
    METHODS,
    Options,
    Sample,
    check_size,
    examine,
)

MAX_PANELS = 36
MIN_WIDTH = 1e-12


def neutrality(
    counts: Iterable[Any] | Place,
    *,
    theta: Number | None = None,
    method: str = "auto",
    width: Number | None = None,
    replicates: Count | None = None,
    seed: Count = 0,
    layout: str | None = None,
    by: str | Sequence[str] | None = None,
    plot: Place | None = None,
) -> list[Sample]:
    """Watterson's and Slatkin's tests given K = k, with one result for each sample.

    `counts` is a list of counts, a mapping from type to count, a list of such samples or a mapping
    from their names to them, or the path of a CSV or TSV file.

    >>> [sample] = neutrality([6, 5, 3, 2, 2, 2, 2, 1])
    >>> sample.slatkin.p
    Fraction(952116347, 17215656833)
    """
    for role, word, known in (("method", method, METHODS), ("layout", layout or "long", LAYOUTS)):
        if word not in known:
            raise InputError(f"{role} must be one of {', '.join(known)}")
    options = Options(
        None if theta is None else _positive(theta, "theta"),
        method,
        None if width is None else _width(width),
        None if replicates is None else read_count(replicates, "replicates", most=MAX_REPLICATES),
        read_count(seed, "seed", least=0),
    )
    if isinstance(by, str):
        by = [name.strip() for name in by.split(",") if name.strip()]
    given = {name: [c for c in found if c] for name, found in _read(counts, layout, by).items()}
    if plot is not None:
        check_plot_path(plot)
        if len(given) > MAX_PANELS:
            raise LimitError(f"a plot holds at most {MAX_PANELS} samples, not {len(given):,}")
    for name, positive in given.items():
        with reading(name) if name else nullcontext():
            if not positive:
                raise InputError("no count is above 0")
            check_size(positive)
    samples: list[Sample] = []
    for name, positive in given.items():
        report("samples", len(samples), len(given))
        with reading(name) if name else nullcontext():
            samples.append(examine(name, positive, options))
    if plot is not None:
        _plot(samples, plot)
    return samples


def _positive(value: Number, role: str) -> Fraction:
    with reading(role):
        number = evaluate(read_formula(value))
    if not isinstance(number, int | Fraction) or number <= 0:
        raise InputError(f"{role} must be a rational number above 0")
    return Fraction(number)


def _width(value: Number) -> float:
    return max(float(min(_positive(value, "width"), Fraction(1))), MIN_WIDTH)


def _read(source: Any, layout: str | None, by: Sequence[str] | None) -> Mapping[str, list[int]]:
    if isinstance(source, str):
        words = re.split(r"\s*,\s*|\s+", source.strip(" ()[],"))
        if is_number(words[0]) and not os.path.exists(source):
            source = words
    if isinstance(source, str | os.PathLike):
        return read_table(source, layout, by)
    if layout or by is not None:
        raise InputError("layout and by describe a file, and the counts are not in one")
    if hasattr(source, "items") and any(_is_collection(value) for _, value in source.items()):
        return {str(name): _tallies(value, f"{name}, ") for name, value in source.items()}
    if isinstance(source, Sequence) and source and all(map(_is_collection, source)):
        return _read({f"sample {j}": row for j, row in enumerate(source, 1)}, None, None)
    return {"": _tallies(source, "")}


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _tallies(source: Any, prefix: str) -> list[int]:
    if not _is_collection(source):
        raise InputError(f"{prefix}expected the count of each type, not {source!r}")
    entries = source.items() if hasattr(source, "items") else enumerate(source, 1)
    return [read_tally(str(count).strip(), f"{prefix}entry {key}") for key, count in entries]


def _plot(samples: Sequence[Sample], path: Place) -> None:
    columns = isqrt(len(samples) - 1) + 1
    rows = -(-len(samples) // columns)
    with figure(path, rows, columns, (1.2 + 4.6 * columns, 0.6 + 3.4 * rows)) as panels:
        for axes, sample in zip(panels, samples, strict=False):
            bands, places = sample.spectrum, range(len(sample.spectrum))
            seen, means = [b.observed for b in bands], [b.expected for b in bands]
            axes.bar(places, seen, color=COLOURS[1], label="observed")
            axes.plot(places, means, "o", color=COLOURS[0], label=f"mean given K = {sample.k}")
            axes.set_xticks(places, [b.label for b in bands], rotation=45, ha="right")
            title = f"{plain(sample.name)}  n = {sample.n:,}".strip()
            axes.set(xlabel="count", ylabel="types", title=title)
            axes.legend()
        for axes in panels[len(samples) :]:
            axes.set_axis_off()
