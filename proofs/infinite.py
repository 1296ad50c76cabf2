"""The routes to a limit or an infinite sum at a point: the kernel's, and the numerical one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache

from urnproof.enumerate.needs import open_nodes
from urnproof.exact.claims import Claim, Domain
from urnproof.exact.errors import InternalError, LimitError, Undefined, Unevaluated
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import MOMENTS, Expr, N, call, num, rewrite, substitute
from urnproof.exact.numbers import Value, compare
from urnproof.exact.processes import Process
from urnproof.proofs.kernel.setting import Work
from urnproof.proofs.numerical import estimate
from urnproof.proofs.probe import Probe
from urnproof.proofs.search import derive, limit_value

_KERNEL_STEPS = 40_000  # for the value at one point
_CLOSED_FORM_STEPS = 3_000
_CLOSED_FROM = 8  # the n from which a closed form has to hold, to stand in for a mean


@contextmanager
def charged(probe: Probe) -> Iterator[Work]:
    """A budget for the prover, whose steps count as several of the probe's."""
    work = Work(_KERNEL_STEPS)
    try:
        yield work
    finally:
        probe.spent += 500 + 8 * (_KERNEL_STEPS - work.steps)


def certified(probe: Probe, formula: Expr, point: Point) -> Value:
    if open_nodes(formula):
        raise Unevaluated(f"the kernel found no value for {formula}")
    with charged(probe) as work:
        return limit_value(formula, point, probe.process, work)


def quick(probe: Probe, formula: Expr, point: Point) -> Value:
    return estimate(_with_closed_means(probe, formula, point), point, probe.value, False)


def careful(probe: Probe, formula: Expr, point: Point) -> Value:
    return estimate(_with_closed_means(probe, formula, point), point, probe.value, True)


def confirmed(probe: Probe, formula: Expr, point: Point) -> Value:
    """The kernel's value, unless the numerical route plainly contradicts it."""
    value = certified(probe, formula, point)
    with suppress(Unevaluated, Undefined, LimitError):
        if all(compare(route(probe, formula, point), value) for route in (quick, careful)):
            raise InternalError(f"the kernel's value of {formula} is numerically wrong")
    return value


def _with_closed_means(probe: Probe, formula: Expr, point: Point) -> Expr:
    """Enumeration cannot follow n far, so a mean gives way to a closed form that it confirms."""
    process, bound = probe.process, formula.args[1]
    if formula.op != "lim" or process is None or "under" in formula.ops:
        return formula
    values = {
        w: num(x) for w, x in point.items() if type(x) in (int, Fraction) and w != bound.value
    }
    names = {**values, bound.value: N}

    def closed(mean: Expr) -> Expr | None:
        if mean.op not in MOMENTS or bound.value not in mean.free:
            return None
        form = _closed_form(substitute(mean, names), process.at(values))
        probe.spent += _CLOSED_FORM_STEPS
        if form is None:
            return mean
        form, at = substitute(form, {"n": bound}), {**point, bound.value: _CLOSED_FROM}
        if compare(probe.value(form, at), probe.value(mean, at)):
            raise InternalError(f"enumeration contradicts the closed form {form} of {mean}")
        return form

    return formula.with_args([rewrite(formula.args[0], closed), *formula.args[1:]])


@lru_cache(maxsize=64)
def _closed_form(mean: Expr, process: Process) -> Expr | None:
    if mean.free != {"n"} or process.parameters or process.horizon or open_nodes(mean):
        return None
    domain = Domain(("n",), frozenset({"n"}), (call(">=", N, _CLOSED_FROM),))
    cases = derive(Claim(mean, mean, process, domain)).cases
    return cases[0].formula if cases and cases[0].claim.domain == domain else None
