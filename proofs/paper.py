"""The marked equations of a LaTeX paper, as the entries of a claim file."""

import os
from collections.abc import Iterator
from dataclasses import replace

from urnproof.exact.claims import process_definitions, read_process
from urnproof.exact.errors import InputError, nearest
from urnproof.exact.notation import define
from urnproof.proofs.claimfile import read_text
from urnproof.proofs.entries import Entry
from urnproof.proofs.paper_scan import Marked, marked, on_line
from urnproof.proofs.verdict import VERDICTS


def read_paper(path: str | os.PathLike[str]) -> list[Entry]:
    """An entry for each step of each equation that a `% urnproof:` comment marks."""
    file, paper = os.fspath(path), read_text(path)
    try:
        entries = [entry for equation in marked(paper) for entry in _entries(equation, file)]
    except InputError as error:
        raise type(error)(f"{file}:{error}") from None
    if not entries:
        raise InputError(f"{file} marks no equation: put '% urnproof: process = ...' before one")
    return entries


def _entries(equation: Marked, file: str) -> Iterator[Entry]:
    settings, steps = dict(equation.settings), equation.steps
    with on_line(equation.line):
        chosen = _chosen(settings.get("steps", ""), len(steps))
        expected = _expected(settings.get("expect", ""), len(chosen))
    shared = Entry("", where=settings.get("where", ""), note=settings.get("note", ""), file=file)
    try:
        process = read_process(settings["process"]) if settings.get("process") else None
        declarations = [value for key, value in equation.settings if key == "define"]
        definitions = define(declarations, process_definitions(process))
        shared = replace(shared, process=process, definitions=definitions)
    except InputError as error:
        shared = replace(shared, error=f"in its marker or the defaults, {error}")
    stems = [settings.get("id") or step.label or f"{file}:{step.line}" for step in steps]
    for position, expect in zip(chosen, expected, strict=True):
        step, stem = steps[position], stems[position]
        part = f".{position + 1}" if stems.count(stem) > 1 else ""
        yield replace(
            shared, statement=step.statement, line=step.line, id=stem + part, expect=expect
        )


def _chosen(steps: str, count: int) -> list[int]:
    numbers = [str(number) for number in range(1, count + 1)]
    given = steps.replace(",", " ").split() or numbers
    if not set(given) <= set(numbers):
        raise InputError(f"steps takes numbers from 1 to {count}, such as 'steps = 1, 2'")
    return [int(number) - 1 for number in given]


def _expected(expect: str, count: int) -> list[str | None]:
    """One verdict for all the steps, or one for each."""
    words = expect.lower().replace(",", " ").split()
    for word in words:
        if word not in VERDICTS:
            raise InputError(f"expect takes {', '.join(VERDICTS)}.{nearest(word, VERDICTS)}")
    if len(words) not in (0, 1, count):
        raise InputError(f"expect has {len(words)} verdicts for {count} step(s)")
    return [*words] if words[1:] else [words[0] if words else None] * count
