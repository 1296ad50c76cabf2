"""Text as LaTeX source in ASCII, which prints it and does nothing else."""

import re
import unicodedata

from urnproof.exact.sorts import GREEK

_LONGEST_WORD = 24  # characters that a line need not break
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308", "`'^~=u.\"", strict=True)
) | dict(zip("\u030a\u030b\u030c\u0323\u0327\u0328", "rHvdck", strict=True))
_COMMANDS = {
    **{"\\": "textbackslash", "^": "textasciicircum", "~": "textasciitilde", "|": "textbar"},
    **{"<": "textless", ">": "textgreater", '"': "textquotedbl", "`": "textasciigrave"},
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ı": "i"},
    **{"ł": "l", "Ł": "L", "ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "Đ": "DJ"},
    **{"–": "textendash", "—": "textemdash", "…": "dots", "§": "S", "£": "pounds"},
    **{"‘": "textquoteleft", "’": "textquoteright", "«": "guillemotleft", "»": "guillemotright"},
    **{"“": "textquotedblleft", "”": "textquotedblright", "°": "textdegree", "€": "texteuro"},
    **{"¿": "textquestiondown", "¡": "textexclamdown", "©": "textcopyright"},
}
_SYMBOLS = {
    **{letter: "\\" + word for word, letter in GREEK.items() if word != "omicron"},
    **{"Γ": r"\Gamma", "Δ": r"\Delta", "Θ": r"\Theta", "Λ": r"\Lambda", "Ξ": r"\Xi"},
    **{"Π": r"\Pi", "Σ": r"\Sigma", "Φ": r"\Phi", "Ψ": r"\Psi", "Ω": r"\Omega", "π": r"\pi"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∞": r"\infty", "→": r"\to"},
    **{"×": r"\times", "·": r"\cdot", "−": "-", "±": r"\pm", "∈": r"\in", "∑": r"\Sigma"},
    **{"¹": "{}^1", "²": "{}^2", "³": "{}^3"},
}


def escape(text: str) -> str:
    r"""A character that the standard fonts lack is printed as its code point.

    >>> print(escape("Pólya & 100% of $x_1"))
    P\'{o}lya \& 100\% of \$x\_1
    """
    words = re.sub(r"[^\S\xa0]+", " ", unicodedata.normalize("NFC", text)).split(" ")
    return " ".join(map(_word, words))


def _word(word: str) -> str:
    glue = r"\allowbreak{}" if len(word) > _LONGEST_WORD or not word.isascii() else ""
    parts = list(map(_character, word))
    if glue and (len(word) > _LONGEST_WORD or any("U+" in part for part in parts)):
        return glue.join(parts)
    return re.sub(r"(?<=[-,'])(?=[-,'])", "{}", "".join(parts))  # no ligatures


def _character(character: str) -> str:
    if character == "\N{NO-BREAK SPACE}":
        return "~"
    if character in _COMMANDS:
        return rf"\{_COMMANDS[character]}{{}}"
    if character in _SYMBOLS:
        return rf"\ensuremath{{{_SYMBOLS[character]}}}"
    if character in "#$%&_{}":
        return "\\" + character
    if character in "[]*":  # after a command, these would be read as its options
        return f"{{{character}}}"
    if " " <= character <= "~":
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            letter = rf"\{_ACCENTS[mark]}{{{letter}}}"
        return letter
    return f"{{[U+{ord(character):04X}]}}"
