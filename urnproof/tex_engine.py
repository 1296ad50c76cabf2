"""Run the TeX engine on PATH, in a folder of its own and with shell escape off."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ENGINES = ("pdflatex", "lualatex", "xelatex")
_INSTALL = (
    "Install TeX Live or MiKTeX; on Debian and Ubuntu, apt install texlive-latex-base"
    " texlive-latex-recommended texlive-fonts-recommended lmodern"
)
_MOST_RUNS = 4
_SECONDS = 600  # for one run


class TexError(Exception):
    """TeX is missing, or it stopped."""


def compiled(source: str) -> tuple[bytes, str]:
    """The PDF and the log, after as many runs as the cross-references need."""
    engine = next(filter(None, map(shutil.which, ENGINES)), None)
    if engine is None:
        raise TexError(f"there is no {' or '.join(ENGINES)} on PATH. {_INSTALL}")
    command = [engine, "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "main.tex"]
    with tempfile.TemporaryDirectory(prefix="urnproof-") as place:
        folder, before = Path(place), None
        (folder / "main.tex").write_text(source, "utf-8")
        for _ in range(_MOST_RUNS):
            log = _run(command, folder)
            written = (folder / "main.aux", folder / "main.toc")
            references = [path.read_bytes() for path in written if path.exists()]
            if references == before:
                break
            before = references
        return (folder / "main.pdf").read_bytes(), log


def _run(command: list[str], folder: Path) -> str:
    engine = Path(command[0]).name
    try:
        run = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise TexError(f"{engine} did not run to its end: {error}") from None
    path = folder / "main.log"
    log = (path.read_bytes() if path.exists() else run.stdout + run.stderr).decode(errors="replace")
    if run.returncode or not (folder / "main.pdf").exists():
        found = re.search(r"^! ?(.*)", log, re.M)
        why = found[1].rstrip(".") if found else f"exit code {run.returncode}"
        advice = f". {_INSTALL}" if re.search("not found|not loadable", why) else ""
        raise TexError(f"{engine} stopped: {why}{advice}")
    return log
