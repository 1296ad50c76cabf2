from fractions import Fraction as F

import pytest

from urnproof.enumerate.queries import Enumerator, NotAProbability, NotMade
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError, LimitError, Undefined, Unevaluated
from urnproof.exact.ratio import variables


def setting(text, process, n, effort=1, **values):
    claim = read_claim(text, process, ", ".join(f"{word} >= 0" for word in values))
    symbolic = variables(sorted(set(claim.domain.names) - {"n", *values}))
    return Enumerator(claim.process, effort=effort), claim.formula, {"n": n, **symbolic, **values}


def value(text, process, n, **values):
    enumerator, formula, point = setting(text, process, n, **values)
    return enumerator.value(formula, point)


def failures(text, process, n, **values):
    """How many cases a claim has, and the outcomes at which it is false."""
    enumerator, formula, point = setting(text, process, n, **values)
    cases = list(enumerator.cases(formula, point))
    return len(cases), [outcome for outcome, at in cases if not enumerator.holds(formula, at)]


@pytest.mark.parametrize(
    ("text", "process", "n", "expected"),
    [
        ("P(shape = [1, 1, 1, 1])", "hoppe(theta=1/2)", 4, F(1, 105)),
        ("P(sequence = [1, 1])", "hoppe(theta=2)", 2, F(1, 3)),
        ("P(sequence = [1, 1])", "hoppe(theta=3/2)", 2, F(2, 5)),
        ("P(X(2) = 2 | K@1 = 1)", "hoppe(theta=1)", 2, F(1, 2)),
        ("P(N(1) = 1)", "polya(a=[10^15, 10^15], delta=1)", 2, F(10**15, 2 * 10**15 + 1)),
        ("E(Z(1))", "hoppe(theta=5)", 10, F(25, 7)),
        ("floor(1000*E(Z(1) | K = 6) + 1/2)", "hoppe(theta=5)", 10, 3548),
        ("P(shape = [3, 2])", "pitman_yor(0.3, 1.5)", 5, F(476, 6875)),
        ("E(K)", "pitman_yor(0.3, 1.5)", 5, F(110237, 34375)),
        ("E(K) - harmonic(n)", "pitman_yor(0, 1)", 30, 0),
        ("8!*P(K = 3)", "hoppe(theta=1)", 8, 13132),
        ("26!*P(K = 10)", "hoppe(theta=1)", 26, 196928100451110820242880),
        ("floor(10^9*log(P(K >= 30)/P(K < 30)) + 1/2)", "hoppe(theta=12.345)", 200, 2179443175),
        ("24*P(balls(1) = 2)", "urn(start=[1, 0], add=[[0, 1], [1, 0]])", 4, 11),
        ("Var(K) - (n - 1)*u*(1 - u)", "simon", 6, 0),
        ("Cov(K@3, K) - 2*u*(1 - u)", "simon", 6, 0),
        ("E(K@0) + E(Z(0)) + E(Z(-1)) + E(N(0)) + E(N(7))", "hoppe", 3, 0),
        ("E(Z(0)@0)", "polya(W=100, a=1, delta=2)", 3, 100),
        ("E(Z(0))/g - (g - 1)/(n + g - 1)", "polya(W=g, a=1, delta=1)", 4, 0),
        ("E(E(K@(n + 1) | shape)) - E(K@(n + 1))", "pitman_yor", 4, 0),
        ("E(Var(Z(1) | K)) + Var(E(Z(1) | K)) - Var(Z(1))", "simon", 5, 0),
        ("sum(under(hoppe(theta=j), P(K = 1)), j, 1, 3)", "simon", 2, F(13, 12)),
        ("P(shape = [2, 2])", "cluster_removal(u=1/2)", 4, F(45, 554)),
        ("P(X(1) = 7)", "zipf(u=1/2, g=10^9)", 1, F(1, 10**9)),
        ("E(K)", "rule(join=if(m < 3, 2 - m, -1), new=n - 1 + k)", 2, F(3, 2)),
    ],
)
def test_known_values(text, process, n, expected):
    assert value(text, process, n) == expected


