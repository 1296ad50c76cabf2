"""Figures 2 and 3 of Hanel, Corominas-Murtra and Thurner, redrawn with the exact curves."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from urnproof.enumerate.sampling import sample_sizes
from urnproof.exact.claims import read_process
from urnproof.exact.errors import InputError
from urnproof.exact.processes import Process
from urnproof.exact.progress import report
from urnproof.inputs import Count, read_count
from urnproof.plots import COLOURS, figure
from urnproof.proofs.maxent.analysis import analyse
from urnproof.proofs.maxent.urn import polya_urn

# The paper's values.
FIGURE_2: dict[str, Any] = {"widths": range(2, 11), "steps": 100, "n": 500, "runs": 250}
FIGURE_3: dict[str, Any] = {"urn": "polya(W=100, a=1, delta=2)", "n": 10**5, "runs": (100, 5000)}
_BINS = 45
_EXACT, _PREDICTED, _SIMULATED = COLOURS[0], COLOURS[2], (COLOURS[5], COLOURS[1])


def figures(folder: str | os.PathLike[str], *, seed: Count = 1) -> tuple[Path, Path]:
    """Write hanel-figure-2.png and hanel-figure-3.png, making the folder if need be."""
    generator = np.random.default_rng(read_count(seed, "seed", least=0))
    second, third = (Path(folder, f"hanel-figure-{number}.png") for number in (2, 3))
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    with figure(second) as (axes,):
        draw_shares(axes, generator, **FIGURE_2)
    with figure(third, size=(6.4, 4.8)) as (axes,):
        draw_frequencies(axes, generator, **FIGURE_3)
    return second, third


def _simulated(process: Process, n: int, runs: int, generator: Any) -> Any:
    return np.concatenate(list(sample_sizes(process, n, runs, generator)))


def draw_shares(
    axes: Any, generator: Any, *, widths: Sequence[int], steps: int, n: int, runs: int
) -> None:
    """Figure 2: the share of colours drawn, against gamma, for uniform urns."""
    from matplotlib import colormaps

    gammas = [Fraction(step, steps) for step in range(1, steps + 1)]
    for done, width in enumerate(widths):
        report("figure 2", done, len(widths))
        colour = colormaps["viridis"](0.85 * done / len(widths))
        urns = [read_process(f"polya(W={width}, a=1, delta={width * gamma})") for gamma in gammas]
        exact = [float(polya_urn(urn).share_drawn(n)) for urn in urns]
        drawn = [(_simulated(urn, n, runs, generator) > 0).mean() for urn in urns]
        onset = float(polya_urn(read_process(f"polya(W={width}, a=1, delta=1)")).share_drawn(n))
        marks = (
            axes.plot(gammas, exact, color=colour, lw=1.2),
            axes.plot(gammas, drawn, ".", color=colour, ms=2.5),
            axes.plot([1 / width], [onset], "o", color=colour, mfc="white", ms=5, zorder=3),
        )
        axes.annotate(f" {width}" if done else f" W = {width}", (1, exact[-1]), va="center", size=8)
    names = "exact", f"simulated, {runs} runs", "the paper's onset, γ = 1/W"
    axes.legend([line for (line,) in marks], names, loc="lower left")
    axes.set(xlim=(0, 1.1), xlabel="reinforcement γ", ylabel="share of colours drawn")
    axes.set_title(f"Hanel et al., figure 2: uniform urns after {n} draws")


def draw_frequencies(axes: Any, generator: Any, *, urn: str, n: int, runs: Sequence[int]) -> None:
    """Figure 3: the frequency distribution, with the counts by rank in an inset."""
    process = read_process(urn)
    width = polya_urn(process).width
    samples = [_simulated(process, n, count, generator) for count in runs]
    most = max(int(sample.max()) for sample in samples)
    edges = np.unique(np.geomspace(1, most + 2, _BINS).round().astype(int)) - 1
    counts = np.unique(np.geomspace(1, most + 1, 200).round().astype(int)) - 1
    ranks = range(1, width + 1)
    result = analyse(process, n, counts=counts.tolist(), ranks=ranks)
    inset = axes.inset_axes((0.13, 0.12, 0.46, 0.42))
    for sample, colour, size in zip(samples, _SIMULATED, (6, 3), strict=True):
        shares = np.histogram(sample, edges - 0.5)[0] / np.diff(edges) / sample.size
        middles = (edges[:-1] + edges[1:] - 1) / 2
        style = {"color": colour, "ms": size, "label": f"simulated, {len(sample):,} runs"}
        axes.plot(middles[shares > 0] + 1, shares[shares > 0], "o", **style)
        by_rank = np.sort(sample)[:, ::-1].mean(axis=0)
        inset.plot(ranks, by_rank / n, "o", color=colour, ms=size * 0.6)
    for plot, xs, rows, unit in (
        (axes, counts + 1, result.frequencies.values(), 1),
        (inset, ranks, result.ranks.values(), n),
    ):
        exact = [float(row.actual) / unit for row in rows]
        predicted = [(row.predicted or np.nan) / unit for row in rows]
        plot.plot(xs, exact, color=_EXACT, lw=1.2, label="exact")
        plot.plot(xs, predicted, "--", color=_PREDICTED, lw=1.2, label="(23), reconstructed")
    axes.set(xscale="log", yscale="log", xlabel="z + 1", ylabel="share of colours drawn z times")
    axes.set_title(f"Hanel et al., figure 3: {urn}, {n:,} draws")
    axes.legend(loc="upper right", fontsize=8)
    inset.set_yscale("log")
    inset.set_xlabel("rank", size=8, labelpad=0)
    inset.set_title(f"share of draws: {result.rank_counts.method}, and (24) repaired", size=8)
    inset.tick_params(labelsize=7)
