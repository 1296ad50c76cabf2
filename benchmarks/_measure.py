"""The CPU time and peak memory of one Python process."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

_BYTECODE = tempfile.TemporaryDirectory()


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    code: int


def python(*arguments: str, codes=(0,), runs: int = 1, cap: int | None = None) -> Cost:
    """The cheapest of some runs. Bytecode is cached, as it is after an install."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": _BYTECODE.name}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    if not any(Path(_BYTECODE.name).iterdir()):
        warm = "import sympy, urnproof.cli; from urnproof import *; check('E(K) = 1', 'simon')"
        subprocess.run([sys.executable, "-c", warm], env=environment, check=True)

    def run() -> Cost:
        child = subprocess.Popen(
            [sys.executable, *arguments],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if 2 in codes else None,
            preexec_fn=cap and (lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))),
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            sys.exit(f"{' '.join(arguments)[:200]} exited with {child.returncode}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(usage.ru_utime + usage.ru_stime, megabytes, child.returncode)

    return min(run() for _ in range(runs))


def command(*words: str, **options) -> Cost:
    return python("-m", "urnproof", *words, **options)
