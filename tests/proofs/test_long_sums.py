from fractions import Fraction

import pytest

import urnproof
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import LimitError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.parse import parse
from urnproof.proofs.long_sums import rational_sum


@pytest.mark.parametrize(
    "term", ["0", "7/2", "j^5 - j/3", "1/j", "3*j/(2*j + 3)^2", "(j^7 + 1)/((j + 1)^3*(3*j - 1))"]
)
@pytest.mark.parametrize("limits", ["1, 40", "3/2, 19/2", "5, 4"])
def test_a_rational_sum_is_that_of_its_terms(term, limits):
    formula = parse(f"1 + sum({term}, j, {limits})")
    found = rational_sum(formula.args[1], {}) + 1
    assert decimal_text(found, 9) == decimal_text(evaluate(formula), 9)


@pytest.mark.parametrize("term", ["1/(j - 7)", "(j - 7)/(j - 7)", "1/(j^2 + 1)", "1/2^j", "log(j)"])
def test_a_long_sum_with_a_pole_in_range_or_of_another_kind_is_refused(term):
    with pytest.raises(LimitError, match="over 1,000,000 terms"):
        urnproof.evaluate(f"sum({term}, j, 1, 10^15)")


def test_a_polynomial_is_summed_exactly():
    assert urnproof.evaluate("sum(j, j, 1, 10^15)").value == Fraction(10**15 * (10**15 + 1), 2)


def test_the_mean_number_of_blocks_after_a_billion_draws():
    mean = urnproof.evaluate("E(K)", "hoppe(theta=1)", 10**9)
    assert (mean.value, mean.decimal) == (None, "21.3004815023479")  # the harmonic number
