import pickle

import pytest

from urnproof.exact.claims import read_claim, read_process, require_statement
from urnproof.exact.describe import domain_text, rule_text
from urnproof.exact.errors import InputError
from urnproof.exact.formula import num


@pytest.mark.parametrize(
    ("process", "domain"),
    [
        ("hoppe", "n >= 1, θ > 0; integer n; real θ"),
        ("hoppe(theta=2*c)", "n >= 1, 2*c > 0; integer n; real c"),
        ("simon", "n >= 1, u > 0, u < 1; integer n; real u"),
        ("zipf(u=1/2)", "n >= 1, g >= n; integer n, g"),
        ("pitman_yor", "n >= 1, α >= 0, α < 1, θ > -α; integer n; real α, θ"),
        ("polya(W=2)", "n >= 1, a_1 > 0, a_2 > 0, δ >= 0; integer n; real a_1, a_2, δ"),
        ("polya(a=[1,2], delta=-1)", "n >= 1, n <= 1 + 2; integer n"),
    ],
)
def test_a_parameter_left_out_stays_symbolic_on_its_domain(process, domain):
    assert domain_text(read_claim("E(K) >= 1", process).domain) == domain


def test_other_names_and_argument_styles_give_the_same_process():
    spellings = ["hoppe(theta=2)", "ewens(2)", "crp(θ = 2)"]
    assert {read_process(s) for s in spellings} == {read_process("hoppe").at({"theta": num(2)})}


@pytest.mark.parametrize("process", ["hoppe(0)", "simon(0)", "simon(1)", "pitman_yor(0, 0)"])
def test_a_number_may_be_an_end_point(process):
    assert read_process(process).parameters == ()


@pytest.mark.parametrize(
    ("process", "cause"),
    [
        ("hope", "Did you mean hoppe"),
        ("hoppe(thetta=1)", "Did you mean theta"),
        ("hoppe(-1)", "outside its domain"),
        ("hoppe(1/0)", "no exact value"),
        ("hoppe(1, theta=2)", "twice"),
        ("hoppe(theta=n)", "cannot depend on n"),
        ("hoppe(theta=K)", "must be a number"),
        ("simon(u=1.5)", "outside its domain"),
        ("pitman_yor(1/2, -1)", "outside its domain"),
        ("zipf(g=5/2)", "must be an integer"),
        ("polya", "needs a="),
        ("polya(W=3, a=[1,2])", "list of W = 3"),
        ("polya(W=10^9, a=1, delta=-1)", "at most"),
        ("urn(start=[1,0], add=[[1,0]])", "W by W"),
        ("urn(start=[-1,2], add=[[1,0],[0,1]])", "outside its domain"),
        ("rule(join=m)", "needs both"),
        ("rule(join=1, new=m)", "belongs in join"),
    ],
)
def test_a_bad_process_is_refused_with_its_cause(process, cause):
    with pytest.raises(InputError, match=cause):
        read_process(process)


@pytest.mark.parametrize(
    ("process", "words"),
    [
        ("hoppe", "size m with probability m/(n + θ), founds one with θ/(n + θ)"),
        ("rule(join=2*m, new=2*theta)", "probability m/(n + θ), founds one with θ/(n + θ)"),
        ("simon", "probability m*(1 - u)/n, founds one with u"),
        ("pitman_yor", "(m - α)/(n + θ), founds one with (k*α + θ)/(n + θ)"),
        ("rule(join=1/m, new=1)", "weight 1/m, founds one with weight 1"),
        ("rule(join=sqrt(2)*m, new=1)", "weight sqrt(2)*m"),
        ("zipf", "an unused label from 1..g"),
        ("polya(a=[1,2], delta=3)", "starts with [1, 2] balls"),
        ("urn([1,0], [[0,1],[1,0]])", "adds row c of [[0, 1], [1, 0]]"),
        ("cluster_removal", "removes a uniformly chosen block"),
    ],
)
def test_the_rule_is_spelled_out(process, words):
    assert words in rule_text(read_process(process))


@pytest.mark.parametrize(
    ("statement", "where", "integers"),
    [
        ("x + i + t > 0", "x > 0, i > 0, t > 0", {"i", "t"}),
        ("rf(x, r) > 0", "x > 0, r > 0", {"r"}),
        ("sum(j, j, 1, b + 1) > 0", "b > 0", {"b"}),
        ("x + t > 0", "integer(x), real(t)", {"x"}),
    ],
)
def test_indices_and_counts_are_integers_unless_declared(statement, where, integers):
    assert read_claim(statement, None, where).domain.integers == integers


def test_the_domain_in_force_reads_back_as_itself():
    claim = read_claim("E(Z(r)) <= c*n", "zipf", "1 <= r <= n, c > 2")
    assert read_claim(claim.statement, "zipf", str(claim.domain)) == claim
    assert pickle.loads(pickle.dumps(claim)) == claim


def test_labels_must_last_until_the_latest_draw():
    assert "g >= n + 1" in str(read_claim("E(K@(n+1)) >= 1", "zipf").domain)


def test_a_second_process_brings_its_own_domain():
    assert "u < 1" in str(read_claim("E(K) = under(simon, E(K))", "hoppe").domain)


@pytest.mark.parametrize(
    ("statement", "process", "where", "cause"),
    [
        ("E(K) = thetta", "hoppe", "", "unknown name thetta. Did you mean theta"),
        ("E(Z(i)) = 1", "hoppe", "", "unknown name i. Give its range"),
        ("E(K) = 1", None, "", "needs a process"),
        ("E(balls(1)) = 1", "hoppe", "", "needs an urn"),
        ("E(K) = 1", "hoppe", "K > 1", "where takes conditions"),
        ("E(K) = 1", "hoppe", "n >", "in where, column 4"),
        ("E(K) = 1", "hoppe", "real(n)", "cannot be real"),
        ("E(K)", "hoppe", "", "not a claim"),
    ],
)
def test_a_bad_claim_is_refused_with_its_cause(statement, process, where, cause):
    with pytest.raises(InputError, match=cause):
        require_statement(read_claim(statement, process, where))


def test_a_parameter_with_a_value_stands_for_that_value():
    claim = read_claim("E(K) = theta + sum(theta, theta, 1, n)", "hoppe(theta=2)", "real(theta)")
    assert str(claim.formula) == "E(K) = 2 + sum(theta, theta, 1, n)"
    assert claim.domain.names == ("n",)
