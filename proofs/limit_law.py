"""What the counts of blocks by size tend to, from the balance between arrivals and departures.

It is read off the form of the rule, and only ever shown beside other numbers: no verdict uses it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from urnproof.enumerate.copying import own_colour_urn
from urnproof.enumerate.floats import Array, as_float, polynomial, slope
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import ONE, Expr, N
from urnproof.exact.processes import Process, Removal, Urn


@dataclass(frozen=True)
class LimitLaw:
    """Blocks of size i have weight w(i) = 1 + (i - 1) later, and K grows at `rate`.

    In balance, z(i) (rate + w(i)) = z(i - 1) w(i - 1), and z(1) (rate + w(1)) is the founding.
    """

    name: str
    later: float
    rate: float  # 0 if the counts stay bounded: they then tend to independent Poisson variables
    density: float  # the limit of K/n
    new: float

    def shares(self, largest: int) -> Array:
        """z(1), ..., z(largest): as shares of the blocks or, if `rate` is 0, as counts."""
        weights = 1 + self.later * np.arange(largest)
        arriving = np.concatenate([[self.rate or self.new], weights[:-1]])
        return np.cumprod(arriving / (self.rate + weights))

    def counts(self, largest: int, n: int, blocks: float) -> Array:
        """The means of Z(1), ..., Z(largest) that the limit suggests, given the mean of K."""
        return self.shares(largest) * (n * self.density or (blocks if self.rate else 1))


def limit_law(process: Process, point: Point) -> LimitLaw | None:
    """The limit, if the weights are in proportion to a + b m, and to c + d n + e k."""
    rule = process.rule.refill if isinstance(process.rule, Removal) else process.rule
    if isinstance(rule, Urn) or (step := slope(rule.join, frozenset({"size"}))) is None:
        return None
    unit = rule.weight(ONE)
    growth, founding = (polynomial(w / unit, point, cancel=True) for w in (step, rule.new))
    if growth is None or not founding or set(growth) - {(0, 0)} or max(map(sum, founding)) > 1:
        return None
    later = as_float(growth.get((0, 0), 0))
    new, by_items, by_blocks = (as_float(founding.get(p, 0)) for p in ((0, 0), (1, 0), (0, 1)))
    if not (later >= 0 and by_items >= 0 and (by_items > 0 or by_blocks >= 0) and new == new):
        return None
    # The density d of blocks is the chance of founding: d (a d + b) = by_items.
    a, b = 1 - later + by_blocks, later + by_items - by_blocks
    root = math.sqrt(max(0, b * b + 4 * a * by_items))
    density = 2 * by_items / (b + root) if b > 0 else (root - b) / (2 * a) if a > 0 else 0
    rate = later + by_items + a * density if density else by_blocks
    if not (rate > 0 or (later > 0 and new > 0)):
        return None
    if not rate:
        name = "Poisson counts"
    elif later == 1 and density:
        name = f"Yule's law, ρ = {rate:.4g}"
    else:
        name = f"a power law of exponent {1 + rate / later:.4g}" if later else "a geometric law"
    return LimitLaw(name, later, rate, density, new)


def limit_of_statistic(
    process: Process, what: Expr, n: int
) -> tuple[str, Callable[[Array], Array]] | None:
    """The name of the limit law of a count, and the chance that it suggests for each value."""
    rule, limit = process.rule, limit_law(process, {})
    log_gamma = np.vectorize(math.lgamma)
    if what.args[-1:] != (N,) or isinstance(rule, Removal):
        return None
    index = what.args[0].value if what.args[0].op == "num" else 0
    if what.op == "Z" and limit and not limit.rate and index in range(1, n + 1):
        mean = limit.shares(int(index))[-1]
        return f"Poisson({mean:.3g})", lambda z: np.exp(z * np.log(mean) - mean - log_gamma(z + 1))
    if what.op == "N" and (urn := own_colour_urn(rule, {})) and index in range(1, len(urn[0]) + 1):
        start, added = urn
        own = start[int(index) - 1]
        if added and 0 < own < start.sum():
            a, b = own / added, (start.sum() - own) / added
            return f"n Beta({a:.3g}, {b:.3g})", lambda x: _beta(a, b, (x + 0.5) / (n + 1)) / (n + 1)
    return None


def _beta(a: float, b: float, x: Array) -> Array:
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    return np.exp(scale + (a - 1) * np.log(x) + (b - 1) * np.log1p(-x))