@pytest.mark.parametrize(
    ("text", "process", "cases"),
    [
        ("E(K@(n + 1) | shape) = K + u", "simon", 5),
        ("sum(i*Z(i), i, 1, n) = n", "hoppe", 5),
        ("sum(N(j), j, 1, K) = n", "hoppe", 8),
        ("E(E(Z(1)@(n+2) | shape@(n+1)) | shape) = E(Z(1)@(n+2) | shape)", "pitman_yor", 5),
        ("P(shape) = n!/rf(theta, n)*prod((theta/i)^Z(i)/Z(i)!, i, 1, n)", "hoppe", 5),
        ("P(sequence) = under(hoppe, P(partition))/ff(4, K)", "hoppe_labels(g=4)", 256),
        ("P(shape | K) = n!/stirling1(n, K)/prod(i^Z(i)*Z(i)!, i, 1, n)", "hoppe", 5),
        (
            "P(shape) = theta^K*prod((N(j) - 1)!, j, 1, K)*P(shape)/P(partition)/rf(theta, n)",
            "hoppe",
            15,
        ),
        ("P(X(n + 1) = 2 | sizes) = balls(2)/(a_1 + a_2 + n*delta)", "polya(W=2)", 5),
        ("K@(n + 1) >= K", "simon(u=1/2)", 52),
        ("K = 1", "simon(u=0)", 1),
        ("E(K) = 1 + (n - 1)*u", "simon", 1),
    ],
)
def test_true_claims_hold_in_each_case_of_the_coarsest_outcome(text, process, cases):
    assert failures(text, process, 4) == (cases, [])


def test_a_whole_law_is_also_claimed_where_the_probability_is_zero():
    assert failures("P(shape) = 1", "simon(u=0)", 3) == (
        3,
        [{"shape": (2, 1)}, {"shape": (1,) * 3}],
    )
    assert failures("P(shape | K = k) = 1", "hoppe(theta=1)", 2, k=2) == (2, [{"shape": (2,)}])
    assert failures("P(shape) > 0", "polya(W=2, a=1, delta=1)", 4) == (3, [])


def test_an_outcome_at_another_time_is_named_with_it():
    assert failures("K@(n + 1) = 1", "hoppe", 1) == (2, [{"shape@2": (1, 1)}])


def test_exchangeability_gives_the_simplest_pair_that_breaks_it():
    def broken(kind, process, n):
        enumerator, _, point = setting("K", process, n)
        return enumerator.exchangeable(kind, point)

    assert broken("sequence", "hoppe_labels(g=4)", 4) is None
    assert broken("partition", "pitman_yor", 5) is None
    assert broken("sequence", "hoppe(theta=1)", 2) == (((1, 2), F(1, 2)), ((2, 1), 0))
    assert broken("sequence", "zipf(u=1/2, g=3)", 3) == (
        ((1, 1, 2), F(1, 24)),
        ((1, 2, 1), F(1, 48)),
    )
    assert broken("partition", "simon", 3)[0][0] == ((1, 2), (3,))


@pytest.mark.parametrize(
    "text", ["E(X(0))", "E(K@(-1))", "E(K@(1/2))", "E(Z(1/2))", "E(1/(K - 1))"]
)
def test_what_has_no_value_is_undefined(text):
    with pytest.raises(Undefined):
        value(text, "hoppe", 3)


def test_a_pole_outside_the_condition_is_not_met():
    assert value("E(1/(K - 1) | K > 1)", "hoppe(theta=1)", 3) == F(7, 8)


def test_no_claim_is_made_on_an_impossible_condition():
    with pytest.raises(NotMade):
        value("E(Z(1) | K = 4)", "hoppe", 3)


