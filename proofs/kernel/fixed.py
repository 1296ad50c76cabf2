"""A mean at a small fixed time, as the sum over all states of probability times value."""

from __future__ import annotations

from urnproof.exact.formula import ONE, Expr, call, indicator, num, rewrite, total, walk
from urnproof.exact.processes import Blocks, Urn
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel.blocks import rule_of, symmetric
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, rule
from urnproof.proofs.kernel.setting import BLOCK_FOLDS, Stuck, readings

Sizes = tuple[int, ...]
MAX_TIME, _MAX_SYMBOLIC_TIME, _MAX_STATES = 30, 12, 3000


def tabulated(scope: Scope, process: Expr, body: Expr, n: int) -> Ratio | None:
    """The mean of a body that reads only the sizes at time n, or None if it reads more."""
    own = rule_of(process)
    unordered = isinstance(own, Blocks) and symmetric(body, own.labels)
    if n > (_MAX_SYMBOLIC_TIME if process.free else MAX_TIME):
        return None
    if not body.ops.isdisjoint(("X", "sequence", "partition", *BLOCK_FOLDS)):
        return None
    if any(x.op == "under" and readings(x) for x in walk(body)):
        return None
    if isinstance(own, Blocks) and own.labels is not None and not unordered:
        return None
    law = {(0,) * len(own.start) if isinstance(own, Urn) else (): constant(1)}
    for t in range(n):
        following: dict[Sizes, Ratio] = {}
        for sizes, chance in law.items():
            moves = [(after, scope.norm(weight)) for after, weight in _moves(own, sizes, t)]
            share = scope.divide(chance, sum((weight for _, weight in moves), constant(0)))
            for after, weight in moves:
                key = tuple(sorted(after, reverse=True)) if unordered else after
                following[key] = following.get(key, 0) + share * weight
        law = {sizes: chance for sizes, chance in following.items() if chance}
        scope.work.spend(sum(1 + (len(p.top) + len(p.bottom)) // 2 for p in law.values()))
        if len(law) > _MAX_STATES:
            raise Stuck(f"there are too many states at n = {n}")
    values = (chance * scope.norm(_at(body, own, sizes)) for sizes, chance in law.items())
    return sum(values, constant(0))


@rule("whole")
def _whole(scope: Scope, formula: Expr) -> Ratio:
    """1, if its argument is an integer, as an index must be."""
    scope.integer(formula.args[0])
    return constant(1)


def _moves(own: Blocks | Urn, sizes: Sizes, t: int) -> list[tuple[Sizes, Expr]]:
    grown = [(*sizes[:j], size + 1, *sizes[j + 1 :]) for j, size in enumerate(sizes)]
    if isinstance(own, Urn):
        return [(after, own.balls(c, list(map(num, sizes)))) for c, after in enumerate(grown)]
    state = num(t), num(len(sizes))
    joins = [(after, own.weight(num(m), *state)) for after, m in zip(grown, sizes, strict=True)]
    return [*joins, ((*sizes, 1), own.weight(None, *state) if t else ONE)]


def _at(body: Expr, own: Blocks | Urn, sizes: Sizes) -> Expr:
    shape = sorted(filter(None, sizes), reverse=True)
    fixed = {"K": num(len(shape)), "largest": num(max(shape, default=0))}
    fixed |= {"shape": call("list", *shape), "sizes": call("list", *sizes)}

    def value(node: Expr) -> Expr | None:
        if node.op not in ("Z", "N"):
            return node if node.op == "under" else fixed.get(node.op)
        index = rewrite(node.args[0], value)
        if node.op == "N":
            terms = [indicator(call("=", index, j)) * size for j, size in enumerate(sizes, 1)]
        else:
            terms = [indicator(call("=", index, size)) for size in sizes]
            if isinstance(own, Blocks) and own.labels is not None:
                terms.append(indicator(call("=", index, 0)) * (own.labels - len(sizes)))
        return total(terms) * call("whole", index)

    return rewrite(body, value)
