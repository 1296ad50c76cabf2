"""Reading a claim file. A fault names its file, its line and its claim."""

import random
import re
import tomllib
from pathlib import Path

import pytest

import urnproof
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError, LimitError
from urnproof.proofs import claimfile
from urnproof.proofs.claimfile import audit_entries, parse_claims, read_claims
from urnproof.proofs.entries import Source

ROOT = Path(__file__).parents[2]
FORMAT_1 = Path(__file__).parent / "claims" / "format-1.toml"
LECTURE = ROOT / "examples" / "lecture.claims.toml"
TRUE = '[[claim]]\nstatement = "1 = 1"\n'


def test_format_1_is_read_as_it_always_was():
    founded, mean, fair, compared, rising, listed, slip = read_claims(FORMAT_1)
    assert (founded.is_definition, listed.is_definition, mean.is_definition) == (True, True, False)
    assert mean.source == Source(
        "Notes on Simon's process",
        "A lecture, 2021",
        "Copied from the board.",
        "u is the rate of innovation.",
    )
    assert (mean.id, mean.line, mean.expect, mean.up_to) == ("2", 22, "checked", 3)
    assert (mean.title, mean.topic, mean.kind) == ("The mean", "Blocks", "exact")
    assert mean.reconstructed and mean.note.startswith("Each later draw")
    assert mean.claim() == read_claim("E(K) = 1 + (n - 1)*u", "simon", "n >= 2")
    assert fair.claim() == read_claim("2*E(K) = n + 1", "simon(u=1/2)")
    assert compared.uses == ("2", "fair")
    assert compared.claim() == read_claim(
        "E(K) - under(simon(u=1/2), E(K)) = (n - 1)*(u - 1/2)", "simon", "n >= 2"
    )
    assert rising.claim() == read_claim("rf(x, n + 1) = x*rf(x + 1, n)", None, "x > 0")
    assert (slip.expect, slip.correction.expect) == ("refuted", "proved")
    assert slip.correction.claim() == read_claim("Var(K) = (n - 1)*u*(1 - u)", "simon", "n >= 1")
    assert urnproof.check(FORMAT_1).exit_code == 0


def test_the_fixture_and_the_manual_have_every_key():
    data = tomllib.loads(FORMAT_1.read_text("utf-8"))
    keys = {key for table in data["claim"] for key in table}
    assert (data.keys(), keys) == (claimfile._FILE_KEYS.keys(), claimfile._CLAIM_KEYS.keys())
    page = (ROOT / "docs" / "claim-files.md").read_text("utf-8")
    assert [key for key in (*data, *keys) if not re.search(rf"`\[*{key}\]*`", page)] == []


def test_the_lecturers_file_gets_its_verdicts():
    report = urnproof.check(LECTURE)
    assert [finding.verdict for finding in report] == ["proved"] * 4 + ["refuted"]
    assert (report["exercise"].correction.verdict, report.exit_code) == ("proved", 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "notes.toml has no claims"),
        ("claim = [1]", "notes.toml has no claims"),
        ("format = 2\nnew = 1\n" + TRUE, "has format 2, and this release reads 1"),
        ('format = "1"\n' + TRUE, "notes.toml:1: format must be a whole number"),
        (
            '\nproces = "hoppe"\n' + TRUE,
            r"notes.toml:2: unknown key proces. Did you mean process\?",
        ),
        ('\n\n[[claims]]\nstatement = "1 = 1"', r"notes.toml:3: .* Did you mean claim\?"),
        ('[claim]\nstatement = "1 = 1"', "in double brackets"),
        ('[definitions]\nx = "1"\ny = "1 +"\n' + TRUE, "notes.toml:3: in the definition of y"),
        ("[definitions]\nx = 1\n" + TRUE, "notes.toml:2: x must be text"),
        ('[definitions]\nprocess = "hoppe"\n' + TRUE, ":2: process belongs at the top"),
        ('process = "fare"\n[processes]\nfair = "simon"\n' + TRUE, ":1: .* Did you mean fair"),
        ('[[claim]]\nstatement = "\\sum"', "line 2.* Put LaTeX in 'single quotes'"),
        ("[[claim]]\nstatement = “1 = 1”", "line 2.* left double quotation mark"),
        ('[[claim]]\nstatement =\u00a0"1 = 1"', "line 2.* no-break space"),
        ("[[claim]]\nstatement = [", "is not valid TOML"),
    ],
)
def test_a_fault_of_the_file_stops_it(text, message):
    with pytest.raises(InputError, match=message):
        parse_claims(text, "notes.toml")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('statment = "1 = 1"', "unknown key statment. Did you mean statement?"),
        ('statement = "1 = 1"\nzzz = 1', "unknown key zzz. The keys are correction, definition"),
        ('note = "nothing"', "it has no statement"),
        ("statement = 1", "statement must be text in quotes"),
        ('statement = "1 = 1"\nuses = "a"', "uses must be a list"),
        ('statement = "1 = 1"\nup_to = 0', "up_to must be at least 1"),
        ('statement = "1 = 1"\nexpect = "proven"', "Did you mean proved?"),
        ('statement = "1 = 1"\ndefinition = "x = 1"', "not both"),
        ('definition = "x = 1"\nexpect = "proved"', "a definition has no verdict"),
        ('definition = "x = "', "write HEAD = BODY"),
        ('statement = "\\theta > 0"', "has lost a backslash"),
        ('statement = "\\frac12 > 0"', "has lost a backslash"),
        ('statement = "1 ="', "column 4"),
        ('statement = "x = x"', "unknown name x"),
        ('statement = "E(K) = 1"\nprocess = "hope"', "in the process, column 1: unknown process"),
        ('statement = "x = x"\nwhere = "x >"', "in where, column 4"),
        ('statement = "1 = 2"\ncorrection.statment = "1 = 1"', "in its correction, unknown key"),
        ('statement = "1 = 2"\ncorrection.statement = "1 ="', "in its correction, column 4"),
        ('statement = "1 = 2"\ncorrection.correction.note = ""', "another correction"),
    ],
)
def test_a_fault_of_one_claim_names_it_and_spares_the_others(cli, tmp_path, keys, message):
    path = tmp_path / "notes.toml"
    path.write_text(f'{TRUE}\n[[claim]]\nid = "second"\n{keys}\n\n{TRUE}', "utf-8")
    run = cli("check", path, "--json")
    first, second, third = run.json["claims"]
    assert (run.code, first["verdict"], third["verdict"]) == (2, "proved", "proved")
    assert second["error"].startswith(f"{path}:4: claim second: ")
    assert message in second["error"] and second["error"] in run.err


