"""`urnproof.derive`: a proved closed form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from urnproof.api.written import Written
from urnproof.exact import notation
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError
from urnproof.exact.formula import MOMENTS, Expr, is_random
from urnproof.exact.processes import Process
from urnproof.inputs import Conditions, Notation, read_conditions, require_formula, require_process
from urnproof.notes import derivation_note
from urnproof.proofs import verdict
from urnproof.proofs.check import derive_claim
from urnproof.proofs.entries import verdict_code
from urnproof.records import derivation_record
from urnproof.typeset import Outputs, Place

if TYPE_CHECKING:
    from urnproof.proofs.writeup.document import Document


@dataclass(frozen=True)
class Case:
    """A formula, which `urnproof.to_sympy` converts, and the domain on which it is proved."""

    formula: Expr
    where: str


@dataclass(frozen=True, repr=False)
class Derivation(Written):
    """The closed forms of a quantity. It prints as the note that the command prints."""

    found: verdict.Derivation

    @property
    def verdict(self) -> str:
        return self.found.verdict

    @property
    def cases(self) -> tuple[Case, ...]:
        """The general case first. Empty if no closed form was found."""
        return tuple(Case(case.formula, str(case.claim.domain)) for case in self.found.cases)

    @property
    def recurrence(self) -> Expr | None:
        return self.found.recurrence

    @property
    def reason(self) -> str:
        """Why there are no cases, or why some are missing."""
        return self.found.reason

    @property
    def exit_code(self) -> int:
        return verdict_code(self.verdict)

    def json(self) -> dict[str, Any]:
        return derivation_record(self.found)

    def __repr__(self) -> str:
        return derivation_note(self.found)

    def _document(self) -> Document:
        from urnproof.proofs.writeup import handouts

        return handouts.derivation(self.found)

    def _repr_latex_(self) -> str:
        from urnproof.proofs.writeup import glances

        return glances.derivation(self.found)


def derive(
    quantity: str,
    process: str | Process | None = None,
    *,
    where: Conditions = "",
    define: Notation = (),
    latex: Place | None = None,
    pdf: Place | None = None,
    fragment: bool = False,
) -> Derivation:
    """Find a closed form for a mean, a variance, a probability, a sum or a limit, and prove it.

    `latex` and `pdf` name files for the derivation.

    >>> derive("Var(K)", "simon").verdict
    'proved'
    """
    outputs = Outputs(latex, pdf, fragment)
    require_formula(quantity)
    require_process(process)
    claim = read_claim(quantity, process, read_conditions(where), notation.define(define))
    found = derive_claim(claim)
    # A statistic is worth deriving only if it turns out to be a constant.
    bare = claim.formula.ops.isdisjoint(MOMENTS)
    if bare and any(is_random(case.formula) for case in found.cases):
        text = claim.statement
        raise InputError(f"{text} is random: derive E({text}), Var({text}) or a probability")
    return outputs.written(Derivation(found))
