from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urnproof.enumerate.queries import law
from urnproof.exact.claims import read_process
from urnproof.exact.digits import decimal_text
from urnproof.exact.parse import parse
from urnproof.proofs.maxent.urn import polya_urn


@settings(max_examples=25)
@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.integers(0, 3), st.integers(1, 6))
def test_mean_frequencies_are_those_of_the_enumerated_law(weights, delta, n):
    process = read_process(f"polya(a={weights}, delta={delta})")
    urn, exact = polya_urn(process), law(process, parse("sizes"), {"n": n})
    for z in range(n + 1):
        mean = sum(p * Fraction(sizes.count(z), len(weights)) for sizes, p in exact.items())
        assert urn.mean_frequency(z, n) == mean
        with urn.precision(n):
            assert decimal_text(urn.smooth_frequency(z, n), 20) == decimal_text(mean, 20)


@pytest.mark.parametrize("width", [2, 5, 10])
def test_the_share_drawn_at_the_papers_onset_is_n_over_n_plus_w_minus_one(width):
    urn = polya_urn(read_process(f"polya(W={width}, a=1, delta=1)"))
    assert urn.share_drawn(500) == Fraction(500, 499 + width)


def test_figure_3_leaves_2_2187_colours_undrawn():
    urn = polya_urn(read_process("polya(W=100, a=1, delta=2)"))
    with urn.precision(10**5):
        assert decimal_text(100 * urn.mean_frequency(0, 10**5)) == "2.21870210897093"


def test_log_gammas_of_large_weights_do_not_cancel():
    urn = polya_urn(read_process("polya(a=[10^15, 10^15], delta=1)"))
    with urn.precision(2):
        smooth = decimal_text(urn.smooth_frequency(1, 2), 25)
    assert smooth == decimal_text(Fraction(10**15, 2 * 10**15 + 1), 25)


def test_a_strongly_reinforced_uniform_urn_shuns_the_uniform_histogram():
    pair = law(read_process("polya(a=[1,1], delta=2)"), parse("sizes"), {"n": 2})
    assert pair == {(2, 0): Fraction(3, 8), (1, 1): Fraction(1, 4), (0, 2): Fraction(3, 8)}
    shapes = law(read_process("polya(a=[1,1,1], delta=2)"), parse("shape"), {"n": 4})
    assert [str(shapes[s]) for s in sorted(shapes, reverse=True)] == ["1/3", "8/21", "6/35", "4/35"]
