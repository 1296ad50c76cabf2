from fractions import Fraction
from math import comb

import pytest

from urnproof.proofs.significance import POWER, FrequencyTest


def rejection_probability(test, claimed, true):
    n = test.samples
    rejected = (c for c in range(n + 1) if test.evidence(c, claimed) > test.threshold)
    return sum(comb(n, c) * true**c * (1 - true) ** (n - c) for c in rejected)


@pytest.mark.parametrize("p", [Fraction(0), Fraction(1, 10**6), Fraction(1, 50), Fraction(1, 2)])
def test_the_level_and_the_power_hold_for_the_exact_binomial(p):
    test = FrequencyTest(samples=200, events=3, level=0.01)
    assert rejection_probability(test, p, p) <= test.level / test.events
    assert rejection_probability(test, p, float(p) + test.detects) >= POWER
