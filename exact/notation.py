"""Formulas in either language, and the definitions that declare a user's notation."""

import re
from collections.abc import Iterable, Mapping
from typing import NoReturn

from urnproof.exact.errors import InputError
from urnproof.exact.formula import CONNECTIVES, Expr, call, is_random, name
from urnproof.exact.parse import OR, RESERVED, SPELLINGS, Definition, Reader

Definitions = Mapping[str, Definition]
WEIGHT = Definition(("j",), call("a", name("j")))  # of a colour, in an urn
_A_WEIGHT = re.compile(r"\ba\(\s*([0-9]+|[ijklm])\s*\)")
_NAME = r"[A-Za-z][A-Za-z0-9_]*"
_PLAIN_HEAD = re.compile(rf"({_NAME})(?:\(({_NAME}(?:,{_NAME})*)\))?")
# Heads with each symbol as a dot, and the keys under which the LaTeX reader looks for them.
_FORMS = {"(.)_.": "(x)_n", "[.]_.": "[x]_n", ".^(.)": "x^{(n)}", ".^[.]": "x^{[n]}"}
_SYMBOL_HEAD = re.compile(r"\.(\^\*)?(?:(_[A-Za-z0-9]+)|_([.,]+))?(\^\*)?(?:\([.,]+\))?")


def _reader(source: str, definitions: Definitions | None) -> Reader:
    source = source.replace("\N{EN DASH}", "-")  # a minus sign, as PDFs and word processors have it
    if not re.search(r"[\\{}$]|[)\]]_", source):
        return Reader(source, definitions or {})
    from urnproof.exact.latex_read import LatexReader

    return LatexReader(source, definitions or {})


def read(source: str, definitions: Definitions | None = None) -> Expr:
    r"""One formula: LaTeX if it holds a backslash, a brace or a dollar, and else plain text.

    >>> read(r"\mathbb{E}(K_n) = 1 + (n-1)u"), read("θ/n")
    (E(K) = 1 + (n - 1)*u, theta/n)
    """
    reader = _reader(source, definitions)
    return reader.finish(reader.expression(OR))


def read_list(source: str, definitions: Definitions | None = None) -> list[Expr]:
    """Formulas between commas, in either language."""
    reader = _reader(source, definitions)
    return [reader.finish(item) for item in reader.items()] if source.strip() else []


def define(
    declarations: str | Iterable[str] | Mapping[str, str], known: Definitions | None = None
) -> dict[str, Definition]:
    """The known definitions, and these of the form HEAD = BODY. Each may use the earlier ones.

    >>> read("$(u)_k S(n,k)$", define(["(x)_n = rf(x,n)", "S(n,k) = stirling1(n,k)"]))
    rf(u, k)*stirling1(n, k)
    """
    if isinstance(declarations, Mapping):
        declarations = [f"{head} = {body}" for head, body in declarations.items()]
    found = dict(known or {})
    for declaration in [declarations] if isinstance(declarations, str) else declarations:
        head, _, body = (part.strip() for part in declaration.replace(":=", "=").partition("="))
        try:
            if not head or not body:
                raise InputError("write HEAD = BODY, as in S(n,k) = stirling1(n,k)")
            heads = _heads(head)
            for key, parameters in heads.items():
                if len(set(parameters)) < len(parameters) or not RESERVED.isdisjoint(parameters):
                    raise InputError("its parameters must be distinct ordinary names")
                if key in (*CONNECTIVES, "n"):
                    raise InputError(f"{key} cannot be defined")
            outer = {"a": WEIGHT, **found} if _A_WEIGHT.search(body) else dict(found)
            for key, parameters in heads.items():
                visible = {word: x for word, x in outer.items() if word not in parameters}
                found[key] = Definition(parameters, formula := read(body, visible))
                unused = sorted(set(parameters) - formula.free)
                if unused and is_random(formula):
                    raise InputError(
                        f"{unused[0]} is not in its body: a time is written K@{unused[0]}, "
                        "and a parameter is set by under(hoppe(theta), ...)"
                    )
        except InputError as error:
            raise type(error)(f"in the definition of {head[:60] or 'nothing'}, {error}") from None
    return found


def _heads(head: str) -> dict[str, tuple[str, ...]]:
    """The keys that a head defines, with their parameters. f_i is a name, and in LaTeX a family."""
    spelt = "".join(SPELLINGS.get(letter, letter) for letter in head if not letter.isspace())
    plain = _PLAIN_HEAD.fullmatch(spelt)
    if not plain:
        return _latex_head(head)
    heads = {plain[1]: tuple(plain[2].split(",")) if plain[2] else ()}
    return heads | _latex_head(head) if re.match(r"\s*\w_[a-z]\b", head) else heads


def _latex_head(head: str) -> dict[str, tuple[str, ...]]:
    from urnproof.exact.latex_symbols import subscripted
    from urnproof.exact.latex_tokens import tokens

    def fail(*_: object) -> NoReturn:
        raise InputError(r"a head is like w(m), f_i, \bar{z}_{i,n}, (x)_n or x^{(n)}")

    found = [(kind, word) for kind, word, _ in tokens(head, fail) if word not in ("{", "}")]
    words = tuple(word for kind, word in found if kind == "word")
    shape = "".join("." if kind == "word" else word.replace(".", "?") for kind, word in found)
    if shape in _FORMS:
        key, parameters = _FORMS[shape], words
    elif (match := _SYMBOL_HEAD.fullmatch(shape)) and ".." not in shape:
        symbol = words[0] + (match[1] or match[4] or "") + (match[2] or "")
        key, parameters = subscripted(symbol, (match[3] or "").count(".")), words[1:]
    else:
        fail()
    if not all(word.isidentifier() for word in parameters):
        fail()
    return {key: parameters}
