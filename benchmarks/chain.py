"""The stationary law of the cluster-removal chain at u = 1/3, with its rows built, beside plain
rows solved by FLINT and, if stormpy is installed, by Storm. The results must be equal."""

import math
import time
from collections import Counter, defaultdict
from fractions import Fraction
from importlib.util import find_spec

from flint import fmpz_mat

import urnproof


def plain_rows(n):
    """Each reachable shape to the law of the next, by a dictionary loop in integers."""
    rows, waiting = {}, {(1,) * n}
    while waiting:
        shape = waiting.pop()
        row = rows[shape] = defaultdict(int)
        for size, count in Counter(shape).items():
            place = shape.index(size)
            law, bottom = {shape[:place] + shape[place + 1 :]: count}, len(shape)
            for items in range(n - size, n):
                law, bottom = one_more(law, items), bottom * (3 * items or 1)
            for after, top in law.items():
                row[after] += Fraction(top, bottom)
        waiting.update(after for after in row if after not in rows)
    return rows


def one_more(law, items):
    grown = defaultdict(int)
    for shape, top in law.items():
        grown[(*shape, 1)] += top * (items or 1)
        for size in set(shape):
            i = shape.index(size)
            grown[(*shape[:i], size + 1, *shape[i + 1 :])] += top * 2 * size * shape.count(size)
    return grown


def by_flint(rows):
    place = {shape: i for i, shape in enumerate(sorted(rows, reverse=True))}
    system, scales = [[0] * len(rows) for _ in rows], []
    for shape, i in place.items():
        scales.append(scale := math.lcm(*(p.denominator for p in rows[shape].values())))
        for after, p in rows[shape].items():
            system[place[after]][i] = p.numerator * (scale // p.denominator)
        system[i][i] -= scale
    system[-1] = scales
    solved = fmpz_mat(system).solve(fmpz_mat(len(rows), 1, [0] * (len(rows) - 1) + [1]))
    return {shape: solved[i, 0] * scales[i] for shape, i in place.items()}


def by_storm(rows):
    import stormpy

    place, number = {s: i for i, s in enumerate(sorted(rows, reverse=True))}, stormpy.Rational
    matrix = stormpy.datastructures.SparseMatrixBuilder[number](len(rows), len(rows), 0, False)
    for shape, i in place.items():
        for after in sorted(rows[shape], reverse=True):
            matrix.add_next_value(i, place[after], number(str(rows[shape][after])))
    labels = stormpy.models.StateLabeling(len(rows))
    labels.add_label("init")
    labels.add_label_to_state("init", 0)
    parts = stormpy.models.SparseModelComponents[number](matrix.build(), labels)
    law = stormpy.analysis.compute_steady_state_distribution(
        stormpy.models.SparseDtmc[number](parts)
    )
    return {shape: law.get_value(i) for shape, i in place.items()}


def main():
    urnproof.law("shape", "cluster_removal(u=1/2)", 3)  # imports are not timed
    storm = [("Storm", by_storm)] if find_spec("stormpy") and __import__("stormpy") else []
    for n, peers in [(14, [("FLINT", by_flint), *storm]), (18, [("FLINT", by_flint)])]:
        start = time.process_time()
        law = dict(urnproof.law("shape", "cluster_removal(u=1/3)", n))
        ours = time.process_time() - start
        print(f"W7, n = {n}, {len(law)} shapes: urnproof {ours:.3f} s", flush=True)
        for name, solve in peers:
            start = time.process_time()
            theirs = solve(plain_rows(n))
            seconds = time.process_time() - start
            if {shape: Fraction(str(p)) for shape, p in theirs.items()} != law:
                raise SystemExit(f"{name} gives another law")
            print(f"  plain rows and {name} {seconds:.3f} s   ratio {seconds / ours:.1f}")
    if not storm:
        print("Storm is left out: stormpy is not installed")


if __name__ == "__main__":
    main()
