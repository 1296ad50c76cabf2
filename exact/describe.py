"""A process and a domain in words. The rule is always spelled out, since names mislead:
alpha is the concentration to some authors and the discount to others."""

import re
from fractions import Fraction

from urnproof.exact.claims import Domain
from urnproof.exact.errors import InputError
from urnproof.exact.evaluate import evaluate
from urnproof.exact.formula import BLOCKS, ITEMS, SIZE, ZERO, Expr, call, name
from urnproof.exact.processes import Blocks, Process, Removal, Urn
from urnproof.exact.ratio import Ratio, variables
from urnproof.exact.sorts import GREEK

_GREEK_WORD = re.compile(rf"\b({'|'.join(GREEK)})\b")
_LOCALS = (SIZE, ITEMS, BLOCKS)


def greek(text: str) -> str:
    """theta as θ, and so on. The formula reader takes both."""
    return _GREEK_WORD.sub(lambda match: GREEK[match.group()], text)


def rule_text(process: Process) -> str:
    """The rule in one line, read from the rule itself.

    >>> from urnproof.exact.claims import read_process
    >>> print(rule_text(read_process("rule(join=m^2, new=theta)")))
    Your rule: joins a block of size m with weight m^2, founds one with weight θ
    """
    rule = process.rule
    if isinstance(rule, Urn):
        words = _urn(rule)
    elif isinstance(rule, Removal):
        words = "removes a uniformly chosen block; each item, as it returns, "
        words += f"{_blocks(rule.refill)}, where n counts the items then present"
    else:
        words = _blocks(rule)
    return greek(f"{process.title}: {words}")


def domain_text(domain: Domain) -> str:
    """The conditions, and then which names are integers and which are real."""
    kinds = [
        f"{kind} {', '.join(words)}"
        for kind, whole in (("integer", True), ("real", False))
        if (words := [word for word in domain.names if (word in domain.integers) == whole])
    ]
    conditions = ", ".join(map(str, domain.conditions))
    return greek("; ".join(part for part in (conditions, *kinds) if part))


def _blocks(rule: Blocks) -> str:
    join, new = probabilities(rule) or (rule.join, rule.new)
    first, second = ("weight ", "weight ") if join is rule.join else ("probability ", "")
    words = f"joins a block of size m with {first}{join}, founds one with {second}{new}"
    if "blocks" in join.ops | new.ops:
        words += ", given k blocks"
    if rule.labels is not None:
        words += f"; a new block takes an unused label from 1..{rule.labels} at random"
    return words


def probabilities(rule: Blocks) -> tuple[Expr, Expr] | None:
    """Join and found, normalised, if the total weight depends on n and k alone."""
    words = sorted(rule.join.free | rule.new.free)
    trees = [*_LOCALS, *map(name, words)]
    point = variables([*(local.op for local in _LOCALS), *words])
    m, n, k = (point[local.op] for local in _LOCALS)
    try:
        weights = [evaluate(weight, point) for weight in (rule.join, rule.new)]
        if not all(isinstance(weight, int | Fraction | Ratio) for weight in weights):
            return None
        join, new = map(m.lift, weights)
        if join.top.degrees()[0] > 1 or join.bottom.degrees()[0] > 0:
            return None
        slope = Ratio(join.top.derivative(0), join.bottom)
        total = slope * n + (join - slope * m) * k + new
        shares = [weight / total for weight in (join, new)]
    except (ArithmeticError, InputError):  # not a rational function
        return None
    return shares[0].formula(trees.__getitem__), shares[1].formula(trees.__getitem__)


def reinforcement(rule: Urn) -> Expr | None:
    """The balls that every draw adds, if they are all of its own colour."""
    step = rule.add[0][0]
    cells = ((i == j, cell) for i, row in enumerate(rule.add) for j, cell in enumerate(row))
    return step if all(cell == (step if own else ZERO) for own, cell in cells) else None


def _urn(rule: Urn) -> str:
    words = f"starts with {call('list', *rule.start)} balls; draws a colour in proportion to them"
    if (step := reinforcement(rule)) is not None:
        return f"{words}, and adds {step} of that colour"
    matrix = call("list", *(call("list", *row) for row in rule.add))
    return f"{words}, and for colour c adds row c of {matrix}"
