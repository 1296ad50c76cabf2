"""Time `urnproof figures` and `urnproof maxent` from the command line, with their peak memory."""

import os
import subprocess
import sys
import tempfile

SECONDS, MEGABYTES = 60, 1000
URNS = [
    ("polya(a=[2,2,5], delta=1)", "30"),
    ("polya(a=[2,2,5], delta=1)", "10^9"),
    ("polya(W=100, a=1, delta=2)", "10^5"),
    ("polya(W=100, a=1, delta=2)", "10^9"),
    ("polya(W=10^5, a=3, delta=1)", "10^9"),
]


def measure(*words: str) -> tuple[float, float]:
    """The CPU seconds and the megabytes that a command takes."""
    child = subprocess.Popen([sys.executable, "-m", "urnproof", *words], stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"urnproof {' '.join(words)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def main() -> int:
    for urn, n in URNS:
        seconds, megabytes = measure("maxent", "-p", urn, "-n", n)
        print(f"maxent {urn:28} n = {n:5} {seconds:5.1f} s {megabytes:5.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = measure("figures", folder)
    print(f"{'figures':45} {seconds:5.1f} s {megabytes:5.0f} MB")
    return seconds > SECONDS or megabytes > MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
