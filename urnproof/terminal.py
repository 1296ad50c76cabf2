"""One line of progress on a terminal's standard error, once the work has proved to be long."""

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from urnproof.exact.progress import listening

PATIENCE, REFRESH = 1.0, 0.1  # seconds
_ERASE = "\x1b[K"


class _Line(io.TextIOBase):
    """Draws the line, and stands in for standard output so as to wipe it before any result."""

    def __init__(self, results: Any) -> None:
        self.results = results
        self.due = time.monotonic() + PATIENCE
        self.shown = False

    def show(self, label: str, done: int, total: int) -> None:
        if time.monotonic() >= self.due:
            self.due, self.shown = time.monotonic() + REFRESH, True
            share = f" of {total:,} ({100 * done // total}%)" if total else ""
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = f"{label}: {done:,}{share}"[1 - width :]
            print(line + _ERASE, end="\r", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self.shown:
            self.shown = False
            print(_ERASE, end="", file=sys.stderr, flush=True)

    def write(self, text: str) -> int:
        self.wipe()
        return int(self.results.write(text))

    def flush(self) -> None:
        self.results.flush()

    def close(self) -> None:
        self.wipe()


@contextmanager
def progress_line() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    with _Line(sys.stdout) as line, listening(line.show), redirect_stdout(line):
        yield
