"""What the number of types says: the estimate of theta, and Fu's and Strobeck's statistics."""

from fractions import Fraction
from math import inf, log
from typing import Any

from flint import arb, arb_series, ctx

from urnproof.exact.errors import LimitError
from urnproof.exact.numbers import ball
from urnproof.exact.progress import report

_MAX_SERIES_BITS = 1 << 26


def likeliest_theta(n: int, k: int) -> float:
    """The root of E(K) = k, which is where the likelihood is greatest."""
    if k in (1, n):
        return 0.0 if k == 1 else inf

    def shortfall(theta: Any) -> Any:
        return (k - theta * ((theta + n).digamma() - theta.digamma())).mid()

    # E(K) is concave and under 1 + theta*harmonic(n), so secants from here climb to the root.
    with ctx.workprec(128):
        theta = arb((k - 1) / (1 + log(n)))
        step = theta / 2
        before = shortfall(theta - step)
        while abs(step) > theta * 1e-17:
            now = shortfall(theta)
            step, before = (step * now / (before - now)).mid(), now
            theta = (theta + step).mid()
        return float(theta)


def fu_and_strobeck(n: int, k: int, theta: Fraction) -> tuple[float, float]:
    """Fs = log(P(K >= k)/P(K < k)), S = P(K <= k), from E(x^K) = rf(theta x, n)/rf(theta, n)."""
    bits, cap = 128, ctx.cap
    ctx.cap = k + 1
    try:
        while bits * k <= _MAX_SERIES_BITS:  # P(K >= k) is a difference, and may be tiny
            report("Fu's Fs", bits.bit_length(), (_MAX_SERIES_BITS // k).bit_length())
            with ctx.workprec(bits):
                t = ball(theta)
                series, total = arb_series([0, t]).rising(n), t.rising(n)
                fewer = sum((series[j] for j in range(k)), arb(0)) / total
                strobeck = float(fewer + series[k] / total)
                if k == 1:
                    return inf, strobeck
                if min(fewer.rel_accuracy_bits(), (1 - fewer).rel_accuracy_bits()) > 60:
                    return float(((1 - fewer) / fewer).log()), strobeck
            bits *= 4
    finally:
        ctx.cap = cap
    raise LimitError(f"theta = {theta} is too far from what {k:,} types suggest to compute Fu's Fs")
