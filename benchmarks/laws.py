"""Exact laws beside hand-written loops and, where they can be imported, Lea, icepool, PARI, Sage.

    python benchmarks/laws.py [W1 ... W6] [others]

urnproof's clock covers dict(urnproof.law(...)), so every probability is reduced and in hand.
Imports are off the clock, each time is the best of up to three runs, and every peer's law must
equal urnproof's. So must that of the same process written as a rule. chain.py has W7.
"""

import gc
import importlib
import math
import sys
import time
from collections import defaultdict
from fractions import Fraction

import sympy

import urnproof

THETA = sympy.Symbol("theta")


def joins(shape):
    """Each shape with one block grown, and the items in blocks of that block's size."""
    previous = 0
    for place, size in enumerate(shape):
        if size != previous:
            previous = size
            yield shape[:place] + (size + 1,) + shape[place + 1 :], size * shape.count(size)  # noqa: RUF005


def shape_moves(new):
    return lambda shape, t: [((*shape, 1), new(t))] + [(s, 2 * w) for s, w in joins(shape)]


def polya_moves(h, t):
    return [(h[:c] + (h[c] + 1,) + h[c + 1 :], c + 1 + 2 * h[c]) for c in range(4)]  # noqa: RUF005


# A chain is its start, its moves with integer weights, and their total at each time.
HOPPE = (), shape_moves(lambda t: 3), lambda t: 3 + 2 * t
SIMON = (), shape_moves(lambda t: t or 1), lambda t: 3 * t or 1
BLOCKS = 0, lambda k, t: [(k + 1, 3), (k, 2 * t)] if t else [(1, 3)], HOPPE[2]
POLYA = (0,) * 4, polya_moves, lambda t: 10 + 2 * t


def loop(chain, n):
    start, moves, total = chain
    law = {start: 1}
    for t in range(n):
        after = defaultdict(int)
        for state, mass in law.items():
            for target, weight in moves(state, t):
                after[target] += mass * weight
        law = after
    return over(law, math.prod(map(total, range(n))))


def over(masses, total):
    return {state: Fraction(mass, total) for state, mass in masses.items()}


def through_lea(start, moves, n):
    import lea

    raw = {"normalization": False, "sorting": False}
    law = lea.pmf({start: 1}, prob_type=-1, **raw)
    for t in range(n):
        law = law.switch_func(lambda s, t=t: lea.pmf(moves(s, t), prob_type=-1, **raw)).calc(**raw)
    return dict(law.pmf_tuple())


def lea_gmp(chain, n):
    from gmpy2 import mpq

    start, moves, total = chain
    return through_lea(start, lambda s, t: {x: mpq(w, total(t)) for x, w in moves(s, t)}, n)


def lea_symbolic(_, n):
    def moves(shape, t):
        return {s: w / (THETA + t) for s, w in [((*shape, 1), THETA), *joins(shape)]}

    return {shape: sympy.factor(p) for shape, p in through_lea((), moves, n).items()}


def icepool(chain, n):
    from icepool import Die

    start, moves, _ = chain
    die = Die([start])
    for t in range(n):
        die = die.map(lambda state, t=t: Die(dict(moves(state, t))), star=False)
    return dict(zip(die.outcomes(), die.probabilities(), strict=True))


def pari_product(_, n):
    from cypari2 import Pari

    pari = Pari(size=1 << 28)
    law = pari(f"my(p = vecprod([2*t + 3*'x | t <- [0..{n - 1}]])); Vecrev(p)/subst(p, 'x, 1)")
    return {blocks: p for blocks, p in enumerate(law) if blocks}


def depth_first(chain, n):
    law, sizes = defaultdict(int), []

    def visit(t, mass):
        if t == n:
            law[tuple(sorted(sizes, reverse=True))] += mass
            return
        for block, size in enumerate(sizes):
            sizes[block] += 1
            visit(t + 1, mass * 2 * size)
            sizes[block] = size
        sizes.append(1)
        visit(t + 1, mass * 3)
        sizes.pop()

    visit(0, 1)
    return over(law, math.prod(map(chain[2], range(n))))


def sage_iterator(chain, n):
    from sage.combinat.set_partition_iterator import set_partition_iterator

    law, block_of = defaultdict(int), [0] * n
    for partition in set_partition_iterator(range(n)):
        for block, items in enumerate(partition):
            for item in items:
                block_of[item] = block
        sizes, mass = [0] * len(partition), 1
        for block in block_of:
            mass *= 2 * sizes[block] or 3
            sizes[block] += 1
        law[tuple(sorted(sizes, reverse=True))] += mass
    return over(law, math.prod(map(chain[2], range(n))))


