"""The whole-number masses of a layer, in the form in which NumPy moves them fastest."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from urnproof.enumerate.wholes import Whole

Array = Any  # numpy.ndarray
Move = tuple[Any, Any, Array]  # the ranks left, the ranks entered (no two alike), and the weights
_WIDTH = 40  # bits of a limb, which leaves room in 64 for the weights that enter one state
_MOST_LIMBS = 24  # past this, Python's integers are as quick


class Masses:
    """Rows of limbs in machine words while the weights are small, and then Python's integers."""

    def __init__(self) -> None:
        self.limbs: Array = np.ones((1, 1), np.int64)
        self.objects: Array = None

    def move(self, moves: list[Move], size: int, factors: Array, total: Whole) -> None:
        """Scale each state's mass by its factor, and make the moves. No mass will pass `total`."""
        needed = -(-total.bit_length() // _WIDTH)
        if self.objects is None:
            entering = sum(int(weights.max()) for _, _, weights in moves)
            if factors is None and needed <= _MOST_LIMBS and entering < 1 << 62 - _WIDTH:
                self._move_limbs(moves, size, needed)
                return
            self._leave_limbs()
        before = self.objects if factors is None else self.objects * factors
        self.objects = np.zeros(size, object)
        for source, target, weights in moves:
            self.objects[target] += before[source] * weights

    def cancel(self, totals: Array) -> Array:
        """Divide each mass and its state's total by their gcd, and give what is left of the totals.

        The common denominator then grows only by the factors that some probability needs.
        """
        self._leave_limbs()
        shared = np.gcd((self.objects % totals).astype(totals.dtype), totals)
        self.objects //= shared
        return totals // shared

    def _leave_limbs(self) -> None:
        if self.objects is None:
            self.objects, self.limbs = np.array(self.wholes(), object), None

    def _move_limbs(self, moves: list[Move], size: int, needed: int) -> None:
        after = np.zeros((needed, size), np.int64)
        for source, target, weights in moves:
            weights = weights.astype(np.int64, copy=False)
            for old, new in zip(self.limbs, after, strict=False):
                if isinstance(target, slice):
                    new[target] += old[source] * weights
                else:
                    np.add.at(new, target, old[source] * weights)
        for low, high in pairwise(after):
            high += low >> _WIDTH
            low &= (1 << _WIDTH) - 1
        self.limbs = after

    def wholes(self, order: Any = slice(None)) -> list[Whole]:
        if self.objects is not None:
            return self.objects[order].tolist()  # type: ignore[no-any-return]
        words = np.ascontiguousarray(self.limbs[:, order].T, "<i8")
        octets = words.view(np.uint8).reshape(*words.shape, 8)[:, :, : _WIDTH // 8]
        rows = np.ascontiguousarray(octets).reshape(len(words), -1)
        texts = rows.view(f"V{rows.shape[1]}").ravel().tolist()
        return [int.from_bytes(text, "little") for text in texts]
