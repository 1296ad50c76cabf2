"""Ten million draws by `urnproof.simulate`, beside a plain Python loop that also takes
constant time a draw."""

import random
import time

import urnproof

DRAWS = 10**7


def plain_loop(found, n):
    """`found` is the chance of a new block, as a + b/(items + b)."""
    a, b = found
    uniform, labels, sizes = random.Random(1).random, [0], [1]
    for items in range(1, n):
        if uniform() < (a or b / (items + b)):
            labels.append(len(sizes))
            sizes.append(1)
        else:
            label = labels[int(uniform() * items)]
            labels.append(label)
            sizes[label] += 1
    return sizes


def timed(function, *args, **options):
    start = time.process_time()
    function(*args, **options)
    return time.process_time() - start


def main():
    urnproof.simulate("shape", "hoppe(theta=1)", 5, runs=2, seed=1)  # imports are not timed
    for process, found in [
        ("simon(u=0.1)", (0.1, 0)),
        ("hoppe(theta=3/2)", (0, 1.5)),
        ("rule(join=9*m, new=n)", (0.1, 0)),
        ("pitman_yor(alpha=1/2, theta=1)", None),
        ("polya(W=100, a=1, delta=2)", None),
    ]:
        ours = timed(urnproof.simulate, "shape", process, DRAWS, runs=1, seed=1)
        line = f"{process:32} {ours:5.2f} s"
        if found:
            loop = timed(plain_loop, found, DRAWS)
            line += f"   plain loop {loop:5.2f} s   ratio {loop / ours:.1f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
