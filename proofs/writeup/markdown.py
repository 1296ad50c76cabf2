"""Print a document as Markdown with mathematics, for notebooks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from urnproof.proofs.writeup.document import (
    Block,
    Display,
    Document,
    Heading,
    Inline,
    Math,
    Paragraph,
    Proof,
    Ref,
    Statement,
    Styled,
    Table,
)
from urnproof.proofs.writeup.lines import broken, one_line, side_tex

_ROOM = 44.0
_MARKS = {"bold": "**", "italic": "*", "code": ""}


def markdown(document: Document) -> str:
    """The text and the tables. Figures, contents and bibliography are for paper."""
    labels = [block.label for block in document.blocks if isinstance(block, Statement)]
    printer = _Printer({label: str(place) for place, label in enumerate(labels, 1)})
    return "\n\n".join(filter(None, map(printer.block, document.blocks))) + "\n"


def _escaped(text: str) -> str:
    # A dollar in an element of its own cannot pair with another to make mathematics.
    plain = re.sub(r"[\\`*_\[\]<>&|#~]", lambda found: f"&#{ord(found[0])};", text)
    return re.sub(r"\s+", " ", plain).replace("$", "<span>&#36;</span>")


class _Printer:
    def __init__(self, numbers: dict[str, str]) -> None:
        self.numbers = numbers

    def block(self, block: Block) -> str:
        match block:
            case Paragraph(parts):
                return self.words(parts)
            case Heading(level, words, _):
                return f"{'#' * min(level + 2, 4)} {self.words(words)}"
            case Statement(kind, body, label, title):
                named = f" ({_escaped(title)})" if title else ""
                return f"**{kind} {self.numbers[label]}**{named}. {self.block(body)}"
            case Proof(paragraphs, of):
                start = f"*Proof of Theorem {self.numbers[of]}.* " if of else "*Proof.* "
                return start + "\n\n".join(map(self.block, paragraphs)) + "\n∎"
            case Table(columns, header, rows):
                cells = [map(self.words, row) for row in (header or [()] * len(columns), *rows)]
                first, *rest = (
                    "| " + " | ".join(x.replace("|", r"\vert ") for x in row) + " |"
                    for row in cells
                )
                rule = "".join("|:-:" if kind == "c" else "|:--" for kind in columns) + "|"
                return "\n".join([first, rule, *rest])
        return ""

    def words(self, parts: Iterable[Inline | Display]) -> str:
        text = "".join(map(self.inline, parts))
        return re.sub(r" *\n\n\s*", "\n\n", text).strip()

    def inline(self, part: Inline | Display) -> str:
        if isinstance(part, str):
            return _escaped(part)
        if isinstance(part, Styled):
            return _MARKS[part.style] + _escaped(part.text) + _MARKS[part.style]
        if isinstance(part, Ref):
            return self.numbers.get(part.label, "")
        if not isinstance(part, Display):
            return f"${one_line(part) if isinstance(part, Math) else side_tex(part)}$"
        found = broken(part.math, _ROOM)
        body = found.head + r" \\ ".join(f"&{line}" for line in found.lines) + part.end
        if found.head or found.lines[1:]:
            return f"\n\n$$\\begin{{aligned}}{body}\\end{{aligned}}$$\n\n"
        return f"\n\n$${found.lines[0]}{part.end}$$\n\n"
