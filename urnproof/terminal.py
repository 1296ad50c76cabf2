"""One line of progress on a terminal's standard error, once the work has proved to be long."""

import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from urnproof.exact.progress import listening

PATIENCE, REFRESH = 1.0, 0.1  # seconds
_ERASE = "\x1b[K"
_WHOLES = ("claims", "samples")  # these stay in front of the progress of their parts


class _Line(io.TextIOBase):
    """Draws the line, and stands in for standard output so as to wipe it before any result."""

    def __init__(self, results: Any) -> None:
        self.results = results
        self.due = time.monotonic() + PATIENCE
        self.shown = self.abrupt = False
        self.whole = ""
        self.owner = os.getpid(), threading.main_thread()

    def show(self, label: str, done: int, total: int) -> None:
        """A total of 0 announces one long call into a library, which is shown at once."""
        if (os.getpid(), threading.current_thread()) != self.owner:  # a forked worker
            return
        self.end_abruptly(not total)
        if label in _WHOLES:
            self.whole = _counted(label, done, total) if total > 1 else ""
        if time.monotonic() >= self.due or not total:
            self.due, self.shown = time.monotonic() + REFRESH, True
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = "; ".join(
                filter(None, dict.fromkeys([self.whole, _counted(label, done, total)]))
            )
            print(line[: width - 1] + _ERASE, end="\r", file=sys.stderr, flush=True)

    def end_abruptly(self, abrupt: bool) -> None:
        """Python hears Ctrl-C only between calls, so in a long one the system ends the process."""
        handlers = signal.default_int_handler, signal.SIG_DFL
        if abrupt != self.abrupt and signal.getsignal(signal.SIGINT) == handlers[self.abrupt]:
            self.abrupt = abrupt
            signal.signal(signal.SIGINT, handlers[abrupt])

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
        self.end_abruptly(False)
        self.wipe()


def _counted(label: str, done: int, total: int) -> str:
    return f"{label}: {done:,} of {total:,} ({100 * done // total}%)" if total else label


@contextmanager
def progress_line() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    with _Line(sys.stdout) as line, listening(line.show), redirect_stdout(line):
        yield
