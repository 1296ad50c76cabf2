from fractions import Fraction as F

import pytest

import urnproof
from urnproof.exact.claims import read_process
from urnproof.proofs.likeness import fit_ewens, is_ewens
from urnproof.proofs.limit_law import limit_law


def test_a_seed_repeats_a_simulation_and_a_fresh_one_is_shown(cli):
    command = 'simulate K -p "hoppe(theta=2)" -n 9 --runs 500 --json'
    first = cli(command).json
    assert cli(f"{command} --seed {first['seed']}").json == first
    assert cli(f"{command} --seed 1").json["law"] != cli(f"{command} --seed 2").json["law"]


def test_estimates_stand_beside_the_exact_law():
    found = urnproof.simulate("shape", "hoppe", 3, at="theta=1", runs=900, seed=1)
    assert {row.value: row.exact for row in found.law} == urnproof.law("shape", "hoppe(1)", 3)
    for row in found.law:
        assert row.error == pytest.approx((row.estimate * (1 - row.estimate) / 899) ** 0.5)


def test_a_large_shape_is_shown_by_its_spectrum(cli):
    found = cli('simulate shape -p "simon(u=0.1)" -n 100000 --runs 10 --seed 1 --json').json
    assert (found["law"], found["exact_law"]) == ([], None)
    assert found["limit_law"] == "Yule's law, ρ = 1.111"
    blocks, *spectrum = found["means"]
    assert blocks["exact"] == pytest.approx(1 + 99999 / 10)
    assert sum(row["estimate"] for row in spectrum) == pytest.approx(blocks["estimate"])
    for row in spectrum[:10]:
        assert abs(row["estimate"] - row["exact"]) < 5 * row["error"]
        assert row["limit"] == pytest.approx(row["exact"], rel=1e-3)


def test_a_rule_is_treated_as_the_built_in_that_it_equals():
    named, written = (
        urnproof.simulate("shape", process, 2000, runs=2, seed=1)
        for process in ("simon(u=1/4)", "rule(join=3*m/n, new=1)")
    )
    assert named.limit_law == written.limit_law
    assert [row.exact for row in named.means] == pytest.approx([r.exact for r in written.means])


@pytest.mark.parametrize(
    "process",
    [
        "hoppe(theta=30)",
        "pitman_yor(1/2, 20)",
        "rule(join=1, new=n)",
        "rule(join=m + 2, new=n + k)",
    ],
)
def test_long_runs_come_near_the_limit_law(process):
    for row in urnproof.simulate("shape", process, 10_000, runs=30, seed=1).means[1:5]:
        assert abs(row.estimate - row.limit) < 4 * row.error + 0.02 * row.limit


@pytest.mark.parametrize(
    "process", ["rule(join=m^2, new=n)", "rule(join=m, new=n^2)", "polya(W=9, a=1, delta=1)"]
)
def test_no_limit_law_is_made_up(process):
    assert limit_law(read_process(process), {}) is None


def test_irrational_weights_and_values_are_simulated_with_no_exact_law():
    found = urnproof.simulate("log(K)", "hoppe(theta=sqrt(2))", 2, seed=1)
    assert found.exact_law is None
    assert found.law[0].estimate == pytest.approx(2**0.5 - 1, abs=0.02)


def test_a_mean_that_the_recurrence_lacks_comes_from_a_proved_closed_form():
    (mean,) = urnproof.simulate("K^2", "simon(u=1/2)", 100_001, runs=2, seed=1).means
    assert mean.exact == 50_001**2 + 25_000


def test_an_event_counts_as_its_indicator():
    (mean,) = urnproof.simulate("K > E(K)", "simon(u=1/2)", 3, runs=100, seed=1).means
    assert mean.exact == 1 / 4


def test_a_chain_is_set_beside_the_law_that_it_estimates():
    chain = "cluster_removal(u=1/2)"
    long = urnproof.simulate("shape", chain, 4, runs=1, steps=5000, seed=1)
    short = urnproof.simulate("shape", chain, 4, runs=500, steps=2, seed=1)
    assert (long.exact_law, short.exact_law) == ("stationary law", "exact law after 2 steps")
    for found, steps in ((long, None), (short, 2)):
        assert {r.value: r.exact for r in found.law} == urnproof.law("shape", chain, 4, steps=steps)
        assert all(abs(row.estimate - row.exact) < 4 * row.error for row in found.law)
        assert not found.notes


def test_a_chain_run_too_short_for_its_errors_says_so(cli):
    out = cli('simulate K -p "cluster_removal(u=1/2)" -n 50 --runs 1 --steps 200 --burn-in 0').out
    assert "the start may still show" in out
    assert "the errors may be too small" in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("K -p hoppe -n 5", "needs a value for theta"),
        ("K -p hoppe(1) -n 5 --steps 3", "belong to a chain"),
        ("K -p hoppe(1) -n 5 --runs 0", "runs must be"),
        ("K -p hoppe(1) -n 5 --seed -1", "seed must be"),
        ("K -p hoppe(1) -n 10^9", "draws a run"),
        ("10^200*K -p hoppe(1) -n 2", "too large to average"),
        ("K -p rule(sqrt(m+1)-2,1) -n 9", "cannot make draw 2"),
        ("1/(K-1) -p hoppe(1) -n 2", "undefined"),
        ("K -p hoppe(1) -n 5 --plot law.txt", ".png, .pdf or .svg"),
        ("K@(n+1) -p zipf(1/2,3) -n 3", "g|draws"),
        ("K -p cluster_removal(1/2) -n 5 --steps 3 --burn-in 3", "leaves nothing"),
        ("sequence -p cluster_removal(1/2) -n 500", "shape"),
        ("K@(n+1) -p cluster_removal(1/2) -n 500", "shape"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, options, cause):
    run = cli(f"simulate {options}")
    assert run.code == 2
    assert any(part in run.err for part in cause.split("|"))


def test_the_chain_command_gives_the_structure_and_the_law(cli):
    found = cli("chain -p cluster_removal -n 3 --transitions --json").json
    assert (found["irreducible"], found["period"], found["reversible"]) == (True, 1, False)
    assert (found["is_ewens"], found["cycle"]["backward"]) == (False, "0")
    assert {"from": [3], "to": [1, 1, 1], "probability": "u^2"} in found["transitions"]
    assert "is no chain" in cli("chain -p hoppe -n 3").err


def test_the_graph_carries_the_probabilities():
    graph = urnproof.chain("cluster_removal", 3, at={"u": "1/3"}).graph
    assert graph.edges[(3,), (2, 1)]["probability"] == F(4, 9)


@pytest.mark.parametrize("n", range(3, 7))
def test_the_stationary_law_is_no_ewens_law(n):
    found = urnproof.chain("cluster_removal(u=1/2)", n)
    assert not found.is_ewens
    assert found.ewens.distance > 0.01
    assert sum(found.shares.chain) == pytest.approx(1)
    assert found.shares.limit[:3] == pytest.approx([2 / 3, 1 / 6, 1 / 15])


@pytest.mark.parametrize("theta", [0, F(1, 10**9), F(3, 2), 10**9])
def test_an_ewens_law_is_recognised_and_fitted(theta):
    law = urnproof.law("shape", f"hoppe(theta={theta})", 6)
    assert is_ewens(law, 6)
    assert fit_ewens(law, 6).theta == pytest.approx(float(theta), rel=1e-6)
    assert fit_ewens(law, 6).distance < 1e-9
