"""Exact tests of a Chinese restaurant process: run them with `pytest examples/test_sampler.py`."""

from math import lgamma, log

import pytest

from urnproof.testing import assert_claim, assert_pmf, assert_sampler

THETA = 1.5


def seat(n, rng, theta=THETA):
    """The table of each of n customers."""
    counts, tables = [], []
    for _ in range(n):
        (table,) = rng.choices(range(len(counts) + 1), weights=[*counts, theta])
        if table == len(counts):
            counts.append(0)
        counts[table] += 1
        tables.append(table)
    return tables


def log_probability(blocks, theta=THETA):
    """Of a partition, given as its blocks."""
    n = sum(map(len, blocks))
    tables = sum(log(theta) + lgamma(len(block)) for block in blocks)
    return tables + lgamma(theta) - lgamma(theta + n)


def test_the_sampler_has_the_right_law():
    assert_sampler(seat, f"crp(theta={THETA})", require_exact=True)


def test_a_theta_that_is_two_per_cent_off_is_caught():
    with pytest.raises(AssertionError, match="at n = 2"):
        assert_sampler(lambda n, rng: seat(n, rng, 1.02 * THETA), f"crp(theta={THETA})")


def test_the_log_probability_is_right():
    assert_pmf(log_probability, f"crp(theta={THETA})", of="partition", log=True, up_to=6)


def test_the_formula_for_the_number_of_tables():
    assert_claim("E(K) = sum(theta/(theta + j), j, 0, n - 1)", "crp")
