import math
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest

from urnproof.enumerate import copying, queries, stepwise
from urnproof.enumerate.estimates import Tally, estimate_chain, estimate_runs
from urnproof.enumerate.floats import in_floats, slope
from urnproof.enumerate.means import Means
from urnproof.enumerate.sampling import sample_sizes
from urnproof.enumerate.weights import NotAProbability
from urnproof.exact.claims import read_claim, read_process
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import evaluate


def read(what, process):
    claim = read_claim(what, process)
    return claim.process, claim.formula


def agrees(seen, exact, runs):
    """Pearson's test, at five standard deviations, with the rare values pooled."""
    if not seen.keys() <= exact.keys():
        return False
    gaps, means = Counter(), Counter()
    for value, chance in exact.items():
        cell = value if chance * runs >= 10 else "rare"
        means[cell] += float(chance)
        gaps[cell] += (seen[value].mean if value in seen else 0) - float(chance)
    statistic, freedom = runs * sum(gaps[c] ** 2 / means[c] for c in means), len(means) - 1
    spread = 2 / (9 * freedom)  # Wilson and Hilferty
    return (statistic / freedom) ** (1 / 3) < 1 - spread + 5 * math.sqrt(spread)


# Each process, the same a little off, and enough runs to tell them apart.
PERTURBED = [
    ("sequence", "hoppe(theta={})", "3/2", "1.53", 4, 600_000),
    ("partition", "simon(u={})", "1/3", "0.35", 5, 60_000),
    ("sizes", "pitman_yor(alpha={}, theta=-1/4)", "1/2", "0.52", 8, 60_000),
    ("shape", "rule(join=(m + 1)*(n - k + {0}), new=k^2 - {0}*k)", "1/2", "0.47", 12, 40_000),
    ("shape", "rule(join=1, new=if(n < 4, {}, floor(n/k)))", "1", "1.2", 10, 40_000),
    ("sequence", "zipf(u={}, g=4)", "1/2", "0.53", 3, 40_000),
    ("sequence", "polya(a=[1, 0, 2], delta={})", "2", "2.3", 5, 40_000),
    ("sizes", "polya(a=[1, {}], delta=0)", "2", "2.1", 20, 20_000),
    ("shape", "polya(W=8, a=1, delta={})", "2", "2.2", 12, 20_000),
    ("shape", "polya(W=10^9, a=1/10^9, delta={})", "1", "1.1", 6, 20_000),
    ("sizes", "rule(join=m^2, new={})", "2", "2.5", 5, 4_000),
    ("shape", "rule(join=3 - m, new={})", "1", "1.2", 7, 4_000),
    ("shape", "rule(join=if(k < 3, m, 1/2 + 2/n - m/n), new={})", "1", "1.25", 7, 4_000),
    ("sequence", "urn(start=[1, 0], add=[[0, {}], [1, 1/2]])", "1", "1.4", 5, 4_000),
    ("sizes", "polya(a=[{}, 3], delta=-1)", "4", "5", 5, 4_000),
    ("K@(n+2) - K + X(2)*Z(1)@2", "hoppe(theta={})", "2", "2.2", 4, 40_000),
    ("sum(K, n, 1, 3)", "hoppe(theta={})", "2", "2.2", 4, 20_000),
    ("N(2) + Z(0)/largest", "hoppe_labels(theta={}, g=5)", "1", "1.1", 5, 40_000),
]


@pytest.mark.parametrize(("what", "process", "true", "off", "n", "runs"), PERTURBED)
def test_runs_follow_the_exact_law_and_not_one_nearby(what, process, true, off, n, runs):
    seen = estimate_runs(*read(what, process.format(true)), {"n": n}, runs, 1).law
    assert agrees(seen, queries.law(*read(what, process.format(true)), {"n": n}), runs)
    assert not agrees(seen, queries.law(*read(what, process.format(off)), {"n": n}), runs)


