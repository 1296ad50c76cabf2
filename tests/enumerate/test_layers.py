"""The whole-layer routes against the recursion that goes state by state."""

from fractions import Fraction as F

import pytest

from urnproof.enumerate.budget import Budget
from urnproof.enumerate.counts import block_counts
from urnproof.enumerate.facts import Fact
from urnproof.enumerate.layers import pool_law, shape_law, urn_law
from urnproof.enumerate.lumped import lumped
from urnproof.enumerate.queries import NotAProbability, law
from urnproof.enumerate.ranks import Shapes
from urnproof.enumerate.states import BlockStates, UrnStates
from urnproof.enumerate.weights import Weights
from urnproof.enumerate.wholes import quotients
from urnproof.exact.claims import read_process
from urnproof.exact.parse import parse


def both(route, process, *facts):
    """The law by this route and by the plain one, or else the time at which the rule fails."""
    weights = Weights(read_process(process).rule, {})
    budget = Budget(facts, weights.labels, 1)
    states = (UrnStates if route is urn_law else BlockStates)(weights, facts, budget)

    def outcome(find):
        try:
            joint = find().marginal(facts)
        except NotAProbability as error:
            return error.draws
        rows = zip(*joint.columns, strict=True)
        return dict(zip(rows, quotients(joint.masses, joint.total), strict=True))

    given = {urn_law: [states], pool_law: [states, facts]}.get(route, [weights])
    fast = outcome(lambda: route(*given, budget))
    return fast, outcome(lambda: lumped(states, facts, budget))


AFFINE = ["hoppe(3/2)", "simon(1/3)", "simon(0)", "simon(1)", "pitman_yor(1/3, -1/5)"]
AFFINE += ["hoppe(10^30)", "hoppe(1/10^5)", "polya(W=7, a=2, delta=3)", "zipf(1/2, 9)"]
AFFINE += ["rule(m + 1, 9/2 - k)", "rule(m + 1, 4 - k)", "rule(m, 19/2 - n)", "rule(m - 1, k)"]
OTHERS = ["rule(m^2, 1)", "rule(1/m + k, n/k)", "rule(3 - m, 1)", "rule(15/2 - m, 1)"]
OTHERS += ["rule(if(m < 3, 2 - m, 1/0), 1)", "rule(5 - m, 2 - k)", "rule(2^(9*m), 1)"]


@pytest.mark.parametrize("process", AFFINE + OTHERS)
@pytest.mark.parametrize("n", [1, 14])
def test_layers_of_shapes(process, n):
    fast, plain = both(shape_law, process, Fact("shape", n))
    assert fast == plain


@pytest.mark.parametrize("process", [*AFFINE, "rule(m/k, n/k^2)", "rule(m + n, 1/(k - 5)^2)"])
@pytest.mark.parametrize("asked", [["K"], [1], [0, 2], ["K", 1, 3, -1]])
def test_layers_of_pooled_blocks(process, asked):
    facts = (Fact("K", 15) if x == "K" else Fact("Z", 15, x) for x in asked)
    fast, plain = both(pool_law, process, *facts)
    assert fast == plain


def test_pooled_keys_stay_exact_past_64_bits():
    fast, plain = both(pool_law, "rule(m, 2 - k)", Fact("Z", 48, 45), Fact("K", 48))
    assert fast == plain


@pytest.mark.parametrize("process", AFFINE)
def test_polynomials_in_the_number_of_blocks(process):
    fast, plain = both(block_counts, process, Fact("K", 37))
    assert fast == plain


@pytest.mark.parametrize(
    "process",
    [
        "polya(a=[1, 2, 3, 4], delta=2)",
        "polya(a=[10^19, 1/3, 1], delta=1)",
        "polya(a=[5, 2, 6], delta=-1)",
        "polya(a=[5, 2, 3], delta=-1)",
        "polya(a=[9, 20, 20], delta=-2)",
        "urn([1, 0], [[0, 1], [1, 0]])",
        "urn([1, 2, 0], [[3, 0, 1], [0, 1, 1/2], [2, 2, -1/2]])",
        "urn([4], [[1]])",
    ],
)
@pytest.mark.parametrize("fact", [Fact("sizes", 12), Fact("N", 12, 1), Fact("N", 12, 9)])
def test_layers_of_an_urn(process, fact):
    fast, plain = both(urn_law, process, fact)
    assert fast == plain


def test_masses_outgrow_their_limbs_without_loss():
    sizes = law(read_process("polya(a=[1, 1], delta=1)"), parse("sizes"), {"n": 300})
    assert sizes == {(j, 300 - j): F(1, 301) for j in range(301)}


def test_ranks_stay_exact_where_a_mixed_radix_key_would_pass_64_bits():
    shapes = law(read_process("hoppe(theta=1)"), parse("shape"), {"n": 38})
    assert list(shapes) == sorted(shapes)
    assert len(shapes) == 26015
    assert Shapes(38).at(38, 20000) == list(shapes)[20000]
    assert shapes[20, 9, 9] == F(1, 20 * 9 * 9 * 2)


@pytest.mark.parametrize("bottom", [360, 6**500])
def test_quotients_are_ordinary_reduced_fractions(bottom):
    made, usual = quotients([0, 7, 48, bottom], bottom), [F(x, bottom) for x in (0, 7, 48, bottom)]
    assert [(type(x), hash(x), repr(x + 1)) for x in made] == [
        (F, hash(x), repr(x + 1)) for x in usual
    ]
