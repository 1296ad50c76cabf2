"""Limits and series: the partial sums or the ratio of terms, and the leading term of each part."""

from __future__ import annotations

from collections.abc import Iterator
from string import Template

from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    ONE,
    OO,
    Expr,
    call,
    product,
    substitute,
    walk,
)
from urnproof.proofs.kernel.limits import Diverges, leading
from urnproof.proofs.kernel.scope import Scope
from urnproof.proofs.kernel.series import series
from urnproof.proofs.kernel.setting import Sequent
from urnproof.proofs.writeup.algebra import inserted
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Math, Symbol, listed
from urnproof.proofs.writeup.moves import unused
from urnproof.proofs.writeup.neat import additive_terms, alike, factors, is_rational, neat, size
from urnproof.proofs.writeup.wording import Cite, Parts, displayed, reasons, shown

_GAMMAS = frozenset({"Gamma", "factorial", "rf", "ff", "binomial", "Beta"})
_MOST_PARTS, _LARGEST_BODY = 4, 120
_LATE = 4  # a bound from which on the kernel has few cases to tell apart
_SERIES = {"exp": "an exponential", "^": "a binomial", "log": "a logarithmic"}
_GAUSS = Template(
    r"\sum_{r=0}^{\infty} \frac{$a^{\overline{r}}\,$b^{\overline{r}}}{$c^{\overline{r}}\,r!}"
    r" = \frac{\Gamma($c)\,\Gamma($c - $a - $b)}{\Gamma($c - $a)\,\Gamma($c - $b)}"
)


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


def why(bench: Bench, limit: Expr, value: Expr | None, cite: Cite) -> Parts:
    """Sentences that lead up to the value of a limit, a series or an infinite product."""
    body, x, *ends = limit.args
    if x.value in bench.sequent.setting.names:
        other = unused(bench, "jlr", limit)
        body, x = substitute(body, {x.value: other}), other
    finite = value is not None and "oo" not in value.ops
    if limit.op == "lim":
        closed, sources = inserted(bench, limit.with_args((body, x, *ends)))
        equation = bench.equal(limit, closed) if sources and finite else None
        words: Parts = ["By ", *reasons(sources, cite), ","] if sources else []
        words += (
            [Display(equation, ".")]
            if equation
            else [" the means have closed forms. "] * bool(sources)
        )
        if ends[0] != OO:
            return words + _near(bench, closed.args[0], x, ends[0])
        return words + _asymptotics(bench, closed.args[0], x, limit.value, finite)
    last = unused(bench, "msr", limit)
    partial = call(limit.op, body, x, ends[0], last)
    late = bench.binding(last).given(call(">=", last, neat(ends[0] + _LATE)))
    found = late.value(partial)
    if found is not None and limit.op not in found.ops:
        words = (
            ["By ", *reasons(bench.step.rewrites, cite), ", for"]
            if bench.step.rewrites
            else ["For"]
        )
        words += [" large ", last, ",", Display(late.math([partial, found]), ".")]
        return words + _asymptotics(bench, found, last, True, finite)
    if limit.op == "sum" and finite:
        return _series(bench, limit, body, x)
    term = _leading(bench, body, x, True) if limit.op == "sum" else None
    if term is None or term.signs != ("~",):
        return []
    return ["As ", _tends(x, OO), ",", Display(term, ","), "and such terms have no finite sum. "]


def _series(bench: Bench, whole: Expr, term: Expr, j: Expr) -> Parts:
    low = whole.args[2]
    known = bench.run(lambda scope: series(scope, bench.kernel(term), j, low))
    if known is None:
        return []
    ratio = neat(substitute(term, {j.value: j + 1})) / term
    words: Parts = []
    for start in (low, neat(low + _LATE)):
        tail = bench.binding(j).given(call(">=", j, start))
        if (value := tail.value(ratio)) is not None:
            words = ["The ratio of term ", j + 1, " to term ", j, " is"]
            words += shown(tail.math([value], checked=[ratio]), ".")
            break
    main = known.args[0] if known.op == "+" else known
    above, below = map(factors, main.args if main.op == "/" else (main, ONE))
    if (kind := _SERIES.get(above[-1].op)) is not None:
        words += [f"So this is {kind} series, and"]
    elif [x.op for x in (*above[-2:], *below)] == ["Gamma"] * 4:
        c, gap = (gamma.args[0] for gamma in above[-2:])
        values = [*(c - gamma.args[0] for gamma in below), c]
        free = (x for x in ("abc", "ABC", "xyz") if set(x).isdisjoint(bench.sequent.setting.names))
        letters = dict(zip("abc", next(free, "uvw"), strict=True))
        named = [
            Math((Symbol(w), neat(x)), ("=",))
            for w, x in zip(letters.values(), values, strict=True)
        ]
        converges = Math(
            (Symbol("{c} - {a} - {b}".format(**letters)), neat(gap), Symbol("0")), ("=", ">")
        )
        words += ["So Gauss's theorem,", Display(Math((Symbol(_GAUSS.substitute(letters)),)), ",")]
        words += ["applies with ", *listed(named), ", where ", converges, ". It gives"]
    else:
        words += ["So this is a classical series, and"]
    equation = bench.equal(whole, bench.public(known))
    return [*words, Display(equation, ".")] if equation else [*words, " its sum is known. "]


