"""Read LaTeX to the trees of the plain language. What has two readings is refused."""

from __future__ import annotations

from urnproof.exact.errors import LimitError
from urnproof.exact.formula import (
    CONNECTIVES,
    MOMENTS,
    OO,
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    Expr,
    N,
    call,
    is_random,
    num,
    rewrite,
)
from urnproof.exact.latex_symbols import BIG, INFIXES, PAIRS, STARTS, SymbolReader
from urnproof.exact.latex_tokens import (
    APPROXIMATE,
    BRACKETS,
    CLOSING,
    OPENING,
    ROW,
    equations,
    outermost,
    tokens,
)
from urnproof.exact.parse import (
    MAX_DEPTH,
    OR,
    PRODUCT,
    SUM,
    Token,
)
from urnproof.exact.sorts import OUTCOME, is_index_name, sort

_KNOWN = {*STARTS, *INFIXES, *CLOSING, ROW, r"\overline", r"\underline", r"\to"}
_CAUSES = {
    r"\dots": r"dots leave the terms to be guessed: write a \sum or a \prod",
    **dict.fromkeys(APPROXIMATE, r"this is no exact relation: state a \lim or an inequality"),
    r"\in": r"a set is not read: give a range, as in \sum_{i=1}^{n}",
    r"\pm": "this is two formulas: state each",
    "'": "a prime is not read: use another letter",
}


