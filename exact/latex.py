"""Print a formula as LaTeX, on amsmath and amssymb alone, so that it can be read back.

Five ops are for layout alone: `bracket` (f), `slash` (a, b) and `applied` (head, bracket) let a
line break inside them, `subscripted` (moment, process) names a process on its P or E, and
`digits` is a decimal.
"""

import re

from urnproof.exact.formula import (
    BINDERS,
    ONE,
    OUTCOMES,
    RELATIONS,
    STATISTICS,
    ZERO,
    Expr,
    N,
    call,
    is_conditional,
    is_random,
    num,
    rewrite,
)
from urnproof.exact.sorts import GREEK, OUTCOME, sort
from urnproof.exact.text import (
    AND,
    ATOM,
    NOT,
    OR,
    POSTFIX,
    POWER,
    PRODUCT,
    RELATION,
    SUM,
    is_chain,
    level,
    rational_text,
    text,
)

# The names that LaTeX has a command for.
_VARIANTS = "varepsilon vartheta varphi varrho ell Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
LETTERS = frozenset({*GREEK, *_VARIANTS.split()})
SIGNS = {"!=": r"\ne", "<=": r"\le", ">=": r"\ge", "~": r"\sim", "~=": r"\approx", "->": r"\to"}
_HEADS = {"P": r"\mathbb{P}", "E": r"\mathbb{E}", "Gamma": r"\Gamma", "Beta": r"\mathrm{B}"}
_HEADS |= {"digamma": r"\operatorname{\psi}", "a": "a"}
_HEADS |= {op: "\\" + op for op in ("log", "exp", "min", "max")}
_TEMPLATES = {
    "/": r"\frac{%s}{%s}",
    "binomial": r"\binom{%s}{%s}",
    "stirling1": r"\genfrac{[}{]}{0pt}{}{%s}{%s}",
    "stirling2": r"\genfrac{\{}{\}}{0pt}{}{%s}{%s}",
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "oo": r"\infty",
}
_TALL = re.compile(r"\\(frac|binom|genfrac|sum|prod|lim|begin|left)(?![a-z])")


def latex(formula: Expr) -> str:
    r"""The formula in mathematics mode, without the dollars.

    >>> from urnproof.exact.parse import parse
    >>> print(latex(parse("P(K = k) = theta^k/rf(theta, n)")))
    \mathbb{P}(K_{n} = k) = \frac{\theta^{k}}{\theta^{\overline{n}}}
    """
    return "".join(pieces(formula))


def pieces(formula: Expr) -> list[str]:
    """The text of `latex`, cut wherever a line may break: before a relation, a term or a factor.

    Each piece is balanced. One that starts with a thin space wants a times sign on a new line.
    """
    return _pieces(rewrite(formula, _spelt_out))


def _spelt_out(formula: Expr) -> Expr | None:
    """A number with its sign and its fraction bar as operators."""
    if formula.op != "num":
        return None
    top, bottom = abs(formula.value).as_integer_ratio()
    size = num(top) if bottom == 1 else call("/", top, bottom)
    return -size if formula.value < 0 else size


def _level(formula: Expr) -> int:
    op = formula.op
    if op in BINDERS or op == "slash":
        return PRODUCT
    if op in ("/", "rf", "ff", "log", "if") or (op == "harmonic" and formula.args[1:]):
        return POWER
    if op == "E" and formula.args[0].op not in STATISTICS:
        return POWER
    return ATOM if op in STATISTICS + OUTCOMES else level(formula)


def _is_open(formula: Expr) -> bool:
    """Whether the formula ends in a sum, product or limit, which would take in what follows."""
    return formula.op in BINDERS or (formula.op in ("*", "neg") and _is_open(formula.args[-1]))


def _fenced(body: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left}{body}\right{right}" if _TALL.search(body) else left + body + right


def _tex(formula: Expr, least: int = OR) -> str:
    return "".join(_pieces(formula, least))


def _pieces(formula: Expr, least: int = OR) -> list[str]:
    op, args = formula.op, formula.args
    if _level(formula) < least:
        return [_fenced(_tex(formula))]
    if op in RELATIONS or is_chain(formula):
        links = args if op == "and" else (formula,)
        found = _pieces(links[0].args[0], SUM)
        for link in links:
            left, right = link.args
            listed = link is links[0] and right.op == "list" and sort(left) == OUTCOME
            side = [_list(right, "")] if listed else _pieces(right, SUM)
            found += _after(f" {SIGNS.get(link.op, link.op)} ", side)
        return found
    if op in ("and", "or"):
        parts = [_pieces(arg, (AND if op == "and" else OR) + 1) for arg in args]
        return parts[0] + [x for part in parts[1:] for x in _after(rf" \text{{ {op} }} ", part)]
    if op == "not":
        return _after(r"\text{not } ", _pieces(args[0], NOT))
    if op == "neg":
        return _after("-", _pieces(args[0], PRODUCT))
    if op == "+":
        return _terms(args)
    if op == "*":
        return _factors(args)
    if op in BINDERS:
        body = args[0]
        # A factor without the index could be taken to stand after the product.
        loose = "prod" in op and body.op == "*" and args[1].value not in body.args[-1].free
        return _after(_operator(formula) + " ", _pieces(body, POWER if loose else PRODUCT))
    if op == "bracket":
        *first, last = _after(r"\biggl(", _pieces(args[0]))
        return [*first, last + r"\biggr)"]
    if op == "slash":
        return _pieces(args[0]) + _after(r" \Big/ ", _pieces(args[1]))
    if op == "applied":
        return _after(_HEADS[args[0].op], _pieces(args[1]))
    return [_whole(formula)]


