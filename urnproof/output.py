"""What commands share when they write: exact values as text, JSON, tables and files."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value, as_formula
from urnproof.exact.text import rational_text

_WIDEST_PADDING = 60  # one long value must not push every other row off the screen


def exact_text(value: Value | Expr | tuple[Any, ...]) -> str:
    """An exact value or an outcome in the formula language, however many digits it has."""
    if isinstance(value, tuple):
        return str(value).replace(",)", ")").replace("(", "[").replace(")", "]")
    if isinstance(value, int | Fraction):
        return rational_text(value)
    return str(value if isinstance(value, Expr) else as_formula(value))


def print_json(data: Any) -> None:
    """Fractions, symbolic values and formulas become strings. Python's ints stay numbers."""
    print(json.dumps(data, default=exact_text, ensure_ascii=True, allow_nan=False))


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = (), indent: str = "") -> str:
    """Rows of text in left-aligned columns."""
    lines = [header, *rows] if header else list(rows)
    widths = [
        max((width for width in map(len, column) if width <= _WIDEST_PADDING), default=0)
        for column in zip(*lines, strict=True)
    ]
    return "\n".join((indent + "  ".join(map(str.ljust, line, widths))).rstrip() for line in lines)


def note(message: str) -> None:
    """A remark that is no part of the result, such as the name of a file that was written."""
    sys.stdout.flush()
    print(message, file=sys.stderr)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch file with the same suffix, which takes the place of `path` if all goes well."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        yield Path(path)
        return
    scratch = target.with_name(f".urnproof-{os.urandom(6).hex()}{target.suffix}")
    try:
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write all of it, as UTF-8 if it is text, or leave the file as it was."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