@pytest.mark.parametrize(
    ("process", "last", "message"),
    [
        ("rule(join=1, new=61/2 - n)", 31, "draw 32: at n = 31, with K = .*negative weight -1/2"),
        ("rule(join=5/2 - m, new=1)", 3, r"shape \[3\], joining a block of size 3 .* -1/2"),
        ("rule(join=2 - m, new=0)", 2, "add up to 0"),
        ("rule(join=1/(2 - m), new=1)", 2, "has no value"),
        ("zipf(u=1/2, g=3)", 3, "all 3 labels are used"),
        ("polya(a=[2, 1], delta=-1)", 3, r"sizes \[2, 1\], the urn has run out"),
        ("polya(a=[3, 8], delta=-2)", 2, "colour 1 has -1 balls"),
    ],
)
def test_a_rule_fails_just_where_a_bad_state_is_reached(process, last, message):
    assert value("E(K)", process, last) >= 1
    with pytest.raises(NotAProbability, match=message):
        value("E(K)", process, last + 1)


def test_divisors_are_noted_again_when_a_kept_value_is_used():
    enumerator, formula, point = setting("E(Z(1) | K = 2)", "rule(join=m, new=c)", 3)
    for _ in range(2):
        enumerator.divisors.clear()
        enumerator.value(formula, point)
        c = point["c"]
        assert enumerator.divisors == {c + 1, c + 2, 3 * c}


def test_an_irrational_parameter_is_named():
    with pytest.raises(Unevaluated, match=r"sqrt\(2\) is not rational"):
        value("E(K)", "hoppe(theta=sqrt(2))", 3)


def test_a_statistic_has_no_value_by_itself():
    with pytest.raises(InputError, match="K is random"):
        value("K", "hoppe", 3)


@pytest.mark.parametrize(
    ("text", "n", "message"),
    [
        ("P(sequence = sequence)", 50, "about 1.9e47 outcomes at n = 50.*shape or K"),
        ("P(sequence = sequence)", 10**9, "more than .* outcomes at n = 1,000,000,000"),
        ("P(shape = shape)", 100, "190,569,292 outcomes"),
        ("P(shape = shape)", 90_000, "more than"),
        ("E(K)", 10**9, "stops at 100,000 draws"),
        ("E(K)", 90_000, "derive"),
    ],
)
def test_too_much_work_is_refused(text, n, message):
    with pytest.raises(LimitError, match=message):
        value(text, "hoppe(theta=1)", n)


def test_a_smaller_effort_refuses_sooner():
    assert value("E(largest)", "hoppe(theta=1)", 4, effort=1e-4) == F(67, 24)
    with pytest.raises(LimitError):
        value("E(largest)", "hoppe(theta=1)", 40, effort=1e-4)


@pytest.mark.parametrize(
    ("event", "process"),
    [
        ("sequence = [1, 2, 1, 3, 1]", "simon"),
        ("sequence = [1, 3, 1, 2, 1]", "simon"),
        ("sequence = [1, 2]", "simon"),
        ("[5, 2, 5, 5, 1] = sequence", "zipf(g=5)"),
        ("sequence = [2, 2, 1, 1/2, 1]", "polya(W=2)"),
        ("sequence = [2, 2, 1, 2, 1]", "polya(W=2)"),
        ("partition = [[1, 4], [2, 3, 5]]", "zipf(g=5)"),
        ("partition = [[1, 4], [2, 3, 5]]", "polya(W=2)"),
        ("partition = [[n - 3, 3, 5], [1, 4]]", "hoppe"),
        ("partition = [[1, 9], [2, 3, 5]]", "hoppe"),
        ("partition = [1, 2, 3, 4, 5]", "hoppe"),
    ],
)
def test_a_named_path_has_the_probability_that_the_whole_law_gives_it(event, process):
    assert value(f"P({event}) - E(if({event}, 1, 0))", process, 5) == 0


def test_a_long_named_path_is_followed_by_itself():
    assert value(f"P(sequence = {[1] * 49 + [2]})", "hoppe(theta=1)", 50) == F(1, 49 * 50)


def test_one_colour_of_many_needs_only_its_own_count():
    text = "E(N(77)*N(3)) - n*(n - 1)/(100*102)"
    assert value(text, "polya(W=100, a=1, delta=2)", 60, effort=0.01) == 0


def test_work_is_counted_once_for_a_law():
    enumerator, formula, point = setting("E(largest)", "hoppe", 6)
    enumerator.value(formula, point)
    work = enumerator.work
    enumerator.value(formula, point)
    assert enumerator.work == work > 0
