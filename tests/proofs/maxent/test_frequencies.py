import math

import numpy as np
import pytest

from urnproof.exact.claims import read_process
from urnproof.proofs.maxent.frequencies import frequencies
from urnproof.proofs.maxent.urn import polya_urn


def fit(arguments, n):
    return frequencies(polya_urn(read_process(f"polya({arguments})")), n)


def test_figure_3s_multiplier_distance_and_integral():
    found = fit("W=100, a=1, delta=2", 10**5)
    assert f"{-float(found.log_phi):.12g}" == "0.000497172151644"
    assert f"{found.total_variation():.12g}" == "0.00607722631412"
    assert f"{float(found.integral()):.5f}" == "0.98493"


@pytest.mark.parametrize(
    ("arguments", "width", "n"),
    [
        ("a=1, delta=2", 2, 1),
        ("a=1, delta=9", 2, 700),
        ("a=7, delta=1", 5, 901),
        ("a=1, delta=0", 30, 400),
        ("a=10^15, delta=1", 3, 7),
        ("a=1, delta=10^9", 50, 300),
    ],
)
def test_the_fit_agrees_with_plain_sums_over_every_count(arguments, width, n):
    found = fit(f"W={width}, {arguments}", n)
    pi = np.array([found(z) for z in range(n + 1)])
    assert (pi.sum(), pi @ np.arange(n + 1)) == pytest.approx((1, n / width), rel=1e-10)
    with found.urn.precision(n):
        exact = [float(found.urn.smooth_frequency(z, n)) for z in range(n + 1)]
    assert found.total_variation() == pytest.approx(abs(pi - exact).sum() / 2, abs=1e-12)
    # Each count's mass is an interval of [0, 1], and each rank takes what overlaps its own.
    ends, ranks = np.cumsum(pi), sorted({1, 2, width // 2, width})
    overlaps = (
        np.minimum(ends, (width - r + 1) / width) - np.maximum(ends - pi, (width - r) / width)
        for r in ranks
    )
    expected = [width * np.maximum(overlap, 0) @ np.arange(n + 1) for overlap in overlaps]
    assert found.counts_by_rank(ranks) == pytest.approx(expected, rel=1e-8, abs=1e-8)


def test_the_repaired_ranks_share_out_every_draw():
    counts = fit("W=7, a=1, delta=2", 10**9).counts_by_rank(range(1, 8))
    assert counts == sorted(counts, reverse=True)
    assert sum(counts) == pytest.approx(10**9, rel=1e-12)


@pytest.mark.parametrize(("mean", "distance"), [(1, "0.0582"), (10, "0.0468"), (1000, "0.00399")])
def test_gamma_0_comes_only_so_near_to_poisson(mean, distance):
    found = fit("W=1000, a=1, delta=0", 1000 * mean)
    counts = range(2 * mean + 40)
    poisson = (math.exp(z * math.log(mean) - mean - math.lgamma(z + 1)) for z in counts)
    assert f"{sum(abs(found(z) - p) for z, p in enumerate(poisson)) / 2:.3g}" == distance
