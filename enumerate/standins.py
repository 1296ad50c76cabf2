"""Generators whose draws come from a walk: subclasses of the real ones, so isinstance holds.

A public method that is not written out here ends the walk. Each NumPy method first calls the
real one, which raises the real errors and gives the real type and shape of the result.
"""

from __future__ import annotations

import copy
import random
from collections.abc import Callable, Sequence
from functools import cache
from math import comb
from typing import Any

from urnproof.enumerate.branches import Walker
from urnproof.enumerate.uniform import uniform

# These reach randomness through random() and _randbelow() alone, so the library's code runs.
_INHERITED = ("choice", "choices", "randint", "randrange", "shuffle", "uniform")


def stand_in(make: Callable[[int], Any], walker: Walker) -> Any:
    """A generator of the kind that `make(seed)` gives, whose draws are the walker's."""
    real = make(0)
    kind = _subclass(real.__class__)
    if isinstance(real, random.Random):
        rng = kind.__new__(kind)  # __init__ would call seed()
    else:
        import numpy as np

        rng = kind(np.random.PCG64(0))
    rng._walker, rng._real = walker, real
    return rng


@cache
def _subclass(base: type) -> Any:
    methods = _Python if base is random.Random else _NumPy
    kept = _INHERITED if base is random.Random else ()
    names = [word for word in dir(base) if word[0].islower() and word not in kept]
    body = {word: vars(methods).get(word) or _refusal(base, word) for word in names}
    body |= {w: f for w, f in vars(methods).items() if w[0] == "_" and w[1] != "_"}
    body["__reduce_ex__"] = lambda self, _: self._walker.lose("it copies or saves rng")
    return type(base.__name__, (base,), body)


def _refusal(base: type, word: str) -> Any:
    def refuse(self: Any, *_: Any, **__: Any) -> None:
        self._walker.lose(f"it uses rng.{word}")

    return refuse if callable(getattr(base, word)) else property(refuse)


def _distinct(walker: Walker, weights: Sequence[Any], count: int) -> list[int]:
    """Indices drawn one after another, without replacement."""
    left, drawn = list(weights), []
    for _ in range(count):
        drawn.append(walker.pick(tuple(left)))
        left[drawn[-1]] = 0
    return drawn


def _order(walker: Walker, length: int, count: int) -> list[int]:
    return _distinct(walker, [1] * walker.allow(length), count)


def _binomial(walker: Walker, trials: int, p: Any) -> int:
    if trials > 1000:
        walker.lose(f"it draws a binomial of {trials:,} trials")
    chances = [comb(trials, j) * p**j * (1 - p) ** (trials - j) for j in range(trials + 1)]
    return walker.pick(chances)


class _Python:
    _walker: Walker
    _real: Any

    def random(self) -> Any:
        return uniform(self._walker)

    def gauss(self, mu: Any = 0, sigma: Any = 1) -> Any:
        return mu + sigma * uniform(self._walker, normal=True)

    normalvariate = gauss

    def _randbelow(self, count: int) -> int:
        return self._walker.below(count)

    def getrandbits(self, k: int) -> int:
        self._real.getrandbits(k)
        return self._walker.below(1 << k)

    def binomialvariate(self, n: int = 1, p: Any = 0.5) -> int:
        self._real.binomialvariate(n, p)
        return _binomial(self._walker, n, self._walker.exact(p))

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        counts = None if counts is None else list(counts)
        self._real.sample(population, k, counts=counts)
        if counts is None:
            return [population[j] for j in _order(self._walker, len(population), k)]
        if min(counts) < 0:
            self._walker.lose("it samples with a negative count")
        drawn = []
        for _ in range(k):
            counts[j := self._walker.pick(tuple(map(int, counts)))] -= 1
            drawn.append(population[j])
        return drawn


def _like(model: Any, draw: Callable[..., Any], *parameters: Any, dtype: Any = None) -> Any:
    """One draw for each entry of a real result, with the parameters broadcast."""
    import numpy as np

    if not isinstance(model, np.ndarray):
        value = draw(*(np.asarray(each).item() for each in parameters))
        return value if dtype else type(model)(value)
    columns = [np.broadcast_to(each, model.shape).ravel().tolist() for each in parameters]
    values = [draw(*(column[j] for column in columns)) for j in range(model.size)]
    if dtype and all(type(value) is float for value in values):  # a replay
        dtype = None
    return np.array(values, dtype or model.dtype).reshape(model.shape)


