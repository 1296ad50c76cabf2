"""A repair finds what was meant, says something, and comes with its own verdict."""

import pytest

from urnproof.exact.claims import read_claim
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import N, name
from urnproof.exact.parse import parse
from urnproof.proofs import repair
from urnproof.proofs.check import check_claim
from urnproof.proofs.repair_edits import edits, shifted
from urnproof.proofs.verdict import Verdict

YULE = "rho*Beta(i, rho + 1)"
# A template, what stands in its gap and what should, the process, the domain, and the edit's words.
SLIPS = {
    "lecture 17": (
        "P(K = k) = stirling1(n,k)*{}/rf(theta,n)",
        ("theta", "theta^k"),
        ("hoppe", "1 <= k <= n"),
        "theta^k for theta",
    ),
    "lecture Stirling": (
        "stirling1(n+1,k) = {} + n*stirling1(n,k)",
        ("stirling1(k,n-1)", "stirling1(n,k-1)"),
        (None, "1 <= k <= n"),
        "stirling1(n, k - 1) for stirling1(k, n - 1)",
    ),
    "lecture E Z_i": (
        "E(Z(i)) = theta*rf(theta, {})/(n - i)!/(i*rf(theta, n)/n!)",
        ("n - 1", "n - i"),
        ("hoppe", "1 <= i <= n"),
        "n - i for n - 1",
    ),
    "K added to a logarithm": (
        "P(sequence) = exp({})*prod((N(j) - 1)!, j, 1, K)/rf(theta, n)",
        ("K + log(theta)", "K*log(theta)"),
        ("hoppe", ""),
        "K*log(theta) for K + log(theta)",
    ),
    "a label for a count": (
        "P(X(n+1) = j | sequence) = if(j <= K, {}, if(j = K + 1, theta, 0))/(n + theta)",
        ("j", "N(j)"),
        ("hoppe", "j >= 1"),
        None,
    ),
    "a moment loses a factor": (
        f"sum(i^2*{YULE}, i, 1, oo) = {{}}/((rho - 1)*(rho - 2))",
        ("rho", "rho^2"),
        (None, "rho > 2"),
        "rho^2 for rho",
    ),
    "theta for alpha": (
        "E(K@(n+1) | shape) = K + (theta + K*{})/(theta + n)",
        ("theta", "alpha"),
        ("pitman_yor", ""),
        "K*alpha for K*theta",
    ),
    "off by one": (
        "E(K) = sum(theta/(theta + j), j, 0, {})",
        ("n", "n - 1"),
        ("hoppe", ""),
        "n - 1 for n",
    ),
    "a sign": ("(x - 1)^2 = x^2 {} 2*x + 1", ("+", "-"), (None, "real(x)"), None),
    "falling for rising": (
        "prod(x + j, j, 0, n - 1) = {}(x, n)",
        ("ff", "rf"),
        (None, "x > 0"),
        "rf(x, n) for ff(x, n)",
    ),
    "a term loses a factor": (
        "stirling2(n + 1, k) = {}stirling2(n, k) + stirling2(n, k - 1)",
        ("", "k*"),
        (None, "1 <= k <= n"),
        "a factor k in stirling2(n, k)",
    ),
    "a constant factor": (
        "sum(j^2, j, 1, n) = n*(n + 1)*(2*n + 1){}",
        ("", "/6"),
        (None, ""),
        "a factor 1/6",
    ),
    "a parameter with a value": ("E(K) = 1 + {}*u", ("n", "(n - 1)"), ("simon(u=1/3)", ""), None),
    "a link of a chain": ("n*(n + 1) = n^2 + n = (n + 1)^2 - n {} 1", ("+", "-"), (None, ""), None),
    "a strict inequality": ("E(K) {} n", ("<", "<="), ("simon", ""), "<= for <"),
}


def correction(statement, process=None, where=""):
    verdict = check_claim(read_claim(statement, process, where))
    assert verdict.verdict == "refuted"
    return verdict.correction


@pytest.mark.parametrize(("template", "gaps", "setting", "words"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone(template, gaps, setting, words):
    wrong, right = map(template.format, gaps)
    found = correction(wrong, *setting)
    assert found.claim == read_claim(right, *setting)
    assert found.verdict in ("proved", "checked") and found.edit == (words or found.edit)
    assert found.verdict == "checked" or found.theorem.claim == found.claim


@pytest.mark.parametrize(
    ("statement", "process", "where", "condition"),
    [
        (f"sum(i*{YULE}, i, 1, oo) = rho/(rho - 1)", None, "rho > 0", "rho > 1"),
        ("E(K) = (rf(theta+alpha,n)/rf(theta+1,n-1) - theta)/alpha", "pitman_yor", "", "alpha > 0"),
        ("binomial(n, k)/(n - k) = binomial(n, k + 1)*(k + 1)/(n - k)^2", None, "0<=k<=n", "k < n"),
    ],
)
def test_a_failure_at_a_boundary_narrows_the_domain(statement, process, where, condition):
    found = correction(statement, process, where)
    assert (found.verdict, found.edit) == ("proved", condition)
    assert found.claim.statement == parse(statement)
    assert parse(condition) in found.claim.domain.conditions


def test_a_conditional_mean_given_for_the_mean_gets_the_derived_form():
    found = correction("E(Z(1)) = n*stirling1(n - 1, 5)/stirling1(n, 6)", "hoppe", "n >= 6")
    assert (found.verdict, found.edit) == ("proved", "the derived form")
    assert evaluate(found.claim.formula.args[1], {"n": 10, "theta": 5}) * 7 == 25


@pytest.mark.parametrize(
    ("statement", "process", "where"),
    [
        ("stirling2(n, k) = stirling2(n + 1, k)", None, "1 <= k <= n"),
        ("x + y = y - x", None, "x > 0, y > 0"),
        ("E(largest) = E(largest) + 1", "simon(u=1/2)", ""),
        ("2*stirling2(n, 3) = stirling2(n, 3) - stirling2(n, 3)", None, ""),
        ("2^n = n^2 + n + 7", None, ""),
        ("n^2 = 3*n - 2", None, ""),
        ("3^x = 1 + 17*x^5", None, "x >= 0"),
        ("exchangeable", "hoppe", ""),
    ],
)
def test_no_tautology_is_offered_nor_a_corner_that_happens_to_fit(statement, process, where):
    assert correction(statement, process, where) is None


def test_nothing_is_offered_without_a_verdict_of_its_own(monkeypatch):
    monkeypatch.setattr(repair, "check_claim", lambda claim, **_: Verdict("undecided", claim))
    assert correction("(x - 1)^2 = x^2 + 2*x + 1", where="real(x)") is None


def test_the_budget_of_steps_ends_the_edits(monkeypatch):
    monkeypatch.setattr(repair, "STEPS", 100)
    assert correction("Var(K) = (n - 1)*u", "simon").edit == "the derived form"


def test_an_edit_keeps_to_the_names_in_scope():
    formula = parse("x*sum(j/(x + j), j, 1, n)")
    found = [edit.formula for edit in edits(formula, [N], [name("x")])]
    assert len(found) > 100 and formula not in found
    assert set().union(*(edited.free for edited in found)) == {"n", "x"}


@pytest.mark.parametrize(
    ("formula", "step", "result"),
    [("n - 1", 1, "n"), ("x - (i - 1)", -1, "x - i"), ("1 - u", 1, "2 - u"), ("0", -1, "-1")],
)
def test_a_shift_joins_the_number_that_is_there(formula, step, result):
    assert shifted(parse(formula), step) == parse(result)
