"""Find the marked equations of a LaTeX paper, and cut each into its steps."""

import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from urnproof.exact.errors import InputError, LimitError, nearest
from urnproof.exact.formula import CONNECTIVES, RELATIONS
from urnproof.exact.latex_tokens import APPROXIMATE, DISPLAYS, equations, outermost, tokens
from urnproof.exact.parse import MAX_LENGTH
from urnproof.proofs.paper_macros import BUILT_IN, DEFINITION, Macro, expand, read_macro

KEYS = ("process", "where", "define", "expect", "steps", "id", "note")
_SYNONYMS = {"notation": "define", "definition": "define", "definitions": "define"}
_MARKER = re.compile(r"%+\s*urnproof(?:[ -](?P<word>\w+))?\s*:(?P<settings>.*)", re.IGNORECASE)
_HIDDEN = re.compile(
    r"\\begin\{(verbatim\*?|lstlisting|minted|comment)\}(?s:.*?)(?:\\end\{\1\}|\Z)"
    r"|\\iffalse\b(?s:.*?)(?:\\(?:fi|else)\b|\Z)|\\verb\*?([^a-zA-Z\s]).*?\2|(?P<kept>\\.)|%.*"
)
_EVENT = re.compile(
    rf"{DEFINITION}|(?P<marker>%.*)|(?P<paragraph>\n[ \t]*(?=\n))"
    rf"|(?P<opening>\\begin\{{{DISPLAYS}\}}|\\[\[(]|\$\$?)|\\."
)
_INLINE = re.compile(r"(?:[^$\\%\n]|\\.|\n(?![ \t]*\n))*\$")
_INK = re.compile(r"\S")
_CLOSINGS = {r"\[": r"\]", r"\(": r"\)"}
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_NUMBERING = re.compile(rf"{_LABEL.pattern}|\\(?:nonumber|notag)\b")
_COMMENT = "\x0c"  # fills a comment's place, so that its line does not count as empty

Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Step:
    """One relation of a display."""

    line: int
    statement: str
    label: str | None  # of the formula that it is part of


@dataclass(frozen=True)
class Marked:
    line: int  # of the marker
    settings: Settings  # the defaults, then the marker's own
    steps: tuple[Step, ...]


@contextmanager
def on_line(line: int) -> Iterator[None]:
    """Every error here starts with its line, and the caller puts the file before that."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{line}: {error}") from None


def marked(paper: str) -> Iterator[Marked]:
    """Each marked equation, with the paper's macros expanded in it and in its settings."""
    text = _HIDDEN.sub(_visible, paper)
    breaks = [found.end() for found in re.finditer("\n", text)]
    macros = dict(BUILT_IN)
    defaults: Settings = ()
    own: Settings = ()
    waiting = at = marker_end = closed_on = 0  # `waiting` is the line of a marker, if one waits
    while found := _EVENT.search(text, at):
        at, line, opening = found.end(), bisect(breaks, found.start()) + 1, found["opening"]
        adjacent = bool(waiting) and found.start() <= marker_end
        if waiting and not adjacent and (found["paragraph"] or found["marker"]):
            break
        if found["definer"]:
            with on_line(line):
                at = read_macro(found, macros)
        elif found["marker"]:
            with on_line(line):
                lasting, settings = _settings(found["marker"])
                if line == closed_on and not lasting:
                    raise InputError("put the marker before its equation, not after it")
                if lasting and {"id", "steps"} & dict(settings).keys():
                    raise InputError("id and steps belong to one equation, not to the defaults")
            if lasting:
                defaults += settings
            else:
                own, waiting = own + settings, waiting or line
            marker_end = after.start() if (after := _INK.search(text, at)) else at
        elif opening and (adjacent or opening not in ("$", r"\(")):
            closing = _CLOSINGS.get(opening, opening.replace("begin", "end"))
            end = text.find(closing, at)
            if end < 0:
                raise InputError(f"{line}: {opening} is never closed")
            body, at, closed_on = text[at:end], end + len(closing), bisect(breaks, end) + 1
            for inner in _MARKER.finditer(body):
                with on_line(line):
                    own, waiting = own + _settings(inner[0])[1], waiting or line
            keys = [key for key, _ in own if key != "define"]
            if twice := [key for key in KEYS if keys.count(key) > 1]:
                raise InputError(f"{waiting}: {twice[0]} is given twice")
            if waiting:
                yield _equation(_MARKER.sub("", body), line, waiting, defaults + own, macros)
            own, waiting = (), 0
        elif opening == "$":  # skip it whole, or $a$$b$ would open a display
            at = inline.end() if (inline := _INLINE.match(text, at)) else at
    if waiting:
        raise InputError(f"{waiting}: no equation follows this marker in its paragraph")