class LatexReader(SymbolReader):
    """The plain reader's relations, sums and checks, over LaTeX's factors."""

    closed = -1  # where the last sum, product or limit with a clear end ended
    list_at = -1  # where a bracket would open a list, since an outcome is compared with it

    def scan(self) -> list[Token]:
        every = tokens(self.source, self.fail, frozenset(self.definitions))
        for kind, word, column in every:
            if word in _CAUSES or (kind == "sign" and word[0] == "\\" and word not in _KNOWN):
                self.fail(_CAUSES.get(word, f"{word} is not a command that is read"), column)
        first, *others = equations(every, self.fail) or [[]]
        if others:
            self.fail("a second formula starts here: give one at a time", others[0][0][2])
        found: list[Token] = []
        opened: list[int] = []
        for token in first:
            kind, word, column = token
            if kind == "thin":
                self.spaced.add(len(found))
                continue
            if word in OPENING:
                opened.append(len(found))
                if len(opened) > MAX_DEPTH:
                    self.fail(f"brackets are nested more than {MAX_DEPTH} deep", column, LimitError)
            elif word in CLOSING:
                if not opened or OPENING[found[opened[-1]][1]] != word:
                    self.fail(f"'{word}' closes nothing", column)
                self.partner[opened.pop()] = len(found)
            found.append(token)
        if opened:
            self.fail(f"'{found[opened[-1]][1]}' is never closed", found[opened[-1]][2])
        return found

    def products(self, first: Expr) -> Expr:
        factors, divided = [first], False
        while True:
            column = self.column
            if self.starts_factor():
                if divided:
                    self.fail(r"ambiguous after '/': write \frac{a}{bc} or \frac{a}{b}c")
                factors.append(self.beside(factors[-1]))
            elif self.accept("*"):
                factors.append(self.power())
                divided = False
            else:
                left = self.node(call("*", *factors), column) if factors[1:] else factors[0]
                if not self.accept("/"):
                    return left
                factors, divided = [self.node(left / self.power(), column)], True

    def beside(self, left: Expr) -> Expr:
        """A factor that follows `left` with no sign between them."""
        start, column, word = self.position, self.column, self.word
        after_digit = self.tokens[start - 1][0] == "number"
        if after_digit and self.tokens[start][0] == "number":
            self.fail(r"one number follows another: use braces, or write \cdot")
        right = self.power()
        if after_digit and word == r"\frac" and {a.op for a in right.args} == {"num"}:
            self.fail(r"a mixed number or a product: write + or \cdot", column)
        if right.op == "num" or word == ".":
            self.fail(r"this number may be a factor, a subscript or a tag: write \cdot", column)
        if left.op == "log" and word == "(" and start not in self.spaced:
            self.fail(r"this may be part of the logarithm: write \cdot if not", column)
        outside = rewrite(right, lambda node: N if node.op in MOMENTS else None)
        if left.op in ("E", "Var") and is_random(outside):
            self.fail(r"this may be part of the mean: move the bracket, or write \cdot", column)
        return right

    def relations(self, first: Expr) -> Expr:
        op, column, at = self.word, self.column, self.position
        if sort(first) == OUTCOME and op in ("=", "!="):
            self.list_at = at + 1
        relation = super().relations(first)
        if relation == call("=", first, first) and first.op in STATISTICS + OUTCOMES:
            right = self.words(at + 1, self.position)
            if right != self.words(at - len(right), at):
                # Z = z, with both declared to be one outcome, says "at each of its values".
                if first.op in OUTCOMES:
                    return first
                self.fail(f"both sides stand for {first}: use another letter for its value", column)
        return relation

    def listed(self) -> Expr:
        end, column = self.partner[self.position], self.column
        self.position += 1
        items: list[Expr] = []
        while not items or (self.accept(",") and self.position < end):
            nested = self.word in BRACKETS
            nested = nested and self.ahead(self.partner[self.position] + 1) in (",", *CLOSING)
            items.append(self.listed() if nested else self.expression(SUM))
        self.expect(self.ahead(end))
        return self.node(call("list", *items), column)

    def power(self) -> Expr:
        word, column = self.word, self.column
        base = self.atom()
        if self.word in ("^", "!"):
            mean = word == "E" and base.op == "E" and base.args[0].op not in STATISTICS
            if word in ("log", r"\frac", r"\begin{cases}") or mean:
                self.fail(f"it is not clear what '{self.word}' applies to: add brackets")
        if self.word == "_" and word in ("(", "["):
            form = f"{word}x{OPENING[word]}_n"
            self.position += 1
            base = self.declared(form, [base, self.argument()], column)
        if self.accept("!"):
            if self.word == "!":
                self.fail("'!!' is ambiguous: write (n!)! or a product")
            if self.word == "=" and " !=" in self.source[self.column - 2 : self.column + 1]:
                self.fail(r"ambiguous: write \ne, or 'n! =' for a factorial")
            base = self.node(call("factorial", base), column)
        if self.accept("^"):
            base = self.node(self.raised(base), column)
            if self.word in ("^", "!", "_"):
                self.fail(f"'{self.word}' after an exponent: add brackets, or put it first")
        return base

    def raised(self, base: Expr) -> Expr:
        column = self.column
        if self.word != "{":
            return base ** self.argument()
        end = self.partner[self.position]
        self.position += 1
        word, after = self.word, self.position + 1
        if word in (r"\overline", r"\underline") and self.partner.get(after, after) + 1 == end:
            self.position += 1
            raised = call("rf" if word == r"\overline" else "ff", base, self.argument())
        elif word in ("(", "[") and self.wraps():
            form, order = f"x^{{{word}n{OPENING[word]}}}", self.group()
            rising = word == "[" and form not in self.definitions
            if rising and order.op == "/":
                self.fail(r"these brackets may round a number: write ( ) or \lfloor", column)
            raised = (
                call("rf", base, order) if rising else self.declared(form, [base, order], column)
            )
        else:
            raised = base ** self.expression(SUM)
        self.expect("}")
        return raised

    def declared(self, form: str, args: list[Expr], column: int) -> Expr:
        if form not in self.definitions:
            what = f"{form} is a rising factorial to some, and something else to others"
            self.undeclared(what, f"{form} = rf(x,n)", column)
        return self.node(self.applied(self.definitions[form], args), column)

    def atom(self) -> Expr:
        kind, word, column = self.tokens[self.position]
        if not self.starts_factor() and word != "|":
            self.fail(f"expected a number, a name or '(', found {self.found()}")
        if kind == "number":
            digits = self.digits()
            if digits.count(".") > 1:
                self.fail(f"{digits} is not a number", column)
            return num(self.number(digits, column))
        if word == "{":
            return self.braced()
        if word in BRACKETS and (self.position == self.list_at or "," in self.inside()):
            return self.listed()
        if word == r"\begin{cases}":
            return self.cases()
        if word in OPENING or word == "|":
            inner = self.group()
            idle = inner.op in ("/", "name") and self.word not in ("^", "_", "!")
            if idle and word in BRACKETS[1:]:
                self.fail(r"these brackets may round a number: write ( ) or \lfloor", column)
            return inner
        self.position += 1
        if word in PAIRS:
            formula = call(PAIRS[word], self.argument(), self.argument())
        elif word == r"\sqrt":
            formula = call("sqrt", self.argument())
        elif word in BIG:
            formula = self.big(word[1:], column)
        else:
            formula = self.symbol(word, column)
        return self.node(formula, column)

    def digits(self) -> str:
        start = self.position
        self.position += 1
        while self.tokens[self.position][::2] == ("number", self.tokens[self.position - 1][2] + 1):
            self.position += 1
        return "".join(self.words(start, self.position))

    def braced(self) -> Expr:
        """Braces are not printed, so they must make no difference."""
        words, before, column = self.inside(), self.ahead(self.position - 1), self.column
        inner = self.group()
        if not INFIXES.keys().isdisjoint(words) or (words[0] in BRACKETS and not words[2:]):
            return inner
        apart = ("", ",", "+", *RELATIONS, *CONNECTIVES)
        loose = not {"+", "-", "/", *BIG, *RELATIONS, *CONNECTIVES}.isdisjoint(words)
        free = before in (*apart, *OPENING) and self.word in (*apart, "-", *CLOSING)
        tight = inner.op in ("num", "name", *STATISTICS)
        if (loose and not free) or (not tight and (before == "/" or self.word in ("^", "!"))):
            self.fail("braces are not printed, so this reads two ways: use brackets", column)
        return inner

    def cases(self) -> Expr:
        column = self.column
        self.position += 1
        rows = []
        while True:
            value = self.expression(SUM)
            self.accept(",")
            if not self.accept("&"):
                self.fail("each case is a value, '&' and its condition")
            self.accept("if")
            condition = None if self.accept("otherwise") else self.expression(OR)
            while self.word in (",", ";", ".", ROW):
                self.position += 1
            if condition is None:
                break
            if self.word == r"\end{cases}":
                self.fail(r"the cases may leave points out: make the last \text{otherwise}")
            rows.append((condition, value))
        self.expect(r"\end{cases}")
        for condition, first in reversed(rows):
            value = self.node(call("if", condition, first, value), column)
        return value

    def big(self, op: str, column: int) -> Expr:
        """A sum, product or limit. It takes in all the factors that follow."""
        index, *limits = self.limits(op, column)
        start = self.position
        if self.word == "+":
            self.fail(rf"the \{op} has no body")
        body = self.expression(PRODUCT)
        bracketed = self.ahead(start) in BRACKETS and self.partner[start] + 1 == self.position
        if bracketed or self.ahead(self.position + 1) in BIG:
            self.closed = self.position
        clear = self.closed == self.position
        if op == "lim" or index.value == "n":  # a later n would be read as another, with no error
            clear = bracketed or self.ahead(self.position + 1) == f"\\{op}"
        if self.word in ("+", "-") and not clear:
            self.fail(rf"the \{op} may end here or go on: put brackets round it, or round its body")
        words = [self.tokens[start + at][1] for at in outermost(self.tokens[start : self.position])]
        several = not bracketed and (body.op == "*" or "/" in words)
        if op == "prod" and several and index.value not in (body.args or (body,))[-1].free:
            self.fail(r"the last factor may stand after the \prod: put it first", column)
        return Expr(op, (body, index, *limits), is_index_name(index.value) if op == "lim" else None)

    def limits(self, op: str, column: int) -> list[Expr]:
        upper = self.argument() if self.accept("^") else None
        if self.accept("_") and self.word == "{":
            if op == "lim" and upper is None:
                self.position += 1
                variable = self.expression(SUM)
                self.expect(r"\to")
                point = self.expression(SUM)
                self.expect("}")
                return [variable, point]
            lower = self.group()
            upper = self.argument() if upper is None and self.accept("^") else upper
            if op != "lim" and lower.op == "=" and upper is not None:
                return [*lower.args, upper]
            if lower.op == ">=" and upper is None:
                return [*lower.args, OO]
            if [link.op for link in lower.args] == ["<=", "<="] and upper is None:
                (low, index), (again, high) = (link.args for link in lower.args)
                if lower.op == "and" and index == again:
                    return [index, low, high]
        sample = r"_{n \to \infty}" if op == "lim" else "_{j=1}^{n}"
        self.fail(rf"the range of this \{op} is not given: write \{op}{sample}", column)
