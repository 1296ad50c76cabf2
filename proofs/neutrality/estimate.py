"""Monte Carlo tails, with intervals whose confidence is a bound and not an approximation."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from urnproof.proofs.neutrality.cycles import Cycles
from urnproof.proofs.neutrality.scores import Score, Tail, Tails
from urnproof.proofs.significance import LEVEL, FrequencyTest


def estimated_tails(
    counts: Sequence[int], scores: Sequence[Score], cycles: Cycles, replicates: int, seed: int
) -> list[Tails]:
    """The tails of each score, from one set of replicates."""
    sums = np.zeros((len(scores), replicates))
    for sizes in cycles.draw(replicates, seed):
        for total, score in zip(sums, scores, strict=True):
            total += score.terms(sizes)
    observed = np.array([[score.terms(np.array(counts)).sum()] for score in scores])
    signs = np.sign(sums - observed)
    # Floats cannot order these, so draw them again and compare integers.
    close = np.abs(sums - observed) <= np.abs(observed) * (len(counts) + 8) * 2.0**-50
    if len(doubtful := np.flatnonzero(close.any(axis=0))):
        drawn = np.array([sizes[doubtful] for sizes in cycles.draw(replicates, seed)])
        shapes, which = np.unique(np.sort(drawn.T), axis=0, return_inverse=True)
        for sign, score in zip(signs, scores, strict=True):
            goal = score.of(counts)
            exact = [(s > goal) - (s < goal) for s in map(score.of, shapes.tolist())]
            sign[doubtful] = np.array(exact)[which.ravel()]
    return [
        (_interval(int((s >= 0).sum()), replicates), _interval(int((s <= 0).sum()), replicates))
        for s in signs
    ]


def _interval(hits: int, replicates: int) -> Tail:
    """Every p that Chernoff's bound does not reject. It misses with probability at most LEVEL."""
    test = FrequencyTest(replicates, 1, LEVEL)
    share = hits / replicates

    def end(outside: float) -> float:
        inside = share
        for _ in range(40):
            p = (inside + outside) / 2
            if 0 < p < 1 and test.evidence(hits, Fraction(p)) <= test.threshold:
                inside = p
            else:
                outside = p
        return outside

    return Tail.between(end(0), end(1), share)
