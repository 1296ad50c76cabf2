"""Whole numerators over one denominator. With symbolic parameters they are polynomials."""

from __future__ import annotations

import gc
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import repeat
from operator import floordiv
from typing import Any

from flint import fmpq, fmpz

from urnproof.exact.numbers import Value, add, divide, multiply, pairwise, plain
from urnproof.exact.progress import report
from urnproof.exact.ratio import Keyed, Ratio, poly_bits

Whole = Any  # int | flint.fmpz | flint.fmpq_mpoly
_BATCH = 1 << 16
FLINT_FROM = 1_000  # bits, past which FLINT's products and gcds beat Python's


def is_integer(x: Whole) -> bool:
    return type(x) is int or type(x) is fmpz


def bits(x: Whole) -> int:
    """About the room that x takes, with a term of a polynomial counted as at least 200 bits."""
    return int(x.bit_length()) if is_integer(x) else len(x) * (200 + poly_bits(x))


def cleared(values: Sequence[Value]) -> list[Whole]:
    """Wholes in the same proportion as the values, and all of one type."""
    symbolic = next((x for x in values if type(x) is Ratio), None)
    if symbolic is None:
        scale = math.lcm(*{x.denominator for x in values})
        return [x.numerator * (scale // x.denominator) for x in values]
    ratios = [symbolic.lift(x) for x in values]
    _, factors = common([x.bottom for x in ratios])
    return [x.top * factor for x, factor in zip(ratios, factors, strict=True)]


def common(wholes: Sequence[Whole]) -> tuple[Whole, list[Whole]]:
    """A least common multiple of wholes of one type, and what each is multiplied by to give it."""
    multiple = wholes[0]
    if all(x == multiple for x in wholes):
        return multiple, [1] * len(wholes)
    if is_integer(multiple):
        distinct = set(wholes)
        multiple = math.lcm(*distinct)
        multiple = fmpz(multiple) if multiple.bit_length() > FLINT_FROM // 10 else multiple
        factors = {x: multiple // x for x in distinct}
        return multiple, [factors[x] for x in wholes]
    keys = [Keyed(x) for x in wholes]
    for key in (unique := dict.fromkeys(keys)):
        multiple = multiple * (key.poly / multiple.gcd(key.poly))
    by_key = {key: multiple / key.poly for key in unique}
    return multiple, [by_key[key] for key in keys]


def as_value(x: Whole) -> Value:
    return int(x) if is_integer(x) else plain(Ratio(x))


def quotient(top: Whole, bottom: Whole) -> Value:
    return plain(quotients([top], bottom)[0])


def quotients(tops: Sequence[Whole], bottom: Whole) -> list[Value]:
    """Each top/bottom in lowest terms: a Fraction, or a Ratio if it depends on a parameter."""
    poly = next((x for x in (bottom, *tops[:1]) if not is_integer(x)), None)
    if poly is not None:
        one = poly.context().constant(1)
        return [plain(Ratio(top * one, bottom * one)) for top in _counted(tops)]
    if bottom.bit_length() > FLINT_FROM:
        bottom = fmpz(bottom)
        reduced = (fmpq(top, bottom) for top in _counted(tops))
        return _fractions((int(x.p), int(x.q)) for x in reduced)
    bottom = int(bottom)
    made: list[Value] = []
    for start in range(0, len(tops), _BATCH):
        if start:
            report("probabilities", start, len(tops))
        whole = list(map(int, tops[start : start + _BATCH]))
        shared = list(map(math.gcd, whole, repeat(bottom)))
        made += _fractions(
            zip(map(floordiv, whole, shared), map(bottom.__floordiv__, shared), strict=True)
        )
    return made


def _counted(tops: Sequence[Whole], every: int = 256) -> Iterable[Whole]:
    for start in range(0, len(tops), every):
        if start:
            report("probabilities", start, len(tops))
        yield from tops[start : start + every]


def _fractions(coprime: Iterable[tuple[int, int]]) -> list[Fraction]:
    """Fraction's constructor takes longer than a law takes to find, so its two slots are set."""
    made = []
    for top, bottom in coprime:
        fraction: Any = object.__new__(Fraction)
        fraction._numerator, fraction._denominator = top, bottom
        made.append(fraction)
    return made


def mean(rows: Iterable[tuple[Value, Whole]], total: Whole) -> Value:
    """Rational values are summed as wholes, one sum for each denominator."""
    by_denominator: dict[int, Whole] = defaultdict(int)
    terms = []
    for value, mass in rows:
        if type(value) is int or type(value) is Fraction:
            by_denominator[value.denominator] += mass * value.numerator
        else:
            terms.append(multiply(value, as_value(mass)))
    terms += [quotient(top, bottom) for bottom, top in by_denominator.items()]
    return divide(pairwise(add, terms, 0), as_value(total))


@contextmanager
def in_bulk() -> Iterator[None]:
    """Hold off the cycle collector, which would scan a growing law again and again for nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
