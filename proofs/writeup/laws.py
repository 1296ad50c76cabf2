"""Tell the steps that give whole laws: the chain rule, counting and symmetry."""

from __future__ import annotations

from collections.abc import Iterator

from urnproof.exact.formula import (
    ONE,
    Expr,
    N,
    call,
    fresh,
    num,
    product,
    substitute,
    walk,
)
from urnproof.exact.processes import Blocks, Urn, build
from urnproof.proofs.kernel.blocks import between, rule_of
from urnproof.proofs.kernel.laws import counts, parts_of_law
from urnproof.proofs.kernel.moves import after, balls, total_weight
from urnproof.proofs.kernel.rules import Counting, Symmetry
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent
from urnproof.proofs.writeup.algebra import alike
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Inline, Math, Symbol
from urnproof.proofs.writeup.identities import Cite, shown
from urnproof.proofs.writeup.limits import Parts
from urnproof.proofs.writeup.lines import side_tex
from urnproof.proofs.writeup.neat import factors, neat, unstacked

_COLOURS_SHOWN = 3
_OUTCOMES = {
    "sequence": ("sequence", "sequences"),
    "partition": ("set partition", "set partitions"),
    "sizes": ("list of sizes", "lists of sizes"),
    "shape": ("shape", "shapes"),
}
# A move in words, what is known of it, the size that it joins, its label and its probability.
Move = tuple[list[Inline], list[Expr], Expr | None, Expr, Expr]


def _moves(bench: Bench, process: Expr, outcome: str, t: Expr, m: Expr, j: Expr) -> Iterator[Move]:
    own, history, blocks = rule_of(process), rule_of(bench.process), call("K", t)
    weight = total_weight(own, t)
    if isinstance(own, Urn):
        for colour, count in enumerate(balls(own, t)[:_COLOURS_SHOWN], 1):
            yield [f"has colour {colour}"], [], None, num(colour), count / weight
        return
    assert isinstance(history, Blocks)
    room = [between(1, m, t - blocks + 1)]
    yield ["joins a block of size ", m], room, m, j, own.weight(m, t, blocks) / weight
    chance = own.weight(None, t, blocks) / weight
    if history.labels is None:
        yield ["founds a block"], [], None, blocks + 1, chance
    elif outcome == "sequence":
        words: list[Inline] = ["founds a block with a given unused label"]
        yield (
            words,
            [call("<", blocks, history.labels)],
            None,
            j,
            chance / (history.labels - blocks),
        )
    else:
        yield ["founds a block"], [call("<", blocks, history.labels)], None, j, chance


def chain_rule(bench: Bench) -> Parts:
    process, outcome, formula = parts_of_law(bench.sequent.claim)
    taken = {*bench.sequent.setting.names, *(x.value for x in walk(formula))}
    t, m, j = (fresh(word, taken) for word in "tml")
    setting = bench.sequent.setting.with_history_of(bench.process)
    later = Bench(bench.checker, Sequent(setting, formula)).binding(t, m, j)
    later = later.given(between(1, t, N - 1))
    at = side_tex(t)
    words: Parts = ["Write ", Symbol(f"G_{{{at}}}"), " for the right side after ", t, " draws. "]
    words += ["The first draw has probability ", Symbol("G_{1}")]
    first = bench.given(call("=", N, 1))
    if (start := first.value(bench.public(formula))) is not None:
        words[-1] = first.math([start], checked=[formula])
        words += [", which is ", Symbol("G_{1}")]
    words += [". "]
    ratio = Symbol(rf"\frac{{G_{{{at} + 1}}}}{{G_{{{at}}}}}")
    moves = _moves(bench, process, outcome.op, t, m, j)
    for place, (move, known, size, label, chance) in enumerate(moves):
        case = later.given(*known)
        value = case.value(case.public(chance)) or case.public(chance)
        changes = _changes(case, unstacked(bench.public(formula)), t, size, label)
        steps = [value]
        if changes is not None and not alike(changes, value):
            steps = [changes, value] if case.proves(call("=", changes, value)) else steps
        math = Math((ratio, *steps), ("=",) * len(steps), case.sequent.setting, (chance,))
        words += ["If it "] if place else ["If draw ", t + 1, " "]
        words += [*move, ", then", Display(math, ".")]
    rule = rule_of(process)
    if isinstance(rule, Urn) and len(rule.start) > _COLOURS_SHOWN:
        words += ["The other colours are alike. "]
    return [
        *words,
        "Each ratio is the probability that the rule gives to that move. Just one history leads"
        f" to each {_OUTCOMES[outcome.op][0]}, so the product of these ratios is its probability. ",
    ]


def _changes(bench: Bench, formula: Expr, t: Expr, size: Expr | None, label: Expr) -> Expr | None:
    """The product of what a move multiplies each factor of the formula by."""

    def powers(part: Expr, side: int) -> Iterator[tuple[Expr, int]]:
        for factor in factors(part):
            if factor.op == "/":
                yield from powers(factor.args[0], side)
                yield from powers(factor.args[1], -side)
            else:
                yield factor, side

    def job(scope: Scope) -> Expr:
        found = []
        for factor, side in powers(formula, 1):
            new, old = (bench.norm(scope, substitute(factor, {"n": x})) for x in (t + 1, t))
            moved = scope.norm(after(scope, scope.tree(new), t, size, label))
            found.append(bench.written(scope, (moved / old) ** side) if old else ONE)
        return product(x for x in found if x != ONE)

    return bench.run(job)


def counting(bench: Bench, step: Counting, cite: Cite) -> Parts:
    fine, coarse, count = counts(parts_of_law(bench.sequent.claim)[0])[step.count]
    (one, _), (_, several) = _OUTCOMES[coarse], _OUTCOMES[fine]
    return [
        f"The number of {several} with a given {one} is",
        *shown(Math((neat(count),)), "."),
        *["By ", *cite(step.finer), f", their probability depends on the {one} alone. "],
        "Multiply it by their number. ",
    ]


def symmetry(bench: Bench, step: Symmetry, cite: Cite) -> Parts:
    labelled = bench.process is not None and build(bench.process).labels is not None
    fine, coarse = ("sequence", "sizes") if labelled else ("set partition", "shape")
    return [
        *["By ", *cite(step.law), f", the probability of a {fine} depends only on its {coarse}, "],
        "and a permutation of the draws does not change that. ",
    ]
