from collections import Counter
from fractions import Fraction
from functools import cache
from math import exp, factorial, inf, log, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.utilities.iterables import partitions

from urnproof.enumerate.queries import law
from urnproof.exact.claims import read_claim, read_process
from urnproof.exact.errors import LimitError
from urnproof.exact.parse import parse
from urnproof.proofs.check import check_claim
from urnproof.proofs.neutrality.bounds import bounded_tails, usual_width
from urnproof.proofs.neutrality.cycles import Cycles
from urnproof.proofs.neutrality.recursion import at_most_shapes, exact_tails
from urnproof.proofs.neutrality.richness import fu_and_strobeck, likeliest_theta
from urnproof.proofs.neutrality.sample import Options, examine
from urnproof.proofs.neutrality.scores import SLATKIN, WATTERSON
from urnproof.proofs.search import prove

HLA = (19, 14, 12, 11, 9, 9, 8, 4, 3, 1)
EVENNESS = {WATTERSON: lambda shape: -sum(x * x for x in shape), SLATKIN: prod}
LAW = "P(shape | K = k) = if(K = k, n!/(stirling1(n,k)*prod(i^Z(i)*Z(i)!, i, 1, n)), 0)"


def engine_law(what, n, given=None, theta=Fraction(3, 2)):
    return law(read_process("hoppe"), parse(what), {"n": n, "theta": theta}, given=given)


@cache
def shapes_given(n, k):
    """From the rule of Hoppe's urn alone."""
    return engine_law("shape", n, parse(f"K = {k}"))


def summed(counts, score):
    shapes, even = shapes_given(sum(counts), len(counts)), EVENNESS[score]
    return (
        sum(p for shape, p in shapes.items() if even(shape) >= even(counts)),
        sum(p for shape, p in shapes.items() if even(shape) <= even(counts)),
    )


@st.composite
def samples(draw, most=25, types=(2, 23)):
    k = draw(st.integers(*types))
    n = draw(st.integers(k + 2, most))
    cuts = sorted(draw(st.permutations(range(1, n)))[: k - 1])
    return np.diff([0, *cuts, n]).tolist()


def test_the_conditional_law_is_proved():
    assert check_claim(read_claim(LAW, "hoppe", "1 <= k <= n")).verdict == "proved"


def test_the_conditional_law_without_its_factorials_is_not_proved():
    assert not prove(read_claim(LAW.replace("*Z(i)!", ""), "hoppe", "1 <= k <= n")).theorem


def test_the_mean_spectrum_given_k_is_at_least_checked():
    statement = "E(Z(i) | K = k) = ff(n,i)*stirling1(n-i,k-1)/(i*stirling1(n,k))"
    claim = read_claim(statement, "hoppe", "1 <= k <= n, 1 <= i <= n")
    assert check_claim(claim, up_to=7).verdict in ("checked", "proved")


@given(samples())
def test_tails_and_means_are_those_of_enumeration(counts):
    found = examine("", counts, Options())
    for score, test in ((WATTERSON, found.watterson), (SLATKIN, found.slatkin)):
        assert (test.p, test.other.p) == summed(counts, score)
        assert test.low <= test.p <= test.high
    shapes = shapes_given(found.n, found.k).items()
    mean = sum(p * sum(x * x for x in shape) for shape, p in shapes) / found.n**2
    assert found.expected_homozygosity == pytest.approx(mean, rel=1e-12)
    for band in found.spectrum:
        mean = sum(p * sum(band.first <= x <= band.last for x in shape) for shape, p in shapes)
        assert band.expected == pytest.approx(mean, rel=1e-12)
    assert sum(band.observed for band in found.spectrum) == found.k


def test_every_shape_of_thirteen_has_the_tails_of_enumeration():
    for k in range(2, 12):
        for shape in shapes_given(13, k):
            for score in EVENNESS:
                assert tuple(t.p for t in exact_tails(shape, score)) == summed(shape, score)


def test_published_values_hold():
    hla = examine("", HLA, Options())
    assert (round(hla.watterson.value, 8), round(hla.slatkin.value, 8)) == (0.00294746, 0.00694641)
    notes = examine("", (9, 2, 1, 1, 1, 1, 1), Options())
    assert round(notes.watterson.value, 6) == round(notes.slatkin.value, 6) == 0.989348
    assert round(fu_and_strobeck(200, 30, Fraction("12.345"))[0], 9) == 2.179443175
    assert round(Cycles(10, 6).spectrum[0], 3) == 3.548


