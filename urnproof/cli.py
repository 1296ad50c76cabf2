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
    if not words or words[0] in ("-h", "--help"):
        print(_overview(), file=sys.stdout if words else sys.stderr)
        return 0 if words else BAD_INPUT
    command, *rest = words
    if command == "--version":
        from importlib.metadata import version

        print("urnproof", version("urnproof"))
        return 0
    if command not in COMMANDS:
        hint = nearest(command, COMMANDS) or f" The commands are {', '.join(COMMANDS)}."
        raise InputError(f"unknown command {command}.{hint}")
    module = import_module(f"urnproof.commands.{command}")
    parser = _Parser(
        prog=f"urnproof {command}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with exact values as text")
    code: int = module.run(_arguments(parser, rest))
    return code


def _arguments(parser: _Parser, words: list[str]) -> argparse.Namespace:
    """Parse, with a space before each formula that argparse would take for an option."""
    masks = {w: f" {w}" for w in words if w.startswith("-") and not _OPTION.fullmatch(w)}
    originals = {mask: word for word, mask in masks.items()}
    parser.register("type", None, lambda word: originals.get(word, word))
    args, extra = parser.parse_known_intermixed_args([masks.get(w, w) for w in words])
    if extra:
        options = re.findall(r"--[a-z][-a-z]*", parser.format_help())
        is_option = extra[0].startswith("--")
        hint = nearest(extra[0], options) if is_option else " Put each formula in quotes."
        parser.error(f"unexpected {extra[0].strip()}.{hint}")
    return args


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