@pytest.mark.parametrize(
    "process",
    ["simon(u=0.1)", "hoppe(theta=9)", "pitman_yor(0.7, 2)", "polya(W=500, a=1, delta=3)"],
)
def test_long_runs_have_the_means_of_the_recurrence(process):
    process, shape = read("shape", process)
    found, means = estimate_runs(process, shape, {"n": 3000}, 200, 1), Means(process, {"n": 3000})
    for formula, seen in list(found.means.items())[:12]:
        assert abs(seen.mean - means.of(formula)) < 4 * seen.error


def test_a_stretch_that_is_hard_to_guess_founds_as_draw_by_draw():
    process = read_process("rule(join=m, new=n*(1/9 + 9*(k - 2*floor(k/2))))")
    rule, uniform = copying.affine(process.rule, {}), np.random.default_rng(1).random((1, 200))
    founds, _ = copying._foundings(rule, uniform, np.arange(200.0, 400), np.ones((1, 1)))
    blocks = 1
    for draw, founded in zip(uniform[0], founds[0], strict=True):
        weight = 1 / 9 + 9 * (blocks % 2)
        assert founded == (draw < weight / (1 + weight))
        blocks += int(founded)


@pytest.mark.parametrize(
    "process",
    [
        "rule(join=2*m/n, new=sqrt(n))",
        "rule(join=(m+1)*(n-k+1), new=k^2)",
        "polya(W=3, a=1, delta=1)",
    ],
)
def test_an_affine_rule_never_draws_one_at_a_time(process, monkeypatch):
    monkeypatch.delattr(stepwise, "block_labels")
    monkeypatch.delattr(stepwise, "colour_labels")
    (sizes,) = sample_sizes(read_process(process), 5000, 3, 1)
    assert sizes.sum(axis=1).tolist() == [5000] * 3


def test_a_weight_that_runs_out_reaches_exactly_zero():
    (sizes,) = sample_sizes(read_process("rule(join=m/1000, new=0.3 - 0.1*k)"), 200, 50, 1)
    assert sizes.shape[1] == 3


@pytest.mark.parametrize("scale", ["10^400", "10^-400"])
def test_weights_past_floating_point_are_still_in_proportion(scale):
    process, shape = read("shape", f"rule(join=m*{scale}, new={scale})")
    seen = estimate_runs(process, shape, {"n": 3}, 1000, 1).law
    assert agrees(seen, {(3,): F(1, 3), (2, 1): F(1, 2), (1, 1, 1): F(1, 6)}, 1000)


@pytest.mark.parametrize(
    "process",
    [
        "rule(join=m, new=7/2 - n)",
        "rule(join=m^2, new=7/2 - n)",
        "rule(join=m, new=1/(n - 3)^2)",
        "rule(join=(m^2 - 1)/(m - 1), new=1)",
        "rule(join=0, new=3 - k)",
        "urn(start=[3, 0], add=[[-2, 0], [0, 1]])",
        "urn(start=[2, 0], add=[[-1, 0], [0, 1]])",
    ],
)
def test_a_rule_that_stops_being_a_probability_is_refused_as_in_enumeration(process):
    errors = []
    for route in (queries.law, lambda *job: estimate_runs(*job, 50, 1)):
        with pytest.raises(NotAProbability) as caught:
            route(*read("shape", process), {"n": 8})
        errors.append((caught.value.draws, caught.value.fault))
    assert errors[0] == errors[1]


def test_an_urn_may_be_emptied_by_its_last_draw_but_not_drawn_again():
    process = read_process("polya(a=[2, 3], delta=-1)")
    assert next(sample_sizes(process, 5, 4, 1)).tolist() == [[2, 3]] * 4
    with pytest.raises(InputError, match="draws"):
        next(sample_sizes(process, 6, 4, 1))


def test_a_run_too_long_to_hold_is_refused():
    with pytest.raises(LimitError, match="draws a run"):
        next(sample_sizes(read_process("hoppe(theta=1)"), 10**9, 1, 1))


