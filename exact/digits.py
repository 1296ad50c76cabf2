"""Decimal digits of a value. Every digit that is given is right."""

from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpz

from urnproof.exact.errors import Unevaluated
from urnproof.exact.numbers import Infinity, Value, ball

_FIXED_FROM = -5  # smaller powers of ten are written with an exponent


def decimal_text(value: Value, digits: int = 15) -> str:
    """The value rounded to this many significant digits, with ties to even.

    A ball too wide to settle them raises Unevaluated.

    >>> decimal_text(Fraction(7381, 2520)), decimal_text(Fraction(1, 4)), decimal_text(10**30)
    ('2.92896825396825', '0.25', '1e+30')
    """
    if isinstance(value, Infinity):
        return "oo" if value is Infinity.PLUS else "-oo"
    if isinstance(value, int | Fraction):
        if not value:
            return "0"
        figures, exponent = _rounded(abs(value.numerator), value.denominator, digits)
    else:
        if ball(value).is_zero():
            return "0"
        figures, exponent = _rounded_ball(value, digits)
    return ("-" if value < 0 else "") + _placed(str(figures).rstrip("0"), exponent, digits)


def _rounded(top: int, bottom: int, digits: int) -> tuple[Any, int]:
    """The significant figures of top/bottom > 0, and the power of ten of the first."""
    exponent = (top.bit_length() - bottom.bit_length() - 1) * 30_102_999_566 // 10**11 - 1
    ten = fmpz(10) if abs(exponent) + digits > 500 else 10  # Python is the faster on small ones
    shift = digits - 1 - exponent
    above, below = top * ten ** max(shift, 0), bottom * ten ** max(-shift, 0)
    figures, rest = divmod(above, below)
    full = ten**digits
    while figures >= full:  # the estimate of the exponent errs low
        figures, last = divmod(figures, 10)
        rest, below, exponent = rest + last * below, below * 10, exponent + 1
    if 2 * rest + figures % 2 > below:
        figures += 1
    return (figures // 10, exponent + 1) if figures == full else (figures, exponent)


def _rounded_ball(value: Any, digits: int) -> tuple[Any, int]:
    if value > 0 or value < 0:
        middle, radius, power = value.mid_rad_10exp(digits + 10)
        low, high = (int(abs(middle) + side * radius) for side in (-1, 1))
        if low > 0 and (rounded := _rounded(low, 1, digits)) == _rounded(high, 1, digits):
            return rounded[0], rounded[1] + int(power)
    raise Unevaluated(f"the value is {arb(value).str(5)}, and {ctx.prec} bits do not settle it")


def _placed(figures: str, exponent: int, digits: int) -> str:
    if not _FIXED_FROM <= exponent < digits:
        sign = "-" if exponent < 0 else "+"
        return f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{sign}{fmpz(abs(exponent))}"
    if exponent < 0:
        return "0." + "0" * (-exponent - 1) + figures
    whole = figures[: exponent + 1].ljust(exponent + 1, "0")
    return f"{whole}.{figures[exponent + 1 :]}".rstrip(".")
