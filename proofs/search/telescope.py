"""Linear relations among sums over one range, each with its telescoping certificate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from urnproof.exact.formula import ONE, Expr, name, product, substitute, total, walk
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent, Setting, Stuck, Work
from urnproof.proofs.search.generic import generically
from urnproof.proofs.search.gosper import Kind, certificates

MARGINS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2))  # terms left out where a certificate has poles
_MAX_MOMENT = 4
_ROOM = 3  # how far inside its range the index is taken to be


@dataclass(frozen=True)
class Relation:
    multipliers: tuple[Expr, ...]
    certificate: Expr


def by_kind(scope: Scope, value: Ratio, index: Expr) -> dict[Expr, Ratio]:
    """The value as a sum of terms, each times a rational function of the index."""
    trees = scope.table.trees
    varying = {x for x in scope.depending(value, index) if trees[x] != index}
    below = constant(1)
    for factor, exponent in polys.factors(value.bottom)[1]:
        below *= Ratio(factor) ** (exponent * bool(polys.generators(factor) & varying))
    return {
        scope.tree(Ratio(polys.monomial(powers)) / below): Ratio(coefficient, value.bottom) * below
        for powers, coefficient in polys.by_monomial(value.top, varying).items()
    }


def term_ratio(setting: Setting, work: Work, term: Expr, index: Expr) -> Expr | None:
    """t(index + 1)/t(index), if that is a rational function of the index."""

    def job(scope: Scope) -> Expr | None:
        ratio = scope.norm(substitute(term, {index.value: index + 1})) / scope.norm(term)
        rational = all(scope.table.trees[x] == index for x in scope.depending(ratio, index))
        return scope.tree(ratio) if rational else None

    return generically(setting, work, job)[0] if "under" not in term.ops else None


def _lag(scope: Scope, term: Expr, index: Expr) -> int | None:
    """The c in index + c of a Stirling number, a mean or a power, by which terms are aligned."""
    for node in walk(term):
        if node.op in ("stirling1", "stirling2", "Z", "=") and index.value in node.free:
            argument = next(arg for arg in node.args if index.value in arg.free)
            if argument.ops <= {"+", "neg", "num", "name"}:
                return polys.offset(scope.norm(argument))
        if node.op == "^" and node.args[1].free and index.value in node.args[0].free:
            line = polys.linear(scope.norm(node.args[0]), min(polys.support(scope.norm(index))))
            return polys.offset(line[0] / line[1]) if line else None
    return None


def relations(
    setting: Setting,
    work: Work,
    summands: Sequence[Expr],
    index: Expr,
    limits: tuple[Expr, Expr],
    rules: Sequence[Sequent] = (),
) -> list[Relation]:
    """Each combination of the summands that is G(index + 1) - G(index), with its G."""
    inside = setting.binding(index.value).given(
        between(limits[0] + _ROOM, index, limits[1] - _ROOM)
    )

    def aligned(scope: Scope) -> list[tuple[Expr, Expr]]:
        """Each summand with its terms moved back to one lag, and the G that this leaves."""
        split = [by_kind(scope, scope.norm(summand), index) for summand in summands]
        lags = {term: _lag(scope, term, index) for kinds in split for term in kinds}
        least = min((lag for lag in lags.values() if lag is not None), default=0)
        found = []
        for kinds in split:
            moved, left = [], []
            for term, multiple in kinds.items():
                whole, lag = scope.tree(multiple) * term, lags[term]
                back = [
                    substitute(whole, {index.value: index - k})
                    for k in range(1, 1 + (0 if lag is None else lag - least))
                ]
                moved.append(back[-1] if back else whole)
                left += back
            found.append((total(moved), total(left)))
        return found

    parts = generically(inside, work, aligned, rules)[0]

    def solved(scope: Scope) -> list[Relation]:
        if scope.empty:
            raise Stuck("the range is too short to telescope")
        split = [by_kind(scope, scope.norm(moved), index) for moved, _ in parts]
        terms = list(dict.fromkeys(term for kinds in split for term in kinds))
        kinds = []
        for term in terms:
            ratio = term_ratio(scope.setting, work, term, index)
            multiples = [own.get(term, constant(0)) for own in split]
            kinds.append(Kind(None if ratio is None else scope.norm(ratio), multiples))
        kinds = kinds or [Kind(None, [constant(0)] * len(summands))]
        found = []
        for c, rs in certificates(kinds, min(polys.support(scope.norm(index))), work):
            scale = constant(1)
            for entry in c:
                scale *= Ratio((entry * scale).bottom)
            multipliers = tuple(scope.tree(entry * scale) for entry in c)
            pieces = [
                scope.tree(r * scale * scope.norm(t)) for r, t in zip(rs, terms, strict=False) if r
            ]
            pieces += [
                product([m, left])
                for m, (_, left) in zip(multipliers, parts, strict=True)
                if left != total([])
            ]
            found.append(Relation(multipliers, total(pieces)))
        return found

    return generically(inside, work, solved, rules)[0]


def lower_moments(summand: Expr, index: Expr) -> list[Expr]:
    """For a polynomial of degree d times t(j), the j^c t(j) with c < d, to which it may reduce."""
    top, *bottom = summand.args if summand.op == "/" else (summand,)
    degree, rest = 0, []
    for factor in top.args if top.op == "*" else [top]:
        base, power = factor.args if factor.op == "^" else (factor, ONE)
        plain = base.ops <= {"+", "*", "^", "neg", "num", "name"} and power.op == "num"
        if plain and index.value in base.free:
            powers = (x.args[1].value for x in walk(base) if x.op == "^" and x.args[1].op == "num")
            degree += int(power.value * max(powers, default=1))
        else:
            rest.append(factor)
    tops = [product([*[index] * c, *rest]) for c in range(degree if degree <= _MAX_MOMENT else 0)]
    return [top / bottom[0] if bottom else top for top in tops]


def common_index(sums: Sequence[Expr], taken: Sequence[str]) -> tuple[Expr, list[Expr]]:
    """One new name for the index of all these sums, and their summands in it."""
    words = ("j", "l", "k", "i", "t", *(f"j_{count}" for count in range(1, len(taken) + 2)))
    index = name(next(word for word in words if word not in taken))
    return index, [substitute(s.args[0], {s.args[1].value: index}) for s in sums]
