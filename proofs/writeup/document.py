"""A document as data. Every `str` in it is text, and only a `Symbol` holds markup."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from urnproof.exact.formula import RELATIONS, Expr
from urnproof.exact.text import is_chain

if TYPE_CHECKING:
    from urnproof.proofs.kernel.setting import Setting


@dataclass(frozen=True)
class Symbol:
    """Mathematics that the formula language cannot say. Never made from a user's text."""

    tex: str


@dataclass(frozen=True)
class Math:
    """Sides joined by relations, by "->" or "~=" (rounded), or by "~" for a ratio that tends to 1.

    With a `setting`, the document asserts them at each of its points, and each of `checked` is
    the kernel's own form of the side in the same place. Without one, they are only quoted.
    """

    sides: tuple[Expr | Symbol, ...]
    signs: tuple[str, ...] = ()
    setting: Setting | None = None
    checked: tuple[Expr, ...] = ()
    decimals: bool = False  # its numbers were typed, so 0.25 is to stay 0.25


@dataclass(frozen=True)
class Styled:
    text: str
    style: Literal["bold", "italic", "code"]


@dataclass(frozen=True)
class Ref:
    """The number of the statement, heading, figure or source with this label."""

    label: str
    kind: Literal["number", "page", "source"] = "number"


Inline = str | Expr | Symbol | Math | Styled | Ref
Words = tuple[Inline, ...]


@dataclass(frozen=True)
class Display:
    math: Math
    end: str = ""  # its punctuation


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Inline | Display, ...]


@dataclass(frozen=True)
class Heading:
    level: int  # from 1. Those of level 3 have no number
    words: Words
    label: str = ""


@dataclass(frozen=True)
class Statement:
    kind: Literal["Theorem", "Lemma", "Claim"]
    body: Paragraph
    label: str
    title: str = ""


@dataclass(frozen=True)
class Proof:
    paragraphs: tuple[Paragraph, ...]
    of: str = ""  # the label of its theorem, if lemmas stand between them


@dataclass(frozen=True)
class Table:
    """Each column is centred ("c"), flush left ("l"), or the one that wraps ("p")."""

    columns: str
    header: tuple[Words, ...]  # may be empty
    rows: tuple[tuple[Words, ...], ...]


@dataclass(frozen=True)
class Figure:
    """Two series against one integer."""

    variable: Expr
    xs: tuple[int, ...]
    dots: tuple[float, ...]
    rings: tuple[float, ...]
    caption: Words
    label: str


@dataclass(frozen=True)
class Contents:
    pass


@dataclass(frozen=True)
class Bibliography:
    sources: tuple[tuple[str, str], ...]  # labels and citations


Block = Paragraph | Heading | Statement | Proof | Table | Figure | Contents | Bibliography


@dataclass(frozen=True)
class Document:
    title: Words
    blocks: tuple[Block, ...]


def paragraph(*parts: Inline | Display) -> Paragraph:
    return Paragraph(parts)


def split(formula: Expr) -> tuple[tuple[Expr, ...], tuple[str, ...]]:
    """The sides and signs of a relation or a chain. Anything else is one side."""
    if formula.op not in RELATIONS and not is_chain(formula):
        return (formula,), ()
    links = formula.args if formula.op == "and" else (formula,)
    return (links[0].args[0], *(link.args[1] for link in links)), tuple(x.op for x in links)


def quoted(formula: Expr) -> Math:
    return Math(*split(formula))


def listed(items: Iterable[Inline | Sequence[Inline]], last: str = " and ") -> list[Inline]:
    """a, b and c."""
    groups = [list(item) if isinstance(item, list | tuple) else [item] for item in items]
    words: list[Inline] = []
    for place, group in enumerate(groups):
        words += [last if place == len(groups) - 1 else ", "] if place else []
        words += group  # type: ignore[arg-type]
    return words


def mathematics(blocks: Iterable[Block]) -> Iterator[Math]:
    """Every formula in the running text, in order."""
    for block in blocks:
        if isinstance(block, Statement):
            yield from mathematics([block.body])
        elif isinstance(block, Proof):
            yield from mathematics(block.paragraphs)
        elif isinstance(block, Paragraph):
            for part in block.parts:
                if isinstance(part, Display | Math):
                    yield part.math if isinstance(part, Display) else part
                elif isinstance(part, Expr):
                    yield quoted(part)
