"""Proofs for every n, or the smallest counterexample, for urn and random-partition processes."""

# Exports only, each loaded on first use. In this file `enumerate` is the subpackage.
from importlib import import_module as _import_module
from typing import TYPE_CHECKING

_HOMES = {
    "law": "urnproof.api.law",
    "Law": "urnproof.api.law",
    "evaluate": "urnproof.api.evaluate",
    "Evaluation": "urnproof.api.evaluate",
    "check": "urnproof.api.check",
    "audit": "urnproof.api.check",
    "derive": "urnproof.api.derive",
    "Derivation": "urnproof.api.derive",
    "Finding": "urnproof.api.findings",
    "Report": "urnproof.api.findings",
    "Witness": "urnproof.api.findings",
    "neutrality": "urnproof.api.neutrality",
    "simulate": "urnproof.api.simulate",
    "Simulation": "urnproof.api.simulate",
    "chain": "urnproof.api.chain",
    "Chain": "urnproof.api.chain",
    "maxent": "urnproof.api.maxent",
    "figures": "urnproof.api.figures",
    "process": "urnproof.api.processes",
    "rule": "urnproof.api.processes",
    "Process": "urnproof.exact.processes",
    "to_sympy": "urnproof.api.query",
    "InputError": "urnproof.exact.errors",
    "InternalError": "urnproof.exact.errors",
    "LimitError": "urnproof.exact.errors",
    "Undefined": "urnproof.exact.errors",
    "Unevaluated": "urnproof.exact.errors",
}

if TYPE_CHECKING:
    from urnproof.api.chain import Chain as Chain
    from urnproof.api.chain import chain as chain
    from urnproof.api.check import audit as audit
    from urnproof.api.check import check as check
    from urnproof.api.derive import Derivation as Derivation
    from urnproof.api.derive import derive as derive
    from urnproof.api.evaluate import Evaluation as Evaluation
    from urnproof.api.evaluate import evaluate as evaluate
    from urnproof.api.figures import figures as figures
    from urnproof.api.findings import Finding as Finding
    from urnproof.api.findings import Report as Report
    from urnproof.api.findings import Witness as Witness
    from urnproof.api.law import Law as Law
    from urnproof.api.law import law as law
    from urnproof.api.maxent import maxent as maxent
    from urnproof.api.neutrality import neutrality as neutrality
    from urnproof.api.processes import process as process
    from urnproof.api.processes import rule as rule
    from urnproof.api.query import to_sympy as to_sympy
    from urnproof.api.simulate import Simulation as Simulation
    from urnproof.api.simulate import simulate as simulate
    from urnproof.exact.errors import InputError as InputError
    from urnproof.exact.errors import InternalError as InternalError
    from urnproof.exact.errors import LimitError as LimitError
    from urnproof.exact.errors import Undefined as Undefined
    from urnproof.exact.errors import Unevaluated as Unevaluated
    from urnproof.exact.processes import Process as Process
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name == "testing":
            return _import_module("urnproof.testing")
        if name == "__version__":
            return _import_module("importlib.metadata").version("urnproof")
        if name not in _HOMES:
            raise AttributeError(f"module 'urnproof' has no attribute {name!r}")
        globals()[name] = value = getattr(_import_module(_HOMES[name]), name)
        return value

    def __dir__():
        return __all__
