"""Normal forms of the named functions: Gamma and its kin, powers, logs, Stirling numbers."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from math import prod

from flint import fmpz

from urnproof.exact import numbers
from urnproof.exact.errors import Unevaluated
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import ONE, Expr, call, fresh
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, rule
from urnproof.proofs.kernel.setting import Stuck
from urnproof.proofs.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs

MAX_EXPANSION = 200  # factors or terms that are written out one by one
_NEAR = 12  # how far an argument is shifted to make it positive


def small(value: Ratio, limit: int = MAX_EXPANSION) -> int | None:
    """The value, if it is a fixed integer no larger than the limit."""
    number = value.constant()
    return int(number) if number is not None and number % 1 == 0 and abs(number) <= limit else None


def _transcendental(scope: Scope, tree: Expr, signs: Signs) -> Ratio:
    """A generator. If it is a fixed number, a certified ball gives it bounds."""
    value = scope.generator(tree, signs)
    if not tree.free and "under" not in tree.ops:
        try:
            ball = numbers.ball(evaluate(tree)) * 2**32
        except Unevaluated:
            return value
        if abs(ball) < 2**200:
            for side, end in ((1, ball.lower().floor()), (-1, ball.upper().ceil())):
                edge = Fraction(int(end.unique_fmpz()), 2**32)
                scope.facts.add((value - edge) * side, NONNEGATIVE)
    return value


@rule("factorial", "ff", "binomial", "Beta", "sqrt", "harmonic", "abs", "min", "max")
def _by_definition(scope: Scope, formula: Expr) -> Ratio:
    op, (x, *rest) = formula.op, formula.args
    y = rest[0] if rest else ONE
    for arg in formula.args:
        scope.norm(arg)  # a pole in one argument is a pole, whatever the others are
    if op == "harmonic":
        scope.require(scope.integer(x), NONNEGATIVE, "the argument of harmonic")
        j = fresh("j", y.free)
        return scope.norm(call("sum", 1 / j**y, j, 1, x))
    if op in ("min", "max"):
        y = call(op, *rest) if rest[1:] else y
        return scope.norm(call("if", call("<=" if op == "min" else ">=", x, y), x, y))
    if op == "binomial":
        return scope.norm(call("if", call("<", y, 0), 0, call("ff", x, y) / call("factorial", y)))
    if op == "Beta":
        return scope.norm(call("Gamma", x) * call("Gamma", y) / call("Gamma", x + y))
    if op == "abs":
        return scope.norm(call("if", call(">=", x, 0), x, -x))
    if op == "ff":
        return scope.norm(call("rf", x - y + 1, y))
    return scope.norm(call("Gamma", x + 1) if op == "factorial" else x ** Fraction(1, 2))


@rule("floor")
def _floor(scope: Scope, formula: Expr) -> Ratio:
    x = scope.norm(formula.args[0])
    whole = polys.offset(x)
    if scope.is_integer(x) or x.constant() is not None:
        return x if scope.is_integer(x) else constant(whole)
    below = scope.generator(call("floor", scope.tree(x - whole)), integer=True) + whole
    scope.facts.add(x - below, NONNEGATIVE)
    scope.facts.add(below + 1 - x, POSITIVE)
    return below


@rule("Gamma", "digamma")
def _gamma_or_digamma(scope: Scope, formula: Expr) -> Ratio:
    return gamma(scope, scope.norm(formula.args[0]), formula.op)


def gamma(scope: Scope, x: Ratio, op: str = "Gamma") -> Ratio:
    """Shift to a positive base, by Gamma(x + 1) = x Gamma(x) or psi(x + 1) = psi(x) + 1/x."""
    if op == "Gamma" and (whole := small(x, 100_000)) is not None and whole > 0:
        return constant(numbers.gamma(whole))
    own = polys.offset(x)
    far = own > 2 * _NEAR and x.constant() is None  # then the lowest such argument is the base
    lowest = own - min(scope.steps_above_base(op, x), MAX_EXPANSION) if far else 0
    bases = (x - own + c for c in range(lowest, max(own, 0) + _NEAR))
    base = next((base for base in bases if scope.signs(base) <= POSITIVE), None)
    if base is None or scope.is_integer(x):
        scope.require(x, POSITIVE, f"the argument of {op}")
        base = x if base is None else base
    steps = small(x - base, MAX_EXPANSION if x.constant() is None else 10_000)
    if steps is None:
        raise Stuck(f"the argument {scope.tree(x)} is too far from its base")
    between = [base + j for j in range(min(steps, 0), max(steps, 0))]
    for factor in between:
        scope.require(factor, NONZERO, f"a pole of {op}: the factor")
    value = _transcendental(scope, call(op, scope.tree(base)), POSITIVE if op == "Gamma" else ANY)
    side = 1 if steps > 0 else -1
    if op == "Gamma":
        return value * prod(between, start=constant(1)) ** side
    return value + sum((side / factor for factor in between), start=constant(0))


@rule("rf")
def _rf(scope: Scope, formula: Expr) -> Ratio:
    return rising(scope, *map(scope.norm, formula.args))


def rising(scope: Scope, x: Ratio, count: Ratio) -> Ratio:
    """A quotient of Gammas only where neither has a pole. Elsewhere rf stays a product."""
    if (fixed := small(count)) is not None and fixed >= 0:
        return prod((x + j for j in range(fixed)), start=constant(1))
    end = x + count
    clear = scope.signs(x) <= POSITIVE and scope.signs(end) <= POSITIVE
    if not scope.is_integer(count) or (clear and fixed is None):
        return gamma(scope, end) / gamma(scope, x)
    if not scope.test(count, NONNEGATIVE):
        return scope.divide(constant(1), rising(scope, end, -count))
    if scope.is_integer(x):
        if scope.test(x, POSITIVE):
            return gamma(scope, end) / gamma(scope, x)
        if scope.test(end, POSITIVE):
            return constant(0)
    if scope.signs(1 - end) <= POSITIVE:  # every factor is negative
        return power(scope, constant(-1), count) * gamma(scope, 1 - x) / gamma(scope, 1 - end)
    # Take factors off either end, to reach one of the cases above or a shared range.
    left = scope.signs(x + _NEAR) <= POSITIVE
    right = not left and scope.signs(_NEAR - end) <= POSITIVE
    if not (left or right):
        kind = "rf", *(polys.key(edge - polys.offset(edge)) for edge in (x, end))
        left, right = (scope.steps_above_base(kind, edge) > 0 for edge in (-x, end))
    if not (left or right):
        return scope.generator(call("rf", scope.tree(x), scope.tree(count)))
    if scope.test(count, ZERO):
        return constant(1)
    return x * rising(scope, x + 1, count - 1) if left else rising(scope, x, count - 1) * (end - 1)


@rule("^", "exp")
def _power(scope: Scope, formula: Expr) -> Ratio:
    if formula.op == "exp":
        return _raised(scope, None, scope.norm(formula.args[0]), POSITIVE)
    return power(scope, *map(scope.norm, formula.args))


def _prime_parts(scope: Scope, value: Ratio, whole: bool) -> list[tuple[Ratio, int]]:
    """A non-zero value as a product of powers of positive factors or, if `whole`, of any."""
    scale, parts = polys.factored(value)
    found = []
    for factor, times in parts:
        side = -1 if scope.signs(Ratio(factor)) <= NEGATIVE else 1
        if not (whole or scope.signs(Ratio(factor * side)) <= POSITIVE):
            return [(value, 1)]
        found.append((Ratio(factor * side), times))
        scale *= side ** abs(times)
    for size, side in ((abs(scale.numerator), 1), (scale.denominator, -1)):
        primes = fmpz(size).factor() if size < 2**64 else [(size, 1)]
        found += [(constant(int(prime)), side * int(times)) for prime, times in primes]
    return found + [(constant(-1), 1)] * (scale < 0)


def _as_power(scope: Scope, value: Ratio) -> tuple[Ratio | None, Ratio] | None:
    """The positive base (None for e) and the exponent, if the value is a generator of that kind."""
    x = polys.lone(value)
    tree = None if x is None else scope.table.trees[x]
    if tree is not None and tree.op == "exp":
        return None, scope.norm(tree.args[0])
    if tree is not None and tree.op == "^" and scope.signs(scope.norm(tree.args[0])) <= POSITIVE:
        return scope.norm(tree.args[0]), scope.norm(tree.args[1])
    return None


def power(scope: Scope, base: Ratio, exponent: Ratio) -> Ratio:
    if (fixed := small(exponent)) is not None:
        scope.work.spend(len(base.top) * abs(fixed) // 4)
        return base**fixed if fixed >= 0 else scope.divide(constant(1), base**-fixed)
    if scope.test(base, ZERO):
        scope.require(exponent, NONNEGATIVE, "the exponent of 0")
        return constant(scope.test(exponent, ZERO))
    whole = scope.is_integer(exponent)
    if not whole:
        scope.require(base, POSITIVE, "the base of a real power")
    result = constant(1)
    for factor, times in _prime_parts(scope, base, whole):
        inner, own = _as_power(scope, factor) or (factor, constant(1))
        positive = inner is None or scope.signs(inner) <= POSITIVE
        result *= _raised(scope, inner, own * exponent * times, POSITIVE if positive else NONZERO)
    return result


def _raised(scope: Scope, base: Ratio | None, exponent: Ratio, signs: Signs) -> Ratio:
    """base^exponent, with one generator for each monomial of the exponent."""
    result = constant(1)
    quotient, rest = divmod(exponent.top, exponent.bottom)
    parts = [(Ratio(polys.monomial(m)), c) for m, c in polys.terms(quotient)]
    parts += [(Ratio(polys.monomial(m), exponent.bottom), c) for m, c in polys.terms(rest)]
    for unit, c in parts:
        if abs(c.numerator) > 1000 and (base is None or base.constant() is None or unit != 1):
            unit, c = unit * c, Fraction(1)
        logs = [x for x in polys.generators(unit.top) if scope.table.trees[x].op == "log"]
        if base is None and logs and polys.linear(unit, logs[0]):
            inside = scope.norm(scope.table.trees[logs[0]].args[0])
            result *= power(scope, inside, unit * c / Ratio(polys.GENERATORS[logs[0]]))
        elif base is not None and unit == 1 and c.denominator == 1 and base.constant() is not None:
            result *= constant(numbers.power(base.constant(), c.numerator))
        elif base is not None and unit == 1 and c.denominator == 1:
            result *= base**c.numerator
        else:
            part = scope.tree(unit / c.denominator)
            tree = call("exp", part) if base is None else scope.tree(base) ** part
            root = _transcendental(scope, tree, signs)
            if signs == POSITIVE:  # which side of 1 it is on
                sides = product(
                    POSITIVE if base is None else scope.signs(base - 1), scope.signs(unit)
                )
                scope.facts.add(root - 1, frozenset(a * b for a, b in sides))
            x = polys.lone(root)
            if x is not None and base == -1:
                scope.roots[x] = 2, constant(1)
            elif x is not None and c.denominator > 1:
                scope.roots[x] = c.denominator, _raised(scope, base, unit, signs)
            result *= root**c.numerator
    return result


@rule("log")
def _log(scope: Scope, formula: Expr) -> Ratio:
    return log(scope, scope.norm(formula.args[0]))


def log(scope: Scope, value: Ratio) -> Ratio:
    scope.require(value, POSITIVE, "the argument of log")
    result = constant(0)
    for factor, times in _prime_parts(scope, value, whole=False):
        if found := _as_power(scope, factor):
            result += found[1] * times * (1 if found[0] is None else log(scope, found[0]))
        else:
            tree = call("log", scope.tree(factor))
            result += _transcendental(scope, tree, scope.signs(factor - 1)) * times
    return result


@rule("stirling1", "stirling2")
def _stirling(scope: Scope, formula: Expr) -> Ratio:
    op, (row, column) = formula.op, formula.args
    n, k = scope.integer(row), scope.integer(column)
    if small(n, 2000) is not None and k.constant() is not None:
        return constant(numbers.FUNCTIONS[op](small(n, 2000), numbers.plain(k.constant())))
    if any(scope.signs(value) <= NEGATIVE for value in (k, n - k, n)):
        return constant(0)
    if not k or not n or n == k:
        return constant(scope.test(n - k, ZERO) and scope.test(n, NONNEGATIVE))
    if k == 1 and scope.signs(n) <= POSITIVE:
        return gamma(scope, n) if op == "stirling1" else constant(1)
    row, column = scope.tree(n), scope.tree(k)
    inside = scope.signs(k) <= POSITIVE and scope.signs(n - k) <= NONNEGATIVE
    if (small(n, _NEAR) or scope.steps_above_base(op, n)) and scope.test(n, POSITIVE):
        stay = (row - 1 if op == "stirling1" else column) * call(op, row - 1, column)
        value = scope.norm(stay + call(op, row - 1, column - 1))
        if inside:
            scope.facts.add(value, POSITIVE)
        return value
    return scope.generator(call(op, row, column), POSITIVE if inside else NONNEGATIVE, integer=True)
