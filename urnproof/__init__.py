"""Proofs for every n, or the smallest counterexample, for urn and random-partition processes."""

# Exports only, each loaded on first use. In this file `enumerate` is the subpackage.
from importlib import import_module as _import_module
from typing import TYPE_CHECKING

_HOMES = {
    "InputError": "urnproof.exact.errors",
    "InternalError": "urnproof.exact.errors",
    "LimitError": "urnproof.exact.errors",
    "Undefined": "urnproof.exact.errors",
    "Unevaluated": "urnproof.exact.errors",
}

if TYPE_CHECKING:
    from urnproof.exact.errors import InputError as InputError
    from urnproof.exact.errors import InternalError as InternalError
    from urnproof.exact.errors import LimitError as LimitError
    from urnproof.exact.errors import Undefined as Undefined
    from urnproof.exact.errors import Unevaluated as Unevaluated
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'urnproof' has no attribute {name!r}")
        globals()[name] = value = getattr(_import_module(_HOMES[name]), name)
        return value

    def __dir__():
        return __all__
