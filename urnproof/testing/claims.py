"""Claims as tests: one formula, or one entry of a claim file."""

from __future__ import annotations

from urnproof.exact.processes import Process
from urnproof.inputs import Count, read_conditions, read_count
from urnproof.notes import verdict_note
from urnproof.proofs.batch import check_entries, needed
from urnproof.proofs.entries import Entry, Result, verdict_code
from urnproof.proofs.verdict import CHECKED, Verdict


def assert_claim(
    statement: str,
    process: str | Process | None = None,
    where: str = "",
    *,
    up_to: Count | None = None,
    require_proof: bool = False,
) -> Verdict:
    """Assert that a claim is proved or, unless a proof is required, checked on a finite range.

    >>> assert_claim("E(K) = 1 + (n-1)*u", "simon", require_proof=True).verdict
    'proved'
    """
    __tracebackhide__ = True
    last = None if up_to is None else read_count(up_to, "up_to")
    entry = Entry(statement, process, read_conditions(where), up_to=last)
    verdict = assert_entry(entry, [entry], require_proof)
    assert verdict is not None
    return verdict


def assert_entry(entry: Entry, entries: list[Entry], require_proof: bool) -> Verdict | None:
    """Fail just when `urnproof check` would exit with an error on account of this entry."""
    __tracebackhide__ = True
    result = check_entries(needed(entry, entries))[-1]
    _assert_result(result, require_proof)
    return result.verdict


def _assert_result(result: Result, require_proof: bool) -> None:
    __tracebackhide__ = True
    entry, verdict = result.entry, result.verdict
    if result.error is not None:
        raise result.error
    if verdict is not None and verdict_code(verdict.verdict, entry.expect, require_proof):
        if entry.expect:
            headline = f"expected {entry.expect}, but the claim is {verdict.verdict}"
        else:
            required = ", and a proof is required" if verdict.verdict == CHECKED else ""
            headline = f"the claim is {verdict.verdict}{required}"
        place = f"{entry.place}: " if entry.place else ""
        raise AssertionError(f"{place}{headline}\n{verdict_note(verdict)}")
    if result.corrected is not None:
        _assert_result(result.corrected, require_proof)
