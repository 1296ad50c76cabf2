import math
import pickle
from collections import Counter
from decimal import Context, Decimal
from fractions import Fraction
from itertools import permutations, product

import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from urnproof.exact import numbers
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator, evaluate, holds
from urnproof.exact.parse import parse
from urnproof.exact.ratio import variables

SMALL = st.fractions(-6, 6, max_denominator=4)


def value(source, **point):
    return evaluate(parse(source), point)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("0^0", 1),
        ("sum(j, j, 5, 2)", 0),
        ("prod(j, j, 5, 2)", 1),
        ("sum(1/0, j, 1, 0)", 0),
        ("sum((-1)^j*binomial(0, j), j, 0, 0)", 1),
        ("binomial(5, -1)", 0),
        ("binomial(-1, -1)", 0),
        ("binomial(-1, 0)", 1),
        ("binomial(-2, 3)", -4),
        ("binomial(3, 5)", 0),
        ("binomial(1/2, 2)", Fraction(-1, 8)),
        ("rf(5, -2)", Fraction(1, 12)),
        ("ff(5, -2)", Fraction(1, 42)),
        ("ff(3, 5)", 0),
        ("rf(-2, 2)", 2),
        ("rf(0, 0)", 1),
        ("stirling1(0, 0)", 1),
        ("stirling1(3, 4) + stirling1(3, -1) + stirling2(3, 0) + stirling2(-1, -1)", 0),
        ("stirling1(26, 10)", 196928100451110820242880),
        ("harmonic(0)", 0),
        ("harmonic(3, 2)", Fraction(49, 36)),
        ("Beta(2, 1/2)", Fraction(4, 3)),
        ("sqrt(9/4) + 8^(2/3)", Fraction(11, 2)),
        ("floor(-1/2) + abs(-3) + min(2, 1, 3) + max(-1, -2)", 2),
        ("floor(sqrt(2))", 1),
        ("log(1) + exp(0)", 1),
        ("if(1 = 1, 7, 1/0)", 7),
    ],
)
def test_edge_values_are_as_documented(source, expected):
    result = value(source)
    assert result == expected
    assert isinstance(result, int | Fraction)


@pytest.mark.parametrize(
    "source",
    [
        "0/0",
        "0*(1/0)",
        "(1/0)^0",
        "0^(-1)",
        "(t-1)/(t-1)",
        "sum(1/((j-3)*(j-4)), j, 0, 1000)",
        "Gamma(0)",
        "1/Gamma(-1)",
        "(-1)!",
        "rf(2, -2)",
        "Beta(-1, 1/2)",
        "digamma(0)",
        "log(0)",
        "sqrt(-1)",
        "stirling1(1/2, 1)",
    ],
)
def test_a_pole_and_anything_made_of_it_is_undefined(source):
    with pytest.raises(Undefined):
        value(source, t=1)


@given(SMALL, st.integers(0, 7))
def test_factorial_powers_are_their_products(x, m):
    falling = math.prod(x - j for j in range(m))
    assert value("rf(x, m)", x=x, m=m) == math.prod(x + j for j in range(m))
    assert value("ff(x, m)", x=x, m=m) == falling
    assert value("binomial(x, m)", x=x, m=m) == Fraction(falling, math.factorial(m))


def _cycles(permutation):
    def orbit(start):
        item = permutation[start]
        while item != start:
            yield item
            item = permutation[item]

    return sum(all(item > start for item in orbit(start)) for start in range(len(permutation)))


def test_stirling_numbers_count_cycles_and_surjections():
    cycles = Counter(map(_cycles, permutations(range(5))))
    for k in range(1, 6):
        onto = sum(len(set(f)) == k for f in product(range(k), repeat=5))
        assert value("stirling1(5, k)", k=k) == cycles[k]
        assert value("k!*stirling2(5, k)", k=k) == onto


def test_large_operands_give_what_python_gives():
    a, b = Fraction(3**9000 + 1, 14**5000), Fraction(-(5**7000), 21**4000)
    assert value("[a + b, a*b, a/b, a - a]", a=a, b=b) == (a + b, a * b, a / b, 0)
    assert value("(-2/3)^30001") == Fraction(-2, 3) ** 30001
    assert value("10^9000/10^8999") == 10
    assert value("binomial(900, 400)") == math.comb(900, 400)


@pytest.mark.parametrize("count", range(12))
def test_folding_by_halves_takes_each_term_once_in_order(count):
    terms = [(j,) for j in range(count)]
    assert numbers.pairwise(lambda a, b: a + b, terms, ()) == tuple(range(count))


def test_irrational_values_are_enclosed_and_never_called_equal():
    assert value("Gamma(1/2)^2").overlaps(arb.pi())
    assert holds(parse("sqrt(2) < 1.4142136"))
    with pytest.raises(Unevaluated):
        holds(parse("sqrt(2)^2 = 2"))


@given(SMALL, SMALL)
def test_a_symbolic_value_specialises_to_the_numeric_one_off_its_divisors(x, y):
    formula = parse("rf(x, 3)/(x - y) - ff(y, -2)*(1 - x)^2 + (x*y + 1)^-1")
    evaluator = Evaluator()
    generic = evaluator.value(formula, variables(["x", "y"]))
    point = {"x": x, "y": y}
    if all(evaluate(divisor.formula(), point) for divisor in evaluator.divisors):
        assert evaluate(generic.formula(), point) == evaluate(formula, point)
    else:
        with pytest.raises(Undefined):
            evaluate(formula, point)


@pytest.mark.parametrize(
    "source", ["u*(1 - u)^3", "(1 - u)^2/(2 - u)", "(5 - x)/3", "-x/(x + 1)", "x/(1 - x)"]
)
def test_a_rational_function_prints_as_a_person_writes_it_and_pickles(source):
    result = value(source, **variables(["u", "x"]))
    assert str(result.formula()) == source
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    "source",
    [
        "9^9^9^9",
        "factorial(10^12)",
        "sum(j, j, 1, 10^15)",
        "rf(1/3, 10^12)",
        "binomial(10^12, 10^6)",
        "harmonic(10^12)",
        "stirling1(10^6, 5)",
        "(x + 1)^(10^9)",
        "(x + y + z + 1)^4000",
        "(10^100000*x + 1)^5000",
        "rf(x, 10^9)",
    ],
)
def test_values_past_the_limits_are_refused(source):
    with pytest.raises(LimitError):
        value(source, **variables("xyz"))


def test_large_terms_use_up_the_budget_sooner():
    evaluator = Evaluator()
    evaluator.terms_left = 100
    assert evaluator.value(parse("sum(2, j, 1, 10)"), {}) == 20
    with pytest.raises(LimitError, match="too many digits"):
        evaluator.value(parse("sum(2^100000, j, 1, 10)"), {})


@given(st.fractions(max_denominator=2000), st.integers(-700, 700), st.integers(1, 20))
def test_decimals_round_as_the_decimal_module_does(x, shift, digits):
    x *= Fraction(10) ** shift
    expected = Context(digits).divide(Decimal(x.numerator), Decimal(x.denominator))
    assert Decimal(decimal_text(x, digits)) == expected


def test_decimals_of_ties_carries_and_balls():
    cases = [(Fraction(25, 100), 1), (Fraction(35, 100), 1), (Fraction(9999, 10), 3), (1200, 15)]
    assert [decimal_text(*case) for case in cases] == ["0.2", "0.4", "1e+3", "1200"]
    assert decimal_text(-arb.pi(), 10) == "-3.141592654"
    with pytest.raises(Unevaluated):
        decimal_text(arb(1, 0.01), 5)
