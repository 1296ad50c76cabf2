"""Print a formula in the plain-text language, so that `parse` reads it back."""

import itertools
from fractions import Fraction

from flint import fmpz

from urnproof.exact.formula import (
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    Expr,
    N,
    is_conditional,
    time_of,
)

OR, AND, NOT, RELATION, SUM, SIGN, PRODUCT, POWER, POSTFIX, ATOM = range(10)
_LOCALS = {"size": "m", "items": "n", "blocks": "k"}
_LEVELS = {"or": OR, "and": AND, "not": NOT, "+": SUM, "neg": SIGN, "*": PRODUCT, "/": PRODUCT}
_LEVELS |= {"^": POWER, "factorial": POSTFIX, **dict.fromkeys(RELATIONS, RELATION)}


def rational_text(value: Fraction | int) -> str:
    """Like `str`, which refuses integers of over 4,300 digits."""
    top, bottom = value.as_integer_ratio()
    return str(fmpz(top)) if bottom == 1 else f"{fmpz(top)}/{fmpz(bottom)}"


def level(formula: Expr) -> int:
    """How tightly the formula's outermost operator binds."""
    if formula.op == "num":
        return SIGN if formula.value < 0 else PRODUCT if formula.value.denominator > 1 else ATOM
    if is_chain(formula):
        return RELATION
    return POSTFIX if _retimed(formula) else _LEVELS.get(formula.op, ATOM)


def is_chain(formula: Expr) -> bool:
    """Whether this is a conjunction such as 1 <= i <= n."""
    links = formula.args
    return (
        formula.op == "and"
        and bool(links[1:])
        and all(link.op in RELATIONS for link in links)
        and all(a.args[1] == b.args[0] for a, b in itertools.pairwise(links))
    )


def _retimed(formula: Expr) -> bool:
    return formula.op in OUTCOMES + STATISTICS and formula.op != "X" and time_of(formula) != N


def text(formula: Expr, least: int = OR) -> str:
    """The formula as text, in brackets if it binds less tightly than `least`."""
    body = _bare(formula)
    return f"({body})" if level(formula) < least else body


def _bare(formula: Expr) -> str:
    op, args = formula.op, formula.args
    if op == "num":
        return rational_text(formula.value)
    if op == "name":
        return str(formula.value)
    if op == "+":
        rest = (
            f" - {text(a.args[0], PRODUCT)}" if a.op == "neg" else f" + {text(a, PRODUCT)}"
            for a in args[1:]
        )
        return text(args[0], SIGN) + "".join(rest)
    if op == "neg":
        return "-" + text(args[0], PRODUCT)
    if op == "*":
        first = text(args[0], POWER if args[0].op == "*" else PRODUCT)
        return "*".join([first, *(text(arg, POWER) for arg in args[1:])])
    if op == "/":
        return f"{text(args[0], PRODUCT)}/{text(args[1], POWER)}"
    if op == "^":
        return f"{text(args[0], POSTFIX)}^{text(args[1], POWER)}"
    if op == "factorial":
        return text(args[0], ATOM) + "!"
    if op in RELATIONS:
        return f"{text(args[0], SUM)} {op} {text(args[1], SUM)}"
    if is_chain(formula):
        return text(args[0]) + "".join(f" {a.op} {text(a.args[1], SUM)}" for a in args[1:])
    if op in ("and", "or"):
        return f" {op} ".join(text(arg, _LEVELS[op] + 1) for arg in args)
    if op == "not":
        return "not " + text(args[0], NOT)
    if op == "list":
        return f"[{_listed(args)}]"
    if op == "process":
        word, keys = formula.value
        pairs = zip(keys, map(text, args), strict=True)
        return f"{word}({', '.join(k if k == v else f'{k}={v}' for k, v in pairs)})"
    if op == "exchangeable" and args[0].op == "sequence":
        return op
    if op in OUTCOMES + STATISTICS and op != "X":
        head = f"{op}({_listed(args[:-1])})" if args[1:] else op
        return f"{head}@{text(args[-1], ATOM)}" if _retimed(formula) else head
    if is_conditional(formula):
        return f"{op}({_listed(args[:-1])} | {text(args[-1])})"
    return f"{op}({_listed(args)})" if args else _LOCALS.get(op, op)


def _listed(args: tuple[Expr, ...]) -> str:
    return ", ".join(map(text, args))
