"""Closed forms for finite sums: Gosper's if the terms telescope, else Zeilberger's."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from urnproof.exact.formula import ZERO, Expr, N, call, fresh, names_in, substitute, total
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.identity import reduce
from urnproof.proofs.kernel.rules import Identity, Telescoping
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent, Setting, Stuck
from urnproof.proofs.search import recurrences
from urnproof.proofs.search.conjectures import Conjectures
from urnproof.proofs.search.recurrences import at
from urnproof.proofs.search.telescope import MARGINS, common_index, lower_moments, relations
from urnproof.proofs.search.tidy import tidy


def sum_formula(known: Conjectures, atom: Expr, around: Setting) -> Sequent:
    body, bound, low, high = atom.args
    setting = around.with_history_of(None)
    if "under" not in atom.ops and body.free | low.free <= {*setting.names, bound.value}:
        with suppress(Stuck):
            if body.free.isdisjoint(high.free):
                return _indefinite(known, atom, setting)
        if "n" in high.free - low.free and high.free <= set(setting.names):
            return _definite(known, atom, setting)
    raise Stuck(f"no closed form is known for {atom}")


def with_fewer_sums(known: Conjectures, setting: Setting, formula: Expr) -> Expr:
    """Sums over one range may telescope together, as those of 1/j and 1/(j + 1) do."""

    def ranges(scope: Scope) -> dict[tuple[Expr, ...], list[Expr]]:
        found: dict[tuple[Expr, ...], list[Expr]] = {}
        for x in sorted(polys.support(scope.norm(formula))):
            if (tree := scope.table.trees[x]).op == "sum":
                found.setdefault(tree.args[2:], []).append(tree)
        return found

    def rest(scope: Scope) -> Expr:
        return tidy(scope, reduce(scope, call("=", formula, 0), facts)[0].rest)

    facts: list[Expr] = []
    with suppress(Stuck):
        for (low, high), atoms in known.generically(setting, ranges)[0].items():
            j, summands = common_index(atoms, setting.names)
            for found in (
                relations(setting, known.work, summands, j, (low, high)) if atoms[1:] else ()
            ):
                terms = tuple(zip(found.multipliers, summands, strict=True))
                facts.append(
                    Telescoping(j, low, high, terms, found.certificate, Identity()).conclusion()
                )
        shorter = known.generically(setting, rest)[0] if facts else formula
        return min(formula, shorter, key=lambda tree: str(tree).count("sum("))
    return formula


def _indefinite(known: Conjectures, atom: Expr, around: Setting) -> Sequent:
    """An equation for the sum with any upper limit."""
    body, bound, low, _ = atom.args
    last = fresh("m", names_in(atom) | set(around.names))
    pattern, setting = call("sum", body, bound, low, last), around.binding(last.value)
    j, summands = common_index([pattern], setting.names)
    found = relations(setting, known.work, summands, j, (low, last))
    if not found:  # a moment may still reduce to the plain sum
        summands += lower_moments(summands[0], j)[:1]
        found = relations(setting, known.work, summands, j, (low, last))
    for relation in (relation for relation in found if relation.multipliers[0] != ZERO):
        first, *others = relation.multipliers
        for skip in range(3):  # the certificate may have a pole at the first terms
            ends = [substitute(relation.certificate, {j.value: e}) for e in (last + 1, low + skip)]
            head = call("sum", body, bound, low, low + skip - 1)
            late = setting.given(call(">=", last, low + skip if skip else low))
            plain = zip(others, summands[1:], strict=True)
            rest = total(c * call("sum", f, j, low + skip, last) for c, f in plain)
            with suppress(Stuck):
                closed = known.tidy(late, head + (ends[0] - ends[1] - rest) / first)
                return known.state(late, pattern, closed, (last.value,))
    raise Stuck(f"the terms of {atom} do not telescope")


def _rest(scope: Scope, left: Expr, fact: Expr) -> Expr:
    return scope.tree(reduce(scope, call("=", left, 0), [fact])[0].rest)


def _definite(known: Conjectures, atom: Expr, around: Setting) -> Sequent:
    """The solution of a recurrence c S(n + 1) + d S(n) = b, if the sum S has one."""
    kept = tuple(c for c in around.assumptions if "n" not in c.free)
    setting = replace(around, assumptions=kept).given(call(">=", N, 1))
    sums, (low, high) = [at(atom, N + 1), atom], atom.args[2:]
    j, summands = common_index(sums, setting.names)
    for relation in relations(setting, known.work, summands, j, (low, high))[:1]:
        c, d = relation.multipliers
        terms = tuple(zip(relation.multipliers, summands, strict=True))
        for first, last in MARGINS:
            step = Telescoping(j, low + first, high - last, terms, relation.certificate, Identity())
            rest = partial(_rest, left=c * sums[0] + d * atom, fact=step.conclusion())
            with suppress(Stuck):
                b, taken = known.generically(setting, rest)
                a, start = known.closed(setting, -d / c), recurrences.first_generic(taken)
                if "sum" not in b.ops:
                    closed = recurrences.solve(
                        setting, known.work, a, b / c, lambda n: at(atom, n), start
                    )
                    if "sum" not in closed.ops:
                        return known.state(setting, atom, closed, ())
    raise Stuck(f"no closed form is known for {atom}")
