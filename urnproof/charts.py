"""The pictures of `law` and `simulate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from urnproof.api.simulate import Row, Simulation, likeliest
from urnproof.exact.describe import greek
from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr
from urnproof.exact.processes import Process
from urnproof.output import exact_text
from urnproof.plots import COLOURS, Place, figure, plain
from urnproof.proofs.likeness import mean_spectrum
from urnproof.proofs.limit_law import limit_law, limit_of_statistic

EXACT, SIMULATED, LIMIT = COLOURS[:3]
_MOST_OUTCOMES, _MOST_BARS, _LONGEST_LABEL = 25, 60, 28
_BELOW = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.14), "ncols": 2, "fontsize": "small"}
_VISIBLE = 1e-4  # of the highest probability


def plot_law(law: Mapping[Any, Any], path: Place, *, what: Expr, process: Process, n: int) -> None:
    """An exact law. For a shape, the mean counts of blocks stand beside it."""
    numbers = [*law.values(), *(value for value in law if not isinstance(value, tuple))]
    if not all(isinstance(number, int | Fraction) for number in numbers):
        raise InputError("a plot needs numbers: give each parameter a value")
    rows = [Row(value, 0, None, chance) for value, chance in law.items()]
    means: list[Row] = []
    limit = limit_law(process, {}) if what.op == "shape" else None
    if what.op == "shape" and len(spectrum := mean_spectrum(law)):
        near = limit.counts(len(spectrum), n, spectrum.sum()) if limit else [None] * len(spectrum)
        pairs = enumerate(zip(spectrum, near, strict=True), start=1)
        means = [Row("", 0, None, mean, guess, (i, i)) for i, (mean, guess) in pairs]
    with figure(path, 1, 1 + bool(means), (6.4 + 4 * bool(means), 4.8)) as axes:
        _law(axes[0], rows, what, process, n, "exact")
        if means:
            _spectrum(axes[1], means, limit.name if limit else None)
        axes[0].figure.suptitle(_title(f"{process}, n = {n:,}"), wrap=True)


def plot_simulation(found: Simulation, path: Place) -> None:
    """Estimates, with bars of two standard errors, beside what is known."""
    if found.is_outcome and not any(row.estimate for row in found.means):
        raise InputError("there is nothing to plot before the first draw")
    has_law = found.law_is_telling or not found.is_outcome
    panels = has_law + found.is_outcome
    with figure(path, 1, panels, (2.4 + 4 * panels, 4.8)) as axes:
        if has_law:
            _law(axes[0], found.law, found.what, found.process, found.n, found.exact_law or "")
        if found.is_outcome and any(row.sizes for row in found.means):
            _spectrum(axes[-1], [row for row in found.means if row.sizes], found.limit_law)
        elif found.is_outcome:
            _side_by_side(axes[-1], found.means, [row.value for row in found.means], "exact mean")
            axes[-1].set(xlabel="mean number of draws")
        elif not found.exact_law and (mean := found.means[0].exact) is not None:
            axes[0].axvline(mean, color=EXACT, label="exact mean")
            axes[0].legend(**_BELOW)
        runs = f"{found.runs:,} run{'s' * (found.runs > 1)}"
        runs += "" if found.steps is None else f" of {found.steps:,} steps"
        title = f"{found.process}, n = {found.n:,}: {runs}, seed {found.seed}"
        axes[0].figure.suptitle(_title(title), wrap=True)


def _title(text: str) -> str:
    return plain(greek(text if len(text) < 200 else f"{text[:100]} ... {text[-80:]}"))


def _law(axes: Any, rows: Sequence[Row], what: Expr, process: Process, n: int, exact: str) -> None:
    if not isinstance(rows[0].value, tuple):
        _statistic(axes, rows, exact, limit_of_statistic(process, what, n))
        axes.set_xlabel(_title(str(what)))
    else:
        shown = likeliest(rows, _MOST_OUTCOMES)
        _side_by_side(axes, shown, [_short(row.value) for row in shown], exact)
        cut = f": the {len(shown)} likeliest of {len(rows):,}" if len(shown) < len(rows) else ""
        axes.set(xlabel="probability", title=_title(f"{what}{cut}"))


def _short(outcome: tuple[Any, ...]) -> str:
    text = exact_text(outcome).replace(" ", "")
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _estimates(axes: Any, places: Any, means: Any, errors: Any, *, across: bool = False) -> None:
    if np.any(means):
        label = "simulated, ± 2 standard errors" if np.any(errors) else "simulated"
        x, y, bars = (means, places, "xerr") if across else (places, means, "yerr")
        style = {"fmt": "o", "ms": 3.5, "elinewidth": 1, "color": SIMULATED, bars: 2 * errors}
        axes.errorbar(x, y, label=label, zorder=3, **style)


def _column(rows: Sequence[Row], field: str) -> Any:
    return np.array([float(getattr(row, field) or 0) for row in rows])


def _side_by_side(axes: Any, rows: Sequence[Row], names: Sequence[str], exact: str) -> None:
    places = np.arange(len(rows))
    if _column(rows, "exact").any():
        axes.barh(places, _column(rows, "exact"), color=EXACT, alpha=0.5, label=exact)
    _estimates(axes, places, _column(rows, "estimate"), _column(rows, "error"), across=True)
    axes.set_yticks(places, names, fontsize="small")
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    axes.legend(**_BELOW)


def _statistic(axes: Any, rows: Sequence[Row], exact: str, limit: Any) -> None:
    """Value by value or, if the values are many or uneven, pooled in equal bins."""
    values, chances, seen, errors = (
        _column(rows, field) for field in ("value", "exact", "estimate", "error")
    )
    keep = (chances >= _VISIBLE * chances.max()) & (chances > 0) | (seen > 0)
    values, chances, seen, errors = values[keep], chances[keep], seen[keep], errors[keep]
    whole = all(isinstance(row.value, int) for row in rows)
    width, span = (np.diff(values).min() if len(values) > 1 else 1), np.ptp(values)
    if len(values) > _MOST_BARS or (not exact and span > _MOST_BARS * width):
        bins = _MOST_BARS if exact else min(_MOST_BARS // 2, 2 * int(len(values) ** 0.5))
        width = np.ceil((span + 1) / bins) if whole else span / bins * (1 + 1e-9)
        places = ((values - values[0]) // width).astype(int)
        chances, seen, errors = (np.bincount(places, x) for x in (chances, seen, errors**2))
        values = values[0] + width * np.arange(len(seen)) + (width - whole) / 2
        errors = np.sqrt(errors * (1 - np.minimum(seen, 1)))  # as for independent runs
        axes.set_ylabel(f"probability, in bins of {width:.3g}")
    else:
        axes.set_ylabel("probability")
        width = 1 if whole else width
    if exact:
        thickness = max(0.85 * width, span / 150)
        axes.bar(values, chances, thickness, color=EXACT, alpha=0.5, label=exact)
    _estimates(axes, values, seen, errors)
    if limit is not None:
        name, density = limit
        points = np.unique(np.linspace(values[0], values[-1], 300).round())
        axes.plot(points, width * density(points), "--", color=LIMIT, label=f"limit: {name}")
    axes.xaxis.get_major_locator().set_params(integer=whole)
    axes.set_ylim(bottom=0)
    axes.legend(**_BELOW)


def _spectrum(axes: Any, rows: Sequence[Row], limit: str | None) -> None:
    """On logarithmic axes, where a power law is a line. A range of sizes shows its average."""
    low, high = np.array([row.sizes for row in rows], float).T
    middle, width = np.sqrt(low * high), high - low + 1
    seen, errors, exact, near = (
        _column(rows, field) / width for field in ("estimate", "error", "exact", "limit")
    )
    reach = middle <= 2 * middle[seen > 0].max() if seen.any() else exact > 1e-12
    if (known := reach & (exact > 0)).any():
        axes.plot(middle[known], exact[known], "-", lw=3, alpha=0.5, color=EXACT, label="exact")
    if (known := reach & (near > 0)).any():
        axes.plot(middle[known], near[known], "--", lw=1, color=LIMIT, label=f"limit: {limit}")
    _estimates(axes, middle[seen > 0], seen[seen > 0], errors[seen > 0])
    axes.set(
        xscale="log", yscale="log", xlabel="block size i", ylabel="mean number of blocks, E Z(i)"
    )
    if high[-1] < 10:  # too short for powers of ten
        axes.set_xticks(range(1, int(high[-1]) + 1), map(str, range(1, int(high[-1]) + 1)))
        axes.set_xticks([], minor=True)
    if seen.any():
        axes.set_ylim(bottom=seen[seen > 0].min() / 4)
    axes.legend(**_BELOW)
