"""What `law` and `evaluate` share: a formula, a process and values for their names."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from urnproof.exact import notation
from urnproof.exact.claims import Claim, process_definitions, read_claim
from urnproof.exact.errors import InputError, nearest
from urnproof.exact.evaluate import Point, evaluate, holds
from urnproof.exact.formula import Expr, N, call, num, substitute
from urnproof.exact.numbers import Value
from urnproof.exact.processes import Process
from urnproof.exact.ratio import variables
from urnproof.inputs import (
    Count,
    Notation,
    Values,
    given_process,
    read_count,
    read_values,
    require_formula,
)


class Query:
    """The process with the given values put in, and the reader of formulas about it."""

    def __init__(
        self,
        process: str | Process | None,
        n: Count | None,
        at: Values | None,
        define: Notation = (),
    ) -> None:
        self.definitions = notation.define(define)
        self.process = None if process is None else given_process(process, self.definitions)
        self.values = read_values(at)
        if n is not None and "n" in self.values:
            raise InputError("n is given twice")
        draws = self.values.pop("n", n)
        self.n = None if draws is None else read_count(draws, "n", least=int(process is not None))
        self.settings = self.process.settings if self.process else {}
        for word in self.values.keys() & self.settings.keys():
            if self.settings[word].free or evaluate(self.settings[word]) != self.values[word].value:
                raise InputError(f"{word} is given twice, in the process and in at")
        if self.process:
            known = self.process.parameters
            for word in self.values.keys() - {*known}:
                if len(word) > 1 and (hint := nearest(word, {*known} - self.values.keys())):
                    raise InputError(f"{self.process} has no parameter {word}.{hint}")
            self.process = self.process.at(self.values)

    def read(self, source: str | Expr) -> Claim:
        require_formula(source)
        known = {**process_definitions(self.process), **self.definitions}
        formula = notation.read(source, known) if isinstance(source, str) else source
        try:
            return read_claim(substitute(formula, self.values), self.process)
        except InputError as error:
            advice = str(error).replace("its range in --where", "its value in --at")
            raise type(error)(advice) from None

    def point(self, *claims: Claim) -> Point:
        """n, and an indeterminate for each parameter that has no value."""
        names = sorted({word for claim in claims for word in claim.domain.names} - {"n"})
        if self.n is None:
            return variables(names)
        for condition in (c for claim in claims for c in claim.domain.conditions):
            at_n = substitute(condition, {"n": num(self.n)})
            if condition != call(">=", N, 1) and not at_n.free and not holds(at_n):
                process = self.process or "the process"
                raise InputError(f"{process} needs {condition}, and here n = {self.n}")
        return {"n": self.n, **variables(names)}


def public(value: Value, symbolic: bool = False) -> Any:
    """A value or a formula as users get it: a Fraction, or else a SymPy expression."""
    if isinstance(value, Expr) and value.op == "num":
        value = value.value
    if not symbolic and isinstance(value, Fraction | int):
        return value if isinstance(value, Fraction) else Fraction(value)
    return to_sympy(value)


def to_sympy(formula: str | Value | Expr) -> Any:
    """A formula, or its text as --json gives it, as a SymPy expression with plain symbols.

    >>> to_sympy("theta/rf(theta, 2)")
    1/(theta + 1)
    """
    from urnproof.exact import symbolic

    return symbolic.to_sympy(notation.read(formula, {}) if isinstance(formula, str) else formula)
