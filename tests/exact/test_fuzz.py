"""Whatever is typed, only urnproof's own errors come out."""

import random
import re
from fractions import Fraction

import pytest

from urnproof.exact.claims import read_claim, read_process
from urnproof.exact.describe import rule_text
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import Evaluator
from urnproof.exact.formula import FUNCTIONS
from urnproof.exact.parse import parse
from urnproof.exact.ratio import variables

ROUNDS = 1500
STATEMENTS = [
    "E(K@(n+1) | shape) = K + sum(theta/(theta+j), j, 0, n-1)",
    "P(sequence = [1,2,1] and not X(2) < 3 | K >= 2) <= if(n > 1, rf(2.5, n)!, -1e3)",
    "Cov(N(1), balls(2)) = lim(a(1)/W, x, oo)*under(hoppe(theta=2), Var(Z(1)))",
    "not exchangeable(partition)",
]
PROCESSES = [
    "polya(W=2, a=[1,2], delta=-1)",
    "polya(W=9, a=1/2)",
    "urn(start=[1,0], add=[[0,c],[1,0]])",
    "rule(join=m - alpha, new=theta + k*alpha/n)",
    "zipf(u=0.3, g=5)",
    "pitman_yor(1/2, theta)",
]
NOISE = [*"()[],|=<>!@^*/+-.01²٣θ\\{\x00é", "oo", "K", "m", "[1]", "1>0", "real(x)", "sqrt(2)", " "]
WORDS = re.findall(r"\w+|\S", " ".join(STATEMENTS + PROCESSES)) + NOISE * 4


def mutated(rng, sources):
    words = re.findall(r"\w+|.", rng.choice(sources))
    for _ in range(rng.randint(0, 2)):
        at = rng.randrange(len(words))
        words[at : at + rng.randint(0, 2)] = rng.choices(WORDS, k=rng.randint(0, 1))
    return "".join(words)


def formula(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(["0", "1", "(-1)", "3", "(1/2)", "(-3/2)", "x", "sqrt(2)", "oo", "10^30"])
    a, b = formula(rng, depth - 1), formula(rng, depth - 1)
    word = rng.choice([*FUNCTIONS, *"+-*/^+-*/^", "if", "sum"])
    if word in FUNCTIONS:
        return f"{word}({', '.join([a, b][: rng.choice(FUNCTIONS[word][:2])])})"
    forms = {"if": f"if({a} <= {b}, {a}, {b})", "sum": f"sum({a}*j, j, {b}, 3)"}
    return forms.get(word, f"({a}){word}({b})")


def process(rng):
    return rule_text(read_process(mutated(rng, PROCESSES)))


def claim(rng):
    where = mutated(rng, ["1 <= i <= n, theta > 0, integer(c)"])
    return read_claim(mutated(rng, STATEMENTS), rng.choice(PROCESSES), where)


def value(rng):
    x = rng.choice([Fraction(2, 3), variables("x")["x"]])
    return Evaluator().value(parse(formula(rng, 3)), {"x": x})


@pytest.mark.parametrize(
    ("attempt", "allowed"),
    [(process, InputError), (claim, InputError), (value, (InputError, Undefined, Unevaluated))],
)
def test_only_the_products_own_errors_come_out(attempt, allowed):
    answered = 0
    for seed in range(ROUNDS):
        try:
            result = attempt(random.Random(seed))
        except allowed:
            continue
        assert not isinstance(result, float | complex), seed
        answered += 1
    assert ROUNDS / 20 < answered < ROUNDS * 19 / 20  # both sides of the reader were tried
