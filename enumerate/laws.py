"""The joint laws of one process at one point, each by the cheapest route and found once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from urnproof.enumerate.budget import MAX_STATES, Budget, outcome_count
from urnproof.enumerate.counts import block_counts
from urnproof.enumerate.facts import OF_SHAPE, Fact, Facts, Joint, partition_of, reader, sequence_of
from urnproof.enumerate.lumped import lumped
from urnproof.enumerate.states import BlockStates, CannotPool, UrnStates
from urnproof.enumerate.uniform_urns import as_blocks, as_urn
from urnproof.enumerate.weights import Weights, bumped
from urnproof.enumerate.wholes import cleared
from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import Point
from urnproof.exact.numbers import Value, multiply, pairwise
from urnproof.exact.processes import Blocks, Removal, Urn
from urnproof.exact.ratio import Ratio

if TYPE_CHECKING:
    from concurrent.futures import Executor

_SHARED_SHAPES_TO = 45  # draws
_SHAPES_TO = 70
# Below these, importing NumPy takes longer than the law does.
_LAYERS_FROM = 20  # draws
_LAYERS_FROM_STATES = 4_000


@dataclass(frozen=True)
class Route:
    """How laws are found: by the exhaustive walk or not, and for a chain, after how many steps."""

    exhaustive: bool = False
    executor: Executor | None = None
    steps: int | None = None


class Laws:
    def __init__(self, rule: Blocks | Urn | Removal, point: Point, route: Route | None = None):
        self.rule, self.point, self.route = rule, point, route or Route()
        self.weights = Weights(rule.refill if isinstance(rule, Removal) else rule, point)
        self.labels, self.divisors = self.weights.labels, self.weights.divisors
        self.symbolic = any(type(value) is Ratio for value in point.values())
        self.work = 0
        self._found: dict[Facts, Joint] = {(): Joint((), (), [1], 1, self.labels)}

    def joint(self, facts: Facts, effort: float) -> Joint:
        """The joint law of facts that are `essential`."""
        if facts not in self._found:
            budget = Budget(facts, self.labels, effort)
            self._found[facts] = self._joint(facts, budget)
            self.work += int(budget.spent)
        return self._found[facts]

    def follows(self, op: str) -> bool:
        """Whether a sequence or partition is one path, which `chance` may follow."""
        single = isinstance(self.rule, Blocks) or (isinstance(self.rule, Urn) and op == "sequence")
        return single and not self.route.exhaustive

    def chance(self, fact: Fact, outcome: Any) -> Value:
        """The probability of one sequence or partition, by the chain rule."""
        labelled = self.labels is not None and fact.op == "sequence"
        try:
            draws = outcome if fact.op == "sequence" else sequence_of(outcome)
        except (TypeError, IndexError):  # the list is no partition
            return 0
        if len(draws) != fact.time or (fact.op == "partition" and partition_of(draws) != outcome):
            return 0
        if labelled and self.weights.label_count * fact.time > MAX_STATES:
            raise Budget((fact,), self.labels, 1).refusal()
        sizes, chances = (0,) * self.labels if labelled else (), []
        for label in draws:
            chances.append(dict(self.weights.draws(sizes, labelled)).get(label, 0))
            if not chances[-1]:
                return 0
            sizes = bumped(sizes, label - 1)
        return pairwise(multiply, chances, 1)

    def _joint(self, facts: Facts, budget: Budget) -> Joint:
        if isinstance(self.rule, Removal):
            return self._of_chain(self.rule, facts, budget)
        if self.route.exhaustive:
            from urnproof.enumerate.walk import exhaustive

            return exhaustive(self.weights, facts, budget, self.route.executor)
        if small := as_urn(self.weights, facts):
            urn = Laws(small[0], self.point)
            joint = urn._joint(small[1], budget)
            self.divisors |= urn.divisors
            return replace(joint, facts=facts, labels=self.labels)
        weights = self.weights
        if all(fact.op in OF_SHAPE for fact in facts):
            weights = as_blocks(weights) or weights
        if isinstance(weights.rule, Urn):
            return self._of_urn(UrnStates(weights, facts, budget), facts, budget)
        try:
            return self._of_blocks(BlockStates(weights, facts, budget), facts, budget)
        except CannotPool:
            if budget.draws > _LAYERS_FROM:  # a bad rule is better news than a refusal
                self.joint((Fact("shape", _LAYERS_FROM),), budget.effort)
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
            if states.cap == time or (shape,) in self._found or self._shapes_serve(states):
                return self.joint((shape,), budget.effort).marginal(facts)
            if not self.symbolic:
                if not states.cap and (counts := block_counts(states.weights, budget)):
                    return counts.marginal(facts)
                if sum(states.counts()) > _LAYERS_FROM_STATES:
                    from urnproof.enumerate.layers import pool_law

                    return pool_law(states, facts, budget)
        elif not self.symbolic and time >= _LAYERS_FROM and 6 * (self.labels or time) >= time:
            from urnproof.enumerate.layers import shape_law  # with fewer labels, few shapes occur

            return shape_law(states.weights, budget)
        return lumped(states, facts, budget)

    def _shapes_serve(self, states: BlockStates) -> bool:
        """Whether pooling saves too little. Sizes that are asked for in turn share one law."""
        if states.cap <= 3 or self.symbolic or states.last > _SHAPES_TO:
            return False
        shapes = outcome_count("shape", states.last, None)
        return states.last <= _SHARED_SHAPES_TO or shapes < 4 * states.counts()[-1]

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

        law = chain_law(
            rule, {**self.point, "n": time}, self.route.steps, self.divisors, budget.effort
        )
        total, *masses = cleared([1, *law.values()])
        return Joint(shape, [list(law)], masses, total, None)
