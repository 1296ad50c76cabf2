"""Print a document as LaTeX, on packages that every distribution has."""

from __future__ import annotations

import hashlib
import re
import textwrap
from collections.abc import Iterable

from urnproof.exact.formula import Expr
from urnproof.proofs.writeup import picture
from urnproof.proofs.writeup.document import (
    Bibliography,
    Block,
    Contents,
    Display,
    Document,
    Figure,
    Heading,
    Inline,
    Math,
    Paragraph,
    Proof,
    Ref,
    Statement,
    Styled,
    Symbol,
    Table,
    Words,
)
from urnproof.proofs.writeup.escape import escape
from urnproof.proofs.writeup.lines import broken, one_line, side_tex, width

PACKAGES = r"""\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,amssymb,amsthm,booktabs,graphicx,longtable}"""
_PREAMBLE = rf"""\documentclass[11pt,a4paper]{{article}}
{PACKAGES}
\usepackage[textwidth=155mm,textheight=235mm]{{geometry}}
\usepackage[hidelinks,bookmarks=false]{{hyperref}}"""
_DEFINITIONS = r"""\ifcsname urnfit\endcsname\else
  {\theoremstyle{definition}
   \newtheorem{urntheorem}{Theorem}
   \newtheorem{urnlemma}[urntheorem]{Lemma}
   \newtheorem{urnclaim}[urntheorem]{Claim}}
  % A formula, shrunk if it is wider than this share of the line.
  \gdef\urnfit#1#2{{\sbox0{$\displaystyle{}#2$}%
    \ifdim\wd0>#1\linewidth\resizebox{#1\linewidth}{!}{\usebox0}\else\usebox0\fi}}
\fi"""
_LOOSE = r"""\allowdisplaybreaks\tolerance=2000 \emergencystretch=12em
\relpenalty=5000 \binoppenalty=9000
\parindent=0pt \parskip=.6ex plus .3ex \renewcommand{\arraystretch}{1.2}"""
# Ems in a line: of the page above, and of the narrowest standard class for a fragment.
_ROOM = {False: 39.0, True: 31.5}
_SAFE = 0.85  # of the room: an estimate below this needs no guard
_STYLES = {"bold": "textbf", "italic": "emph", "code": "texttt"}
_SECTIONS = ("section", "subsection", "subsubsection")
_LONG_TABLE = 9  # rows


def tex(document: Document, *, fragment: bool = False) -> str:
    r"""A whole document, or a fragment for \input."""
    printer = _Printer(fragment)
    body = "\n\n".join(filter(None, map(printer.block, document.blocks)))
    # Labels differ between documents, so that one file can input several.
    body = body.replace("{urn:", "{urn" + hashlib.sha256(body.encode()).hexdigest()[:6] + ":")
    if fragment:
        needs = textwrap.indent(PACKAGES, "%   ")
        lines = ["% Written by urnproof. The preamble needs:", needs, _DEFINITIONS]
        lines += [rf"\begingroup{_LOOSE}", "", body, "", r"\endgroup"]
    else:
        title = printer.words(document.title)
        lines = ["% Written by urnproof.", _PREAMBLE, _DEFINITIONS, _LOOSE, r"\begin{document}", ""]
        lines += [rf"\begin{{center}}\Large {title}\end{{center}}", "", body, "", r"\end{document}"]
    return "\n".join(lines) + "\n"


def _wrapped(source: str) -> str:
    return textwrap.fill(source, 100, break_long_words=False, break_on_hyphens=False)


def _label(label: str) -> str:
    return rf"\label{{urn:{label}}}" if label else ""


