"""The value of a formula for a reader: exact where it can be written, and to so many digits."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from flint import arb, ctx

from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.enumerate.wholes import quotient
from urnproof.exact import numbers
from urnproof.exact.claims import Claim
from urnproof.exact.digits import decimal_text
from urnproof.exact.errors import InputError, LimitError, Unevaluated
from urnproof.exact.evaluate import MAX_TERMS, Point, holds
from urnproof.exact.formula import OO, ZERO, Expr, call, is_random, num, product, substitute, total
from urnproof.exact.numbers import Value, as_formula, ball
from urnproof.exact.processes import Process
from urnproof.exact.ratio import Ratio
from urnproof.proofs.long_sums import rational_sum

_SPARE_BITS = (64, 1_000, 16_000)  # beyond the digits asked for; cancellation needs the later ones
_MOST_TERMS_SHOWN = 100
_QUICK = 0.02  # of the enumeration's limit: a few seconds
_OPERATIONS: dict[str, Callable[..., Value]] = {
    **numbers.FUNCTIONS,
    "+": lambda *terms: reduce(numbers.add, terms),
    "*": lambda *factors: reduce(numbers.multiply, factors),
}


def _infinite(formula: Expr, point: Point, process: Process | None) -> Value:
    from urnproof.proofs.search import limit_value

    return limit_value(formula, point, process)


class _Enclosing(Enumerator):
    """Goes on with a certified ball where an exact number would be too large."""

    refusal: LimitError | None = None  # the first that a ball got round

    def value(self, formula: Expr, point: Point) -> Value:
        if formula.op == "sum":
            return self._sum(formula, point)
        if formula.op not in _OPERATIONS:
            return super().value(formula, point)
        values = [self.value(arg, point) for arg in formula.args]
        try:
            return _OPERATIONS[formula.op](*values)
        except LimitError as refusal:
            self.refusal = self.refusal or refusal
            for enclosed in (1, len(values)):  # an exponent or a count is best left whole
                try:
                    return _enclosure(formula.op, *map(ball, values[:enclosed]), *values[enclosed:])
                except (LimitError, Unevaluated):
                    continue
            raise refusal from None

    def _sum(self, formula: Expr, point: Point) -> Value:
        left = self.terms_left
        try:
            return super().value(formula, point)
        except LimitError as refusal:
            value = None if is_random(formula) else rational_sum(formula, point)
            if value is None:
                raise
            self.terms_left = left
            self.refusal = self.refusal or (refusal if isinstance(value, arb) else None)
            return value


def _enclosure(op: str, *values: Value) -> Value:
    if op == "harmonic" and values[1:] in ((), (1,)):
        return ball((values[0] + 1).digamma() + arb.const_euler())
    if op == "harmonic" and numbers.compare(values[1], 1) > 0:
        order = ball(values[1])
        return ball(order.zeta() - order.zeta(values[0] + 1))
    return _OPERATIONS[op](*values)


@dataclass(frozen=True)
class Found:
    exact: Expr | None  # None if the value is too large to write, or has no short form
    decimal: str | None  # None if the value depends on a symbolic parameter
    closed: Expr | None = None  # the proved closed form, if enumeration could not reach


def value_of(claim: Claim, point: Point, digits: int) -> Found:
    """By enumeration or, if that is long or impossible, by a closed form proved on the way."""
    if is_random(claim.formula):
        with suppress(LimitError, Unevaluated):
            return _evaluated(claim.formula, claim.process, point, digits, _QUICK)
        if closed := _closed_form(claim, point):
            if "stirling1" in closed.ops and "sum" in closed.ops:  # a law, found row by row
                with suppress(LimitError, Unevaluated):
                    return _evaluated(claim.formula, claim.process, point, digits)
            with suppress(LimitError, Unevaluated):
                return replace(_evaluated(closed, None, point, digits), closed=closed)
    return _evaluated(claim.formula, claim.process, point, digits)


def _closed_form(claim: Claim, point: Point) -> Expr | None:
    """A proved formula whose domain has this n, whatever the symbolic parameters are."""
    from urnproof.proofs.check import derive_claim

    try:
        cases = derive_claim(claim).cases
    except InputError:
        return None
    for case in cases:
        if all(_is_met(condition, claim, point) for condition in case.claim.domain.conditions):
            _require_possible(claim, point)
            return None if is_random(case.formula) else case.formula
    return None


def _is_met(condition: Expr, claim: Claim, point: Point) -> bool:
    here = substitute(condition, _integers(point))
    return condition in claim.domain.conditions if here.free else holds(here)


def _require_possible(claim: Claim, point: Point) -> None:
    """A theorem says nothing where an event that is given has probability 0."""
    from urnproof.proofs.kernel.goal import goal

    for assumed in goal(claim).setting.assumptions:
        if "under" in assumed.ops and assumed.free <= set(claim.domain.names):
            chance = assumed.args[0]
            if value_of(replace(claim, statement=chance, formula=chance), point, 1).exact == ZERO:
                raise NotMade


def _evaluated(
    formula: Expr, process: Process | None, point: Point, digits: int, effort: float = 1
) -> Found:
    evaluator = _Enclosing(process, _infinite, effort)
    symbolic = not point.keys() <= {"n"}

    def attempt(spare: int) -> Found:
        evaluator.terms_left = MAX_TERMS
        with ctx.workprec(4 * digits + spare):
            try:
                value = evaluator.value(formula, point)
            except Unevaluated:
                if evaluator.refusal:
                    raise evaluator.refusal from None
                if symbolic and (form := _exact_form(formula, point, evaluator)):
                    return Found(form, None)
                raise
            decimal = None if isinstance(value, Ratio) else decimal_text(value, digits)
            if not isinstance(value, arb):
                return Found(as_formula(value), decimal)
            with suppress(LimitError):
                if not evaluator.refusal:
                    return Found(_exact_form(formula, point, evaluator), decimal)
            return Found(None, decimal)

    for spare in () if symbolic else _SPARE_BITS[:-1]:
        with suppress(Unevaluated):
            return attempt(spare)
    return attempt(_SPARE_BITS[0 if symbolic else -1])


def _exact_form(formula: Expr, point: Point, evaluator: Enumerator) -> Expr | None:
    """The formula with every rational part worked out, such as log(1/105)."""
    with suppress(Unevaluated):
        return as_formula(evaluator.value(formula, point))
    op, args = formula.op, formula.args
    if op == "if":
        return _exact_form(args[1 if evaluator.holds(args[0], point) else 2], point, evaluator)
    if op in _OPERATIONS:
        return _joined(op, [_exact_form(arg, point, evaluator) for arg in args])
    if op in ("sum", "prod") and args[3] != OO:
        first, last = (evaluator.value(limit, point) for limit in args[2:])
        if type(first) is type(last) is int and last - first < _MOST_TERMS_SHOWN:
            points = ({**point, args[1].value: j} for j in range(first, last + 1))
            parts = [_exact_form(args[0], each, evaluator) for each in points]
            return _joined("+" if op == "sum" else "*", parts)
    if op == "E" and not args[1:]:
        return _exact_mean(args[0], point, evaluator)
    if is_random(formula) or not formula.free <= (known := _integers(point)).keys():
        return None
    return substitute(formula, known)


def _exact_mean(body: Expr, point: Point, evaluator: Enumerator) -> Expr | None:
    joint = evaluator.laws(point).joint(evaluator.facts([body], point), evaluator.effort)
    rows = evaluator.groups(joint, None, point)[True]
    if len(rows) > _MOST_TERMS_SHOWN:
        return None
    masses = evaluator.tally(rows, lambda at: _exact_form(body, at, evaluator), point)
    shares = {x: as_formula(quotient(masses[x], joint.total)) for x in sorted(masses, key=str)}
    return _joined("+", [_joined("*", [share, x]) for x, share in shares.items() if x != ZERO])


def _joined(op: str, parts: list[Expr | None]) -> Expr | None:
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    if op == "+":
        return total(-num(-x.value) if x.op == "num" and x.value < 0 else x for x in found)
    return product(found) if op == "*" else call(op, *found)


def _integers(point: Point) -> dict[str, Expr]:
    return {word: num(value) for word, value in point.items() if type(value) is int}
