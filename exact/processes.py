"""Processes as rules. A built-in process is a name for a rule, with a domain for its parameters.

Enumeration, simulation and proofs all read `Process.rule`, and none of them reads the name.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from urnproof.exact.errors import InputError, LimitError, Undefined, Unevaluated, nearest
from urnproof.exact.evaluate import evaluate, holds
from urnproof.exact.formula import (
    BLOCKS,
    ITEMS,
    ONE,
    SIZE,
    ZERO,
    Expr,
    N,
    Term,
    call,
    is_random,
    name,
    num,
    rewrite,
    substitute,
    total,
)

MAX_COLOURS = 300  # of an urn given colour by colour
_LOCAL_NAMES = {local: name(f"#{local.op}") for local in (SIZE, ITEMS, BLOCKS)}
_FEW_COLOURS = 6  # above this, a uniform Pólya urn is kept as blocks, which are cheaper


@dataclass(frozen=True)
class Blocks:
    """The first item founds a block. Later ones join a block, or found one, by these weights.

    `join` is the weight of each single block, in SIZE, ITEMS and BLOCKS, and `new` that of
    founding one, in ITEMS and BLOCKS. With `labels`, a new block takes a uniformly chosen
    unused label from 1..labels; without, blocks are numbered in order of appearance.
    """

    join: Expr
    new: Expr
    labels: Expr | None = None

    def weight(self, size: Expr | None, items: Expr = ITEMS, blocks: Expr = BLOCKS) -> Expr:
        """The weight of joining a block of this size or, for None, of founding one."""
        local = {"size": size, "items": items, "blocks": blocks}
        values = {f"#{op}": value for op, value in local.items() if value is not None}
        named = rewrite(self.new if size is None else self.join, _LOCAL_NAMES.get)
        return substitute(named, values)


@dataclass(frozen=True)
class Urn:
    """Draw a colour in proportion to its balls; when it is c, add row c of `add`."""

    start: tuple[Expr, ...]
    add: tuple[tuple[Expr, ...], ...]

    def balls(self, colour: int, draws: Sequence[Expr]) -> Expr:
        """The balls of a colour (from 0), given the number of draws of each colour."""
        rows = zip(self.add, draws, strict=True)
        return total([self.start[colour], *(r[colour] * d for r, d in rows if r[colour] != ZERO)])


@dataclass(frozen=True)
class Removal:
    """A chain on shapes: remove a uniformly chosen block, and return its items by `refill`."""

    refill: Blocks


@dataclass(frozen=True)
class Process:
    term: Expr  # the `process` node that this was built from
    title: str
    rule: Blocks | Urn | Removal
    domain: tuple[Expr, ...] = ()  # of the symbolic parameters
    horizon: tuple[Expr, ...] = ()  # conditions in n under which n draws can be made
    integers: frozenset[str] = frozenset()
    weights: tuple[Expr, ...] = ()  # a(1), a(2), ... of an urn; one entry if all are equal

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(sorted(self.term.free))

    @property
    def settings(self) -> dict[str, Expr]:
        """The parameters that were given a value: theta in hoppe(theta=2) stands for 2."""
        word, keys = self.term.value
        pairs = () if word == "rule" else zip(keys, self.term.args, strict=True)
        return {key: x for key, x in pairs if key not in self.term.free and x.op != "list"}

    @property
    def labels(self) -> Expr | None:
        """The number of colours or labels, if the process has such."""
        if isinstance(self.rule, Urn):
            return num(len(self.rule.start))
        return self.rule.labels if isinstance(self.rule, Blocks) else None

    def at(self, values: Mapping[str, Expr]) -> Process:
        """The same process with these parameters replaced."""
        return build(substitute(self.term, values))

    def __str__(self) -> str:
        return str(self.term)


class _Outside(InputError):
    """A value that a parameter may not have, and what it must be."""


def _within(value: Expr, op: str, bound: Term, *, end_point: bool = True) -> list[Expr]:
    """The condition `value op bound` if it is symbolic. If it is numeric, check it."""
    condition = call(op, value, bound)
    if condition.free:
        return [condition]
    relaxed = call(op.rstrip("=") + "=", value, bound) if end_point else condition
    if not holds(relaxed):
        raise _Outside(value, f"it must be {relaxed.op} {relaxed.args[1]}")
    return []


def _count(value: Expr, role: str) -> tuple[list[Expr], frozenset[str]]:
    if not value.free and not isinstance(evaluate(value), int):
        raise InputError(f"{role} must be an integer, not {value}")
    if value.free and value.op != "name":
        raise InputError(f"{role} must be an integer or a name, not {value}")
    return _within(value, ">=", 1), value.free


def _hoppe(term: Expr, theta: Expr) -> Process:
    return Process(term, "Hoppe's urn", Blocks(SIZE, theta), tuple(_within(theta, ">", 0)))


def _simon(term: Expr, u: Expr) -> Process:
    domain = (*_within(u, ">", 0), *_within(u, "<", 1))
    return Process(term, "Simon's process", Blocks((1 - u) * SIZE, u * ITEMS), domain)


def _labelled(plain: Callable[[Expr, Expr], Process], title: str) -> Callable[..., Process]:
    def make(term: Expr, parameter: Expr, g: Expr) -> Process:
        base = plain(term, parameter)
        assert isinstance(base.rule, Blocks)
        _, integers = _count(g, "g")
        rule = replace(base.rule, labels=g)
        return Process(term, title, rule, base.domain, (call(">=", g, N),), integers)

    return make


def _cluster_removal(term: Expr, u: Expr) -> Process:
    simon = _simon(term, u)
    assert isinstance(simon.rule, Blocks)
    return Process(term, "The cluster-removal chain", Removal(simon.rule), simon.domain)


def _pitman_yor(term: Expr, alpha: Expr, theta: Expr) -> Process:
    domain = (
        *_within(alpha, ">=", 0),
        *_within(alpha, "<", 1),
        *_within(theta, ">", ZERO if alpha == ZERO else -alpha),
    )
    rule = Blocks(SIZE - alpha, theta + BLOCKS * alpha)
    return Process(term, "The Pitman-Yor process", rule, domain)


def _rule(term: Expr, join: Expr, new: Expr) -> Process:
    if "size" in new.ops:
        raise InputError("the block size m belongs in join, not in new")
    return Process(term, "Your rule", Blocks(join, new))


def _urn(term: Expr, start: Expr, add: Expr) -> Process:
    width = len(start.args)
    rows = (start, *add.args)
    square = add.op == "list" and len(add.args) == width
    if not square or any(r.op != "list" or len(r.args) != width or _nested(r) for r in rows):
        raise InputError("urn needs start=[...] for W colours, and add=[[...], ...] of W by W")
    _few_enough(width)
    for balls in start.args:
        if not balls.free:
            _within(balls, ">=", 0)
    rule = Urn(start.args, tuple(row.args for row in add.args))
    return Process(term, "Your urn", rule, weights=start.args)


def _nested(row: Expr) -> bool:
    return any(entry.op == "list" for entry in row.args)


def _few_enough(colours: int) -> None:
    if colours > MAX_COLOURS:
        raise LimitError(f"an urn has at most {MAX_COLOURS} colours, unless polya(W, a) is uniform")


def _polya(term: Expr, colours: Expr, a: Expr, delta: Expr) -> Process:
    domain, integers = _count(colours, "W")
    width = None if colours.free else evaluate(colours)
    weights = a.args if a.op == "list" else (a,)
    if a.op == "list" and (len(weights) != width or _nested(a)):
        raise InputError(f"a must be one weight, or a list of W = {colours} weights")
    for weight in weights:
        domain += _within(weight, ">", 0)
    removes = not delta.free and holds(call("<", delta, 0))
    domain += [] if removes else _within(delta, ">=", 0)
    rule: Blocks | Urn
    if a.op != "list" and not removes and (width is None or width > _FEW_COLOURS):
        rule = Blocks(a + delta * SIZE, (colours - BLOCKS) * a, colours)
        _within(a, ">", 0, end_point=False)  # an empty urn founds no first block
        return Process(term, "Pólya's urn", rule, tuple(domain), (), integers, weights)
    if width is None:
        raise InputError("an urn that loses balls needs a number for W")
    _few_enough(width)
    start = weights if a.op == "list" else weights * width
    rule = Urn(
        start, tuple(tuple(delta if i == j else ZERO for j in range(width)) for i in range(width))
    )
    horizon: tuple[Expr, ...] = ()
    if removes:
        step = num(-evaluate(delta))
        horizon = (call("<=", N if step == ONE else N * step, total(start)),)
        integers |= {weight.value for weight in weights if weight.op == "name"}
    return Process(term, "Pólya's urn", rule, tuple(domain), horizon, integers, weights)


_BUILT_IN: dict[str, tuple[tuple[str, ...], Callable[..., Process]]] = {
    "hoppe": (("theta",), _hoppe),
    "simon": (("u",), _simon),
    "hoppe_labels": (("theta", "g"), _labelled(_hoppe, "Hoppe's urn with random labels")),
    "zipf": (("u", "g"), _labelled(_simon, "Zipf's urn")),
    "polya": (("W", "a", "delta"), _polya),
    "pitman_yor": (("alpha", "theta"), _pitman_yor),
    "urn": (("start", "add"), _urn),
    "rule": (("join", "new"), _rule),
    "cluster_removal": (("u",), _cluster_removal),
}
_ALIASES = {"ewens": "hoppe", "crp": "hoppe"}
PROCESS_NAMES = (*_BUILT_IN, *_ALIASES)


@lru_cache(maxsize=512)
def build(term: Expr) -> Process:
    """The process that a `process` node names."""
    try:
        return _BUILT_IN[term.value[0]][1](term, *term.args)
    except _Outside as outside:
        value, needed = outside.args
        pairs = zip(term.value[1], term.args, strict=True)
        key = next(key for key, given in pairs if value == given or value in given.args)
        raise InputError(f"{key} is outside its domain at {value}: {needed}") from None
    except (Undefined, Unevaluated) as error:
        raise InputError(f"a parameter of {term} has no exact value: {error}") from None


def keys_of(word: str) -> tuple[str, ...]:
    """The names of a process's arguments, or none if there is no such process."""
    return _BUILT_IN.get(_ALIASES.get(word, word), ((), None))[0]


