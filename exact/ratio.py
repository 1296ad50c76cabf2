"""Rational functions of several variables, always in lowest terms."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from urnproof.exact.errors import LimitError, Undefined
from urnproof.exact.formula import Expr, name, num, product, total

Poly = Any  # flint.fmpq_mpoly, which neither hashes nor pickles
MAX_TERM_PAIRS = 20_000_000  # FLINT aborts the process where Python would raise
MAX_POLY_BITS = 1 << 29
_HIGH, _FEW_TERMS = 10, 5_000  # a total degree, and a number of terms
_BELOW_ONE = {"u", "alpha"}  # by custom, so a reader expects 1 - u and not u - 1


@Rational.register
class _Reduced(NamedTuple):
    """Fraction copies a Rational as it is. From two ints it would take a gcd, in quadratic time."""

    numerator: int
    denominator: int


def fraction(value: Any) -> Fraction:
    """An `fmpq` as a Fraction. The two do not compare equal, so they must not be mixed."""
    top, bottom = int(value.p), int(value.q)
    if bottom.bit_length() < 200:
        return Fraction(top, bottom)
    return Fraction(_Reduced(top, bottom))  # type: ignore[call-overload,no-any-return]


def poly_bits(poly: Poly) -> int:
    """About the size of the largest coefficient, judged from three of them."""
    places = (0, len(poly) // 2, len(poly) - 1) if len(poly) else ()
    return max((int(poly.coefficient(place).height_bits()) for place in places), default=0)


def times(a: Poly, b: Poly) -> Poly:
    pairs = len(a) * len(b)
    heavy = pairs > 256 and (len(a) + len(b)) * (poly_bits(a) + poly_bits(b)) > MAX_POLY_BITS
    if heavy or pairs > MAX_TERM_PAIRS:
        raise LimitError("the polynomials have too many terms: give a parameter a value")
    return a * b


class Ratio:
    """top/bottom, coprime, with a monic bottom. It mixes with int and Fraction.

    A Ratio forgets poles: (x - 1)/(x - 1) is 1. Whoever divides must note the divisor.
    """

    __slots__ = ("bottom", "top")

    def __init__(self, top: Poly, bottom: Poly | None = None) -> None:
        if bottom is None:
            bottom = _one(top.context())
        elif not bottom.is_one():
            if bottom.is_zero():
                raise Undefined("division by zero")
            if not bottom.is_constant():
                common = top.gcd(bottom)
                if not common.is_one():
                    top, bottom = top / common, bottom / common
            lead = bottom.leading_coefficient()
            if lead != 1:
                top, bottom = top / lead, bottom / lead
        self.top: Poly = top
        self.bottom: Poly = bottom

    def lift(self, other: Ratio | Fraction | int) -> Ratio:
        if isinstance(other, Ratio):
            return other
        one = self.bottom if self.bottom.is_one() else _one(self.top.context())
        scale = other if type(other) is int else fmpq(other.numerator, other.denominator)
        return _coprime(one * scale, one)

    def __add__(self, other: Ratio | Fraction | int) -> Ratio:
        other = self.lift(other)
        if other.bottom.is_one():
            added = other.top if self.bottom.is_one() else times(other.top, self.bottom)
            return _coprime(self.top + added, self.bottom)
        if self.bottom.is_one():
            return other + self
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        top = times(self.top, theirs) + times(other.top, mine)
        return Ratio(top, times(self.bottom, theirs))

    def __mul__(self, other: Ratio | Fraction | int) -> Ratio:
        other = self.lift(other)
        if self.bottom.is_one() and other.bottom.is_one():
            return _coprime(times(self.top, other.top), self.bottom)
        return Ratio(times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio | Fraction | int) -> Ratio:
        other = self.lift(other)
        return Ratio(times(self.top, other.bottom), times(self.bottom, other.top))

    def __neg__(self) -> Ratio:
        return _coprime(-self.top, self.bottom)

    def __sub__(self, other: Ratio | Fraction | int) -> Ratio:
        other = self.lift(other)
        if self.bottom.is_one() and other.bottom.is_one():
            return _coprime(self.top - other.top, self.bottom)
        return self + -other

    def __rsub__(self, other: Fraction | int) -> Ratio:
        return -self + other

    def __rtruediv__(self, other: Fraction | int) -> Ratio:
        return self.lift(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> Ratio:
        if exponent < 0:
            return 1 / self**-exponent
        if exponent < 2:
            return self if exponent else self.lift(1)
        half = self ** (exponent // 2)  # by halves, so that `times` bounds every product
        return half * half * self if exponent % 2 else half * half

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ratio | Fraction | int):
            return NotImplemented
        other = self.lift(other)
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __hash__(self) -> int:
        constant = self.constant()
        return hash((Keyed(self.top), Keyed(self.bottom)) if constant is None else constant)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __repr__(self) -> str:
        return str(self.top) if self.bottom.is_one() else f"({self.top})/({self.bottom})"

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [[(e, fraction(c)) for e, c in p.terms()] for p in (self.top, self.bottom)]
        return _unpickled, (self.top.context().names(), parts)

    def constant(self) -> Fraction | None:
        """The value, if it does not depend on any variable."""
        if not (self.bottom.is_one() and self.top.is_constant()):
            return None
        return fraction(self.top.leading_coefficient())

    def formula(self, variable: Callable[[int], Expr] | None = None) -> Expr:
        """The factored tree. Variable number i is `variable(i)`, by default its own name."""
        (above, over), (below, under) = factored(self.top), factored(self.bottom)
        scale, parts = above / below, [*over, *under]
        for position, (factor, power) in enumerate(parts):
            if scale < 0 and power % 2 and min(factor.coeffs()) < 0:  # W - k, not -(k - W)
                scale, parts[position] = -scale, (-factor, power)
        bases = [_expanded(f, variable) if variable else _named(Keyed(f)) for f, _ in parts]
        trees = [base**e if e > 1 else base for base, (_, e) in zip(bases, parts, strict=True)]
        tops, bottoms = trees[: len(over)], trees[len(over) :]
        if abs(scale.numerator) != 1:
            tops.insert(0, num(abs(scale.numerator)))
        if scale.denominator != 1:
            bottoms.insert(0, num(scale.denominator))
        tree = product(tops) / product(bottoms) if bottoms else product(tops)
        return -tree if scale < 0 else tree


@lru_cache(maxsize=256)
def _one(ring: Any) -> Poly:
    return ring.constant(1)


def _coprime(top: Poly, bottom: Poly) -> Ratio:
    """A quotient that is known to be in lowest terms, with a monic bottom."""
    made = Ratio.__new__(Ratio)
    made.top, made.bottom = top, bottom
    return made


def variables(names: Sequence[str]) -> dict[str, Ratio]:
    """Each name as an indeterminate of one ring. Ratios from different rings do not mix."""
    if not names:
        return {}
    ring = fmpq_mpoly_ctx.get(tuple(names), "lex")
    return {word: Ratio(gen) for word, gen in zip(names, ring.gens(), strict=True)}


def _unpickled(names: tuple[str, ...], parts: list[list[tuple[Any, Fraction]]]) -> Ratio:
    ring = fmpq_mpoly_ctx.get(names, "lex")
    return Ratio(*(ring.from_dict({e: fmpq(*c.as_integer_ratio()) for e, c in p}) for p in parts))


class Keyed:
    """A polynomial as a key. FLINT's do not hash, and python-flint 0.9 never frees their text."""

    __slots__ = ("_hash", "poly")

    def __init__(self, poly: Poly) -> None:
        self.poly, size = poly, len(poly)
        some = [poly.coefficient(j).numerator for j in range(0, size, size // 8 + 1)]
        self._hash = hash((size, poly.degrees(), *some))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Keyed)
            and self.poly.context() is other.poly.context()
            and self.poly == other.poly
        )


