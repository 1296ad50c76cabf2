import csv
import math
from collections.abc import Mapping
from fractions import Fraction

import mpmath
import pytest
import sympy

import urnproof
from urnproof import InputError


def test_a_law_is_a_sorted_mapping_to_fractions():
    law = urnproof.law("shape", "pitman_yor(alpha=0.3, theta=1.5)", 5)
    assert isinstance(law, Mapping)
    assert law[3, 2] == Fraction(476, 6875)
    assert list(law) == sorted(law)
    assert sum(law.values()) == 1
    assert [type(p) for p in urnproof.law("K", "simon(u=0)", 3).values()] == [Fraction]


def test_a_symbolic_law_is_in_sympy():
    theta, c = sympy.symbols("theta c")
    assert urnproof.law("K", "hoppe", 2) == {1: 1 / (theta + 1), 2: theta / (theta + 1)}
    assert urnproof.law("K", "hoppe", 1)[1] is sympy.S.One
    balls = urnproof.law("balls(1)", "polya(a=[1,1], delta=c)", 1)
    assert balls == {1: sympy.S.Half, c + 1: sympy.S.Half}


def test_a_process_may_be_text_or_an_object():
    expected = urnproof.law("sizes", "hoppe(theta=3/10)", 4)
    for process in (urnproof.process("crp", theta=0.3), urnproof.rule(join="10*m", new=3)):
        assert urnproof.law("sizes", process, "2^2", method="exhaustive") == expected
    assert urnproof.law("sizes", "hoppe", 4, at={"theta": Fraction(3, 10)}) == expected
    with pytest.raises(InputError, match="Did you mean theta"):
        urnproof.process("hoppe(theta)", thetta=1)


def test_law_prints_the_agreed_json(cli):
    rows = cli("law shape -p hoppe(theta=3/2) -n 5 --json").json["law"]
    assert {"value": [3, 2], "probability": "32/231"} in rows
    assert cli("law K/2 -p simon(u=1/3) -n 2 --json").json == {
        "law": [{"value": "1/2", "probability": "2/3"}, {"value": 1, "probability": "1/3"}]
    }
    assert cli("law partition -p simon(u=0) -n 2 --json").json == {
        "law": [{"value": [[1, 2]], "probability": "1"}]
    }


def test_values_past_pythons_digit_limit_survive_json(cli):
    [row] = cli("law 10^5000*K -p hoppe -n 1 --json").json["law"]
    assert row["value"] == "1" + "0" * 5000


def test_csv_is_a_test_vector(cli):
    rows = csv.DictReader(cli("law shape -p hoppe(theta=3/2) -n 5 --csv").out.splitlines())
    law = urnproof.law("shape", "hoppe(theta=3/2)", 5)
    for row, (shape, p) in zip(rows, law.items(), strict=True):
        assert (row["value"], Fraction(row["probability"])) == (str(list(shape)), p)
        assert float(row["decimal"]) == float(p)


def test_no_csv_cell_is_a_spreadsheet_formula(cli):
    assert cli("law -theta -p hoppe -n 1 --csv").out == "value,probability\n(-theta),1\n"


