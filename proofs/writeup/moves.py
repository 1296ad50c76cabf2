"""The moves that one draw can make: their probabilities, and what each does to a statistic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from urnproof.exact.formula import Expr, call, fresh, name, num, walk
from urnproof.exact.processes import Blocks, Urn
from urnproof.proofs.kernel.blocks import between, rule_of
from urnproof.proofs.kernel.moves import after, balls, total_weight
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Inline, Math, listed
from urnproof.proofs.writeup.neat import neat
from urnproof.proofs.writeup.wording import Parts, shown

COLOURS_SHOWN = 3


@dataclass(frozen=True)
class Move:
    words: tuple[Inline, ...]
    known: tuple[Expr, ...]  # what holds if it can be made
    size: Expr | None  # of the block that it joins
    label: Expr
    chance: Expr


def unused(bench: Bench, letters: str, *formulas: Expr) -> Expr:
    """The first of these letters that neither the case nor the formulas use."""
    taken = {*bench.sequent.setting.names, *(x.value for f in formulas for x in walk(f))}
    return next((name(x) for x in letters if x not in taken), fresh(letters[0], taken))


def moves(
    history: Expr | None, process: Expr, t: Expr, m: Expr, label: Expr, *, labelled: bool
) -> Iterator[Move]:
    """The moves of draw t + 1. If `labelled`, each unused label is a move of its own."""
    own, drawn, blocks = rule_of(process), rule_of(history), call("K", t)
    weight = total_weight(own, t)
    if isinstance(own, Urn):
        for colour, count in enumerate(balls(own, t)[:COLOURS_SHOWN], 1):
            yield Move((f"has colour {colour}",), (), None, num(colour), count / weight)
        return
    assert isinstance(drawn, Blocks)
    room = (between(1, m, t - blocks + 1),)
    yield Move(
        ("joins a given block of size ", m), room, m, label, own.weight(m, t, blocks) / weight
    )
    chance = own.weight(None, t, blocks) / weight
    if drawn.labels is None:
        yield Move(("founds a block",), (), None, blocks + 1, chance)
        return
    left = (call("<", blocks, drawn.labels),)
    if labelled:
        words = ("founds a block with a given unused label",)
        yield Move(words, left, None, label, chance / (drawn.labels - blocks))
    else:
        yield Move(("founds a block",), left, None, label, chance)


def effects(bench: Bench, bodies: Iterable[Expr], t: Expr) -> Parts:
    """A sentence for each move of draw t + 1, if the statistics at that time are plain counts."""
    process, now = bench.process, neat(t + 1)
    read = (x for body in bodies for x in walk(body) if x.op in ("K", "Z", "N", "X"))
    counts = list(dict.fromkeys(x for x in read if x.args[-1] == now))
    if process is None or not counts:
        return []
    urn = isinstance(rule_of(process), Urn)
    if not all(x.op in (("N",) if urn else ("K", "Z")) for x in counts) or counts[3:]:
        return []
    m, label = unused(bench, "msr", *counts), unused(bench, "lbc", *counts)
    if urn and not all(x.args[0].op == "num" and x.args[0].value <= COLOURS_SHOWN for x in counts):
        return []
    words: Parts = []
    for move in moves(process, process, t, m, label, labelled=False):
        if urn and all(count.args[0] != move.label for count in counts):
            continue
        case = bench.binding(m, label).given(*move.known)
        chance = case.value(case.public(move.chance), lemmas=False)

        def job(scope: Scope, move: Move = move) -> list[Expr]:
            return [after(scope, x, t, move.size, move.label) for x in counts]

        values = case.run(job, lemmas=False)
        if chance is None or values is None:
            return []
        changes = [
            Math((count, case.decided(bench.public(value))), ("=",))
            for count, value in zip(counts, values, strict=True)
            if not urn or count.args[0] == move.label
        ]
        words += ["It "] if words else ["Draw ", now, " "]
        words += [*move.words, " with probability ", case.math([chance], checked=[move.chance])]
        words += [", and then", *shown(changes[0], ".")] if len(changes) == 1 else []
        words += [", and then ", *listed(changes), ". "] if changes[1:] else []
    return words
