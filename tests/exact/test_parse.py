from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import RELATIONS, Expr, N, call, name, num, substitute
from urnproof.exact.parse import Definition, parse, parse_list
from urnproof.exact.text import text


@pytest.mark.parametrize(
    ("source", "meant"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("2^n!", "2^(n!)"),
        ("2^-n", "2^(-n)"),
        ("2^-n*3", "(2^(-n))*3"),
        ("a/-b*c", "(a/(-b))*c"),
        ("u(1-u)", "u*(1 - u)"),
        ("u(1-u)^2", "u*((1 - u)^2)"),
        ("2n", "2*n"),
        ("a/b/c", "(a/b)/c"),
        ("a/b*c", "(a/b)*c"),
        ("-n!", "-(n!)"),
        ("K@(n+1)^2", "(K@(n+1))^2"),
        ("1 <= i <= n", "1 <= i and i <= n"),
        ("not a = 1 and b = 1 or c = 1", "((not (a = 1)) and (b = 1)) or (c = 1)"),
        ("θ·Γ(α) ≤ ∞", "theta*Gamma(alpha) <= oo"),
        ("x**2 == y", "x^2 = y"),
        ("gamma(1+beta)", "gamma*(1 + beta)"),
        ("n! = 6", "factorial(n) = 6"),
    ],
)
def test_operators_bind_as_documented(source, meant):
    assert parse(source) == parse(meant)


@pytest.mark.parametrize(
    ("source", "value"),
    [("-2^2", -4), ("2^3^2", 512), ("2^3!", 64), ("8/4/2", 1), ("8-4-2", 2), ("2^-1*4", 2)],
)
def test_precedence_gives_the_school_answer(source, value):
    assert evaluate(parse(source)) == value


@pytest.mark.parametrize("source", ["0.3", ".5", "12.345", "1e-3", "2.5E2", "007"])
def test_decimals_are_exact(source):
    assert parse(source) == num(Fraction(source))


def test_integers_past_pythons_digit_limit_are_read_and_printed():
    assert parse("1" + "0" * 5000) == num(10**5000)
    assert text(num(10**5000)) == "1" + "0" * 5000


@pytest.mark.parametrize(
    ("source", "column", "cause"),
    [
        ("n!=3", 2, "ambiguous"),
        ("n!!", 2, "ambiguous"),
        ("a/2n", 4, "ambiguous"),
        ("a/b(c)", 4, "ambiguous"),
        ("1 + * 2", 5, "expected a number"),
        ("(1 + 2", 7, "expected '\\)'"),
        ("a b", 3, "operator missing"),
        ("", 1, "found the end"),
        ("1 $ 2", 3, "unexpected character"),
        ("rf(x)", 1, "takes 2"),
        ("1 + binomal(n, k)", 5, "Did you mean binomial"),
        ("E(K = 1)", 1, "needs a number"),
        ("shape + 1", 7, "not an outcome"),
        ("n@2", 2, "must follow a statistic"),
        ("sum(j, 2, 1, n)", 1, "must be a name"),
        ("__import__('os')", 1, "unexpected character"),
    ],
)
def test_a_refusal_names_its_cause_and_points_at_its_column(source, column, cause):
    with pytest.raises(InputError, match=f"column {column}: .*{cause}") as caught:
        parse(source)
    assert str(caught.value).splitlines()[-1].index("^") == 1 + column


@pytest.mark.parametrize(
    "source",
    ["(" * 10_000 + "1" + ")" * 10_000, "-" * 5000 + "1", "1" + "/2" * 500, "1e99999", "1" * 10**6],
    ids=["brackets", "signs", "quotients", "exponent", "length"],
)
def test_oversized_formulas_are_refused(source):
    with pytest.raises(LimitError):
        parse(source)


def test_definitions_that_double_at_each_step_are_refused():
    definitions = {"f": Definition(("x",), parse("x + x"))}
    with pytest.raises(LimitError):
        parse("f(" * 40 + "1" + ")" * 40, definitions)


def test_a_definition_does_not_capture_its_argument():
    definitions = {"f": Definition(("x",), parse("sum(x*j, j, 1, 3)"))}
    assert evaluate(parse("sum(f(j), j, 1, 2)", definitions)) == (1 + 2) * (1 + 2 + 3)


def test_substitution_is_simultaneous_and_spares_bound_names():
    swapped = substitute(parse("x - y + sum(x, x, 1, x)"), {"x": name("y"), "y": name("x")})
    assert swapped == parse("y - x + sum(x, x, 1, y)")


def test_a_list_splits_only_at_outer_commas():
    assert parse_list("rf(x, 2) > 0, i = 1") == [parse("rf(x, 2) > 0"), parse("i = 1")]
    assert parse_list("  ") == []


def _conditions(numbers):
    relations = st.builds(call, st.sampled_from(RELATIONS), numbers, numbers)
    joined = st.builds(call, st.sampled_from(["and", "or"]), relations, relations)
    either = relations | joined
    return either | st.builds(call, st.sampled_from(["and", "or"]), either, st.builds(_not, either))


def _not(condition):
    return call("not", condition)


def _grown(x):
    ops, j = st.sampled_from, st.just(name("j"))
    return st.one_of(
        st.builds(call, ops(["+", "*", "/", "^"]), x, x),
        st.builds(call, ops(["+", "*", "min"]), x, x, x),
        st.builds(call, ops(["neg", "factorial", "neg", "Gamma", "E", "K", "X"]), x),
        st.builds(call, ops(["rf", "Cov", "Var"]), x, x),
        st.builds(call, ops(["Z", "N"]), x, st.just(N)),
        st.builds(call, ops(["sum", "prod"]), x, j, x, x),
        st.builds(call, st.just("if"), _conditions(x), x, x),
        st.builds(call, st.just("P"), _conditions(x), _conditions(x)),
    )


LEAVES = st.sampled_from([*map(num, (0, 1, 2, 10)), *map(name, ("n", "e", "theta", "a_1"))])
TREES = st.recursive(LEAVES | st.just(Expr("oo")), _grown, max_leaves=12)


@settings(max_examples=120)
@given(TREES)
def test_a_printed_tree_reads_back_as_itself(tree):
    assert parse(text(tree)) == tree


@given(st.fractions(), st.fractions(max_denominator=9), st.sampled_from("+*/"))
def test_signed_and_fractional_constants_keep_their_value_in_print(a, b, op):
    tree = call(op, call("^", a, 2), b or 1) - num(b)
    assert evaluate(parse(text(tree))) == evaluate(tree)


def test_another_time_keeps_the_index_of_one_statistic_and_moves_all_of_a_formula():
    later = N + 1
    assert parse("Z(n)@(n+1)") == call("Z", N, later)
    assert parse("N(K)@(n+1)") == call("N", call("K", later), later)
    assert parse("N(X(n))@(n+1)") == call("N", call("X", N), later)
    assert parse("N(K@n + 1)@(n+1)") == call("N", call("K", N) + 1, later)
    assert parse("(K/n)@(n+1)") == call("K", later) / later
    assert parse(str(call("Z", later, later))) == call("Z", later, later)


@pytest.mark.parametrize(
    "text", ["K(n)", "K(n+m)", "largest(3)", "2^K(n)", "N(1)(n)", "K@2n", "K@2(n)", "x^2n"]
)
def test_what_may_be_a_time_or_a_factor_is_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        parse(text)


def test_a_count_before_a_bracket_that_is_no_time_is_a_product():
    assert parse("K(K-1) + K(1-u)") == parse("K*(K-1) + K*(1-u)")
