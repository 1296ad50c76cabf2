"""Polynomials in numbered generators: the arithmetic by which identities are decided."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, wraps
from math import gcd, lcm
from typing import TypeVar

from flint import fmpq, fmpq_mpoly_ctx

from urnproof.exact.ratio import Keyed, Poly, Ratio, fraction, irreducibles

WIDTH, FIRST_INTEGER = 96, 64  # the generators from the second number on stand for integers
RING = fmpq_mpoly_ctx.get(tuple(f"x{i}" for i in range(WIDTH)), "lex")
GENERATORS = RING.gens()
VARIABLES = tuple(map(Ratio, GENERATORS))
Monomial = tuple[tuple[int, int], ...]  # (generator, exponent) pairs
T = TypeVar("T")


_keys: dict[int, tuple[Keyed, Poly]] = {}  # by id, which holding the polynomial keeps its own
_alike: dict[int, tuple[list[Poly], list[Keyed]]] = {}  # by their coefficients


def keyed(poly: Poly) -> Keyed:
    """A new key reads the degree of every generator, so an equal one is looked for first."""
    found = _keys.get(id(poly))
    if found is None:
        if len(_keys) > 20_000:
            _keys.clear()
            _alike.clear()
        likeness = hash((poly.total_degree(), *[c.p for c in poly.coeffs()]))
        others, keys = _alike.get(likeness) or _alike.setdefault(likeness, ([], []))
        if poly not in others:  # a failed `index` would print it
            others.append(poly)
            keys.append(Keyed(poly))
        found = _keys[id(poly)] = keys[others.index(poly)], poly
    return found[0]


def key(value: Ratio) -> tuple[Keyed, Keyed | None]:
    return keyed(value.top), None if value.bottom.is_one() else keyed(value.bottom)


def cached(function: Callable[[Poly], T]) -> Callable[[Poly], T]:
    known: dict[Keyed, T] = {}

    @wraps(function)
    def lookup(poly: Poly) -> T:
        found = known.get(own := keyed(poly))
        if found is None:
            if len(known) > 50_000:
                known.clear()
            found = known[own] = function(poly)
        return found

    return lookup


@lru_cache(maxsize=1024)
def constant(value: Fraction | int) -> Ratio:
    return Ratio(RING.constant(fmpq(value.numerator, value.denominator)))


@cached
def terms(poly: Poly) -> tuple[tuple[Monomial, Fraction], ...]:
    used = sorted(generators(poly))
    return tuple(
        (tuple((x, int(powers[x])) for x in used if powers[x]), fraction(coefficient))
        for powers, coefficient in poly.terms()
    )


@cached
def generators(poly: Poly) -> frozenset[int]:
    return frozenset(x for x, degree in enumerate(poly.degrees()) if degree > 0)


def support(value: Ratio) -> frozenset[int]:
    above = generators(value.top)
    return above if value.bottom.is_one() else above | generators(value.bottom)


@cached
def factors(poly: Poly) -> tuple[Fraction, tuple[tuple[Poly, int], ...]]:
    """A constant, and the irreducible factors with their exponents."""
    if len(poly) == 1:
        ((powers, content),) = terms(poly)
        return content, tuple((GENERATORS[x], power) for x, power in powers)
    if poly.total_degree() == 1:
        sizes = [c for _, c in terms(poly)]
        content = Fraction(gcd(*(c.numerator for c in sizes)), lcm(*(c.denominator for c in sizes)))
        content = content if sizes[0] > 0 else -content
        return content, ((poly / constant(content).top, 1),)
    content, found = irreducibles(poly)
    return fraction(content), tuple((factor, int(power)) for factor, power in found)


def factored(value: Ratio) -> tuple[Fraction, list[tuple[Poly, int]]]:
    """The same for a quotient: the factors below the line have negative exponents."""
    (above, tops), (below, bottoms) = factors(value.top), factors(value.bottom)
    return above / below, [*tops, *((factor, -power) for factor, power in bottoms)]


@lru_cache(maxsize=4096)
def monomial(powers: Monomial) -> Poly:
    result = RING.constant(1)
    for x, power in powers:
        result = result * GENERATORS[x] ** power
    return result


def lone(value: Ratio) -> int | None:
    """The generator that a value is, if it is one. A lemma or an equation may have replaced it."""
    used = support(value)
    return min(used) if len(used) == 1 and value == VARIABLES[min(used)] else None


def by_power(poly: Poly, x: int) -> list[Poly]:
    """The coefficients of x^0, x^1, ..."""
    found: list[Poly] = []
    while poly or not found:
        poly, rest = divmod(poly, GENERATORS[x])
        found.append(rest)
    return found


def by_monomial(poly: Poly, chosen: frozenset[int] | set[int]) -> dict[Monomial, Poly]:
    """The coefficient of each monomial in the chosen generators."""
    found: dict[Monomial, Poly] = {}
    for powers, coefficient in terms(poly):
        key = tuple(pair for pair in powers if pair[0] in chosen)
        rest = monomial(tuple(pair for pair in powers if pair[0] not in chosen))
        found[key] = found.get(key, 0) + rest * constant(coefficient).top
    return found


def linear(value: Ratio, x: int) -> tuple[Ratio, Ratio] | None:
    """(a, b) with value = a + b x, where a and b are free of x and b is not the zero polynomial."""
    parts = by_power(value.top, x)
    if len(parts) != 2 or x in generators(value.bottom):
        return None
    return Ratio(parts[0], value.bottom), Ratio(parts[1], value.bottom)


def replace(value: Ratio, x: int, by: Ratio) -> Ratio:
    """The value with `by` in place of x."""
    if x not in support(value):
        return value
    top, bottom = constant(0), constant(0)
    for part in reversed(by_power(value.top, x)):
        top = top * by + Ratio(part)
    for part in reversed(by_power(value.bottom, x)):
        bottom = bottom * by + Ratio(part)
    return top / bottom


def offset(value: Ratio) -> int:
    """An integer that grows by one when the value does. It picks bases to shift to."""
    whole = value.top if value.bottom.is_one() else value.top // value.bottom
    last = terms(whole)[-1:]
    return last[0][1].__floor__() if last and not last[0][0] else 0
