"""What checking a claim gives: the verdict, and the evidence for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from urnproof.exact.claims import Claim
from urnproof.exact.formula import Expr

if TYPE_CHECKING:
    from urnproof.proofs.kernel.rules import Theorem
    from urnproof.proofs.search import Case

PROVED, CHECKED, REFUTED, UNDECIDED = VERDICTS = ("proved", "checked", "refuted", "undecided")
UNEQUAL, UNDEFINED, DIVERGENT = "unequal", "undefined", "divergent"


@dataclass(frozen=True)
class Side:
    """One side of a claim at a witness. With neither `exact` nor `decimal`, it is undefined."""

    exact: Expr | None = None  # a number, oo, or a form such as log(2)
    decimal: str | None = None  # only if the value is irrational, or too long to write
    general: Expr | None = None  # the value at this n for all parameter values, if it has any

    def __str__(self) -> str:
        return str(self.exact) if self.exact is not None else self.decimal or "undefined"


@dataclass(frozen=True)
class Witness:
    """A point of the domain at which the claim fails."""

    reason: str  # UNEQUAL (also for an inequality), UNDEFINED or DIVERGENT
    at: Mapping[str, int | Fraction | Expr]  # n first; an Expr is an irrational value
    left: Side
    right: Side
    link: Expr  # the relation that fails, or `exchangeable`
    # The kinds and values of the outcomes at which it fails, such as ("shape", (2, 1)). For
    # `exchangeable` there are two, and `left` and `right` are their probabilities.
    outcomes: tuple[tuple[str, Any], ...] = ()
    replayed: str = ""  # by what second route, such as "the exhaustive walk"


@dataclass(frozen=True)
class Coverage:
    """The finite range on which the claim was found true."""

    points: int = 0
    ranges: tuple[tuple[str, int, int], ...] = ()  # each integer name, from least to greatest
    symbolic: tuple[str, ...] = ()  # names for all of whose values it holds on that range
    sampled: tuple[str, ...] = ()  # names that took only sample values
    numerical: bool = False  # some comparisons were of digits, and so not exact

    def __str__(self) -> str:
        parts = [f"{w} = {a}" if a == b else f"{w} from {a} to {b}" for w, a, b in self.ranges]
        parts += [f"all {', '.join(self.symbolic)}"] if self.symbolic else []
        parts += [f"sample values of {', '.join(self.sampled)}"] if self.sampled else []
        how = "numerically" if self.numerical else "exactly"
        return f"{how} for {', '.join(parts)}" if parts else how


@dataclass(frozen=True)
class Verdict:
    verdict: str  # one of VERDICTS
    claim: Claim  # its domain is the one in force, which `not exchangeable` may have narrowed
    witness: Witness | None = None  # if refuted; for `not exchangeable`, the pair that shows it
    theorem: Theorem | None = None  # if proved
    reason: str = ""  # why it is not proved, what stopped it, or a remark on the refutation
    coverage: Coverage | None = None  # of the cross-check, if proved or checked
    correction: Verdict | None = None  # a repair of a refuted claim, proved or checked
    edit: str = ""  # in a repair: what was changed, such as "theta^k for theta"


@dataclass(frozen=True)
class Derivation:
    verdict: str  # PROVED if there is a case, else UNDECIDED
    claim: Claim  # its formula is the quantity
    cases: tuple[Case, ...]  # the general case first
    recurrence: Expr | None = None  # if no closed form was found
    reason: str = ""  # why there are no cases, or why some are missing
    coverage: Coverage | None = None  # of the general case's cross-check
