"""The command line: pick a command, run it, and turn every failure into a message and a code."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from urnproof.commands import COMMANDS
from urnproof.exact.errors import InputError, InternalError, Undefined, Unevaluated, nearest
from urnproof.terminal import progress_line

BAD_INPUT, UNDECIDED, INTERNAL_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 3, 4, 130, 141
# Any other word that starts with a minus sign is a formula, such as -x^2.
_OPTION = re.compile(r"--([a-z][-a-z]*(=.*)?)?|-[hjnop](=.*|\d.*)?", re.DOTALL)
_COUNTERPARTS = (
    ("-n", "--where", '"n = 5"'),
    ("--at", "--where", '"i = 2"'),
    ("--where", "--at", '"i=2, u=1/3", with values and not ranges'),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}\nSee '{self.prog} --help'.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console has Greek
    try:
        with progress_line():
            code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return code
    except SystemExit as done:  # argparse, after --help
        return int(done.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except Exception as error:
        if os.environ.get("URNPROOF_TRACEBACK"):
            raise
        message, code = _explained(error)
        print(f"urnproof: {message}", file=sys.stderr)
        return code


def _explained(error: Exception) -> tuple[str, int]:
    if isinstance(error, InputError):
        return str(error), BAD_INPUT
    if isinstance(error, Undefined):
        return f"the formula is undefined here: {error}", BAD_INPUT
    if isinstance(error, Unevaluated):
        return f"undecided: {error}", UNDECIDED
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}", BAD_INPUT
    if isinstance(error, MemoryError):
        return "out of memory: ask for a smaller n, or give the parameters values", BAD_INPUT
    cause = str(error) if isinstance(error, InternalError) else repr(error)
    return f"internal error: {cause}\nURNPROOF_TRACEBACK=1 shows where.", INTERNAL_ERROR


def _run(words: list[str]) -> int:
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or words[0] in ("-h", "--help"):
        print(_overview(), file=sys.stdout if words else sys.stderr)
        return 0 if words else BAD_INPUT
    command, *rest = words
    if command == "--version":
        from importlib.metadata import version

        print("urnproof", version("urnproof"))
        return 0
    if command.startswith("-"):
        raise InputError(f"{command} belongs after the command: urnproof COMMAND [options]")
    if command not in COMMANDS:
        hint = nearest(command, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
        raise InputError(f"unknown command {command}.{hint}")
    args = _arguments(_parser(command), rest)
    code: int = import_module(f"urnproof.commands.{command}").run(args)
    return code


def _parser(command: str) -> _Parser:
    module = import_module(f"urnproof.commands.{command}")
    parser = _Parser(
        prog=f"urnproof {command}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with exact values as text")
    return parser


def _arguments(parser: _Parser, words: list[str]) -> argparse.Namespace:
    """Parse, with a space before each formula that argparse would take for an option."""
    masks = {w: f" {w}" for w in words if w.startswith("-") and not _OPTION.fullmatch(w)}
    originals = {mask: word for word, mask in masks.items()}
    parser.register("type", None, lambda word: originals.get(word, word))
    args, extra = parser.parse_known_intermixed_args([masks.get(w, w) for w in words])
    if extra:
        word = extra[0].strip()
        parser.error(f"unexpected {word}.{_hint(word, _options(parser))}")
    return args


def _options(parser: _Parser) -> set[str]:
    return set(parser._option_string_actions)


def _hint(word: str, own: set[str]) -> str:
    """What someone who typed this unexpected word may have meant."""
    option = word.partition("=")[0]
    if "--process" in own and re.fullmatch(r"(--)?(theta|alpha|delta|u|g|W|a)(=.*)?", word):
        return ' A parameter goes inside the process, as in -p "hoppe(theta=2)".'
    if not _OPTION.fullmatch(word):
        return " Put each formula in quotes."
    for typed, meant, example in _COUNTERPARTS:
        if option == typed and meant in own:
            return f" Here that is {meant} {example}."
    if others := [command for command in COMMANDS if option in _options(_parser(command))]:
        return f" It is an option of {', '.join(others)}."
    close = nearest(option.lstrip("-"), (known.lstrip("-") for known in own if known[1] == "-"))
    return close.replace("mean ", "mean --")


def _overview() -> str:
    width = max(map(len, COMMANDS))
    return "\n".join(
        [
            "usage: urnproof COMMAND [options]",
            "",
            "Proofs for every n, or the smallest counterexample, for urn and partition processes.",
            "",
            *(f"  {command:{width}}  {summary}" for command, summary in COMMANDS.items()),
            "",
            'Try: urnproof check "E(K) = 1 + (n-1)*u" -p simon',
            "'urnproof COMMAND --help' lists a command's options; --version gives the version.",
        ]
    )
