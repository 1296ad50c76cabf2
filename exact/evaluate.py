"""The value of a formula at a point. This is the meaning of the language."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from urnproof.exact import numbers
from urnproof.exact.errors import InputError, LimitError, Unevaluated
from urnproof.exact.formula import OO, Expr
from urnproof.exact.numbers import Infinity, Value
from urnproof.exact.progress import report
from urnproof.exact.ratio import Ratio

MAX_TERMS = 1_000_000  # of all the sums and products in one evaluation
_BITS_PER_TERM = 2_000  # a large term counts as several
# The signs of left - right under which each relation holds.
SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

# Names to values. A rule's m, n and k go under "size", "items" and "blocks".
Point = Mapping[str, Value]


class Evaluator:
    """Evaluates formulas with no process in them. A subclass adds more through `special`.

    With symbolic parameters the answer is that of a generic point. It holds wherever no
    member of `divisors` is zero.
    """

    def __init__(self) -> None:
        self.divisors: set[Ratio] = set()
        self.terms_left = MAX_TERMS

    def special(self, formula: Expr, point: Point) -> Value:
        """The value of a statistic, outcome, moment, `under`, limit or infinite sum."""
        raise Unevaluated(f"{formula} has no value without a process or a proof")

    def value(self, formula: Expr, point: Point) -> Value:
        """A number, or a tuple for a list or an outcome."""
        op, args = formula.op, formula.args
        if op == "num":
            return numbers.plain(formula.value)
        if op in ("name", "size", "items", "blocks"):
            try:
                return numbers.plain(point[formula.value or op])
            except KeyError:
                raise InputError(f"{formula} has no value") from None
        if op in ("+", "*"):
            combine = numbers.add if op == "+" else numbers.multiply
            result = self.value(args[0], point)
            for arg in args[1:]:
                result = combine(result, self.value(arg, point))
            return result
        if op in numbers.FUNCTIONS:
            values = [self.value(arg, point) for arg in args]
            result = numbers.FUNCTIONS[op](*values)
            self._note_divisor(op, values, result)
            return result
        if op == "if":
            return self.value(args[1] if self.holds(args[0], point) else args[2], point)
        if op in ("sum", "prod") and args[3] != OO:
            return self._fold(formula, point)
        if op == "list":
            return tuple(self.value(arg, point) for arg in args)
        return Infinity.PLUS if op == "oo" else self.special(formula, point)

    def holds(self, condition: Expr, point: Point) -> bool:
        """Whether a condition is true. `and` and `or` stop at the first part that settles it."""
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.holds(arg, point) for arg in args)
        if op == "not":
            return not self.holds(args[0], point)
        if op not in SIGNS:
            return bool(self.special(condition, point))
        left, right = (self.value(arg, point) for arg in args)
        if isinstance(left, tuple):
            return _same(left, right) == (op == "=")
        return numbers.compare(left, right) in SIGNS[op]

    def _note_divisor(self, op: str, values: list[Value], result: Value) -> None:
        if op == "/":
            divisor = values[1]
        elif op in ("^", "rf", "ff") and isinstance(values[1], int) and values[1] < 0:
            divisor = numbers.divide(1, result)
        else:
            return
        if isinstance(divisor, Ratio):
            self.divisors.add(divisor)

    def _fold(self, formula: Expr, point: Point) -> Value:
        """A sum or product over the integers from its lower limit to its upper."""
        body, index, low, high = formula.args
        first = -numbers.floor(numbers.negate(self.value(low, point)))
        last = numbers.floor(self.value(high, point))
        self.terms_left -= max(0, last - first + 1)
        if self.terms_left < 0:
            raise LimitError(f"the sums and products have over {MAX_TERMS:,} terms")

        def terms() -> Iterator[Value]:
            for j in range(first, last + 1):
                term = self.value(body, {**point, index.value: j})
                self.terms_left -= numbers.size(term) // _BITS_PER_TERM
                if self.terms_left < 0:
                    raise LimitError("the terms of the sums and products have too many digits")
                if (j - first) % 256 == 255:
                    report("terms", j - first, last - first + 1)
                yield term

        if formula.op == "sum":
            return numbers.pairwise(numbers.add, terms(), 0)
        return numbers.pairwise(numbers.multiply, terms(), 1)


def _same(left: Value, right: Value) -> bool:
    if isinstance(left, tuple) != isinstance(right, tuple):
        return False
    if isinstance(left, tuple):
        return len(left) == len(right) and all(map(_same, left, right))
    return numbers.compare(left, right) == 0


def evaluate(formula: Expr, point: Point | None = None) -> Value:
    """The value of a formula that has no process in it."""
    return Evaluator().value(formula, point or {})


def holds(condition: Expr, point: Point | None = None) -> bool:
    return Evaluator().holds(condition, point or {})
