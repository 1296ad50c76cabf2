"""A referee for documents, which evaluates what they assert from the rule alone."""

import re
import shutil
from contextlib import suppress
from itertools import islice, pairwise

import pytest
from flint import arb, ctx

from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.exact import numbers
from urnproof.exact.claims import Domain, read_claim
from urnproof.exact.errors import LimitError, Unevaluated
from urnproof.exact.evaluate import SIGNS
from urnproof.exact.formula import Expr, call, is_random, total
from urnproof.exact.processes import build
from urnproof.proofs.points import Points, resolved
from urnproof.proofs.search import limit_value
from urnproof.proofs.search.tidy import public
from urnproof.proofs.writeup.document import mathematics
from urnproof.proofs.writeup.lines import one_line
from urnproof.tex_engine import ENGINES, compiled

OUTCOMES_TRIED = 12


def relations(math):
    """What a formula asserts: its own links, and that its sides are the kernel's."""
    links = zip(math.signs, pairwise(math.sides), strict=True)
    found = [(sign, a, b) for sign, (a, b) in links]
    found += [("=", a, b) for a, b in zip(math.sides, math.checked, strict=False)]
    if len(math.checked) == 1 and not isinstance(math.sides[0], Expr):
        found.append(("=", math.sides[-1], math.checked[0]))
    return [r for r in found if isinstance(r[1], Expr) and isinstance(r[2], Expr)]


def spots(setting, conditions, formulas):
    """Two points of the setting, past the first ones, where too much vanishes."""
    used = set().union(*(x.free for x in (*conditions, *formulas)))
    used |= setting.process.free if setting.process else set()
    names = tuple(word for word in setting.names if word in used)
    plain = tuple(c for c in conditions if not is_random(c))
    few = setting.process.free if setting.process else ()
    points = Points(Domain(names, setting.integers & used, plain), few=few)
    for size in list(islice(points.sizes(), 3))[-2:]:
        wholes = list(islice(points.at(size, 3), 6))
        samples = points.samples(wholes[len(wholes) // 2])
        modest = [
            x for x in samples[:4] if all(abs(numbers.ball(y)) < 9 for y in resolved(x).values())
        ]
        yield (modest or samples[:1])[-1]


def agree(sign, a, b):
    with suppress(Unevaluated):
        return numbers.compare(a, b) in SIGNS[sign]
    return sign == "=" and (numbers.ball(a) - numbers.ball(b)).rad() < arb(10) ** -15


def tends_to_one(enumerator, ratio, x, point):
    near, far = (
        abs(numbers.ball(enumerator.value(ratio, {**point, x: at})) - 1) for at in (50, 500)
    )
    return far < 1e-9 or (far < 0.2 and far < 0.8 * near)


def comparisons(math):
    """How often the formula was found true. It fails an assertion where it is false."""
    setting, count = math.setting, 0
    process = build(setting.process) if setting.process else None

    def plain(formula):
        return public(formula, setting.process)

    wanted = [(sign, plain(a), plain(b)) for sign, a, b in relations(math)]
    wanted = [(sign, a, b) for sign, a, b in wanted if (sign, a) != ("=", b)]
    if process:  # the parameters that have values, and an urn's balls, are written out
        wanted = [(s, *(spelt_out(x, process, setting) for x in sides)) for s, *sides in wanted]
    if not wanted:
        return 1
    conditions = list(map(plain, setting.assumptions))
    random = [c for c in conditions if is_random(c)]
    sides = [x for _, a, b in wanted for x in (a, b)]
    enumerator = Enumerator(process, limit_value, effort=0.01)
    whole = call("and", call("=", total(sides), 0), *random)
    tried = list(spots(setting, conditions, sides))
    for spot in tried[-1:] if "oo" in whole.ops else tried:
        with suppress(LimitError, Unevaluated), ctx.workprec(200):
            cases = enumerator.cases(whole, resolved(spot))
            for _, point in islice(cases, OUTCOMES_TRIED):
                with suppress(NotMade):
                    if not all(enumerator.holds(c, point) for c in random):
                        continue
                    for sign, a, b in wanted:
                        if sign == "~":
                            true = tends_to_one(enumerator, a / b, setting.names[-1], point)
                        else:
                            true = agree(sign, *(enumerator.value(x, point) for x in (a, b)))
                        assert true, f"{a} {sign} {b} fails at {spot}, in {one_line(math)}"
                    count += 1
    return count


def has_limit(math):
    sides = (x for x in (*math.sides, *math.checked) if isinstance(x, Expr))
    return any(not side.ops.isdisjoint(("lim", "oo")) for side in sides)


def spelt_out(formula, process, setting):
    if formula.ops.isdisjoint(("a", "balls")) and formula.free <= set(setting.names):
        return formula
    declared = [call("real", Expr("name", (), w)) for w in formula.free - {"n", *process.integers}]
    return read_claim(formula, process, declared).formula


@pytest.fixture(scope="session")
def referee():
    """The formulas that a document asserts, and those of them that could not be evaluated."""

    def read(document, limits=True):
        asserted = [math for math in mathematics(document.blocks) if math.setting is not None]
        if not limits:  # each takes a search of its own
            asserted = [math for math in asserted if not has_limit(math)]
        return asserted, [
            one_line(math) for math in dict.fromkeys(asserted) if not comparisons(math)
        ]

    return read


@pytest.fixture(scope="session")
def faults():
    """Compile LaTeX, and give the lines of the log that a careful author would not accept."""
    if not any(map(shutil.which, ENGINES)):
        pytest.skip("needs TeX")

    def run(source):
        pdf, log = compiled(source)
        assert pdf.startswith(b"%PDF")
        return re.findall(
            r"^(?:Overfull|Missing character|.*(?:undefined|multiply|Rerun to)).*", log, re.M
        )

    return run
