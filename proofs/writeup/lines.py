"""Break formulas into lines. Widths are estimates, in ems, made without TeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from urnproof.exact.formula import BINDERS, MOMENTS, ONE, Expr, call, product, rewrite
from urnproof.exact.latex import SIGNS, latex, pieces
from urnproof.exact.text import rational_text
from urnproof.proofs.writeup.document import Math, Symbol

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.S)
_SCRIPT = 0.76
_INDENT = 2.0
_CHAIN = 0.85  # of a line: a longer chain of steps is easier to follow aligned
_DIGITS = 50  # on a line, of a number that needs several
_UNSEEN = re.compile(r"\\(math..|mathbb|text|operatorname|overline|underline|[bB]igg?[lr]?)")
_RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\ne", r"\sim", r"\to", r"\in", r"\approx"}
_WIDTHS = {
    **dict.fromkeys("()[]|!,.ijlt", 0.39),
    **dict.fromkeys("mwKNXZW", 0.88),
    **{" ": 0, "&": 1, r"\,": 0.17, r"\left": 0.4, r"\right": 0.4, r"\middle": 0},
    **{r"\sum": 1.5, r"\prod": 1.4, r"\lim": 1.5, r"\sqrt": 1, r"\infty": 1, r"\quad": 1},
    **dict.fromkeys((r"\log", r"\exp", r"\min", r"\max"), 1.7),
}


def width(tex: str) -> float:
    """About how wide this is when it is displayed."""
    tex = re.sub(r"\\genfrac\{.*?\}\{0pt\}\{\}", r"\\binom", tex)
    tex = tex.replace(r"\begin{cases}", r"\quad{").replace(r"\end{cases}", "}")
    return _group(iter(_TOKEN.findall(tex)), small=False)


def _group(tokens: Iterator[str], *, small: bool) -> float:
    widest = total = 0.0
    stack: float | None = None  # the width of an operator that has its limits above and below
    for token in tokens:
        if token == "}":
            break
        if token == r"\\":
            widest, total = max(widest, total), 0
        elif token in ("_", "^"):
            script = _SCRIPT * _atom(next(tokens, " "), tokens, small=True)
            total += script if stack is None else max(0, script - stack)
            stack = None if stack is None else max(stack, script)
        else:
            total += _atom(token, tokens, small=small)
            stack = _WIDTHS[token] if token in (r"\sum", r"\prod", r"\lim") else None
    return max(widest, total)


def _atom(token: str, tokens: Iterator[str], *, small: bool) -> float:
    if token == "{":
        return _group(tokens, small=small)
    if token in (r"\frac", r"\binom"):
        rows = [_atom(next(tokens, " "), tokens, small=small) for _ in range(2)]
        return max(rows) + (0.3 if token == r"\frac" else 1.5)
    if token in _RELATIONS or token in ("+", "-", r"\times", r"\cdot", r"\mid"):
        return (
            0.8 if small or token in (r"\cdot", r"\mid") else 1.34 if token in _RELATIONS else 1.22
        )
    if _UNSEEN.fullmatch(token):
        return 0.3 if "ig" in token else 0
    return _WIDTHS.get(token, 0.5 if token.isdigit() else 0.74 if token.isupper() else 0.56)


def _subscripted(formula: Expr, process: Expr | None = None) -> Expr:
    """Name another process on each P and E that it governs, and not around them."""
    if formula.op == "under":
        return _subscripted(formula.args[1], formula.args[0])
    if process is None and "under" not in formula.ops:
        return formula
    if process is not None and formula.op in MOMENTS:
        return call("subscripted", formula.with_args(map(_subscripted, formula.args)), process)
    return formula.with_args(_subscripted(arg, process) for arg in formula.args)


def side_tex(side: Expr | Symbol) -> str:
    return side.tex if isinstance(side, Symbol) else latex(_subscripted(side))


def _decimal(node: Expr) -> Expr | None:
    if node.op != "num" or node.value < 0 or (bottom := node.value.denominator) == 1:
        return None
    places = next((p for p in range(_DIGITS) if 10**p % bottom == 0), None)
    if places is None:
        return None
    whole, part = divmod(int(node.value * 10**places), 10**places)
    return Expr("digits", (), f"{rational_text(whole)}.{part:0{places}}")


def _sides(math: Math) -> list[Expr | Symbol]:
    typed = math.decimals
    return [rewrite(x, _decimal) if typed and isinstance(x, Expr) else x for x in math.sides]


def one_line(math: Math) -> str:
    first, *rest = map(side_tex, _sides(math))
    return first + "".join(f" {SIGNS.get(s, s)} {x}" for s, x in zip(math.signs, rest, strict=True))


def _loosened(formula: Expr, room: float) -> Expr:
    """The same value, with each fraction or bracket that is too wide opened to line breaks."""

    def wide(part: Expr) -> bool:
        return width(latex(part)) > room

    def factors(part: Expr) -> list[Expr]:
        parts = part.args if part.op == "*" else (part,)
        return [factor(x) for x in parts if x != ONE]

    def factor(part: Expr) -> Expr:
        opened = rewrite(part, loosen)
        return (
            call("bracket", opened) if wide(part) and part.op in ("+", "neg", "/", "*") else opened
        )

    def loosen(node: Expr) -> Expr | None:
        if not wide(node):
            return node
        if node.op == "num" and node.value.denominator > 1:
            return call("slash", *node.value.as_integer_ratio())
        if node.op == "*":
            opened = [rewrite(x, loosen) if x.op == "/" else factor(x) for x in node.args]
            return product(y for x in opened for y in (x.args if x.op == "*" else (x,)))
        if node.op == "/":
            top, bottom = node.args
            if not wide(bottom):
                return product([1 / bottom, *factors(top)])
            return call("slash", *(x if x.op == "num" else _bracket(x, room) for x in node.args))
        if node.op in BINDERS:
            return node.with_args((product(factors(node.args[0])), *node.args[1:]))
        if node.op == "neg":
            return -product(factors(node.args[0])) if node.args[0].op == "+" else None
        if node.op in ("log", "exp"):
            return call("applied", node.with_args(()), _bracket(node.args[0], room))
        return None if node.op in ("+", "and", "or", *SIGNS, "=", "<", ">") else node

    return rewrite(formula, loosen)


def _bracket(formula: Expr, room: float) -> Expr:
    return call("bracket", _loosened(formula, room))


def _pieces(side: Expr | Symbol, room: float) -> list[str]:
    if isinstance(side, Symbol):
        return [side.tex]
    whole = pieces(_loosened(_subscripted(side), room))
    digits = rf"(?<=\d{{{_DIGITS}}})"
    found = []
    for piece in whole:
        if re.fullmatch(rf"[^{{]*{digits}[^{{]*", piece):
            found += re.findall(rf"\D*\d{{1,{_DIGITS}}}(?:\D+$)?", piece)
        else:
            found.append(piece)
    return found


@dataclass(frozen=True)
class Lines:
    """`head` stands to the left of the first line. Each line has so much room."""

    head: str
    lines: tuple[str, ...]
    room: float


def broken(math: Math, room: float) -> Lines:
    """One line if it fits. Otherwise one for each relation, and more where a side needs them."""
    if width(whole := one_line(math)) <= room * (_CHAIN if math.signs[1:] else 1):
        return Lines("", (whole,), room)
    first, *rest = _sides(math)
    head = side_tex(first)
    if math.signs and width(head) <= room / 3:
        room -= width(head)
        lines, indent = [], ""
    else:
        lines = _filled(_pieces(first, room - _INDENT - 2), room, "", r"\qquad")
        head, indent = "", r"\quad "
    for sign, side in zip(math.signs, rest, strict=True):
        parts = _pieces(side, room - _INDENT - 2)
        lines += _filled(parts, room, f"{indent}{SIGNS.get(sign, sign)} ", r"\qquad")
    return Lines(head, tuple(lines), room)


def _filled(parts: list[str], room: float, start: str, indent: str) -> list[str]:
    """Fill lines, and keep a term whole where a line can hold it."""
    terms: list[list[str]] = []
    for part in parts:
        if not terms or part.startswith((" + ", " - ")):
            terms.append([])
        terms[-1].append(part)
    fit = [["".join(t)] if width("".join(t)) <= room - _INDENT else t for t in terms]
    first, *rest = (part for term in fit for part in term)
    lines, used = [start + first], width(start + first)
    for part in rest:
        if used + width(part) <= room:
            lines[-1] += part
            used += width(part)
        else:
            part = re.sub(r"^(\\,| \\cdot )", r" \\times ", part)
            lines.append(f"{indent}{{}}{part}")
            used = _INDENT + width(part)
    return lines
