"""The audit of Scalas's lecture, against values that were computed without urnproof."""

import math
import runpy
from collections import Counter
from fractions import Fraction as F
from itertools import permutations
from pathlib import Path

import pytest
import sympy

import urnproof
from urnproof.proofs.claimfile import audit_entries

ENTRIES = {entry.id.removeprefix("scalas."): entry for entry in audit_entries("scalas")}
NUMBERS = [str(number) for number in range(1, 52)]
DEFINITIONS = {"36", "41", "48"}
FALSE = {"3", "14", "17", "29", "33", "34", "39", "50", "51"}
audited = pytest.mark.xdist_group("audit")


def test_every_numbered_equation_has_an_entry():
    assert [number for number in NUMBERS if number not in ENTRIES] == []
    assert {name for name in NUMBERS if ENTRIES[name].is_definition} == DEFINITIONS


def test_every_audited_claim_has_a_topic_and_a_title_that_fits_the_table():
    for entry in audit_entries():
        assert entry.topic and 0 < len(entry.title) <= 50, entry.id


@audited
def test_every_true_numbered_equation_is_proved_and_every_false_one_refuted(audit_report):
    for number in set(NUMBERS) - DEFINITIONS:
        wanted = "refuted" if number in FALSE else "proved"
        assert audit_report[f"scalas.{number}"].verdict == wanted, number


@audited
def test_only_the_closing_chain_is_left_unproved(audit_report):
    for name, entry in ENTRIES.items():
        found = audit_report[entry.id]
        assert found.exit_code == 0, name
        if "cluster_removal" in str(entry.process):
            assert found.verdict in ("checked", "proved"), name
        elif not entry.is_definition:
            assert found.verdict == (entry.expect or "proved"), name


@audited
def test_every_refuted_claim_has_a_witness_a_note_and_a_proved_correction(audit_report):
    refuted = [found for found in audit_report if found.verdict == "refuted"]
    assert {f"scalas.{number}" for number in FALSE} < {found.id for found in refuted}
    for found in refuted:
        assert found.witness and found.result.entry.note, found.id
        assert found.correction and found.correction.verdict == "proved", found.id


@audited
@pytest.mark.parametrize(
    ("name", "at", "left", "right"),
    [
        ("3", {"n": 1, "j": 2, "theta": 2}, F(2, 3), F(1, 3)),
        ("14", {"i": 2, "alpha": 1}, 2, 0),
        ("17", {"n": 2, "k": 2, "theta": 2}, F(2, 3), F(1, 3)),
        ("stirling", {"n": 2, "k": 1}, 2, 3),
        ("mean_z", {"n": 2, "i": 2, "theta": 2}, F(1, 3), F(2, 3)),
        ("39", {"n": 1, "u": F(1, 2), "rho": 2}, 1, F(1, 3)),
        ("50", {"rho": F(3, 2)}, sympy.oo, -18),
        ("20.exchangeable", {"n": 3, "g": 3, "u": F(1, 2)}, F(1, 24), F(1, 48)),
    ],
)
def test_the_witnesses_are_the_known_ones(audit_report, name, at, left, right):
    witness = audit_report[f"scalas.{name}"].witness
    assert (witness.at, witness.left, witness.right) == (at, left, right)


@audited
def test_the_errata_page_is_that_of_the_audit(audit_report):
    errata = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "errata.py"))
    fresh = errata["page"](audit_report)
    assert errata["PAGE"].read_text("utf-8") == fresh, "stale: run python docs/errata.py"


def sides(name, process=None, n=None, **at):
    """The two sides of an entry, as printed, at a point."""
    link = ENTRIES[name].claim().statement
    return [urnproof.evaluate(str(side), process, n, at=at).value for side in link.args]


def test_the_rising_factorial_as_printed_can_be_negative():
    assert sides("14", alpha="1/2", i=2) == [F(3, 4), F(-1, 4)]


@pytest.mark.parametrize(
    ("name", "hidden", "shown"),
    [
        ("17", {"theta": 1, "k": 3}, {"theta": 2, "k": 3}),
        ("mean_z", {"theta": 3, "i": 1}, {"theta": 3, "i": 2}),
    ],
)
def test_a_slip_is_invisible_where_its_note_says(name, hidden, shown):
    assert len(set(sides(name, "hoppe", 5, **hidden))) == 1
    assert len(set(sides(name, "hoppe", 5, **shown))) == 2


def test_the_rule_as_printed_is_right_at_theta_one():
    entry = ENTRIES["3"]
    found = urnproof.check(entry.statement, "hoppe(theta=1)", where=entry.where, up_to=3)
    assert found.verdict == "proved"


def cycle_type(permutation):
    unseen, lengths = set(permutation), []
    while unseen:
        start = unseen.pop()
        item, length = permutation[start], 1
        while item != start:
            unseen.remove(item)
            item, length = permutation[item], length + 1
        lengths.append(length)
    return tuple(sorted(lengths, reverse=True))


@pytest.mark.parametrize("n", range(1, 8))
def test_cauchys_formula_counts_the_cycles_of_real_permutations(n):
    types = Counter(map(cycle_type, permutations(range(n))))
    shares = {shape: F(count, math.factorial(n)) for shape, count in types.items()}
    entry = ENTRIES["13"]
    formula = entry.claim().statement.args[1]
    assert urnproof.law("shape", entry.process, n) == shares
    for shape, share in shares.items():
        value = urnproof.evaluate(f"E({formula} | shape = {list(shape)})", entry.process, n)
        assert value == share
