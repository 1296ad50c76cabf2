"""The exact weights of the next draw in one state, refused unless they make a probability."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from urnproof.exact.errors import InputError, Undefined
from urnproof.exact.evaluate import Point, evaluate
from urnproof.exact.formula import Expr
from urnproof.exact.numbers import Value, compare
from urnproof.exact.processes import Blocks
from urnproof.exact.ratio import Ratio

NEW = 0  # stands where a block's size would, for founding one


def block_weights(rule: Blocks, point: Point) -> Callable[[Sequence[int]], dict[int, Value]]:
    """From the sizes of the blocks to the weight of a block of each size, and of a new one."""

    @lru_cache(1 << 12)
    def weight(size: int, items: int, blocks: int) -> Value:
        formula: Expr = rule.join if size else rule.new
        role = f"joining a block of size {size}" if size else "founding a block"
        try:
            value = evaluate(formula, {**point, "size": size, "items": items, "blocks": blocks})
        except Undefined as error:
            raise _refusal(items, f"the weight of {role} is undefined ({error})") from None
        if not isinstance(value, Ratio) and compare(value, 0) < 0:
            raise _refusal(items, f"the weight of {role} is {value}")
        return value

    def weights(sizes: Sequence[int]) -> dict[int, Value]:
        if not sizes:
            return {NEW: 1}
        items = sum(sizes)
        found = {size: weight(size, items, len(sizes)) for size in sorted({NEW, *sizes})}
        if all(value == 0 for value in found.values()):
            raise _refusal(items, "every weight is 0")
        return found

    return weights


def check_balls(balls: Sequence[Value], draws: int) -> None:
    """Refuse an urn from which no draw can be made."""
    for colour, count in enumerate(balls, start=1):
        if not isinstance(count, Ratio) and compare(count, 0) < 0:
            raise _refusal(draws, f"colour {colour} has {count} balls")
    if all(count == 0 for count in balls):
        raise _refusal(draws, "the urn is empty")


def _refusal(draws: int, cause: str) -> InputError:
    return InputError(f"the rule is not a probability after {draws} draws: {cause}")
