"""What the Python functions take besides text, and what they say of anything else."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

import urnproof

THETA = sympy.Symbol("theta")


@pytest.mark.parametrize("half", [Decimal("0.5"), np.float32(0.5), sympy.Rational(1, 2)])
def test_any_real_number_is_the_decimal_that_it_prints(half):
    assert urnproof.law("K", "hoppe", 2, at={THETA: half})[2] == Fraction(1, 3)


def test_an_array_is_a_list():
    urn = urnproof.process("urn", start=np.array([1, 0]), add=np.array([[0, 1], [1, 0]]))
    assert urn == urnproof.process("urn(start=[1,0], add=[[0,1],[1,0]])")


def test_a_law_is_indexed_by_outcomes_as_json_writes_them():
    assert urnproof.law("partition", "hoppe(1)", 3)[[[1, 3], [2]]] == Fraction(1, 6)


def test_the_text_of_a_formula_converts_to_sympy(cli):
    text = cli("eval P(K=2) -p hoppe -n 2 --json").json["value"]
    assert urnproof.to_sympy(text) == THETA / (THETA + 1)


def test_a_domain_may_be_a_list_or_none():
    assert urnproof.check("i <= n", where=["1 <= i", "i < n"]).verdict == "proved"
    assert urnproof.derive("n + n", where=None).verdict == "proved"


def test_a_list_of_lists_is_several_samples():
    samples = urnproof.neutrality([[6, 5], [3, 2, 1]])
    assert [(sample.name, sample.n) for sample in samples] == [("sample 1", 11), ("sample 2", 6)]


@pytest.mark.parametrize(
    ("function", "arguments", "options", "cause"),
    [
        ("law", ("K", 3, "hoppe"), {}, "expected a process"),
        ("law", (None, "hoppe", 2), {}, "expected a formula"),
        ("law", ("K", "hoppe", 2), {"given": ["K = 1"]}, "in given"),
        ("law", ("K", "hoppe", 2), {"at": ["theta=1"]}, "expected a mapping"),
        ("law", ("K", "hoppe", 2), {"at": {"theta": float("nan")}}, "expected a number"),
        ("law", ("K", "hoppe", True), {}, "expected a number"),
        ("evaluate", (THETA + 1,), {}, "as text"),
        ("check", (sympy.Eq(THETA, 1),), {}, "as text"),
        ("check", ("K >= 1", 3), {}, "expected a process"),
        ("check", ("n >= 1",), {"where": THETA > 0}, "where takes text"),
        ("derive", (None,), {}, "expected a formula"),
        ("derive", ("E(K)", {"theta": 1}), {}, "expected a process"),
        ("simulate", ("K", 3, 3), {}, "expected a process"),
        ("maxent", (None, 3), {}, "give a process"),
        ("process", (3,), {}, "expected a process"),
        ("audit", (3,), {}, "no audit"),
    ],
)
def test_an_argument_of_the_wrong_type_is_bad_input(function, arguments, options, cause):
    with pytest.raises(urnproof.InputError, match=cause):
        getattr(urnproof, function)(*arguments, **options)
