from fractions import Fraction
from itertools import product
from math import comb

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from urnproof.enumerate.queries import law
from urnproof.exact.claims import read_process
from urnproof.exact.parse import parse
from urnproof.proofs.maxent.functionals import maximiser
from urnproof.proofs.maxent.modes import ALL_TO_ONE, ANY_SPLIT, ONE_EACH, modes
from urnproof.proofs.maxent.urn import polya_urn


def urn(arguments):
    return polya_urn(read_process(f"polya({arguments})"))


@settings(max_examples=200)
@given(
    st.lists(st.integers(1, 7), min_size=2, max_size=4),
    st.sampled_from([0, Fraction(1, 2), 1, 2, 3, 5, 8]),
    st.integers(1, 6),
)
@example([2, 2, 5], 1, 3)
@example([3, 1, 3, 3], 3, 4)
@example([2, 3, 5], 1, 5)
def test_modes_are_those_of_the_enumerated_law(weights, delta, n):
    process = read_process(f"polya(a={weights}, delta={delta})")
    exact = law(process, parse("sizes"), {"n": n})
    top = max(exact.values())
    likeliest = {sizes for sizes, probability in exact.items() if probability == top}
    found = modes(polya_urn(process), n)
    assert {s for s in product(range(n + 1), repeat=len(weights)) if s in found} == likeliest
    assert (found.count, found.first()) == (len(likeliest), max(likeliest))


def test_rounding_the_maximiser_can_miss_the_mode():
    assert maximiser(urn("a=[2,2,5], delta=1")) == (Fraction(1, 6), Fraction(2, 3))
    found = modes(urn("a=[2,2,5], delta=1"), 3)
    assert (found.count, found.first()) == (1, (0, 0, 3))


def test_no_move_improves_the_mode_of_a_billion_draws():
    weights, n = [Fraction(7, 3), 11, 2, 1, 101], 10**9
    sizes = modes(urn("a=[7/3, 11, 2, 1, 101], delta=3/2"), n).first()
    pairs = list(zip(weights, sizes, strict=True))
    gains = [(a + Fraction(3, 2) * k) / (k + 1) for a, k in pairs]
    losses = [(a + Fraction(3, 2) * (k - 1)) / k for a, k in pairs if k]
    assert sum(sizes) == n and max(gains) <= min(losses)


@pytest.mark.parametrize(
    ("delta", "sharing", "count"),
    [
        ("1/2", ONE_EACH, comb(100, 50)),
        ("1", ANY_SPLIT, comb(10**9 + 149, 99)),
        ("2", ALL_TO_ONE, 100),
    ],
    ids=["A", "boundary", "C"],
)
def test_ties_are_counted_without_being_listed(delta, sharing, count):
    found = modes(urn(f"W=100, a=1, delta={delta}"), 10**9 + 50)
    assert (found.sharing, found.count) == (sharing, count)
