"""Which generator a sampler was written for, and whether it draws from any other."""

from __future__ import annotations

import gc
import inspect
import pickle
import random
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from types import FrameType
from typing import Any

from urnproof.exact.errors import InputError

Sampler = Callable[[int, Any], Any]
MISFITS = (AttributeError, TypeError)  # what code raises when it is given the wrong generator
_PROBES = 8


@dataclass(frozen=True)
class Source:
    name: str
    make: Callable[[int], Any]


def _numpy(maker: str) -> Callable[[int], Any]:
    def make(seed: int) -> Any:
        import numpy.random

        return getattr(numpy.random, maker)(seed)

    return make


SOURCES = {
    "random": Source("random.Random", random.Random),
    "numpy": Source("numpy.random.Generator", _numpy("default_rng")),
    "legacy": Source("numpy.random.RandomState", _numpy("RandomState")),
}


def read_sampler(function: Callable[..., Any], word: str | None) -> tuple[Sampler, list[Source]]:
    """How to call it, and the generators that `word`, or else rng's annotation, leaves open."""
    if word is not None and word not in SOURCES:
        raise InputError(f"rng must be one of {', '.join(map(repr, SOURCES))}, not {word!r}")
    by_name, hint = False, ""
    try:
        signature = inspect.signature(function)
        given = signature.parameters.get("rng")
        by_name = given is not None and given.kind is not given.POSITIONAL_ONLY
        bound = signature.bind(1, rng=None) if by_name else signature.bind(1, None)
        hint = str(signature.parameters[list(bound.arguments)[-1]].annotation)
    except TypeError as error:
        raise InputError(f"the sampler is called as sampler(n, rng): {error}") from None
    except ValueError:  # compiled code has no signature
        pass

    def sampler(n: int, rng: Any) -> Any:
        result = function(n, rng=rng) if by_name else function(n, rng)
        return list(result) if isinstance(result, Iterator) else result

    words = re.findall(r"\w+", hint)
    named = [source for source in SOURCES.values() if source.name.rpartition(".")[2] in words]
    return sampler, [SOURCES[word]] if word else named or list(SOURCES.values())


def fitting(
    sampler: Sampler, sources: list[Source], up_to: int
) -> Iterator[tuple[Source, list[Any]]]:
    """The generators whose methods the sampler can call, each with some of its results.

    A missing method or argument rules one out, and so does failing every time. An occasional
    IndexError does not: randint(0, i), one too far for Random, is right for RandomState.
    """
    unfit = []
    for source in sources:
        results, misfits = [], 0
        for n, seed in product(range(1, up_to + 1), range(_PROBES)):
            try:
                results.append(sampler(n, source.make(_PROBES * n + seed)))
            except Exception as error:  # the test proper reports it, at its smallest n
                misfits += isinstance(error, MISFITS)
        if results and not misfits:
            yield source, results
        else:
            unfit.append((misfits, source, results))
    if len(unfit) == len(sources):
        yield min(unfit, key=lambda each: each[0])[1:]


def asks_for_entropy(run: Callable[[], object]) -> bool:
    """Whether a run seeds a generator from the system, or draws from the system's own."""
    system = (random.SystemRandom.random.__code__, random.SystemRandom.getrandbits.__code__)
    asked = False

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal asked
        if event == "call":  # NumPy seeds itself through SystemRandom
            seeding = frame.f_code is random.Random.seed.__code__
            asked |= frame.f_code in system or (seeding and frame.f_locals["a"] is None)

    if sys.getprofile() is None:  # a profiler that is running keeps its place
        sys.setprofile(watch)
        try:
            run()
        finally:
            sys.setprofile(None)
    return asked


class Bystanders:
    """Every generator that exists now, the global ones among them, and its state."""

    def __init__(self) -> None:
        kinds: list[type] = [random.Random]
        found: list[Any] = [vars(random)["_inst"]]  # named, since gc.freeze() would hide it
        if "numpy" in sys.modules:
            import numpy.random  # NumPy would load it, and its global generator, on first use

            kinds.append(numpy.random.BitGenerator)
            found.append(numpy.random.mtrand.get_bit_generator())
        for kind in kinds:
            kinds += kind.__subclasses__()
        wanted = set(kinds)
        # SymPy shuffles its own work with this one, whenever a weight is a SymPy number.
        idle = getattr(sys.modules.get("sympy.core.random"), "_assumptions_rng", None)
        found += [x for x in gc.get_objects() if type(x) in wanted and x is not idle]
        self._states = [(x, state(x)) for x in found]

    def moved(self) -> list[Any]:
        """Those that have been drawn from since the last look."""
        before, self._states = self._states, [(x, state(x)) for x, _ in self._states]
        return [x for (x, old), (_, new) in zip(before, self._states, strict=True) if old != new]

    def excuse_reseeded(self, run: Callable[[], object]) -> None:
        """A generator that a run moves, and the same run leaves in place, is seeded from rng."""
        self.moved()
        run()
        first = set(map(id, self.moved()))
        run()
        reseeded = first - set(map(id, self.moved()))
        self._states = [pair for pair in self._states if id(pair[0]) not in reseeded]


def state(generator: Any) -> object:
    """The state of a Random, or of the bits under a NumPy generator."""
    if isinstance(generator, random.Random):
        return hash(super(random.Random, generator).getstate())
    return pickle.dumps(getattr(generator, "_bit_generator", generator).state)
