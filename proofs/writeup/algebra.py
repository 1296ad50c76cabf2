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
    is_random,
    rewrite,
    substitute,
    total,
    walk,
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
from urnproof.proofs.writeup.neat import additive_terms, alike, is_rational, neat, size

UNFOLDED = ("sum", "prod", "stirling1", "stirling2", "harmonic", "digamma")
_LARGEST_SHOWN = 150  # nodes of a cancellation: a larger one is left to the machine


def inserted(bench: Bench, formula: Expr) -> tuple[Expr, set[int | None]]:
    """The formula with the right side of each fact and closed form in place of its left.

    With it come the lemmas that were used, and None if the induction hypothesis was.
    """
    equations = [(source, fact.args) for source, fact in bench.facts if fact.op == "="]
    known = {bench.here(left): (source, bench.here(right)) for source, (left, right) in equations}
    lemmas = {index: bench.checker.earlier[index] for index in bench.step.rewrites}
    used: set[int | None] = set()

    def closed(scope: Scope, node: Expr) -> Expr | None:
        if node in known:
            used.add(known[node][0])
            return known[node][1]
        if node.op not in (*MOMENTS, "under", "sum"):
            return None
        bound = not node.free <= set(scope.setting.names)
        for index, lemma in lemmas.items():
            own, values = lemma.setting.process, dict[str, Expr]()
            left = Bench(bench.checker, lemma).kernel(public(lemma.claim.args[0], own))
            if lemma.claim.op != "=" or not match(left, bench.kernel(node), values, {}):
                continue
            # Under a sum or a limit, the caller's test of the whole equation has to do.
            claim = substitute(lemma.claim, values) if bound else applied(scope, lemma, values)
            if claim is not None:
                used.add(index)
                return bench.here(claim.args[1])
        if node.op != "sum" and lemmas and not bound:
            value = bench.written(scope, bench.norm(scope, node))
            if value.ops.isdisjoint(MOMENTS):
                used.update(lemmas)
                return value
        return None if node.op == "sum" else node

    found = None
    if known or lemmas:
        found = bench.run(lambda scope: rewrite(formula, lambda node: closed(scope, node)))
    return (formula, set()) if found is None else (neat(found), used)


def _unfoldable(formula: Expr) -> Iterator[Expr]:
    if formula.op in UNFOLDED and OO not in formula.args:
        yield formula
    elif formula.op not in (*BINDERS, *MOMENTS, "under"):
        for arg in formula.args:
            yield from _unfoldable(arg)


def unfoldings(bench: Bench, *sides: Expr) -> list[tuple[Expr, Expr]]:
    """Each sum, product or special number that has to be opened for the sides to meet."""
    atoms = list(dict.fromkeys(atom for side in sides for atom in _unfoldable(side)))

    def job(scope: Scope) -> list[Expr]:
        values = [bench.norm(scope, atom) for atom in atoms]
        return [
            collected(bench, scope, value, lambda x: x.op.startswith("stirling"))
            for value in values
        ]

    found = zip(atoms, (bench.run(job) or []) if atoms else [], strict=False)
    return [(atom, value) for atom, value in found if _opens(atom, value)]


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
    if len(terms) < 3 or is_rational(left - right) or is_random(left - right):
        return []

    def job(scope: Scope) -> list[tuple[Expr, Expr, bool]]:
        kinds: dict[str, list[tuple[int, Expr, Ratio]]] = {}
        for side, term in terms:
            value = bench.norm(scope, term)
            special = {x for x in polys.support(value) if scope.table.trees[x].op != "name"}
            parts = list(monomials(value, special))
            if parts[1:]:
                return []
            for coefficient, kind in parts:
                kinds.setdefault(repr(kind), []).append((side, term, coefficient))
        found = []
        for group in kinds.values():
            if sum(c * (1 - 2 * side) for side, _, c in group):
                raise Stuck("the terms do not cancel kind by kind")
            plain = all(is_rational(term) for _, term, _ in group)
            if whole := plain or len(group) == 2:
                sides = [[term for own, term, _ in group if own == side] for side in (0, 1)]
            else:
                common = _common_factor([c for _, _, c in group])
                written = [(own, bench.written(scope, c / common)) for own, _, c in group]
                sides = [[term for own, term in written if own == side] for side in (0, 1)]
            a, b = map(total, sides)
            if a != b and not (whole and alike(a, b)):
                found.append((a, b, not whole))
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


def _sums_among_factors(formula: Expr) -> list[Expr]:
    if formula.op in ("neg", "*", "/"):
        return [part for arg in formula.args for part in _sums_among_factors(arg)]
    if formula.op == "^":
        return _sums_among_factors(formula.args[0])
    return [formula] * (formula.op == "+")


def _signs(bench: Bench, parts: list[Expr]) -> list[Math]:
    def job(scope: Scope) -> list[Math]:
        signs = ((x, scope.signs(bench.norm(scope, x))) for x in dict.fromkeys(parts))
        return [bench.math([x, ZERO], [RELATION[s]]) for x, s in signs if s in RELATION]

    return (bench.run(job) or []) if parts else []


def signs_of_factors(bench: Bench, value: Expr) -> list[Math]:
    """The sign of each factor that is a sum, where the kernel knows it."""
    return _signs(bench, _sums_among_factors(value)) if value.op != "+" else []


def signs_of_divisors(bench: Bench, formula: Expr) -> list[Math]:
    """The same for what the coefficients of a recurrence divide by, if those are few."""
    below = (x.args[1] for x in walk(formula) if x.op == "/" and is_rational(x.args[1]))
    names = set(bench.sequent.setting.names)
    parts = [x for divisor in below for x in _sums_among_factors(divisor) if x.free <= names]
    return _signs(bench, parts) if len(set(parts)) <= 2 else []
