"""Four classical series, known by the ratio of neighbouring terms t(j + 1)/t(j), for j >= 0.

    z/(j + 1)                          t(0) exp(z)
    z (j + a)/(j + 1), |z| < 1         t(0) (1 - z)^-a
    z (j + 1)/(j + 2), 0 < |z| < 1     -t(0) log(1 - z)/z
    (j + a)(j + b)/((j + 1)(j + c))    t(0) Gamma(c) Gamma(c - a - b)/(Gamma(c - a) Gamma(c - b))

The last is Gauss's, and is used for positive c, c - a, c - b and c - a - b.
"""

from __future__ import annotations

from contextlib import suppress

from urnproof.exact.formula import ONE, ZERO, Expr, call, num
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Stuck, instance
from urnproof.proofs.kernel.signs import POSITIVE


def series(scope: Scope, term: Expr, j: Expr, low: Expr) -> Expr | None:
    """The sum of the term from j = low on, if it is one of these but for its first few terms."""
    for shift in (0, 1, 2, -1, -2):
        with suppress(Stuck):
            start = low + shift
            total = _from_zero(scope, instance(term, {j.value: j + start}), j)
            total += call("sum", term, j, low, start - 1) - call("sum", term, j, start, low - 1)
            scope.norm(total)
            return total
    return None


def _from_zero(scope: Scope, term: Expr, j: Expr) -> Expr:
    inner = scope.given(call(">=", j, 0), binding=j)
    ratio = inner.norm(instance(term, {j.value: j + 1}) / term * (j + 1))
    x = polys.lone(inner.norm(j))
    if x is None or not inner.depending(ratio, j) <= {x}:
        raise Stuck("the series is not hypergeometric")
    above: list[Expr] = []
    below: list[Expr] = []
    for factor, power in polys.factored(ratio)[1]:
        if line := polys.linear(Ratio(factor), x):
            root = line[0] / line[1]
            (above if power > 0 else below).extend([inner.tree(root)] * abs(power))
            ratio /= (inner.norm(j) + root) ** power
    z, first = inner.tree(ratio), instance(term, {j.value: ZERO})
    if j.value in z.free:
        raise Stuck("the series is not one of the four")
    if not above and not below:
        return first * call("exp", z)
    if scope.proves(call("and", call("<", -1, z), call("<", z, 1))):
        if len(above) == 1 and not below:
            return first * (1 - z) ** -above[0]
        if (above, below) == ([ONE, ONE], [num(2)]):
            return -first * call("log", 1 - z) / z
    if len(above) == 2 and len(below) == 1 and ratio == 1:
        (a, b), (c,) = above, below
        arguments = c, c - a - b, c - a, c - b
        if all(scope.signs(scope.norm(argument)) <= POSITIVE for argument in arguments):
            g = [call("Gamma", argument) for argument in arguments]
            return first * g[0] * g[1] / (g[2] * g[3])
    raise Stuck("the series is not one of the four")
