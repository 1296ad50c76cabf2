"""The documents for one claim, one derivation and one law."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr, call, num, substitute
from urnproof.exact.notation import read
from urnproof.exact.numbers import as_formula
from urnproof.exact.processes import Process
from urnproof.proofs.entries import Entry, Result
from urnproof.proofs.verdict import PROVED, Derivation, Verdict
from urnproof.proofs.writeup import tables
from urnproof.proofs.writeup.document import (
    Block,
    Display,
    Document,
    Inline,
    Math,
    Paragraph,
    Styled,
    Table,
    Words,
    listed,
    paragraph,
    quoted,
)
from urnproof.proofs.writeup.lines import side_tex, width
from urnproof.proofs.writeup.neat import flattened
from urnproof.proofs.writeup.processes import Processes, legend
from urnproof.proofs.writeup.proof import Writer
from urnproof.proofs.writeup.verdicts import correction_lead, sentence, verdict_blocks
from urnproof.proofs.writeup.wording import shown

RECONSTRUCTED = (
    "The equation is not legible in its source, and this form of it is a reconstruction."
)
_TITLES = {"proved": "A proof", "refuted": "A counterexample", "checked": "A claim, not proved"}
_WIDEST_CELL = 24.0  # ems


def _handout(title: Words, processes: Processes, blocks: Sequence[Block]) -> Document:
    rules, notation = processes.rules(), legend(blocks)
    start: list[Block] = [*rules]
    if notation is not None:
        start += [paragraph(Styled("Notation.", "bold")), notation]
    return Document(title, (*start, *blocks))


def remarks(entry: Entry) -> list[Block]:
    words: list[Inline] = []
    words += [Styled("Reconstructed.", "bold"), f" {RECONSTRUCTED} "] * entry.reconstructed
    words += [Styled("Note.", "italic"), f" {entry.note}"] if entry.note else []
    return [paragraph(*words)] if words else []


def unchecked(result: Result) -> Paragraph:
    """An entry with no verdict: a definition, or one that could not be read."""
    entry = result.entry
    if result.error is None:
        return paragraph(Styled("Definition.", "bold"), *_definition(entry))
    error = str(result.error).removeprefix(f"{entry.place}: ")
    lead = Styled("Not checked.", "bold"), " ", Styled(entry.statement, "code")
    return paragraph(*lead, f" gave an error: {error}")


def _definition(entry: Entry) -> list[Inline | Display]:
    """A definition is not checked, so it may be in any notation. If it is an equation, set it."""
    as_typed: list[Inline | Display] = [" ", Styled(entry.statement, "code")]
    try:
        formula = read(entry.statement, entry.definitions)
    except InputError:
        return as_typed
    if formula.op != "=":
        return as_typed
    if formula.args[0] != formula.args[1]:
        return [Display(quoted(flattened(formula)), ".")]
    defined = Styled(entry.statement.partition("=")[0].strip(), "code")
    return [" ", defined, " stands for", Display(quoted(flattened(formula.args[1])), ".")]


def finding(result: Result) -> Document:
    entry, verdict, writer = result.entry, result.verdict, Writer()
    blocks: list[Block] = [unchecked(result)]
    if verdict is not None:
        tags = entry.id, "reconstructed" * entry.reconstructed
        blocks = verdict_blocks(writer, verdict, ", ".join(filter(None, tags)))
    blocks += remarks(entry)
    if verdict is not None and verdict.correction is not None:
        blocks += [correction_lead(verdict.correction)]
        blocks += verdict_blocks(writer, verdict.correction)
    if verdict is not None and verdict.verdict == "refuted" and entry.source.caveat:
        blocks += [paragraph(entry.source.caveat)]
    title = entry.title or _TITLES.get(verdict.verdict if verdict else "", "A claim")
    return _handout((title,), writer.processes, blocks)


def derivation(found: Derivation) -> Document:
    writer, quantity = Writer(), found.claim.statement
    writer.processes.note(found.claim)
    blocks: list[Block] = []
    for place, case in enumerate(found.cases):
        coverage = None if place else found.coverage
        verdict = Verdict(PROVED, case.claim, theorem=case.theorem, coverage=coverage)
        blocks += verdict_blocks(writer, verdict, brief=bool(place))
    if not found.cases:
        reason = found.reason.removeprefix("no closed form was found").lstrip(": ")
        lead = Styled("Undecided.", "bold"), " No closed form was found for"
        blocks += [paragraph(*lead, *shown(Math((quantity,)), "."), sentence(reason))]
    elif found.reason:
        blocks += [paragraph(Styled("Incomplete.", "bold"), " ", sentence(found.reason))]
    if (recurrence := found.recurrence) is not None:
        *exceptions, equation = recurrence.args if recurrence.op == "or" else (recurrence,)
        unless = ["Unless ", *listed(exceptions, " or "), ", the"] if exceptions else ["The"]
        lead_in = " rule gives the recurrence"
        blocks += [paragraph(*unless, lead_in, Display(quoted(equation), "."))]
    named: Words = (" of ", quantity) if width(side_tex(quantity)) < 12 else ()
    return _handout(("A derivation", *named), writer.processes, blocks)


def law(
    what: Expr,
    process: Process,
    n: int,
    rows: Mapping[Any, Any],
    given: Expr | None = None,
    steps: int | None = None,
    most: int | None = None,
) -> Document:
    """The exact law as a table. With `most`, it is so many rows and nothing around them."""
    what = substitute(what, {"n": num(n)})
    given = None if given is None else substitute(given, {"n": num(n)})
    words: list[Inline] = ["The exact law of ", what]
    words += [" given ", given] if given is not None else []
    words += [f" after {steps} steps of the chain"] if steps is not None else []
    pairs = [(value, as_formula(chance)) for value, chance in list(rows.items())[:most]]
    cells = [(tables.outcome(value), chance) for value, chance in pairs]
    blocks: list[Block] = [paragraph(*words, ":")]
    if all(width(side_tex(a)) + width(side_tex(b)) < _WIDEST_CELL for a, b in cells):
        header = (what if width(side_tex(what)) < 12 else "value",), ("probability",)
        blocks += [Table("cc", header, tuple(((a,), (b,)) for a, b in cells))]
    else:
        for value, chance in pairs:
            taken = tables.literal(value) if isinstance(value, tuple) else as_formula(value)
            assert isinstance(taken, Expr)
            event = call("P", call("=", what, taken), *([given] if given else []))
            blocks += [paragraph(Display(Math((event, chance), ("=",))))]
    if len(rows) > len(pairs):
        blocks += [paragraph(f"{len(rows) - len(pairs):,} more values are not shown.")]
    if most is not None:
        return Document((), tuple(blocks))
    return _handout(("An exact law",), Processes(used={process.term: process}), blocks)
