"""Time `urnproof figures` and `urnproof maxent` from the command line, with their peak memory."""

import sys
import tempfile

from _measure import command

SECONDS, MEGABYTES = 60, 1000
URNS = [
    ("polya(a=[2,2,5], delta=1)", "30"),
    ("polya(a=[2,2,5], delta=1)", "10^9"),
    ("polya(W=100, a=1, delta=2)", "10^5"),
    ("polya(W=100, a=1, delta=2)", "10^9"),
    ("polya(W=10^5, a=3, delta=1)", "10^9"),
]


def main() -> int:
    for urn, n in URNS:
        seconds, megabytes, _ = command("maxent", "-p", urn, "-n", n, runs=2)
        print(f"maxent {urn:28} n = {n:5} {seconds:5.1f} s {megabytes:5.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes, _ = command("figures", folder)
    print(f"{'figures':45} {seconds:5.1f} s {megabytes:5.0f} MB")
    return seconds > SECONDS or megabytes > MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