@pytest.mark.parametrize(
    ("what", "process"),
    [
        ("Z(3)/n - 2*K", "simon(u=1/3)"),
        ("sum(i*Z(i), i, 2, 5)", "pitman_yor(1/2, 0)"),
        ("Z(12)", "hoppe(theta=0)"),
        ("Z(0) + Z(2)", "polya(W=7, a=1, delta=0)"),
        ("N(3)", "polya(W=7, a=1, delta=2)"),
        ("balls(1)", "urn(start=[1, 0], add=[[1, 2], [3, 0]])"),
        ("N(2)", "polya(a=[9, 8], delta=-1)"),
    ],
)
def test_the_recurrence_gives_the_mean_of_the_exact_law(what, process):
    process, formula = read(what, process)
    exact = sum(x * p for x, p in queries.law(process, formula, {"n": 12}).items())
    assert Means(process, {"n": 12}).of(formula) == pytest.approx(float(exact), rel=1e-12)


def test_the_recurrence_keeps_its_digits_at_large_n():
    process, formula = read("Z(40)", "hoppe(theta=2)")
    n = 40_000
    assert Means(process, {"n": n}).of(formula) == pytest.approx((n - 39) / (20 * n + 20), rel=1e-9)


@pytest.mark.parametrize(
    ("what", "process"),
    [
        ("K*K", "hoppe(theta=1)"),
        ("Z(K)", "hoppe(theta=1)"),
        ("K@(n-1)", "hoppe(theta=1)"),
        ("largest", "hoppe(theta=1)"),
        ("K", "rule(join=m^2, new=1)"),
        ("K", "rule(join=1, new=1)"),
        ("K", "rule(join=m, new=k)"),
        ("Z(1)", "rule(join=(m+1)*(n-k+1/2), new=k^2 - k/2)"),
        ("N(1)", "urn(start=[1, 1], add=[[2, 0], [0, 1]])"),
    ],
)
def test_the_recurrence_gives_no_mean_where_it_does_not_close(what, process):
    process, formula = read(what, process)
    assert Means(process, {"n": 10}).of(formula) is None


@pytest.mark.parametrize(
    ("join", "expected"),
    [("(m - 1/2)*n/3", 2), ("if(n > 2, -m, 1)", -1), ("m*m", None), ("if(m > 2, m, 1)", None)],
)
def test_the_slope_in_the_block_size(join, expected):
    found = slope(read_process(f"rule(join={join}, new=1)").rule.join, frozenset({"size"}))
    assert (found and evaluate(found, {"items": 6})) == expected


def test_a_pole_stays_a_pole_in_floating_point():
    weight = in_floats(read_process("rule(join=1, new=1/(1/(n - 2)))").rule.new, {})
    with np.errstate(all="ignore"):
        assert np.isnan(weight(np.array([1.0, 2, 3]), 1)).tolist() == [False, True, False]


def test_a_constant_has_no_error_however_large():
    tally = Tally()
    tally.add([("x", 10**17 + 1)], 7)
    assert tally.estimate("x").error == 0


def test_the_chain_after_a_few_steps_follows_its_exact_law():
    def exact(u):
        return queries.law(*read("shape", f"cluster_removal(u={u})"), {"n": 5}, steps=4)

    seen = estimate_chain(*read("shape", "cluster_removal(u=1/3)"), {"n": 5}, 4000, 1, 4, 3).law
    assert agrees(seen, exact("1/3"), 4000)
    assert not agrees(seen, exact("0.38"), 4000)


def test_the_errors_of_one_long_chain_match_its_scatter():
    process, blocks = read("K", "cluster_removal(u=1/2)")
    law = queries.law(process, blocks, {"n": 8})
    mean = float(sum(k * p for k, p in law.items()))
    deviation = math.sqrt(sum((k - mean) ** 2 * p for k, p in law.items()))
    runs = [estimate_chain(process, blocks, {"n": 8}, 1, s, 1100, 100) for s in range(30)]
    found = [run.means[blocks] for run in runs]
    scatter = math.sqrt(np.mean([(x.mean - mean) ** 2 for x in found]))
    assert 0.7 < np.mean([x.error for x in found]) / scatter < 1.4
    assert deviation / math.sqrt(1000) < 0.7 * scatter  # as if the states were independent
