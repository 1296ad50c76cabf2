"""The slips that people make in a formula, undone: every small edit of a tree, likeliest first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from urnproof.exact.formula import (
    BINDERS,
    FUNCTIONS,
    MOMENTS,
    ONE,
    OO,
    OUTCOMES,
    STATISTICS,
    ZERO,
    Expr,
    N,
    call,
    name,
    num,
    product,
    rewrite,
    substitute,
    total,
    walk,
)
from urnproof.exact.sorts import NUMBER, sort

_CONFUSED = {
    "rf": ("ff", "^"),
    "ff": ("rf", "binomial", "^"),
    "binomial": ("ff",),
    "^": ("rf", "ff"),
    "stirling1": ("stirling2",),
    "stirling2": ("stirling1",),
    "Gamma": ("factorial",),
    "factorial": ("Gamma",),
    "sum": ("prod",),
    "prod": ("sum",),
    "min": ("max",),
    "max": ("min",),
    "<": ("<=",),
    "<=": ("<",),
    ">": (">=",),
    ">=": (">",),
}
_ARITHMETIC = ("+", "*", "/", "neg")
_LONGEST_QUOTE = 30  # characters of what an edit replaces, if less of it will do
_LONGEST_PART = 7  # nodes of a part of the formula that may be missing elsewhere in it


@dataclass(frozen=True)
class Site:
    """A subtree, and what may be written there."""

    node: Expr
    above: tuple[tuple[Expr, int], ...]  # each ancestor, and which argument leads here
    counts: tuple[Expr, ...]  # the integer names and statistics in scope
    reals: tuple[Expr, ...]
    asked: bool = False  # it is inside P or E, and so part of the question

    @property
    def parent(self) -> str:
        return self.above[-1][0].op if self.above else ""

    @property
    def is_factor(self) -> bool:
        return self.node.op not in ("*", "/", "neg") and not self.asked and self.node != ONE

    @property
    def is_term(self) -> bool:
        """The whole formula, a term of a sum, or the body of one."""
        body = self.parent in BINDERS and self.above[-1][1] == 0
        return not self.asked and (body or (self.parent in ("", "+") and self.node.free != set()))


@dataclass(frozen=True)
class Edit:
    formula: Expr
    old: Expr
    new: Expr
    words: str = ""

    def __str__(self) -> str:
        old, new = self.old, self.new
        if self.words:
            return self.words.format(new)
        while len(str(old)) > _LONGEST_QUOTE and (old.op, len(old.args)) == (new.op, len(new.args)):
            (first, *others) = ((a, b) for a, b in zip(old.args, new.args, strict=True) if a != b)
            if others:
                break
            old, new = first
        return f"{new} for {old}"


def edits(formula: Expr, counts: Sequence[Expr], reals: Sequence[Expr]) -> Iterator[Edit]:
    """Each formula that is one slip away. `counts` and `reals` are the symbols that it may use.

    >>> from urnproof.exact.notation import read
    >>> [str(edit) for edit in edits(read("rf(x, n)"), [N], [name("x")])][:4]
    ['ff(x, n) for rf(x, n)', 'x^n for rf(x, n)', 'x + 1 for x', 'x - 1 for x']
    """
    sites = list(_sites(Site(formula, (), tuple(counts), tuple(reals))))
    repeats, seen = Counter(site.node for site in sites), {formula}
    for slip in _SLIPS:
        for site in sites:
            for new in slip(site):
                for edit in _placed(site, new, formula if repeats[site.node] > 1 else None):
                    if edit.formula not in seen:
                        seen.add(edit.formula)
                        yield edit
    parts = [x for x in dict.fromkeys(walk(formula)) if x.args and _is_part(x)]
    for site in sites:
        yield from _omissions(site, parts) if site.is_term else ()


def _sites(site: Site) -> Iterator[Site]:
    node = site.node
    if node.op in ("process", "list", "oo"):
        return
    yield site
    if node.op == "lim" or (node.op in BINDERS and node.args[3] == OO):
        return  # each value of one costs a derivation
    for position, arg in enumerate(node.args):
        time = node.op in OUTCOMES + STATISTICS and position == len(node.args) - 1
        if (node.op in BINDERS and position == 1) or (time and arg == N and not site.asked):
            continue
        bound = node.args[1:2] if node.op in BINDERS and position == 0 else ()
        counts = tuple(dict.fromkeys((*bound, *site.counts)))
        above = (*site.above, (node, position))
        yield from _sites(Site(arg, above, counts, site.reals, site.asked or node.op in MOMENTS))


def _placed(site: Site, new: Expr, whole: Expr | None) -> Iterator[Edit]:
    """The edit at this site, and then wherever else `whole` has the same subtree."""
    formula = _grafted(site, new)
    if formula is None:
        return
    old, shown = site.node, new
    unclear = old.op == "num" or (whole is not None and not old.args and new.op != "^")
    if site.above and unclear:  # say which one is meant
        depth = 2 if site.parent == "neg" and site.above[1:] else 1
        old = site.above[-depth][0]
        shown = _grafted(Site(site.node, site.above[-depth:], (), ()), new) or new
    yield Edit(formula, old, shown)
    if whole is not None and site.node.op != "num" and new.free <= whole.free:
        if site.node.op == "name":
            formula = substitute(whole, {site.node.value: new})
        else:
            formula = rewrite(whole, lambda node: new if node == site.node else None)
        yield Edit(formula, site.node, new, f"{{}} for every {site.node}")


def _grafted(site: Site, new: Expr) -> Expr | None:
    """The whole formula with `new` at the site, or None if nobody would write that."""
    if new.op == "+" and _tidied(new) is None:
        return None
    for parent, position in reversed(site.above):
        args = list(parent.args)
        args[position : position + 1] = new.args if new.op == parent.op in ("+", "*") else [new]
        tidied = _tidied(parent.with_args(args))
        if tidied is None:
            return None
        new = tidied
    return new


def _tidied(node: Expr) -> Expr | None:
    op, args = node.op, node.args
    if op == "+":
        if any(x.op == "neg" and x.args[0] in args for x in args):
            return None
        return shifted(node, 0) if ZERO in args or sum(not x.free for x in args) > 1 else node
    if op in ("*", "/", "^") and (ZERO in args or (op == "/" and args[0] == args[1])):
        return None
    if op == "*" and ONE in args:
        return product(x for x in args if x != ONE)
    if (op in ("/", "^") and args[1] == ONE) or (op == "^" and args[0] == ONE):
        return args[0]
    if op == "neg" and args[0].op == "neg":
        return args[0].args[0]
    return ZERO if op == "neg" and args[0] == ZERO else node


def _constant(term: Expr) -> Fraction | None:
    inner = term.args[0] if term.op == "neg" else term
    return None if inner.op != "num" else Fraction(inner.value * (1 if inner is term else -1))


def _terms(formula: Expr) -> Iterator[Expr]:
    """The terms of a sum, with the brackets opened that hold a number."""
    for term in formula.args if formula.op == "+" else (formula,):
        inner = term.args[0] if term.op == "neg" else term
        if inner.op == "+" and any(_constant(x) is not None for x in inner.args):
            yield from _terms(inner) if inner is term else map(_negated, _terms(inner))
        else:
            yield term


def signed(value: Fraction | int) -> Expr:
    return -num(-value) if value < 0 else num(value)


def shifted(formula: Expr, step: Fraction | int) -> Expr:
    """The formula plus a number, which joins any that it has."""
    terms = list(_terms(formula))
    step += sum(_constant(term) or 0 for term in terms)
    rest = [term for term in terms if _constant(term) is None]
    constant = [signed(step)] if step else []
    return total([*constant, *rest] if rest and rest[0].op == "neg" else [*rest, *constant])


def _negated(formula: Expr) -> Expr:
    return formula.args[0] if formula.op == "neg" else -formula


def scaled(formula: Expr, factor: Expr) -> Expr:
    """The formula times a factor, which joins its numerator."""
    if formula.op in ("/", "neg"):
        return formula.with_args([scaled(formula.args[0], factor), *formula.args[1:]])
    factors = formula.args if formula.op == "*" else (formula,)
    return product(x for x in (factor, *factors) if x != ONE)


def divided(formula: Expr, factor: Expr) -> Expr:
    if formula.op == "neg":
        return -divided(formula.args[0], factor)
    return (
        formula.args[0] / scaled(formula.args[1], factor) if formula.op == "/" else formula / factor
    )


def _confusions(site: Site) -> Iterator[Expr]:
    """Rising for falling, and the like."""
    for op in _CONFUSED.get(site.node.op, ()):
        yield call(op, *site.node.args)


def _off_by_one(site: Site) -> Iterator[Expr]:
    node = site.node
    outer = next((x.op for x, _ in reversed(site.above) if x.op != "neg"), "")
    simple = node.op in ("name", "num") or node in site.counts
    argument = site.parent not in (*_ARITHMETIC, *MOMENTS, "") and not site.is_term
    if sort(node) == NUMBER and (node.op == "+" or (simple and outer != "+") or argument):
        yield from (shifted(node, step) for step in (1, -1))


def _signs(site: Site) -> Iterator[Expr]:
    node = site.node
    if node.op == "+":
        for j, term in enumerate(node.args):
            yield total([*node.args[:j], _negated(term), *node.args[j + 1 :]])
    if sort(node) == NUMBER and site.parent in ("", "^", "exp", "if") and node != ZERO:
        yield _negated(node)


def _wrong_symbols(site: Site) -> Iterator[Expr]:
    """One letter for another, or for a 1; a block's label for its size."""
    node = site.node
    if node.op in ("name", "num") or node in site.counts:
        whole = site.asked or site.parent in BINDERS
        yield from (x for x in (*site.counts, *(() if whole else site.reals), ONE) if x != node)
    if node.op == "name" and node in site.counts and node != N and not site.asked:
        statistics = {x.op for x in site.counts}
        yield from (call(op, node, N) for op in ("N", "Z") if "K" in statistics)


