"""From a claim to its verdict: witnesses, the cross-check, and the library's known traps."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest

import urnproof
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InternalError
from urnproof.exact.evaluate import evaluate, holds
from urnproof.proofs import check as checking
from urnproof.proofs.search import prove

YULE = "rho*Beta(i, rho+1)"


def witness(statement, process=None, where=""):
    found = urnproof.check(statement, process, where=where, repair=False)
    assert found.verdict == "refuted"
    return found.witness


def test_a_claim_that_first_fails_late_is_refuted_there():
    found = witness("E(K) = 1 + (n-1)*u + binomial(n, 30)/10^9", "simon")
    assert found.at["n"] == 30
    assert found.right - found.left == Fraction(1, 10**9)


def test_a_whole_law_that_first_fails_late_is_refuted_there():
    law = "theta^K*prod((N(j)-1)!, j, 1, K)/rf(theta,n)"
    assert witness(f"P(partition) = {law} + floor(n/40)", "hoppe").at["n"] == 40


@pytest.mark.parametrize(
    ("statement", "process", "n"),
    [
        ("N(1) < 45", "polya(W=6, a=1, delta=1)", 45),
        ("E(Z(1) | K) = n*stirling1(n-1,K-1)/stirling1(n,K) + binomial(n, 27)", "hoppe(1)", 27),
    ],
)
def test_a_claim_about_every_outcome_that_first_fails_late_is_refuted_there(statement, process, n):
    found = witness(statement, process)
    assert (found.at["n"], found.outcomes) == (n, ((1,) * n,))


def test_a_claim_that_fails_at_one_parameter_value_is_refuted_there():
    found = witness("E(K) = (1 + (n-1)*u)*(41*u-17)/(41*u-17)", "simon")
    assert (found.reason, found.at) == ("undefined", {"n": 1, "u": Fraction(17, 41)})


@pytest.mark.parametrize(
    ("statement", "where", "at"),
    [
        ("log(1+x) < x", "x > -1", {"x": 0}),
        ("harmonic(n) >= log(n) + 3/5", "", {"n": 22}),
        ("log(n) <= n/1000 + 5", "", {"n": 178}),
    ],
)
def test_a_bound_on_a_log_that_is_too_tight_is_refuted(statement, where, at):
    assert witness(statement, where=where).at == at


def test_a_pole_at_an_irrational_value_is_found_at_an_outcome_that_can_occur():
    found = witness("(c^2-2)^(1-K)*(c^2-2)^(K-1) = 1", "rule(join=m, new=c)", "c > 0")
    assert (found.reason, found.at["n"], str(found.at["c"])) == ("undefined", 2, "sqrt(2)")


def test_not_every_sample_of_a_real_name_is_whole():
    assert witness("floor(x) = x", where="x > 5/2").at == {"x": Fraction(7, 2)}


def test_a_limit_that_turns_on_the_sign_of_a_constant_takes_the_true_sign():
    assert witness("lim(n^(harmonic(300) - 6), n, oo) = 0").reason == "divergent"
    assert urnproof.evaluate("lim(n^(harmonic(300) - 7), n, oo)") == 0


def test_a_sum_is_refuted_where_it_diverges():
    found = witness(f"sum(i*{YULE}, i, 1, oo) = rho/(rho-1)", where="rho > 0, rho != 1")
    assert (found.reason, found.at) == ("divergent", {"rho": Fraction(1, 2)})


@pytest.mark.parametrize(
    ("statement", "process", "where"),
    [
        ("(1/k)*E(K | K = k) = 1", "hoppe", "0 <= k <= n"),  # no claim is made at k = 0
        ("lim((1-1/n)^(n^2), n, oo) = 0", None, ""),
        ("lim(0.999999^n, n, oo) = 0", None, ""),
        ("sum(E(Z(i)), i, 1, n)*harmonic(n) >= E(K)", "hoppe(1)", "i = 1"),
        ("K >= if(n < 40, 1, 2)", "rule(join=if(n = 30, 0, m), new=1)", ""),  # draw 31 is new
        ("lim(E(K)/n^(harmonic(300)/7), n, oo) = oo", "simon(1/2)", ""),
        ("lim(n^(exp(1) - 2.718281828459), n, oo) = oo", None, ""),
        ("lim(n^(digamma(1) - digamma(1/2) - 2*log(2)), n, oo) = 1", None, ""),
        ("rf(0, sqrt(2)^2) = 0", None, ""),
        ("sum(E(K)*max(log(m), 1), j, 1, m) < 2^(n+m)", "simon(1/2)", "m >= 0, n >= 200000"),
        # At c = sqrt(2) the outcomes that have a pole cannot occur.
        ("(c^2-2)^(1-K)*(c^2-2)^(K-1) = 1", "rule(join=m, new=(c^2-2)^2)", "c > 0"),
    ],
)
def test_a_true_claim_is_not_refuted(statement, process, where):
    assert urnproof.check(statement, process, where=where).verdict != "refuted"


def test_a_failure_of_exchangeability_is_claimed_on_all_of_a_stated_range():
    verdicts = [
        urnproof.check("not exchangeable", "zipf", where=w) for w in ("", "g >= 3", "g >= 1")
    ]
    assert [found.verdict == "proved" for found in verdicts] == [True, True, False]


def test_an_irrational_limit_is_given_in_decimal():
    found = witness("lim(E(K)/sqrt(n), n, oo) = 1", "pitman_yor(1/2, 0)")
    assert float(found.left) == pytest.approx(2 / math.sqrt(math.pi))


def test_with_no_steps_left_the_verdict_is_checked(monkeypatch):
    monkeypatch.setattr(checking, "BUDGET", 20)
    found = urnproof.check("E(K) = 1 + (n-1)*u", "simon")
    assert (found.verdict, found.reason) == ("checked", "the search used up its budget of steps")


def test_a_proof_that_enumeration_contradicts_is_an_error_and_no_verdict(monkeypatch):
    proof, false = prove(read_claim("E(K) <= n", "simon")), read_claim("E(K) < n", "simon")
    wrong = replace(proof, theorem=replace(proof.theorem, claim=false))
    monkeypatch.setattr(checking, "prove", lambda *_: wrong)
    with pytest.raises(InternalError, match="contradicts"):
        checking.check_claim(false)


# SymPy 1.14 gets each of these wrong, with no warning.
TRAPS = [
    ("lim(n*r*Gamma(n)*Gamma(r+1)/Gamma(n+r+1), n, oo) = 0", "r > 0", "proved"),
    ("lim(n*r*Gamma(n)*Gamma(r+1)/Gamma(n+r+1), n, oo) = oo", "r > 0", "refuted"),
    (f"sum(i*{YULE}, i, 1, oo) = oo", "rho = 1/2", "proved"),
    (f"sum(i*{YULE}, i, 1, oo) = -1", "rho = 1/2", "refuted"),
    (f"sum((i-3)^2*{YULE}, i, 1, oo) = oo", "rho = 3/2", "proved"),
    (f"sum((i-3)^2*{YULE}, i, 1, oo) = -18", "rho = 3/2", "refuted"),
    ("sum(1 + 1/(j+1), j, 0, n-1) = n + harmonic(n)", "", "proved"),
    ("sum(1 + 1/(j+1), j, 0, n-1) = 0", "", "refuted"),
    ("sum((-1)^j*binomial(m,j), j, 0, m) = if(m = 0, 1, 0)", "m >= 0", "proved"),
    ("sum((-1)^j*binomial(m,j), j, 0, m) = 0", "m >= 0", "refuted"),
    ("binomial(m+k-1,k) = binomial(m+k-1,m-1)", "m >= 1, k >= 0", "proved"),
    ("binomial(m+k-1,k) = binomial(m+k-1,m-1)", "m >= 0, k >= 0", "refuted"),
    ("sum(1/((j-3)*(j-4)), j, 0, 1000) = -1/4 - 1/997", "", "refuted"),
    ("(t-1)/(t-1) = 1", "t > 0, real(t)", "refuted"),
    ("j/k = 0", "j = 0, k = 0", "refuted"),
    ("sum(j, j, 5, 2) = 0", "", "proved"),
    ("sum(j, j, 5, 2) = -7", "", "refuted"),
    ("Beta(n+1, r+1)/Beta(n, r+1) = n/(n+r+1)", "r > 0", "proved"),
]


@pytest.mark.parametrize(("statement", "where", "verdict"), TRAPS)
def test_what_sympy_gets_wrong_gets_the_right_verdict(statement, where, verdict):
    assert urnproof.check(statement, where=where, repair=False).verdict == verdict


@pytest.mark.parametrize(
    ("quantity", "process", "where"),
    [
        ("Var(K)", "pitman_yor", ""),
        ("E(Z(2))", "simon", ""),
        ("P(N(1) = m)", "simon", "1 <= m <= n"),
        ("Var(N(1))", "polya(a=[5,7], delta=-1)", ""),
        ("Cov(N(1)@m, N(1))", "polya(W=2, a=a)", "1 <= m <= n"),
        ("E(K)", "rule(join=m, new=c*n^2)", "c > 0"),
    ],
)
def test_derived_cases_cover_the_domain_once_and_equal_enumeration(quantity, process, where):
    cases = urnproof.derive(quantity, process, where=where).cases
    values = {"theta": 2, "u": Fraction(1, 2), "a": 3, "delta": 2, "c": 5, "m": 3, "n": 9}
    for alpha in (0, Fraction(1, 3)):
        names = read_claim(quantity, process, where).domain.names
        at = {word: {**values, "alpha": alpha}[word] for word in names}
        (case,) = [case for case in cases if inside(case.where, at)]
        rest = {word: x for word, x in at.items() if word != "n"}
        assert evaluate(case.formula, at) == urnproof.evaluate(quantity, process, 9, at=rest)


def inside(where, point):
    return all(holds(c, point) for c in read_claim("0", None, where).domain.conditions)


def test_with_no_closed_form_derive_says_so_and_gives_the_recurrence():
    found = urnproof.derive("E(N(j))", "hoppe", where="j >= 1")
    assert (found.verdict, found.cases) == ("undecided", ())
    assert urnproof.check(str(found.recurrence), "hoppe", where="j >= 1").verdict == "proved"


@pytest.mark.parametrize(
    ("quantity", "process", "truth"),
    [
        ("P(K = 2 | K)", "simon", "if(K = 2, 1, 0)"),
        ("E(K | N(1))", "polya(a=[1,1], delta=1)", "if(0 < N(1) < n, 2, 1)"),
        ("E(min(K, 30) | K)", "simon", "min(K, 30)"),
    ],
)
def test_a_case_on_the_count_that_is_given_goes_in_the_formula(quantity, process, truth):
    (case,) = urnproof.derive(quantity, process).cases
    assert urnproof.check(f"{case.formula} = {truth}", process).verdict == "proved"


def test_a_case_is_taken_only_on_what_has_a_value():
    cases = urnproof.derive("sum(max(log(n-30), 1), j, 31, n)").cases
    assert [str(case.formula) for case in cases if inside(case.where, {"n": 7})] == ["0"]


def test_a_case_with_no_rational_point_is_given():
    cases = urnproof.derive("sum(if(x^2 = 2, 1, 0), j, 1, n)", where="real(x)").cases
    assert [str(case.formula) for case in cases] == ["0", "n"]


def test_a_fraction_of_a_parameter_is_written_over_one_line():
    (case,) = urnproof.derive("P(K = 1)", "rule(join=3*m, new=c)", where="c > 0").cases
    assert "rf((c + 3)/3, n - 1)" in str(case.formula)
