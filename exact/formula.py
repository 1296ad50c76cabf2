"""The formula tree. It never simplifies, so it keeps every pole that was written.

op                          args                 note
num, name                   ()                   `value` is a Fraction, or a str
oo                          ()
+ * and or list             any number           a - b is +(a, neg(b))
/ ^ = != < <= > >=          (left, right)
neg not                     (x,)
rf, Gamma, ...              see FUNCTIONS        n! is factorial(n)
sum prod                    (f, j, a, b)         binds the name j in f
lim                         (f, x, a)            binds x in f; `value` is whether x is an integer
if                          (condition, a, b)
K largest, and OUTCOMES     (time,)              the time is the name n unless @ moved it
Z N balls                   (index, time)
X a                         (index,)
P E Var                     (f,) or (f, given)
Cov                         (f, g) or (f, g, given)
under                       (process, f)         f's probabilities, in another process
process                     its arguments        `value` is (name, argument names)
size items blocks           ()                   m, n and k inside a rule
exchangeable                (outcome,)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

# The numbers of arguments that each function takes.
FUNCTIONS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("factorial", "Gamma", "digamma", "log", "exp", "sqrt", "abs", "floor"), (1,)),
    **dict.fromkeys(("rf", "ff", "binomial", "Beta", "stirling1", "stirling2"), (2,)),
    **dict.fromkeys(("min", "max"), tuple(range(2, 65))),
    "harmonic": (1, 2),
}
RELATIONS = ("=", "!=", "<", "<=", ">", ">=")
CONNECTIVES = ("and", "or", "not")
OUTCOMES = ("sequence", "partition", "sizes", "shape")
STATISTICS = ("K", "largest", "Z", "N", "balls", "X")
MOMENTS = ("P", "E", "Var", "Cov")
# Each binds its second argument in its first. The kernel's proofs add those over blocks.
BINDERS = ("sum", "prod", "lim", "blocksum", "blockprod")


class Expr:
    """An immutable node. Arithmetic operators build nodes; `==` compares trees."""

    __slots__ = ("_hash", "args", "depth", "free", "op", "ops", "value")

    def __init__(self, op: str, args: tuple[Expr, ...] = (), value: Any = None) -> None:
        self.op = op
        self.args = args
        self.value = value
        self._hash = hash((op, args, value))
        free, ops, depth = frozenset([value] if op == "name" else ()), frozenset([op]), 0
        for position, arg in enumerate(args):
            own = arg.free - {args[1].value} if op in BINDERS and position < 2 else arg.free
            free = own if free <= own else free | own
            ops = arg.ops if ops <= arg.ops else ops | arg.ops
            depth = arg.depth if arg.depth > depth else depth
        self.free: frozenset[str] = free  # the names that no binder holds
        self.ops: frozenset[str] = ops  # every op in the tree
        self.depth: int = depth + 1

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr)
            and self._hash == other._hash
            and (self.op, self.value, self.args) == (other.op, other.value, other.args)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, (self.op, self.args, self.value)  # string hashes differ between processes

    def __repr__(self) -> str:
        from urnproof.exact.text import text

        return text(self)

    def __add__(self, other: Term) -> Expr:
        return call("+", *(self.args if self.op == "+" else (self,)), other)

    def __mul__(self, other: Term) -> Expr:
        return call("*", *(self.args if self.op == "*" else (self,)), other)

    def __sub__(self, other: Term) -> Expr:
        return self + call("neg", other)

    def __truediv__(self, other: Term) -> Expr:
        return call("/", self, other)

    def __pow__(self, other: Term) -> Expr:
        return call("^", self, other)

    def __neg__(self) -> Expr:
        return call("neg", self)

    def __radd__(self, other: Term) -> Expr:
        return call("+", other, self)

    def __rsub__(self, other: Term) -> Expr:
        return call("+", other, -self)

    def __rmul__(self, other: Term) -> Expr:
        return call("*", other, self)

    def __rtruediv__(self, other: Term) -> Expr:
        return call("/", other, self)

    def with_args(self, args: Iterable[Expr]) -> Expr:
        return Expr(self.op, tuple(args), self.value)


Term = Expr | int | Fraction
_SMALL = {value: Expr("num", (), Fraction(value)) for value in range(-16, 65)}


def num(value: int | Fraction) -> Expr:
    if type(value) is int and value in _SMALL:
        return _SMALL[value]
    return Expr("num", (), Fraction(value))


@lru_cache(maxsize=1024)
def name(word: str) -> Expr:
    return Expr("name", (), word)


def call(op: str, *args: Term) -> Expr:
    return Expr(op, tuple([arg if isinstance(arg, Expr) else num(arg) for arg in args]))


def total(terms: Iterable[Term]) -> Expr:
    return _joined("+", list(terms), ZERO)


def product(factors: Iterable[Term]) -> Expr:
    return _joined("*", list(factors), ONE)


def _joined(op: str, args: list[Term], empty: Expr) -> Expr:
    joined = call(op, *args)
    return joined if len(args) > 1 else joined.args[0] if args else empty


def indicator(condition: Expr) -> Expr:
    return call("if", condition, 1, 0)


ZERO, ONE, N, OO = num(0), num(1), name("n"), Expr("oo")
SIZE, ITEMS, BLOCKS = Expr("size"), Expr("items"), Expr("blocks")


def walk(formula: Expr) -> Iterator[Expr]:
    """Every subtree, parents first."""
    stack = [formula]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.args))


def names_in(formula: Expr) -> set[str]:
    """Free and bound."""
    return {node.value for node in walk(formula) if node.op == "name"}


def fresh(stem: str, taken: Iterable[str]) -> Expr:
    """A name like `stem` that is not taken."""
    used, word, count = set(taken), stem, 0
    while word in used:
        count += 1
        word = f"{stem}_{count}"
    return name(word)


def substitute(formula: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free names, all at once. A binder that would capture a name is renamed."""
    if formula.free.isdisjoint(values):
        return formula
    if formula.op == "name":
        return values[formula.value]
    if formula.op not in BINDERS:
        return formula.with_args(substitute(arg, values) for arg in formula.args)
    body, bound, *limits = formula.args
    inner = {word: values[word] for word in body.free - {bound.value} if word in values}
    incoming = {word for value in inner.values() for word in value.free}
    if bound.value in incoming:
        renamed = fresh(bound.value, incoming | body.free)
        inner[bound.value], bound = renamed, renamed
    limits = [substitute(limit, values) for limit in limits]
    return formula.with_args((substitute(body, inner), bound, *limits))


def rewrite(formula: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Replace each outermost subtree for which `rule` gives a tree. Blind to binders."""
    replaced = rule(formula)
    if replaced is not None:
        return replaced
    if not formula.args:
        return formula
    return formula.with_args(rewrite(arg, rule) for arg in formula.args)


def conjuncts(condition: Expr) -> list[Expr]:
    if condition.op != "and":
        return [condition]
    return [part for arg in condition.args for part in conjuncts(arg)]


def is_random(formula: Expr) -> bool:
    """Whether the formula mentions an outcome or a statistic, even inside P or E."""
    return not formula.ops.isdisjoint(OUTCOMES + STATISTICS)


def is_conditional(formula: Expr) -> bool:
    """Whether it is a P, E, Var or Cov whose last argument is what is given."""
    return formula.op in MOMENTS and len(formula.args) > (2 if formula.op == "Cov" else 1)


def mirrored(relation: Expr) -> Expr:
    """a < b as b > a."""
    return call(relation.op.translate(str.maketrans("<>", "><")), *relation.args[::-1])


def time_of(statistic: Expr) -> Expr:
    """The number of draws after which a statistic or an outcome is read."""
    return statistic.args[-1]