def _visible(found: re.Match[str]) -> str:
    """What is left of a comment or of verbatim text: its line breaks, and a marker."""
    if found["kept"] or _MARKER.match(found[0]):
        return found[0]
    if re.match(r"%+\s*urnproof\s*(?:\w+\s*=|$)", found[0], re.IGNORECASE):
        return found[0]  # a marker without its colon, which must not pass unseen
    return (_COMMENT + "\n") * found[0].count("\n") + _COMMENT


def _settings(comment: str) -> tuple[bool, Settings]:
    """Whether a marker gives defaults, and its keys and values."""
    marker = _MARKER.match(comment)
    if not marker or (marker["word"] or "default").lower() not in ("default", "defaults"):
        raise InputError("a marker starts with '% urnproof:' or '% urnproof defaults:'")
    settings = []
    for part in filter(str.strip, re.split(r"(?<!\\);", marker["settings"])):
        key, sign, value = (word.strip() for word in part.partition("="))
        key = _SYNONYMS.get(key.lower(), key.lower())
        if not sign or key not in KEYS:
            hint = nearest(key, KEYS) or f" The keys are {', '.join(KEYS)}."
            raise InputError(f"expected KEY = VALUE; KEY = VALUE, found '{part.strip()}'.{hint}")
        settings.append((key, value[1:-1] if re.fullmatch('"[^"]*"', value) else value))
    return bool(marker["word"]), tuple(settings)


def _equation(
    body: str, line: int, marker: int, settings: Settings, macros: dict[str, Macro]
) -> Marked:
    with on_line(marker):
        settings = tuple(
            (key, expand(value, macros) if key in ("where", "define") else value)
            for key, value in settings
        )
    with on_line(line):
        if len(body) > MAX_LENGTH:
            raise LimitError(f"the equation is longer than {MAX_LENGTH:,} characters")
        body = expand(body, macros)
    steps = tuple(_steps(body, line))
    if not steps:
        raise InputError(f"{line}: the marked equation is empty")
    return Marked(marker, settings, steps)


def _steps(body: str, first_line: int) -> Iterator[Step]:
    """a = b = c is the steps a = b and b = c."""

    def line(column: int) -> int:
        return first_line + body.count("\n", 0, column)

    def fail(message: str, column: int) -> NoReturn:
        raise InputError(f"{line(column)}: {message}")

    formulas = equations(tokens(body, fail), fail)
    bounds = [0, *(formula[0][2] for formula in formulas[1:]), len(body)]
    for formula, start, end in zip(formulas, bounds, bounds[1:], strict=False):
        outer = {at: formula[at][1] for at in outermost(formula)}
        links = [at for at, word in outer.items() if word in RELATIONS + APPROXIMATE]
        label = found[1] if (found := _LABEL.search(body, start, end)) else None
        columns = [*(column for _, _, column in formula), end]
        if not links or not {*CONNECTIVES, ","}.isdisjoint(outer.values()):
            links = [0]
        cuts = [-1, *links, len(formula)]
        for before, link, after in zip(cuts, cuts[1:], cuts[2:], strict=False):
            source = _NUMBERING.sub("", body[columns[before + 1] : columns[after]])
            source = re.sub(r"(?:\\\\[ &]*|[ &]*)$", "", " ".join(source.split()), count=1).rstrip()
            yield Step(line(columns[link]), f"${source}$", label)
