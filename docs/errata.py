"""Write errata.md from the audit: python docs/errata.py"""

import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import urnproof
from urnproof.notes import WIDTH, verdict_note

PAGE = Path(__file__).with_suffix(".md")
HEAD = """\
# Errata

These are the claims that `urnproof audit` refutes, each with its smallest witness and a correction.
They are the errata of the transcriptions, as read. Both publications came as machine transcriptions
and were not compared with the originals, so a slip may be the transcription's and not an author's.
Some entries are no slip, but an Ansatz or an approximation taken literally; their notes say so.

Each claim is a model-labelled reading of its source, in the [formula language](formulas.md). An id
has the number of the equation, or a short name for a statement in the prose.
`python docs/errata.py` writes this page from the audit, and a test fails if the two differ."""


def page(findings: Iterable[urnproof.Finding]) -> str:
    return "\n\n".join([HEAD, *_sections(findings)]) + "\n"


def _sections(findings: Iterable[urnproof.Finding]) -> Iterator[str]:
    refuted = (finding.result for finding in findings if finding.verdict == "refuted")
    for source, results in groupby(refuted, lambda result: result.entry.source):
        yield f"## {source.title}"
        yield _prose(f"{source.citation}. {source.note}")
        for result in results:
            assert result.verdict is not None
            yield f"### `{result.entry.id}`: {result.entry.title}"
            yield _prose(result.entry.note)
            yield f"```text\n{verdict_note(result.verdict)}\n```"


def _prose(text: str) -> str:
    """A note as Markdown, in which the stars of a formula would make italics."""
    return textwrap.fill(text.replace("*", r"\*"), WIDTH, break_on_hyphens=False)


if __name__ == "__main__":
    PAGE.write_text(page(urnproof.audit()), "utf-8")
