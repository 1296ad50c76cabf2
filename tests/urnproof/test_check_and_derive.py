import runpy
from fractions import Fraction
from pathlib import Path

import pytest

import urnproof

MISPRINT = "P(K = k) = stirling1(n,k)*theta/rf(theta,n)"
CLAIMS = """
[[claim]]
id = "mean"
statement = "E(K) = 1 + (n-1)*u"
process = "simon"

[[claim]]
id = "slip"
statement = "E(K) = n*u"
process = "simon"
expect = "refuted"
"""


@pytest.fixture
def claims(tmp_path):
    path = tmp_path / "claims.toml"
    path.write_text(CLAIMS)
    return path


def test_a_refutation_prints_the_agreed_json(cli):
    run = cli("check", MISPRINT, "-p", "hoppe", "--where", "1 <= k <= n", "--json")
    [claim] = run.json["claims"]
    assert (run.code, claim["verdict"], claim["process"]) == (1, "refuted", "hoppe")
    assert claim["witness"] == {
        "reason": "unequal",
        "at": {"n": "2", "k": "2", "theta": "2"},
        "left": "2/3",
        "right": "1/3",
    }
    correction = claim["correction"]
    again = urnproof.check(correction["statement"], "hoppe", where=correction["where"])
    assert again.verdict == correction["verdict"] == "proved"


def test_a_witness_about_outcomes_lists_them(cli):
    witness = cli("check exchangeable -p zipf --json").json["claims"][0]["witness"]
    first, second = map(tuple, witness["outcomes"])
    law = urnproof.law(
        "sequence", "zipf", len(first), at={k: v for k, v in witness["at"].items() if k != "n"}
    )
    assert sorted(first) == sorted(second)
    assert law[first] == Fraction(witness["left"]) != Fraction(witness["right"]) == law[second]


def test_a_finding_is_false_when_the_claim_is():
    assert urnproof.check(r"\mathbb{E}(K_n) = 1 + (n-1)u", urnproof.process("simon"))
    finding = urnproof.check("E(K) = n*u", "simon", repair=False)
    assert not finding
    assert finding.correction is None
    assert (finding.witness.left, finding.witness.right) == (1, finding.witness.at["u"])


def test_require_proof_fails_a_claim_that_is_only_checked(cli):
    words = ("check", "E(largest*K) >= n", "-p", "cluster_removal(1/2)", "--up-to", 4)
    run = cli(*words)
    assert (run.code, cli(*words, "--require-proof").code) == (0, 3)
    assert "not proved" in run.out


def test_files_and_formulas_come_back_in_the_order_given(cli, claims, tmp_path):
    paper = tmp_path / "paper.TEX"
    paper.write_text("% urnproof:\n\\begin{equation}\nE(K_n) \\le n\n\\end{equation}\n")
    run = cli("check", paper, claims, "E(K) = 1", "-p", "hoppe", "--no-repair", "--json")
    found = run.json["claims"]
    assert [claim["process"] for claim in found] == ["hoppe", "simon", "simon", "hoppe"]
    assert [claim["verdict"] for claim in found[1:]] == ["proved", "refuted", "refuted"]
    assert run.code == 1


def test_a_report_is_indexed_by_id_and_is_the_same_from_two_jobs(claims):
    report = urnproof.check(claims)
    assert (report.exit_code, report.verdict, report["mean"].verdict) == (0, "refuted", "proved")
    assert str(report).endswith("2 claims: 1 proved, 1 refuted; all as expected")
    assert urnproof.check(str(claims), jobs=2).json() == report.json()


def test_one_bad_claim_does_not_lose_the_others(cli, claims):
    claims.write_text(CLAIMS.replace("n*u", "n*"))
    run = cli("check", claims, "--json")
    assert [claim["verdict"] for claim in run.json["claims"]] == ["proved", None]
    assert (run.code, "claim slip" in run.err) == (2, True)


def test_a_verdict_that_was_not_expected_is_pointed_out(cli, claims):
    claims.write_text(CLAIMS.replace('"refuted"', '"proved"'))
    run = cli("check", claims, "--no-repair")
    assert (run.code, "expected proved" in run.out) == (1, True)


def test_derive_prints_the_agreed_json(cli):
    record = cli("derive Var(K) -p simon --json").json
    [case] = record["cases"]
    assert (record["verdict"], set(case)) == ("proved", {"formula", "where"})
    assert urnproof.evaluate(case["formula"], n=10, at="u=1/3") == 2


def test_derive_without_a_closed_form_is_undecided(cli):
    run = cli("derive E(largest) -p rule(join=m^2,new=1) --json")
    assert (run.code, run.json["verdict"], run.json["cases"]) == (3, "undecided", [])


@pytest.mark.parametrize("name", ["ewens", "stirling", "moments", "yule", "zipf"])
def test_a_verification_script_shows_both_routes_and_finds_them_equal(name, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
    printed = capsys.readouterr().out
    assert printed.count("enumerated") == printed.count("derived  ") > 1
