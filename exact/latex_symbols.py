"""The symbols of a LaTeX formula: letters with their scripts, functions, and declared notation."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NoReturn

from urnproof.exact.formula import (
    CONNECTIVES,
    FUNCTIONS,
    MOMENTS,
    OO,
    OUTCOMES,
    STATISTICS,
    Expr,
    N,
    call,
    indicator,
    is_random,
    name,
    num,
)
from urnproof.exact.latex import LETTERS
from urnproof.exact.latex_tokens import (
    BRACKETS,
    INDICATOR,
    OPENING,
    STAR,
    outermost,
)
from urnproof.exact.parse import (
    OR,
    POWER,
    RESERVED,
    Definition,
    Reader,
)
from urnproof.exact.sorts import CONDITION, sort

PAIRS = {r"\frac": "/", r"\binom": "binomial"}
PAIRS |= {r"\stirling1": "stirling1", r"\stirling2": "stirling2"}
INFIXES = {r"\over": "/", r"\choose": "binomial", r"\brack": "stirling1", r"\brace": "stirling2"}
BIG = (r"\sum", r"\prod", r"\lim")
STARTS = frozenset({*PAIRS, *BIG, *OPENING, r"\sqrt"})
_MEANINGS = {"S(x,y)": "stirling1(x,y)", "B(x,y)": "Beta(x,y)", r"\psi(x)": "digamma(x)", "N": "n"}
_MEANINGS |= {"H_n": "harmonic(n)", "n_j": "N(j)", "n_i": "N(i)", "z_i": "Z(i)"}
_ITALIC = re.compile(r"[{\s]*\\mathit")
_RUN_TOGETHER = re.compile(r"[a-z][a-z0-9]|[0-9]+n")  # Z_{in} for Z_{i,n}
_FUNCTION_LIKE = frozenset({*"fhBCFGHILMSTV", "psi", "phi", "varphi", "zeta", "Phi", "Psi"})


def subscripted(symbol: str, count: int) -> str:
    """The key under which a symbol with this many subscripts is defined."""
    return symbol + "_{" + ",".join("." * count) + "}" if count else symbol


class SymbolReader(Reader):
    """Reads one symbol with all that belongs to it, and looks ahead for the rest of the reader."""

    def __init__(self, source: str, definitions: Mapping[str, Definition]) -> None:
        self.spaced: set[int] = set()  # the tokens that follow a thin space
        self.partner: dict[int, int] = {}  # from each opening bracket to its closing one
        self.barred = False  # whether a | here would close something, and so opens nothing
        super().__init__(source, definitions)

    def words(self, start: int, stop: int) -> list[str]:
        return [word for _, word, _ in self.tokens[max(start, 0) : stop]]

    def ahead(self, position: int) -> str:
        return self.tokens[position][1] if 0 <= position < len(self.tokens) else ""

    def inside(self) -> list[str]:
        """The words directly within the bracket that opens here."""
        inner = self.tokens[self.position + 1 : self.partner[self.position]]
        return [inner[at][1] for at in outermost(inner)]

    def wraps(self) -> bool:
        """Whether a bracket opens here, and fills the braces that it stands in."""
        return self.word in BRACKETS and self.ahead(self.partner[self.position] + 1) == "}"

    def undeclared(self, what: str, sample: str, column: int) -> NoReturn:
        self.fail(f'{what}: define it, as in "{sample}"', column)

    def starts_factor(self) -> bool:
        kind, word, _ = self.tokens[self.position]
        if kind == "word":
            return word not in (*CONNECTIVES, "if", "otherwise")
        return kind == "number" or word in STARTS or (word == "|" and not self.barred)

    def argument(self) -> Expr:
        """What TeX gives a command or a script: braces, or else one digit or one letter."""
        kind, word, column = self.tokens[self.position]
        if word == "{":
            return self.group()
        if kind not in ("word", "number") or word == ".":
            self.fail(f"expected braces, a digit or a letter, found {self.found()}")
        self.position += 1
        return num(int(word)) if kind == "number" else self.alone(word, column)

    def group(self) -> Expr:
        closing, column, barred = OPENING.get(self.word, "|"), self.column, self.barred
        self.position += 1
        self.barred = closing == "|"
        inner = self.expression(OR)
        if closing == "}" and (op := INFIXES.get(self.word)):
            self.position += 1
            inner = call(op, inner, self.expression(OR))
        self.barred = barred
        self.expect(closing)
        op = {"|": "abs", r"\rvert": "abs", r"\rfloor": "floor"}.get(closing)
        return self.node(call(op, inner) if op else inner, column)

    def alone(self, word: str, column: int) -> Expr:
        """A symbol with no subscript and no arguments."""
        definition = self.definitions.get(word)
        if definition and not definition.parameters:
            return definition.body
        if word == "oo" or word in (*OUTCOMES, "K", "largest"):
            return OO if word == "oo" else call(word, N)
        if word == "e" and not _ITALIC.match(self.source, column):
            self.undeclared(r"e may be a name or \mathrm{e}", "e = exp(1)", column)
        if word == r"\mathrm{e}":
            return call("exp", 1)
        if definition or word in RESERVED or not word.isidentifier():
            self.undeclared("this symbol has no meaning yet", _sample(word, ""), column)
        return name(word)

    def symbol(self, word: str, column: int) -> Expr:
        """A letter or a word, with its subscripts and its arguments."""
        if word == INDICATOR:
            return self.indicator()
        if word == r"\mathrm{e}" and self.accept("^"):
            return call("exp", self.argument())
        letter = word in self.definitions or (word in ("E", "P") and self.word in ("_", STAR))
        if word in (*FUNCTIONS, *MOMENTS) and not letter:
            return self.function(word, column)
        if word in ("under", "exchangeable", "integer", "real", "sum", "prod", "lim"):
            return self.named(word, column)
        word += STAR * self.accept(STAR)
        if self.tokens[self.position][0] == "label":
            word, self.position = word + self.word, self.position + 1
        start = self.position
        indices = self.subscripts()
        script = "".join(self.words(start + 1, self.position)).strip("{}")
        word += STAR * self.accept(STAR)
        key = subscripted(word, len(indices))
        statistic = word in (*STATISTICS, *OUTCOMES, r"\mathrm{H}")
        if script.isdigit():
            labelled = f"{word}_{script}"
            family = statistic or key in self.definitions or not labelled.isidentifier()
            if labelled in self.definitions or not family:
                word, key, indices = labelled, labelled, []
        definition = self.definitions.get(key)
        if not definition and word == "a":  # an urn's a(j) is written a_j
            definition = self.definitions.get(word)
        missing = len(definition.parameters) - len(indices) if definition else -1
        if definition and missing > 0 and self.word in BRACKETS:
            return self.applied(definition, indices + self.arguments(word, (missing,), column))
        if definition and missing == 0:
            formula = self.applied(definition, indices)
        elif indices and statistic:
            formula = self.statistic(word, indices, script, column)
        elif indices:
            form = (
                "_{i,n}" if indices[1:] else f"_{script}" if re.fullmatch("[a-z]", script) else "_i"
            )
            self.undeclared("this symbol has no meaning yet", _sample(word, form), column)
        else:
            formula = self.alone(word, column)
        if self.word == "(" and self.position not in self.spaced:
            self.require_product(word, formula, column)
        return formula

    def require_product(self, word: str, formula: Expr, column: int) -> None:
        """u(1-u) and K(K-1) are products, but f(x) and K(n+1) may not be."""
        words = self.inside()
        summed = "," not in words and not {"+", "-"}.isdisjoint(words[1:])
        if summed and word not in _FUNCTION_LIKE and (word in words or not is_random(formula)):
            return
        what = rf"{word}(...) is a product if you write \cdot. If it is a function"
        self.undeclared(what, _sample(word, "(x,y)" if "," in words else "(x)"), column)

    def subscripts(self) -> list[Expr]:
        if not self.accept("_"):
            return []
        if not self.accept("{"):
            return [self.argument()]
        indices = self.items()
        self.expect("}")
        return indices

    def statistic(self, word: str, indices: list[Expr], script: str, column: int) -> Expr:
        if word == r"\mathrm{H}" and not indices[1:]:
            if [self.ahead(self.position + at) for at in range(3)] == ["^", "{", "("]:
                self.position += 2
                if self.wraps():
                    indices.append(self.group())
                    self.expect("}")
                else:
                    self.position -= 2
            return call("harmonic", *indices)
        count = 2 if word in ("Z", "N", "balls") else 1
        if len(indices) > count:
            what = f"{word} takes {count} subscript(s)"
            self.undeclared(what, f"{word}_{{n,i}} = Z(i)", column)
        if len(indices) < count and "*" in indices[0].ops and _RUN_TOGETHER.match(script):
            self.fail(r"one subscript or two: write a comma or \cdot", column)
        if indices[1:] and "n" in indices[0].free - indices[1].free and script[0] != "(":
            what = f"in {word}_{{i,n}} the time comes second. For the other order"
            self.undeclared(what, f"{word}_{{n,i}} = {word}(i)", column)
        return call(word, *[*indices, N][:count])

    def indicator(self) -> Expr:
        if self.accept("_"):
            return indicator(self.argument())
        if self.word not in BRACKETS:
            self.fail(r"an indicator needs its condition, as in \mathbf{1}_{n > 0}")
        return indicator(self.group())

    def function(self, word: str, column: int) -> Expr:
        if self.word in BRACKETS:
            counts = FUNCTIONS.get(word, (2,) if word == "Cov" else (1,))
            args = self.arguments(word, counts, column)
            capitals = sorted(x for x in args[0].free if len(x) == 1 and x.isupper())
            if word in MOMENTS and capitals and not is_random(args[0]):
                self.undeclared(f"{capitals[0]} is not a statistic", f"{capitals[0]} = ...", column)
            return call(word, *args)
        if word not in ("log", "exp", "E", "Var") or not self.starts_factor():
            self.fail(f"{word} needs its arguments in brackets, straight after it", column)
        operand = self.expression(POWER)
        if self.starts_factor() or self.word in ("*", "/"):
            self.fail(f"it is not clear where the argument of {word} ends: add brackets")
        return call(word, operand)

    def arguments(self, word: str, counts: tuple[int, ...], column: int) -> list[Expr]:
        closing, barred = OPENING.get(self.word), self.barred
        if self.word not in BRACKETS or closing is None:
            self.fail(f"expected '(', found {self.found()}")
        self.position += 1
        self.barred = word in MOMENTS
        args = [self.event()] if word == "P" else self.items()
        self.require_count(word, args, counts, column)
        if word in MOMENTS and self.accept("|"):
            args.append(self.event())
        self.barred = barred
        self.expect(closing)
        return args

    def event(self) -> Expr:
        """Commas between conditions mean and."""
        column = self.column
        first, *rest = parts = self.items()
        if rest and any(sort(part) != CONDITION for part in parts):
            self.fail("only conditions can be listed here: give one statistic or outcome", column)
        return self.node(call("and", *parts), column) if rest else first


def _sample(word: str, form: str) -> str:
    """A declaration to suggest."""
    stem, star, _ = word.partition(STAR)
    head = "\\" * (stem in LETTERS) + stem + star + form
    return f"{head} = {_MEANINGS.get(head, '...')}"
