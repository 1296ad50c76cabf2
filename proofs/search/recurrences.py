"""Solve f(n + 1) = a(n) f(n) + b(n), by Gosper's algorithm and the summing factor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from urnproof.exact.evaluate import holds
from urnproof.exact.formula import ONE, ZERO, Expr, N, call, fresh, names_in, num, substitute, total
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.functions import small
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Setting, Stuck, Work
from urnproof.proofs.search.generic import exclusions, generically
from urnproof.proofs.search.gosper import Kind, certificates, shifted
from urnproof.proofs.search.telescope import by_kind, term_ratio
from urnproof.proofs.search.tidy import tidy

_LATEST_START = 12


def at(formula: Expr, n: Expr | int) -> Expr:
    return substitute(formula, {"n": num(n) if isinstance(n, int) else n})


def first_generic(conditions: Sequence[Expr]) -> int:
    """The n from which all of these conditions on n alone hold, at least for a while."""
    own = [c for c in conditions if c.free == {"n"} and "under" not in c.ops]
    failing = [n for n in range(1, _LATEST_START) if not all(holds(c, {"n": n}) for c in own)]
    last = max(set(range(1, _LATEST_START)) - set(failing), default=_LATEST_START)
    return max((n for n in failing if n < last), default=0) + 1


def _particular(setting: Setting, work: Work, a: Expr, b: Expr) -> tuple[Expr, Expr, int]:
    """A solution for the part of b that telescopes, the part that does not, and the last pole."""

    def particular(scope: Scope) -> tuple[Expr, Expr, int]:
        x, step = polys.lone(scope.norm(N)), scope.norm(a)
        if x is None:
            raise Stuck("n has only one value here")
        solved, left = [], []
        watched = []
        for term, multiple in by_kind(scope, scope.norm(b), N).items():
            ratio = term_ratio(scope.setting, work, term, N) if step else None
            kind = Kind(scope.norm(ratio) / shifted(step, x) if ratio else None, [multiple])
            watched.append(multiple.bottom)
            for (c,), (r,) in certificates([kind], x, work) if ratio else []:
                solved.append(scope.tree(r / c / step) * term)
                watched.append((r / c / step).bottom)
                break
            else:
                left.append(scope.tree(multiple) * term)
                watched.append(step.top)  # the summing factor will divide
        lines = (polys.linear(Ratio(f), x) for p in watched for f, _ in polys.factors(p)[1])
        roots = [small(-line[0] / line[1], _LATEST_START - 2) or 0 for line in lines if line]
        # The recurrence is not used at the last n that a finite process reaches.
        roots = [root for root in roots if {0, 1} <= scope.signs(scope.norm(N) - root)]
        return total(solved), total(left), max(roots, default=0)

    return generically(setting, work, particular)[0]


def solve_since(setting: Setting, work: Work, a: Expr, b: Expr, value: Expr, since: Expr) -> Expr:
    """The solution that has this value at n = since, which need not be a number."""
    y, rest, _ = _particular(setting, work, a, b)
    j = fresh("j", {*setting.names, *names_in(a), *names_in(b)})
    growth = call("prod", at(a, j), j, since, N - 1)
    added = call("sum", at(rest, j) / at(growth, j + 1), j, since, N - 1) if rest != ZERO else ZERO
    general = y + growth * (value - at(y, since) + added)
    return tidied(setting, work, general)


def tidied(setting: Setting, work: Work, formula: Expr) -> Expr:
    return generically(setting, work, lambda scope: tidy(scope, scope.norm(formula)))[0]


def solve(
    setting: Setting, work: Work, a: Expr, b: Expr, value_at: Callable[[int], Expr], start: int
) -> Expr:
    """The solution, for n >= 1, of a recurrence that holds from `start` on."""
    y, rest, pole = _particular(setting.given(call(">=", N, start)), work, a, b)
    first = max(start, pole + 1)
    j = fresh("j", {*setting.names, *names_in(a), *names_in(b)})
    growth = call("prod", at(a, j), j, first, N - 1)
    initial = value_at(first) - at(y, first)
    if a == ZERO:
        general, first = at(b, N - 1), start + 1
    elif rest == ZERO:
        general = y + initial * growth
    else:
        low = first
        if a == ONE and _same(
            setting.given(call(">=", N, first)), work, initial, at(rest, first - 1)
        ):
            low, initial = first - 1, ZERO  # the sum can start one term sooner
        term = at(rest, j) / at(growth, j + 1)
        general = y + growth * (initial + call("sum", term, j, low, N - 1))
    late = setting.given(call(">=", N, first))
    general, taken = generically(late, work, lambda scope: tidy(scope, scope.norm(general)))
    first = max(first, first_generic(taken))
    poles = set(
        exclusions(setting.given(call(">=", N, _LATEST_START)), work, general, frozenset("n"))
    )

    def regular(n: int) -> bool:
        """A pole that is only there for this n, such as theta + n - 2 = 0, is a removable one."""
        return poles >= set(exclusions(setting, work, at(general, n), frozenset()))

    if any("n" in c.free and c.free - {"n"} for c in taken):
        first = 1 + max(
            (n for n in range(first, _LATEST_START) if not regular(n)), default=first - 1
        )
    late = setting.given(call(">=", N, first))
    while (
        first > 1
        and regular(first - 1)
        and _same(late, work, at(general, first - 1), value_at(first - 1))
    ):
        first -= 1
    for n in reversed(range(1, first)):
        general = call("if", call("=", N, n), tidied(late, work, value_at(n)), general)
    return general


def _same(setting: Setting, work: Work, left: Expr, right: Expr) -> bool:
    with suppress(Stuck):
        return not generically(setting, work, lambda scope: scope.norm(left - right))[0]
    return False
