"""Which name to do induction on, and the measure that then falls."""

from __future__ import annotations

from urnproof.exact.formula import (
    STATISTICS,
    Expr,
    time_of,
    walk,
)
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import (
    BLOCK_FOLDS,
    Sequent,
    Stuck,
    readings,
)
from urnproof.proofs.kernel.signs import NONNEGATIVE


def induction_variables(sequent: Sequent) -> list[str]:
    """Times first, then upper limits and Stirling rows, then whatever else a function takes."""
    ranks: dict[str, int] = {}
    for node in walk(sequent.claim):
        places = []
        if node.op in STATISTICS + BLOCK_FOLDS:
            places = [(0, time_of(node))]
        elif node.op in ("sum", "prod", "stirling1", "stirling2", "harmonic"):
            places = [(1, node.args[3 if node.op in ("sum", "prod") else 0])]
        elif node.op in ("rf", "ff", "binomial", "^"):
            places = [(2, node.args[1])]
        elif node.op in ("Gamma", "factorial", "Beta", "digamma"):
            places = [(3, arg) for arg in node.args]
        for rank, place in places:
            for word in place.free & sequent.claim.free & sequent.setting.integers:
                ranks[word] = min(rank, ranks.get(word, rank))
    ordered = sorted(ranks, key=lambda word: (ranks[word], word != "n", word))
    return ([word for word in ordered if ranks[word] == 0] or ordered)[:2]


def measure_of(scope: Scope, variable: Expr) -> Expr:
    """The variable less a lower bound on it."""
    value = scope.norm(variable)
    if polys.lone(value) is None or scope.tree(value) != variable:
        raise Stuck(f"{variable} is fixed")
    if scope.signs(value) <= NONNEGATIVE:
        return variable
    for bound in (bound.poly for bound in scope.facts.bounds):
        line = polys.linear(Ratio(bound), min(polys.support(value)))
        if (
            line
            and line[1] == 1
            and scope.is_integer(line[0])
            and not readings(scope.tree(line[0]))
        ):
            return scope.tree(Ratio(bound))
    raise Stuck(f"{variable} has no lower bound")
