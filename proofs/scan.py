"""The cross-check: a claim at every simple point of its domain, one value of n at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from flint import arb

from urnproof.exact.claims import Claim, Domain
from urnproof.exact.errors import InputError, Undefined
from urnproof.exact.formula import Expr, num, substitute, walk
from urnproof.exact.numbers import subtract
from urnproof.exact.ratio import Poly, Ratio, factored
from urnproof.proofs import infinite
from urnproof.proofs.points import Points, Spot
from urnproof.proofs.probe import PRECISIONS, Finding, Probe, State
from urnproof.proofs.search import prove
from urnproof.proofs.verdict import Coverage

_TRIED_FOR_A_LIMIT = 4
_MAX_UNMADE = 40  # values of n at which no claim is made, before the scan gives up


@dataclass(frozen=True)
class Plan:
    """How far a scan goes. Steps are evaluations of one node of a formula."""

    rounds: int  # values of n
    least: int  # of those, how many are begun whatever they cost
    steps: float  # after which no further round is begun
    hard_steps: float  # after which a round is broken off
    effort: float  # for one law
    samples: int  # of the real names at one point, where they cannot stay symbolic
    trusting: bool = False  # the claim is proved, so digits that agree are enough
    symbolic: bool = True
    up_to: int | None = None


CROSS_CHECK = Plan(6, 4, 3_000, 40_000, 0.002, 2, trusting=True)
SEARCH = Plan(20, 4, 40_000, 250_000, 0.002, 24)


def plan_for(base: Plan, up_to: int | None) -> Plan:
    if up_to is None:
        return base
    no_end = float("inf")
    return replace(
        base, rounds=2 * up_to + 1, steps=no_end, hard_steps=no_end, effort=1, up_to=up_to
    )


@dataclass(frozen=True)
class Failure:
    spot: Spot
    finding: Finding
    pole: Poly | None = None  # the irreducible divisor, if the spot is an irrational root of it


@dataclass
class Round:
    """What one value of n showed."""

    failure: Failure | None = None
    wholes: list[Spot] = field(default_factory=list)  # at which the claim was found true
    symbolic: bool = True
    numerical: bool = False
    doubt: str = ""  # why some point could not be settled
    too_much: str = ""  # why the round was broken off


@dataclass(frozen=True)
class Scanned:
    failure: Failure | None
    coverage: Coverage | None  # None if no round was completed
    found_points: bool
    last: int | None  # the last n of the coverage
    doubt: str
    too_much: str
    unmade: int  # values of n at which a condition had probability 0 everywhere


def at_spot(claim: Claim, spot: Spot) -> Claim:
    """The claim with these values for some of its names."""
    values = {word: x if isinstance(x, Expr) else num(x) for word, x in spot.items()}
    names = tuple(word for word in claim.domain.names if word not in values)
    conditions = (substitute(condition, values) for condition in claim.domain.conditions)
    left = tuple(condition for condition in conditions if condition.free)
    domain = Domain(names, claim.domain.integers & set(names), left)
    formula = substitute(claim.formula, values)
    return Claim(formula, formula, claim.process and claim.process.at(values), domain)


class Scanner:
    def __init__(self, claim: Claim, plan: Plan, steering: Iterable[Expr] = ()) -> None:
        self.claim, self.plan = claim, plan
        terms = [node for node in walk(claim.formula) if node.op == "process"]
        terms += [claim.process.term] if claim.process else []
        costly = {word for term in terms for word in term.free}
        self.points = Points(claim.domain, [claim.formula, *terms, *steering], costly)
        route = infinite.quick if plan.trusting else infinite.certified
        self.probe = Probe(claim.process, route, plan.effort)
        self.endless = not claim.formula.ops.isdisjoint(("lim", "oo"))

    def scan(self) -> Scanned:
        plan, probe = self.plan, self.probe
        probe.allowed = probe.spent + plan.hard_steps
        done: list[Round] = []
        last, begun, unmade, doubt, result = None, 0, 0, "", Round()
        for size in self.points.sizes():
            past = plan.up_to is not None and abs(size or 0) > plan.up_to and begun
            least = 1 if self.endless else plan.least
            if past or (begun - unmade >= least and probe.spent > plan.steps):
                break
            begun += 1
            result = self.round(size, self._width())
            doubt = doubt or result.doubt
            if result.failure or result.too_much:
                break
            unmade += not (result.wholes or result.doubt)
            if not doubt and result.wholes:
                done, last = [*done, result], size
            if begun - unmade >= plan.rounds or unmade > _MAX_UNMADE:
                break
        coverage = self._coverage(done) if done else None
        return Scanned(result.failure, coverage, bool(begun), last, doubt, result.too_much, unmade)

    def _width(self) -> int:
        """How far an index goes: past the last n if it is alone, and less if there are several."""
        indices = len(set(self.points.integers[1:]) - self.points.few)
        alone = self.plan.up_to or min(self.plan.rounds, 12)
        return 1 if self.endless else alone + 1 if indices < 2 or self.plan.up_to else 8 // indices

    def round(self, size: int | None, width: int) -> Round:
        result = Round()
        for whole in self.points.at(size, width):
            self._at_integers(whole, result)
            self.probe.spent, self.points.spent = self.probe.spent + self.points.spent, 0
            if result.failure or result.too_much:
                break
        return result

    def _at_integers(self, whole: Spot, result: Round) -> None:
        points, plan = self.points, self.plan
        generic = points.generic(whole) if plan.symbolic and not self.endless else None
        found = self.probe.finding(self.claim.formula, generic, PRECISIONS[:1]) if generic else None
        settled = found is not None and found.state in (State.HOLDS, State.UNMADE)
        made = found is not None and found.state is State.HOLDS
        spots = points.samples(whole)
        special: list[tuple[Spot, Poly]] = []
        if settled:
            special = list(self._zeros(whole, self.probe.divisors | self.probe.poles))
            # A symbolic law cannot tell that a weight is negative. One at a sample can.
            spots = [] if plan.trusting or not self.claim.process else spots[:2]
        elif plan.trusting and self.endless:
            spots = spots[:_TRIED_FOR_A_LIMIT][::-1]  # the least special first, until one settles
        elif plan.trusting:
            spots = spots[-1:] + spots[:-1][: plan.samples - 1]
        else:
            spots = self._telling(whole, found)
        result.symbolic &= settled
        doubt = result.doubt
        for spot, divisor in [*((spot, None) for spot in spots), *special]:
            if divisor is not None and not _is_rational(spot, points.reals):
                self._irrational_pole(spot, generic or {}, divisor, result)
                continue
            found = self._finding(spot, result)
            made |= found.state is State.HOLDS
            if made and plan.trusting and self.endless:
                result.doubt = doubt
                break
            if found.state is State.FAILS:
                undefined = any(isinstance(side, Undefined) for side in found.sides)
                if not (undefined and result.failure):  # two values say more than a pole
                    result.failure = Failure(spot, found)
                if not undefined:
                    return
            elif found.state is State.TOO_MUCH:
                result.too_much = found.why
                return
            elif found.state in (State.OPEN, State.CLOSE):
                result.doubt = result.doubt or f"{place(spot)}{found.why}"
        result.wholes += [whole] if made else []

    def _finding(self, spot: Spot, result: Round) -> Finding:
        formula, probe, trusting = self.claim.formula, self.probe, self.plan.trusting
        try:
            found = probe.finding(formula, spot, PRECISIONS[:1] if trusting else PRECISIONS)
        except InputError as error:
            reals = {word: x for word, x in spot.items() if word in self.points.few}
            raise InputError(f"{place(reals)}{error}") from None
        if trusting and self.endless and found.state is State.FAILS:
            second = Probe(self.claim.process, infinite.careful, self.plan.effort)
            found = second.finding(formula, spot, PRECISIONS[:1])
        if trusting and found.state in (State.HOLDS, State.CLOSE):
            result.numerical |= self.endless or found.state is State.CLOSE
            return replace(found, state=State.HOLDS)
        if found.state is State.CLOSE and not result.doubt:
            with infinite.charged(probe) as work:
                if prove(at_spot(self.claim, spot), budget=work).theorem:
                    return replace(found, state=State.HOLDS)
        return found

    def _zeros(self, whole: Spot, divisors: set[Ratio]) -> Iterator[tuple[Spot, Poly]]:
        """The spots of the domain at which a generic value may not be the true one."""
        factors = {str(f): f for divisor in divisors for f, _ in factored(divisor.top)[1]}
        for text in sorted(factors, key=lambda text: (len(text), text)):
            for spot in self.points.samples(whole, factors[text], zeros=True)[: self.plan.samples]:
                yield spot, factors[text]

    def telling(self, whole: Spot) -> list[Spot]:
        generic = self.points.generic(whole)
        return self._telling(
            whole, self.probe.finding(self.claim.formula, generic) if generic else None
        )

    def _telling(self, whole: Spot, generic: Finding | None) -> list[Spot]:
        """The simple samples, and then one at each sign of the gap between the two sides."""
        spots = self.points.samples(whole)[: self.plan.samples]
        if generic is None or generic.state is not State.VARIES:
            return spots
        exact = all(isinstance(side, int | Fraction | Ratio) for side in generic.sides)
        gap = subtract(*generic.sides) if exact else None
        signs = self.points.samples(whole, gap.top * gap.bottom) if isinstance(gap, Ratio) else []
        return spots + [spot for spot in signs if spot not in spots][: self.plan.samples]

    def _irrational_pole(self, spot: Spot, generic: Spot, divisor: Poly, result: Round) -> None:
        self.probe.vanishing = divisor
        found = self.probe.finding(self.claim.formula, generic, PRECISIONS[:1])
        in_a_law = self.probe.vanishes(self.probe.divisors)
        self.probe.vanishing = None
        if found.state is State.FAILS and not in_a_law and arb not in map(type, spot.values()):
            result.failure = result.failure or Failure(spot, found, divisor)
        else:
            zero = Ratio(divisor).formula()
            result.doubt = f"{place(spot)}the divisor {zero} is 0, which no rational point shows"

    def _coverage(self, rounds: list[Round]) -> Coverage:
        points = self.points
        wholes = [whole for result in rounds for whole in result.wholes]
        ranges, sampled = [], []
        for word in points.integers:
            low, high = min(x[word] for x in wholes), max(x[word] for x in wholes)
            if word == points.integers[0] or not self._has_gap(wholes, word, low, high):
                ranges.append((word, low, high))
            else:
                sampled.append(word)
        symbolic = all(result.symbolic for result in rounds)
        numerical = any(result.numerical for result in rounds)
        reals = tuple(points.reals)
        return Coverage(
            len(wholes),
            tuple(ranges),
            reals if symbolic else (),
            (*sampled, *(() if symbolic else reals)),
            numerical,
        )

    def _has_gap(self, wholes: list[Spot], word: str, low: int, high: int) -> bool:
        """Whether the scan passed over a value of this name that the domain has."""
        seen = {tuple(whole.values()) for whole in wholes}
        beside = ({**x, word: x[word] + step} for x in wholes for step in (1, -1))
        unseen = (x for x in beside if low <= x[word] <= high and tuple(x.values()) not in seen)
        return any(map(self.points.contains, unseen))


def _is_rational(spot: Spot, names: Iterable[str]) -> bool:
    return all(isinstance(spot[word], int | Fraction) for word in names)


def place(spot: Spot) -> str:
    """Such as "at n = 2, u = 1/3, ", to open a sentence."""
    values = (
        x.str(10) if type(x) is arb else x if type(x) is Expr else num(x) for x in spot.values()
    )
    text = "".join(f"{word} = {value}, " for word, value in zip(spot, values, strict=True))
    return f"at {text}" if text else ""
