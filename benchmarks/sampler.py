"""CPU time of `assert_sampler`, beside that of only drawing 10,000 samples at each n."""

import random
import time

import numpy as np

from urnproof.testing import assert_sampler

THETA = 1.5
SAMPLES = 10_000


def restaurant(choose):
    def sampler(n, rng):
        counts, tables = [], []
        for _ in range(n):
            tables.append(table := choose([*counts, THETA], rng))
            counts += [0] * (table == len(counts))
            counts[table] += 1
        return tables

    return sampler


STYLES = {
    "choices": (lambda w, rng: rng.choices(range(len(w)), w)[0], random.Random(0)),
    "choice": (lambda w, rng: rng.choice(len(w), p=np.divide(w, sum(w))), np.random.default_rng(0)),
}

if __name__ == "__main__":
    for style, (choose, rng) in STYLES.items():
        sampler = restaurant(choose)
        assert_sampler(sampler, f"crp({THETA})", up_to=1)  # imports are not timed
        for up_to in (5, 8):
            start = time.process_time()
            paths = assert_sampler(sampler, f"crp({THETA})", up_to=up_to).paths
            middle = time.process_time()
            for n in range(1, up_to + 1):
                for _ in range(SAMPLES):
                    sampler(n, rng)
            walk, draw = middle - start, time.process_time() - middle
            print(f"{style} n <= {up_to}: {paths} paths, {walk:.2f} s; sampling {draw / walk:.1f}x")
