"""A Pólya urn with numbers for its parameters, and the closed forms of its laws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any

from flint import arb, ctx

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value, ball, divide, multiply, power, rising
from urnproof.exact.processes import Process

MAX_COLOURS = 10**6
MAX_RATIO = 10**30  # of a weight to delta or to another weight, either way up
_EXACT_DRAWS = 1_000  # past this a probability is a ball, as its digits would fill pages


@dataclass(frozen=True)
class Colours:
    """All the colours that start with one weight. Nothing tells them apart."""

    weight: Fraction
    labels: Sequence[int]


@dataclass(frozen=True)
class PolyaUrn:
    classes: tuple[Colours, ...]
    delta: Fraction

    @cached_property
    def width(self) -> int:
        """W, the number of colours."""
        return sum(len(c.labels) for c in self.classes)

    @cached_property
    def total(self) -> Fraction:
        return sum((c.weight * len(c.labels) for c in self.classes), Fraction(0))

    @property
    def gamma(self) -> Fraction:
        return self.delta / self.total

    @property
    def is_uniform(self) -> bool:
        return len(self.classes) == 1

    def prior(self, colours: Colours) -> Fraction:
        return colours.weight / self.total

    def precision(self, n: int) -> Any:
        """A context with the bits that log-Gammas of this size lose when they are subtracted."""
        sizes = [Fraction(n), self.total, *(c.weight for c in self.classes), self.delta or 1]
        return ctx.workprec(96 + 2 * int(max(sizes) / min(sizes) * n).bit_length())

    def log_weight(self, balls: Fraction, draws: Any) -> Any:
        """log(balls (balls + delta) ... /draws!), with `draws` factors; smooth in `draws`."""
        draws = arb(draws)
        if not self.delta:
            return draws * ball(balls).log() - (draws + 1).lgamma()
        alpha = ball(balls / self.delta)
        scale = draws * ball(self.delta).log()
        return scale + (alpha + draws).lgamma() - alpha.lgamma() - (draws + 1).lgamma()

    def smooth_frequency(self, count: Any, n: int) -> Any:
        """E Z(count)/W as a ball, smooth in `count`. Each colour's count is beta-binomial."""
        whole = self.log_weight(self.total, n)
        logs = (
            self.log_weight(c.weight, count) + self.log_weight(self.total - c.weight, n - count)
            for c in self.classes
        )
        pairs = zip(self.classes, logs, strict=True)
        return sum(len(c.labels) * (log - whole).exp() for c, log in pairs) / self.width

    def mean_frequency(self, count: int, n: int) -> Value:
        """The mean share of colours that are drawn `count` times: rational if n is small."""
        if n * len(self.classes) > _EXACT_DRAWS:
            with self.precision(n):
                return self.smooth_frequency(count, n)
        weight = sum(
            len(c.labels)
            * self._power(c.weight, count)
            * self._power(self.total - c.weight, n - count)
            for c in self.classes
        )
        return divide(comb(n, count) * weight, self.width * self._power(self.total, n))

    def share_drawn(self, n: int) -> Value:
        """E K/W, the mean share of colours that are drawn at all."""
        with self.precision(n):
            return 1 - self.mean_frequency(0, n)

    def _power(self, balls: Fraction, count: int) -> Value:
        """The generalised power (4)."""
        if not self.delta:
            return power(balls, count)
        return multiply(power(self.delta, count), rising(balls / self.delta, count))


def polya_urn(process: Process) -> PolyaUrn:
    """The urn of a `polya(...)` process, if the method applies to it."""
    arguments = dict(zip(process.term.value[1], process.term.args, strict=True))
    if "delta" not in arguments:
        raise InputError(f"the max-ent method is for polya(...), not for {process}")
    if process.parameters:
        raise InputError(f"the max-ent method needs a number for {', '.join(process.parameters)}")
    width, delta = evaluate(arguments["W"]), _rational(arguments["delta"])
    weights = [_rational(weight) for weight in process.weights]
    if width < 2 or delta < 0 or min(weights) <= 0:
        raise InputError(
            "the max-ent method needs two colours or more, each with a > 0, and delta >= 0"
        )
    if width > MAX_COLOURS:
        raise LimitError(f"the max-ent method takes at most {MAX_COLOURS:,} colours")
    scales = [*weights, delta] if delta else weights
    if max(scales) > MAX_RATIO * min(scales):
        raise LimitError(f"delta and the weights must be within a factor {MAX_RATIO:.0e}")
    if len(set(weights)) == 1:
        return PolyaUrn((Colours(weights[0], range(1, width + 1)),), delta)
    labels: dict[Fraction, list[int]] = {}
    for label, weight in enumerate(weights, 1):
        labels.setdefault(weight, []).append(label)
    return PolyaUrn(tuple(Colours(a, tuple(group)) for a, group in labels.items()), delta)


def _rational(formula: Expr) -> Fraction:
    value = evaluate(formula)
    if not isinstance(value, int | Fraction):
        raise InputError(f"the max-ent method needs rational parameters, not {formula}")
    return Fraction(value)
