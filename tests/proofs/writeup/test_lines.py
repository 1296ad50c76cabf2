"""Tidying and breaking lines keep a formula's value."""

import re
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import call, name, num
from urnproof.exact.notation import read
from urnproof.exact.parse import parse
from urnproof.proofs.writeup.document import Math, quoted
from urnproof.proofs.writeup.domains import chained, plain
from urnproof.proofs.writeup.lines import broken, one_line, width
from urnproof.proofs.writeup.neat import additive_terms, flattened, neat, unstacked

POINT = {"n": 3, "k": 1, "x": Fraction(5, 7)}
COUNTS = st.sampled_from([parse(x) for x in ("0", "1", "2", "n", "n - 1 - 1", "k + 1")])
FORMULAS = st.recursive(
    st.sampled_from([*map(name, POINT), *map(num, (0, 1, 2, -1, Fraction(1, 2)))]),
    lambda parts: st.one_of(
        st.builds(call, st.sampled_from("+*/"), parts, parts),
        st.builds(call, st.sampled_from("+*"), parts, parts, parts),
        st.builds(call, st.just("neg"), parts),
        st.builds(call, st.sampled_from(["^", "rf", "ff", "binomial"]), parts, COUNTS),
        st.builds(
            call, st.sampled_from(["sum", "prod"]), parts, st.just(name("k")), COUNTS, COUNTS
        ),
    ),
    max_leaves=14,
)


def value(formula):
    try:
        return evaluate(formula, POINT)
    except (Undefined, Unevaluated, InputError):
        assume(False)


@given(FORMULAS)
def test_tidying_keeps_the_value(formula):
    wanted = value(formula)
    assert evaluate(neat(formula), POINT) == wanted
    assert evaluate(unstacked(formula), POINT) == wanted
    assert evaluate(flattened(formula), POINT) == wanted
    assert sum(evaluate(term, POINT) for term in additive_terms(formula)) == wanted


@given(FORMULAS, st.integers(6, 20))
def test_broken_lines_read_back_with_the_same_value(formula, room):
    wanted = value(formula)
    source = " ".join(broken(Math((formula,)), room).lines).replace(r"\qquad{}", "")
    assert evaluate(read(f"${source}$"), POINT) == wanted


LONG = " + ".join(f"{j}*x^{j}" for j in range(2, 30))


@pytest.mark.parametrize(
    "formula",
    [
        LONG,
        f"({LONG})/(n + 1)",
        f"n/({LONG})",
        f"n*({LONG})*k",
        f"-log({LONG})",
        f"sum({LONG}, x, 1, n)",
    ],
    ids=["sum", "numerator", "denominator", "bracket", "function", "summand"],
)
def test_a_long_formula_is_broken_to_fit(formula):
    found = broken(quoted(parse(f"k = {formula}")), 30)
    assert len(found.lines) > 2
    assert max(map(width, found.lines)) <= found.room


def test_a_long_number_keeps_every_digit():
    number = Fraction(3**400, 2**700)
    lines = broken(Math((num(number),)), 30).lines
    assert max(map(width, lines)) <= 30
    assert re.sub(r"[^\d/]", "", "".join(lines)) == str(number)


def test_a_decimal_that_was_typed_stays_a_decimal():
    assert one_line(Math((parse("0.025*x"),), decimals=True)) == r"0.025\,x"


def test_conditions_are_turned_the_way_that_a_reader_writes_them():
    raw = map(parse, ["k - 2 >= 0", "-(k - n + 1) >= 0", "u > 0", "u < 1"])
    found = chained(plain(condition, {"n", "k"}) for condition in raw)
    assert list(map(str, found)) == ["2 <= k < n", "0 < u < 1"]
    assert str(plain(parse("x + 1 <= n"), {"n"})) == "x + 1 <= n"
