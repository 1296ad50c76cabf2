"""The audit, and any claim file, as one report."""

import re

import pytest

import urnproof
from urnproof.proofs.writeup.document import Heading, Statement
from urnproof.proofs.writeup.tex import tex

ODD = r"100% & a_b \input{x} $5 #1 ~^ {Pólya} Erdős θ≤1 漢 [x] <b>"
CLAIMS = f"""
title = '{ODD}'
citation = '{ODD} https://example.org/{"long_" * 30}'
caveat = '{ODD}'

[[claim]]
id = '{ODD}'
title = '{ODD}'
topic = '{ODD}'
note = '{ODD}'
statement = "E(K) = n*u"
process = "simon"
reconstructed = true
correction.statement = "E(K) = 1 + (n - 1)*u"

[[claim]]
id = "again"
statement = "E(K) = 1 + (n - 1)*u"
process = "simon"

[[claim]]
id = "defined"
kind = "definition"
statement = '{ODD}'

[[claim]]
id = "broken"
statement = '{ODD}'
"""


@pytest.fixture(scope="module")
def odd_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "claims.toml"
    path.write_text(CLAIMS, "utf-8")
    return urnproof.check(path)


def test_titles_ids_and_notes_stay_text(odd_report):
    source = odd_report.latex()
    assert source.isascii()
    assert r"\input" not in source
    assert r"100\% \& a\_b \textbackslash{}input\{x\} \$5 \#1" in " ".join(source.split())
    assert r"P\'{o}lya" in source
    assert "<b>" not in odd_report._repr_markdown_()
    assert "$5" not in odd_report._repr_markdown_()


def test_odd_text_compiles_cleanly(odd_report, faults):
    assert faults(odd_report.latex()) == []


def test_a_reconstruction_is_marked_alone_and_in_a_report(odd_report):
    assert r"\textbf{Reconstructed.}" in odd_report.latex()
    assert r"\textbf{Reconstructed.}" in odd_report[0].latex()
    assert "econstructed" not in odd_report["again"].latex()


def test_what_is_proved_once_is_cited_the_second_time(odd_report):
    source = odd_report.latex()
    assert source.count("By induction") == 1
    assert "This is Theorem~" in source


@pytest.fixture(scope="module")
def audit(audit_report):
    return audit_report._document()


@pytest.mark.xdist_group("audit")
def test_the_audit_compiles_with_no_overfull_line_or_undefined_reference(audit, faults):
    assert faults(tex(audit)) == []


@pytest.mark.xdist_group("audit")
def test_the_audit_has_its_parts_in_order_and_every_claim(audit, audit_report):
    source = tex(audit)
    parts = ["{Summary}", "{Errata", r"\begin{figure}", r"\subsection{Yule", "{thebibliography}"]
    places = [source.index(part) for part in parts]
    assert places == sorted(places)
    headings = [b for b in audit.blocks if isinstance(b, Heading) and b.level == 3 and b.label]
    assert sorted(h.words[0].text for h in headings) == sorted(x.id for x in audit_report)
    proved = [
        x
        for f in audit_report
        for x in (f, f.correction)
        if x is not None and x.verdict == "proved"
    ]
    theorems = [b for b in audit.blocks if isinstance(b, Statement) and b.kind == "Theorem"]
    assert len(theorems) == len(proved)
    assert not re.search(r"The\s+kernel's\s+rule", source), "a kind of step has no words"


@pytest.mark.xdist_group("audit")
def test_every_formula_in_the_audits_proofs_is_true_by_enumeration(audit, referee):
    asserted, untested = referee(audit, limits=False)
    assert len(asserted) > 800
    assert len(untested) < len(asserted) / 50, untested
