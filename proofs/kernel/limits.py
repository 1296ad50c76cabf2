"""Limits, by exact asymptotic forms.

Each generator that depends on x is replaced by an expression, equal to it for all large x, in
x^(d x), c^x, x^e, log x and new names that tend to 0. The largest monomials above and below the
line then give the limit, if they settle it.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from urnproof.exact.evaluate import SIGNS
from urnproof.exact.formula import BINDERS, ONE, OO, Expr, call, fresh
from urnproof.exact.processes import build
from urnproof.exact.ratio import Poly, Ratio
from urnproof.proofs.kernel import polys
from urnproof.proofs.kernel.blocks import between
from urnproof.proofs.kernel.functions import log
from urnproof.proofs.kernel.polys import constant
from urnproof.proofs.kernel.scope import Scope, negation, rule
from urnproof.proofs.kernel.series import series
from urnproof.proofs.kernel.setting import Split, Stuck, instance
from urnproof.proofs.kernel.signs import NONNEGATIVE, NONZERO, POSITIVE, ZERO

HALF = Fraction(1, 2)
_MAX_CONDITIONS = 20


class Diverges(Stuck):
    def __init__(self, formula: Expr, sign: int) -> None:
        super().__init__(f"{formula} is infinite")
        self.formula, self.sign = formula, sign


@dataclass(frozen=True)
class Lead:
    """(coefficient + o(1)) x^(d x) exp(r x) x^e log(x)^l, where growth = (d, r, e, l)."""

    coefficient: Ratio
    growth: tuple[Ratio, ...]

    def scale(self, scope: Scope, x: Expr) -> Expr:
        d, r, e, logs = map(scope.tree, self.growth)
        return x ** (d * x + e) * call("exp", r * x) * call("log", x) ** logs


def _direction(scope: Scope, growth: tuple[Ratio, ...]) -> int:
    """1 if a scale tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
    for rate in growth:
        if not scope.test(rate, ZERO):
            return 1 if scope.test(rate, POSITIVE) else -1
    return 0


def _minus(a: tuple[Ratio, ...], b: tuple[Ratio, ...]) -> tuple[Ratio, ...]:
    return tuple(u - v for u, v in zip(a, b, strict=True))


def as_limit(formula: Expr) -> Expr:
    """An infinite sum or product is the limit of the finite ones."""
    if formula.op not in ("sum", "prod") or formula.args[3] != OO:
        return formula
    last = fresh("m", formula.free | {formula.args[1].value})
    return Expr("lim", (formula.with_args((*formula.args[:3], last)), last, OO), True)


@rule("lim")
def _limit(scope: Scope, formula: Expr) -> Ratio:
    try:
        sign, value = _extended_limit(scope, formula)
    except Diverges as inner:  # that of a part says nothing of the whole
        raise Stuck(str(inner)) from None
    if sign:
        raise Diverges(formula, sign)
    return value


def _extended_limit(scope: Scope, formula: Expr) -> tuple[int, Ratio]:
    """(0, value) for a finite limit, and (1, 0) or (-1, 0) for an infinite one."""
    body, bound, target = formula.args
    x = scope.fresh("t" if formula.value else "x")
    if target in (OO, -OO):
        approaches = [x if target == OO else -x]
    elif formula.value:
        raise Stuck(f"{bound} is an integer, so it tends only to oo")
    else:
        scope.norm(target)
        approaches = [target + 1 / x, target - 1 / x]
    found = []
    for approach in approaches:
        # A parameter tends to its limit from within its domain.
        domain = [c for c in _domains(body) if c.free <= {bound.value, *scope.setting.names}]
        domain = [instance(c, {bound.value: approach}) for c in domain if bound.value in c.free]
        if all(_eventually(scope, c, x, formula.value) for c in domain):
            lead = leading(scope, instance(body, {bound.value: approach}), x, formula.value)
            direction = _direction(scope, lead.growth)
            if direction > 0 and scope.test(lead.coefficient, ZERO):
                raise Stuck("the leading terms cancel, or do not settle the limit")
            sign = 1 if direction <= 0 or scope.test(lead.coefficient, POSITIVE) else -1
            found.append((sign * (direction > 0), lead.coefficient * (direction == 0)))
    if not found or found[0] != found[-1]:
        raise Stuck(f"cannot show that {formula} is the same from both sides")
    return found[0]


