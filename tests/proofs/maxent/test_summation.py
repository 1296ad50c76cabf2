import math

import pytest
from flint import arb

from urnproof.proofs.maxent.summation import graded, panel, partial_sums, terms


@pytest.mark.parametrize("n", [1, 39, 41, 1000, 10**9, 10**18])
def test_a_graded_sum_of_reciprocals_is_the_harmonic_number(n):
    total = math.fsum(weight / (z + 1) for z, weight in terms(graded(n, [n // 3])))
    assert float(total) == pytest.approx(float(arb(n + 1).digamma() - arb(1).digamma()), rel=1e-13)


def test_a_narrow_peak_at_an_anchor_is_not_missed():
    centre = 10**9 // 7
    bell = terms(graded(10**9, [centre]))
    total = sum(weight * (-(z - centre) * (z - centre) / 10**6).mid().exp() for z, weight in bell)
    assert float(total) == pytest.approx(1000 * math.sqrt(math.pi), rel=1e-9)


@pytest.mark.parametrize("length", [7, 41, 500, 10**12])
def test_partial_sums_of_squares_match_their_closed_form(length):
    t = panel(length)[0]
    expected = (t - 1) * t * (2 * t - 1) / 6
    assert partial_sums(length) @ t**2 == pytest.approx(expected, abs=1e-13 * length**3)