def _after(head: str, rest: list[str]) -> list[str]:
    return [head + rest[0], *rest[1:]]


def _terms(terms: tuple[Expr, ...]) -> list[str]:
    bodies = [term.args[0] if term.op == "neg" else term for term in terms]
    found: list[str] = []
    for position, (term, body) in enumerate(zip(terms, bodies, strict=True)):
        sign = (" - " if found else "-") if term.op == "neg" else (" + " if found else "")
        followed = position + 1 < len(terms) and bodies[position + 1].op not in BINDERS
        found += _after(sign, _pieces(body, POWER if followed and _is_open(body) else PRODUCT))
    return found


def _factors(factors: tuple[Expr, ...]) -> list[str]:
    found: list[str] = []
    for position, factor in enumerate(factors, 1):
        last = position == len(factors) and factor.op in BINDERS
        part = _pieces(factor, PRODUCT if last else POWER)
        numeric = bool(re.match(r"\d|\\frac\{\d+\}", part[0]))
        numeric = numeric or (position > 1 and factors[position - 2].op == factor.op == "/")
        after_mean = position > 1 and factors[position - 2].op in ("E", "Var") and is_random(factor)
        found += _after(r" \cdot " if numeric or after_mean else r"\,", part) if found else part
    return found


def _operator(formula: Expr) -> str:
    op, (index, *limits) = formula.op, formula.args[1:]
    j, ends = _tex(index), [_tex(limit) for limit in limits]
    if op == "lim":
        return rf"\lim_{{{j} \to {ends[0]}}}"
    if op in ("sum", "prod"):
        return rf"\{op}_{{{j}={ends[0]}}}^{{{ends[1]}}}"
    return rf"\{op.removeprefix('block')}_{{{j} \in {_tex(call('shape', *limits))}}}"


def _whole(formula: Expr) -> str:
    """A formula in which no line may break."""
    op, args = formula.op, formula.args
    if op == "num":
        return rational_text(formula.value)
    if op == "digits":
        return str(formula.value)
    if op == "name" or op in ("size", "items", "blocks"):
        return _name(text(formula))
    if op in _TEMPLATES:
        return _TEMPLATES[op] % tuple(map(_tex, args))
    if op in ("^", "rf", "ff"):
        form = {"^": "%s", "rf": r"\overline{%s}", "ff": r"\underline{%s}"}[op]
        base = _tex(args[0], ATOM if args[0].op == "factorial" else POSTFIX)
        return f"{base}^{{{form % _tex(args[1])}}}"
    if op == "factorial":
        return _tex(args[0], ATOM) + "!"
    if op == "harmonic":
        order = f"^{{({_tex(args[1])})}}" if args[1:] else ""
        return rf"\mathrm{{H}}_{{{_tex(args[0])}}}{order}"
    if op in STATISTICS + OUTCOMES:
        indices = [_tex(arg) for arg in args]
        if args[1:] and "n" in args[0].free - args[1].free:
            indices[0] = _fenced(indices[0])  # or it would look like the time
        return (op if len(op) == 1 else rf"\mathrm{{{op}}}") + f"_{{{','.join(indices)}}}"
    if op == "if":
        return _cases(formula)
    if op == "list":
        return _list(formula, ",")
    if op == "process":
        word, keys = formula.value
        pairs = zip(map(_name, keys), map(_tex, args), strict=True)
        given = ", ".join(key if key == value else f"{key}={value}" for key, value in pairs)
        return rf"\mathrm{{{_escaped(word)}}}" + _fenced(given)
    if op == "exchangeable" and args[0] == call("sequence", N):
        return r"\mathrm{exchangeable}"
    if op == "subscripted":
        return re.sub(r"(?<=\})", lambda _: f"_{{{_tex(args[1])}}}", _tex(args[0]), count=1)
    conditional = is_conditional(formula)
    inner = ", ".join(map(_tex, args[:-1] if conditional else args))
    if conditional:
        given = _tex(args[-1])
        inner += (r" \,\middle|\, " if _TALL.search(inner + given) else r" \mid ") + given
    head = _HEADS.get(op, rf"\operatorname{{{_escaped(op)}}}")
    return head + (_fenced(inner, "[", "]") if op == "E" else _fenced(inner))


def _list(formula: Expr, single: str) -> str:
    """`single` follows a lone item, where nothing else shows that this is a list."""
    items = [_list(item, single) if item.op == "list" else _tex(item) for item in formula.args]
    return _fenced(", ".join(items) + ("" if items[1:] else single))


def _cases(formula: Expr) -> str:
    if formula.args[1:] == (ONE, ZERO):
        return r"\mathbf{1}" + _fenced(_tex(formula.args[0]), r"\{", r"\}")
    rows = []
    while formula.op == "if":
        condition, value, formula = formula.args
        rows.append(rf"{_tex(value, SUM)} & \text{{if }} {_tex(condition, RELATION)}")
    rows.append(rf"{_tex(formula, SUM)} & \text{{otherwise}}")
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _name(word: str) -> str:
    stem, _, label = word.partition("_")
    letter = "\\" + stem if stem in LETTERS else stem
    if stem in LETTERS or re.fullmatch("(?![eEKNPXZ])[A-Za-z]", stem):
        if word == stem:
            return letter
        if re.fullmatch("[A-Za-z0-9]+", label):
            return letter + (f"_{{{label}}}" if label.isdigit() else rf"_{{\mathrm{{{label}}}}}")
    return rf"\mathit{{{_escaped(word)}}}"


def _escaped(word: str) -> str:
    return re.sub("[^A-Za-z0-9]", lambda m: "\\" + m[0] if m[0] in "_#$%&{}" else "?", word)
