"""Right samplers, written the ways people write them, pass; and exactly, where that is possible."""

import bisect
import itertools
import math
import uuid
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest

from urnproof.testing import StatisticalWarning, assert_sampler

THETA = 1.3
CRP = "hoppe(theta=1.3)"
POLYA = "polya(a=[1,2,3], delta=2)"


def restaurant(choose):
    """A sampler that seats each customer at table choose([*counts, theta], rng)."""

    def sampler(n, rng):
        counts, tables = [], []
        for _ in range(n):
            tables.append(table := choose([*counts, THETA], rng))
            if table == len(counts):
                counts.append(0)
            counts[table] += 1
        return tables

    return sampler


def subtracting(w, rng):
    r = rng.uniform(0, sum(w))
    for j, weight in enumerate(w):
        r -= weight
        if r <= 0:
            return j


def running_total(w, rng):
    u, total = rng.random(), 0.0
    for j, p in enumerate(np.array(w) / np.sum(w)):
        total += p
        if total > u:
            return j
    raise RuntimeError("rounding left a gap")


def softmax(w, rng):
    logs = np.log(w)
    p = np.exp(logs - logs.max())
    return np.random.default_rng(rng).choice(np.arange(len(w)), size=1, p=p / p.sum())[0]


def coin_by_coin(w, rng):
    return next(j for j in range(len(w)) if rng.binomial(1, min(1, w[j] / sum(w[j:]))))


def shares(w):
    return np.array(w) / sum(w)


EXACT_CHOICES = {
    "choices": lambda w, rng: rng.choices(range(len(w)), w)[0],
    "cum_weights": lambda w, rng: rng.choices(range(len(w)), cum_weights=np.cumsum(w))[0],
    "choice p": lambda w, rng: rng.choice(len(w), p=shares(w)),
    "bisect": lambda w, rng: bisect.bisect(list(itertools.accumulate(w)), rng.random() * sum(w)),
    "searchsorted": lambda w, rng: np.searchsorted(np.cumsum(w), np.sum(w) * rng.random()),
    "method": lambda w, rng: shares(w).cumsum().searchsorted(rng.random(1), side="right")[0],
    "digitize": lambda w, rng: np.digitize(rng.uniform(), shares(w).cumsum()),
    "argmax": lambda w, rng: np.argmax(rng.random() < shares(w).cumsum()),
    "count": lambda w, rng: (shares(w).cumsum() < rng.rand()).sum(),
    "where": lambda w, rng: np.where(np.cumsum(w) / sum(w) - rng.random() >= 0)[0][0],
    "multinomial": lambda w, rng: rng.multinomial(1, shares(w)).argmax(),
    "subtracting": subtracting,
    "running total": running_total,
    "softmax": softmax,
    "coin by coin": coin_by_coin,
}


def copy_a_customer(n, rng):
    labels = []
    for i in range(n):
        u = rng.random() * (i + THETA) - THETA
        labels.append(uuid.uuid4() if u < 0 else labels[int(u)])
    return labels


def uniforms_in_advance(n, rng):
    us, z = rng.random(n), np.zeros(n, dtype=int)
    new = us < THETA / (THETA + np.arange(n))
    for i in range(1, n):
        z[i] = z.max() + 1 if new[i] else z[rng.integers(i)]
    return z


def blackwell_macqueen(n, rng):
    atoms = []
    for i in range(n):
        atoms.append(rng.random() if rng.random() < THETA / (THETA + i) else rng.choice(atoms))
        yield atoms[-1]


def lists_of_customers(n, rng):
    tables = []
    for customer in range(1, n + 1):
        table = rng.choices([*tables, None], [*map(len, tables), THETA])[0]
        tables.append([customer]) if table is None else table.append(customer)
    return tables


def feller_coupling(n, rng):
    ones = rng.binomial(1, THETA / (THETA + np.arange(n)))
    return np.diff(np.flatnonzero(np.append(ones, 1)))


def cycles(n, rng):
    order, seen, blocks = rng.permutation(n), set(), defaultdict(set)
    for start in range(n):
        item = start
        while item not in seen:
            seen.add(item)
            blocks[start].add(item)
            item = order[item]
    return blocks


def bag_of_balls(n, rng):
    bag, drawn = ["red"] + ["green"] * 2 + ["blue"] * 3, []
    for _ in range(n):
        drawn.append(bag[math.floor(rng.random() * len(bag))])
        bag += [drawn[-1]] * 2
    return drawn


def urn_as_a_counter(n, rng):
    urn, drawn = Counter({1: 1, 2: 2, 3: 3}), Counter()
    for _ in range(n):
        (ball,) = rng.sample(list(urn), 1, counts=urn.values())
        urn[ball] += 2
        drawn[ball] += 1
    return drawn


def deal(n, rng):
    deck = [0, 1, 1, 1]
    rng.shuffle(deck)
    return deck[:n]


def friedman(n, rng):
    balls = np.array([1, 0])
    for _ in range(n):
        colour = int(rng.integers(1, balls.sum(), endpoint=True) > balls[0])
        balls[1 - colour] += 1
        yield colour


def simon(n, rng):
    words = [0]
    while len(words) < n:
        words.append(len(words) if rng.random() < 0.3 else words[rng.randint(0, len(words) - 1)])
    return words