@settings(max_examples=30)
@given(samples(70, (2, 30)), st.sampled_from([WATTERSON, SLATKIN]), st.floats(0.5, 2))
def test_bounds_enclose_both_exact_tails(counts, score, misjudged):
    theta = misjudged * likeliest_theta(sum(counts), len(counts))
    exact = exact_tails(counts, score)
    width = 0.01 + 3 * float(exact[0].p + exact[1].p - 1)  # no bound is finer than a tie
    bounds = bounded_tails(counts, score, theta, lambda p: width)
    assert bounds[0].high - bounds[0].low <= width * 1.000001
    for tail, bound in zip(exact, bounds, strict=True):
        assert bound.low <= tail.p <= bound.high


@pytest.mark.parametrize("counts", [HLA, (17, 9, 8, 6, 5, 4, 3, 3, 2, 2, *[1] * 12), (300, 70, 9)])
def test_narrow_bounds_enclose_the_exact_tails(counts):
    exact = examine("", counts, Options())
    bounds = examine("", counts, Options(method="bounds", width=0.002))
    for tail, bound in ((exact.watterson, bounds.watterson), (exact.slatkin, bounds.slatkin)):
        assert bound.low <= tail.p <= bound.high <= bound.low + 0.00201
        assert bound.other.low <= tail.other.p <= bound.other.high


def test_a_large_sample_gets_bounds_that_an_estimate_agrees_with():
    counts = [int(sizes[0]) for sizes in Cycles(2000, 50).draw(1, seed=3)]
    bounds = examine("", counts, Options())
    estimate = examine("", counts, Options(method="estimate", replicates=20_000))
    for a, b in ((bounds.watterson, estimate.watterson), (bounds.slatkin, estimate.slatkin)):
        assert (a.method, a.p) == ("bounds", None)
        assert a.high - a.low <= usual_width(a.value)
        assert b.low < a.value < b.high


def test_an_estimate_counts_ties_and_repeats_with_its_seed():
    counts, options = (6, 5, 3, 2, 2, 2, 2, 1), Options(method="estimate", seed=4)
    found = examine("", counts, options)
    assert found == examine("", counts, options)
    for score, test in ((WATTERSON, found.watterson), (SLATKIN, found.slatkin)):
        for tail, p in zip((test, test.other), summed(counts, score), strict=True):
            assert tail.low < p < tail.high < tail.low + 0.012


def test_the_sampler_follows_the_conditional_law():
    drawn = np.sort(np.array(list(Cycles(12, 5).draw(40_000, seed=1))).T)[:, ::-1]
    seen = Counter(map(tuple, drawn.tolist()))
    assert seen.keys() == shapes_given(12, 5).keys()
    for shape, p in shapes_given(12, 5).items():
        assert abs(seen[shape] - 40_000 * p) < 4.5 * (40_000 * p) ** 0.5


def test_the_spectrum_adds_up_where_stirling_numbers_leave_the_range_of_floats():
    spectrum = Cycles(3000, 2000).spectrum
    assert spectrum.sum() == pytest.approx(2000, rel=1e-9)
    assert spectrum @ np.arange(1, 1002) == pytest.approx(3000, rel=1e-9)


def test_shapes_are_counted_exactly():
    count = sum(sum(p.values()) == 7 for p in partitions(30, m=7))
    assert at_most_shapes(30, 7, count)
    assert not at_most_shapes(30, 7, count - 1)


def test_a_method_that_would_take_too_long_says_so():
    assert exact_tails(HLA, SLATKIN, steps=100) is None
    with pytest.raises(LimitError, match="too many steps"):
        examine("", (50_000, 20_000, 5), Options(method="exact"))


@pytest.mark.parametrize("theta", [Fraction(1, 10**30), Fraction(5, 2), Fraction(10**9)])
def test_fu_and_strobeck_follow_the_law_of_k(theta):
    types = engine_law("K", 12, theta=theta)
    fewer = sum(p for k, p in types.items() if k < 5)
    odds = (1 - fewer) / fewer
    expected = log(odds.numerator) - log(odds.denominator), float(fewer + types[5])
    assert fu_and_strobeck(12, 5, theta) == pytest.approx(expected, rel=1e-11, abs=0)


def test_fs_is_infinite_for_one_type_and_finite_for_singletons():
    assert fu_and_strobeck(4, 1, Fraction(1)) == (inf, 0.25)
    assert exp(-fu_and_strobeck(4, 4, Fraction(1))[0]) == pytest.approx(factorial(4) - 1)


@pytest.mark.parametrize(("n", "k"), [(23, 8), (100_000, 2), (500, 499)])
def test_the_estimate_of_theta_gives_k_types_on_average(n, k):
    theta = likeliest_theta(n, k)
    assert sum(theta / (theta + j) for j in range(n)) == pytest.approx(k, rel=1e-11)
