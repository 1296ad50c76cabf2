"""Verdicts as a referee's note: what was read, the verdict, the evidence."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from urnproof.exact.claims import Claim, Domain
from urnproof.exact.describe import domain_text, greek, rule_text
from urnproof.exact.errors import Undefined
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import (
    MOMENTS,
    RELATIONS,
    Expr,
    call,
    conjuncts,
    is_random,
    mirrored,
    name,
    num,
)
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
_LEAST_ROOM = 50  # characters of a table's last column
_RECONSTRUCTED = "* reconstructed: the statement is not legible in the source"
_SETTLED = (PROVED, CHECKED, "definition")
Told = dict[str, str]  # the rule that a report last gave for each title of a process
_METHODS = {
    "ChainRule": "the chain rule",
    "Counting": "counting",
    "Symmetry": "symmetry",
    "Asymmetry": "comparing two orders of the same draws",
    "Total": "total probability",
    "AlmostSure": "showing that it has probability 1",
    "Evaluation": "evaluation",
}


def verdict_note(verdict: Verdict, told: Told | None = None) -> str:
    return "\n".join([*_reading(verdict.claim, "claim", told), *_finding(verdict)])


def derivation_note(derivation: Derivation) -> str:
    lines = list(_reading(derivation.claim, "find"))
    general = derivation.claim.domain.conditions
    for case in derivation.cases:
        lines.append(f"proved  {derivation.claim.statement} = {case.formula}")
        if extra := [c for c in case.claim.domain.conditions if c not in general]:
            lines.append(greek(f"{'':8}where {', '.join(map(str, _merged(extra)))}"))
    if derivation.coverage:
        lines.append(greek(f"  cross-checked {derivation.coverage}"))
    if not derivation.cases:
        lines.append(f"undecided: {derivation.reason}")
    elif derivation.reason:
        lines.append(f"incomplete: {derivation.reason}")
    if derivation.recurrence is not None:
        lines.append(f"  recurrence  {derivation.recurrence}")
    return "\n".join(lines)


def _reading(claim: Claim, label: str, told: Told | None = None) -> Iterator[str]:
    told = {} if told is None else told
    for process in claim.processes:
        rule = rule_text(process)
        yield f"{rule.partition(':')[0]}, as above" if told.get(process.title) == rule else rule
        told[process.title] = rule
    yield f"{label:8}{claim.statement}"
    if domain := _domain(claim.domain):
        yield f"{'for':8}{domain}"


def _domain(domain: Domain) -> str:
    return domain_text(replace(domain, conditions=tuple(_merged(domain.conditions))))


def _merged(conditions: Sequence[Expr]) -> Iterator[Expr]:
    """The same conditions, with all that compare one name with a number said once.

    >>> from urnproof.exact.notation import read_list
    >>> list(_merged(read_list("u >= 0, u < 1, n >= 1, u != 0, n >= 2")))
    [0 < u < 1, n >= 2]
    """
    for key, group in _grouped(conditions).items():
        if not isinstance(key, str):
            yield key
            continue
        word = name(key)
        values = {op: [c.args[1].value for c in group if c.op == op] for op in RELATIONS}
        low = max(values[">"] + values[">="], default=None)
        high = min(values["<"] + values["<="], default=None)
        above = "<" if low in values[">"] + values["!="] else "<="
        below = "<" if high in values["<"] + values["!="] else "<="
        if values["="] or (low == high and above == below == "<=" and low is not None):
            yield call("=", word, (values["="] or [low])[0])
            continue
        if low is not None and high is not None:
            yield call("and", call(above, low, word), call(below, word, high))
        elif low is not None:
            yield call(above.replace("<", ">"), word, low)
        elif high is not None:
            yield call(below, word, high)
        yield from (call("!=", word, x) for x in values["!="] if x not in (low, high))


def _grouped(conditions: Sequence[Expr]) -> dict[str | Expr, list[Expr]]:
    """Each name to its comparisons with numbers. Any other condition is its own key."""
    groups: dict[str | Expr, list[Expr]] = {}
    for condition in conditions:
        links = [_name_first(link) for link in conjuncts(condition)]
        if all(x.op in RELATIONS and [a.op for a in x.args] == ["name", "num"] for x in links):
            for link in links:
                groups.setdefault(link.args[0].value, []).append(link)
        else:
            groups[condition] = []
    return groups


def _folded(side: Expr) -> Expr:
    """A number such as 1/2 or 5 + 3 as one node, so that it can be compared with others."""
    if side.ops <= {"num", "neg", "+", "/"}:
        with suppress(Undefined):
            if isinstance(value := evaluate(side), int | Fraction):
                return num(value)
    return side


def _name_first(link: Expr) -> Expr:
    link = link.with_args(map(_folded, link.args)) if link.op in RELATIONS else link
    if link.op not in RELATIONS or link.args[0].op != "num":
        return link
    return mirrored(link)


def _finding(verdict: Verdict) -> Iterator[str]:
    witness = verdict.witness
    if verdict.verdict == PROVED and verdict.theorem:
        source = "from the rule, " * is_random(verdict.claim.formula)
        yield f"proved {source}by {_methods(verdict.theorem)}"
        if verdict.coverage:
            yield greek(f"  cross-checked {verdict.coverage}")
    elif verdict.verdict == CHECKED:
        yield greek(f"checked {verdict.coverage}")
        yield f"  not proved: {verdict.reason.removeprefix('not proved: ')}"
    elif verdict.verdict != REFUTED:
        yield f"{verdict.verdict}: {verdict.reason}"
    if witness is not None:
        yield ("refuted" if verdict.verdict == REFUTED else "  the orders differ") + _place(witness)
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
    why = "" if witness.reason == UNEQUAL else f", where a side is {witness.reason}"
    return greek(f" at {', '.join(values)}" if values else "") + why


def _sides(witness: Witness, claim: Claim) -> Iterator[str]:
    link, labels = witness.link, ["left", "right"]
    if link.op == "exchangeable":
        labels = [f"P({kind} = {exact_text(x)})" for kind, x in witness.outcomes]
    elif claim.formula.op == "and":
        yield f"  in {link}"
    stated = [side.ops.isdisjoint(MOMENTS) for side in link.args]
    if link.op == "=" and stated[0] != stated[1]:
        labels = ["claimed" if side else "exact" for side in stated]
    yield table(zip(labels, map(_side, (witness.left, witness.right)), strict=True), indent="  ")


def _side(side: Side) -> str:
    text, general = str(side), str(side.general or "")
    if side.exact is not None and side.decimal:
        text += f" = {side.decimal}"
    if side.general is not None and side.general.free and len(general) <= _LONGEST_GENERAL:
        text = f"{general} = {text}" if side.exact or side.decimal else text
    return greek(text)


def _correction(correction: Verdict, original: Claim) -> Iterator[str]:
    claim, holds = correction.claim, correction.verdict in (PROVED, CHECKED)
    lead = f"{correction.verdict} instead" if holds else f"the correction is {correction.verdict}"
    domain = _domain(claim.domain) if claim.domain != original.domain else ""
    if claim.statement == original.statement and domain:
        yield f"  {lead} for {domain}"
    else:
        lead += greek(f", with {correction.edit}") if correction.edit else ""
        yield f"  {lead}:  {claim.statement}"
        yield from [f"    for {domain}"] if domain else []
    if claim.process and claim.process != original.process:
        yield f"    {rule_text(claim.process)}"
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


def result_note(result: Result, heading: str | None = None, told: Told | None = None) -> str:
    """The note on one entry. If the entry has a name or a place, the note stands under that."""
    entry = result.entry
    heading = entry.place if heading is None else heading
    if result.verdict is not None:
        lines = [verdict_note(result.verdict, told)]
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
    failed = list(filter(_has_failed, results))
    foreseen = failed and not any(result.exit_code() for result in failed)
    return f"{line}; all as expected" if foreseen else line


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def report_note(results: Sequence[Result]) -> str:
    """The note on every entry, and a count of the verdicts."""
    caveats = (r.entry.source.caveat for r in results if _status(r) == REFUTED)
    closing = map(_wrapped, filter(None, dict.fromkeys(caveats)))
    told: Told = {}
    notes = [result_note(result, told=told) for result in results]
    return "\n\n".join([*notes, *closing, _summary(results)])


def report_table(results: Sequence[Result]) -> str:
    """For each source, a line on every entry, and then the notes that a reader will want."""
    parts = []
    for source, group in groupby(results, lambda result: result.entry.source):
        entries, told = list(group), Told()
        heading = "\n".join(_wrapped(text) for text in (source.title, source.citation) if text)
        parts += [heading, _wrapped(source.note), *_topics(entries)]
        parts += [_RECONSTRUCTED] if any(r.entry.reconstructed for r in entries) else []
        failed = [r for r in entries if _has_failed(r)]
        shown = [r for r in entries if not _has_failed(r) and r.verdict and r.verdict.witness]
        for title, chosen in (
            ("Failures of exchangeability", shown),
            (f"Errata and other refutations\n{_wrapped(source.caveat)}".strip(), failed),
        ):
            parts += [title] if chosen else []
            parts += [result_note(result, result.entry.id or None, told) for result in chosen]
    return "\n\n".join(filter(None, [*parts, _summary(results)]))


def _has_failed(result: Result) -> bool:
    return _status(result) not in _SETTLED or result.exit_code() != 0


def _topics(results: Sequence[Result]) -> Iterator[str]:
    """One table, cut at each new topic."""
    rows = [_row(result) for result in results]
    heads = table((row[:-1] for row in rows), indent="  ").split("\n")
    width = max(map(len, heads))
    room = max(WIDTH - width - 2, _LEAST_ROOM)
    lines = (
        f"{head:{width}}  {text if len(text) <= room else text[: room - 1].rstrip() + '…'}"
        for head, (*_, text) in zip(heads, rows, strict=True)
    )
    pairs = zip(results, lines, strict=True)
    for topic, group in groupby(pairs, lambda pair: pair[0].entry.topic):
        yield "\n".join(filter(None, [topic, *(line for _, line in group)]))


def _row(result: Result) -> tuple[str, str, str, str]:
    entry, status = result.entry, _status(result)
    label = entry.id + "*" * entry.reconstructed
    kind = "" if entry.is_definition else entry.kind
    text = " ".join((entry.title or entry.statement).split())
    return label, status.upper() if _has_failed(result) else status, kind, text