def _domains(formula: Expr) -> list[Expr]:
    """The conditions on the parameters of its processes, but for those that it binds itself."""
    if formula.op == "process":
        return list(build(formula).domain)
    bound = formula.args[1].value if formula.op in BINDERS else None
    return [c for arg in formula.args for c in _domains(arg) if bound not in c.free]


def _eventually(scope: Scope, relation: Expr, x: Expr, whole: bool) -> bool:
    """The truth of a relation for all large x."""
    coefficient = leading(scope, relation.args[0] - relation.args[1], x, whole).coefficient
    if scope.test(coefficient, ZERO):
        raise Stuck(f"cannot tell whether {relation} for large {x}")
    return (1 if scope.test(coefficient, POSITIVE) else -1) in SIGNS[relation.op]


def leading(scope: Scope, body: Expr, x: Expr, whole: bool) -> Lead:
    """The leading term of the body as x, which is not a name of the scope, tends to infinity."""
    inner = scope.given(call(">", x, 1), binding=x, integer=whole)
    for _ in range(_MAX_CONDITIONS):
        try:
            value = inner.norm(body)
            break
        except Split as split:
            if x.value not in split.condition.free:
                raise
            holds = _eventually(scope, split.condition, x, whole)
            inner = inner.given(split.condition if holds else negation(split.condition))
    else:
        raise Stuck(f"{body} has too many cases for large {x}")
    forms, errors = {}, []
    for generator in sorted(inner.depending(value, x)):
        errors.append(inner.fresh("epsilon"))
        inner = inner.given(binding=errors[-1], integer=False)
        forms[generator] = _form(scope, inner, inner.table.trees[generator], x, whole, errors[-1])
    try:
        values = {generator: inner.norm(form) for generator, form in forms.items()}
    except Split as split:
        raise Stuck(str(split)) if x.value in split.condition.free else split from None
    top, bottom = (_substituted(poly, values) for poly in (value.top, value.bottom))
    above, below = (
        _largest(scope, inner, inner.reduced(Ratio(poly)), x, errors)
        for poly in (top.top * bottom.bottom, top.bottom * bottom.top)
    )
    return Lead(
        scope.divide(above.coefficient, below.coefficient), _minus(above.growth, below.growth)
    )


def _substituted(poly: Poly, values: dict[int, Ratio]) -> Ratio:
    result = constant(0)
    for powers, coefficient in polys.by_monomial(poly, set(values)).items():
        term = Ratio(coefficient)
        for generator, exponent in powers:
            term *= values[generator] ** exponent
        result += term
    return result


def _coefficients(scope: Scope, inner: Scope, formula: Expr, x: Expr) -> list[Ratio] | None:
    """Those of x^0, x^1, ..., if the formula is a polynomial in x."""
    value, own = inner.norm(formula), polys.lone(inner.norm(x))
    if (
        own is None
        or not inner.depending(value, x) <= {own}
        or own in polys.generators(value.bottom)
    ):
        return None
    return [scope.adopt(Ratio(part, value.bottom)) for part in polys.by_power(value.top, own)]


