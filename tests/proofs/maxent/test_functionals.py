import math
from fractions import Fraction

import pytest
import sympy

from urnproof.enumerate.queries import law
from urnproof.exact.claims import read_process
from urnproof.exact.parse import parse
from urnproof.proofs.maxent import functionals
from urnproof.proofs.maxent.urn import polya_urn


def urn(arguments):
    return polya_urn(read_process(f"polya({arguments})"))


def values(arguments, sizes, lam=1):
    found = functionals.functional_values(urn(arguments), sizes, Fraction(lam))
    return {(functional.family, functional.name): value for functional, value in found.items()}


def test_the_derived_maximiser_is_equation_14():
    q, gamma, zeta = sympy.symbols("q gamma zeta")
    assert sympy.expand(functionals.stationary_share() - (q - gamma) / zeta) == 0


@pytest.mark.parametrize(
    ("arguments", "regime", "shares"),
    [
        ("a=[1,2,5], delta=0", "A", ["1/8", "1/4", "5/8"]),
        ("a=[2,3,5], delta=1", "A", ["1/7", "2/7", "4/7"]),
        ("a=[2,3,5], delta=2", "A/B", ["0", "1/4", "3/4"]),
        ("a=[2,3,5], delta=4", "B", ["0", "0", "1"]),
        ("a=[2,3,5], delta=5", "B/C", None),
        ("a=[2,3,5], delta=6", "C", None),
        ("W=4, a=2, delta=2", "A/C", None),
    ],
)
def test_regimes_and_their_maximisers(arguments, regime, shares):
    assert functionals.regime(urn(arguments)) == regime
    assert functionals.maximiser(urn(arguments)) == (shares and tuple(map(Fraction, shares)))


def test_the_log_probability_is_that_of_the_enumerated_law():
    process = read_process("polya(a=[1,2,2], delta=3)")
    for sizes, p in law(process, parse("sizes"), {"n": 5}).items():
        assert functionals.log_probability(polya_urn(process), sizes) == pytest.approx(math.log(p))


def test_the_finite_divergence_misses_the_exact_law_by_a_ratio_of_gammas():
    arguments, sizes = "a=[1,2,4], delta=3", (2 * 10**8, 3 * 10**8, 5 * 10**8)
    gap = functionals.log_probability(urn(arguments), sizes)
    gap += values(arguments, sizes)["finite-size", "divergence"]
    expected = math.lgamma(1 + 7 / 3) - sum(math.lgamma(1 + a / 3) for a in (1, 2, 4))
    assert gap == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("family", ["finite-size", "limiting", "multinomial"])
def test_divergence_is_cross_entropy_less_entropy_up_to_a_constant(family):
    def constant(sizes, lam):
        found = values("a=[1,2,4], delta=3", sizes, lam)
        return (
            found[family, "divergence"] - found[family, "cross-entropy"] + found[family, "entropy"]
        )

    assert constant((1, 2, 7), 1) == pytest.approx(constant((5, 4, 1), Fraction(2, 7)))


def test_finite_functionals_tend_to_the_limiting_ones():
    found = values("a=[1,2,4], delta=3", (10**9, 2 * 10**9, 10**9))
    assert found["limiting", "entropy"] == pytest.approx(math.log(32))
    for name in ("entropy", "cross-entropy"):
        assert found["finite-size", name] == pytest.approx(found["limiting", name])


def test_an_undrawn_colour_leaves_only_the_limiting_functionals_undefined():
    found = values("a=[1,3], delta=1", (0, 4))
    assert {family for (family, _), value in found.items() if value is None} == {"limiting"}
    assert found["multinomial", "divergence"] == pytest.approx(math.log(4 / 3))