def _exponents(site: Site) -> Iterator[Expr]:
    """A power or a factorial that is missing, or should not be there."""
    node = site.node
    if node.op in ("^", "factorial", "sqrt", "log") and not site.asked:
        yield node.args[0]
    if site.is_factor and sort(node) == NUMBER and site.parent in (*_ARITHMETIC, "", *BINDERS):
        if node.op != "^":
            powers = [*site.counts, num(2), num(3), *(shifted(x, -1) for x in site.counts)]
            yield from (node**power for power in powers)
        if node in site.counts or (node.op == "+" and node.depth <= 3):
            yield call("factorial", node)


def _transpositions(site: Site) -> Iterator[Expr]:
    node = site.node
    if node.op in FUNCTIONS or node.op in ("^", "/"):
        if len(node.args) == 2:
            yield node.with_args(node.args[::-1])
        for a, b in combinations(sorted(node.free), 2) if node.depth <= 4 else ():
            yield substitute(node, {a: name(b), b: name(a)})


def _operations(site: Site) -> Iterator[Expr]:
    """A term or a factor too many; a sum for a product; a factor on the wrong side of the bar."""
    op, args = site.node.op, site.node.args
    if site.asked or op not in ("+", "*", "/"):
        return
    if op == "/":
        yield from (args[0], scaled(*args), ONE / args[1])
        return
    join = total if op == "+" else product
    for j in range(len(args)):
        yield join([*args[:j], *args[j + 1 :]])
    for j in range(len(args) - 1):
        a, b = args[j : j + 2]
        other = scaled(b, a) if op == "+" else a + b
        yield join([*args[:j], other, *args[j + 2 :]])


