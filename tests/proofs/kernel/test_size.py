"""What the manual says of the trusted base, and that the prover knows no process by name."""

import re
from pathlib import Path

import pytest

from urnproof.exact.processes import PROCESS_NAMES

ROOT = Path(__file__).resolve().parents[3]


def test_the_manual_gives_the_size_of_the_trusted_base():
    page = (ROOT / "docs" / "trust.md").read_text("utf-8")
    (_, kernel), (names, language) = re.findall(r"\| ([^|]+) \| (\d,\d00) \|", page)
    modules = [ROOT / "exact" / f"{word}.py" for word in re.findall(r"`(\w+)`", names)]
    for stated, files in ((kernel, (ROOT / "proofs" / "kernel").glob("*.py")), (language, modules)):
        lines = sum(len(file.read_text("utf-8").splitlines()) for file in files)
        assert lines == pytest.approx(int(stated.replace(",", "")), rel=0.05)


def test_the_prover_names_no_process_and_no_publication():
    names = {*PROCESS_NAMES, "scalas", "hanel", "yule"} - {"rule", "urn"}
    for folder in ("kernel", "search"):
        for file in (ROOT / "proofs" / folder).glob("*.py"):
            assert names.isdisjoint(re.findall(r"\w+", file.read_text("utf-8").lower())), file
