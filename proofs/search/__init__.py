"""The search for proofs and closed forms. It is not trusted: the kernel checks all that it finds."""

from urnproof.proofs.search.attempts import (
    Attempt,
    Case,
    Derived,
    derive,
    is_empty,
    limit_value,
    prove,
)

__all__ = ["Attempt", "Case", "Derived", "derive", "is_empty", "limit_value", "prove"]
