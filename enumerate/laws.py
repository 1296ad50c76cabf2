"""The joint laws of one process at one point, each by the cheapest route and found once."""

from __future__ import annotations

from urnproof.enumerate.budget import Budget
from urnproof.enumerate.counts import block_counts
from urnproof.enumerate.facts import OF_SHAPE, Fact, Facts, Joint, reader
from urnproof.enumerate.lumped import lumped
from urnproof.enumerate.states import BlockStates, CannotPool, UrnStates
from urnproof.enumerate.weights import Weights, is_negative
from urnproof.enumerate.wholes import cleared
from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import Point
from urnproof.exact.formula import BLOCKS, SIZE, num
from urnproof.exact.numbers import plain
from urnproof.exact.processes import Blocks, Removal, Urn
from urnproof.exact.ratio import Ratio

_SHARED_SHAPES_TO = 45  # draws
# Below these, importing NumPy takes longer than the law does.
_LAYERS_FROM = 20  # draws
_LAYERS_FROM_STATES = 4_000


class Laws:
    def __init__(self, rule: Blocks | Urn | Removal, point: Point, steps: int | None = None):
        self.rule, self.point, self.steps = rule, point, steps
        self.weights = Weights(rule.refill if isinstance(rule, Removal) else rule, point)
        self.labels, self.divisors = self.weights.labels, self.weights.divisors
        self.symbolic = any(type(value) is Ratio for value in point.values())
        self._found: dict[Facts, Joint, reader] = {}

    def joint(self, facts: Facts, effort: float) -> Joint:
        """The joint law of facts that are `essential`."""
        if facts not in self._found:
            self._found[facts] = self._joint(facts, effort)
        return self._found[facts]

    def _joint(self, facts: Facts, effort: float) -> Joint:
        if not facts:
            return Joint((), (), [1], 1, self.labels)
        budget = Budget(facts, self.labels, effort)
        if isinstance(self.rule, Removal):
            return self._of_chain(self.rule, facts, budget)
        weights = self.weights
        if all(fact.op in OF_SHAPE for fact in facts):
            weights = self._as_blocks() or weights
        if isinstance(weights.rule, Urn):
            return self._of_urn(UrnStates(weights, facts, budget), facts, budget)
        try:
            return self._of_blocks(BlockStates(weights, facts, budget), facts, budget)
        except CannotPool:
            if budget.draws > _LAYERS_FROM:  # a bad rule is better news than a refusal
                self.joint((Fact("shape", _LAYERS_FROM),), effort)
            return self._of_blocks(BlockStates(weights, facts, budget, pool=False), facts, budget)

    def _of_urn(self, states: UrnStates, facts: Facts, budget: Budget) -> Joint:
        sizes = Fact("sizes", budget.draws)
        if all(reader(sizes, fact, self.labels) for fact in facts):
            if not states.merged and facts != (sizes,):
                return self.joint((sizes,), budget.effort).marginal(facts)
            if not self.symbolic and sum(states.counts()) > _LAYERS_FROM_STATES:
                from urnproof.enumerate.layers import urn_law

                return urn_law(states, budget).marginal(facts)
        return lumped(states, facts, budget)

    def _of_blocks(self, states: BlockStates, facts: Facts, budget: Budget) -> Joint:
        time = budget.draws
        shape = Fact("shape", time)
        if not all(reader(shape, fact, self.labels) for fact in facts):
            return lumped(states, facts, budget)
        if facts != (shape,):
            # The sizes past the first few are usually asked for in turn, so they share one law.
            shared = states.cap > 3 and time <= _SHARED_SHAPES_TO and not self.symbolic
            if states.cap == time or shared or (shape,) in self._found:
                return self.joint((shape,), budget.effort).marginal(facts)
            numeric = not states.cap and not self.symbolic
            if numeric and (counts := block_counts(states.weights, budget)):
                return counts.marginal(facts)
        elif not self.symbolic and time >= _LAYERS_FROM and 6 * (self.labels or time) >= time:
            from urnproof.enumerate.layers import shape_law  # with fewer labels, few shapes occur

            return shape_law(states.weights, budget)
        return lumped(states, facts, budget)

    def _as_blocks(self) -> Weights | None:
        """An urn whose colours are all alike, and only add to themselves, is a rule on blocks."""
        if not isinstance(self.rule, Urn):
            return None
        start, add = self.weights.urn
        first, step = start[0], add[0][0]
        if not first or is_negative(first) or is_negative(step) or any(x != first for x in start):
            return None
        if any(
            x != (step if i == j else 0) for i, row in enumerate(add) for j, x in enumerate(row)
        ):
            return None
        a, delta, width = self.rule.start[0], self.rule.add[0][0], num(len(start))
        blocks = Weights(
            Blocks(a + delta * SIZE, (width - BLOCKS) * a, width), self.point, self.divisors
        )
        blocks.check_total(plain(first * len(start)))  # the first draw is from the balls too
        return blocks

    def _of_chain(self, rule: Removal, facts: Facts, budget: Budget) -> Joint:
        time = budget.draws
        if any(fact.op not in OF_SHAPE or fact.time != time for fact in facts):
            raise InputError(
                "a removal chain has only shape, K, Z(i) and largest, and only at one n at a time"
            )
        shape = (Fact("shape", time),)
        if facts != shape:
            return self.joint(shape, budget.effort).marginal(facts)
        if not time:
            return Joint(shape, [[()]], [1], 1, None)
        from urnproof.enumerate.chain import chain_law

        law = chain_law(rule, {**self.point, "n": time}, self.steps, self.divisors, budget.effort)
        total, *masses = cleared([1, *law.values()])
        return Joint(shape, [list(law)], masses, total, None)