def test_an_id_may_be_used_once():
    first, second = parse_claims(f'{TRUE}id = "a"\n{TRUE}id = "a"')
    assert (first.error, second.error) == ("", "an earlier claim has the same id")


def test_a_header_in_a_comment_or_a_string_starts_no_claim():
    text = f'# [[claim]]\n{TRUE}note = """\n[[claim]]\n"""\n\n  [[ claim ]]\nstatement = "2 = 2"'
    assert [entry.line for entry in parse_claims(text)] == [2, 8]


def test_a_definition_serves_only_the_claims_after_it():
    use = '[[claim]]\nstatement = "two = 2"\n'
    before, _, after = parse_claims(f'{use}[[claim]]\ndefinition = "two = 1 + 1"\n{use}')
    assert str(after.claim().statement) == "1 + 1 = 2"
    with pytest.raises(InputError, match="unknown name two"):
        before.claim()


def test_a_correction_keeps_what_it_does_not_override_but_for_expect():
    text = '[[claim]]\nstatement = "n >= 2"\nexpect = "Refuted"\ncorrection.where = "n >= 2"'
    [entry] = parse_claims(text)
    assert (entry.expect, entry.correction.expect) == ("refuted", None)
    assert entry.correction.claim() == read_claim("n >= 2", None, "n >= 2")


def test_a_file_saved_on_windows_with_dashes_for_minus_signs_reads_the_same(tmp_path):
    text = LECTURE.read_text("utf-8").replace(" - 1", " – 1").replace("n-1", "n–1")
    (path := tmp_path / "saved.toml").write_text(text, "utf-8-sig", newline="\r\n")
    for saved, entry in zip(read_claims(path), read_claims(LECTURE), strict=True):
        assert (saved.line, saved.claim()) == (entry.line, entry.claim())
    assert saved.correction.claim() == entry.correction.claim()


def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch):
    path = tmp_path / "notes.toml"
    with pytest.raises(InputError, match=r"cannot read .*notes\.toml"):
        read_claims(path)
    path.write_text(TRUE, "utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_claims(path)
    path.write_text(TRUE)
    monkeypatch.setattr(claimfile, "MAX_CHARACTERS", len(TRUE) - 1)
    with pytest.raises(LimitError):
        read_claims(path)


def test_only_the_products_own_errors_come_out_of_a_damaged_file():
    lines, read = FORMAT_1.read_text("utf-8").splitlines(), 0
    for rng in map(random.Random, range(150)):
        damaged, at = lines.copy(), rng.randrange(len(lines))
        value = rng.choice(["1", "[]", "[[1]]", "{}", "{a = 1}", "true", '""', "1979-05-27"])
        damaged[at] = rng.choice([f"{lines[at].partition('=')[0]} = {value}", rng.choice(lines)])
        try:
            entries = parse_claims("\n".join(damaged))
            read += bool([entry.claim() for entry in entries if not entry.is_definition])
        except InputError:
            continue
    assert 10 < read < 140


def test_an_audit_is_asked_for_by_name():
    assert {entry.file for entry in audit_entries("Hanel")} == {"hanel.toml"}
    with pytest.raises(InputError, match=r"Did you mean scalas\?"):
        audit_entries("scala")
