from collections import Counter, defaultdict
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urnproof.enumerate.chain import chain_law, transitions
from urnproof.enumerate.chain_graph import structure
from urnproof.enumerate.nullspace import null_vector
from urnproof.exact.claims import read_process
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.numbers import as_formula
from urnproof.exact.processes import Removal
from urnproof.exact.ratio import variables

RULE = read_process("cluster_removal").rule
U = variables(["u"])["u"]


def shape_of(sites):
    return tuple(sorted(filter(None, sites), reverse=True))


def site_step(sites, u):
    """The lecture's step, on numbered sites, written with no part of urnproof."""
    after = defaultdict(F)

    def give_back(sites, left, destroyed, chance):
        if not left:
            after[sites] += chance
            return
        items = sum(sites)
        free = [j for j, size in enumerate(sites) if not size and j != destroyed]
        for j, size in enumerate(sites):
            share = (1 - u) * F(size, items) if size else (u if items else F(1)) / len(free)
            if share and j != destroyed:
                grown = (*sites[:j], size + 1, *sites[j + 1 :])
                give_back(grown, left - 1, destroyed, chance * share)

    active = [j for j, size in enumerate(sites) if size]
    for j in active:
        give_back((*sites[:j], 0, *sites[j + 1 :]), sites[j], j, F(1, len(active)))
    return after


def lumped(law):
    shapes = Counter()
    for sites, chance in law.items():
        shapes[shape_of(sites)] += chance
    return dict(shapes)


def moved(law, rows):
    after = Counter()
    for state, chance in law.items():
        for target, step in rows[state].items():
            after[target] += chance * step
    return dict(after)


@pytest.mark.parametrize(("n", "u"), [(1, F(1, 2)), (2, F(1, 5)), (3, F(2, 7)), (4, F(1, 3))])
def test_the_chain_on_sites_lumps_to_the_chain_on_shapes(n, u):
    point, rows, start = {"n": n, "u": u}, {}, (1,) * n + (0,)
    waiting = {start}
    while waiting:
        sites = waiting.pop()
        rows[sites] = site_step(sites, u)
        waiting |= rows[sites].keys() - rows.keys()
    ours = transitions(RULE, point)
    assert {shape_of(sites) for sites in rows} == set(ours)
    assert all(lumped(row) == ours[shape_of(sites)] for sites, row in rows.items())
    law = {start: F(1)}
    for steps in range(5):
        assert lumped(law) == chain_law(RULE, point, steps)
        law = moved(law, rows)


def test_the_stationary_law_of_four_items_at_one_half():
    weights = {(4,): 70, (3, 1): 160, (2, 2): 45, (2, 1, 1): 207, (1, 1, 1, 1): 72}
    assert chain_law(RULE, {"n": 4, "u": F(1, 2)}) == {s: F(w, 554) for s, w in weights.items()}


def test_the_stationary_law_of_three_items_is_binomial_in_u():
    law = chain_law(RULE, {"n": 3, "u": U})
    assert law == {(3,): (1 - U) ** 2, (2, 1): 2 * U * (1 - U), (1, 1, 1): U**2}


@pytest.mark.parametrize("steps", [None, 4])
def test_the_symbolic_law_takes_the_rational_values(steps):
    law, u = chain_law(RULE, {"n": 6, "u": U}, steps), F(3, 11)
    at_u = {shape: evaluate(as_formula(chance), {"u": u}) for shape, chance in law.items()}
    assert at_u == chain_law(RULE, {"n": 6, "u": u}, steps)


def test_the_symbolic_law_reports_its_poles():
    chain_law(RULE, {"n": 4, "u": U}, divisors=(divisors := set()))
    assert divisors
    assert all(divisor.top.total_degree() > 0 for divisor in divisors)


@settings(max_examples=20)
@given(st.integers(1, 8), st.fractions(0, 1, max_denominator=10**12))
def test_a_step_keeps_the_stationary_law(n, u):
    law = chain_law(RULE, point := {"n": n, "u": u})
    assert sum(law.values()) == 1
    assert moved(law, transitions(RULE, point)) == law


def test_eighteen_items_solve_exactly():
    law = chain_law(RULE, point := {"n": 18, "u": F(1, 3)})
    rows = transitions(RULE, point)
    assert (len(law), sum(map(len, rows.values()))) == (385, 49652)
    for shape in [(18,), (9, 9), (1,) * 18]:
        assert sum(law[s] * row[shape] for s, row in rows.items() if shape in row) == law[shape]


def test_any_rule_can_return_the_items():
    rule = Removal(read_process("rule(join=m^2, new=c + k)").rule)
    for c in (F(1, 2), variables(["c"])["c"]):
        law = chain_law(rule, point := {"n": 4, "c": c})
        assert moved(law, transitions(rule, point)) == law


def test_a_rule_that_is_no_probability_is_refused():
    with pytest.raises(InputError, match="probability"):
        chain_law(Removal(read_process("rule(join=m, new=5/2 - n)").rule), {"n": 5})


@pytest.mark.parametrize(("u", "end"), [(0, (5,)), (1, (1,) * 5)])
def test_at_an_end_point_one_shape_absorbs(u, end):
    point = {"n": 5, "u": u}
    assert chain_law(RULE, point) == {end: 1}
    found = structure(transitions(RULE, point))
    assert (found.irreducible, found.recurrent, found.period) == (False, (end,), 1)
    assert found.cycle is None


@pytest.mark.parametrize("n", range(3, 7))
def test_the_chain_is_irreducible_aperiodic_and_not_reversible(n):
    rows = transitions(RULE, point := {"n": n, "u": F(1, 2)})
    found, law = structure(rows), chain_law(RULE, point)
    assert (found.irreducible, found.period) == (True, 1)
    assert found.cycle.forward > found.cycle.backward
    assert any(law[a] * p != law[b] * rows[b].get(a, 0) for a in rows for b, p in rows[a].items())


def test_two_items_reverse():
    assert structure(transitions(RULE, {"n": 2, "u": U})).cycle is None


@pytest.mark.parametrize(("size", "clockwise", "period"), [(4, F(1, 2), 2), (5, F(1, 3), 1)])
def test_a_walk_on_a_ring_reverses_only_if_it_is_fair(size, clockwise, period):
    rows = {i: {(i + 1) % size: clockwise, (i - 1) % size: 1 - clockwise} for i in range(size)}
    found = structure(rows)
    assert (found.period, found.cycle is None) == (period, clockwise == F(1, 2))


@pytest.mark.parametrize("rate", [1, U])
def test_two_closed_classes_have_no_one_law(rate):
    assert null_vector([[0, rate, 0], [0, -2 * rate, 0], [0, rate, 0]]) is None


def test_a_few_steps_are_in_reach_at_large_n():
    law = chain_law(RULE, {"n": 1000, "u": F(1, 3)}, 1)
    assert law == {(1,) * 1000: F(1, 3), (2,) + (1,) * 998: F(2, 3)}


@pytest.mark.parametrize(
    ("n", "u", "steps"),
    [(40, F(1, 2), None), (10**9, F(1, 2), None), (20, U, None), (5, F(1, 2), 10**9)],
)
def test_too_much_work_is_refused_before_it_starts(n, u, steps):
    with pytest.raises(LimitError, match="out of reach"):
        chain_law(RULE, {"n": n, "u": u}, steps)
