"""Working at a generic point: large n, and no special parameter value. Good for guesses only."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import TypeVar

from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import evaluate, holds
from urnproof.exact.formula import ONE, Expr, call, num, rewrite
from urnproof.exact.processes import Blocks, build
from urnproof.exact.sorts import is_index_name
from urnproof.proofs.kernel.functions import MAX_EXPANSION
from urnproof.proofs.kernel.identity import rewriter
from urnproof.proofs.kernel.scope import Scope, negation, within
from urnproof.proofs.kernel.setting import Sequent, Setting, Split, Stuck, Work

T = TypeVar("T")
_MAX_SPLITS = 40
_ARITHMETIC = {"<=", "+", "*", "num", "name"}


@lru_cache(maxsize=256)
def _large_index(process: Expr | None) -> int:
    """100, unless the rule stops founding blocks before that."""
    rule = build(process).rule if process else None
    if isinstance(rule, Blocks) and "blocks" in rule.new.ops and not rule.new.free:
        with suppress(ArithmeticError):
            for k in range(2, 100):
                if evaluate(rule.weight(None, num(100), num(k))) == 0:
                    return k
    return 100


def generic_side(condition: Expr, setting: Setting) -> Expr:
    """The side that holds where indices are large, n is larger, and a process's counts largest."""
    if condition.op in ("=", "!="):
        return call("!=", *condition.args)
    point: dict[str, int | Fraction]
    index = _large_index(setting.process)
    plain = rewrite(condition, lambda x: num(index) if x.op == "K" else None)
    point = {word: index if is_index_name(word[0]) else Fraction(1, 3) for word in condition.free}
    counts = {"g", *(setting.integers & setting.process.free if setting.process else ())}
    point |= {"n": 10**6, **dict.fromkeys(counts, 10**9)}
    try:
        limits = [c for c in setting.assumptions if c.free == {"n"} and c.ops <= _ARITHMETIC]
        last = (n for n in (10**6, *range(40, 0, -1)) if all(holds(c, {"n": n}) for c in limits))
        if (n := next(last, 10**6)) < 10**6:  # a process that ends is generic in its first half
            point["n"] = n // 2
        return condition if holds(plain, point) else negation(condition)
    except (ArithmeticError, InputError):
        return condition


def generically(
    setting: Setting, work: Work, job: Callable[[Scope], T], rules: Sequence[Sequent] = ()
) -> tuple[T, tuple[Expr, ...]]:
    """The job's result on the generic side of every split, and the sides that were taken."""
    taken: list[Expr] = []
    while True:
        try:
            return within(setting.given(*taken), work, job, rewriter(rules)), tuple(taken)
        except Split as split:
            side = generic_side(split.condition, setting)
            if side.op != "!=" and _is_an_edge(setting.given(*taken), work, side):
                side = negation(side)
            if side in taken or len(taken) == _MAX_SPLITS:
                raise Stuck(str(split)) from None
            taken.append(side)


def _is_an_edge(setting: Setting, work: Work, side: Expr) -> bool:
    """Whether this side leaves a name just one value, and the other side does not."""

    def job(scope: Scope) -> bool:
        return len(scope.given(side).solved) > len(scope.given(negation(side)).solved)

    return side.free <= set(setting.names) and within(setting, work, job)


def exclusions(setting: Setting, work: Work, formula: Expr, but: frozenset[str]) -> list[Expr]:
    """The special values, of names other than these, at which the formula has no value."""
    found: list[Expr] = []

    def visit(case: Setting, special: Expr | None, depth: int) -> None:
        try:
            within(case.given(*found), work, lambda scope: scope.empty or scope.norm(formula))
        except Split as split:
            side = generic_side(split.condition, setting)
            is_value = side.op == "!=" and side.free.isdisjoint(but)
            if depth and side not in case.assumptions:
                visit(case.given(negation(side)), side if is_value else special, depth - 1)
                visit(case.given(side), special, depth - 1)
        except Stuck:
            if special is not None and special not in found:
                found.append(special)

    visit(setting, None, 12)
    return found


def means_in(formula: Expr) -> list[Expr]:
    """The outermost moments of a formula, under binders too."""
    if formula.op == "under":
        return [formula]
    parts = (arg for arg in formula.args if "under" in arg.ops)
    return list(dict.fromkeys(mean for arg in parts for mean in means_in(arg)))


def factors_of(mean: Expr) -> list[Expr]:
    """The factors of a mean's monomial, with repeats."""

    def listed(part: Expr) -> list[Expr]:
        if part.op == "^" and part.args[1].op == "num" and part.args[1].value % 1 == 0:
            if part.args[1].value > MAX_EXPANSION:
                raise Stuck("the moment's order is too high")
            return [part.args[0]] * int(part.args[1].value)
        if part.op == "if":
            return [call("if", part.args[0], 1, 0), *listed(part.args[1])]
        return (
            [f for arg in part.args for f in listed(arg)]
            if part.op == "*"
            else [part] * (part != ONE)
        )

    return listed(mean.args[1].args[0])
