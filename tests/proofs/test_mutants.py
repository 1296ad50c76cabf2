"""Seeded false variants of true claims. `pytest tests/proofs/test_mutants.py --mutants 1000 -s`."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from pathlib import Path

from urnproof.enumerate.queries import Enumerator, NotMade
from urnproof.exact import numbers
from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError, Undefined, Unevaluated
from urnproof.exact.evaluate import holds
from urnproof.exact.formula import BINDERS, N, call, conjuncts, name, num
from urnproof.exact.formula import product as times
from urnproof.proofs.check import check_claim
from urnproof.proofs.claimfile import read_claims
from urnproof.proofs.search import prove

CLAIMS = [entry.claim() for entry in read_claims(Path(__file__).with_name("true_claims.toml"))]
EQUATIONS = [claim for claim in CLAIMS if claim.formula.op == "="]
REALS = [Fraction(x) for x in ("1/3", "2", "1/2", "0", "7/2", "-1/4", "1", "-3")]
INTEGERS = [1, 2, 3, 0, 4, 7, -1]


def places(tree, path=()):
    """Each subtree but the names that binders declare, with the way to it."""
    yield path, tree
    for position, arg in enumerate(tree.args):
        if not (tree.op in BINDERS and position == 1):
            yield from places(arg, (*path, position))


def put(tree, path, new):
    if not path:
        return new
    return tree.with_args(
        put(x, path[1:], new) if j == path[0] else x for j, x in enumerate(tree.args)
    )


def with_right(claim, right):
    formula = call("=", claim.formula.args[0], right)
    return replace(claim, statement=formula, formula=formula)


# Each gives a mutant, and values of some names at which to look for its failure.


def shifted_index(claim, rng):
    right = claim.formula.args[1]
    leaves = [(p, x) for p, x in places(right) if x.op == "num" or x.free & claim.domain.integers]
    path, leaf = rng.choice([(p, x) for p, x in leaves if not x.args])
    return with_right(claim, put(right, path, leaf + rng.choice((1, -1)))), {}


def dropped_factor(claim, rng):
    right = claim.formula.args[1]
    path, node = rng.choice([(p, x) for p, x in places(right) if x.op in ("*", "/")])
    gone = rng.randrange(node.op == "/", len(node.args))
    return with_right(claim, put(right, path, times(node.args[:gone] + node.args[gone + 1 :]))), {}


def widened_domain(claim, rng):
    stated = [part for whole in claim.domain.conditions for part in conjuncts(whole)]
    implied = [
        call(">=", N, 1),
        *(claim.process.domain + claim.process.horizon if claim.process else ()),
    ]
    weights = claim.process.term.free if claim.process and not claim.process.domain else ()
    loosened = rng.choice([c for c in stated if c not in implied and c.free.isdisjoint(weights)])
    if loosened.op in ("<", ">") and rng.random() < 0.5:
        wider = [call(loosened.op + "=", *loosened.args)]
    else:
        wider = [
            call("integer" if w in claim.domain.integers else "real", name(w))
            for w in loosened.free
        ]
    return read_claim(
        claim.formula, claim.process, [c for c in stated if c != loosened] + wider
    ), {}


def added_pole(claim, rng):
    word = rng.choice(claim.domain.names)
    whole = word in claim.domain.integers
    at = rng.randint(2, 40) if whole else Fraction(rng.randint(1, 40), rng.choice((7, 11, 41)))
    gap = name(word) - num(at)
    return with_right(claim, claim.formula.args[1] * gap / gap), {word: at}


def late_failure(claim, rng):
    at = rng.randint(13, 60)
    extra = rng.choice(
        [
            call("if", call("=", N, at), 1, 0),
            call("binomial", N, at),
            call("floor", N / at) / 1000,
            call("prod", N - name("l"), name("l"), 1, at - 1),
            call("max", 0, N - (at - 1)) / 10**9,
        ]
    )
    return with_right(claim, claim.formula.args[1] + extra), {"n": at}


KINDS = shifted_index, dropped_factor, widened_domain, added_pole, late_failure


def points(domain, fixed):
    def values(word):
        own = [1, 2, 3, 4, 6] if word == "n" else [*INTEGERS, 70]
        return [fixed[word]] if word in fixed else own if word in domain.integers else REALS

    every = (dict(zip(domain.names, x, strict=True)) for x in product(*map(values, domain.names)))
    for point in islice(every, 5000):
        with suppress(Undefined):
            if all(holds(condition, point) for condition in domain.conditions):
                yield point


def is_false(mutant, original, fixed):
    """By plain enumeration and evaluation on a grid, with none of the product's own search."""
    if not mutant.formula.free <= set(mutant.domain.names):
        return False
    left, right = mutant.formula.args
    stand_in = fixed or not left.ops.isdisjoint(("lim", "oo"))
    if stand_in and mutant.domain != original.domain:
        return False
    if stand_in:  # the true right side has the left's value, where that is out of reach
        left = original.formula.args[1]
    for point in islice(points(mutant.domain, fixed), 60):
        reader = Enumerator(mutant.process, effort=0.002)
        with suppress(NotMade, InputError, Unevaluated):
            if fixed:  # what was added is all that can differ, and it reads no outcome
                added = right.args[-1] if right.op == "+" else 1 / right.args[1]
                try:
                    return reader.value(added, point) != 0
                except Undefined:
                    return True
            for _, at in reader.cases(mutant.formula, point):
                try:
                    if numbers.compare(reader.value(left, at), reader.value(right, at)):
                        return True
                except Undefined:
                    return True
    return False


def mutants(count, seed):
    rng, seen = random.Random(seed), set()
    while len(seen) < count:
        kind, claim = KINDS[len(seen) % len(KINDS)], rng.choice(EQUATIONS)
        if kind is widened_domain and rng.random() < 0.02:  # there are few, so they run out
            kind = shifted_index
        with suppress(IndexError, InputError):
            mutant, fixed = kind(claim, rng)
            if mutant not in seen and is_false(mutant, claim, fixed):
                seen.add(mutant)
                yield kind.__name__, mutant


def test_no_false_claim_is_proved_and_nearly_all_are_refuted(request):
    count, tally = request.config.getoption("--mutants"), Counter()
    for kind, mutant in mutants(count, seed=count):
        # The kernel by itself, since the cross-check would hide its faults at small n.
        assert prove(mutant).theorem is None, mutant
        verdict = check_claim(mutant, repair=False).verdict
        tally[kind, verdict] += 1
        if verdict != "refuted":
            print(verdict, mutant.statement, mutant.process, mutant.domain, sep=" ; ")
    print(*sorted(tally.items()), sep="\n")
    assert not any(verdict == "proved" for _, verdict in tally)
    assert sum(n for (_, verdict), n in tally.items() if verdict == "refuted") >= 0.99 * count
