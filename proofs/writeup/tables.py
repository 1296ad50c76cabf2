"""Numbers beside formulas: both sides of a claim at a few points, from the rule alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from flint import arb, ctx

from urnproof.enumerate.needs import open_nodes
from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.exact.claims import Claim
from urnproof.exact.digits import decimal_text
from urnproof.exact.formula import MOMENTS, OO, OUTCOMES, Expr, N, call, name, num
from urnproof.exact.numbers import Value, as_formula, ball
from urnproof.exact.ratio import Ratio
from urnproof.proofs.landmarks import NO_VALUE
from urnproof.proofs.points import Points, Spot, resolved
from urnproof.proofs.writeup.document import (
    Block,
    Display,
    Figure,
    Inline,
    Math,
    Symbol,
    Table,
    Words,
    listed,
    paragraph,
    split,
)
from urnproof.proofs.writeup.lines import side_tex, width
from urnproof.proofs.writeup.neat import is_rational, size

_ROWS, _DRAWS = 5, 4
_EFFORT = 0.002
_BITS, _DIGITS = 256, 8
_LONGEST = 10**24  # a fraction with longer parts is given in decimals
_FAR = (10, 100, 1000)
_NO_VALUE = (*NO_VALUE, NotMade)


def literal(value: Any) -> Expr | Symbol:
    """An outcome, an exact value, or the digits of one that is irrational or long."""
    if isinstance(value, Expr | Symbol):
        return value
    if isinstance(value, tuple):
        return call("list", *(x for x in map(literal, value) if isinstance(x, Expr)))
    long = isinstance(value, int | Fraction) and max(map(abs, value.as_integer_ratio())) > _LONGEST
    return (
        digits(decimal_text(value, _DIGITS))
        if long or isinstance(value, arb)
        else as_formula(value)
    )


def outcome(value: Any) -> Expr | Symbol:
    """A value in a table, where a list of one needs no comma to show that it is a list."""
    found = literal(value)
    return Symbol(side_tex(found).replace(",)", ")")) if isinstance(value, tuple) else found


def digits(text: str) -> Symbol:
    mantissa, _, exponent = text.partition("e")
    return Symbol(mantissa + (rf" \times 10^{{{int(exponent)}}}" if exponent else ""))


def _rounded(value: Value) -> Expr | Symbol:
    if not isinstance(value, int | Fraction | arb):
        return literal(value)
    return digits(decimal_text(value, 6))


def assignments(spot: Mapping[str, Any]) -> list[Inline]:
    return listed([Math((name(word), literal(x)), ("=",)) for word, x in spot.items()])


def evaluation(claim: Expr) -> list[Inline | Display]:
    """The values that the sides of a claim with no names have."""
    sides = split(claim)[0]
    names = {2: ("the left side", "the right side"), 3: ("the first", "the middle", "the last")}
    found: list[list[Inline]] = []
    for word, side in zip(names.get(len(sides), ()), sides, strict=False):
        with suppress(*_NO_VALUE), ctx.workprec(4 * _BITS):
            if not is_rational(side) or size(side) > 4:
                value = literal(Enumerator(None).value(side, {}))
                found.append([f"{word} is {'about ' * isinstance(value, Symbol)}", value])
    lead = "Evaluate, exactly or in interval arithmetic"
    return [lead, *([": ", *listed(found)] if found else []), ". "]


@dataclass(frozen=True)
class _Row:
    at: dict[str, Any]  # names and outcomes
    values: tuple[Value, ...]


def _rows(claim: Claim, sides: tuple[Expr, ...], spots: list[Spot]) -> Iterator[_Row]:
    enumerator = Enumerator(claim.process, effort=_EFFORT)
    for spot in spots:
        with suppress(*_NO_VALUE), ctx.workprec(_BITS):
            for outcomes, point in enumerator.cases(claim.formula, resolved(spot)):
                with suppress(NotMade):
                    values = tuple(enumerator.value(side, point) for side in sides)
                    yield _Row({**spot, **outcomes}, values)


def _telling(points: Points, whole: Spot) -> Spot:
    """Parameter values at which a slip would show: none is 0, 1/2 or 1, and no two agree."""

    def dullness(spot: Spot) -> int:
        values = [spot[word] for word in points.reals]
        dull = sum(not isinstance(x, int | Fraction) or x in (0, 1, Fraction(1, 2)) for x in values)
        return dull + len(values) - len(set(map(str, values)))

    return min(points.samples(whole), key=dullness)


def _spots(claim: Claim, by_outcome: bool) -> list[Spot]:
    """Points that differ in n or, if the claim has an index or outcomes, in those at one n."""
    points = Points(claim.domain, few=claim.process.parameters if claim.process else ())
    sizes = list(islice(points.sizes(), _ROWS))
    indices = [word for word in points.integers[1:] if word not in points.few]
    if sizes and (by_outcome or indices):
        draws = sizes[: _DRAWS if by_outcome else _ROWS][-1]
        wholes = list(islice(points.at(draws, _ROWS), 200))
        usual = {word: wholes[-1][word] for word in points.few if word in wholes[-1]}
        wholes = [whole for whole in wholes if usual.items() <= whole.items()]
        wholes = wholes[len(wholes) > 1 :][:1] if by_outcome else wholes[: _ROWS + 1]
    else:
        wholes = [whole for n in sizes for whole in list(islice(points.at(n, 1), 3))[-1:]]
    return [_telling(points, whole) for whole in wholes]


def comparison(claim: Claim) -> list[Block]:
    """A small table of the sides of a relation. Nothing, if they cannot be had at small cost."""
    sides, signs = split(claim.formula)
    if not signs:
        return []
    if not claim.formula.ops.isdisjoint(("lim", "oo")):
        return _approach(claim, sides[0], sides[-1])
    spots = _spots(claim, bool(open_nodes(claim.formula))) if claim.domain.names else []
    rows = list(islice(_rows(claim, sides, spots), 200))
    if len(rows) < 2 or any(isinstance(x, Ratio) for row in rows for x in row.values):
        return []
    if not claim.formula.ops & {"sizes", "sequence", "partition"} and "shape" in claim.formula.ops:
        rows = list({str(row.at): row for row in map(_by_shape, rows)}.values())
    rows = rows[:: -(-len(rows) // (_ROWS + 1))]
    varying = [w for w in rows[0].at if any(str(row.at[w]) != str(rows[0].at[w]) for row in rows)]
    varying = varying or [w for w in rows[0].at if w.partition("@")[0] in OUTCOMES]
    fixed = {word: x for word, x in rows[0].at.items() if word not in varying}
    fixed = {word: x for word, x in fixed.items() if word in claim.domain.names}
    titles: list[Inline] = [*map(named, varying), *_side_names(sides)]
    header: list[Words] = [(title,) for title in titles]
    inexact = any(isinstance(x, arb) for row in rows for x in row.values)
    values = [[_rounded(x) if inexact else x for x in row.values] for row in rows]
    cells = [[*(row.at[w] for w in varying), *own] for row, own in zip(rows, values, strict=True)]
    if len(varying) == 1 and (turned := _turned(header, cells)) is not None:
        table = turned
    else:
        body = tuple(tuple((outcome(x),) for x in row) for row in cells)
        table = Table("c" * len(header), tuple(header), body)
    enumerated = not claim.formula.ops.isdisjoint(MOMENTS)
    lead = "Enumeration from the rule alone, beside the formula" if enumerated else "Some values"
    return [paragraph(lead, *([", at ", *assignments(fixed)] if fixed else []), ":"), table]


def _by_shape(row: _Row) -> _Row:
    """Enumeration lists the sizes in order if a formula reads them, even in a symmetric way."""
    at = {word: x for word, x in row.at.items() if word != "sizes"}
    if "sizes" in row.at:
        at["shape"] = tuple(sorted(filter(None, row.at["sizes"]), reverse=True))
    return _Row(at, row.values)


def _turned(header: list[Words], cells: list[list[Any]]) -> Table | None:
    """The table with a column for each point, if that fits in a line."""
    shown = [[outcome(x) for x in row] for row in cells]
    if sum(max(width(side_tex(x)) for x in row) + 1.3 for row in shown) > 24:
        return None
    first, *rest = (
        (title, *((x,) for x in column))
        for title, column in zip(header, zip(*shown, strict=True), strict=True)
    )
    return Table("l" + "c" * len(cells), first, tuple(rest))


def named(word: str) -> Expr:
    """A name, or an outcome such as shape@3, as mathematics."""
    kind, _, time = word.partition("@")
    return call(kind, int(time) if time else N) if kind in OUTCOMES else name(word)


def _side_names(sides: tuple[Expr, ...]) -> list[str]:
    random = [not side.ops.isdisjoint(MOMENTS) for side in sides]
    if len(sides) == 2:
        if random[0] != random[1]:
            return ["enumeration" if own else "formula" for own in random]
        return ["left", "right"]
    return [f"side {place}" for place in range(1, len(sides) + 1)]


def _approach(claim: Claim, limit: Expr, value: Expr) -> list[Block]:
    """A limit or an infinite sum has no enumeration, so its way to the value is shown."""
    if limit.op not in ("lim", "sum", "prod") or limit.args[-1] != OO:
        return []
    x = limit.args[1]
    body = limit.args[0] if limit.op == "lim" else limit.with_args((*limit.args[:3], name("#")))
    word = x.value if limit.op == "lim" else "#"
    if not claim.formula.ops.isdisjoint(MOMENTS) or not (spots := _spots(claim, False)):
        return []
    enumerator, spot = Enumerator(None), spots[min(2, len(spots) - 1)]
    try:
        with ctx.workprec(_BITS):
            point = resolved(spot)
            values = [enumerator.value(body, {**point, word: far}) for far in _FAR]
            last = enumerator.value(value, point)
            cells = list(map(_rounded, values))
            end = literal(last)
    except (*_NO_VALUE, TypeError):
        return []
    title: Words = (x,) if limit.op == "lim" else ("up to ", x)
    header = (title, *((num(far),) for far in _FAR), ("formula",))
    row = (("value",), *((cell,) for cell in cells), (end,))
    at = [", at ", *assignments(spot)] if spot else []
    return [paragraph("The approach to the limit", *at, ":"), Table("lcccc", header, (row,))]


def figure(
    claim: Claim, link: Expr, at: Mapping[str, Any], label: str, about: Words
) -> Figure | None:
    """Both sides of a relation that fails, from its witness on, with the other names fixed."""
    if "n" not in at or not isinstance(start := at["n"], int) or len(link.args) != 2:
        return None
    if not link.ops.isdisjoint(("lim", "oo")):
        return None
    points = Points(claim.domain)
    spots = [{**at, "n": n} for n in range(max(1, start - 2), start + 6)]
    spots = [s for s in spots if points.contains({word: s[word] for word in points.integers})]
    rows = list(islice(_rows(claim, link.args, spots), len(spots) + 1))
    if len(rows) < _DRAWS or any(row.at.keys() != at.keys() for row in rows):
        return None
    try:
        left, right = (tuple(float(ball(row.values[side])) for row in rows) for side in (0, 1))
    except (*_NO_VALUE, TypeError):
        return None
    scale = max(map(abs, left + right))
    apart = sum(abs(a - b) > scale / 25 for a, b in zip(left, right, strict=True))
    if not 1e-4 < scale < 1e6 or apart < 3:  # the eye would see nothing
        return None
    others = assignments({word: x for word, x in at.items() if word != "n"})
    dots, rings = (f"{w} side" if w in ("left", "right") else w for w in _side_names(link.args))
    caption = (
        *about,
        f": {dots} (dots) and {rings} (rings)",
        *([" at ", *others] * bool(others)),
        ".",
    )
    return Figure(N, tuple(row.at["n"] for row in rows), left, right, caption, label)