def process_term(word: str, given: Sequence[tuple[str | None, Expr]]) -> Expr:
    """The `process` node for a name and its arguments. Those left out stay symbolic."""
    word = _ALIASES.get(word, word)
    if word not in _BUILT_IN:
        hint = nearest(word, PROCESS_NAMES) or f" The processes are {', '.join(_BUILT_IN)}."
        raise InputError(f"unknown process {word}.{hint}")
    keys = _BUILT_IN[word][0]
    values: dict[str, Expr] = {}
    for position, (key, value) in enumerate(given):
        if key is None and position < len(keys):
            key = keys[position]
        if key not in keys:
            extra = f", and no {key}.{nearest(key, keys)}" if key else f", not {len(given)} values."
            raise InputError(f"{word} takes {', '.join(keys)}{extra}")
        if key in values:
            raise InputError(f"{key} is given twice")
        if is_random(value) or ("list" in value.ops and key not in ("a", "start", "add")):
            raise InputError(f"{key} must be a number or a formula of parameters, not {value}")
        if word == "rule":
            value = substitute(value, {"m": SIZE, "n": ITEMS, "k": BLOCKS})
        elif "n" in value.free:
            raise InputError(f"{key} cannot depend on n, the number of draws; use rule(...)")
        values[key] = value
    if word == "polya":
        _complete_polya(values)
    if word in ("rule", "urn") and len(values) < 2:
        raise InputError(f"{word} needs both {' and '.join(keys)}")
    term = Expr("process", tuple(values.get(key, name(key)) for key in keys), (word, keys))
    build(term)
    return term


def _complete_polya(values: dict[str, Expr]) -> None:
    if "a" in values and values["a"].op == "list":
        values.setdefault("W", num(len(values["a"].args)))
    elif "a" not in values and "W" in values and values["W"].op == "num":
        width = int(values["W"].value)
        _few_enough(width)
        values["a"] = call("list", *(name(f"a_{j + 1}") for j in range(width)))
    elif "a" not in values:
        raise InputError("polya needs a=[...], or W=3 for symbolic weights, or W and one a")