class _Printer:
    def __init__(self, fragment: bool) -> None:
        self.fragment, self.room = fragment, _ROOM[fragment]

    def block(self, block: Block) -> str:
        match block:
            case Paragraph():
                return self.paragraph(block)
            case Heading(level, words, label):
                star = "*" if level == len(_SECTIONS) or not label else ""
                anchor = r"\csname phantomsection\endcsname" if star and label else ""
                heading = rf"\{_SECTIONS[level - 1]}{star}{{{self.words(words)}}}"
                return _wrapped(heading + anchor + _label(label))
            case Statement(kind, body, label, title):
                word, named = f"urn{kind.lower()}", f"[{{{escape(title)}}}]" if title else ""
                start = rf"\begin{{{word}}}{named}{_label(label)}"
                return "\n".join([start, self.paragraph(body), rf"\end{{{word}}}"])
            case Proof(paragraphs, of):
                start = r"\begin{proof}" + (rf"[Proof of Theorem~\ref{{urn:{of}}}]" if of else "")
                texts = [self.paragraph(p, last=p is paragraphs[-1]) for p in paragraphs]
                return "\n".join([start, "\n\n".join(texts), r"\end{proof}"])
            case Table():
                return self.table(block)
            case Figure():
                caption = rf"\caption{{{self.words(block.caption)}}}{_label(block.label)}"
                drawn = picture.draw(block)
                return "\n".join(
                    [r"\begin{figure}[!htb]\centering", drawn, caption, r"\end{figure}"]
                )
            case Contents():
                return "" if self.fragment else r"{\parskip=0pt \tableofcontents}"
            case Bibliography(sources):
                items = (_wrapped(rf"\bibitem{{urn:{x}}} {escape(text)}") for x, text in sources)
                return "\n".join([r"\begin{thebibliography}{99}", *items, r"\end{thebibliography}"])

    def paragraph(self, block: Paragraph, *, last: bool = False) -> str:
        lines: list[str] = []
        run: list[Inline] = []
        shown: list[Display] = []
        for part in block.parts:
            if isinstance(part, Display):
                lines += [_wrapped(self.words(run).strip())] if run else []
                run, shown = [], [*shown, part]
            else:
                lines += [self.displays(shown)] if shown else []
                run, shown = [*run, part], []
        lines += [self.displays(shown, last) if shown else _wrapped(self.words(run).strip())]
        return "\n".join(filter(None, lines))

    def displays(self, displays: list[Display], last: bool = False) -> str:
        """Neighbours share one environment, which spares the space between two."""
        rows = [self.display(display) for display in displays]
        qed = r" \qedhere" if last and "urnfit" not in "".join(rows) else ""
        if len(rows) > 1:
            return "\\begin{gather*}\n" + " \\\\\n".join(rows) + f"{qed}\n\\end{{gather*}}"
        if "\n" not in rows[0]:
            return f"\\[ {rows[0]}{qed} \\]"
        lines = "\n".join(rows[0].splitlines()[1:-1])
        return f"\\begin{{align*}}\n{lines}{qed}\n\\end{{align*}}"

    def display(self, display: Display) -> str:
        found = broken(display.math, self.room - 1)
        lines = [self.guarded(line, found.room) for line in found.lines]
        lines[-1] += display.end
        if len(lines) == 1:
            return f"{found.head} {lines[0]}".strip()
        body = found.head + " \\\\\n".join(f"  &{line}" for line in lines)
        return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"

    def guarded(self, line: str, room: float) -> str:
        if width(line) <= room * _SAFE:
            return line
        return rf"\urnfit{{{room / self.room - 0.01:.2f}}}{{{line}}}"

    def words(self, words: Iterable[Inline], room: float | None = None) -> str:
        """With `room`, the words are a cell of a table."""
        return "".join(self.inline(part, room) for part in words)

    def inline(self, part: Inline, room: float | None) -> str:
        if isinstance(part, str):
            return escape(part)
        if isinstance(part, Styled):
            return rf"\{_STYLES[part.style]}{{{escape(part.text)}}}"
        if isinstance(part, Ref):
            command = {"number": "ref", "page": "pageref", "source": "cite"}[part.kind]
            return rf"\{command}{{urn:{part.label}}}"
        source = _source(part)
        if room is None:
            return f"${self.guarded(source, self.room * 0.7)}$"
        style = r"\displaystyle " if re.search(r"\\frac\{(?!\d+\}\{\d+\})", source) else ""
        return f"${style}{self.guarded(source, room)}$"

    def table(self, table: Table) -> str:
        rows = [table.header, *table.rows] if table.header else list(table.rows)
        widths = [max(map(_cell_width, column)) for column in zip(*rows, strict=True)]
        free = self.room - 1.3 * len(widths)
        fixed = sum(w for w, kind in zip(widths, table.columns, strict=True) if kind != "p")
        share = free * (0.6 if "p" in table.columns else 0.95)
        # A column of its natural width gets a margin for the error of the estimate.
        rooms = [w * min(1.3, share / max(fixed, 1)) for w in widths]
        rest = free - sum(r for r, kind in zip(rooms, table.columns, strict=True) if kind != "p")
        wrapping = rf"p{{{rest / self.room:.2f}\linewidth}}"
        lines = []
        for row in rows:
            cells = zip(row, rooms, table.columns, strict=True)
            texts = [self.words(x, None if kind == "p" else room) for x, room, kind in cells]
            ragged = (r"\raggedright " * (kind == "p") for kind in table.columns)
            line = " & ".join(map(str.__add__, ragged, texts))
            end = r"\tabularnewline" if table.columns.endswith("p") else r"\\"
            gap = "" if "frac" not in line else "[1ex]" if "displaystyle" in line else "[.3ex]"
            lines.append(f"{line} {end}" + (rf" \addlinespace{gap}" if gap else ""))
        head = [r"\toprule", lines.pop(0), r"\midrule"] if table.header else []
        foot = [r"\bottomrule"] if table.header else []
        columns = "@{}" + table.columns.replace("p", wrapping) + "@{}"
        if len(rows) > _LONG_TABLE:
            start = [rf"\begin{{longtable}}{{{columns}}}", *head, *[r"\endhead"] * bool(head)]
            return "\n".join([*start, *lines, *foot, r"\end{longtable}"])
        start = [rf"\nopagebreak\begin{{center}}\begin{{tabular}}{{{columns}}}", *head]
        return "\n".join([*start, *lines, *foot, r"\end{tabular}\end{center}"])


def _source(part: Expr | Symbol | Math) -> str:
    return one_line(part) if isinstance(part, Math) else side_tex(part)


def _cell_width(cell: Words) -> float:
    return sum(
        width(_source(part))
        if isinstance(part, Expr | Symbol | Math)
        else 0.52 * len(part if isinstance(part, str) else getattr(part, "text", "000"))
        for part in cell
    )
