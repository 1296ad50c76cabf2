"""The two enumerators against each other, and against a naive one that shares no code with them."""

from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from urnproof.enumerate.queries import NotAProbability, NotMade, law
from urnproof.exact.claims import read_claim
from urnproof.exact.ratio import variables


def find(what, process, n, given=None, **options):
    claim = read_claim(what, process)
    point = {"n": n, **variables(claim.process.parameters)}
    condition = given and read_claim(given, process).formula
    return law(claim.process, claim.formula, point, given=condition, **options)


def attempt(*args, **options):
    try:
        return find(*args, **options)
    except NotAProbability as error:
        return "no probability at", error.draws
    except NotMade:
        return "not made"


JOINS = ["m", "m - 1/3", "m^2", "2*m + k", "1", "3 - m", "5/2 - m", "m*n + 1/2", "m - 1", "0"]
JOINS += ["1/(3 - m)", "if(m < 3, m, 0)", "m/k", "(m + 1)/(n - 4)^2"]
NEWS = ["3/2", "0", "k/3 + 1", "n", "2 - k", "7/2 - n", "1/k", "k^2"]
small = st.sampled_from(["0", "1", "1", "2", "1/2", "-1"])
rules = st.builds("rule(join={}, new={})".format, st.sampled_from(JOINS), st.sampled_from(NEWS))
urns = st.integers(1, 3).flatmap(
    lambda w: st.builds(
        lambda start, add: f"urn(start={start}, add={add})".replace("'", ""),
        st.lists(st.sampled_from(["0", "1", "2", "3/2"]), min_size=w, max_size=w),
        st.lists(st.lists(small, min_size=w, max_size=w), min_size=w, max_size=w),
    )
)
NAMED = ["hoppe", "simon", "pitman_yor", "zipf(u=1/3, g=3)", "hoppe_labels(theta=2, g=4)"]
NAMED += ["polya(W=3)", "polya(W=3, a=b)", "polya(a=[2, 1, 3, 1], delta=-1)", "rule(m^2, c)"]
NAMED += ["polya(a=[3, 1, 2], delta=-2)", "polya(a=[1, 2, 3, 4], delta=2)", "simon(u=1)"]
WHAT = ["sequence", "partition", "sizes", "shape", "K", "largest", "Z(0)", "Z(1)", "Z(2) + Z(-1)"]
WHAT += ["N(1)", "N(2) + 10*K", "N(3) - Z(1)@(n-1)", "X(n)", "X(1) + 10*N(2)", "K@(n-1) + 10*K"]
WHAT += ["Z(K)", "N(X(n))", "K@K", "sum(X(t)*K@t, t, 1, n)", "shape@(n-1)", "N(0) + N(9)", "K@0"]
WHAT += ["if(X(n) = 2, K, 0)", "sum(X(t), t, 1, K)", "sizes@0", "partition@(n-1)", "sequence@0"]
GIVEN = [None, None, "K = 2", "X(1) = 1", "Z(1)@(n+1) > 0", "partition@2 = [[1], [2]]"]


@settings(max_examples=400)
@given(
    st.one_of(rules, urns, st.sampled_from(NAMED)),
    st.sampled_from(WHAT),
    st.sampled_from(GIVEN),
    st.integers(1, 5),
)
@example("polya(W=7, a=1, delta=2)", "N(2) + 10*K", "X(1) = 1", 3)
@example("polya(W=7, a=b)", "N(7) + 10*N(2)@2", "X(2) = 5", 3)
def test_the_two_enumerators_agree_and_have_mass_one(process, what, condition, n):
    lumped = attempt(what, process, n, condition)
    assert lumped == attempt(what, process, n, condition, method="exhaustive")
    if isinstance(lumped, dict):
        assert sum(lumped.values()) == 1
        assert all(lumped.values())


def naive(join, new, n):
    paths = {(1,): F(1)}
    for items in range(1, n):
        longer = {}
        for path, chance in paths.items():
            k = max(path)
            weights = [join(path.count(j), items, k) for j in range(1, k + 1)] + [new(items, k)]
            for label, weight in enumerate(weights, start=1):
                longer[(*path, label)] = chance * weight / sum(weights)
        paths = longer
    return paths


@pytest.mark.parametrize("method", ["lumped", "exhaustive"])
def test_laws_are_those_of_a_naive_chain_rule(method):
    paths = naive(lambda m, n, k: m * m + F(k, n), lambda n, k: F(n, k + 1), 6)
    process = "rule(join=m^2 + k/n, new=n/(k + 1))"
    readings = {
        "sequence": lambda s: s,
        "sizes": lambda s: tuple(Counter(s).values()),
        "shape": lambda s: tuple(sorted(Counter(s).values(), reverse=True)),
        "partition": lambda s: tuple(
            tuple(i + 1 for i, x in enumerate(s) if x == j) for j in range(1, max(s) + 1)
        ),
        "Z(2)@4 + 10*largest + 100*X(5)": lambda s: (
            [*Counter(s[:4]).values()].count(2) + 10 * max(Counter(s).values()) + 100 * s[4]
        ),
    }
    for what, read in readings.items():
        expected = Counter()
        for path, chance in paths.items():
            expected[read(path)] += chance
        assert find(what, process, 6, method=method) == expected
