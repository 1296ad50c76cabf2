"""Tell the last step of a case: why sides with nothing left to put in are equal, or in order."""

from __future__ import annotations

from collections.abc import Sequence

from urnproof.exact.formula import ZERO, Expr, call, is_random, substitute, total, walk
from urnproof.exact.processes import Urn, build
from urnproof.proofs.kernel.identity import reduce
from urnproof.proofs.kernel.rules import Identity, Telescoping
from urnproof.proofs.kernel.setting import readings
from urnproof.proofs.writeup import algebra, means
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Display, Math, Symbol, listed
from urnproof.proofs.writeup.lines import side_tex
from urnproof.proofs.writeup.neat import alike, is_rational, neat, size
from urnproof.proofs.writeup.wording import Cite, Parts, displayed, is_long, reasons, shown

_MOST_OPENED, _LARGEST_TERM = 3, 90
_SHIFTS = {
    ("Gamma", "Beta"): r"\Gamma(x + 1) = x\,\Gamma(x)",
    ("rf",): r"x^{\overline{m + 1}} = x^{\overline{m}}\,(x + m)",
    ("ff",): r"x^{\underline{m + 1}} = x^{\underline{m}}\,(x - m)",
    ("factorial", "binomial"): r"(m + 1)! = (m + 1)\,m!",
}
_STIRLING = {
    "stirling1": "the last item is a cycle by itself, or follows one of the others",
    "stirling2": "the last item is a block by itself, or joins one of the blocks",
}
_COUNTED: Parts = [
    "Count block by block: each item is in one block, and ",
    *(Symbol("Z_{i,n}"), " of the blocks have size ", Symbol("i"), ". "),
]
_SIGN_WORDS = {"<": "negative", ">": "positive", "<=": "at most 0", ">=": "at least 0"}


def telescoping(bench: Bench, step: Telescoping) -> Parts:
    j, premise = step.index, step.premise(bench.sequent)
    inside = Bench(bench.checker, premise, Identity(rewrites=bench.step.rewrites))
    term = neat(total(inside.value(c * f) or bench.public(c * f) for c, f in step.terms))
    certificate = inside.value(step.certificate) or bench.public(step.certificate)
    later = neat(substitute(certificate, {j.value: j + 1}))
    if not inside.proves(call("=", term, later - certificate)):
        term, certificate = bench.public(premise.claim.args[0]), bench.public(step.certificate)
    at, setting = side_tex(j), premise.setting
    defined = Math((Symbol(f"G({at})"), certificate), ("=",), setting, (step.certificate,))
    step_of_g = Symbol(f"G({at} + 1) - G({at})")
    inside_range = call(
        "and", call("<=", bench.here(step.low), j), call("<=", j, bench.here(step.high))
    )
    words: Parts = ["Put", *shown(defined, "."), "For ", inside_range, ","]
    if size(term) > _LARGEST_TERM:
        words += [" the terms of the sums combine to a multiple of ", step_of_g, ", "]
    else:
        words += [Display(Math((step_of_g, term), ("=",), setting, premise.claim.args[::-1]), ",")]
    return [*words, "so the sum over that range telescopes. "]


def _opened(bench: Bench, sides: Sequence[Expr]) -> tuple[Parts, list[Math]]:
    """Words on the sums, products and Stirling numbers that must be opened, and the equations."""
    found = algebra.unfoldings(bench, *sides)
    stirling = [(atom, value) for atom, value in found if atom.op in _STIRLING]
    urn = bench.process is not None and isinstance(build(bench.process).rule, Urn)
    counted = [(a, v) for a, v in found if not urn and _over_blocks(a)]
    peeled = [(a, v) for a, v in found if a.op == "sum" and "sum" in v.ops and not _over_blocks(a)]
    others = [pair for pair in found if pair not in (*stirling, *counted, *peeled)]
    words: Parts = []
    equations: list[Math] = []

    def show(pairs: list[tuple[Expr, Expr]]) -> Parts:
        own = [bench.math(pair) for pair in pairs]
        equations.extend(own)
        return displayed(own, ".")

    if stirling:
        words += ["Use the recurrence that defines the Stirling numbers, in which "]
        words += [f"{_STIRLING[stirling[0][0].op]}:", *show(stirling)]
    if counted:
        words += ["Count block by block, or size by size:", *show(counted)]
    if peeled:
        words += ["Take the end terms off the sums, so that their ranges agree. "]
    if others[_MOST_OPENED:] or any(readings(v) or is_long(v) for _, v in others):
        kinds = dict.fromkeys("product" if a.op == "prod" else "sum" for a, _ in others)
        words += [f"Write out each {' and '.join(kinds)}. "]
    elif others:
        words += ["Note that", *show(others)]
    return words, equations


def _over_blocks(fold: Expr) -> bool:
    if fold.op not in ("sum", "prod") or not fold.ops.isdisjoint(("E", "P", "Var", "Cov")):
        return False
    return any(x.op in ("Z", "N") and fold.args[1].value in x.free for x in walk(fold.args[0]))


