"""Figures. Matplotlib is loaded only when one is drawn, and its global state is left alone."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from urnproof.exact.errors import InputError
from urnproof.output import replacing

Place = str | os.PathLike[str]
# Exact, simulated, limit, and then others. Readers with any colour vision can tell them apart.
COLOURS = ("#0072b2", "#d55e00", "#333333", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Each format, with the metadata that would make two runs differ taken out.
_FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


def check_plot_path(path: Place) -> str:
    """The format that the path names. Call it before long work, to fail early."""
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(f"cannot plot to {path}: the name must end in .png, .pdf or .svg")
    if not Path(path).parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    return kind


def plain(text: str) -> str:
    """Text as a label, in which Matplotlib would take dollar signs for mathematics."""
    return text.replace("$", r"\$")


@contextmanager
def figure(
    path: Place, rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 4.2)
) -> Iterator[list[Any]]:
    """The axes of a new figure, row by row. It replaces `path` if all goes well."""
    kind = check_plot_path(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style: Any = {
        "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "legend.frameon": False,
        "svg.hashsalt": "urnproof",
        "text.usetex": False,
    }
    with rc_context(style):
        sheet = Figure(figsize=size, layout="constrained")
        yield list(sheet.subplots(rows, columns, squeeze=False).flat)
        with replacing(path) as scratch:
            sheet.savefig(scratch, format=kind, dpi=150, metadata=_FORMATS[kind])
