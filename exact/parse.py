"""Read the plain-text formula language. Nothing that is read is ever run as Python."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

from flint import fmpz

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.formula import (
    CONNECTIVES,
    FUNCTIONS,
    MOMENTS,
    OO,
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    Expr,
    N,
    call,
    is_random,
    name,
    num,
    rewrite,
    substitute,
    walk,
)
from urnproof.exact.hints import for_name, for_text
from urnproof.exact.processes import build, keys_of, process_term
from urnproof.exact.sorts import GREEK, counted_names, is_index_name, misplaced

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_NODES = 100_000
MAX_EXPONENT = 10_000

_ARITY = {
    **FUNCTIONS,
    **dict.fromkeys(("Z", "N", "balls", "X", "P", "E", "Var", "integer", "real"), (1,)),
    "Cov": (2,),
    "sum": (4,),
    "prod": (4,),
    "lim": (3,),
    "if": (3,),
}
RESERVED = frozenset({*_ARITY, *OUTCOMES, *STATISTICS, *CONNECTIVES, "oo", "under", "exchangeable"})
SPELLINGS = {"==": "=", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "·": "*", "×": "*"}
SPELLINGS |= {"∞": "oo", "Γ": "Gamma", **{letter: word for word, letter in GREEK.items()}}
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<word>[A-Za-z][A-Za-z0-9_]*|[α-ωΓ∞](?:_[A-Za-z0-9]+)?)"
    r"|(?P<sign><=|>=|!=|==|\*\*|!!|[-+*/^!@()\[\],|=<>≤≥≠−·×])"
    r"|(?P<other>\S)"
)
OR, AND, NOT, RELATION, SUM, PRODUCT, POWER = range(1, 8)
Token = tuple[str, str, int]  # its kind, its word and its column


@dataclass(frozen=True)
class Definition:
    """A named formula, such as w(m) = ff(n, m)/n^m. It is expanded where it is read."""

    parameters: tuple[str, ...]
    body: Expr


def parse(source: str, definitions: Mapping[str, Definition] | None = None) -> Expr:
    """One formula, condition or claim.

    >>> parse("-x^2 + u(1-u)")
    -x^2 + u*(1 - u)
    """
    reader = Reader(source, definitions or {})
    return reader.finish(reader.expression(OR))


def parse_list(source: str, definitions: Mapping[str, Definition] | None = None) -> list[Expr]:
    """Formulas between commas, as in --where and --at."""
    reader = Reader(source, definitions or {})
    return [reader.finish(item) for item in reader.items()] if source.strip() else []


def parse_process(source: str, definitions: Mapping[str, Definition] | None = None) -> Expr:
    """A process as a `process` node, with every argument filled in."""
    reader = Reader(source, definitions or {})
    return reader.finish(reader.process())


class Reader:
    """Precedence climbing over the tokens of one text."""

    def __init__(self, source: str, definitions: Mapping[str, Definition]) -> None:
        if len(source) > MAX_LENGTH:
            raise LimitError(f"the formula is longer than {MAX_LENGTH:,} characters")
        self.source, self.definitions = source, definitions
        self.position = self.nesting = 0
        self.varying: list[Expr] = []  # the bodies, with n in them, of names that were read
        self.timed: list[Expr] = []  # the parts whose time was written
        self.tokens: list[Token] = [*self.scan(), ("end", "", len(source.rstrip()))]

    def scan(self) -> list[Token]:
        source, tokens = self.source, []
        for match in _TOKEN.finditer(source):
            kind, word, column = match.lastgroup or "", match.group(), match.start()
            if kind == "other":
                self.fail(f"unexpected character {word!r}", column)
            if word == "!!":
                self.fail("'!!' is ambiguous: write (n!)! or a product", column)
            if word == "!=" and not source[column - 1].isspace():
                self.fail("ambiguous: write 'n! = ...' for a factorial, or 'n != ...'", column)
            word = SPELLINGS.get(word) or SPELLINGS.get(word[0], word[0]) + word[1:]
            tokens.append((kind, word, column))
        return tokens

    def fail(
        self, message: str, column: int | None = None, error: type[InputError] = InputError
    ) -> NoReturn:
        column = self.column if column is None else column
        start = max(0, column - 60)
        line = re.sub(r"\s", " ", self.source[start : column + 30])
        message = message.rstrip(".?") + hint if (hint := for_text(self.source)) else message
        raise error(f"column {column + 1}: {message}\n  {line}\n  {' ' * (column - start)}^")

    @property
    def word(self) -> str:
        return self.tokens[self.position][1]

    @property
    def column(self) -> int:
        return self.tokens[self.position][2]

    def accept(self, word: str) -> bool:
        found = self.word == word
        self.position += found
        return found

    def expect(self, word: str) -> None:
        if not self.accept(word):
            self.fail(f"expected '{word}', found {self.found()}")

    def found(self) -> str:
        return f"'{self.word}'" if self.word else "the end"

    def finish(self, formula: Expr) -> Expr:
        if self.word:
            self.fail(f"unexpected {self.found()}: is an operator missing?")
        return self.bounded(formula)

    def bounded(self, formula: Expr) -> Expr:
        if any(count == MAX_NODES for count, _ in enumerate(walk(formula))):
            self.fail(f"the formula has more than {MAX_NODES:,} parts", error=LimitError)
        return formula

    def node(self, formula: Expr, column: int) -> Expr:
        if formula.depth > MAX_DEPTH:
            self.fail(f"the formula is nested more than {MAX_DEPTH} deep", column, LimitError)
        if complaint := misplaced(formula):
            self.fail(complaint, column)
        return formula

    def items(self) -> list[Expr]:
        items = [self.expression(OR)]
        while self.accept(","):
            items.append(self.expression(OR))
        return items

    def expression(self, level: int) -> Expr:
        """The longest formula whose operators all bind at `level` or tighter."""
        self.nesting += 1
        column = self.column
        if self.nesting > MAX_DEPTH:
            self.fail(f"the formula is nested more than {MAX_DEPTH} deep", error=LimitError)
        if level <= NOT and self.accept("not"):
            left = self.node(call("not", self.expression(NOT)), column)
        elif self.accept("-"):
            left = self.node(-self.expression(max(level, PRODUCT)), column)
        elif self.accept("+"):
            left = self.expression(max(level, PRODUCT))
        else:
            left = self.power()
        if level <= PRODUCT:
            left = self.products(left)
        if level <= SUM and self.word in ("+", "-"):
            terms, column = [left], self.column
            while (sign := self.word) in ("+", "-"):
                self.position += 1
                term = self.expression(PRODUCT)
                terms.append(term if sign == "+" else self.node(-term, column))
            left = self.node(call("+", *terms), column)
        if level <= RELATION and self.word in RELATIONS:
            left = self.relations(left)
        for op, own in (("and", AND), ("or", OR)):
            if level <= own and self.word == op:
                parts, column = [left], self.column
                while self.accept(op):
                    parts.append(self.expression(own + 1))
                left = self.node(call(op, *parts), column)
        self.nesting -= 1
        return left

    def unwritten_product(self) -> bool:
        kind, word, _ = self.tokens[self.position]
        after_number = self.tokens[self.position - 1][0] == "number"
        return word == "(" or (kind == "word" and after_number and word not in CONNECTIVES)

    def may_be_a_time(self, before: Expr, bracket: Expr) -> bool:
        """Whether a bracket follows something that moves with n, as the n does in K(n)."""
        if any(before is body for body in self.varying) or before.op in STATISTICS:
            return all(map(is_index_name, bracket.free)) and not is_random(bracket)
        return before.op in ("^", "neg") and self.may_be_a_time(before.args[-1], bracket)

    def products(self, first: Expr) -> Expr:
        factors, divided = [first], False
        while True:
            column, unwritten = self.column, self.unwritten_product()
            if unwritten and divided:
                self.fail("ambiguous after '/': write a/(b*c) or (a/b)*c")
            if unwritten or self.accept("*"):
                factors.append(self.expression(POWER))
                if unwritten and self.may_be_a_time(*factors[-2:]):
                    time = factors[-1]
                    self.fail(f"ambiguous: write *({time}), or K@({time}) for a time", column)
                divided = False
                continue
            left = self.node(call("*", *factors), column) if factors[1:] else factors[0]
            if not self.accept("/"):
                return left
            factors, divided = [self.node(left / self.expression(POWER), column)], True

    def relations(self, first: Expr) -> Expr:
        """A chain such as 1 <= i <= n is the conjunction of its links."""
        sides, ops, column = [first], [], self.column
        while (op := self.word) in RELATIONS:
            self.position += 1
            ops.append(op)
            sides.append(self.expression(SUM))
        pairs = zip(ops, pairwise(sides), strict=True)
        links = [self.node(call(op, *pair), column) for op, pair in pairs]
        return call("and", *links) if links[1:] else links[0]

    def power(self) -> Expr:
        base = self.atom()
        while True:
            column = self.column
            if self.accept("!"):
                base = self.node(call("factorial", base), column)
            elif self.accept("@"):
                if not is_random(base):
                    self.fail("'@' must follow a statistic or an outcome", column)
                base = self.node(self.bounded(self.at_time(base, self.atom())), column)
                if self.tokens[self.position - 1][0] == "number" and self.unwritten_product():
                    self.fail("ambiguous after '@': write K@(2*n), or (K@2)*n")
            elif self.accept("^"):
                power = self.node(base ** self.expression(POWER), column)
                if self.word != "(" and self.unwritten_product():
                    self.fail("ambiguous after '^': write x^(2*n), or x^2*n")
                return power
            else:
                return base

    def at_time(self, formula: Expr, time: Expr) -> Expr:
        """One statistic keeps any n that is written in its index. In a formula, every n moves."""

        def moved(part: Expr) -> Expr | None:
            if part is not formula and any(part is x for x in self.timed):
                return part
            if part.op not in ("K", "largest", "Z", "N", "balls"):
                return None
            indices = (rewrite(index, moved) for index in part.args[:-1])
            return part.with_args([*indices, substitute(part.args[-1], {"n": time})])

        self.timed.append(moved(formula) or substitute(formula, {"n": time}))
        return self.timed[-1]

    def atom(self) -> Expr:
        kind, word, column = self.tokens[self.position]
        if (kind not in ("number", "word") and word not in ("(", "[")) or word in CONNECTIVES:
            self.fail(f"expected a number, a name or '(', found {self.found()}")
        self.position += 1
        if kind == "number":
            return num(self.number(word, column))
        if word == "(":
            inner = self.expression(OR)
            if self.word == ",":
                self.not_a_function(column)
            self.expect(")")
            return inner
        if word == "[":
            items = self.items()
            self.expect("]")
            return self.node(call("list", *items), column)
        return self.node(self.named(word, column), column)

    def number(self, word: str, column: int) -> Fraction:
        mantissa, _, exponent = word.lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        if len(exponent) > 6 or abs(int(exponent or 0)) > MAX_EXPONENT:
            self.fail(f"the exponent is past {MAX_EXPONENT:,}", column, LimitError)
        digits = int(fmpz(whole + decimals))  # int() stops at 4,300 digits
        return digits * Fraction(10) ** (int(exponent or 0) - len(decimals))

    def not_a_function(self, column: int) -> None:
        if before := re.search(r"(\w+)\s*$", self.source[max(0, column - 60) : column]):
            known = [*_ARITY, *self.definitions]
            word = before.group(1)
            self.fail(f"{word} is not a function.{for_name(word, known)}", column - len(word))

    def named(self, word: str, column: int) -> Expr:
        definition = self.definitions.get(word)
        if definition and not definition.parameters:
            self.varying += [definition.body] * ("n" in definition.body.free)
            return definition.body
        if definition and self.word == "(":
            args = self.arguments(word, (len(definition.parameters),), column)
            return self.applied(definition, args)
        if word in (*OUTCOMES, "K", "largest"):
            return call(word, N)
        if word == "oo":
            return OO
        if word == "exchangeable":
            given = self.arguments(word, (1,), column) if self.word == "(" else []
            return call(word, *(given or [call("sequence", N)]))
        if word == "under":
            self.expect("(")
            process = self.process()
            self.expect(",")
            outer, own = self.definitions, build(process)
            if own.weights and own.labels and "W" not in process.free:
                self.definitions = {**outer, "W": Definition((), own.labels)}
            inner = self.expression(OR)
            self.definitions = outer
            self.expect(")")
            return call(word, process, inner)
        if word not in _ARITY:
            return name(word)
        if self.word != "(":
            self.fail(f"{word} needs its arguments in brackets: {word}(...)", column)
        args = self.arguments(word, _ARITY[word], column)
        if word in ("Z", "N", "balls"):
            args.append(N)
        whole = word == "lim" and is_index_name(args[1].value)
        return Expr(word, tuple(args), whole if word == "lim" else None)

    def applied(self, definition: Definition, args: list[Expr]) -> Expr:
        values = dict(zip(definition.parameters, args, strict=True))
        random = {word for word, arg in values.items() if is_random(arg)}
        for mean in (x for x in walk(definition.body) if x.op in MOMENTS and is_random(x)):
            indices = counted_names(mean) | set(filter(is_index_name, mean.free))
            for word in sorted(random & indices):
                self.fail(f"{values[word]} for {word} would be averaged over inside {mean}")
        return self.bounded(substitute(definition.body, values))

    def require_count(
        self, word: str, args: list[Expr], counts: tuple[int, ...], column: int
    ) -> None:
        if len(args) not in counts:
            wanted = " or ".join(map(str, counts[:2])) + (" or more" if counts[2:] else "")
            self.fail(f"{word} takes {wanted} argument(s), not {len(args)}", column)

    def arguments(self, word: str, counts: tuple[int, ...], column: int) -> list[Expr]:
        self.expect("(")
        args = self.items()
        self.require_count(word, args, counts, column)
        if word in MOMENTS and self.accept("|"):
            args.append(self.expression(OR))
        self.expect(")")
        return args

    def process(self) -> Expr:
        kind, word, column = self.tokens[self.position]
        if kind != "word":
            self.fail(f"expected the name of a process, found {self.found()}")
        self.position += 1
        given: list[tuple[str | None, Expr]] = []
        outer, local = self.definitions, ("m", "n", "k") if word == "rule" else ()
        self.definitions = {key: x for key, x in outer.items() if key not in local}
        if self.accept("("):
            while not self.accept(")"):
                if given:
                    self.expect(",")
                keyed = self.word and self.tokens[self.position + 1][1] == "="
                alone = self.word and self.tokens[self.position + 1][1] in (",", ")")
                key = self.word if keyed or (alone and self.word in keys_of(word)) else None
                self.position += 2 if keyed else 0
                given.append((key, self.expression(SUM)))
        self.definitions = outer
        try:
            return process_term(word, given)
        except InputError as error:
            self.fail(str(error), column, type(error))
