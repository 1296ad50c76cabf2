"""The search for proofs and closed forms. It is not trusted: the kernel checks what it finds."""

from urnproof.proofs.search.attempts import (
    BUDGET,
    Attempt,
    Case,
    Derived,
    derive,
    is_empty,
    limit_value,
    prove,
)

__all__ = ["BUDGET", "Attempt", "Case", "Derived", "derive", "is_empty", "limit_value", "prove"]