def _form(scope: Scope, inner: Scope, tree: Expr, x: Expr, whole: bool, error: Expr) -> Expr:
    """An expression equal to a generator for large x, for some `error` that tends to 0."""
    op, args = tree.op, tree.args
    if op == "name" or (op == "^" and args[0] == x and x.value not in args[1].free):
        return tree
    if op in ("sum", "blockprod"):
        try:
            return _form_of_fold(scope, tree, x, whole, error)
        except Split as split:
            raise (
                split if split.condition.free <= set(scope.setting.names) else Stuck(str(split))
            ) from None
    if op == "log" and args[0].op == "Gamma":
        main, rest = _log_gamma(scope, inner, args[0].args[0], x, whole, error)
        return main + rest
    if op == "Gamma":
        main, rest = _log_gamma(scope, inner, args[0], x, whole, error)
        return call("exp", main) * (1 + rest)
    if (
        op == "rf" and x.value not in args[0].free
    ):  # Gamma(c + x) times 1/Gamma(c), which is bounded
        end = _log_gamma(scope, inner, args[0] + args[1], x, whole, error, growing=True)[0]
        return call("exp", end) * error * call("log", x)
    if op == "exp" or (op == "^" and x.value in args[1].free):
        if op == "^" and args[0] == -ONE:
            return error * call("log", x)  # bounded
        line = _coefficients(scope, inner, args[-1], x)
        base = [] if op == "exp" else _coefficients(scope, inner, args[0], x)
        if line is None or len(line) != 2 or line[0] or base is None:
            exponent = args[0] if op == "exp" else args[1] * call("log", args[0])
            return call("exp", scope.tree(scope.norm(Expr("lim", (exponent, x, OO), whole)))) * (
                1 + error
            )
        if base[1:]:  # (c x^p + b x^(p-1) + ...)^(k x) ~ (c x^p)^(k x) exp(k b/c)
            scope.require(base[-1], POSITIVE, "the leading coefficient")
            main = scope.tree(base[-1]) * x ** (len(base) - 1)
            return (
                main ** args[1]
                * call("exp", scope.tree(line[1] * base[-2] / base[-1]))
                * (1 + error)
            )
        return tree
    if op not in ("^", "rf", "log", "digamma") or any(x.value in arg.free for arg in args[1:]):
        raise Stuck(f"the kernel has no asymptotic form for {tree}")
    lead = leading(scope, args[0], x, whole)
    direction, c = _direction(scope, lead.growth), scope.tree(lead.coefficient)
    if direction == 0 and op == "rf":  # a polynomial in its first argument
        return call(op, c, args[1]) + error
    scope.require(
        lead.coefficient, NONZERO if op in ("^", "rf") else POSITIVE, "the limit of an argument"
    )
    if op in ("rf", "digamma") and direction <= 0:
        raise Stuck(f"the kernel has no asymptotic form for {tree}")
    # A polynomial is its leading term times 1 + (second + o(1))/x.
    parts = _coefficients(scope, inner, args[0], x) if op in ("log", "^") else None
    second = scope.tree(parts[-2] / parts[-1]) if parts else None
    if op in ("^", "rf"):
        rest = error if second is None else (second * args[1] + error) / x
        return (c * lead.scale(scope, x)) ** args[1] * (1 + rest)
    return call("log", c * lead.scale(scope, x)) + (
        error if second is None else (second + error) / x
    )


def _log_gamma(
    scope: Scope,
    inner: Scope,
    argument: Expr,
    x: Expr,
    whole: bool,
    error: Expr,
    growing: bool = False,
) -> tuple[Expr, Expr]:
    """log Gamma(argument), and a rest that tends to 0: by Stirling's series, or by continuity."""
    line = _coefficients(scope, inner, argument, x)
    if line is not None and len(line) == 2:
        scope.require(line[1], POSITIVE, "the slope of Gamma's argument")
        c, main = scope.tree(line[0]), scope.tree(line[1]) * x
        root = call("log", 2) / 2 + call("log", call("Gamma", HALF))  # log sqrt(2 pi)
        rest = (c * c - c + Fraction(1, 6) + error) / (2 * main)
        return (argument - HALF) * call("log", main) - main + root, rest
    lead = leading(scope, argument, x, whole)
    scope.require(lead.coefficient, POSITIVE, "the limit of Gamma's argument")
    direction, c = _direction(scope, lead.growth), scope.tree(lead.coefficient)
    if direction > 0 or growing:
        raise Stuck(f"the kernel has no asymptotic form for Gamma({argument})")
    return -call("log", c * lead.scale(scope, x)) if direction else call(
        "log", call("Gamma", c)
    ), error


