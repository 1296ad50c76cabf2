"""Limits and series: the partial sums or the ratio of terms, and the leading term of each part."""

from __future__ import annotations

from collections.abc import Iterator

from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    ONE,
    OO,
    Expr,
    call,
    fresh,
    product,
    substitute,
    walk,
)
from urnproof.proofs.kernel.limits import Diverges, leading
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.series import series
from urnproof.proofs.kernel.setting import Sequent
from urnproof.proofs.writeup.algebra import alike, inserted
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Inline, Math
from urnproof.proofs.writeup.neat import additive_terms, factors, is_rational, neat

Parts = list[Inline | Display]
_GAMMAS = frozenset({"Gamma", "factorial", "rf", "ff", "binomial", "Beta"})
_MOST_PARTS = 5


def infinite(formula: Expr) -> Iterator[Expr]:
    """The outermost limits, and sums and products without end."""
    if formula.op == "lim" or (formula.op in BINDERS and formula.args[-1] == OO):
        yield formula
    elif formula.op not in (*BINDERS, *MOMENTS):
        for arg in formula.args:
            yield from infinite(arg)


def limit_of(bench: Bench, limit: Expr) -> Expr | None:
    def job(scope: Scope) -> Expr:
        try:
            return bench.written(scope, bench.norm(scope, limit))
        except Diverges as diverges:
            return OO if diverges.sign > 0 else -OO

    return bench.run(job)


def why(bench: Bench, limit: Expr, lemmas: list[Inline]) -> Parts:
    """Sentences that lead up to the limit's value. `lemmas` names the closed forms in use."""
    if limit.op == "lim":
        closed = inserted(bench, limit)
        shown = bench.equal(limit, closed) if closed != limit else None
        words: Parts = ["By ", *lemmas, ",", Display(shown, ".")] if shown else []
        return words + _asymptotics(bench, closed if shown else limit)
    last = fresh("m", {*bench.sequent.setting.names, *(x.value for x in walk(limit))})
    partial = Expr("lim", (limit.with_args((*limit.args[:3], last)), last, OO), True)
    closed = inserted(bench, partial)
    if closed != partial and (shown := bench.equal(limit, closed)):
        words = ["The partial sums are known from ", *lemmas, ", so", Display(shown, ".")]
        return words + _asymptotics(bench, closed)
    return _series(bench, limit) if limit.op == "sum" else _asymptotics(bench, partial)


def _free(bench: Bench, bound: Expr, body: Expr) -> tuple[Expr, Expr]:
    """The bound name, or another if the case has one like it, and the body in that."""
    if bound.value not in bench.sequent.setting.names:
        return bound, body
    other = fresh(bound.value, {*bench.sequent.setting.names, *body.free})
    return other, substitute(body, {bound.value: other})


def _series(bench: Bench, whole: Expr) -> Parts:
    j, term = _free(bench, whole.args[1], whole.args[0])
    low = whole.args[2]
    known = bench.run(lambda scope: series(scope, bench.kernel(term), j, low))
    if known is None:
        found = _leading(bench, term, j, True)
        if found is None:
            return []
        words: Parts = ["As ", _tends(j, OO), ", the term is", Display(found, ",")]
        return [*words, "and the sum behaves as the integral of that. "]
    ratio = neat(substitute(term, {j.value: j + 1})) / term
    tail = bench.binding(j).given(call(">=", j, low))
    value = tail.value(ratio)
    if value is None:
        tail = tail.given(call(">=", j, neat(low + 2)))
        value = tail.value(ratio)
    main = factors(known.args[0] if known.op == "+" else known)[-1]
    kind = {"exp": "the exponential series", "^": "the binomial series"}.get(
        main.op, "Gauss's hypergeometric series at 1"
    )
    words = []
    if value is not None:
        words += ["Neighbouring terms have the ratio", Display(tail.math([ratio, value]), ".")]
    words += ["So" if words else "Term by term,", f" the sum is a multiple of {kind}"]
    shown = bench.equal(whole, bench.public(known))
    return [*words, ", which gives", Display(shown, ".")] if shown else [*words, ". "]


def _tends(x: Expr, target: Expr) -> Math:
    return Math((x, target), (r"\to",))


def _asymptotics(bench: Bench, limit: Expr) -> Parts:
    x, body = _free(bench, limit.args[1], limit.args[0])
    target = limit.args[2]
    if target != OO:
        return _near(bench, body, x, target)
    parts = [part for part in _parts(body, x) if part != x]
    found = [shown for part in parts if (shown := _leading(bench, part, x, limit.value))]
    if not found or len(found) < len(parts) or len(found) > _MOST_PARTS:
        return ["Compare the leading terms as ", _tends(x, OO), ". "]
    words: Parts = ["As ", _tends(x, OO)]
    if any(not part.ops.isdisjoint(_GAMMAS) for part in parts):
        words += [", by Stirling's formula"]
    shown = [m for m in found if not alike(*(x for x in m.sides if isinstance(x, Expr)))]
    if not shown:
        return []
    return [*words, ",", *(Display(m, "." if m is shown[-1] else ",") for m in shown)]


def _near(bench: Bench, body: Expr, x: Expr, target: Expr) -> Parts:
    """At a finite point, the body with what vanishes there cancelled."""
    setting = bench.sequent.setting.binding(x.value, integer=False).given(call(">", x, target))
    beside = Bench(bench.checker, Sequent(setting, body), bench.step)
    value = beside.value(body)
    words: Parts = []
    if value is not None and not alike(value, body):
        words = ["For ", call(">", x, target), ",", Display(beside.math([body, value]), ".")]
    return [*words, "Compare the leading terms as ", _tends(x, target), ". "]


def _parts(body: Expr, x: Expr) -> list[Expr]:
    """The pieces whose leading terms give the body's: its terms or else its kinds of factor."""
    terms = [t.args[0] if t.op == "neg" else t for t in additive_terms(body)]
    if terms[1:] and not is_rational(body):
        return [term for term in terms if x.value in term.free]
    lines = body.args if body.op == "/" else (body, ONE)
    moving = [[f for f in factors(line) if x.value in f.free] for line in lines]
    if is_rational(body):
        return [product(line) for line in moving if line]
    special = [[f for f in line if not f.ops.isdisjoint(_GAMMAS)] for line in moving]
    others = [f for line in moving for f in line if f.ops.isdisjoint(_GAMMAS)]
    return [neat(product(special[0]) / product(special[1]))] * any(special) + others


def _leading(bench: Bench, part: Expr, x: Expr, whole: bool) -> Math | None:
    def job(scope: Scope) -> Expr | None:
        lead = leading(scope, bench.kernel(part), x, whole)
        if 0 in scope.signs(lead.coefficient):
            return None
        d, r, e, logs = (bench.written(scope, rate) for rate in lead.growth)
        rate = r.args[0] ** x if r.op == "log" else call("exp", r * x)
        scale = x ** (d * x + e) * rate * call("log", x) ** logs
        return neat(bench.written(scope, lead.coefficient) * scale)

    found = bench.run(job)
    if found is None:
        return None
    setting = bench.sequent.setting.binding(x.value, integer=whole)
    return Bench(bench.checker, Sequent(setting, part)).math([part, found], ["~"])
