"""Assertions for your own test suite: about a formula, a sampler, or a probability function."""

# Loaded on first use, so that the pytest plugin starts without the mathematics.
from importlib import import_module as _import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urnproof.testing.claims import assert_claim as assert_claim
    from urnproof.testing.pmf import assert_pmf as assert_pmf
    from urnproof.testing.sampler import StatisticalWarning as StatisticalWarning
    from urnproof.testing.sampler import assert_sampler as assert_sampler
else:
    _HOMES = {
        "StatisticalWarning": "sampler",
        "assert_claim": "claims",
        "assert_pmf": "pmf",
        "assert_sampler": "sampler",
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)
