"""Points of a domain, simplest first.

Every candidate is tested against the conditions themselves. Landmarks only say where to look.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from flint import arb, fmpq

from urnproof.exact.claims import Domain
from urnproof.exact.errors import Undefined, Unevaluated
from urnproof.exact.evaluate import Point, evaluate, holds
from urnproof.exact.formula import Expr, conjuncts, substitute
from urnproof.exact.numbers import as_formula, ball, plain
from urnproof.exact.ratio import Keyed, Poly, variables
from urnproof.proofs.landmarks import (
    NO_VALUE,
    Projection,
    Root,
    constants,
    last_variable,
    polynomials,
    quick_value,
    real_roots,
    simplest_between,
    turning_points,
)

# Names to rationals or indeterminates. An irrational value is its formula or, failing one, a ball.
Spot = dict[str, Any]
_SIMPLE = "1 2 1/2 0 -1 3 1/3 3/2 2/3 -2 -1/2 5/2 1/4 3/4 7/5 5 1/10 9/10 10 100 1/100 -10 1000"
_RANK = {plain(Fraction(text)): rank for rank, text in enumerate(_SIMPLE.split())}
_FRACTIONS = (Fraction(1, 2), Fraction(3, 2))
_MAX_SAMPLES = 200
_MAX_TRIALS = 20_000  # of candidates, in a row, that meet the conditions nowhere
_BLIND_WIDTH = 70  # of the window on an integer that no polynomial places


def simplicity(value: Any) -> tuple[int, ...]:
    """The order of parameter values: 1, 2, 1/2, 0, ..., then by height, and irrationals last."""
    if not isinstance(value, int | Fraction):
        return 2, 0
    height = abs(value.numerator) + value.denominator
    return (0, _RANK[value]) if value in _RANK else (1, height)


def resolved(spot: Spot) -> Point:
    """The spot with a ball, at the precision in force, for each irrational value."""
    return {w: evaluate(x) if isinstance(x, Expr) else x for w, x in spot.items()}


class Points:
    """Integer names are taken in the domain's order, and then the real ones.

    `steering` are formulas whose turning points deserve a visit. A real name that an equation
    defines, as rho = 1/(1 - u) does, is computed from the others.
    """

    def __init__(self, domain: Domain, steering: Sequence[Expr] = (), few: Iterable[str] = ()):
        self.domain, self.few = domain, frozenset(few)
        self.defined, self.conditions = _solved(domain)
        self.integers = [word for word in domain.names if word in domain.integers]
        self.reals = [w for w in domain.names if w not in domain.integers | self.defined.keys()]
        self._bounds = [x for c in self.conditions for x in turning_points(c)]
        marks = (substitute(x, self.defined) for f in steering for x in turning_points(f))
        self._marks = [x for x in dict.fromkeys([*self._bounds, *marks]) if x.free]
        ring = variables(names := [*self.integers, *self.reals])
        self._whole = Projection(names, polynomials(self._marks, ring) if self.integers else ())
        self._blind = {w for x in self._bounds if quick_value(x, ring) is None for w in x.free}
        found = (c for formula in (*steering, *self.conditions) for c in constants(formula))
        sizes = (max(abs(c.numerator), c.denominator) for c in found if type(c) in (int, Fraction))
        self._constants = {size for size in sizes if size > 3}
        self._mixed = [x for x in self._marks if not x.free.isdisjoint(self.reals)]
        tied = (*self._mixed, *(c for c in self.conditions if not c.free.isdisjoint(self.reals)))
        self._tied = [w for w in self.integers if any(w in x.free for x in tied)]
        self._samples: dict[Any, list[Spot]] = {}
        self._trials = _MAX_TRIALS
        self.spent = 0  # in steps of evaluation

    def landmarks(self, spot: Spot) -> set[int]:
        """Values of the next integer name at which something may change."""
        word = self.integers[level := len(spot)]
        roots = self._whole.roots(level, spot)
        if word in self._blind:  # m = 2^n is a polynomial in m once n is known
            polys = polynomials(self._bounds, {**spot, **variables([word])})
            roots += Projection([word], polys).roots(0, {})
        return {0, *self._constants, *(math.floor(root.low) for root in roots)}

    def sizes(self) -> Iterator[int | None]:
        """The values of the first integer name that the domain has, least first; or one None."""
        if not self.integers:
            yield from [None] if self.samples({}) else []
            return
        misses_allowed = _BLIND_WIDTH if self._blind else 6
        # Walk away from 0, and jump to the next landmark after a run of values outside.
        marks = sorted({abs(mark) for mark in self.landmarks({})})
        size, misses = 0, 0
        while True:
            inside = [x for x in dict.fromkeys((size, -size)) if any(islice(self.at(x, 3), 1))]
            yield from inside
            size, misses = size + 1, 0 if inside or size in marks else misses + 1
            if misses > misses_allowed:
                later = [mark for mark in marks if mark >= size]
                if not later:
                    return
                size, misses = max(size, later[0] - 1), 0

    def at(self, size: int | None, width: int) -> Iterator[Spot]:
        """Values of all the integer names: those within `width` of 0, and those near a landmark."""
        self._trials = _MAX_TRIALS
        return iter([{}]) if size is None else self._integers({}, size, width)

    def _integers(self, earlier: Spot, value: int, width: int) -> Iterator[Spot]:
        spot = {**earlier, (word := self.integers[len(earlier)]): value}
        self._trials -= 1
        if self._trials < 0 or not self._allows(spot, word):
            return
        if len(spot) == len(self.integers):
            if self.samples(spot):
                self._trials = _MAX_TRIALS
                yield spot
            return
        following = self.integers[len(spot)]
        reach = 1 if following in self.few else width
        reach = max(reach, _BLIND_WIDTH) if following in self._blind else reach
        near = {mark + step for mark in self.landmarks(spot) for step in range(-2, 3)}
        for x in sorted({*range(-reach, reach + 1), *near}, key=lambda x: (abs(x), x < 0)):
            yield from self._integers(spot, x, width)

    def _allows(self, spot: Spot, word: str) -> bool:
        """Whether the conditions that this name completes are certainly true."""
        self.spent += 3
        due = (
            c for c in self.conditions if c.free <= spot.keys() and (word in c.free or not c.free)
        )
        try:
            return all(holds(condition, resolved(spot)) for condition in due)
        except NO_VALUE:
            return False

    def contains(self, whole: Spot) -> bool:
        return all(self._allows(whole, word) for word in whole) and bool(self.samples(whole))

    def generic(self, whole: Spot) -> Spot | None:
        """The spot with an indeterminate for each real name, if all can be had so."""
        spot = {**whole, **variables(self.reals)}
        values = {word: quick_value(formula, spot) for word, formula in self.defined.items()}
        exact = all(x is not None and not isinstance(x, arb) for x in values.values())
        return {**spot, **values} if self.reals and exact else None

    def samples(self, whole: Spot, extra: Poly | None = None, zeros: bool = False) -> list[Spot]:
        """The real names filled in, on each side of every landmark and on it.

        The roots of `extra` are landmarks too. With `zeros`, only spots on them are given.
        """
        key = *(whole[word] for word in self._tied), None if extra is None else Keyed(extra), zeros
        if key not in self._samples:
            self.spent += 50
            marks = self._bounds if zeros else self._mixed
            polys = polynomials(marks, {**whole, **variables(self.reals)}) if self.reals else []
            cells = Projection(self.reals, polys if extra is None else [extra, *polys])
            spots = self._reals(whole, cells, extra if zeros else None)
            found = [{w: x[w] for w in self.reals} for x in islice(spots, _MAX_SAMPLES)]
            found.sort(key=lambda x: sorted(map(simplicity, x.values()), reverse=True))
            self._samples[key] = found
        completed = (self._completed({**whole, **reals}) for reals in self._samples[key])
        return [spot for spot in completed if spot is not None]

    def _reals(self, spot: Spot, cells: Projection, zero: Poly | None) -> Iterator[Spot]:
        level = len(spot) - len(self.integers)
        if level == len(self.reals):
            yield from [spot] if self.reals or self._allows(spot, "") else []
            return
        word = self.reals[level]

        def extended(value: Any) -> Iterator[Spot]:
            longer = {**spot, word: value}
            return self._reals(longer, cells, zero) if self._allows(longer, word) else iter(())

        if zero is not None and level == last_variable(zero) and not _vanishes(zero, spot):
            for root in real_roots(zero, spot):
                yield from extended(_value(root))
            return
        needed = _cells(cells.roots(level, spot))
        if zero is None and not any(self._allows({**spot, word: x}, word) for x in _FRACTIONS):
            needed |= {
                plain(x + Fraction(side, 2)) for x in needed if x % 1 == 0 for side in (1, -1)
            }  # so that not every sample is whole
        wanted = max(2, 8 // len(self.reals)) if zero is None else 2
        wanted = len(_RANK) if word in self._blind else wanted
        for value in sorted({*_RANK, *needed}, key=lambda x: (simplicity(x), x)):
            if value in needed or wanted > 0:
                found = list(islice(extended(value), _MAX_SAMPLES // 2 ** (level + 1) + 1))
                # Most divisors vanish nowhere. The cells say where one might, so try few others.
                wanted -= bool(found) or (
                    zero is not None and self._allows({**spot, word: value}, word)
                )
                yield from found

    def _completed(self, spot: Spot) -> Spot | None:
        values = {}
        for word, formula in self.defined.items():
            try:
                values[word] = evaluate(formula, resolved(spot))
                if isinstance(values[word], arb):
                    known = {w: x if type(x) is Expr else as_formula(x) for w, x in spot.items()}
                    values[word] = substitute(formula, known)
            except (Undefined, Unevaluated):
                return None
        return {word: {**spot, **values}[word] for word in self.domain.names}


def _solved(domain: Domain) -> tuple[dict[str, Expr], list[Expr]]:
    """The real names that equations define, and the other conditions without those names."""
    defined: dict[str, Expr] = {}
    rest = []
    for condition in (part for whole in domain.conditions for part in conjuncts(whole)):
        sides = substitute(condition, defined).args if condition.op == "=" else ()
        for word, formula in (sides, sides[::-1]) if sides else ():
            if word.op == "name" and word.value not in domain.integers | formula.free:
                new = {word.value: formula}
                defined = {w: substitute(x, new) for w, x in defined.items()} | new
                break
        else:
            rest.append(condition)
    return defined, [substitute(condition, defined) for condition in rest]


def _cells(roots: Sequence[Root]) -> set[int | Fraction]:
    """Each rational root, and a simple value in each stretch that the roots leave."""
    ends = [(None, None), *sorted({(root.low, root.high) for root in roots}), (None, None)]
    values = {root.low for root in roots if root.poly is None}
    for (_, low), (high, _) in pairwise(ends):
        if low is None or high is None or low < high:
            values.add(simplest_between(low, high))
    return set(map(plain, values))


def _value(root: Root) -> Any:
    if root.poly is None:
        return plain(root.low)
    return root.formula() or ball(root.low).union(ball(root.high))


def _vanishes(poly: Poly, spot: Mapping[str, Any]) -> bool:
    names = poly.context().names()
    known = {w: spot[w] for w in names if isinstance(spot.get(w), int | Fraction)}
    return bool(poly.subs({w: fmpq(*x.as_integer_ratio()) for w, x in known.items()}).is_zero())
