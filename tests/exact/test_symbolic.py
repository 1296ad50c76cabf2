import math
from fractions import Fraction

import pytest
import sympy

from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.parse import parse
from urnproof.exact.ratio import irreducibles, variables
from urnproof.exact.symbolic import to_sympy


@pytest.mark.parametrize(
    "source",
    [
        "-x^2/3 + rf(x, n) - ff(x, n)*binomial(x, 2)",
        "stirling1(n, 2) - stirling2(n, 2) + n!*harmonic(n, 2)/Gamma(n)",
        "sum(x/(x + j), j, 0, n - 1)*prod(j + x, j, 1, n)",
        "if(n > 3 and not x = 1, min(x, n), max(x, n)) + abs(-x) + floor(x)",
    ],
)
def test_sympy_gives_a_formula_the_same_value(source):
    formula, point = parse(source), {"x": Fraction(5, 3), "n": 4}
    assert to_sympy(formula).subs(point).doit() == evaluate(formula, point)


def test_names_that_sympy_reserves_stay_symbols():
    assert {s.name for s in to_sympy(parse("S + I + O*gamma")).free_symbols} == {*"SIO", "gamma"}


def test_a_rational_function_is_the_expression_that_one_would_type():
    theta, u = sympy.symbols("theta u")
    point = variables(["theta", "u"])
    for source, typed in [
        ("3*theta^2/rf(theta, 3)", 3 * theta / ((theta + 1) * (theta + 2))),
        ("-u*(1 - u)^3/7", -u * (1 - u) ** 3 / 7),
        ("2*(u + theta)", 2 * u + 2 * theta),
        ("1/(2*u + 1)", 1 / (2 * u + 1)),
    ]:
        assert to_sympy(evaluate(parse(source), point)) == typed


def test_a_statistic_is_a_symbol_and_a_mean_has_no_sympy_form():
    assert to_sympy(parse("K*Z(2)")) == sympy.Symbol("K") * sympy.Function("Z")(2)
    with pytest.raises(InputError, match="no form"):
        to_sympy(parse("E(K)"))


def test_a_large_polynomial_has_the_factors_that_it_was_made_of():
    x, y = (value.top for value in variables(["x", "y"]).values())
    large = math.prod(x + y + j for j in range(30)) + math.prod(y + j for j in range(29))
    made = {str(large): 1, str(2 * x - y): 1, str(y + 3): 2}
    content, factors = irreducibles(-large * (2 * x - y) * (y + 3) ** 2 / 7)
    assert (str(content), {str(factor): power for factor, power in factors}) == ("-1/7", made)


def test_so_has_a_homogeneous_one_of_few_terms():
    x, y, z = (value.top for value in variables(["x", "y", "z"]).values())
    few = math.prod(x + j * z for j in range(20)) + math.prod(y + j * z for j in range(20))
    assert sorted(irreducibles(few * (x + z))[1], key=lambda f: len(f[0])) == [(x + z, 1), (few, 1)]
