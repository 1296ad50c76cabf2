"""A claim as it is meant: its statement, its process, and the domain in force."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from urnproof.exact.errors import InputError, nearest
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
    name,
    num,
    substitute,
    time_of,
    total,
)
from urnproof.exact.notation import read, read_list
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


def read_process(process: str | Process, definitions: Definitions | None = None) -> Process:
    return build(parse_process(process, definitions)) if isinstance(process, str) else process


def process_definitions(process: Process | None) -> dict[str, Definition]:
    """W and a(j), which an urn adds to the language."""
    if process is None or not process.weights or process.labels is None:
        return {}
    return {"W": Definition((), process.labels), "a": Definition(("j",), call("a", name("j")))}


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


def _reads_the_run(formula: Expr) -> bool:
    """Whether a statistic stands outside every P and E of the formula."""
    if formula.op in (*OUTCOMES, *STATISTICS):
        return True
    return formula.op not in MOMENTS and any(map(_reads_the_run, formula.args))


def _written_out(formula: Expr, process: Process | None) -> Expr:
    op = formula.op
    if op == "under":
        return call(op, formula.args[0], _written_out(formula.args[1], build(formula.args[0])))
    if op in OUTCOMES + STATISTICS and process is None:
        raise InputError(f"{formula} needs a process: name one with -p")
    binds = op in BINDERS and process is not None and formula.args[1].value in process.parameters
    if binds and _reads_the_run(formula.args[0]):
        raise InputError(
            f"in {formula}, {formula.args[1]} is also a parameter of the process: rename the index"
        )
    formula = formula.with_args(_written_out(arg, process) for arg in formula.args)
    if op not in ("a", "balls"):
        return formula
    if process is None or not process.weights or process.labels is None:
        raise InputError(f"{formula} needs an urn")
    j, rule = formula.args[0], process.rule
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
    for position, arg in enumerate(formula.args):
        binds = {formula.args[1].value} if formula.op in BINDERS and position == 0 else set()
        inner = build(formula.args[0]) if formula.op == "under" else process
        yield from _draws(arg, inner, bound | binds)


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
        lasts = [substitute(condition, {"n": time}) for condition in used.horizon]
        implied += [c for c in (*used.domain, *lasts) if c.free and c.free.isdisjoint(bound)]
    names = {*declared, *parameters, *(word for item in stated for word in item.free)}
    for word in sorted(formula.free - names - {"n"}):
        hint = nearest(word, names | RESERVED) if len(word) > 1 else ""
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
