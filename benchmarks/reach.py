"""The largest laws, each in a process of its own, with its peak memory. They need 3 GB."""

import sys

from _measure import python

MEGABYTES = 4_000
LAWS = [
    ("shape", 70, "lumped"),
    ("K", 10_000, "lumped"),
    *(("shape", n, "exhaustive") for n in (10, 12, 14)),
]


def main() -> int:
    peak = 0.0
    for what, n, method in LAWS:
        law = f"urnproof.law({what!r}, 'hoppe(theta=3/2)', {n}, method={method!r})"
        cost = python("-c", f"import urnproof; dict({law})")
        figures = f"{cost.seconds:6.1f} s {cost.megabytes:6.0f} MB"
        print(f"{what:6} n = {n:<6} {method:11}{figures}", flush=True)
        peak = max(peak, cost.megabytes)
    return peak > MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