NEEDS = {
    lea_gmp: ("lea", "gmpy2"),
    lea_symbolic: ("lea",),
    icepool: ("icepool",),
    pari_product: ("cypari2",),
    sage_iterator: ("passagemath_combinat", "sage.combinat.set_partition_iterator"),
}
WORK = {
    "W1": ("shape", "hoppe(theta=3/2)", 40, "lumped", HOPPE, (loop, lea_gmp)),
    "W2": ("shape", "simon(u=1/3)", 40, "lumped", SIMON, (loop, lea_gmp)),
    "W3": ("shape", "hoppe", 20, "lumped", None, (lea_symbolic,)),
    "W4": ("K", "hoppe(theta=3/2)", 1000, "lumped", BLOCKS, (loop, icepool, pari_product)),
    "W5": ("shape", "hoppe(theta=3/2)", 12, "exhaustive", HOPPE, (depth_first, sage_iterator)),
    "W6": ("sizes", "polya(a=[1,2,3,4], delta=2)", 60, "lumped", POLYA, (loop, lea_gmp)),
}
AS_RULE = {
    "hoppe(theta=3/2)": "rule(join=m, new=3/2)",
    "simon(u=1/3)": "rule(join=2*m, new=n)",
    "hoppe": "rule(join=m, new=theta)",
    "polya(a=[1,2,3,4], delta=2)": "urn([1,2,3,4], [[2,0,0,0], [0,2,0,0], [0,0,2,0], [0,0,0,2]])",
}
OTHERS = [
    ("shape", "pitman_yor(1/3, 1/2)", 40, None),
    ("shape", "rule(join=m^2, new=1)", 40, None),
    ("shape", "pitman_yor", 20, None),
    ("shape", "hoppe(3/2)", 40, "K = 5"),
    ("K", "pitman_yor(1/3, 1/2)", 1000, None),
    ("K^4", "hoppe(3/2)", 1000, None),
    ("Z(1)", "simon(1/3)", 1000, None),
    ("Z(1)", "hoppe(3/2)", 200, "K = 5"),
    ("N(1)", "polya(W=100, a=1, delta=2)", 1000, None),
]


def timed(run, *args, **options):
    times = []
    while len(times) < 3 and sum(times) < 3:
        found = None
        sympy.core.cache.clear_cache()
        gc.collect()
        start = time.process_time()
        found = run(*args, **options)
        times.append(time.process_time() - start)
    return min(times), found


def ours(what, process, n, **options):
    return dict(urnproof.law(what, process, n, **options))


def comparable(law):
    def number(p):
        return p.xreplace({THETA: sympy.Rational(3, 2)}) if isinstance(p, sympy.Expr) else p

    return {state: str(number(p)) for state, p in law.items()}


def compare(name):
    what, process, n, method, chain, peers = WORK[name]
    seconds, law = timed(ours, what, process, n, method=method)
    print(f"{name}: {what}, {process}, n = {n}, {method}: {seconds:.3f} s", flush=True)
    law = comparable(law)

    def beside(label, theirs, found):
        if comparable(found) != law:
            sys.exit(f"{label} disagrees on {name}")
        print(f"    {label:14} {theirs:7.3f} s {theirs / seconds:7.2f}x", flush=True)

    beside("as a rule", *timed(ours, what, AS_RULE[process], n, method=method))
    for peer in peers:
        try:
            for module in NEEDS.get(peer, ()):
                importlib.import_module(module)
        except ImportError as error:
            print(f"    {peer.__name__:14} skipped: {error}")
        else:
            beside(peer.__name__, *timed(peer, chain, n))


def alone(what, process, n, given):
    seconds, law = timed(ours, what, process, n, given=given)
    asked = f"{what} | {given}" if given else what
    print(f"{asked}, {process}, n = {n}: {len(law):,} rows, {seconds:.3f} s", flush=True)


def main(names):
    if unknown := set(names) - {*WORK, "others"}:
        sys.exit(f"no workload {', '.join(sorted(unknown))}\n{__doc__}")
    sys.set_int_max_str_digits(0)
    ours("shape", "simon", 2), ours("shape", "simon(1/2)", 20)  # the imports
    for name in names or [*WORK, "others"]:
        if name in WORK:
            compare(name)
        else:
            for case in OTHERS:
                alone(*case)


if __name__ == "__main__":
    main(sys.argv[1:])
