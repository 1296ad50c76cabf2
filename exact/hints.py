"""What to tell someone who has typed another system's notation, or the printed one."""

import re
from collections.abc import Iterable

from urnproof.exact.errors import nearest

_NAMES = {
    "ln": "log",
    "pi": "Gamma(1/2)^2",
    "e": "exp(1)",
    "inf": "oo",
    "infinity": "oo",
    "V": "Var",
    "Pr": "P",
    "C": "binomial",
    "choose": "binomial",
    "B": "Beta",
    "H": "harmonic",
    "K_n": "K",
}
_FORMS = (  # a pattern in the text, and the way to write it
    (r"~|≈", "state an approximation as a limit or an inequality"),
    (r"\.\.", "write a range as 1 <= i <= n, and a sum as sum(f, j, a, b)"),
    (r"\b(sum|prod)\(.*,\s*(\(\s*\w+\s*,|\w+\s*=[^=])", "write sum(f, j, a, b)"),
    (r"\b(E|P|Var|Cov)\s*[\[{]", "use round brackets, as in E(K)"),
    (r"\b(shape|sizes|sequence)\s*=\s*\(", "write an outcome in square brackets: [3, 1]"),
    (r"\bP\((?:[^()\[\]]|\([^()]*\))*,", "join events with 'and'"),
)


def for_name(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests what an unknown name may have meant, or nothing."""
    if indexed := re.fullmatch(r"([ZNX])_(\w+)", word):
        return f" Did you mean {indexed[1]}({indexed[2]})?"
    if word in _NAMES:
        return f" Did you mean {_NAMES[word]}?"
    return nearest(word, (x for x in known if len(x) > 1)) if len(word) > 1 else ""


def for_text(source: str) -> str:
    """A clause for a syntax error, if the text has a form that the language lacks."""
    return next((f"; {advice}" for form, advice in _FORMS if re.search(form, source[:2000])), "")
