"""What a refuted claim may have meant: a small edit, a narrower domain, or the derived form.

Candidates are sifted on exact values at a few points, which enumeration finds once. The few that
are left are checked like any claim, and one is offered only with that verdict.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice
from typing import Any

from urnproof.enumerate.needs import open_nodes
from urnproof.exact.claims import Claim, read_claim
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Point, holds
from urnproof.exact.formula import (
    BINDERS,
    FUNCTIONS,
    MOMENTS,
    OUTCOMES,
    RELATIONS,
    ZERO,
    Expr,
    N,
    call,
    conjuncts,
    is_random,
    name,
    num,
    rewrite,
    total,
    walk,
)
from urnproof.exact.numbers import Value
from urnproof.exact.sorts import NUMBER, sort
from urnproof.proofs import infinite
from urnproof.proofs.check import check_claim, derive_claim
from urnproof.proofs.points import Points, Spot, resolved
from urnproof.proofs.probe import PRECISIONS, Finding, Probe, State
from urnproof.proofs.repair_edits import divided, edits, scaled, shifted, signed
from urnproof.proofs.verdict import CHECKED, PROVED, Verdict, Witness

STEPS = 120_000  # of evaluation, for sifting the edits of one claim
_STEPS_PER_EDIT = 25  # for writing it down
_STEPS_PER_SPOT = 15_000
_MAX_CHECKS = 3  # of edits, and again of narrower domains, that reach the prover
_EFFORT = 0.0005  # for one law
_SIZES, _SPOTS_PER_SIZE, _MAX_OUTCOMES = 5, 8, 32
_TRUE = (State.HOLDS, State.CLOSE)
_OTHER_RELATIONS = {"<": ("<=", ">", ">="), ">": (">=", "<", "<="), "<=": (">=",), ">=": ("<=",)}
_OPAQUE = {*FUNCTIONS, *MOMENTS, "under", "lim"} - {"min", "max", "abs"}
Candidates = Iterator[tuple[Claim, str]]


def repaired(claim: Claim, witness: Witness) -> Verdict | None:
    """A claim near this refuted one that is proved or, failing that, checked."""
    sieve = _Sieve(claim, witness)
    edited = _first_true(_edited(claim, witness, sieve))
    if edited is not None and edited.verdict == PROVED:
        return edited
    narrower = None if edited else _first_true(_narrowed(claim, sieve))
    if narrower is not None and narrower.verdict == PROVED:
        return narrower
    if narrower is not None and (narrower.coverage is None or narrower.coverage.sampled):
        narrower = None  # it was fitted to sample values, so more of them say little
    return _derived(claim) or edited or narrower


def _first_true(candidates: Candidates) -> Verdict | None:
    """Any other that is true has the same values, and would be no easier to prove."""
    for candidate, edit in islice(candidates, _MAX_CHECKS):
        with suppress(InputError):
            verdict = check_claim(candidate, repair=False)
            if verdict.verdict in (PROVED, CHECKED):
                return replace(verdict, edit=edit)
    return None


class _Sieve(Probe):
    """Tries formulas at the same few spots, and so evaluates only what an edit has changed."""

    def __init__(self, claim: Claim, witness: Witness) -> None:
        super().__init__(claim.process, _limit_value, _EFFORT)
        self.claim, self.witness = claim, dict(witness.at)
        self._values: dict[Any, dict[Any, Value]] = {}
        self._last: dict[int, Mapping[str, Any]] = {}
        self._spot: Spot = {}
        self._point: Point | None = None
        self._known: dict[Any, Value] = {}
        # The middle of the range comes first: far enough from its ends to tell formulas apart.
        spots = list(self._affordable(_spots(claim)))
        self.spots = [*spots[len(spots) // 2 :], *spots[: len(spots) // 2], self.witness]
        self.spent = 0

    def _affordable(self, spots: list[Spot]) -> Iterator[Spot]:
        """Those at which the claim is about few outcomes, until several in a row are not."""
        misses = 0
        for spot in spots:
            misses += 1
            with suppress(InputError, Undefined, Unevaluated):
                cases = super().cases(self.claim.formula, resolved(spot))
                if not any(islice(cases, _MAX_OUTCOMES, None)):
                    misses = 0
                    yield spot
            if misses == _SPOTS_PER_SIZE:
                return

    def at(self, formula: Expr, spot: Spot) -> Finding:
        self._spot, self.allowed = spot, self.spent + _STEPS_PER_SPOT
        try:
            return self.finding(formula, spot, PRECISIONS[:1])
        except InputError as error:  # such as a rule that is no probability at a later time
            return Finding(State.OPEN, str(error))

    def cases(self, formula: Expr, point: Point) -> Iterator[tuple[Mapping[str, Any], Point]]:
        spot = id(self._spot)
        last = self._last.get(spot)  # the outcome that stopped one formula may well stop the next
        for outcomes, at in sorted(super().cases(formula, point), key=lambda x: x[0] != last):
            key, self._last[spot] = (spot, *outcomes.items()), outcomes
            self._point, self._known = at, self._values.setdefault(key, {})
            yield outcomes, at

    def value(self, formula: Expr, point: Point) -> Value:
        if point is not self._point or not formula.args:
            return super().value(formula, point)
        key = formula, self.process and self.process.term
        if key not in self._known:
            self._known[key] = super().value(formula, point)
        return self._known[key]

    def passes(self, formula: Expr) -> list[Finding]:
        """What the formula gives where it holds, or nothing if it fails somewhere."""
        found = []
        for place, spot in enumerate(self.spots):
            finding = self.at(formula, spot)
            if finding.state in _TRUE:
                found.append(finding)
            elif finding.state is State.FAILS:
                self.spots.insert(0, self.spots.pop(place))  # it is likely to stop the next too
                return []
            elif finding.state is not State.UNMADE and spot is not self.witness:
                if self.at(self.claim.formula, spot).state in (*_TRUE, State.FAILS):
                    return []  # the edit has made it too hard
                self.spots.pop(place)
                return self.passes(formula)
        return found


def _limit_value(probe: Probe, formula: Expr, point: Point) -> Value:
    """The prover has its own budget, so its work does not count against one spot's."""
    before = probe.spent
    try:
        return infinite.certified(probe, formula, point)
    finally:
        probe.allowed += probe.spent - before


