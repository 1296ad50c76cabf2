"""Small inputs on which other software went wrong, and published values, through the commands."""

import math

import pytest

FRIEDMAN = "urn(start=[1,0], add=[[0,1],[1,0]])"
PITMAN_YOR = "pitman_yor(alpha=0.3, theta=1.5)"


def yule(power, centre, rho):
    return f"sum((i - {centre})^{power}*{rho}*Beta(i, {rho} + 1), i, 1, oo)"


@pytest.mark.parametrize(
    ("formula", "process", "n", "value"),
    [
        ("log(P(shape = [1,1,1,1]))", "hoppe(theta=1/2)", 4, "log(1/105)"),
        ("P(sequence = [1,1])", "hoppe(theta=2)", 2, "1/3"),
        ("P(X(2) = 1)", "hoppe(theta=1)", 2, "1/2"),
        ("P(sequence = [1,1])", "hoppe(theta=3/2)", 2, "2/5"),
        ("P(N(1) = 1)", "polya(W=2, a=10^15, delta=1)", 2, f"{10**15}/{2 * 10**15 + 1}"),
        ("E(Z(1))", "hoppe(theta=5)", 10, "25/7"),
        ("E(Z(1) | K = 6)", "hoppe(theta=5)", 10, "10690/3013"),
        ("P(shape = [3,2])", PITMAN_YOR, 5, "476/6875"),
        ("E(K)", PITMAN_YOR, 5, "110237/34375"),
    ],
)
def test_a_probability_or_a_mean_is_exact(cli, formula, process, n, value):
    assert cli("eval", formula, "-p", process, "-n", n, "--json").json["value"] == value


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (yule(1, 0, "1/2"), "oo"),
        (yule(2, 3, "3/2"), "oo"),
        (f"{yule(4, '5/4', 5)}/{yule(2, '5/4', 5)}^2 - 3", "594/5"),
    ],
    ids=["mean", "variance", "kurtosis"],
)
def test_a_moment_of_yules_law_is_exact_or_infinite(cli, formula, value):
    assert cli("eval", formula, "--json").json["value"] == value


def test_yules_skewness_keeps_its_factor(cli):
    found = cli("eval", f"{yule(3, '5/4', 5)}/{yule(2, '5/4', 5)}^(3/2)", "--json").json
    assert float(found["decimal"]) == pytest.approx(18 * math.sqrt(3) / 5, rel=1e-13)


def test_row_8_of_oeis_a132393_is_the_stirling_numbers_and_the_law_of_k(cli):
    row = [0, 5040, 13068, 13132, 6769, 1960, 322, 28, 1]
    for k, count in enumerate(row):
        for formula in (f"stirling1(8, {k})", f"8!*P(K = {k})"):
            found = cli("eval", formula, "-p", "hoppe(theta=1)", "-n", 8, "--json")
            assert found.json["value"] == str(count)


def test_friedmans_urn_gives_the_eulerian_numbers(cli):
    rows = cli("law", "balls(1)", "-p", FRIEDMAN, "-n", 4, "--json").json["law"]
    assert [row["probability"] for row in rows] == ["1/24", "11/24", "11/24", "1/24"]
