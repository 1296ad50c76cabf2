"""Cut LaTeX into the tokens that a reader of the typeset formula sees."""

import re
from collections.abc import Callable
from typing import NoReturn

from urnproof.exact.formula import CONNECTIVES, RELATIONS
from urnproof.exact.latex import LETTERS
from urnproof.exact.parse import RESERVED, SPELLINGS, Token
from urnproof.exact.sorts import GREEK

OPENING = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\lvert": r"\rvert"}
OPENING |= {r"\lfloor": r"\rfloor", r"\begin{cases}": r"\end{cases}"}
BRACKETS = ("(", "[", r"\{")
CLOSING = frozenset(OPENING.values())
ROW, STAR, INDICATOR = "\\\\", "^*", r"\mathbf{1}"
APPROXIMATE = (r"\approx", r"\simeq", r"\sim", r"\propto", r"\asymp", r"\cong", r"\ll", r"\gg")

DISPLAYS = r"(?:equation|align|gather|multline|eqnarray|displaymath)\*?"

_INNER = "aligned|gathered|split"
_FONTS = "math(?:bb|bbm|ds|bf|rm|it|sf|cal|scr|frak)|boldsymbol|bm|vec|bar|hat|tilde|widehat"
_UPRIGHT = r"operatorname\*?|text(?:rm|normal|up|it)?|mbox"
_TOKEN = re.compile(
    r"(?P<blank>\s+|%[^\n]*|\$(?!\$)|\\[\[()!]|\\(?:label|tag\*?)\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:nonumber|notag|(?:display|text|script)style|(?:no)?limits|qedhere)(?![a-zA-Z])"
    rf"|\\begin\{{(?:{DISPLAYS}|{_INNER})\}}|\\end\{{(?:{_INNER})\}}"
    r"|(?<![_^}])\{\}(?=\s*[-+&=]))"
    r"|(?P<gap>\\q?quad(?![a-zA-Z])|\\hspace\*?\{[^{}]*\}|(?:(?:\\[,;:\s]|~)\s*){2,})"
    r"|(?P<thin>\\[,;:\s]|~)"
    r"|(?P<row>\\\\\*?(?:\[[-0-9. ]+[a-z]{2}\])?|\$\$|\\\]"
    rf"|\\end\{{{DISPLAYS}\}})"
    r"|(?P<star>\^\s*(?:\*|\\ast\b|\\star\b|\{\s*(?:\*|\\ast|\\star)\s*\}))"
    r"|(?P<label>_\s*(?P<braced>\{)?\\(?:mathrm|text)\{(?P<suffix>[A-Za-z0-9]+)\}(?(braced)\}))"
    r"|(?P<stirling>\\genfrac\s*(?:\{?\[\}?\s*\{?\]\}?|\{?\\\{\}?\s*\{?\\\}\}?)\s*\{0pt\}\s*\{\d?\})"
    rf"|(?P<font>\\(?P<face>{_FONTS}|{_UPRIGHT})(?![a-zA-Z])\s*"
    r"(?:\{(?P<inner>[^{}]*)\}|(?P<single>\\[a-zA-Z]+|[A-Za-z0-9])))"
    r"|(?P<old>\{\\(?P<old_face>rm|bf|it|cal)\s+(?P<old_inner>[A-Za-z0-9]+)\s*\})"
    r"|(?P<sized>\\(?P<size>left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])\s*"
    r"(?P<fence>\\[a-zA-Z]+|\\?[^\s\\]))"
    r"|(?P<number>[0-9]|\.(?=[0-9]))"
    r"|(?P<letters>[A-Za-z]+)"
    r"|(?P<sign>\\(?:begin|end)\{[a-zA-Z*]+\}|\\not\s*=|\\[a-zA-Z]+|\\.|<=|>=|\.\.\.|.)",
    re.DOTALL,
)
_SIGNS = {
    "<=": "le leq leqslant",
    ">=": "ge geq geqslant",
    "!=": "ne neq not=",
    "<": "lt",
    ">": "gt",
    "*": "cdot times ast",
    "|": "mid vert",
    "and": "land wedge",
    "or": "lor vee",
    "not": "lnot neg",
    "oo": "infty",
    "log": "log ln",
    "P": "Pr",
    r"\to": "rightarrow longrightarrow",
    r"\frac": "dfrac tfrac",
    r"\binom": "dbinom tbinom",
    r"\{": "lbrace",
    r"\}": "rbrace",
    r"\dots": "cdots ldots dotsb dotsc dotsm",
    r"\begin{cases}": "begin{dcases}",
    r"\end{cases}": "end{dcases}",
    **{word: word for word in (*LETTERS, "Gamma", "exp", "min", "max")},
}
_WORDS = {"\\" + command: word for word, commands in _SIGNS.items() for command in commands.split()}
_WORDS |= {**SPELLINGS, "...": r"\dots", "…": r"\dots", "⋯": r"\dots", "≈": r"\approx"}
_OPERATORS = {"E": "E", "P": "P", "Pr": "P", "Prob": "P", "V": "Var", "var": "Var", "cov": "Cov"}
_UPRIGHT_WORDS = {"B": "Beta", r"\psi": "digamma", "e": r"\mathrm{e}", "H": r"\mathrm{H}"}
_UPRIGHT_WORDS |= {"ln": "log", "else": "otherwise", "for": "if", "when": "if"}
_JOINTS = (*RELATIONS, *APPROXIMATE, "+", "-", "*")

Fail = Callable[[str, int], NoReturn]


