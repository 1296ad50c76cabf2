"""Values of formulas, and the functions of the language on them.

A value is rational (int or Fraction), a Ratio in the symbolic parameters, a certified ball
(`flint.arb`) around an irrational number, or an Infinity. No float is ever one.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, fmpq, fmpz

from urnproof.exact.errors import LimitError, Undefined, Unevaluated
from urnproof.exact.formula import OO, Expr, num
from urnproof.exact.ratio import Ratio, fraction, poly_bits

MAX_BITS = 1 << 23  # of one exact number: two and a half million digits
MAX_DEGREE = 5_000  # of a power or a rising factorial of a symbolic parameter
MAX_STIRLING = 12_000
_FLINT_FROM = 20_000  # bits, past which Python's quadratic gcd and slow products tell


class Infinity(Enum):
    """What a divergent sum or limit tends to. It can be compared, but takes no arithmetic."""

    PLUS = 1
    MINUS = -1


Rational = int | Fraction
Value = Any  # Rational | Ratio | arb | Infinity


def plain(x: Value) -> Value:
    """The simplest type that holds x."""
    if type(x) is Ratio and (constant := x.constant()) is not None:
        x = constant
    return x.numerator if type(x) is Fraction and x.denominator == 1 else x


def ball(x: Value) -> Any:
    if isinstance(x, Rational):
        return arb(fmpq(x.numerator, x.denominator))
    if isinstance(x, Ratio):
        raise Unevaluated("the value is not a rational function of the parameters")
    if isinstance(x, Infinity):
        raise Unevaluated("arithmetic on an infinite value")
    if not x.is_finite():  # nan "contains" every number
        raise Unevaluated("the value is too near a pole, or too large, to enclose")
    return x


def as_formula(x: Value) -> Expr:
    """An exact value in the formula language."""
    if isinstance(x, Infinity):
        return OO if x is Infinity.PLUS else -OO
    if isinstance(x, arb):
        raise Unevaluated("the value is irrational")
    return x.formula() if isinstance(x, Ratio) else num(x)


def _bits(x: Rational) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def size(x: Value) -> int:
    """About how many bits the value takes."""
    if type(x) is Ratio:
        return sum(len(poly) * poly_bits(poly) for poly in (x.top, x.bottom))
    return _bits(x) if isinstance(x, Rational) else 0


def _afford(bits: int) -> None:
    if bits > MAX_BITS:
        raise LimitError(f"an exact value would have over {MAX_BITS * 3 // 10:,} digits")


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[[Value, Value], Value]:
    def apply(a: Value, b: Value) -> Value:
        if isinstance(a, arb | Infinity) or isinstance(b, arb | Infinity):
            return ball(operation(ball(a), ball(b)))
        if type(a) is Ratio or type(b) is Ratio or _bits(a) + _bits(b) < _FLINT_FROM:
            return plain(operation(a, b))
        result = plain(fraction(operation(*(fmpq(x.numerator, x.denominator) for x in (a, b)))))
        _afford(_bits(result))
        return result

    return apply


add = _arithmetic(operator.add)
multiply = _arithmetic(operator.mul)
_quotient = _arithmetic(lambda a, b: Fraction(a, b) if type(a) is type(b) is int else a / b)


def negate(x: Value) -> Value:
    return Infinity(-x.value) if isinstance(x, Infinity) else -x


def subtract(a: Value, b: Value) -> Value:
    return add(a, negate(b))


def divide(a: Value, b: Value) -> Value:
    if isinstance(b, Rational) and b == 0:
        raise Undefined("division by zero")
    return _quotient(a, b)


def compare(a: Value, b: Value) -> int:
    """The sign of a - b. Balls that overlap are not equal: they raise Unevaluated."""
    if isinstance(a, Rational) and isinstance(b, Rational):
        return (a > b) - (a < b)
    if isinstance(a, Infinity) or isinstance(b, Infinity):
        return compare(*(x.value if isinstance(x, Infinity) else 0 for x in (a, b)))
    gap = subtract(a, b)
    if isinstance(gap, Ratio):
        raise Unevaluated("the comparison depends on the parameters")
    if gap > 0 or gap < 0:
        return 1 if gap > 0 else -1
    if isinstance(gap, Rational) or gap.is_zero():
        return 0
    raise Unevaluated("two irrational values are too close to tell apart")


def power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, int):
        if exponent < 0:
            return divide(1, power(base, -exponent))
        if isinstance(base, Ratio) and exponent > MAX_DEGREE:
            raise LimitError(f"a symbolic power is past degree {MAX_DEGREE:,}")
        if isinstance(base, Ratio):
            _afford(max(poly_bits(base.top), poly_bits(base.bottom)) * exponent)
        if isinstance(base, Rational) and abs(base) not in (0, 1):
            _afford(bits := (_bits(base) - 1) * exponent)
            if bits > _FLINT_FROM:
                return plain(fraction(fmpq(base.numerator, base.denominator) ** exponent))
        if isinstance(base, Rational | Ratio):
            return plain(base**exponent)
        return ball(ball(base) ** exponent) if exponent else 1
    sign = compare(base, 0)
    if sign < 0 and not isinstance(exponent, Fraction) and ball(exponent).contains_integer():
        raise Unevaluated("cannot tell whether the exponent is whole")
    if sign < 0 or (sign == 0 and compare(exponent, 0) < 0):
        raise Undefined("a power with no real value")
    if sign == 0:
        return 0 if compare(exponent, 0) else 1
    if isinstance(base, Rational) and isinstance(exponent, Fraction):
        degree = exponent.denominator
        if base == 1:
            return 1
        if degree <= _bits(base):
            root = Fraction(*(int(fmpz(part).root(degree)) for part in base.as_integer_ratio()))
            if root**degree == base:
                return power(plain(root), exponent.numerator)
    return ball(ball(base) ** ball(exponent))


def gamma(x: Value) -> Value:
    if not isinstance(x, int):
        return ball(ball(x).gamma())
    if x <= 0:
        raise Undefined("Gamma at a pole")
    _afford(x * (x.bit_length() - 2))
    return int(fmpz.fac_ui(x - 1))


def rising(x: Value, count: Value) -> Value:
    """x (x + 1) ... (x + count - 1); for a count that is not whole, Gamma(x + count)/Gamma(x)."""
    if not isinstance(count, int):
        if isinstance(x, int) and x <= 0:  # a pole of Gamma, unless the count is whole after all
            whole(count, "the count of a rising factorial from a pole of Gamma")
        return divide(gamma(add(x, count)), gamma(x))
    if count < 0:
        return divide(1, rising(add(x, count), -count))
    if isinstance(x, int) and x <= 0 < x + count:
        return 0
    if isinstance(x, Rational):
        top, bottom = x.as_integer_ratio()
        _afford(count * (abs(top) + bottom * count).bit_length())
        factors = [fmpz(top + bottom * j) for j in range(count)]
        return plain(fraction(fmpq(_balanced_product(factors), fmpz(bottom) ** count)))
    if not isinstance(x, Ratio):
        return ball(ball(x).rising(count))
    if count > MAX_DEGREE:
        raise LimitError(f"a symbolic rising factorial is past degree {MAX_DEGREE:,}")
    return plain(_balanced_product([x + j for j in range(count)]))


def _balanced_product(factors: list[Any]) -> Any:
    while len(factors) > 1:
        factors = [math.prod(factors[j : j + 2]) for j in range(0, len(factors), 2)]
    return factors[0] if factors else 1


def falling(x: Value, count: Value) -> Value:
    return rising(add(subtract(x, count), 1), count)


def binomial(x: Value, count: Value) -> Value:
    if compare(count, 0) < 0:
        return 0
    if isinstance(x, int) and isinstance(count, int) and x >= 0:
        _afford(min(x, min(count, x - count) * x.bit_length()))
        return int(fmpz.bin_uiui(x, count)) if 100 < count <= x < 2**63 else math.comb(x, count)
    return divide(falling(x, count), gamma(add(count, 1)))


def beta(a: Value, b: Value) -> Value:
    """Gamma(a) Gamma(b)/Gamma(a + b), with the poles of all three."""
    for whole, other in ((a, b), (b, a)):
        if isinstance(whole, int) and whole > 0 and isinstance(other, Fraction):
            return divide(gamma(whole), rising(other, whole))
    return divide(multiply(gamma(a), gamma(b)), gamma(add(a, b)))


def whole(x: Value, role: str) -> int:
    """x as an integer. Anything else leaves `role` without a value."""
    if isinstance(x, int):
        return x
    if isinstance(x, Fraction) or not ball(x).contains_integer():
        raise Undefined(f"{role} is not an integer")
    raise Unevaluated(f"cannot tell whether {role} is an integer")


def _stirling(kind: str) -> Callable[[Value, Value], int]:
    def apply(row: Value, column: Value) -> int:
        n, k = (whole(x, "the argument of a Stirling number") for x in (row, column))
        if not 0 <= k <= n:
            return 0
        if n > MAX_STIRLING:
            raise LimitError(f"Stirling numbers stop at row {MAX_STIRLING:,}")
        return abs(int(getattr(fmpz, kind)(n, k)))  # FLINT's first kind is signed

    return apply


def harmonic(count: Value, order: Value = 1) -> Value:
    n = whole(count, "the argument of harmonic")
    if n < 0:
        raise Undefined("harmonic of a negative integer")
    _afford(3 * n * max(1, abs(order) if isinstance(order, int) else 100))
    if isinstance(order, int) and order == 1:
        return plain(fraction(fmpq.harmonic(n)))
    return pairwise(add, (power(j, negate(order)) for j in range(1, n + 1)), 0)


def pairwise(
    operation: Callable[[Value, Value], Value], terms: Iterable[Value], empty: int
) -> Value:
    """Fold by halves, which keeps big operands balanced, and few of them in memory."""
    stack: list[Value] = [empty]
    for count, term in enumerate(terms, start=2):
        while count % 2 == 0:
            term, count = operation(stack.pop(), term), count // 2
        stack.append(term)
    return reduce(lambda later, earlier: operation(earlier, later), reversed(stack))


def digamma(x: Value) -> Value:
    if isinstance(x, int) and x <= 0:
        raise Undefined("digamma at a pole")
    return ball(ball(x).digamma())


def log(x: Value) -> Value:
    if compare(x, 0) <= 0:
        raise Undefined("log of a number that is not positive")
    return 0 if isinstance(x, int) and x == 1 else ball(ball(x).log())


def floor(x: Value) -> int:
    if isinstance(x, Rational):
        return math.floor(x)
    below = ball(x).floor() if abs(ball(x)) < 2**64 else None
    if below is None or below.unique_fmpz() is None:
        raise Unevaluated("cannot tell the floor of an irrational value")
    return int(below.unique_fmpz())


def _extreme(side: int) -> Callable[..., Value]:
    def apply(best: Value, *others: Value) -> Value:
        for other in others:
            best = other if compare(other, best) == side else best
        return best

    return apply


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "neg": negate,
    "/": divide,
    "^": power,
    "factorial": lambda x: gamma(add(x, 1)),
    "rf": rising,
    "ff": falling,
    "binomial": binomial,
    "Gamma": gamma,
    "Beta": beta,
    "stirling1": _stirling("stirling_s1"),
    "stirling2": _stirling("stirling_s2"),
    "harmonic": harmonic,
    "digamma": digamma,
    "log": log,
    "exp": lambda x: 1 if isinstance(x, int) and x == 0 else ball(ball(x).exp()),
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "abs": lambda x: abs(x) if isinstance(x, arb) else negate(x) if compare(x, 0) < 0 else x,
    "floor": floor,
    "min": _extreme(-1),
    "max": _extreme(1),
}
