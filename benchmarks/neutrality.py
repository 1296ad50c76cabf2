"""CPU time of `urnproof.neutrality` beside PyPop's 10,000 replicates, on neutral samples.

PyPop is the PyPI package pypop-genomics. Without it only urnproof's times are shown.
"""

import resource
import time

import urnproof
from urnproof.proofs.neutrality.bounds import usual_width
from urnproof.proofs.neutrality.cycles import Cycles

try:
    from PyPop.homozygosity import HomozygosityEWSlatkinExact
except ImportError:
    HomozygosityEWSlatkinExact = None

# The largest n for each k with at most 10^8 shapes is close to these.
EXACT = [(90, 10), (34_000, 3), (2_400, 4), (720, 5), (255, 7), (155, 10), (120, 20), (143, 50)]
BOUNDED = [(200, 20), (300, 50), (500, 10), (500, 30), (1000, 20), (1000, 50)]
BOUNDED += [(2000, 5), (2000, 10), (2000, 30), (2000, 50)]


def neutral_samples(n, k, count):
    return [list(map(int, s)) for s in zip(*Cycles(n, k).draw(count, seed=2), strict=True)]


def timed(function, samples):
    start = time.process_time()
    results = [function(counts) for counts in samples]
    return results, (time.process_time() - start) / len(samples)


def compare(n, k, count):
    samples = neutral_samples(n, k, count)
    results, ours = timed(urnproof.neutrality, samples)
    tests = [test for [sample] in results for test in (sample.watterson, sample.slatkin)]
    width = max((test.high - test.low) / usual_width(test.value) for test in tests)
    methods = "/".join(sorted({test.method for test in tests}))
    line = f"n = {n:<7} k = {k:<4} {methods:9} {ours:7.3f} s  width/PyPop's {width:.2f}"
    if HomozygosityEWSlatkinExact and k <= 100:
        _, theirs = timed(HomozygosityEWSlatkinExact().doCalcs, samples)
        line += f"  PyPop {theirs:.3f} s  time/PyPop's {ours / theirs:.2f}"
    print(line, flush=True)


if __name__ == "__main__":
    urnproof.neutrality([3, 2, 2], method="estimate", replicates=1)  # imports are not timed
    for n, k in BOUNDED:
        compare(n, k, 10)
    compare(300_000, 500, 1)
    print(f"peak memory so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    for n, k in EXACT:
        compare(n, k, 1)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
