"""The simple macros of a LaTeX paper: their definitions, and their expansion as TeX would do it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.parse import MAX_LENGTH

MAX_EXPANSIONS = 10_000  # in one equation
DEFINITION = (
    r"\\(?P<definer>(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator|g?def|let)"
    r"(?![a-zA-Z])\*?\s*(?P<brace>\{\s*)?(?P<macro>\\(?:[a-zA-Z]+|.))(?(brace)\s*\})"
)
_COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\\[a-zA-Z]+|\\?\S)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^][]*)\]")
_PARAMETERS = re.compile(r"(?:\s*#[1-9])*\s*(?=\{)")
_LET = re.compile(r"\s*=?")


@dataclass(frozen=True)
class Macro:
    body: str | None  # None if the definition is not a simple one
    count: int = 0
    default: str | None = None  # of the first argument, if that is optional


BUILT_IN = {
    **dict.fromkeys((r"\ensuremath", r"\mathop"), Macro("#1", 1)),
    r"\boxed": Macro("{#1}", 1),
    r"\xspace": Macro(""),
}


def read_macro(found: re.Match[str], macros: dict[str, Macro]) -> int:
    """Note the definition that starts at this match of DEFINITION, and say where it ends."""
    text, at, definer, word = found.string, found.end(), found["definer"], found["macro"]
    count, default = 0, None
    if definer.endswith("def"):
        parameters = _PARAMETERS.match(text, at)
        if not parameters:
            macros[word] = Macro(None)
            return at
        count, at = parameters[0].count("#"), parameters.end()
    elif definer == "let" and (sign := _LET.match(text, at)):
        at = sign.end()
    elif (option := _OPTION.match(text, at)) and re.fullmatch("[0-9]", option[1].strip()):
        count, at = int(option[1]), option.end()
        if option := _OPTION.match(text, at):
            default, at = option[1], option.end()
    body, at = _argument(text, at, word)
    if definer == "DeclareMathOperator" and not body.lstrip().startswith("\\math"):
        body = rf"\operatorname{{{body}}}"
    if definer == "let" and body in macros:
        macros[word] = macros[body]
    elif definer != "providecommand" or word not in macros:
        macros[word] = Macro(body, count, default)
    return at


def _argument(text: str, at: int, word: str) -> tuple[str, int]:
    first = _ARGUMENT.match(text, at)
    if first and first[1] not in ("{", "}"):
        return first[1], first.end()
    depth = 0
    for brace in _BRACE.finditer(text, at):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if first and depth == 0:
            return text[first.end() : brace.start()], brace.end()
        if depth < 0:
            break
    raise InputError(f"{word} lacks an argument, or a closing brace")


def expand(text: str, macros: Mapping[str, Macro]) -> str:
    """The text without macros. What stands outside them stays on its line."""
    at = done = 0
    while found := _COMMAND.search(text, at):
        word, at = found[0], found.end()
        if (macro := macros.get(word)) is None:
            continue
        if macro.body is None:
            raise InputError(f"{word} is not a simple macro: define it with \\newcommand")
        args = []
        if macro.default is not None:
            option = _OPTION.match(text, at)
            args, at = ([option[1]], option.end()) if option else ([macro.default], at)
        while len(args) < macro.count:
            argument, at = _argument(text, at, word)
            args.append(argument)
        parts = re.split("#([1-9])", macro.body)
        if any(int(digit) > len(args) for digit in parts[1::2]):
            raise InputError(f"{word} uses an argument that it does not take")
        parts[1::2] = [args[int(digit) - 1] for digit in parts[1::2]]
        done += 1
        if done > MAX_EXPANSIONS or len(text) + sum(map(len, parts)) > MAX_LENGTH:
            raise LimitError(f"{word} expands without end, or past {MAX_LENGTH:,} characters")
        # A command's name must not run on into the letters that come to follow it.
        filled = "".join(re.sub(r"(\\[a-zA-Z]+)$", r"\1 ", part) for part in parts)
        breaks = "\n" * text.count("\n", found.start(), at)
        before = text[: found.start()]
        before += " " * (filled[:1].isalpha() and before[-1:].isalpha())
        text, at = before + filled.replace("\n", " ") + breaks + text[at:], len(before)
    return text
