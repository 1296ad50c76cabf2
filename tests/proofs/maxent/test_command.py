from fractions import Fraction
from math import comb

import pytest

import urnproof
from urnproof.api import figures


def test_json_gives_exact_values_as_text_beside_the_predictions(cli):
    data = cli('maxent -p "polya(W=3, a=1, delta=2)" -n 4 --json').json
    assert (data["regime"], data["gamma"], data["rank_method"]) == ("C", "2/3", "exact")
    assert data["modes"] == {"count": "3", "spare": 4, "tied": [1, 2, 3], "sharing": "all to one"}
    assert [row["value"] for row in data["ranks"]] == ["64/21", "88/105", "4/35"]
    assert sum(Fraction(row["value"]) for row in data["frequencies"]) == 1
    assert sum(row["predicted"] for row in data["frequencies"]) == pytest.approx(1)
    assert {f["equation"] for f in data["functionals"] if f["reconstructed"]} == {9, 10, 11}
    assert data["prediction"]["reconstructed"]


def test_ties_are_described_and_numerical_values_labelled(cli):
    out = cli('maxent -p "polya(W=100, a=2, delta=1)" -n 10^9+50 --ranks 1').out
    assert f"{comb(100, 50)} modes tie: any 50 of the 100 colours" in out
    assert "numerical" in out and "repair: sums in place of integrals" in out


def test_unequal_weights_get_exact_values_and_no_prediction():
    result = urnproof.maxent("polya(a=[1, 2], delta=0)", 2, sizes=[1, 1], counts="2")
    assert result.fit is None and result.sizes == (1, 1)
    assert (result.frequencies[2].actual, result.frequencies[2].predicted) == (
        Fraction(5, 18),
        None,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-p hoppe", "is for polya(...)"),
        ('-p "polya(W=2, a=1)"', "needs a number for delta"),
        ('-p "polya(a=[5,5], delta=-1)"', "delta >= 0"),
        ('-p "polya(a=[0,5], delta=1)"', "a > 0"),
        ('-p "polya(a=[sqrt(2),5], delta=1)"', "rational parameters"),
        ('-p "polya(W=10^7, a=1, delta=1)"', "at most 1,000,000 colours"),
        ('-p "polya(a=[1,2], delta=10^40)"', "within a factor"),
        ('-p "polya(a=[1,2], delta=1)" --sizes [1,1]', "sum to n = 3"),
        ('-p "polya(a=[1,2], delta=1)" --ranks 3', "at most W = 2"),
        ('-p "polya(a=[1,2], delta=1)" --counts 4', "at most n = 3"),
        ('-p "polya(a=[1,2], delta=1)" --counts 1/2', "whole number"),
        ('-p "polya(a=[1,2], delta=1)" --lambda 0', "lambda must be positive"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    run = cli(f"maxent -n 3 {arguments}")
    assert run.code == 2 and cause in run.err


def test_one_command_writes_both_figures(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "FIGURE_2", {"widths": [2], "steps": 2, "n": 20, "runs": 5})
    small = {"urn": "polya(W=4, a=1, delta=2)", "n": 9, "runs": (3, 9)}
    monkeypatch.setattr(figures, "FIGURE_3", small)
    written = cli("figures", tmp_path / "new", "--json").json["figures"]
    assert sorted(map(str, (tmp_path / "new").iterdir())) == written and len(written) == 2
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in (tmp_path / "new").iterdir())


def test_figure_2s_simulation_lies_on_its_exact_curve():
    import numpy as np
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    figures.draw_shares(axes, np.random.default_rng(1), widths=[5], steps=5, n=40, runs=2000)
    exact, simulated, onset = (line.get_ydata() for line in axes.lines)
    assert list(simulated) == pytest.approx(list(exact), abs=0.02)
    assert onset[0] == exact[0] == 40 / 44


def test_a_file_in_the_place_of_the_folder_is_left_alone(cli, tmp_path):
    (tmp_path / "out").write_text("mine")
    run = cli("figures", tmp_path / "out")
    assert run.code == 2 and "cannot make the folder" in run.err
    assert (tmp_path / "out").read_text() == "mine"
