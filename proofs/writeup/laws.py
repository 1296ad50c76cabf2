"""Tell the steps that give whole laws: the chain rule, counting and symmetry."""

from __future__ import annotations

from collections.abc import Iterator

from urnproof.exact.formula import ONE, Expr, N, call, product, substitute
from urnproof.exact.processes import Urn, build
from urnproof.proofs.kernel.blocks import between, rule_of
from urnproof.proofs.kernel.laws import counts, parts_of_law
from urnproof.proofs.kernel.moves import after
from urnproof.proofs.kernel.rules import Counting, Symmetry
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Math, Symbol
from urnproof.proofs.writeup.lines import side_tex
from urnproof.proofs.writeup.moves import COLOURS_SHOWN, Move, moves, unused
from urnproof.proofs.writeup.neat import alike, factors, neat, size
from urnproof.proofs.writeup.wording import Cite, Parts, shown

_OUTCOMES = {
    "sequence": ("sequence", "sequences"),
    "partition": ("set partition", "set partitions"),
    "sizes": ("list of sizes", "lists of sizes"),
    "shape": ("shape", "shapes"),
}


def chain_rule(bench: Bench) -> Parts:
    process, outcome, formula = parts_of_law(bench.sequent.claim)
    written, rule = bench.public(formula), rule_of(process)
    t, m, j = (unused(bench, letters, written) for letters in ("tsv", "mrh", "bcd"))
    setting = bench.sequent.setting.with_history_of(bench.process)
    later = Bench(bench.checker, Sequent(setting, formula)).binding(t, m, j)
    later, at = later.given(between(1, t, N - 1)), side_tex(t)
    words: Parts = ["Write ", Symbol(f"G_{{{at}}}"), " for the right side after ", t, " draws. "]
    first = bench.given(call("=", N, 1), call("=", call("K", 1), 1))
    start = None if isinstance(rule, Urn) else first.value(written)
    one = Symbol("G_{1}")
    if start is None:
        words += ["Then ", one, " is the probability of the first draw. "]
    else:
        math = Math((one, start), ("=",), first.sequent.setting, (formula,))
        words += ["Then ", math, ", as the first draw requires. "]
    ratio = Symbol(rf"\frac{{G_{{{at} + 1}}}}{{G_{{{at}}}}}")
    each = moves(bench.process, process, t, m, j, labelled=outcome.op == "sequence")
    for place, move in enumerate(each):
        case = later.given(*move.known)
        value = case.value(case.public(move.chance)) or case.public(move.chance)
        if isinstance(rule, Urn):  # the kernel writes the last colour as the rest of the draws
            count, weight = map(case.public, move.chance.args)
            value = min(value, neat(count / (case.value(weight) or weight)), key=size)
        changes, steps = _changes(case, written, t, move), [value]
        if changes is not None and not alike(changes, value):
            steps = [changes, value] if case.proves(call("=", changes, value)) else steps
        math = Math((ratio, *steps), ("=",) * len(steps), case.sequent.setting, (move.chance,))
        words += ["If it "] if place else ["If draw ", t + 1, " "]
        words += [*move.words, ", then", Display(math, ".")]
    if isinstance(rule, Urn) and len(rule.start) > COLOURS_SHOWN:
        words += ["The other colours are alike. "]
    return [
        *words,
        "Each ratio is the probability that the rule gives to that move. Just one series of moves"
        f" leads to each {_OUTCOMES[outcome.op][0]}, so its probability is the product of the"
        " ratios with ",
        *(one, ", which is ", Symbol("G_{n}"), ". "),
    ]


def _changes(bench: Bench, formula: Expr, t: Expr, move: Move) -> Expr | None:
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
            moved = scope.norm(after(scope, scope.tree(new), t, move.size, move.label))
            change = scope.divide(moved, old) if side > 0 else scope.divide(old, moved)
            found.append(bench.written(scope, change))
        return product(x for x in found if x != ONE)

    return bench.run(job)


def counting(bench: Bench, step: Counting, cite: Cite) -> Parts:
    fine, coarse, count = counts(parts_of_law(bench.sequent.claim)[0])[step.count]
    (one, _), (_, several) = _OUTCOMES[coarse], _OUTCOMES[fine]
    return [
        f"The number of {several} with a given {one} is",
        *shown(Math((neat(count),)), "."),
        *["By ", *cite(step.finer), " they are equally likely, so multiply the probability of one"],
        " by their number. ",
    ]


def symmetry(bench: Bench, step: Symmetry, cite: Cite) -> Parts:
    labelled = bench.process is not None and build(bench.process).labels is not None
    fine, coarse = ("sequence", "sizes") if labelled else ("set partition", "shape")
    return [
        *["By ", *cite(step.law), f", the probability of a {fine} depends only on its {coarse}, "],
        "and a permutation of the draws does not change that. ",
    ]
