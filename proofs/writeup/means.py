"""What the rule gives: the one-step expectation, the recurrence, and the chances along a path."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    ONE,
    OUTCOMES,
    Expr,
    call,
    conjuncts,
    fresh,
    indicator,
    is_conditional,
    name,
    names_in,
    product,
    rewrite,
    substitute,
    total,
)
from urnproof.exact.ratio import Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.identity import reduce
from urnproof.proofs.kernel.pieces import monomials
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.setting import Sequent, Stuck, readings, times
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Math
from urnproof.proofs.writeup.neat import neat, size

_LONGEST_PATH = 8


def moments(formula: Expr) -> Iterator[Expr]:
    """The outermost means and probabilities that no sum or limit holds."""
    if formula.op in (*MOMENTS, "under"):
        yield formula
    elif formula.op not in BINDERS:
        for arg in formula.args:
            yield from moments(arg)


def collected(bench: Bench, scope: Scope, value: Ratio, keep: Callable[[Expr], object]) -> Expr:
    """The value as coefficients times monomials in the generators to keep."""
    chosen = {x for x in polys.support(value) if keep(scope.table.trees[x])}
    if not chosen or chosen & polys.generators(value.bottom):
        return bench.written(scope, value)
    terms = [
        (part == 1, neat(bench.written(scope, coefficient) * bench.written(scope, part)))
        for coefficient, part in monomials(value, chosen)
    ]
    return neat(total(t for _, t in sorted(terms, key=lambda t: (t[1].op == "neg", t[0]))))


def arranged(bench: Bench, scope: Scope, value: Ratio) -> Expr:
    """A term for each mean, and one for each statistic unless that is much longer."""
    if any(scope.table.trees[x].op == "under" for x in polys.support(value)):
        return collected(bench, scope, value, lambda tree: tree.op == "under")
    whole, spread = bench.written(scope, value), collected(bench, scope, value, readings)
    return spread if spread.op == "+" and size(spread) <= 1.4 * size(whole) else whole


def has_condition(moment: Expr) -> bool:
    return is_conditional(moment.args[1] if moment.op == "under" else moment)


def bodies(moment: Expr) -> list[Expr]:
    """The statistics whose means make up a plain moment."""
    if moment.op == "under" or is_conditional(moment):
        return []
    f, g = moment.args[0], moment.args[-1]
    if moment.op == "P":
        return [] if f.op in OUTCOMES else [indicator(f)]
    return {"E": [f], "Var": [f, f**2], "Cov": [f, g, f * g]}[moment.op]


def one_step(bench: Bench, atoms: Sequence[Expr]) -> list[Math]:
    """The mean, given the draws before the last, of each statistic in these moments."""
    each = dict.fromkeys(body for moment in atoms for body in bodies(moment))
    return [found for body in each if (found := _one_step(bench, body))]


def _one_step(bench: Bench, body: Expr) -> Math | None:
    if not body.ops.isdisjoint(("under", *MOMENTS)) or len(when := times(body)) != 1:
        return None
    before = neat(when[0] - 1)
    history = call("sequence", before)
    event = body.op == "if" and body == indicator(body.args[0])
    mean = call("P", body.args[0], history) if event else call("E", body, history)
    old = neat(rewrite(body, lambda x: _moved(x, before)))

    def direct(scope: Scope) -> Expr:
        value, start = bench.norm(scope, mean), bench.norm(scope, old)
        if any(scope.table.trees[x].op == "under" for x in polys.support(value)):
            raise Stuck("the draw is not followed")
        return neat(old + arranged(bench, scope, value - start))

    def by_parts(scope: Scope) -> Expr:
        """Where the drift has cases, its mean lists them with their indicators."""
        value = bench.norm(scope, call("E", mean))
        return neat(rewrite(collected(bench, scope, value, lambda x: x.op == "under"), _bare))

    if not before.free:
        return None
    if not event and (found := bench.run(direct, lemmas=False)) is not None:
        return bench.math([mean, found])
    found = bench.run(by_parts, lemmas=False)
    return None if found is None else Bench(bench.checker, bench.sequent).equal(mean, found)


def _moved(node: Expr, time: Expr) -> Expr | None:
    if node.op not in ("K", "Z", "N", "X", "largest"):
        return None
    indices = (rewrite(arg, lambda x: _moved(x, time)) for arg in node.args[:-1])
    return node.with_args([*indices, time])


def _bare(node: Expr) -> Expr | None:
    return (
        {"E": node.args[0], "P": indicator(node.args[0])}[node.op]
        if node.op in ("E", "P")
        else None
    )


def recurrence(bench: Bench, side: Expr, earlier: Sequence[Expr]) -> Expr | None:
    """The side in terms of these earlier values of it, by the rule or by telescoping."""
    taken = {*bench.sequent.setting.names, *names_in(side)}
    stand_ins: dict[str, Expr] = {}
    setting = bench.sequent.setting
    for value in earlier:
        word = fresh("y", taken | stand_ins.keys()).value
        stand_ins[word], setting = value, setting.binding(word, integer=False)
    wider = Bench(bench.checker, Sequent(setting, bench.sequent.claim), bench.step)
    known = [telescoping.conclusion() for telescoping in bench.step.telescopings]
    known += [call("=", bench.kernel(value), name(word)) for word, value in stand_ins.items()]

    def job(scope: Scope) -> Expr:
        (found,) = reduce(scope, call("=", bench.kernel(side), 0), known)
        written = collected(
            wider, scope, found.rest, lambda x: x.op == "under" or x.value in stand_ins
        )
        if stand_ins and written.free.isdisjoint(stand_ins):
            raise Stuck("the side does not recur")
        return neat(substitute(written, stand_ins))

    return wider.run(job, lemmas=False) or (wider.run(job) if bench.step.rewrites else None)


def along_the_path(bench: Bench, moment: Expr) -> tuple[Expr, Expr] | None:
    """The probability of the first few draws: the product of the chance of each, and its value."""
    if moment.op != "P" or moment.args[1:]:
        return None
    event = moment.args[0]
    if event.op == "=" and event.args[0].op == "sequence" and event.args[1].op == "list":
        draws = enumerate(event.args[1].args, 1)
        event = call("and", *(call("=", call("X", t), label) for t, label in draws))
    parts = conjuncts(event)
    draws_read = [x for part in parts for x in readings(part)]
    if not all(map(readings, parts)) or any(
        x.op != "X" or x.args[0].op != "num" for x in draws_read
    ):
        return None

    def last(part: Expr) -> int:
        return max(int(x.args[0].value) for x in readings(part))

    def job(scope: Scope) -> tuple[Expr, Expr]:
        chances, so_far, before = [], list[Expr](), bench.norm(scope, ONE)
        for _, group in groupby(sorted(parts, key=last), last):
            so_far += group
            after = bench.norm(scope, call("P", call("and", *so_far)))
            chances.append(bench.written(scope, scope.divide(after, before)))
            if not (before := after):
                break
        if bench.norm(scope, moment) != before:
            raise Stuck("the event is more than these draws")
        return product(chances), bench.written(scope, before)

    steps = len(set(map(last, parts)))
    return bench.run(job, lemmas=False) if 1 < steps <= _LONGEST_PATH else None