def tokens(source: str, fail: Fail, known: frozenset[str] = frozenset()) -> list[Token]:
    """Tokens of kind number (one digit), word, label, sign, thin and gap (two kinds of space)."""
    found: list[Token] = []
    for match in _TOKEN.finditer(source):
        kind, word, column = match.lastgroup or "", match.group(), match.start()
        if kind == "blank":
            continue
        if kind == "letters":
            # Letters side by side are a product, unless they spell a word of the language.
            called = source.startswith("(", match.end()) and word != "if"
            if (word in RESERVED or word in known) and (len(word) > 2 or called or word == "or"):
                found.append(("word", word, column))
            elif word in GREEK and len(word) > 2:
                fail(f"in LaTeX, {word} is a product of letters: write \\{word}", column)
            else:
                found += [("word", letter, column + at) for at, letter in enumerate(word)]
            continue
        if kind == "font":
            kind, word = "word", _in_font(match["face"], match["inner"] or match["single"] or "")
        elif kind == "old":
            kind, word = "word", _in_font("math" + match["old_face"], match["old_inner"])
        elif kind == "label":
            word = "_" + match["suffix"]
        elif kind in ("row", "star"):
            kind, word = "sign", ROW if kind == "row" else STAR
        elif kind == "stirling":
            kind, word = "sign", "\\stirling" + ("1" if "[" in word else "2")
        elif kind in ("sized", "sign"):
            word = match["fence"] or re.sub(r"\s", "", word)
            word = _WORDS.get(word, word)
            if word == "|" and (size := match["size"]):
                ends = {"left": "l", "right": "r"}.get(size, size[-1])
                word = {"l": r"\lvert", "r": r"\rvert"}.get(ends, word)
            if word == "." and kind == "sized":
                continue
            kind = "word" if word.isascii() and word.isalpha() else "sign"
        if word == "}" and found[1:] and (found[-2][1], found[-1][0]) == ("{", "word"):
            found[-2:] = [("word", found[-1][1], found[-2][2])]  # {x} is x, wherever it stands
        elif word:
            found.append((kind, word, column))
    return found


def _in_font(face: str, inner: str) -> str:
    """The word for a symbol in another font, or with an accent."""
    inner = inner.strip().replace("\\_", "_")
    if face == "mathit":
        return inner if re.fullmatch(r"[A-Za-z]\w*", inner, re.ASCII) else f"\\mathit{{{inner}}}"
    upright = face in ("mathrm", "mathsf", "mbox") or face.startswith(("text", "operatorname"))
    heavy = face in ("mathbb", "mathbbm", "mathds", "mathbf")
    if heavy and (inner == "1" or (inner == "I" and face != "mathbf")):
        return INDICATOR
    if (upright or heavy) and inner in _OPERATORS and (face, inner) != ("mathbf", "V"):
        return _OPERATORS[inner]
    if upright and (inner in _UPRIGHT_WORDS or re.fullmatch(r"([A-Za-z]\w*)?", inner, re.ASCII)):
        return _UPRIGHT_WORDS.get(inner, inner)
    face = "mathbf" if face in ("boldsymbol", "bm") else face.removeprefix("wide")
    return f"\\{face}{{{inner}}}"


def equations(found: list[Token], fail: Fail) -> list[list[Token]]:
    r"""The separate formulas of a display, without their layout and their closing punctuation.

    A row goes on with the last formula if an operator or a relation stands at the break.
    """
    rows: list[list[Token]] = [[]]
    cases = 0
    for token in found:
        cases += (token[1] == r"\begin{cases}") - (token[1] == r"\end{cases}")
        if token[1] == ROW and not cases:
            rows.append([])
        elif token[1] == "&" and not cases:
            rows[-1].append(("gap", "&", token[2]))
        elif not (cases and token[0] == "gap"):
            rows[-1].append(token)
    formulas: list[list[Token]] = []
    for row in filter(None, (_tidied(row, fail) for row in rows)):
        last, (_, first, column) = formulas[-1][-1][1] if formulas else "", row[0]
        related = any(row[at][1] in RELATIONS for at in outermost(row))
        if last and first in ("+", "-") and (last == "-" or (related and last not in _JOINTS)):
            fail("this row may go on with the last one, or not: break the line elsewhere", column)
        if last in _JOINTS or (last and first in _JOINTS):
            formulas[-1] += row[first == last :]  # a sign may be repeated after the break
        else:
            formulas.append(row)
    for row in formulas if formulas[1:] else ():
        if not any(row[at][1] in (*RELATIONS, *APPROXIMATE) for at in outermost(row)):
            fail(
                r"this row may be a factor of the next or the last: put \times at the break",
                row[0][2],
            )
    return formulas


def _tidied(row: list[Token], fail: Fail) -> list[Token]:
    """A row without its number, its closing punctuation and its gaps, which must part nothing."""
    marks = "".join(
        {"gap": " ", "thin": "_", "number": "0"}.get(kind, word if word in "().,;" else "x")
        for kind, word, _ in row
    )
    tail = re.match(r"[ _.,;]*(?:\)0+\(_*[ .,;][ _.,;]*)?", marks[::-1])  # read backwards
    assert tail
    row = row[: len(row) - tail.end()]
    kept: list[Token] = []
    gap = None
    for token in row:
        if token[0] == "gap":
            gap = token
        elif token[0] != "thin" or (kept and not gap):
            words = (kept[-1][1] if kept else "=", token[1])
            joined = any(word in (*RELATIONS, *APPROXIMATE, *CONNECTIVES, "*") for word in words)
            if gap and not joined and words[0] not in ("+", "-"):
                fail("something stands beside the formula: give conditions in where", token[2])
            kept.append(token)
            gap = None
    return kept


def outermost(found: list[Token]) -> list[int]:
    """The positions of the tokens that no brackets hold."""
    depth, positions = 0, []
    for position, (_, word, _) in enumerate(found):
        depth -= word in CLOSING
        if depth <= 0:
            positions.append(position)
        depth += word in OPENING
    return positions
