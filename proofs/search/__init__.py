"""The search for proofs and closed forms. It is not trusted: the kernel checks what it finds."""

from urnproof.proofs.search.attempts import BUDGET, Attempt, is_empty, prove
from urnproof.proofs.search.derivation import Case, Derived, derive, limit_value

__all__ = ["BUDGET", "Attempt", "Case", "Derived", "derive", "is_empty", "limit_value", "prove"]
