"""How near a law of shapes is to Ewens's, and its blocks to a limit law such as Yule's."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from urnproof.enumerate import queries
from urnproof.enumerate.floats import Array
from urnproof.exact.claims import read_process
from urnproof.exact.formula import N, call
from urnproof.exact.numbers import Value, divide, multiply, power

ShapeLaw = Mapping[tuple[int, ...], Value]


@dataclass(frozen=True)
class EwensFit:
    """The Ewens law with the same mean number of blocks, which is the likeliest one."""

    theta: float  # 0 and infinity stand for one block, and all singletons
    law: dict[tuple[int, ...], float]
    distance: float  # in total variation


def _cycle_types(n: int) -> dict[tuple[int, ...], Fraction]:
    """Hoppe's law at theta = 1. At any other theta it is this, tilted by theta^K."""
    return dict(queries.law(read_process("hoppe(theta=1)"), call("shape", N), {"n": n}))


def is_ewens(law: ShapeLaw, n: int) -> bool:
    """Whether it is exactly Ewens's law for some theta, or one of that law's two limits."""
    if len(law) == 1 or (n,) not in law:
        return len(law) == 1 and len(next(iter(law))) in (1, n)
    tilts = {shape: divide(law.get(shape, 0), chance) for shape, chance in _cycle_types(n).items()}
    theta = divide(tilts[n - 1, 1], tilts[n,])
    return all(x == multiply(tilts[n,], power(theta, len(s) - 1)) for s, x in tilts.items())


def fit_ewens(law: ShapeLaw, n: int) -> EwensFit:
    base = _cycle_types(n)
    blocks = np.array([len(shape) for shape in base])
    given = np.array([float(law.get(shape, 0)) for shape in base])
    logs = np.log([float(chance) for chance in base.values()])

    def tilted(log_theta: float) -> Array:
        weights = np.exp((powers := logs + log_theta * blocks) - powers.max())
        return weights / weights.sum()

    # The mean rises with theta. Measure it from the nearer end, where no digits cancel.
    beyond = blocks - (1 if given @ blocks < (n + 1) / 2 else n)
    low, high = -700.0, 700.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if tilted(middle) @ beyond < given @ beyond else (low, middle)
    fitted, theta = tilted(low), math.exp(low)
    if not given @ beyond:
        fitted, theta = given, 0.0 if (n,) in law else math.inf
    distance = float(np.abs(fitted - given).sum() / 2)
    return EwensFit(theta, dict(zip(base, fitted.tolist(), strict=True)), distance)


def mean_spectrum(law: ShapeLaw) -> Array:
    """E Z(1), E Z(2), ..., from a law of shapes or of sizes."""
    means = [0.0] * (sum(next(iter(law))) + 1)
    for sizes, chance in law.items():
        weight = float(chance)
        for size in sizes:
            means[size] += weight
    return np.array(means[1:])
