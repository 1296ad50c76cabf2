"""The sign procedure: which signs can a polynomial take, given some facts?

It may allow a sign that never occurs. It never rules out one that does. It tries, in order,
linear bounds (Fourier-Motzkin elimination, with each monomial a variable and integers rounded),
the signs of the factors, and the signs of the coefficients when expanded about a known bound.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from math import gcd, lcm

from urnproof.exact.errors import LimitError
from urnproof.exact.ratio import Keyed, Poly, Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.polys import FIRST_INTEGER, GENERATORS, WIDTH, Monomial

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1})
ZERO, NONZERO, NONNEGATIVE = frozenset({0}), frozenset({-1, 1}), frozenset({0, 1})
# A row says that sum(coefficient * variable) + constant is >= 0, or > 0 if it is strict.
# A variable is the code of a monomial. It is odd if the monomial is an integer.
Row = tuple[tuple[tuple[int, int], ...], int, bool]
_MAX_ROWS, _MAX_EXPANSIONS, _MAX_TERMS = 100, 150, 200
_PLACE = 1 << 24  # above every exponent


def _variable(monomial: Monomial) -> int:
    code = 0
    for x, power in monomial:
        if power >= _PLACE:
            raise LimitError("an exponent is too large")
        code = (code * WIDTH + x) * _PLACE + power
    return 2 * code + all(x >= FIRST_INTEGER for x, _ in monomial)


@lru_cache(maxsize=10_000)
def _monomial(variable: int) -> Monomial:
    if variable < 2:
        return ()
    rest, power = divmod(variable // 2, _PLACE)
    return (*_monomial(rest // WIDTH * 2), (rest % WIDTH, power))


def _row(coefficients: dict[int, int], constant: int, strict: bool) -> Row:
    items = sorted([item for item in coefficients.items() if item[1]])
    common = gcd(*coefficients.values())
    if all(v & 1 for v, _ in items):
        constant, strict, common = constant - strict, False, common or 1
    else:
        common = gcd(constant, common)
    items = items if common == 1 else [(v, c // common) for v, c in items]
    return tuple(items), constant // common, strict


def _impossible(rows: Collection[Row]) -> bool:
    while True:
        if any(constant < 0 for items, constant, _ in rows if not items):
            return True
        below: dict[int, list[tuple[int, Row]]] = {}
        above: dict[int, list[tuple[int, Row]]] = {}
        for row in rows:
            for v, c in row[0]:
                (below if c > 0 else above).setdefault(v, []).append((abs(c), row))
        if one_sided := below.keys() ^ above.keys():  # such a variable can satisfy all its rows
            rows = [row for row in rows if one_sided.isdisjoint([v for v, _ in row[0]])]
            continue
        if not below or len(rows) > _MAX_ROWS:
            return False
        # Reals go first, so that what they imply for the integers is rounded.
        v = min([(v & 1, len(below[v]) * len(above[v]), v) for v in below])[2]
        rest = set(rows).difference([row for _, row in below[v] + above[v]])
        for (a, low), (b, high) in product(below[v], above[v]):
            combined = {u: b * c for u, c in low[0]}
            for u, c in high[0]:
                combined[u] = combined.get(u, 0) + a * c
            rest.add(_row(combined, b * low[1] + a * high[1], low[2] or high[2]))
        # Of rows that differ only in their constants, the tightest says it all.
        rows = {row[0]: row for row in sorted(rest, key=lambda r: (-r[1], r[2]))}.values()


@dataclass(frozen=True, eq=False)
class Bound:
    """A row, made once, so that sets of them are quick to look up."""

    row: Row
    generators: frozenset[int]
    rows: tuple[Row, ...]  # the row, and that each square in it is at least 0

    @cached_property
    def poly(self) -> Poly:
        terms = (c * polys.monomial(_monomial(v)) for v, c in self.row[0])
        return sum(terms, polys.constant(self.row[1]).top)

    @cached_property
    def stricter(self) -> Bound:
        return _bound(_row(dict(self.row[0]), self.row[1], True))

    @cached_property
    def ends(self) -> dict[int, tuple[Poly, int, bool]]:
        """x: (e, 1, strict) if this says that x >= e, and (e, -1, strict) for x <= e."""
        found = {}
        for x in self.generators:
            parts = polys.by_power(self.poly, x)
            if len(parts) == 2 and parts[1].is_constant():
                slope = parts[1].leading_coefficient()
                found[x] = -parts[0] / slope, 1 if slope > 0 else -1, self.row[2]
        return found


@polys.cached
def _bounds(poly: Poly) -> dict[tuple[int, bool], Bound]:
    """side * poly >= 0, or > 0, by side and strictness. Integer bounds are rounded."""
    parts = polys.terms(poly)
    scale = lcm(*(c.denominator for _, c in parts))
    whole = {_variable(m): int(c * scale) for m, c in parts}
    constant, found = whole.pop(_variable(()), 0), {}
    for side, strict in product((1, -1), (False, True)):
        row = _row({v: side * c for v, c in whole.items()}, side * constant, strict)
        found[side, strict] = _bound(row)
    return found


@lru_cache(maxsize=100_000)
def _bound(row: Row) -> Bound:
    monomials = {v: _monomial(v) for v, _ in row[0]}
    squares = (v for v, m in monomials.items() if all(power % 2 == 0 for _, power in m))
    generators = frozenset(x for m in monomials.values() for x, _ in m)
    return Bound(row, generators, (row, *((((v, 1),), 0, False) for v in squares)))


@lru_cache(maxsize=100_000)
def _contradict(bounds: frozenset[Bound]) -> bool:
    return _impossible({row for bound in bounds for row in bound.rows})


@lru_cache(maxsize=20_000)
def _connected(bounds: frozenset[Bound], generators: frozenset[int]) -> frozenset[Bound]:
    """The bounds that bear on these generators, directly or through others."""
    while True:
        near = [bound for bound in bounds if not generators.isdisjoint(bound.generators)]
        wider = generators.union(*[bound.generators for bound in near])
        if wider == generators:
            return frozenset(near)
        generators = wider


def _linear(bounds: frozenset[Bound], poly: Poly) -> Signs:
    own = _bounds(poly)
    found = {side for side in (1, -1) if not _contradict(bounds | {own[side, True]})}
    return frozenset(
        found if _contradict(bounds | {own[1, False], own[-1, False]}) else {0, *found}
    )


@polys.cached
def _signs(poly: Poly) -> Callable[[frozenset[Bound]], Signs]:
    """The signs of an irreducible polynomial, as a function of the bounds."""

    @cache
    def under(bounds: frozenset[Bound]) -> Signs:
        found = _linear(bounds, poly)
        for side in (1, -1) if poly.total_degree() > 1 else ():
            for strict in (False, True):
                ruled_out = {-side, 0} if strict else {-side}
                if found & ruled_out and not _Expansion(bounds).above(
                    side * poly, strict, frozenset()
                ):
                    break
                found -= ruled_out
        return found

    return under


class _Expansion:
    """Shows poly >= 0, or > 0, by its coefficients about the bounds of one generator after another.

    With x = low + s or high - s, for s >= 0, non-negative coefficients in s are enough. Between two
    bounds, so are those of (1 + s)^d poly((low + high s)/(1 + s)), whose last one is poly(high).
    """

    def __init__(self, bounds: frozenset[Bound]) -> None:
        self.bounds, self.steps = bounds, _MAX_EXPANSIONS
        self.ordered = sorted(bounds, key=lambda bound: (-len(bound.generators), bound.row))

    def above(self, poly: Poly, strict: bool, done: frozenset[int]) -> bool:
        if poly.is_constant():
            return bool(poly.leading_coefficient() > 0 or not (strict or poly))
        if _contradict(self.bounds | {_bounds(poly)[-1, not strict]}):
            return True
        self.steps -= 1
        if poly.total_degree() <= 1 or self.steps < 0 or len(poly) > _MAX_TERMS:
            return False
        for x in sorted(polys.generators(poly), reverse=True)[: 1 if done else 3]:
            s, parts, below = GENERATORS[x], polys.by_power(poly, x), done | {x}
            ends = [
                b.ends[x] for b in self.ordered if x in b.ends and b.generators.isdisjoint(done)
            ]
            tries = [(end + side * s, 1, is_open, False) for end, side, is_open in ends]
            tries += [
                (low + high * s, 1 + s, low_open, not high_open)
                for (low, a, low_open), (high, b, high_open) in product(ends, ends)
                if a > 0 > b
            ]
            for top, bottom, is_open, reaches_high in tries:
                degree = len(parts) - 1
                moved = sum(p * top**k * bottom ** (degree - k) for k, p in enumerate(parts))
                found = polys.by_power(moved, x)
                found += [moved * 0] * (degree + 1 - len(found))
                if all(self.above(c, False, below) for c in found):
                    sure = [strict and self.above(c, True, below) for c in found]
                    inside = sure[0] or (is_open and any(sure))
                    if not strict or (inside and (sure[-1] or not reaches_high)):
                        return True
        return False


class Facts:
    """Inequalities and disequalities that hold at every point under discussion."""

    def __init__(self) -> None:
        self.bounds: dict[Bound, None] = {}  # in the order in which they came
        self.nonzero: dict[Keyed, Poly] = {}  # irreducible
        self._added: set[tuple[object, Signs]] = set()

    def copy(self) -> Facts:
        other = Facts()
        other.bounds, other.nonzero = dict(self.bounds), dict(self.nonzero)
        other._added = set(self._added)
        return other

    def add(self, value: Ratio, allowed: Signs) -> None:
        """Record that the value has one of these signs."""
        if (key := (polys.key(value), allowed)) in self._added:
            return
        self._added.add(key)
        poly = value.top * value.bottom
        if poly.total_degree() > 1:  # keep only the factors whose sign is not yet known
            content, parts = polys.factors(poly)
            poly = polys.constant(content).top
            for factor, power in parts:
                known = self.signs(Ratio(factor))
                poly *= min(known) ** power if known in (POSITIVE, NEGATIVE) else factor**power
        if 0 not in allowed and (allowed == NONZERO or poly.total_degree() > 1):
            self.nonzero |= {polys.keyed(f): f for f, _ in polys.factors(poly)[1]}
        for side in {-1, 1} - allowed or [1] * poly.is_zero():
            self.bounds[_bounds(poly)[-side, 0 not in allowed]] = None

    def sharpen(self) -> None:
        """p != 0 and p >= 0 make p > 0, which for an integer is p >= 1."""
        count = -1
        while count < (count := len(self.bounds)):
            for poly, side in product(self.nonzero.values(), (1, -1)):
                own = _bounds(poly)
                if own[side, True] not in self.bounds and self._excludes(own[-side, True]):
                    self.bounds[own[side, True]] = None

    def empty(self) -> bool:
        return _contradict(frozenset(self.bounds))

    def equalities(self) -> list[Poly]:
        """The bounds that can only hold with equality."""
        weak = [bound for bound in self.bounds if not bound.row[2] and bound.generators]
        if not _contradict(frozenset([*self.bounds, *(bound.stricter for bound in weak)])):
            return []
        return [bound.poly for bound in weak if self._excludes(bound.stricter)]

    def _near(self, generators: frozenset[int]) -> frozenset[Bound]:
        return _connected(frozenset(self.bounds), generators)

    def _excludes(self, bound: Bound) -> bool:
        return _contradict(self._near(bound.generators) | {bound})

    def signs(self, value: Ratio) -> Signs:
        """The signs that a value can take. Its bottom is known not to vanish."""
        if value.bottom.is_one():
            return self._of(value.top)
        bottom = self._of(value.bottom) - ZERO
        return frozenset(a * b for a in self._of(value.top) for b in bottom)

    def vanishes(self, value: Ratio) -> bool:
        """Whether the value is zero everywhere. This is quicker than finding all its signs."""
        parts = [value.top, *(factor for factor, _ in polys.factors(value.top)[1])]
        return any(_linear(self._near(polys.generators(p)), p) <= ZERO for p in parts)

    def _of(self, poly: Poly) -> Signs:
        if len(poly) > 20 * _MAX_TERMS:
            return ANY
        content, parts = polys.factors(poly) if poly else (0, ())
        found = POSITIVE if content > 0 else NEGATIVE if content else ZERO
        for factor, power in parts:
            own = _signs(factor)(self._near(polys.generators(factor)))
            own -= ZERO if polys.keyed(factor) in self.nonzero else set()
            found = frozenset(a * b**power for a in found for b in own)
        if len(found) > 1 and len(parts) > 1:
            found &= _linear(self._near(polys.generators(poly)), poly)
        return found