class _NumPy:
    """The methods of Generator and of RandomState. Each class takes the names that it has."""

    _walker: Walker
    _real: Any

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        def draw(a: Any, b: Any) -> Any:
            return a + (b - a) * uniform(self._walker)

        return _like(self._real.uniform(low, high, size), draw, low, high, dtype=object)

    def random(self, size: Any = None, *more: Any, **options: Any) -> Any:
        if more or options:
            self._walker.lose("it calls rng.random with dtype or out")
        return _like(self._real.random(size), lambda: uniform(self._walker), dtype=object)

    random_sample = random

    def normal(self, loc: Any = 0, scale: Any = 1, size: Any = None) -> Any:
        def draw(mean: Any, spread: Any) -> Any:
            return mean + spread * uniform(self._walker, normal=True)

        return _like(self._real.normal(loc, scale, size), draw, loc, scale, dtype=object)

    def standard_normal(self, size: Any = None, *more: Any, **options: Any) -> Any:
        if more or options:
            self._walker.lose("it calls rng.standard_normal with dtype or out")
        return self.normal(size=size)

    def randn(self, *shape: int) -> Any:
        return self.normal(size=shape or None)

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def _integers(self, model: Any, low: Any, high: Any, endpoint: bool) -> Any:
        def draw(a: Any, b: Any) -> int:
            if a != int(a) or b != int(b):
                self._walker.lose("it draws an integer between bounds that are not whole")
            return int(a) + self._walker.below(int(b) - int(a) + bool(endpoint))

        return _like(model, draw, *((0, low) if high is None else (low, high)))

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = "int64", endpoint: Any = 0
    ) -> Any:
        model = self._real.integers(low, high, size, dtype, endpoint)
        return self._integers(model, low, high, endpoint)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return self._integers(self._real.randint(low, high, size, dtype), low, high, False)

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, *more: Any, **rest: Any
    ) -> Any:
        import numpy as np

        model, walker = self._real.choice(a, size, replace, p, *more, **rest), self._walker
        if more or rest.get("axis") or not rest.get("shuffle", True):
            walker.lose("it calls rng.choice with axis or shuffle")
        pool = np.asarray(a)
        weights = [1] * walker.allow(len(pool) if pool.ndim else int(pool))
        if p is not None:
            weights = [walker.exact(w) for w in np.asarray(p, float).tolist()]
        count = 1 if size is None else int(np.prod(size))
        if replace:
            drawn = [walker.pick(weights) for _ in range(count)]
        else:
            drawn = _distinct(walker, weights, count)
        if size is None:
            return copy.copy(pool[drawn[0]]) if pool.ndim > 1 else _entry(pool, drawn[0], model)
        indices = np.array(drawn, np.int64).reshape(size)
        return pool[indices] if pool.ndim else indices

    def permutation(self, x: Any, axis: int = 0) -> Any:
        import numpy as np

        self._real.permutation(x, *([axis] if axis else []))
        pool = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        order = _order(self._walker, pool.shape[axis], pool.shape[axis])
        return pool.take(np.array(order, np.intp), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        import numpy as np

        self._real.shuffle(copy.copy(x), *([axis] if axis else []))
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
            return
        for j, item in enumerate([x[j] for j in _order(self._walker, len(x), len(x))]):
            x[j] = item

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def draw(trials: Any, chance: Any) -> int:
            return _binomial(self._walker, int(trials), self._walker.exact(chance))

        return _like(self._real.binomial(n, p, size), draw, n, p)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        import numpy as np

        counts, walker = self._real.multinomial(n, pvals, size), self._walker
        trials = np.broadcast_to(n, counts.shape[:-1])
        chances = np.broadcast_to(np.asarray(pvals, float), counts.shape)
        for row in np.ndindex(trials.shape):
            left, mass, drawn = int(trials[row]), walker.exact(1), []
            for p in map(walker.exact, chances[row][:-1].tolist()):
                drawn.append(_binomial(walker, left, p / mass) if p < mass else left)
                left, mass = left - drawn[-1], mass - p
            counts[row] = [*drawn, left]  # as in NumPy, the last takes whatever is left
        return counts


def _entry(pool: Any, index: int, model: Any) -> Any:
    return pool[index] if pool.ndim else type(model)(index)