def factored(poly: Poly) -> tuple[Fraction, tuple[tuple[Poly, int], ...]]:
    """A constant, and the irreducible factors with their powers, simplest first."""
    if poly.is_zero():
        return Fraction(0), ()
    lead = poly.leading_coefficient()
    content, factors = _monic_factored(Keyed(poly / lead))
    return fraction(content * lead), factors


def irreducibles(poly: Poly) -> tuple[Any, list[tuple[Poly, int]]]:
    """What `poly.factor()` gives, which can take minutes on a large polynomial of this field.

    FLINT sets all variables but one to small integers, where rising factorials fall into many
    more factors than they have, and then tries subsets of those. So the origin is moved first.
    """
    if not _is_hard(poly):
        return poly.factor()  # type: ignore[no-any-return]
    content, pieces = poly.factor_squarefree()
    gens, found = poly.context().gens(), []
    for piece, power in pieces:
        used = [i for i, degree in enumerate(piece.degrees()) if degree] if _is_hard(piece) else []
        moves = {i: 1009 * 3**rank + rank for rank, i in enumerate(used)}
        shifts = [(x, moves.get(i, 0)) for i, x in enumerate(gens)]
        scale, factors = piece.compose(*(x + shift for x, shift in shifts)).factor()
        content *= scale**power
        found += [(f.compose(*(x - shift for x, shift in shifts)), power) for f, _ in factors]
    return content, found


def _is_hard(poly: Poly) -> bool:
    """Whether it is of high degree in several variables, and stays in reach if the origin moves."""
    top = int(poly.total_degree())
    degrees = [int(degree) for degree in poly.degrees() if degree > 0] if top > _HIGH else []
    if len(degrees) < 2:
        return False
    full = min(math.comb(top + len(degrees), top), math.prod(degree + 1 for degree in degrees))
    return full <= max(_FEW_TERMS, 8 * len(poly))


@lru_cache(maxsize=256)
def _monic_factored(key: Keyed) -> tuple[Any, tuple[tuple[Poly, int], ...]]:
    content, factors = irreducibles(key.poly)
    names, oriented = key.poly.context().names(), []
    for factor, power in factors:
        used = {word for word, degree in zip(names, factor.degrees(), strict=True) if degree}
        if used <= _BELOW_ONE and factor[(0,) * len(names)] < 0:
            factor, content = -factor, content * (-1) ** power
        oriented.append((factor, int(power)))
    return content, tuple(sorted(oriented, key=lambda f: (len(f[0]), len(t := str(f[0])), t)))


@lru_cache(maxsize=4096)
def _named(key: Keyed) -> Expr:
    names = key.poly.context().names()
    return _expanded(key.poly, lambda i: name(names[i]))


def _expanded(poly: Poly, variable: Callable[[int], Expr]) -> Expr:
    terms = []
    for exponents, coefficient in sorted(poly.terms(), key=lambda term: bool(term[1] < 0)):
        powers = [
            variable(i) if e == 1 else variable(i) ** int(e) for i, e in enumerate(exponents) if e
        ]
        size = abs(fraction(coefficient))
        term = product(powers if size == 1 else [size, *powers])
        terms.append(-term if coefficient < 0 else term)
    return total(terms)
