"""`urnproof.evaluate`: the exact value of a formula."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from urnproof.api.query import Query, public
from urnproof.enumerate.queries import NotMade
from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr
from urnproof.exact.processes import Process
from urnproof.exact.sorts import NUMBER, sort
from urnproof.inputs import Count, Notation, Values, read_count
from urnproof.proofs.values import value_of

MAX_DIGITS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A value, exact and in decimal. It compares equal to its `value`."""

    exact: Expr | None  # None if too large to give
    decimal: str | None  # None if a parameter is symbolic
    process: Process | None
    closed: Expr | None  # the proved closed form that gave it, if enumeration could not

    @cached_property
    def value(self) -> Any:
        """A Fraction, or a SymPy expression if symbolic, irrational or infinite, or None."""
        return None if self.exact is None else public(self.exact)

    def __eq__(self, other: object) -> bool:
        theirs = other.value if isinstance(other, Evaluation) else other
        return self is other or (self.value is not None and bool(self.value == theirs))

    def __hash__(self) -> int:
        return hash(self.value)

    def __float__(self) -> float:
        if self.decimal is None:
            raise TypeError(f"{self.exact} is not a number: give its parameters values")
        return float(self.decimal.replace("oo", "inf"))

    def __repr__(self) -> str:
        return f"about {self.decimal}" if self.exact is None else str(self.exact)


def evaluate(
    formula: str,
    process: str | Process | None = None,
    n: Count | None = None,
    *,
    at: Values | None = None,
    digits: Count = 15,
    define: Notation = (),
) -> Evaluation:
    """The value of a formula, which may ask for probabilities and moments after n draws.

    >>> mean = evaluate("E(K)", "hoppe(theta=1)", 10)
    >>> mean.value, mean.decimal
    (Fraction(7381, 2520), '2.92896825396825')
    """
    places = read_count(digits, "digits", most=MAX_DIGITS)
    query = Query(process, n, at, define)
    claim = query.read(formula)
    if sort(claim.formula) != NUMBER:
        raise InputError(f"{formula} is not a number: check takes a claim, and law an outcome")
    if query.n is None and "n" in claim.formula.free:
        raise InputError("give the number of draws with -n; derive finds a formula for every n")
    try:
        found = value_of(claim, query.point(claim), places)
    except NotMade:
        raise InputError("the condition has probability 0, so the formula has no value") from None
    return Evaluation(found.exact, found.decimal, query.process, found.closed)
