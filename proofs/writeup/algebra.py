"""The algebra that a proof turns on: what is put in, what unfolds, what cancels, and signs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    OO,
    ZERO,
    Expr,
    call,
    rewrite,
    substitute,
    total,
)
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.identity import applied, match
from urnproof.proofs.kernel.pieces import monomials
from urnproof.proofs.kernel.scope import RELATION, Scope
from urnproof.proofs.kernel.setting import Stuck
from urnproof.proofs.search.tidy import public
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Math
from urnproof.proofs.writeup.means import collected
from urnproof.proofs.writeup.neat import additive_terms, is_rational, neat

UNFOLDED = ("sum", "prod", "stirling1", "stirling2", "harmonic", "digamma")
_LARGEST_SHOWN = 150  # nodes of a cancellation: a larger one is left to the machine


def size(formula: Expr) -> int:
    return 1 + sum(map(size, formula.args))


def inserted(bench: Bench, formula: Expr) -> Expr:
    """The formula with the right side of each fact and closed form in place of its left."""
    equations = [fact for _, fact in bench.facts if fact.op == "="]
    known = {bench.here(fact.args[0]): bench.here(fact.args[1]) for fact in equations}
    lemmas = [bench.checker.earlier[index] for index in bench.step.rewrites]

    def closed(scope: Scope, node: Expr) -> Expr | None:
        if node in known:
            return known[node]
        if node.op not in (*MOMENTS, "under", "sum"):
            return None
        for lemma in (lemma for lemma in lemmas if lemma.claim.op == "="):
            own, values = lemma.setting.process, dict[str, Expr]()
            left = Bench(bench.checker, lemma).kernel(public(lemma.claim.args[0], own))
            if match(left, bench.kernel(node), values, {}):
                # Under a sum or a limit, the test of the whole equation stands for this one.
                if not node.free <= set(scope.setting.names):
                    return bench.public(substitute(lemma.claim.args[1], values))
                if claim := applied(scope, lemma, values):
                    return bench.here(claim.args[1])
        if node.op != "sum" and lemmas and node.free <= set(scope.setting.names):
            value = bench.written(scope, bench.norm(scope, node))
            return value if value.ops.isdisjoint(MOMENTS) else node
        return None if node.op == "sum" else node

    if not (known or lemmas):
        return formula
    found = bench.run(lambda scope: rewrite(formula, lambda node: closed(scope, node)))
    return formula if found is None else neat(found)


def _unfoldable(formula: Expr) -> Iterator[Expr]:
    if formula.op in UNFOLDED and OO not in formula.args:
        yield formula
    elif formula.op not in (*BINDERS, *MOMENTS, "under"):
        for arg in formula.args:
            yield from _unfoldable(arg)


def _anonymous(formula: Expr) -> Expr:
    """The formula with every bound name alike, to see whether two differ only in those."""
    if formula.op not in BINDERS:
        return formula.with_args(map(_anonymous, formula.args))
    mark = call("bound", formula.depth)
    body = substitute(formula.args[0], {formula.args[1].value: mark})
    return call(f"{formula.op} over", _anonymous(body), *map(_anonymous, formula.args[2:]))


def alike(a: Expr, b: Expr) -> bool:
    """Whether two formulas differ at most in their bound names and the order of their parts."""

    def ordered(formula: Expr) -> Expr:
        args = list(map(ordered, formula.args))
        return formula.with_args(sorted(args, key=str) if formula.op in ("+", "*") else args)

    return ordered(_anonymous(neat(a))) == ordered(_anonymous(neat(b)))


def unfoldings(bench: Bench, *sides: Expr) -> list[Math]:
    """Each sum, product or special number that has to be opened for the sides to meet."""
    atoms = list(dict.fromkeys(atom for side in sides for atom in _unfoldable(side)))

    def job(scope: Scope) -> list[Expr]:
        values = [bench.norm(scope, atom) for atom in atoms]
        return [
            collected(bench, scope, value, lambda x: x.op.startswith("stirling"))
            for value in values
        ]

    found = zip(atoms, (bench.run(job) or []) if atoms else [], strict=False)
    return [bench.math([atom, value]) for atom, value in found if _opens(atom, value)]


def _opens(atom: Expr, value: Expr) -> bool:
    """Whether the value says more than the atom with a constant factor taken out."""
    inner = list(_unfoldable(value))
    if atom.op == "sum" and len(inner) == 1 and value.op != "+":
        return inner[0].op == "sum" and inner[0].args[2:] != atom.args[2:]
    return not alike(atom, value)


def cancellations(bench: Bench, left: Expr, right: Expr) -> list[tuple[Math, bool]]:
    """Why two sums of terms are equal: an equation for each kind of term that is in several.

    With True, it is what remains when the common factor of those terms is struck out.
    """
    terms = [(side, term) for side, x in enumerate((left, right)) for term in additive_terms(x)]
    if len(terms) < 3 or is_rational(left - right):
        return []

    def job(scope: Scope) -> list[tuple[Expr, Expr, bool]]:
        kinds: dict[str, list[tuple[int, Expr, Ratio]]] = {}
        split = False
        for side, term in terms:
            value = bench.norm(scope, term)
            special = {x for x in polys.support(value) if scope.table.trees[x].op != "name"}
            parts = list(monomials(value, special))
            split |= len(parts) > 1
            for coefficient, kind in parts:
                kinds.setdefault(repr(kind), []).append((side, term, coefficient))
        found = []
        for group in kinds.values():
            if sum(c * (1 - 2 * side) for side, _, c in group):
                raise Stuck("the terms do not cancel kind by kind")
            plain = all(is_rational(term) for _, term, _ in group)
            if not split and (plain or len(group) == 2):
                sides = [[term for own, term, _ in group if own == side] for side in (0, 1)]
            elif len(group) > 2:
                common = _common_factor([c for _, _, c in group])
                written = [(own, bench.written(scope, c / common)) for own, _, c in group]
                sides = [[term for own, term in written if own == side] for side in (0, 1)]
            else:
                continue
            a, b = map(total, sides)
            if not alike(a, b) or len(group) > 2:
                found.append((a, b, split or not (plain or len(group) == 2)))
        return found

    found = bench.run(job, lemmas=False) or []
    if sum(size(a) + size(b) for a, b, _ in found) > _LARGEST_SHOWN:
        return []
    return [(bench.math([a, b]), struck) for a, b, struck in found]


def _common_factor(values: list[Ratio]) -> Ratio:
    top = reduce(lambda a, b: a.gcd(b), (value.top for value in values))
    bottom = reduce(lambda a, b: a * b / a.gcd(b), (value.bottom for value in values))
    return Ratio(top) / Ratio(bottom)


def difference(bench: Bench, relation: Expr) -> Expr | None:
    """Left minus right, factored, once the equations of the step are used."""

    def job(scope: Scope) -> Expr | None:
        found = bench.checker.reduce(scope, bench.kernel(relation), bench.step)
        if not found or "slack" in found[0].scope.tree(found[0].rest).ops:
            return None
        own, rest = found[0].scope, found[0].rest
        return bench.public(own.tree(rest)) if _factored(own, rest) else bench.written(own, rest)

    return bench.run(job)


def _factored(scope: Scope, value: Ratio) -> bool:
    """Whether the kernel's own factors are fit to show, having no Gamma to hide."""
    tree = scope.tree(value)
    return tree.ops.isdisjoint(("Gamma", "^")) and not is_rational(tree)


def signs_of_factors(bench: Bench, value: Expr) -> list[Math]:
    """The sign of each factor that is a sum, where the kernel knows it."""

    def parts(formula: Expr) -> list[Expr]:
        if formula.op in ("neg", "*", "/"):
            return [part for arg in formula.args for part in parts(arg)]
        return parts(formula.args[0]) if formula.op == "^" else [formula] * (formula.op == "+")

    def job(scope: Scope) -> list[Math]:
        signs = ((x, scope.signs(bench.norm(scope, x))) for x in dict.fromkeys(parts(value)))
        return [bench.math([x, ZERO], [RELATION[s]]) for x, s in signs if s in RELATION]

    return (bench.run(job) or []) if value.op != "+" else []