def pitman_yor(n, rng, d=0.3, theta=1.5):
    counts = np.zeros(n)
    for i in range(n):
        k = np.count_nonzero(counts)
        p = np.append(counts[:k] - d, theta + d * k) / (i + theta)
        counts += np.pad(rng.multinomial(1, p), (0, n - k - 1))
    return counts


def count_tables(n, rng):
    return np.sum(rng.uniform(size=n) < THETA / (THETA + np.arange(n)))


def zipf(n, rng):
    names, text = rng.sample("wxyz", 4), []
    for i in range(n):
        text.append(names.pop() if i == 0 or rng.getrandbits(2) == 0 else rng.choice(text))
    return text


def legacy(n, rng: np.random.RandomState):
    z = []
    for i in range(n):
        j = rng.randint(0, i + 1)
        z.append(z[j] if j < i else i)
    return z


def gaussian_atoms(n, alpha=THETA, rng=None):
    balls = []
    for _ in range(n):
        new = rng.random() < alpha / (alpha + len(balls))
        balls.append(rng.normal(0, 10) if new else rng.choice(balls))
    return np.array(balls)


def numpy_scalars(n, *, rng):
    z = [0]
    for i in np.arange(1, n):
        u = rng.uniform(0, i + THETA)
        z.append(z[np.floor(u).astype(int)] if ~(u >= i) else i)
    return z


HYPERGEOMETRIC = "polya(a=[1,3], delta=-1)"
WHOLE_SAMPLERS = [
    (copy_a_customer, CRP, {}),
    (uniforms_in_advance, CRP, {}),
    (blackwell_macqueen, CRP, {}),
    (gaussian_atoms, CRP, {}),
    (numpy_scalars, CRP, {}),
    (lists_of_customers, CRP, {"of": "partition"}),
    (feller_coupling, CRP, {"of": "shape"}),
    (count_tables, CRP, {"of": "K"}),
    (cycles, "hoppe(theta=1)", {"of": "partition"}),
    (legacy, "hoppe(theta=1)", {}),
    (bag_of_balls, POLYA, {"labels": ["red", "green", "blue"], "up_to": 3}),
    (urn_as_a_counter, POLYA, {"of": "sizes"}),
    (deal, HYPERGEOMETRIC, {"up_to": 9}),
    (lambda n, rng: rng.choice([1, 2, 2, 2], n, replace=False), HYPERGEOMETRIC, {}),
    (lambda n, rng: (rng.random(n) * 3).astype(int), "polya(W=3, a=1, delta=0)", {}),
    (lambda n, rng: rng.multinomial(n, [0.25, 0.75]), "polya(a=[1,3], delta=0)", {"of": "sizes"}),
    (friedman, "urn(start=[1,0], add=[[0,1],[1,0]])", {}),
    (simon, "simon(u=0.3)", {}),
    (pitman_yor, "pitman_yor(alpha=0.3, theta=1.5)", {"of": "sizes"}),
    (zipf, "zipf(u=1/4, g=4)", {"up_to": 3}),
]


@pytest.mark.parametrize("style", EXACT_CHOICES)
def test_each_way_to_make_a_weighted_choice_is_walked(style):
    passed = assert_sampler(restaurant(EXACT_CHOICES[style]), CRP, up_to=3, require_exact=True)
    assert passed.exact and passed.paths >= 1 + 2 + 5


@pytest.mark.parametrize("style", EXACT_CHOICES)
def test_each_way_fails_against_a_theta_that_is_a_billionth_off(style):
    with pytest.raises(AssertionError, match="at n = 2 the sampler has the wrong") as caught:
        assert_sampler(restaurant(EXACT_CHOICES[style]), "hoppe(theta=1.300000001)", up_to=2)
    assert abs(caught.value.observed - Fraction(10, 23)) < 1e-15


@pytest.mark.parametrize(("sampler", "process", "options"), WHOLE_SAMPLERS)
def test_whole_samplers_are_walked(sampler, process, options):
    assert assert_sampler(sampler, process, require_exact=True, **{"up_to": 4, **options}).exact


def stick_breaking(n, rng):
    sticks = []

    def draw():
        for j in itertools.count():
            if j == len(sticks):
                sticks.append(rng.betavariate(1, THETA))
            if rng.random() < sticks[j]:
                return j

    return [draw() for _ in range(n)]


def rejection(w, rng):
    while True:
        j = rng.randrange(len(w))
        if rng.random() * max(w) < w[j]:
            return j


def race(w, rng):
    return min(range(len(w)), key=lambda j: -math.log(rng.random()) / w[j])


def gumbel(w, rng):
    return np.argmax(np.log(w) + rng.gumbel(size=len(w)))


def seeds_its_own(n, rng):
    return copy_a_customer(n, type(rng)(rng.getrandbits(64)))


@pytest.mark.parametrize(
    ("sampler", "reason"),
    [
        (stick_breaking, "rng.betavariate"),
        (restaurant(rejection), "rejection loop"),
        (restaurant(race), "turned into a float"),
        (restaurant(gumbel), "rng.gumbel"),
        (seeds_its_own, "more than max_paths"),
    ],
)
def test_what_cannot_be_walked_is_sampled_and_says_so(sampler, reason):
    with pytest.warns(StatisticalWarning, match=reason):
        passed = assert_sampler(sampler, CRP, up_to=2, samples=500)
    assert (passed.method, passed.level) == ("statistical", 1e-6)
    with pytest.raises(AssertionError, match=r"(?s)at n = 2.*statistical test"):
        assert_sampler(sampler, "hoppe(theta=6)", up_to=2, samples=500)
