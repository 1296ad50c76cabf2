"""Verdicts and derivations as the data that --json prints. Exact values are formula text."""

from __future__ import annotations

from typing import Any

from urnproof.output import exact_text
from urnproof.proofs.entries import Result
from urnproof.proofs.verdict import Derivation, Verdict, Witness

Record = dict[str, Any]


def result_record(result: Result) -> Record:
    entry = result.entry
    record: Record = {
        "id": entry.id or None,
        "statement": entry.statement,
        "process": entry.process and str(entry.process),
        "where": entry.where,
        "verdict": None,
        "witness": None,
        "correction": None,
    }
    if result.verdict is not None:
        own = _verdict_record(result.verdict)
        record |= own | {"process": record["process"] or own["process"]}
    extras = {
        "written": entry.statement != record["statement"] and entry.statement,
        "file": entry.file,
        "line": entry.line,
        "title": entry.title,
        "kind": entry.kind,
        "expect": entry.expect,
        "reconstructed": entry.reconstructed,
        "note": entry.note,
        "caveat": record["verdict"] == "refuted" and entry.source.caveat,
        "error": "\n".join(str(r.error) for r in (result, result.corrected) if r and r.error),
    }
    return record | _present(extras)


def _verdict_record(verdict: Verdict) -> Record:
    claim = verdict.claim
    return {
        "statement": str(claim.statement),
        "process": claim.process and str(claim.process),
        "where": str(claim.domain),
        "verdict": verdict.verdict,
        "witness": verdict.witness and _witness_record(verdict.witness),
        "correction": verdict.correction and _verdict_record(verdict.correction),
        **_present({"reason": verdict.reason, "edit": verdict.edit}),
        **_present({"checked": verdict.coverage and str(verdict.coverage)}),
    }


def _witness_record(witness: Witness) -> Record:
    values = [x if isinstance(x, tuple) else exact_text(x) for _, x in witness.outcomes]
    return {
        "reason": witness.reason,
        "at": {word: exact_text(value) for word, value in witness.at.items()},
        "left": str(witness.left),
        "right": str(witness.right),
        **_present({"outcomes": values, "of": [kind for kind, _ in witness.outcomes]}),
    }


def derivation_record(derivation: Derivation) -> Record:
    cases = [{"formula": str(c.formula), "where": str(c.claim.domain)} for c in derivation.cases]
    recurrence = derivation.recurrence and str(derivation.recurrence)
    extras = _present({"recurrence": recurrence, "reason": derivation.reason})
    return {"verdict": derivation.verdict, "cases": cases, **extras}


def _present(record: Record) -> Record:
    return {key: value for key, value in record.items() if value}
