"""Verdicts as a referee's note: what was read, the verdict, the evidence."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from urnproof.exact.claims import Claim
from urnproof.exact.describe import domain_text, greek, rule_text
from urnproof.exact.formula import is_random, walk
from urnproof.exact.processes import Process, build
from urnproof.output import exact_text, table
from urnproof.proofs.entries import Entry, Result, verdict_code
from urnproof.proofs.verdict import (
    CHECKED,
    PROVED,
    REFUTED,
    UNEQUAL,
    VERDICTS,
    Derivation,
    Side,
    Verdict,
    Witness,
)

if TYPE_CHECKING:
    from urnproof.proofs.kernel.rules import Theorem

WIDTH = 100
_LONGEST_GENERAL = 60  # characters of a side's symbolic value; a longer one helps nobody
_METHODS = {
    "ChainRule": "the chain rule",
    "Counting": "counting",
    "Symmetry": "symmetry",
    "Asymmetry": "comparing two orders of the same draws",
    "Cases": "cases",
    "Evaluation": "evaluation",
}


def verdict_note(verdict: Verdict) -> str:
    return "\n".join([*_reading(verdict.claim, "claim"), *_finding(verdict)])


def derivation_note(derivation: Derivation) -> str:
    lines = list(_reading(derivation.claim, "find"))
    for case in derivation.cases:
        lines.append(f"proved  {derivation.claim.statement} = {case.formula}")
        general = derivation.claim.domain.conditions
        if extra := [c for c in case.claim.domain.conditions if c not in general]:
            lines.append(greek(f"  where {', '.join(map(str, extra))}"))
    if not derivation.cases:
        lines.append(f"undecided: {derivation.reason}")
    elif derivation.reason:
        lines.append(f"incomplete: {derivation.reason}")
    if derivation.recurrence is not None:
        lines.append(f"  recurrence  {derivation.recurrence}")
    if derivation.coverage:
        lines.append(greek(f"  cross-checked {derivation.coverage}"))
    return "\n".join(lines)


def _processes(claim: Claim) -> list[Process]:
    others = [build(node) for node in walk(claim.formula) if node.op == "process"]
    return list(dict.fromkeys(filter(None, [claim.process, *others])))


def _reading(claim: Claim, label: str) -> Iterator[str]:
    yield from map(rule_text, _processes(claim))
    yield f"{label:8}{claim.statement}"
    if domain := domain_text(claim.domain):
        yield f"{'for':8}{domain}"


def _finding(verdict: Verdict) -> Iterator[str]:
    witness = verdict.witness
    if verdict.verdict == PROVED and verdict.theorem:
        yield f"proved by {_methods(verdict.theorem)}"
        if verdict.coverage:
            yield greek(f"  cross-checked {verdict.coverage}")
    elif verdict.verdict == CHECKED:
        yield greek(f"checked {verdict.coverage}")
        yield f"  not proved: {verdict.reason.removeprefix('not proved: ')}"
    elif verdict.verdict != REFUTED:
        yield f"{verdict.verdict}: {verdict.reason}"
    if witness is not None:
        yield ("refuted" if verdict.verdict == REFUTED else "  it fails") + _place(witness)
        yield from _sides(witness, verdict.claim)
    if verdict.verdict in (PROVED, REFUTED) and verdict.reason:
        yield f"  {verdict.reason}"
    if verdict.correction is not None:
        yield from _correction(verdict.correction, verdict.claim)


def _methods(theorem: Theorem) -> str:
    from urnproof.proofs.kernel.rules import Cases, Identity

    taken = [lemma.step for lemma in theorem.proof]
    for step in taken:
        taken += (step.holds, step.fails) if isinstance(step, Cases) else ()
    words = ["induction"] if any(lemma.measure is not None for lemma in theorem.proof) else []
    words += ["telescoping" for step in taken if isinstance(step, Identity) and step.telescopings]
    words += [_METHODS[kind] for step in taken if (kind := type(step).__name__) in _METHODS]
    *first, last = dict.fromkeys(words or ["algebra"])
    return f"{', '.join(first)} and {last}" if first else last


def _place(witness: Witness) -> str:
    outcomes = () if witness.link.op == "exchangeable" else witness.outcomes
    values = [f"{word} = {exact_text(x)}" for word, x in (*witness.at.items(), *outcomes)]
    why = "" if witness.reason == UNEQUAL else f": a side is {witness.reason}"
    return greek(f" at {', '.join(values)}" if values else "") + why


def _sides(witness: Witness, claim: Claim) -> Iterator[str]:
    link, labels = witness.link, ["left", "right"]
    if link.op == "exchangeable":
        labels = [f"P({kind} = {exact_text(x)})" for kind, x in witness.outcomes]
    elif claim.formula.op == "and":
        yield f"  in {link}"
    if link.op == "=" and is_random(link.args[0]) != is_random(link.args[1]):
        labels = ["exact" if is_random(side) else "claimed" for side in link.args]
    yield table(zip(labels, map(_side, (witness.left, witness.right)), strict=True), indent="  ")


def _side(side: Side) -> str:
    text, general = str(side), str(side.general or "")
    if side.exact is not None and side.decimal:
        text += f" = {side.decimal}"
    if side.general is not None and side.general.free and len(general) <= _LONGEST_GENERAL:
        text = f"{general} = {text}" if side.exact or side.decimal else text
    return greek(text)


def _correction(correction: Verdict, original: Claim) -> Iterator[str]:
    claim = correction.claim
    holds = correction.verdict in (PROVED, CHECKED)
    lead = f"{correction.verdict} instead" if holds else f"the correction is {correction.verdict}"
    lead += greek(f", with {correction.edit}") if correction.edit else ""
    yield f"  {lead}:  {claim.statement}"
    if claim.process and claim.process != original.process:
        yield f"    {rule_text(claim.process)}"
    if claim.domain != original.domain:
        yield f"    for {domain_text(claim.domain) or 'no variables'}"
    if correction.verdict != PROVED:
        yield textwrap.indent("\n".join(_finding(correction)), "    ")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def _labels(entry: Entry) -> str:
    kind = "" if entry.is_definition else entry.kind
    return ", ".join(filter(None, [kind, "reconstructed" * entry.reconstructed]))


def _surprise(result: Result) -> str:
    expect, verdict = result.entry.expect, result.verdict
    return (
        f"expected {expect}" if expect and verdict and verdict_code(verdict.verdict, expect) else ""
    )


def result_note(result: Result, heading: str | None = None) -> str:
    """The note on one entry. If the entry has a name or a place, the note stands under that."""
    entry = result.entry
    heading = entry.place if heading is None else heading
    if result.verdict is not None:
        lines = [verdict_note(result.verdict)]
    else:
        lines = [f"{'not checked' if result.error else 'definition'}  {entry.statement}".strip()]
    for error in (r.error for r in (result, result.corrected) if r and r.error):
        lines.append(f"error: {str(error).removeprefix(f'{entry.place}: ')}")
    lines += filter(None, [_surprise(result), entry.note and _wrapped(f"note: {entry.note}")])
    if not heading:
        return "\n".join(lines)
    labels = _labels(entry)
    heading = "  ".join(filter(None, [heading, entry.title, labels and f"({labels})"]))
    return "\n".join([heading, textwrap.indent("\n".join(lines), "  ")])


def _status(result: Result) -> str:
    return result.verdict.verdict if result.verdict else "error" if result.error else "definition"


def _summary(results: Sequence[Result]) -> str:
    counts = Counter(map(_status, results))
    definitions = counts.pop("definition", 0)
    parts = [f"{counts[word]} {word}" for word in VERDICTS if counts[word]]
    parts += [f"{counts['error']} in error"] if counts["error"] else []
    line = f"{_counted(counts.total(), 'claim')}: {', '.join(parts) or 'nothing to check'}"
    line += f"; {_counted(definitions, 'definition')}" if definitions else ""
    if surprises := sum(bool(_surprise(result)) for result in results):
        return f"{line}; {surprises} not as expected"
    return line


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def report_note(results: Sequence[Result]) -> str:
    """The note on every entry, and a count of the verdicts."""
    caveats = (r.entry.source.caveat for r in results if _status(r) == REFUTED)
    closing = map(_wrapped, filter(None, dict.fromkeys(caveats)))
    return "\n\n".join([*map(result_note, results), *closing, _summary(results)])


def report_table(results: Sequence[Result]) -> str:
    """For each source, a line on every entry and then the note on each that did not hold."""
    parts = []
    for source, group in groupby(results, lambda result: result.entry.source):
        entries = list(group)
        parts += [_wrapped(text) for text in (source.title, source.citation, source.note) if text]
        parts.append(table(map(_row, entries), ("id", "verdict", "statement")))
        used = (p for r in entries if r.verdict for p in _processes(r.verdict.claim))
        parts.append(
            "\n".join(["The rules", *(f"  {x}" for x in dict.fromkeys(map(rule_text, used)))])
        )
        if failed := [
            r for r in entries if _status(r) not in (PROVED, CHECKED, "definition") or _surprise(r)
        ]:
            parts.append(
                "\n".join(["Errata and other refutations", _wrapped(source.caveat)]).strip()
            )
            parts += [result_note(result, result.entry.id) for result in failed]
    return "\n\n".join([*parts, _summary(results)])


def _row(result: Result) -> tuple[str, str, str]:
    entry = result.entry
    remarks = ", ".join(filter(None, [_labels(entry), _surprise(result)]))
    statement = textwrap.shorten(entry.statement, 64, placeholder=" …")
    return entry.id, _status(result), f"{statement}  ({remarks})" if remarks else statement
