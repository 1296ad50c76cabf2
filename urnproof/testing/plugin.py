"""A pytest plugin that collects claim files: `pytest -p urnproof.testing.plugin`.

It has no entry point, so a project that does not ask for it never loads it. The mathematics is
imported only once a claim file is found.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from urnproof.proofs.entries import Entry


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "urnproof_files",
        "patterns for the names of claim files",
        type="args",
        default=["claims*.toml", "*.claims.toml"],
    )
    parser.getgroup("urnproof").addoption(
        "--urnproof-require-proof",
        action="store_true",
        help="fail a claim that is only checked on a finite range",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimFile | None:
    named = file_path.suffix == ".toml" and parent.session.isinitpath(file_path)
    if named or any(map(file_path.match, parent.config.getini("urnproof_files"))):
        return ClaimFile.from_parent(parent, path=file_path)
    return None


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        from urnproof.exact.errors import InputError
        from urnproof.proofs.claimfile import read_claims

        try:
            entries = read_claims(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for number, entry in enumerate(entries, 1):
            if entry.error or not entry.is_definition:
                name = entry.id or f"claim-{number}"
                yield ClaimItem.from_parent(self, name=name, entry=entry, entries=entries)


class ClaimItem(pytest.Item):
    def __init__(self, *, entry: Entry, entries: list[Entry], **node: Any) -> None:
        super().__init__(**node)
        self.entry, self.entries = entry, entries

    def runtest(self) -> None:
        from urnproof.exact.errors import InputError
        from urnproof.testing.claims import assert_entry

        try:
            assert_entry(self.entry, self.entries, self.config.getoption("urnproof_require_proof"))
        except (AssertionError, InputError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.entry.line - 1, 0), f"claim {self.name}"