def _tends(x: Expr, target: Expr) -> Math:
    return Math((x, target), ("->",))


def _beside(bench: Bench, x: Expr, whole: bool, condition: Expr) -> Bench:
    setting = bench.sequent.setting.binding(x.value, integer=whole).given(condition)
    return Bench(bench.checker, Sequent(setting, bench.sequent.claim), bench.step)


def _asymptotics(bench: Bench, body: Expr, x: Expr, whole: bool, finite: bool) -> Parts:
    words: Parts = []
    if _is_sum(body):
        late = _beside(bench, x, whole, call(">=", x, _LATE))
        value = late.value(body)
        if value is not None and len(additive_terms(value)) < len(additive_terms(body)):
            words = ["For large ", x, " this is", *shown(late.math([value], checked=[body]), ".")]
            body = value
    parts = [part for part in _parts(body, x) if part != x]
    found = [_leading(bench, part, x, whole) for part in parts[:_MOST_PARTS]]
    leads = [math for math in found if math is not None]
    # Terms that grow must cancel if the limit is finite, and then their leads say too little.
    cancel = finite and _is_sum(body) and any(_grows(bench, m, x, whole) for m in leads)
    if cancel or len(leads) < len(parts):
        return [*words, "Expand each part for large ", x, ", and keep the leading terms. "]
    leads = [m for m in leads if not alike(*(side for side in m.sides if isinstance(side, Expr)))]
    if not leads:
        return words
    words += ["As ", _tends(x, OO), ", by Stirling's formula," if _has_gamma(body, x) else ","]
    return words + displayed(leads, ".")


def _is_sum(body: Expr) -> bool:
    return len(additive_terms(body)) > 1 and not is_rational(body)


def _grows(bench: Bench, lead: Math, x: Expr, whole: bool) -> bool:
    scale = lead.sides[1]
    assert isinstance(scale, Expr)
    if x.value not in scale.free:
        return False
    found = limit_of(bench, Expr("lim", (scale, x, OO), whole))
    return found is None or "oo" in found.ops


def _has_gamma(body: Expr, x: Expr) -> bool:
    """Whether a factorial has a number of factors that grows with x."""
    counts = (n.args if n.op == "Beta" else n.args[-1:] for n in walk(body) if n.op in _GAMMAS)
    return any(x.value in count.free for some in counts for count in some)


def _near(bench: Bench, body: Expr, x: Expr, target: Expr) -> Parts:
    """At a finite point, the body with what vanishes there cancelled."""
    above = call(">", x, target)
    beside = _beside(bench, x, False, above)
    value = beside.value(body)
    words: Parts = []
    if value is not None and not alike(value, body) and size(value) < _LARGEST_BODY:
        words = ["For ", above, ",", Display(beside.math([body, value]), ".")]
    return [*words, "Keep the leading terms as ", _tends(x, target), ". "]


def _parts(body: Expr, x: Expr) -> list[Expr]:
    """The pieces whose leading terms give the body's: its terms, or else its kinds of factor."""
    if _is_sum(body):
        terms = (t.args[0] if t.op == "neg" else t for t in additive_terms(body))
        return [term for term in terms if x.value in term.free]
    lines = body.args if body.op == "/" else (body, ONE)
    moving = [[f for f in factors(line) if x.value in f.free] for line in lines]
    if is_rational(body):
        return [product(line) for line in moving if line]
    special = [[f for f in line if not f.ops.isdisjoint(_GAMMAS)] for line in moving]
    others = [[f for f in line if f.ops.isdisjoint(_GAMMAS)] for line in moving]
    if sum(map(len, others)) < _MOST_PARTS:
        rest = others[0] + others[1]
    else:
        rest = [neat(product(others[0]) / product(others[1]))]
    return [neat(product(special[0]) / product(special[1]))] * any(special) + rest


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
    if found is None:  # its coefficient may vanish, and still it may have a limit
        limit = Expr("lim", (part, x, OO), whole)
        value = limit_of(bench, limit)
        return None if value is None or "oo" in value.ops else bench.math([limit, value])
    return Math((part, found), ("~",), bench.sequent.setting.binding(x.value, integer=whole))
