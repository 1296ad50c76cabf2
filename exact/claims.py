"""A claim as it is meant: its statement, its process, and the domain in force."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from urnproof.exact.errors import InputError
from urnproof.exact.formula import (
    BINDERS,
    MOMENTS,
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    ZERO,
    Expr,
    N,
    call,
    conjuncts,
    is_random,
    num,
    substitute,
    time_of,
    total,
    walk,
)
from urnproof.exact.hints import for_name
from urnproof.exact.notation import WEIGHT, read, read_list
from urnproof.exact.parse import RESERVED, Definition, parse_process
from urnproof.exact.processes import Blocks, Process, Urn, build
from urnproof.exact.sorts import CONDITION, OTHER, counted_names, is_index_name, sort

Definitions = Mapping[str, Definition]


@dataclass(frozen=True)
class Domain:
    """The points at which a claim is made. Every name is an integer or a real number."""

    names: tuple[str, ...]
    integers: frozenset[str]
    conditions: tuple[Expr, ...]

    def __str__(self) -> str:
        """Text that --where reads back."""
        types = [f"{'integer' if w in self.integers else 'real'}({w})" for w in self.names]
        return ", ".join([*map(str, self.conditions), *types])


@dataclass(frozen=True)
class Claim:
    """A statement to check, or a quantity to derive or evaluate."""

    statement: Expr  # as it was read
    formula: Expr  # the same, with a(j), balls(j) and parameters that have values written out
    process: Process | None
    domain: Domain

    @property
    def processes(self) -> list[Process]:
        """Its own, and then those that it reads `under`."""
        others = (build(node) for node in walk(self.formula) if node.op == "process")
        return list(dict.fromkeys(filter(None, [self.process, *others])))


def read_process(process: str | Process, definitions: Definitions | None = None) -> Process:
    return build(parse_process(process, definitions)) if isinstance(process, str) else process


def process_definitions(process: Process | None) -> dict[str, Definition]:
    """W and a(j), which an urn adds to the language."""
    if process is None or not process.weights or process.labels is None:
        return {}
    own = "W" in process.parameters  # such as the white balls, or the number of colours itself
    return {"a": WEIGHT} if own else {"W": Definition((), process.labels), "a": WEIGHT}


def read_claim(
    statement: str | Expr,
    process: str | Process | None = None,
    where: str | Sequence[Expr] = "",
    definitions: Definitions | None = None,
) -> Claim:
    """Read a statement or quantity, and work out the domain in force.

    >>> str(read_claim("E(Z(i)) <= n", "hoppe", "1 <= i <= n").domain)
    'n >= 1, theta > 0, 1 <= i <= n, integer(n), integer(i), real(theta)'
    """
    process = None if process is None else read_process(process, definitions)
    for word in process.parameters if process else ():
        if word in (definitions or {}) and not (definitions or {})[word].parameters:
            raise InputError(
                f"{word} is defined, but is also a symbolic parameter of {process}: "
                f"give the process {word}={word}, or rename the definition"
            )
    known = {**process_definitions(process), **(definitions or {})}
    statement = read(statement, known) if isinstance(statement, str) else statement
    try:
        items = read_list(where, known) if isinstance(where, str) else list(where)
    except InputError as error:
        raise type(error)(f"in where, {error}") from None
    settings = process.settings if process else {}
    items = [item for item in items if sort(item) != OTHER or item.free.isdisjoint(settings)]
    statement = _typed(statement, {x.args[0]: x.op for x in items if x.op in ("integer", "real")})
    formula, *items = (_written_out(substitute(x, settings), process) for x in (statement, *items))
    return Claim(statement, formula, process, _domain(formula, process, items))


def require_statement(claim: Claim) -> None:
    """Refuse anything but an equation, an inequality, a chain of them, or exchangeability."""
    formula = claim.formula
    if (formula.args[0] if formula.op == "not" else formula).op == "exchangeable":
        return
    if "exchangeable" in formula.ops or any(c.op not in RELATIONS for c in conjuncts(formula)):
        raise InputError(f"{claim.statement} is not a claim: write an equation or an inequality")


def _typed(formula: Expr, declared: Mapping[Expr, str]) -> Expr:
    """A declared type is also that of a limit's variable of the same name."""
    if "lim" not in formula.ops:
        return formula
    kind = declared.get(formula.args[1]) if formula.op == "lim" else None
    args = tuple(_typed(arg, declared) for arg in formula.args)
    return Expr(formula.op, args, formula.value if kind is None else kind == "integer")


def _reads_the_run(formula: Expr, outside: tuple[str, ...]) -> bool:
    """Whether a statistic stands outside all of these ops."""
    if formula.op in (*OUTCOMES, *STATISTICS):
        return True
    return formula.op not in outside and any(_reads_the_run(x, outside) for x in formula.args)


def _hides_a_parameter(binder: Expr, process: Process) -> bool:
    """A limit may move a symbolic parameter of a mean. Only `under` lets a sum do so."""
    body, word = binder.args[0], binder.args[1].value
    if word in process.parameters and binder.op == "lim":
        return _reads_the_run(body, MOMENTS)
    return word in (*process.parameters, *process.settings) and _reads_the_run(body, ("under",))


