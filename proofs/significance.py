"""A test of sampled counts against exact probabilities, whose level and power are bounds.

An event of probability p that is seen in a share q of N samples is rejected when
N * KL(q, p) > log(2 * events / level). By Chernoff's bound on each tail, and the union bound,
a right sampler is rejected with probability at most `level`, however rare the events are.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import inf, log, sqrt

LEVEL = 1e-6
POWER = 0.99


def log_of(p: Fraction) -> float:
    """The logarithm of a probability, even one too small for a float."""
    return log(p.numerator) - log(p.denominator) if p else -inf


@dataclass(frozen=True)
class FrequencyTest:
    samples: int
    events: int
    level: float

    @property
    def threshold(self) -> float:
        return log(2 * self.events / self.level)

    def evidence(self, count: int, p: Fraction) -> float:
        """N * KL(q, p), to be compared with the threshold."""
        sides = ((count, p), (self.samples - count, 1 - p))
        return sum(c * (log(c / self.samples) - log_of(chance)) for c, chance in sides if c)

    @property
    def detects(self) -> float:
        """An error this large in one event's probability is rejected with probability POWER.

        Pinsker's inequality gives the gap that is sure to be rejected, and Hoeffding's the
        distance by which the share can fall short of its mean.
        """
        return (sqrt(self.threshold) + sqrt(-log(1 - POWER))) / sqrt(2 * self.samples)
