"""Values and formulas as SymPy expressions, for users who want to work on with them.

They are built node by node, and never from text. Symbols are plain, so `subs("theta", 2)` works.
SymPy simplifies as it builds and forgets poles, so nothing here may decide a verdict.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from urnproof.exact import numbers
from urnproof.exact.errors import InputError
from urnproof.exact.formula import Expr, N, time_of
from urnproof.exact.numbers import Value, as_formula
from urnproof.exact.ratio import Keyed, Poly, Ratio, factored, fraction


class _Stirling(sympy.Function):  # type: ignore[misc]
    """SymPy's own Stirling numbers take no symbols."""

    @classmethod
    def eval(cls, n: Any, k: Any) -> Any:
        if n.is_Integer and k.is_Integer:
            return sympy.Integer(numbers.FUNCTIONS[cls.__name__](int(n), int(k)))
        return None


class stirling1(_Stirling):
    """The unsigned Stirling numbers of the first kind."""


class stirling2(_Stirling):
    """The Stirling numbers of the second kind."""


_BUILDERS: dict[str, Callable[..., Any]] = {
    **{w: getattr(sympy, w) for w in ("factorial", "rf", "ff", "binomial", "harmonic", "digamma")},
    **{w: getattr(sympy, w) for w in ("log", "exp", "sqrt", "floor")},
    **{w: getattr(sympy, w.title()) for w in ("abs", "min", "max", "and", "or", "not")},
    **{"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge},
    **{"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "list": sympy.Tuple},
    **{"Gamma": sympy.gamma, "Beta": sympy.beta, "stirling1": stirling1, "stirling2": stirling2},
    "oo": lambda: sympy.oo,
    "neg": lambda x: -x,
    "/": lambda a, b: a / b,
    "if": lambda condition, a, b: sympy.Piecewise((a, condition), (b, True)),
    "sum": lambda f, j, a, b: sympy.Sum(f, (j, a, b)),
    "prod": lambda f, j, a, b: sympy.Product(f, (j, a, b)),
    "lim": lambda f, x, a: sympy.Limit(f, x, a, "+-" if a.is_finite is not False else "+"),
}


def to_sympy(value: Value | Expr) -> Any:
    """An exact value, or a formula with no P or E. K is a symbol, and Z(i) a function.

    >>> from urnproof.exact.parse import parse
    >>> to_sympy(parse("stirling1(n, k)*theta^k/rf(theta, n)")).subs({"n": 3, "k": 2})
    3*theta/((theta + 1)*(theta + 2))
    """
    if isinstance(value, int | Fraction):
        return _rational(value)
    if isinstance(value, Ratio):
        return _ratio(value)
    return _tree(value if isinstance(value, Expr) else as_formula(value))


def _rational(value: int | Fraction) -> Any:
    return sympy.Rational.from_coprime_ints(value.numerator, value.denominator)


def _tree(formula: Expr) -> Any:
    if formula.op == "num":
        return _rational(formula.value)
    if formula.op == "name":
        return sympy.Symbol(formula.value)
    if formula.op in ("K", "largest", "Z", "N") and time_of(formula) == N:
        index = [_tree(arg) for arg in formula.args[:-1]]
        return sympy.Function(formula.op)(*index) if index else sympy.Symbol(formula.op)
    if formula.op == "X":
        return sympy.Function("X")(_tree(formula.args[0]))
    if formula.op not in _BUILDERS:
        raise InputError(f"SymPy has no form for {formula}: derive a closed form of it first")
    return _BUILDERS[formula.op](*map(_tree, formula.args))


def _ratio(value: Ratio) -> Any:
    if not value:
        return sympy.S.Zero
    lead = value.top.leading_coefficient()
    content, factors = _quotient(Keyed(value.top / lead), Keyed(value.bottom))
    scale = content * fraction(lead)
    # The factors are already in SymPy's order, and sorting them again is most of its time.
    parts = factors if scale == 1 else (_rational(scale), *factors)
    return sympy.Mul(*parts, evaluate=len(factors) < 2)


@lru_cache(maxsize=256)
def _quotient(top: Keyed, bottom: Keyed) -> tuple[Fraction, tuple[Any, ...]]:
    (above, tops), (below, bottoms) = factored(top.poly), factored(bottom.poly)
    powers = [*tops, *((factor, -power) for factor, power in bottoms)]
    whole = sympy.Mul(*(sympy.Pow(_polynomial(Keyed(factor)), power) for factor, power in powers))
    return above / below, sympy.Mul.make_args(whole)


@lru_cache(maxsize=4096)
def _polynomial(key: Keyed) -> Any:
    poly: Poly = key.poly
    symbols = [sympy.Symbol(word) for word in poly.context().names()]
    return sympy.Add(
        *(
            sympy.Mul(_rational(fraction(scale)), *map(sympy.Pow, symbols, map(int, exponents)))
            for exponents, scale in poly.terms()
        )
    )
