from collections import Counter
from fractions import Fraction
from math import comb, exp, factorial, lgamma, log, nan, prod

import pytest

from urnproof.testing import assert_pmf

HALF = Fraction(1, 2)
CRP = "hoppe(theta=1/2)"


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assert_pmf(*arguments, **options)
    return caught.value


def eppf(sizes, theta=HALF):
    rising = prod(theta + j for j in range(sum(sizes)))
    return prod(theta * factorial(m - 1) for m in sizes) / rising


def ewens(shape):
    ways = prod(map(factorial, [*shape, *Counter(shape).values()]))
    return eppf(shape) * factorial(sum(shape)) / ways


def test_right_functions_pass():
    assert str(assert_pmf(ewens, CRP)) == "exact for n <= 8: 66 outcomes"
    assert assert_pmf(lambda s: log(ewens(s)), CRP, log=True).tolerance == 1e-10
    assert assert_pmf(lambda z: eppf(Counter(z).values()), CRP, "sequence", up_to=5).outcomes == 75


def test_k_added_where_it_should_multiply():
    def f(blocks, combine):
        n, rest = sum(map(len, blocks)), sum(lgamma(len(block)) for block in blocks)
        return combine(len(blocks), log(0.5)) + rest + lgamma(0.5) - lgamma(0.5 + n)

    assert f([[1], [2], [3], [4]], lambda k, x: k * x) == pytest.approx(log(1 / 105))
    assert_pmf(lambda b: f(b, lambda k, x: k * x), CRP, "partition", True, 5)
    error = failure(lambda b: f(b, lambda k, x: k + x), CRP, "partition", True)
    assert (error.n, error.outcome, error.expected) == (1, ((1,),), 1)


def test_a_label_used_for_a_count():
    def f(z):
        return prod(Fraction(x - 1 if x in z[:i] else 2, i + 2) for i, x in enumerate(z))

    error = failure(f, "hoppe(theta=2)", "sequence")
    assert (error.n, error.outcome, error.expected, error.observed) == (
        2,
        (1, 1),
        Fraction(1, 3),
        0,
    )


def test_log_gammas_that_cancel():
    def f(x, a):
        top = sum(lgamma(a + m) - lgamma(a) for m in x)
        return comb(sum(x), x[0]) * exp(top + lgamma(2 * a) - lgamma(2 * a + sum(x)))

    assert_pmf(lambda x: f(x, 10), "polya(a=[10,10], delta=1)", "sizes")
    error = failure(lambda x: f(x, 1e15), "polya(a=[10^15,10^15], delta=1)", "sizes")
    assert (error.n, error.expected) == (1, HALF)


@pytest.mark.parametrize(
    ("f", "options", "reading"),
    [
        (eppf, {}, "probability of one sequence with that shape"),
        (ewens, {"of": "sizes"}, 'probability of the shape: pass of="shape"'),
        (lambda z: eppf(Counter(z).values()), {}, 'pass of="sequence"'),
        (lambda b: eppf([*map(len, b)]), {}, 'pass of="partition"'),
        (lambda s: log(ewens(s)), {}, "pass log=True"),
        (ewens, {"log": True}, "pass log=False"),
        (lambda z: eppf([z.count(j) for j in range(max(z) + 1)]), {"of": "sequence"}, "from 0"),
        (lambda s: float(ewens(s)) * (1 + 1e-7), {}, "close"),
    ],
)
def test_a_failure_says_what_f_is_right_for(f, options, reading):
    assert reading in str(failure(f, CRP, **options))


@pytest.mark.parametrize("value", [nan, None, "1", [1], 0.5])
def test_what_is_no_probability_fails(value):
    error = failure(lambda shape: value, CRP)
    assert error.n == 1 and "is right" not in str(error)


def test_impossible_outcomes_must_get_zero():
    def f(x):
        return Fraction(comb(1, x[0]) * comb(2, x[1]), comb(3, sum(x)))

    urn = "polya(a=[1,2], delta=-1)"
    assert assert_pmf(lambda x: log(f(x)), urn, "sizes", log=True).up_to == 3
    assert failure(lambda x: f(x) or 1e-30, urn, "sizes").outcome == (2, 0)
