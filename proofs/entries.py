"""The entries of a claim file or a paper, their results, and the exit code that they earn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from urnproof.exact.claims import Claim, read_claim, read_process
from urnproof.exact.errors import InputError
from urnproof.exact.parse import Definition
from urnproof.exact.processes import Process
from urnproof.proofs.verdict import CHECKED, PROVED, REFUTED, UNDECIDED, Verdict

_WORST_FIRST = (4, 2, 1, 3)


@dataclass(frozen=True)
class Source:
    """What a file says of itself."""

    title: str = ""
    citation: str = ""
    caveat: str = ""  # to be shown wherever one of its claims is refuted
    note: str = ""


@dataclass(frozen=True)
class Entry:
    """A claim as it was written down. Nothing in it has been read as a formula yet."""

    statement: str
    process: str | Process | None = None
    where: str = ""
    id: str = ""
    expect: str | None = None
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    file: str = ""
    line: int = 0
    correction: Entry | None = None
    uses: tuple[str, ...] = ()  # ids of entries in the same file
    up_to: int | None = None
    title: str = ""
    topic: str = ""
    kind: str = ""  # a free label; with "definition", the entry is listed and not checked
    note: str = ""
    reconstructed: bool = False  # the statement is not legible in its source
    source: Source = Source()
    error: str = ""  # why the entry could not be read; checking it gives this InputError

    @property
    def is_definition(self) -> bool:
        return self.kind == "definition"

    @property
    def place(self) -> str:
        """Such as "claims.toml:12: claim mean", or nothing for a claim that is in no file."""
        parts = [f"{self.file}:{self.line}" if self.line else self.file]
        parts += [f"claim {self.id}"] if self.id and not self.id.endswith(parts[0] or " ") else []
        return ": ".join(filter(None, parts))

    def claim(self) -> Claim:
        if self.error:
            raise InputError(self.error)
        try:
            process = read_process(self.process, self.definitions) if self.process else None
        except InputError as error:
            raise type(error)(f"in the process, {error}") from None
        return read_claim(self.statement, process, self.where, self.definitions)


@dataclass(frozen=True)
class Result:
    entry: Entry
    verdict: Verdict | None = None  # None for a definition, or after an error
    error: Exception | None = None  # an InputError or an InternalError; it names the place
    corrected: Result | None = None  # of the entry's own correction, which `verdict` also holds

    def exit_code(self, require_proof: bool = False) -> int:
        own = 0
        if self.error is not None:
            own = 2 if isinstance(self.error, InputError) else 4
        elif self.verdict is not None:
            own = verdict_code(self.verdict.verdict, self.entry.expect, require_proof)
        return worst([own, self.corrected.exit_code(require_proof) if self.corrected else 0])


def verdict_code(verdict: str, expect: str | None = None, require_proof: bool = False) -> int:
    if expect is not None:
        return 0 if verdict == expect or (verdict, expect) == (PROVED, CHECKED) else 1
    return {PROVED: 0, CHECKED: 3 if require_proof else 0, REFUTED: 1, UNDECIDED: 3}[verdict]


def worst(codes: Iterable[int]) -> int:
    found = set(codes)
    return next((code for code in _WORST_FIRST if code in found), 0)


def exit_code(results: Iterable[Result], require_proof: bool = False) -> int:
    return worst(result.exit_code(require_proof) for result in results)
