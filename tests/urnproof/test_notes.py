"""The text of a verdict, a report and an audit's table."""

import random
from dataclasses import replace
from fractions import Fraction

import urnproof
from urnproof.exact.evaluate import holds
from urnproof.exact.notation import read_list
from urnproof.notes import WIDTH, _merged, report_table
from urnproof.proofs.batch import check_entries
from urnproof.proofs.entries import Entry, Source


def test_the_domain_that_is_shown_has_the_same_points():
    grid, tried = [{"x": Fraction(j, 2), "y": 1} for j in range(-1, 8)], 0
    for rng in map(random.Random, range(400)):
        relations = rng.choices(["<", "<=", ">", ">=", "!=", "!=", "="], k=rng.randint(1, 4))
        sides = (rng.sample(["x", rng.choice("0123y")], 2) for _ in relations)
        text = ", ".join(f"{a} {op} {b}" for op, (a, b) in zip(relations, sides, strict=True))
        stated = read_list(text)
        inside = [all(holds(c, point) for c in stated) for point in grid]
        if any(inside):  # an empty domain is refused before it is shown
            tried += 1
            assert [all(holds(c, point) for c in _merged(stated)) for point in grid] == inside
    assert tried > 200


def test_a_report_spells_out_a_rule_again_only_if_it_has_changed():
    entries = [Entry("E(K) >= 1", f"simon(u={u})") for u in ("1/2", "1/2", "1/3", "1/2")]
    lines = str(urnproof.Report(tuple(check_entries(entries)))).splitlines()
    ends = [line.split()[-1] for line in lines if line.startswith("Simon's process")]
    assert ends == ["1/2", "above", "1/3", "1/2"]


def test_a_correction_that_is_false_is_not_called_proved():
    [result] = check_entries([Entry("n = 0", correction=Entry("1 = 2"))])
    assert str(urnproof.Finding(result)).splitlines()[5:] == [
        "  the correction is refuted:  1 = 2",
        "    refuted",
        "      left   1",
        "      right  2",
    ]


def test_the_table_has_a_line_for_each_claim_and_then_the_witnesses():
    entries = [
        Entry("not exchangeable", "zipf", id="zipf", title="Zipf's urn", topic="Urns"),
        Entry(" + ".join("1" * 40) + " = 40", id="long", topic="Sums", reconstructed=True),
        Entry("n = 1", id="slip", topic="Sums", expect="refuted", correction=Entry("1 = 1")),
    ]
    source = Source("Notes", caveat="Copied from the board.")
    text = report_table(check_entries([replace(entry, source=source) for entry in entries]))
    _, urns, sums, star, _, zipf, errata, slip, summary = text.split("\n\n")
    assert urns.split() == ["Urns", "zipf", "proved", "Zipf's", "urn"]
    assert [line.split()[:2] for line in sums.splitlines()[1:]] == [
        ["long*", "proved"],
        ["slip", "REFUTED"],
    ]
    assert max(map(len, sums.splitlines())) <= WIDTH and star.startswith("* reconstructed")
    assert "n = 3, g = 3, u = 1/2" in zipf and "= 1/24" in zipf and "= 1/48" in zipf
    assert errata.endswith(source.caveat) and "refuted at n = 2" in slip
    assert summary == "3 claims: 2 proved, 1 refuted; all as expected"