def test_a_chain_has_a_law_after_some_steps_and_a_law_can_be_drawn(cli, tmp_path):
    picture = tmp_path / "law.svg"
    run = cli("law", "K", "-p", "cluster_removal(1/2)", "-n", 3, "--steps", 0, "--plot", picture)
    assert run.out.split()[-3:] == ["3", "1", "1"]
    assert "<svg" in picture.read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("law K=1 -p hoppe -n 2", "no outcome or statistic"),
        ("law Z(i) -p hoppe -n 2", "its value in --at"),
        ("law K -p hoppe -n 2 --given K=3", "probability 0"),
        ("law K -p hoppe -n 2 --given K", "not an event"),
        ("law K -p hoppe -n 2 --at thetta=1", "Did you mean theta"),
        ("law K -p hoppe(2) -n 2 --at theta=1", "given twice"),
        ("law K -p hoppe -n 2 --at theta=-1", "outside its domain"),
        ("law K -p zipf(g=2) -n 3", "needs 2 >= n"),
        ("law K -p hoppe -n 2 --csv --json", "choose one"),
        ("law sequence -p hoppe -n 50", "shape"),
        ("eval E(K) -p hoppe", "with -n"),
        ("eval E(K) -n 3", "needs a process"),
        ("eval K -p hoppe -n 3", "K"),
        ("eval 1<2", "not a number"),
        ("eval 1/0", "undefined"),
        ("eval E(K|K=5) -p hoppe -n 3", "probability 0"),
    ],
)
def test_a_question_without_an_answer_is_refused(cli, line, cause):
    run = cli(line)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize(
    ("line", "value", "decimal"),
    [
        ("E(K) -p hoppe(theta=1) -n 10", "7381/2520", "2.92896825396825"),
        ("E(Z(i)) -p hoppe --at i=1,theta=5,n=10 --digits 3", "25/7", "3.57"),
        ("P(K=1) -p hoppe -n 2", "1/(theta + 1)", None),
        ("log(P(K=1)) -p hoppe -n 2", "log(1/(theta + 1))", None),
        ("log(P(K=4)) -p hoppe(1/2) -n 4 --digits 5", "log(1/105)", "-4.654"),
        ("sum(sqrt(j),j,1,2) --digits 4", "1 + sqrt(2)", "2.414"),
        ("E(log(K)) -p hoppe(1) -n 3 --digits 3", "1/2*log(2) + 1/6*log(3)", "0.53"),
        ("exp(10^-40)-1 --digits 3", f"exp(1/{10**40}) - 1", "1e-40"),
        ("sum(i*rho*Beta(i,rho+1),i,1,oo) --at rho=1/2", "oo", "oo"),
        ("sum(i*rho*Beta(i,rho+1),i,1,oo) --at rho=3", "3/2", "1.5"),
        ("w(3) --define w(x)=x^2", "9", "9"),
    ],
)
def test_eval_prints_the_agreed_json(cli, line, value, decimal):
    assert cli(f"eval {line} --json").json == {"value": value, "decimal": decimal}


def test_fus_fs_is_right_where_floats_give_nan():
    tail = "P(K >= 30)"
    fs = urnproof.evaluate(f"log({tail}/(1 - {tail}))", "hoppe(theta=12.345)", 200, digits=10)
    assert fs.decimal == "2.179443175"


def test_a_value_too_large_to_write_still_has_digits():
    found = urnproof.evaluate("factorial(10^12)")
    with mpmath.workdps(40):
        assert (found.value, found.decimal) == (None, mpmath.nstr(mpmath.factorial(10**12), 15))
    assert urnproof.evaluate("harmonic(10^12) - log(10^12)", digits=9).decimal == "0.577215665"


def test_past_enumeration_a_proved_closed_form_gives_the_value():
    found = urnproof.evaluate("Var(K)", "simon(u=1/3)", "10^9")
    assert found == Fraction(2, 9) * (10**9 - 1)


def test_an_evaluation_is_its_value():
    root = urnproof.evaluate("sqrt(2)", digits=20)
    assert (root.value, float(root)) == (sympy.sqrt(2), math.sqrt(2))
    assert urnproof.evaluate("0.1 + 0.2") == Fraction(3, 10) != root


def test_digits_that_cannot_be_certified_are_not_given(cli):
    run = cli("eval log(6)-log(2)-log(3)")
    assert (run.code, run.out) == (3, "")


@pytest.mark.parametrize(
    ("formula", "process", "n", "message"),
    [
        ("under(polya(a=[5,3], delta=-1), Var(N(1)))", None, 10**6, "needs n <= 5 . 3"),
        ("under(simon(1/2), E(K@(n+200000)) + E(K))", None, 0, "too much to enumerate"),
        ("E(K@(n+1) | K = 1)", "simon(u=1)", 10**6, "probability 0"),
    ],
)
def test_a_closed_form_is_not_used_where_it_says_nothing(formula, process, n, message):
    with pytest.raises(InputError, match=message):
        urnproof.evaluate(formula, process, n)


def test_a_condition_inside_an_empty_sum_is_not_asked():
    formula = "E(K) + sum(max(log(n - 300000), 1), j, 300001, n)"
    assert urnproof.evaluate(formula, "simon(1/2)", 200_000) == Fraction(200_001, 2)