def _cancelled(bench: Bench, left: Expr, right: Expr) -> Parts:
    found = algebra.cancellations(bench, left, right)
    words: Parts = []
    if plain := [math for math, struck in found if not struck]:
        words += ["Compare like terms:", *displayed(plain, ".")]
    if struck := [math for math, struck in found if struck]:
        if plain or struck[1:]:
            words += [f"Divide {'the other' if plain else 'like'} terms by their common factor. "]
        else:
            words += ["Divide by the common factor of the terms. "]
        words += ["What remains is"]
        words += displayed(struck, ".") if struck[1:] else shown(struck[0], ".")
    return words


def _shifts(sides: Sequence[Expr]) -> Parts:
    """The rules for those factorials that are not alike on every side."""
    nodes = [set(walk(side)) for side in sides]
    ops = {node.op for node in set.union(*nodes) - set.intersection(*nodes)}
    rules = [Symbol(tex) for kinds, tex in _SHIFTS.items() if ops.intersection(kinds)]
    return ["Use ", *listed(rules), ". "] if rules else []


def last_step(bench: Bench, left: Expr, right: Expr) -> Parts:
    """Why the last equality of a chain holds. Nothing, if it is routine."""
    words = _opened(bench, (left, right))[0] + _cancelled(bench, left, right)
    return words or _shifts((left, right))


def meeting(bench: Bench, sides: Sequence[Expr], checked: Expr, lead: Parts) -> Parts:
    """That the sides are equal. `lead` opens the last sentence, if something comes before it."""
    each = "both sides" if len(sides) == 2 else "all sides"
    words, equations = _opened(bench, sides)
    if len(sides) == 2:
        for a, b in (math.sides for math in equations):
            assert isinstance(a, Expr) and isinstance(b, Expr)
            if any(alike(a, x) and alike(b, y) for x, y in (sides, sides[::-1])):
                return [*_COUNTED] if _over_blocks(a) else [*words, "That is the claim. "]
        if cancelled := _cancelled(bench, *sides):
            return words + cancelled
    words = words or _shifts(sides)
    if not (words or lead) and all(map(is_rational, sides)):
        fractions = any("/" in side.ops for side in sides)
        lead = ["Over a common denominator, " if fractions else "Multiplied out, "]
    start = lead or (["Then "] if words else [])
    start = [*start, each] if start else [each.capitalize()]
    value = bench.value(sides[-1])
    if value is None or not bench.proves(call("=", sides[0], value)):
        return [*words, *start, " agree. "]
    if size(value) > max(map(size, sides)) + 4 and words:
        return [*words, *start, " agree. "]
    return [*words, *start, " equal", *shown(bench.math([value], checked=[checked]), ".")]


def comparison(bench: Bench, relation: Expr, cite: Cite, *, named: bool, worked: bool) -> Parts:
    """That the sides are in this order. If `named`, the text says which sides they are.

    If `worked`, their values have just been shown.
    """
    left, right = map(bench.here, relation.args)
    sign, checked = _SIGN_WORDS.get(relation.op, "not 0"), relation.args[0] - relation.args[1]
    gap = algebra.difference(bench, relation)
    bounds = [(lemma, fact) for lemma, fact in bench.facts if fact.op != "="]
    alone = Bench(bench.checker, bench.sequent)
    if gap is None or (bounds and not alone.proves(call(relation.op, gap, 0))):
        return _from_bounds(bench, relation, bounds, cite)
    values = [] if gap.free or is_random(gap) else [bench.value(x) for x in (left, right)]
    if values and all(x is not None and not x.free and not is_random(x) for x in values):
        reads = bench.math([x for x in values if x is not None], [relation.op], relation.args)
        return ["This reads", *shown(reads, ".")]
    difference = left if right == ZERO else -right if left == ZERO else left - right
    words: Parts = ["The left side is" if right == ZERO else "The left side less the right is"]
    math = bench.math([gap], checked=[checked])
    if named:
        words, math = ["We have"], bench.math([difference, gap], checked=[checked])
    if right == ZERO and not named and (worked or alike(gap, left)):
        words = [f"{'That' if worked else 'The left side'} is {sign}"]
    else:
        words += [*shown(math, ","), f"which is {sign}"]
    if not gap.free and not is_random(gap):
        return [*words, ". "]
    if signs := algebra.signs_of_factors(bench, gap):
        return [*words, " since ", *listed(signs), ". "]
    return [*words, " throughout the domain. "]


def _from_bounds(
    bench: Bench, relation: Expr, bounds: list[tuple[int | None, Expr]], cite: Cite
) -> Parts:
    """An inequality from others: the difference of its sides in terms of the slack in one."""
    left, right = map(bench.here, relation.args)
    goal = bench.math([left, right], [relation.op], relation.args)

    def suffices(fact: Expr) -> bool:
        return bool(bench.run(lambda scope: reduce(scope, relation, [fact])[0].holds))

    if enough := next((bound for bound in bounds if suffices(bound[1])), None):
        lemma, fact = enough
        a, b = map(bench.here, fact.args)
        gap, slack = neat(left - right), neat(a - b)
        found = means.recurrence(bench, gap, [slack])
        equation = found and bench.equal(gap, found)
        words: Parts = ["We have", Display(equation, ".")] if equation else []
        given = bench.math([a, b], [fact.op], fact.args)
        words += ["By ", *reasons([lemma], cite), ",", *shown(given, ".")]
        return [*words, "So", *shown(goal, ".")]
    lead: Parts = ["By ", *reasons((x for x, _ in bounds), cite), ","] if bounds else ["By signs,"]
    return [*lead, *shown(goal, ".")]
