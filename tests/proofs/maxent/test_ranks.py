import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urnproof.exact.claims import read_process
from urnproof.proofs.maxent import ranks
from urnproof.proofs.maxent.urn import polya_urn


def counts(arguments, n):
    process = read_process(f"polya({arguments})")
    return ranks.counts_by_rank(process, polya_urn(process), n)


def test_small_urns_get_exact_means():
    found = counts("a=[1,1,1], delta=2", 4)
    assert found.method == "exact"
    assert found.means == (Fraction(64, 21), Fraction(88, 105), Fraction(4, 35))


def test_figure_3s_mean_counts():
    found = counts("W=100, a=1, delta=2", 10**5)
    assert found.method == "numerical"
    shown = [f"{found.means[rank - 1]:.9g}" for rank in (1, 10, 50)]
    assert shown == ["7707.52498", "2801.91836", "474.516055"]


@settings(max_examples=25)
@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.integers(0, 9), st.integers(1, 9))
def test_the_whole_circle_gives_the_enumerated_means(weights, delta, n):
    process = read_process(f"polya(a={weights}, delta={delta})")
    exact = ranks.exact_counts(process, len(weights), n).means
    assert ranks.numerical_counts(polya_urn(process), n).means == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize(
    "arguments", ["a=[1,1], delta=0", "a=[1,3], delta=2", "a=[50,51], delta=1"]
)
def test_the_arc_gives_the_mean_of_the_smaller_of_two_counts(arguments):
    urn, n = polya_urn(read_process(f"polya({arguments})")), 4001
    with urn.precision(n):
        smaller = sum(2 * z * float(urn.smooth_frequency(z, n)) for z in range(n // 2 + 1))
    assert counts(arguments, n).means == pytest.approx((n - smaller, smaller), rel=2e-6)


def test_a_billion_draws_at_gamma_equal_to_q_break_a_stick():
    pieces = [sum(1 / j for j in range(rank, 6)) / 5 for rank in range(1, 6)]
    found = counts("W=5, a=1, delta=1", 10**9)
    assert np.array(found.means) / 10**9 == pytest.approx(pieces, rel=1e-7)


@pytest.mark.parametrize("delta", [0, 3])
def test_simulation_is_within_its_errors_of_the_numerical_means(delta):
    urn = polya_urn(read_process(f"polya(a=[1,2,2], delta={delta})"))
    simulated, numerical = ranks.simulated_counts(urn, 500), ranks.numerical_counts(urn, 500)
    assert (
        abs(np.subtract(simulated.means, numerical.means)) < 4 * np.array(simulated.errors)
    ).all()
    assert max(simulated.errors) < 0.5


def test_too_many_colours_are_simulated_and_labelled_so(monkeypatch):
    monkeypatch.setattr(ranks, "_VARIATES", 10**5)
    found = counts("W=5000, a=1, delta=1", 10**6)
    assert found.method == "simulated" and math.isclose(sum(found.means), 10**6)
