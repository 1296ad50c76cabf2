"""Small pieces that the sentences of a proof are made from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from urnproof.exact.formula import Expr
from urnproof.proofs.writeup.document import Display, Inline, Math, listed
from urnproof.proofs.writeup.lines import one_line, side_tex, width

Parts = list[Inline | Display]
Cite = Callable[[int], list[Inline]]  # how the text names a lemma
_INLINE = 12.0  # ems: a wider formula is displayed
_TALL = (r"\sum", r"\prod", r"\lim", "cases")


def shown(math: Math, end: str = "") -> Parts:
    """In the line if it is small, and displayed if not."""
    tex = one_line(math)
    stacked = tex.count("frac") > 1 or ("frac" in tex and "^" in tex)
    if stacked or width(tex) > _INLINE or any(word in tex for word in _TALL):
        return [Display(math, end)]
    return [" ", math, f"{end} "]


def is_long(formula: Expr) -> bool:
    return width(side_tex(formula)) > 3 * _INLINE


def displayed(formulas: Sequence[Math], end: str) -> Parts:
    return [Display(math, end if math is formulas[-1] else ",") for math in formulas]


def lowered(words: Parts) -> Parts:
    """The words without their capital, to go on from a comma."""
    first = words[0]
    return [first[0].lower() + first[1:], *words[1:]] if isinstance(first, str) else words


def reasons(sources: Iterable[int | None], cite: Cite) -> list[Inline]:
    """Such as "the induction hypothesis and Lemma 2". None is the hypothesis."""
    found = set(sources)
    lemmas = [cite(index) for index in sorted(x for x in found if x is not None)]
    return listed([*["the induction hypothesis"] * (None in found), *lemmas])
