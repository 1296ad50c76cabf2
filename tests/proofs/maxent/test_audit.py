import re

import pytest

from urnproof.exact.claims import read_process
from urnproof.proofs.claimfile import audit_entries
from urnproof.proofs.maxent.frequencies import frequencies
from urnproof.proofs.maxent.urn import polya_urn

ENTRIES = {entry.id: entry for entry in audit_entries("hanel")}


def test_every_numbered_equation_and_topic_has_an_entry():
    topics = "footnote regime-a regime-b regime-c gamma-0 axioms figure-2 figure-3 stability"
    wanted = {*map(str, range(1, 25)), *topics.split(), "multinomial-limit"}
    assert wanted - {word.split(".")[1] for word in ENTRIES} == set()


def test_each_entry_says_in_what_sense_it_holds():
    for entry in ENTRIES.values():
        assert entry.kind in ("definition", "exact", "asymptotic", "mode only", "false"), entry.id
        assert (entry.kind == "false") == (entry.expect == "refuted") == bool(entry.correction)


def test_illegible_equations_are_marked_and_never_charged_to_the_paper():
    for number in (7, 8, 9, 10, 11, 21, 22, 23):
        assert ENTRIES[f"hanel.{number}"].reconstructed
    for entry in ENTRIES.values():
        if re.search(r"eq8|eq23|weight23|colour9|colour11|finite\(", entry.statement):
            assert entry.reconstructed, entry.id
        assert not (entry.reconstructed and entry.kind == "false"), entry.id


@pytest.mark.parametrize(
    ("name", "arguments", "n"),
    [
        ("23.error", "W=100, a=1, delta=2", 1000),
        ("figure-3", "W=100, a=1, delta=2", 10**5),
        ("figure-3.bulk", "W=100, a=1, delta=2", 10**5),
        ("gamma-0", "W=1000, a=1, delta=0", 1000),
        ("gamma-0.ten", "W=1000, a=1, delta=0", 10**4),
        ("gamma-0.thousand", "W=1000, a=1, delta=0", 10**6),
    ],
)
def test_the_stated_multipliers_are_those_that_the_solver_finds(name, arguments, n):
    fit = frequencies(polya_urn(read_process(f"polya({arguments})")), n)
    stated = re.search(r"eq23\(\w+, (\S+), (\S+), (\S+?)\)", ENTRIES[f"hanel.{name}"].statement)
    assert stated[1] == str(fit.alpha)
    assert float(stated[2]) == pytest.approx(-float(fit.log_phi), rel=1e-8)
    assert float(stated[3]) == pytest.approx(float(fit.log_zeta), abs=1e-8)


@pytest.mark.xdist_group("audit")
def test_every_claim_is_proved_or_else_refuted_with_a_proved_correction(audit_report):
    for entry in ENTRIES.values():
        found = audit_report[entry.id]
        assert found.result.error is None
        if not entry.is_definition:
            assert found.verdict == (entry.expect or "proved"), entry.id
            assert not entry.correction or found.correction.verdict == "proved", entry.id
