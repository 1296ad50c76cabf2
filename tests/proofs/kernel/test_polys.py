import subprocess
import sys

import pytest

from urnproof.proofs.kernel import polys

X, Y, Z = polys.GENERATORS[:3]


def test_keys_are_equal_exactly_when_the_polynomials_are():
    # These share their degrees, their length and the numerators of their coefficients.
    some = [X * Y + Z, X + Y * Z, X * Z + Y, X * Y + Z / 2]
    assert len({polys.keyed(p) for p in some}) == len(some)
    assert {polys.keyed(p + 1 - 1) for p in some} == {polys.keyed(p) for p in some}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_keys_that_are_dropped_give_their_memory_back():
    script = """if True:
        from urnproof.proofs.kernel import polys
        x, y, z = polys.GENERATORS[:3]
        for _ in range(2):
            for j in range(20_001):
                polys.keyed((x + y + j) * (z - 1))
            print(open("/proc/self/statm").read().split()[1])
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    once, twice = map(int, run.stdout.split())
    assert twice < 1.2 * once