def _form_of_fold(scope: Scope, tree: Expr, x: Expr, whole: bool, error: Expr) -> Expr:
    body, j, *limits = tree.args
    j_here = scope.fresh("l")
    body = instance(body, {j.value: j_here})
    if tree.op == "blockprod" and x.value not in limits[0].free:
        one = scope.given(between(1, j_here, limits[0]), binding=j_here)
        lead = leading(one, body, x, whole)
        d, r, e, logs = lead.growth
        if not (d or r or logs):
            main = call("blockprod", one.tree(lead.coefficient), j_here, limits[0]) + error
            return main * x ** call("blocksum", one.tree(e), j_here, limits[0])
    elif tree.op == "sum" and x.value not in limits[0].free | limits[1].free:
        for skip in (0, 1):  # term by term, but the first may be of another order
            low = limits[0] + skip
            one = scope.given(between(low, j_here, limits[1]), binding=j_here)
            try:
                lead = leading(one, body, x, whole)
            except Split as split:
                if skip or j_here.value not in split.condition.free:
                    raise
                scope.require(scope.norm(limits[1] - limits[0]), NONNEGATIVE, "the range")
                continue
            if j_here.value not in (scale := lead.scale(one, x)).free:
                main = call("sum", one.tree(lead.coefficient), j_here, low, limits[1])
                return call("sum", body, j_here, limits[0], low - 1) + (main + error) * scale
            break
    elif tree.op == "sum" and x.value not in body.free | limits[0].free:
        last = leading(scope, limits[1], x, whole)
        if last.coefficient == 1 and last.growth == tuple(map(constant, (0, 0, 1, 0))):
            if (known := series(scope, body, j_here, limits[0])) is not None:
                return known + error
            slope = instance(1 / body, {j_here.value: j_here + 1}) - 1 / body
            one = scope.given(call(">=", j_here, limits[0]), binding=j_here)
            if one.proves(call("and", call(">", body, 0), call("=", slope, 1))):
                first = instance(1 / body, {j_here.value: limits[0]})  # of 1/c + 1/(c + 1) + ...
                return call("log", x) - call("digamma", first) + error
            lead = leading(scope, body, j_here, True)
            d, r, e, logs = lead.growth
            # A sum of (c + o(1)) j^e is as its integral; one that converges is bounded.
            direction = _direction(scope, (d, r, e + 1))
            c = scope.tree(lead.coefficient) + error
            if direction < 0:
                return error * call("log", x)
            if not (d or r or logs):
                power = scope.tree(e + 1)
                return c * (x**power / power if direction else call("log", x))
    raise Stuck(f"the kernel has no asymptotic form for {tree}")


def _largest(scope: Scope, inner: Scope, value: Ratio, x: Expr, errors: list[Expr]) -> Lead:
    trees, poly = inner.table.trees, value.top
    if inner.depending(Ratio(value.bottom), x):
        raise Stuck("the kernel has no asymptotic form for a root of a quotient")
    small = {g for g in polys.support(value) if trees[g] in errors}
    rates = {g: _rate(scope, inner, trees[g], x) for g in inner.depending(value, x) - small}
    best, total = None, poly * 0
    for powers, coefficient in polys.by_monomial(poly, rates.keys() | small).items():
        growth = [constant(0)] * 4
        for generator, exponent in powers:
            if generator in rates:
                growth[rates[generator][0]] += rates[generator][1] * exponent
        direction = 1 if best is None else _direction(scope, _minus(tuple(growth), best))
        if direction > 0:
            best, total = tuple(growth), poly * 0
        if direction >= 0 and small.isdisjoint(generator for generator, _ in powers):
            total += coefficient
    return Lead(scope.adopt(Ratio(total, value.bottom)), best or (constant(0),) * 4)


def _rate(scope: Scope, inner: Scope, tree: Expr, x: Expr) -> tuple[int, Ratio]:
    """Which entry of the growth a basic generator adds to, and how much."""
    base, exponent = tree.args if tree.op == "^" else (tree, ONE)
    if tree.op == "exp":
        base, exponent = call("exp", 1), tree.args[0]
    line = _coefficients(scope, inner, exponent, x) or []
    if len(line) == 1 and base in (x, call("log", x)):
        return 2 if base == x else 3, line[0]
    if len(line) == 2 and not line[0] and (base == x or x.value not in base.free):
        return (0, line[1]) if base == x else (1, line[1] * log(scope, scope.norm(base)))
    raise Stuck(f"the kernel has no asymptotic form for {tree}")
