"""What `check` and `audit` return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

from urnproof.api.query import public
from urnproof.api.written import Written
from urnproof.exact.errors import nearest
from urnproof.notes import report_note, report_table, result_note
from urnproof.proofs.entries import Entry, Result, exit_code
from urnproof.proofs.verdict import CHECKED, PROVED, REFUTED, UNDECIDED, Side
from urnproof.records import result_record

if TYPE_CHECKING:
    from urnproof.proofs.writeup.document import Document


@dataclass(frozen=True)
class Witness:
    """The smallest point at which a claim fails. A side is None where it is undefined."""

    reason: str  # "unequal", "undefined" or "divergent"
    at: dict[str, Any]
    left: Any
    right: Any
    outcomes: tuple[Any, ...]


def _value(side: Side) -> Any:
    if side.exact is None or "exchangeable" in side.exact.ops:
        return side.exact or side.decimal
    return public(side.exact)


@dataclass(frozen=True, repr=False)
class Finding(Written):
    """One claim and its verdict. It prints as the note that the command prints."""

    result: Result
    require_proof: bool = False

    @property
    def id(self) -> str:
        return self.result.entry.id

    @property
    def statement(self) -> str:
        """The claim as it was read."""
        return str(self.json()["statement"])

    @property
    def where(self) -> str:
        """The domain in force."""
        return str(self.json()["where"])

    @property
    def verdict(self) -> str | None:
        """proved, checked, refuted or undecided; None for a definition or a claim in error."""
        return self.result.verdict.verdict if self.result.verdict else None

    @property
    def reason(self) -> str:
        """Why the claim is not proved, or what is wrong with it as input."""
        return self.result.verdict.reason if self.result.verdict else str(self.result.error or "")

    @property
    def witness(self) -> Witness | None:
        found = self.result.verdict.witness if self.result.verdict else None
        if found is None:
            return None
        at = {word: x if isinstance(x, int) else public(x) for word, x in found.at.items()}
        outcomes = tuple(outcome for _, outcome in found.outcomes)
        return Witness(found.reason, at, _value(found.left), _value(found.right), outcomes)

    @property
    def correction(self) -> Finding | None:
        """A nearby claim, with its own verdict."""
        found = self.result.verdict.correction if self.result.verdict else None
        if found is None:
            return None
        return replace(self, result=Result(Entry(str(found.claim.statement)), found))

    @property
    def exit_code(self) -> int:
        return self.result.exit_code(self.require_proof)

    def __bool__(self) -> bool:
        """Whether the command would succeed, so that `assert check(...)` can fail."""
        return self.exit_code == 0

    def json(self) -> dict[str, Any]:
        return result_record(self.result)

    def __repr__(self) -> str:
        return result_note(self.result)

    def _document(self) -> Document:
        from urnproof.proofs.writeup import handouts

        return handouts.finding(self.result)

    def _repr_latex_(self) -> str:
        from urnproof.proofs.writeup import glances

        return glances.results([self.result])


@dataclass(frozen=True, repr=False)
class Report(Written, Sequence[Finding]):
    """Findings in the order given. Index it by position or by id."""

    results: tuple[Result, ...]
    require_proof: bool = False
    as_table: bool = False

    @overload
    def __getitem__(self, key: int | str) -> Finding: ...
    @overload
    def __getitem__(self, key: slice) -> Report: ...
    def __getitem__(self, key: int | str | slice) -> Finding | Report:
        if isinstance(key, slice):
            return replace(self, results=self.results[key])
        if isinstance(key, str):
            ids = [result.entry.id for result in self.results]
            if key not in ids:
                raise KeyError(f"no claim {key}.{nearest(key, ids)}")
            key = ids.index(key)
        return Finding(self.results[key], self.require_proof)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def verdict(self) -> str | None:
        """The weakest verdict; None if a claim is in error, or there are only definitions."""
        found = {finding.verdict for finding in self}
        if any(result.error for result in self.results):
            return None
        return next((v for v in (REFUTED, UNDECIDED, CHECKED, PROVED) if v in found), None)

    @property
    def witness(self) -> Witness | None:
        """That of the first claim that is refuted."""
        return next((finding.witness for finding in self if finding.verdict == REFUTED), None)

    @property
    def exit_code(self) -> int:
        return exit_code(self.results, self.require_proof)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def json(self) -> dict[str, Any]:
        return {"claims": [finding.json() for finding in self]}

    def __repr__(self) -> str:
        return (report_table if self.as_table else report_note)(self.results)

    def _document(self) -> Document:
        from urnproof.proofs.writeup import report

        return report.report(self.results)

    def _error(self) -> Exception | None:
        parts = (part for result in self.results for part in (result, result.corrected) if part)
        return next((part.error for part in parts if part.error), None)

    def _glance(self) -> Document:
        from urnproof.proofs.writeup import report

        return report.overview(self.results)

    def _repr_latex_(self) -> str:
        from urnproof.proofs.writeup import glances

        return glances.results(self.results)
