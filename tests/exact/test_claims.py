"""What a reader would take for something else is refused, since both routes would misread it."""

import pytest

from urnproof.exact.claims import read_claim, read_process
from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.notation import define


@pytest.mark.parametrize(
    ("statement", "process", "where", "message"),
    [
        ("a(a+2) = 0", "polya(a=[a,b], delta=1)", "", r"write a\*\(a \+ 2\)"),
        ("P(shape = [1,2]) = 0", "hoppe", "", r"write \[2, 1\]"),
        ("P(shape = [2,0]) = 0", "hoppe", "", r"write \[2\]"),
        ("P(partition = [[2],[3,1]]) = 0", "hoppe", "", r"write \[\[1, 3\], \[2\]\]"),
        ("P(X(i) = X(j)) > 0", "hoppe", "1 <= i, j <= n", "1 <= i <= n, 1 <= j <= n"),
        ("exchangeable(partition@2)", "simon", "", "no @"),
        ("lim(E(K), theta, oo) = n", "hoppe(theta=2)", "", "rename the index"),
        ("sum(P(K = k), k, 1, n) = 1", "polya(a=[1,2], delta=k)", "", "rename the index"),
        ("E(sum(Z(0), g, 7, 7)) = 0", "zipf", "", "rename the index"),
        (r"\lim_{n\to\infty} \mathbb{E}(K_n) - \sum_{j=1}^n j = 0", "hoppe", "", "may end here"),
        (r"\lim_{n\to\infty} \sum_{j=1}^n (1/j) - \log n = 0", None, "", "may end here"),
        (
            r"\mathbb{P}(K_n = 1) = (n-1)! \\ \frac{\theta}{\theta^{[n]}}",
            "hoppe",
            "",
            "at the break",
        ),
        (r"(-1)^{[n/2]} = 1", None, "", "may round"),
        ("E(K) > 0", "hoppe(theta=-1)", "", "theta is outside its domain at -1: it must be >= 0"),
        ("E(K) > 0", "polya(a=[1,-2])", "", "a is outside its domain at -2"),
        ("E(K) > ln(n)", "hoppe", "", "Did you mean log"),
        ("E(Z_1) > 0", "hoppe", "", r"Did you mean Z\(1\)"),
        ("E[K] > 0", "hoppe", "", "round brackets"),
        ("P(K = 2, Z(1) = 1) > 0", "hoppe", "", "join events with 'and'"),
        ("E(K) ~ log(n)", "hoppe", "", "as a limit"),
        ("sum(j, (j, 0, n)) > 0", None, "", r"sum\(f, j, a, b\)"),
    ],
)
def test_it_is_refused_with_the_way_to_write_it(statement, process, where, message):
    with pytest.raises(InputError, match=message):
        read_claim(statement, process, where)


@pytest.mark.parametrize("where", ["1 <= i, j <= n, j >= 0", "i >= 1, j <= n", "1 <= i, i <= j"])
def test_bounds_that_have_one_reading_are_taken(where):
    assert read_claim("i + j > 0", None, where).domain.integers >= {"i", "j"}


@pytest.mark.parametrize(
    ("definition", "statement", "message"),
    [
        ("p(k) = P(K = k)", "p(K) = 1", "would be averaged over"),
        ("M(theta) = E(K)", "M(2) = M(1)", "theta is not in its body"),
        ("theta = 2", "E(K) > theta", "also a symbolic parameter"),
        ("n = 5", "E(K) > 0", "cannot be defined"),
        ("H = harmonic(n)", "H(n+1) > H", "ambiguous"),
    ],
)
def test_a_definition_that_would_be_misread_is_refused(definition, statement, message):
    with pytest.raises(InputError, match=message):
        read_claim(statement, "hoppe", "", define(definition))


def test_definitions_see_the_weights_of_an_urn_and_leave_a_rules_own_names():
    known = define(["A = a(1) + a(2)", "k = 5", "theta = 2", "C(x) = Cov(x, K)"])
    assert evaluate(read_claim("A", "polya(a=[3,4], delta=1)", "", known).formula) == 7
    assert read_process("rule(join=m, new=k)", known) == read_process("rule(join=m, new=k)")
    assert read_process("pitman_yor(theta)", known) == read_process("pitman_yor(theta=2)")
    assert str(read_claim("C(Z(1))", "simon", "", known).formula) == "Cov(Z(1), K)"


def test_a_parameter_called_w_is_not_the_number_of_colours():
    assert read_claim("W + B > 0", "polya(a=[W,B], delta=1)").formula.free == {"W", "B"}


def test_the_number_of_colours_is_that_of_the_nearest_process():
    inner = read_claim("under(polya(a=[1,1,1], delta=1), W) = W", "polya(a=[1,1], delta=1)")
    assert str(inner.formula).endswith(", 3) = 2")


@pytest.mark.parametrize(
    ("statement", "bound"),
    [("E(K@(n-1)) <= n", "g >= 1"), ("under(hoppe, P(sizes)) >= 0", "g >= n")],
)
def test_the_domain_leaves_a_label_for_each_draw(statement, bound):
    assert bound in map(str, read_claim(statement, "zipf").domain.conditions)