def _written_out(formula: Expr, process: Process | None) -> Expr:
    op = formula.op
    if op == "under":
        return call(op, formula.args[0], _written_out(formula.args[1], build(formula.args[0])))
    if op in OUTCOMES + STATISTICS and process is None:
        raise InputError(f"{formula} needs a process: name one with -p")
    if op in BINDERS and process is not None and _hides_a_parameter(formula, process):
        raise InputError(
            f"in {formula}, {formula.args[1]} is also a parameter of {process}: rename the index"
        )
    formula = formula.with_args(_written_out(arg, process) for arg in formula.args)
    if op not in ("a", "balls"):
        return formula
    if process is None or not process.weights or process.labels is None:
        raise InputError(f"{formula} needs an urn")
    j, rule = formula.args[0], process.rule
    if op == "a" and "a" in process.parameters and not (j.op == "num" or is_index_name(j.value)):
        raise InputError(f"{formula} is ambiguous, as a is a parameter: write a*({j})")
    if isinstance(rule, Urn):
        colours = range(len(rule.start))
        draws = [call("N", c + 1, time_of(formula)) for c in colours]
        entries = [rule.start[c] if op == "a" else rule.balls(c, draws) for c in colours]
        if j.op == "num":
            return next((entries[c] for c in colours if j == num(c + 1)), ZERO)
        return total(call("if", call("=", j, c + 1), entries[c], 0) for c in colours)
    assert isinstance(rule, Blocks)
    entry = process.weights[0] if op == "a" else rule.weight(call("N", j, time_of(formula)))
    return call("if", call("and", call("<=", 1, j), call("<=", j, process.labels)), entry, 0)


def _draws(
    formula: Expr, process: Process | None, bound: frozenset[str] = frozenset()
) -> Iterator[tuple[Process, Expr, frozenset[str]]]:
    """Each process that the formula reads, at what time, and under which bound names."""
    if formula.op in OUTCOMES + STATISTICS and process is not None:
        yield process, time_of(formula), bound
    if formula.op == "under" and process is not None:  # another's law, at this one's outcome
        moments = (node for node in walk(formula) if node.op in MOMENTS)
        yield from (
            (process, time_of(x), bound) for m in moments for x in m.args if x.op in OUTCOMES
        )
    for position, arg in enumerate(formula.args):
        binds = {formula.args[1].value} if formula.op in BINDERS and position == 0 else set()
        inner = build(formula.args[0]) if formula.op == "under" else process
        yield from _draws(arg, inner, bound | binds)


def _is_a_draw(time: Expr) -> bool:
    """Whether a time is at least 1 by its form, as n + 1 is and n - 1 is not."""
    terms = time.args if time.op in ("+", "*") else (time,)
    return all(term == N or (term.op == "num" and term.value >= 1) for term in terms)


def _require_two_ranges(stated: list[Expr], implied: list[Expr]) -> None:
    """1 <= i, j <= n bounds each name on one side, though it is read as bounding both on both."""
    parts = [part for whole in (*stated, *implied) for part in conjuncts(whole)]
    for first, second in pairwise(stated):
        if first.op[0] == second.op[0] == "<" and first.args[1].op == second.args[0].op == "name":
            (low, x), (y, high) = first.args, second.args
            if x != y and sum(y.value in part.free for part in parts) == 1:
                raise InputError(
                    f"{first}, {second} is ambiguous: write {first} {second.op} {high}, "
                    f"{low} {first.op} {second}; or else {high} {second.op.replace('<', '>')} {y}"
                )


def _domain(formula: Expr, process: Process | None, where: list[Expr]) -> Domain:
    declared = {item.args[0].value: item.op for item in where if item.op in ("integer", "real")}
    stated = [item for item in where if item.op not in ("integer", "real")]
    for item in stated:
        if sort(item) != CONDITION or is_random(item):
            raise InputError(f"where takes conditions on n, indices and parameters, not {item}")
    implied = list(process.domain) if process else []
    parameters = set(process.parameters) if process else set()
    whole = set(process.integers) if process else set()
    for used, time, bound in _draws(formula, process):
        parameters |= set(used.parameters) - bound
        whole |= used.integers
        # Times that a binder runs over are taken to reach n, or at least 1.
        last = time if time.free.isdisjoint(bound) else N if "n" in formula.free else num(1)
        reach = [last] if _is_a_draw(last) else [num(1), last]  # every process makes one draw
        lasts = [substitute(condition, {"n": t}) for t in reach for condition in used.horizon]
        implied += [c for c in (*used.domain, *lasts) if c.free and c.free.isdisjoint(bound)]
    _require_two_ranges(stated, [call(">=", N, 1), *implied])
    names = {*declared, *parameters, *(word for item in stated for word in item.free)}
    for word in sorted(formula.free - names - {"n"}):
        hint = for_name(word, names | RESERVED)
        raise InputError(f"unknown name {word}.{hint or ' Give its range in --where.'}")
    names |= formula.free
    whole |= {word for word in names if is_index_name(word)}
    whole |= {word for item in (formula, *stated) for word in counted_names(item)} - parameters
    whole |= {word for word, kind in declared.items() if kind == "integer"}
    reals = {word for word, kind in declared.items() if kind == "real"}
    for word in sorted(reals & (process.integers | {"n"} if process else frozenset())):
        raise InputError(f"{word} is a count in this process, so it cannot be real")
    first = [call(">=", N, 1)] if "n" in names else []
    integers = frozenset((whole & names) - reals)
    ordered = sorted(names, key=lambda word: (word != "n", word not in integers, word))
    return Domain(tuple(ordered), integers, tuple(dict.fromkeys([*first, *implied, *stated])))