def _spots(claim: Claim) -> list[Spot]:
    """A few points of the domain for each of its first values of n."""
    terms = [claim.process.term] if claim.process else []
    points = Points(claim.domain, [claim.formula], {w for term in terms for w in term.free})
    endless = not claim.formula.ops.isdisjoint(("lim", "oo"))
    spots: list[Spot] = []
    for size in islice(points.sizes(), 2 if endless else _SIZES):
        wholes = list(islice(points.at(size, 3), 4 * _SPOTS_PER_SIZE))
        wholes = wholes[:: 1 + (len(wholes) - 1) // _SPOTS_PER_SIZE]
        for whole in wholes[:2] if endless else wholes:
            samples = points.samples(whole)
            count = min(len(samples), _SPOTS_PER_SIZE if size is None else 2)
            spots += [samples[(len(spots) + j) % len(samples)] for j in range(count)]
    return spots


def _restated(claim: Claim, statement: Expr, conditions: tuple[Expr, ...] | None = None) -> Claim:
    domain = claim.domain
    types = [call("integer" if w in domain.integers else "real", name(w)) for w in domain.names]
    where = [*(domain.conditions if conditions is None else conditions), *types]
    return read_claim(statement, claim.process, where)


def _subject(link: Expr) -> int:
    """Which side names what the claim is about. The other is its formula."""
    left, right = (is_random(x) or not x.ops.isdisjoint(("lim", "oo")) for x in link.args)
    return int(right and not left)


def _edited(claim: Claim, witness: Witness, sieve: _Sieve) -> Candidates:
    link, links = witness.link, conjuncts(claim.statement)
    if link not in links or link.op not in RELATIONS or sort(link.args[0]) != NUMBER:
        return
    for new, edit in _links(claim, link, sieve):
        sieve.spent += _STEPS_PER_EDIT
        if sieve.spent > STEPS:
            return
        statement = call("and", *(new if x == link else x for x in links)) if links[1:] else new
        with suppress(InputError):
            plain = claim.statement == claim.formula
            formula = statement if plain else _restated(claim, statement).formula
            found = sieve.passes(formula)
            # An inequality must be met somewhere and, unless only its sign changed, not everywhere.
            sharp = new.args == link.args or len({_is_equal(x) for x in found}) == 2
            if found and (new.op == "=" or sharp) and _says_something(formula, found, sieve):
                yield _restated(claim, statement), str(edit)


def _links(claim: Claim, link: Expr, sieve: _Sieve) -> Iterator[tuple[Expr, object]]:
    """The relation after each edit, and what to call the edit."""
    for op in _OTHER_RELATIONS.get(link.op, ()):
        yield call(op, *link.args), f"{op} for {link.op}"
    domain, subject = claim.domain, _subject(link)
    counts = [name(word) for word in domain.names if word in domain.integers]
    reals = [name(word) for word in domain.names if word not in domain.integers]
    if any(node.op in OUTCOMES for node in walk(link)) and open_nodes(link):
        counts.append(call("K", N))

    def with_side(position: int, side: Expr) -> Expr:
        return link.with_args(side if j == position else x for j, x in enumerate(link.args))

    for edit in edits(link.args[1 - subject], counts, reals):
        yield with_side(1 - subject, edit.formula), edit
    for side, words in _fitted(claim, link, sieve):
        yield with_side(1 - subject, side), words
    if link.args[subject].op in ("+", "*", "/", "sum", "prod"):
        for edit in edits(link.args[subject], counts, reals):
            yield with_side(subject, edit.formula), edit


def _fitted(claim: Claim, link: Expr, sieve: _Sieve) -> Iterator[tuple[Expr, str]]:
    """The formula with the constant factor or term that makes it right at one point."""
    subject = _subject(link)
    sides = (sieve.at(claim.formula, spot).sides for spot in [sieve.witness, *sieve.spots[:3]])
    exact = (x for x in sides if x and all(type(y) in (int, Fraction) and y for y in x))
    for values in islice(exact, 1):
        side, true, claimed = link.args[1 - subject], values[subject], values[1 - subject]
        top, bottom = (ratio := Fraction(true) / claimed).as_integer_ratio()
        multiple = scaled(side, num(abs(top)))
        multiple = divided(multiple, num(bottom)) if bottom > 1 else multiple
        if side.free:
            yield -multiple if top < 0 else multiple, f"a factor {ratio}"
            yield shifted(side, true - claimed), f"a term {signed(true - claimed)}"


def _is_equal(found: Finding) -> bool:
    return bool(found.sides) and bool(found.sides[0] == found.sides[1])


def _says_something(formula: Expr, found: list[Finding], sieve: _Sieve) -> bool:
    """False of 0 = 0, of x = x, and of what holds whatever its functions and means may be."""
    links = conjuncts(formula)
    if any(_sorted(link.args[0]) == _sorted(link.args[1]) for link in links):
        return False
    stated_zero = any(ZERO in link.args for link in conjuncts(sieve.claim.formula))
    if not stated_zero and not open_nodes(formula) and all(x.sides == (0, 0) for x in found):
        return False
    if formula.ops.isdisjoint(_OPAQUE):
        return True
    scrambled = rewrite(formula, _scrambled)
    return any(sieve.at(scrambled, spot).state not in _TRUE for spot in sieve.spots)


def _sorted(formula: Expr) -> Expr:
    args = [_sorted(arg) for arg in formula.args]
    return formula.with_args(sorted(args, key=str) if formula.op in ("+", "*") else args)


def _scrambled(node: Expr) -> Expr | None:
    """An arbitrary function in place of one that means something."""
    if node.op not in _OPAQUE and not (node.op in BINDERS and "oo" in node.ops):
        return None
    if node.op in FUNCTIONS:
        label, args = node.op, [rewrite(arg, _scrambled) for arg in node.args]
    else:
        label, args = str(_sorted(node)), [name(word) for word in sorted(node.free)]
    seed = zlib.crc32(label.encode())
    return total([num(seed), *((x + num(seed % 97 + j)) ** (j + 3) for j, x in enumerate(args))])


def _narrowed(claim: Claim, sieve: _Sieve) -> Candidates:
    """The claim without a boundary of its domain, if that is where it fails."""
    found = [(spot, sieve.at(claim.formula, spot)) for spot in sieve.spots]
    bad = [sieve.witness, *(spot for spot, x in found if x.state is State.FAILS)]
    good = [(spot, x) for spot, x in found if x.state in _TRUE and spot is not sieve.witness]
    kept = {
        condition: [(spot, x) for spot, x in good if _meets(condition, spot)]
        for condition in _bounds(claim, bad)
        if not any(_meets(condition, spot) for spot in bad)
    }
    for condition, left in sorted(kept.items(), key=lambda item: -len(item[1])):
        # What is left of the domain must be more than a boundary itself.
        varied = all(len({spot[word] for spot, _ in left}) > 1 for word in condition.free)
        wide = varied and len(left) >= len(found) // 5
        if wide and _says_something(claim.formula, [x for _, x in left], sieve):
            others = (c for c in claim.domain.conditions if not _is_weaker(c, condition))
            with suppress(InputError):
                yield _restated(claim, claim.statement, (*others, condition)), str(condition)


def _bounds(claim: Claim, bad: list[Spot]) -> Iterator[Expr]:
    """Conditions that may shut out the bad spots. None bounds an integer above by a number."""
    domain, first = claim.domain, bad[0]
    words = [w for w in domain.names if all(type(x[w]) in (int, Fraction) for x in bad)]
    for word in words:
        x, low, high = name(word), min(x[word] for x in bad), max(x[word] for x in bad)
        if word in domain.integers:
            yield call(">=", x, signed(high + 1))
        else:
            yield from (call(">", x, signed(high)), call("<", x, signed(low)))
            yield from (
                call(">=", x, signed(high // 1 + 1)),
                call("<=", x, signed(-(-low // 1) - 1)),
            )
    for a, b in combinations(words, 2):
        if (a in domain.integers) == (b in domain.integers):
            pair = name(b), name(a)
            yield from (call(op, *pair) for op in ("<", ">"))
            if first[a] != first[b] and _varies(claim, a, b):
                yield from (call(op, *pair) for op in ("<=", ">="))
            yield call("!=", *pair)
    yield from (call("!=", name(word), signed(first[word])) for word in words)


def _varies(claim: Claim, a: str, b: str) -> bool:
    """Whether no condition ties these names, so that a <= b leaves more than a = b."""
    parts = chain.from_iterable(map(conjuncts, claim.domain.conditions))
    return not any({a, b} <= part.free for part in parts)


def _meets(condition: Expr, spot: Spot) -> bool:
    try:
        return holds(condition, resolved({word: spot[word] for word in condition.free}))
    except (Undefined, Unevaluated):
        return False


def _is_weaker(old: Expr, new: Expr) -> bool:
    """Whether both bound one name by a number on the same side, so that the new one is enough."""
    bounds = all(x.op in ("<", "<=", ">", ">=") and not x.args[1].free for x in (old, new))
    return bounds and old.op[0] == new.op[0] and old.args[0] == new.args[0]


def _derived(claim: Claim) -> Verdict | None:
    link = claim.statement
    if link.op != "=":
        return None
    subject = _subject(link)
    quantity = link.args[subject]
    if sort(quantity) != NUMBER or quantity.ops.isdisjoint((*MOMENTS, *BINDERS)):
        return None
    with suppress(InputError):
        derivation = derive_claim(
            replace(claim, statement=quantity, formula=claim.formula.args[subject])
        )
        for case in derivation.cases[:1]:
            if case.formula.ops.isdisjoint(MOMENTS) and not _is_restatement(quantity, case.formula):
                return Verdict(
                    PROVED,
                    case.claim,
                    theorem=case.theorem,
                    coverage=derivation.coverage,
                    edit="the derived form",
                )
    return None


def _is_restatement(quantity: Expr, formula: Expr) -> bool:
    """A sum for a sum is no news."""
    return not is_random(quantity) and not formula.ops.isdisjoint(quantity.ops & set(BINDERS))
