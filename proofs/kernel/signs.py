"""The sign procedure: which signs can a polynomial take, given some facts?

It may allow a sign that never occurs. It never rules out one that does. It tries, in order,
linear bounds (Fourier-Motzkin elimination, with each monomial a variable and integers rounded),
the signs of the factors, and the signs of the coefficients when expanded about a known bound.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import gcd, lcm

from urnproof.exact.ratio import Poly, Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.polys import GENERATORS, Monomial

Signs = frozenset[int]
ANY, POSITIVE, NEGATIVE = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1})
ZERO, NONZERO, NONNEGATIVE = frozenset({0}), frozenset({-1, 1}), frozenset({0, 1})
# A row says that sum(coefficient * variable) + constant is >= 0, or > 0 if it is strict.
Variable = tuple[Monomial, bool]  # and whether it is an integer
Row = tuple[tuple[tuple[Variable, int], ...], int, bool]
_MAX_ROWS, _MAX_EXPANSIONS, _MAX_TERMS = 300, 150, 200


def _row(coefficients: dict[Variable, int], constant: int, strict: bool) -> Row:
    items = sorted(item for item in coefficients.items() if item[1])
    if all(whole for (_, whole), _ in items):
        common = gcd(*(c for _, c in items)) or 1
        return tuple((v, c // common) for v, c in items), (constant - strict) // common, False
    common = gcd(constant, *(c for _, c in items))
    return tuple((v, c // common) for v, c in items), constant // common, strict


@lru_cache(maxsize=50_000)
def _impossible(rows: frozenset[Row]) -> bool:
    if any(not items and constant < 0 for items, constant, _ in rows):
        return True
    below: dict[Variable, list[tuple[int, Row]]] = {}
    above: dict[Variable, list[tuple[int, Row]]] = {}
    for row in rows:
        for v, c in row[0]:
            (below if c > 0 else above).setdefault(v, []).append((abs(c), row))
    one_sided = below.keys() ^ above.keys()  # such a variable can satisfy all its rows
    if one_sided:
        return _impossible(frozenset(r for r in rows if not any(v in one_sided for v, _ in r[0])))
    if not below or len(rows) > _MAX_ROWS:
        return False
    # Reals go first, so that what they imply for the integers is rounded.
    v = min(below, key=lambda v: (v[1], len(below[v]) * len(above[v]), v))
    rest = {row for row in rows if all(u != v for u, _ in row[0])}
    for a, low in below[v]:
        for b, high in above[v]:
            combined = {u: b * c for u, c in low[0]}
            for u, c in high[0]:
                combined[u] = combined.get(u, 0) + a * c
            rest.add(_row(combined, b * low[1] + a * high[1], low[2] or high[2]))
    return _impossible(frozenset(rest))


class Facts:
    """Inequalities and disequalities that hold at every point under discussion."""

    def __init__(self, integers: set[int]) -> None:
        self.integers = integers  # the generators that are whole numbers
        self.bounds: dict[Row, tuple[Poly, bool]] = {}  # p >= 0, or p > 0 if strict
        self.nonzero: dict[str, Poly] = {}
        self._known: dict[str, Signs] = {}
        self._expansions = 0

    def copy(self) -> Facts:
        other = Facts(self.integers)
        other.bounds, other.nonzero = dict(self.bounds), dict(self.nonzero)
        return other

    def row(self, poly: Poly, strict: bool) -> Row:
        parts = polys.terms(poly)
        scale = lcm(*(c.denominator for _, c in parts))
        whole = {
            (m, all(x in self.integers for x, _ in m)): c.numerator * (scale // c.denominator)
            for m, c in parts
        }
        constant = whole.pop(((), True), 0)
        return _row(whole, constant, strict)

    def add(self, value: Ratio, allowed: Signs) -> None:
        """Record that the value has one of these signs."""
        poly = value.top * value.bottom
        if poly.total_degree() > 1:  # keep only the factors whose sign is not yet known
            content, parts = polys.factors(poly)
            poly = polys.constant(content).top
            for factor, power in parts:
                known = self.signs(Ratio(factor))
                poly *= min(known) ** power if known in (POSITIVE, NEGATIVE) else factor**power
        if 0 not in allowed:
            self.nonzero |= {str(factor): factor for factor, _ in polys.factors(poly)[1]}
        for side in {-1, 1} - allowed:
            self._bound(poly * -side, 0 not in allowed)
        if poly.is_zero() and 0 not in allowed:
            self._bound(poly, True)

    def _bound(self, poly: Poly, strict: bool) -> bool:
        row = self.row(poly, strict)
        if row in self.bounds:
            return False
        if row[0] and all(whole for (_, whole), _ in row[0]):  # keep the rounded form
            poly = sum((c * polys.monomial(m) for (m, _), c in row[0]), start=row[1])
        self.bounds[row] = poly, row[2]
        self._known.clear()
        return True

    def sharpen(self) -> None:
        """p != 0 and p >= 0 make p > 0, which for an integer is p >= 1."""
        sides = [side * p for p in self.nonzero.values() for side in (1, -1)]
        self._known.clear()
        while any(self._excludes(-p, True) and self._bound(p, True) for p in sides):
            pass

    def empty(self) -> bool:
        return _impossible(frozenset(self.bounds))

    def equalities(self) -> Iterator[Poly]:
        """The bounds that can only hold with equality."""
        for poly, strict in list(self.bounds.values()):
            if not strict and not poly.is_constant() and self._excludes(poly, True):
                yield poly

    def _excludes(self, poly: Poly, strict: bool, *more: Row) -> bool:
        """Whether linear reasoning rules out poly > 0 (if strict) or poly >= 0."""
        row = self.row(poly, strict)
        squares = [v for v, _ in row[0] if all(power % 2 == 0 for _, power in v[0])]
        return _impossible(
            frozenset([*self.bounds, row, *more, *((((v, 1),), 0, False) for v in squares)])
        )

    def signs(self, value: Ratio) -> Signs:
        """The signs that a value can take. Its bottom is known not to vanish."""
        if (number := value.constant()) is not None:
            return frozenset({(number > 0) - (number < 0)})
        key = repr(value)
        if key not in self._known:
            top = self._of(value.top)
            bottom = self._of(value.bottom) - {0}
            self._known[key] = frozenset(a * b for a in top for b in bottom)
        return self._known[key]

    def _of(self, poly: Poly) -> Signs:
        if len(poly) > 20 * _MAX_TERMS:
            return ANY
        content, parts = polys.factors(poly)
        found = {1 if content > 0 else -1}
        for factor, power in parts:
            own = self._linear(factor) - (ZERO if str(factor) in self.nonzero else set())
            for side in (1, -1) if factor.total_degree() > 1 else ():
                for strict in (False, True):
                    ruled_out = {-side, 0} if strict else {-side}
                    self._expansions = _MAX_EXPANSIONS
                    if own & ruled_out and not self._above(side * factor, strict, frozenset()):
                        break
                    own -= ruled_out
            found = {a * b**power for a in found for b in own}
        return frozenset(found) & self._linear(poly) if len(found) > 1 else frozenset(found)

    def _linear(self, poly: Poly) -> Signs:
        found = {side for side in (1, -1) if not self._excludes(side * poly, True)}
        return frozenset(
            found if self._excludes(poly, False, self.row(-poly, False)) else {0, *found}
        )

    def _above(self, poly: Poly, strict: bool, done: frozenset[int]) -> bool:
        """Whether poly >= 0, or > 0, by its coefficients about the bounds of one generator.

        With x = low + s or high - s, for s >= 0, non-negative coefficients in s are enough.
        Between two bounds, so are those in s of (1 + s)^d poly((low + high s)/(1 + s)).
        """
        if self._excludes(-poly, not strict):
            return True
        self._expansions -= 1
        if poly.total_degree() <= 1 or self._expansions < 0 or len(poly) > _MAX_TERMS:
            return False
        for x in sorted(polys.generators(poly), reverse=True)[: 1 if done else 3]:
            s, parts = GENERATORS[x], polys.by_power(poly, x)
            ends = list(self._ends(x, done))
            tries = [(end + side * s, 1, is_open, False) for end, side, is_open in ends]
            tries += [
                (low + high * s, 1 + s, low_open, not high_open)
                for low, a, low_open in ends
                for high, b, high_open in ends
                if a > 0 > b
            ]
            degree = len(parts) - 1
            for top, bottom, is_open, closed_far in tries:
                moved = sum(p * top**k * bottom ** (degree - k) for k, p in enumerate(parts))
                found = polys.by_power(moved, x)
                found += [moved * 0] * (degree + 1 - len(found))
                below = done | {x}
                if not all(self._above(c, False, below) for c in found):
                    continue
                if not strict:
                    return True
                sure = [self._above(c, True, below) for c in found]
                if (sure[0] or (is_open and any(sure))) and (sure[-1] or not closed_far):
                    return True
        return False

    def _ends(self, x: int, done: frozenset[int]) -> Iterator[tuple[Poly, int, bool]]:
        """Each bound on x, with 1 if it is a lower one, and whether it is strict."""
        for poly, strict in self.bounds.values():
            used = polys.generators(poly)
            if x in used and used.isdisjoint(done):
                parts = polys.by_power(poly, x)
                if len(parts) == 2 and parts[1].is_constant():
                    slope = parts[1].leading_coefficient()
                    yield -parts[0] / slope, 1 if slope > 0 else -1, strict
