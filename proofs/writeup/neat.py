"""What a writer does after substituting: n - 1 - 1 is n - 2, and a factor 1 is dropped.

The result has the formula's value wherever the formula has one.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from urnproof.exact.formula import (
    BINDERS,
    ONE,
    ZERO,
    Expr,
    call,
    indicator,
    num,
    product,
    substitute,
    total,
    walk,
)

_POLYNOMIAL = frozenset({"num", "name", "+", "*", "neg"})
_ARITHMETIC = _POLYNOMIAL | {"/", "^"}


def is_rational(formula: Expr) -> bool:
    """Whether the formula is a rational function of its names, by its form."""
    powers = (node.args[1] for node in walk(formula) if node.op == "^")
    return formula.ops <= _ARITHMETIC and all(map(_is_whole, powers))


def size(formula: Expr) -> int:
    return 1 + sum(map(size, formula.args))


def alike(a: Expr, b: Expr) -> bool:
    """Whether two formulas differ at most in their bound names and the order of their parts."""
    return a == b or _canonical(neat(a)) == _canonical(neat(b))


def _canonical(formula: Expr) -> Expr:
    if formula.op in BINDERS:
        body, bound, *limits = formula.args
        body = substitute(body, {bound.value: call("bound", formula.depth)})
        return call(f"{formula.op} over", *map(_canonical, (body, *limits)))
    args = list(map(_canonical, formula.args))
    return formula.with_args(sorted(args, key=hash) if formula.op in ("+", "*") else args)


def _is_whole(formula: Expr) -> bool:
    return formula.op == "num" and formula.value.denominator == 1


@lru_cache(maxsize=4096)
def neat(formula: Expr) -> Expr:
    """Numbers added up, like terms collected, and no fraction inside another.

    >>> from urnproof.exact.parse import parse
    >>> neat(parse("1*rf(theta + 1, n - 1 - 1)/a/(n - 1 - (i - 1))^1"))
    rf(theta + 1, n - 2)/(a*(n - i))
    """
    if not formula.args or formula.op == "process":
        return _signed(formula.value, ONE) if formula.op == "num" else formula
    formula = formula.with_args(map(neat, formula.args))
    op, args = formula.op, formula.args
    if op in ("+", "neg"):
        return _sum(formula)
    if op == "*":
        return _product(args)
    if op == "/":
        return _quotient(*args)
    if op in ("^", "rf", "ff", "binomial") and args[1] in (ZERO, ONE):
        return ONE if args[1] == ZERO else args[0]
    if op == "^" and args[0] == ONE:
        return ONE
    if op == "^" and args[0].op == "num" and _is_whole(args[1]) and args[1].value < 5:
        return num(args[0].value ** int(args[1].value))
    if (op, args[0]) in (("factorial", ZERO), ("factorial", ONE), ("Gamma", ONE), ("exp", ZERO)):
        return ONE
    if (op, args[0]) in (("prod", ONE), ("sum", ZERO)):
        return args[0]
    if op == "if" and args[0].op == "=" and all(map(_is_whole, args[0].args)):
        return args[1 if args[0].args[0] == args[0].args[1] else 2]
    if op in ("sum", "prod") and _is_whole(args[2]):
        length = _sum(args[3] - args[2] + 1)
        if length == ZERO or (length.op == "neg" and length.args[0].op == "num"):
            return num(op == "prod")
        if length == ONE:
            return neat(substitute(args[0], {args[1].value: args[2]}))
    if op == "if" and args[2] == ZERO and args[1].ops <= _POLYNOMIAL | {"K", "Z", "N"}:
        return _product((args[1], indicator(args[0])))
    return formula


def signless(formula: Expr) -> Expr:
    """The formula without the signs inside its products. It is equal only if they cancel."""
    formula = formula.with_args(map(signless, formula.args))
    if formula.op == "^" and formula.args[0] == -ONE:
        return ONE
    if formula.op == "prod" and formula.args[0].op == "neg":
        return formula.with_args((formula.args[0].args[0], *formula.args[1:]))
    return formula


def flattened(formula: Expr) -> Expr:
    """The formula as it was written, but with no brackets around a product in a product."""
    formula = formula.with_args(map(flattened, formula.args))
    return product(factors(formula)) if formula.op == "*" and formula.args[1:] else formula


def unstacked(formula: Expr) -> Expr:
    """The same, and with a/b/c on one fraction bar."""
    if formula.op == "process":
        return formula
    formula = formula.with_args(map(unstacked, formula.args))
    if formula.op == "/" and any(x.op == "/" for arg in formula.args for x in factors(arg)):
        above, below = _lines(*formula.args)
        return product(above) / product(below) if below else product(above)
    return product(factors(formula)) if formula.op == "*" else formula


def factors(formula: Expr) -> list[Expr]:
    return [y for x in formula.args for y in factors(x)] if formula.op == "*" else [formula]


def _signed(number: Fraction, rest: Expr) -> Expr:
    parts = [x for x in (num(abs(number)), *factors(rest)) if x != ONE]
    return ZERO if not number else product(parts) if number > 0 else -product(parts)


def _scaled(formula: Expr) -> tuple[Fraction, Expr]:
    """The number in front of a product, and the rest."""
    number, rest = Fraction(1), []
    for part in factors(formula):
        if part.op == "neg":
            inner, part = _scaled(part.args[0])
            number *= -inner
        if part.op == "num":
            number *= part.value
        else:
            rest += factors(part)
    return number, product(rest)


def _product(parts: tuple[Expr, ...]) -> Expr:
    return _signed(*_scaled(product(parts)))


def _lines(top: Expr, bottom: Expr) -> tuple[list[Expr], list[Expr]]:
    lines: tuple[list[Expr], list[Expr]] = [], []
    for side, whole in enumerate((top, bottom)):
        for part in factors(whole):
            for flip, piece in enumerate(part.args if part.op == "/" else (part,)):
                lines[side ^ flip].extend(x for x in factors(piece) if x != ONE)
    return lines


def _quotient(top: Expr, bottom: Expr) -> Expr:
    (a, top), (b, bottom) = _scaled(top), _scaled(bottom)
    (c, top), (d, bottom) = (_scaled(product(line)) for line in _lines(top, bottom))
    if not b * d:
        return _signed(a * c, top) / ZERO
    number = a * c / (b * d)
    if not number or top == bottom == ONE:
        return _signed(number, ONE)
    top = _signed(Fraction(abs(number.numerator)), top)
    bottom = _signed(Fraction(number.denominator), bottom)
    return _signed(Fraction(1 if number > 0 else -1), top if bottom == ONE else top / bottom)


def _sum(formula: Expr) -> Expr:
    found: list[tuple[Fraction, Expr]] = []

    def add(term: Expr, scale: Fraction) -> None:
        number, rest = _scaled(term)
        if rest.op == "+" and (number * scale == 1 or (rest.ops <= _POLYNOMIAL)):
            for part in rest.args:
                add(part, number * scale)
            return
        for place, (earlier, other) in enumerate(found):
            if other == rest and rest.op in ("num", "name"):
                found[place] = earlier + number * scale, rest
                return
        found.append((number * scale, rest))

    add(formula, Fraction(1))
    terms = [_signed(number, rest) for number, rest in found if number]
    if terms and terms[0].op == "neg":
        terms.sort(key=lambda term: term.op == "neg")
    return total(terms)


def additive_terms(formula: Expr) -> list[Expr]:
    """The terms, with each bracket multiplied out that holds more than a rational function."""
    if formula.op == "neg":
        return [neat(-term) for term in additive_terms(formula.args[0])]
    if formula.op == "+":
        return [term for part in formula.args for term in additive_terms(part)]
    if formula.op == "/" and not is_rational(formula):
        return [neat(term / formula.args[1]) for term in additive_terms(formula.args[0])]
    parts = factors(formula)
    for place, part in enumerate(parts):
        if parts[1:] and not is_rational(part) and (inner := additive_terms(part))[1:]:
            each = (call("*", *parts[:place], x, *parts[place + 1 :]) for x in inner)
            return [term for x in each for term in additive_terms(neat(x))]
    return [formula]
