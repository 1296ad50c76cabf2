"""Processes as objects."""

from collections.abc import Sequence

from urnproof.exact.errors import InputError, nearest
from urnproof.exact.formula import Expr, call
from urnproof.exact.parse import parse
from urnproof.exact.processes import Process, build, process_term
from urnproof.inputs import Number, given_process, read_formula, reading

Argument = Number | Sequence["Argument"]


def process(text: str | Process, /, **values: Argument) -> Process:
    """A process from its text, or from its name and arguments.

    >>> process("hoppe(theta=3/2)") == process("hoppe", theta=1.5)
    True
    >>> print(process("rule(join=m^2, new=c)", c=2))
    rule(join=m^2, new=2)
    """
    formulas = {}
    for word, value in values.items():
        with reading(word):
            formulas[word] = _formula(value)
    if isinstance(text, str) and text.isidentifier():
        return build(process_term(text, list(formulas.items())))
    general = given_process(text)
    for word in formulas:
        if word not in general.parameters:
            raise InputError(
                f"{general} has no parameter {word}.{nearest(word, general.parameters)}"
            )
    return general.at(formulas)


def rule(join: Number, new: Number) -> Process:
    """The process with these weights, in the block size m, the items n and the blocks k so far.

    >>> print(rule(join="m - 1/2", new="1 + k/2"))
    rule(join=m - 1/2, new=1 + k/2)
    """
    return process("rule", join=join, new=new)


def _formula(value: Argument) -> Expr:
    if getattr(value, "ndim", 0):  # a NumPy array
        value = list(value)  # type: ignore[arg-type]
    if isinstance(value, Sequence) and not isinstance(value, str | bytes) and value:
        return call("list", *map(_formula, value))
    return parse(str(read_formula(value)))  # so that 1.5 is the same tree as "3/2"
