"""The entropy, cross-entropy and divergence of a histogram, and the maximiser (14)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from urnproof.exact.errors import Undefined
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value, ball
from urnproof.exact.parse import parse
from urnproof.proofs.maxent.urn import PolyaUrn


@dataclass(frozen=True)
class Functional:
    """`constant` plus the sum over colours of `term`, in a colour's share p and its prior q."""

    family: str
    name: str
    equation: int | None
    reconstructed: bool
    term: Expr
    constant: Expr


def _functional(
    family: str, name: str, equation: int | None, term: str, constant: str = "0"
) -> Functional:
    return Functional(family, name, equation, family == FINITE, parse(term), parse(constant))


FINITE, LIMITING, MULTINOMIAL = "finite-size", "limiting", "multinomial"
# Each divergence is the paper's -psi, and is cross-entropy less entropy, up to the constant.
_DIVERGENCE = _functional(LIMITING, "divergence", 12, "log(p) - q*log(p)/gamma - log(q)")
FUNCTIONALS = (
    _functional(FINITE, "entropy", 10, "-log(p + lambda/n)"),
    _functional(
        FINITE,
        "cross-entropy",
        11,
        "log(1 + (q - lambda*gamma)/(n*gamma*(p + lambda/n))) - q/gamma*log(p + 1/n) - log(q)",
    ),
    _functional(
        FINITE,
        "divergence",
        9,
        "(1 - q/gamma)*log(p + 1/n) + log(1 + (q - gamma)/(n*gamma*(p + 1/n))) - log(q)",
        "log(1 + 1/n)/gamma - log(1 + n*gamma) + W*log(n*gamma)",
    ),
    _functional(LIMITING, "entropy", 13, "-log(p)"),
    _functional(LIMITING, "cross-entropy", 12, "-q*log(p)/gamma - log(q)"),
    _DIVERGENCE,
    _functional(MULTINOMIAL, "entropy", None, "if(p = 0, 0, -p*log(p))"),
    _functional(MULTINOMIAL, "cross-entropy", None, "-p*log(q)"),
    _functional(MULTINOMIAL, "divergence", None, "if(p = 0, 0, p*log(p/q))"),
)


def functional_values(
    urn: PolyaUrn, sizes: Sequence[int], lam: Fraction
) -> dict[Functional, float | None]:
    """Each functional at this histogram, or None where it takes log(0) or divides by gamma = 0."""
    n, groups = sum(sizes), _groups(urn, sizes)
    point = {"n": n, "W": urn.width, "gamma": urn.gamma, "lambda": lam}

    def value(functional: Functional) -> float | None:
        total: Value = 0
        try:
            for (weight, count), many in groups.items():
                colour = {**point, "p": Fraction(count, n), "q": weight / urn.total}
                total += many * ball(evaluate(functional.term, colour))
            return _float(total + ball(evaluate(functional.constant, point)))
        except Undefined:
            return None

    with urn.precision(n):
        return {functional: value(functional) for functional in FUNCTIONALS}


def log_probability(urn: PolyaUrn, sizes: Sequence[int]) -> float:
    """The log of the exact law (6), which the finite-size divergence is meant to negate."""
    n = sum(sizes)
    with urn.precision(n):
        logs = (many * urn.log_weight(*group) for group, many in _groups(urn, sizes).items())
        return _float(sum(logs) - urn.log_weight(urn.total, n))


def _groups(urn: PolyaUrn, sizes: Sequence[int]) -> dict[tuple[Fraction, int], int]:
    """How many colours have each weight and count."""
    return {
        (colours.weight, count): many
        for colours in urn.classes
        for count, many in Counter(sizes[label - 1] for label in colours.labels).items()
    }


def _float(value: Any) -> float:
    return 0.0 if 0 in value else float(value)


@cache
def stationary_share() -> Any:
    """(14) as a SymPy formula, derived: the p at which (12) has slope zeta/gamma."""
    import sympy

    from urnproof.exact.symbolic import to_sympy

    p, gamma, zeta = sympy.symbols("p gamma zeta")
    slope = -to_sympy(_DIVERGENCE.term).diff(p)
    (share,) = sympy.solve(sympy.cancel(slope - zeta / gamma), p, check=False, simplify=False)
    return sympy.factor(share)


def maximiser(urn: PolyaUrn) -> tuple[Fraction, ...] | None:
    """The share that (14) gives a colour of each class, or the boundary solution 0.

    None if no colour has q > gamma, where (12) has no maximum that (14) could give.
    """
    at = {"gamma": urn.gamma, "zeta": 1}
    solved = (stationary_share().subs({**at, "q": urn.prior(c)}) for c in urn.classes)
    shares = [max(Fraction(0), Fraction(share.p, share.q)) for share in solved]
    zeta = sum(share * len(c.labels) for share, c in zip(shares, urn.classes, strict=True))
    return tuple(share / zeta for share in shares) if zeta else None


def regime(urn: PolyaUrn) -> str:
    """The paper's A, B or C, or two of them for a boundary, on which it is silent."""
    weights = [colours.weight for colours in urn.classes]
    low, high = min(weights), max(weights)
    closed = {"A": urn.delta <= low, "B": low <= urn.delta <= high > low, "C": high <= urn.delta}
    return "/".join(letter for letter, holds in closed.items() if holds)