def _misplaced_factors(site: Site) -> Iterator[Expr]:
    if site.node.op == "*" and site.parent != "/" and not site.asked:
        factors = site.node.args
        yield from (product(factors[:j] + factors[j + 1 :]) / x for j, x in enumerate(factors))
    if site.node.op == "/" and not site.asked:
        top, bottom = (list(x.args) if x.op == "*" else [x] for x in site.node.args)
        for j, factor in enumerate(top):
            yield product(top[:j] + top[j + 1 :]) / product([factor, *bottom])
        for j, factor in enumerate(bottom) if bottom[1:] else ():
            yield product([*top, factor]) / product(bottom[:j] + bottom[j + 1 :])


_SLIPS: tuple[Callable[[Site], Iterator[Expr]], ...] = (
    _confusions,
    _off_by_one,
    _signs,
    _operations,
    _wrong_symbols,
    _exponents,
    _transpositions,
    _misplaced_factors,
)


def _is_part(node: Expr) -> bool:
    plain = node.ops.isdisjoint((*MOMENTS, *OUTCOMES, *BINDERS, "process", "oo"))
    short = len(list(walk(node))) <= _LONGEST_PART
    return plain and short and sort(node) == NUMBER and node.op not in ("neg", "/", "*")


def _omissions(site: Site, parts: Sequence[Expr]) -> Iterator[Edit]:
    """A missing factor or term: a small formula in the names at hand, or a part of this one."""
    node, counts = site.node, site.counts
    if sort(node) != NUMBER:
        return
    symbols = [*counts, *site.reals]
    known = {word for x in symbols for word in x.free}
    factors = [
        *symbols,
        num(2),
        *(call("factorial", x) for x in counts),
        *(shifted(x, step) for x in symbols for step in (1, -1)),
        *(1 - x for x in site.reals),
        *(x for x in parts if x.free <= known),
        *(base**x for base in (*site.reals, -ONE, num(2)) for x in counts),
        *(call("binomial", *pair) for a in combinations(counts, 2) for pair in (a, a[::-1])),
        *(a + b for a, b in combinations(symbols, 2)),
        *(a - b for pair in combinations(counts, 2) for a, b in (pair[::-1],)),
    ]
    if site.parent == "+" and node.depth < 3:
        factors = [*symbols, num(2)]  # a formula has many such short terms
    changes = [
        *((scaled(node, x), x, "a factor {}") for x in factors),
        *((divided(node, x), x, "a divisor {}") for x in factors),
    ]
    if site.parent != "+":
        changes += [(shifted(node, x), signed(x), "a term {}") for x in (1, -1)]
        changes += [(node + y, y, "a term {}") for x in symbols for y in (x, -x)]
    for new, added, words in changes:
        if (formula := _grafted(site, new)) is not None:
            place = f" in {node}" if site.above else ""
            yield Edit(formula, node, added, words + place)
