"""The errors that urnproof raises on purpose."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""


class LimitError(InputError):
    """The work asked for is past a stated limit."""


class InternalError(RuntimeError):
    """A bug in urnproof, such as a proof that enumeration contradicts."""


class Undefined(ArithmeticError):
    """The formula has no value at this point: a pole, or something made of one."""


class Unevaluated(ArithmeticError):
    """The formula may have a value here, but this route cannot give or compare it."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known word nearest to `word`, or nothing."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in sorted(known, reverse=True) if name != word}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.6)
    return f" Did you mean {by_lower[close[0]]}?" if close else ""
