"""Wrong samplers fail at their smallest n, and nothing that cannot be followed passes as exact."""

import copy
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from urnproof import InputError
from urnproof.testing import StatisticalWarning, assert_sampler

COIN = "polya(a=[1,1], delta=0)"


def failure(*arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assert_sampler(*arguments, **options)
    return caught.value


def facts(error):
    return error.n, error.outcome, error.expected, error.observed


def seating(theta, weight=lambda table, count: count, slots=()):
    def sampler(n, rng):
        counts, tables = list(slots), []
        for _ in range(n):
            weights = [weight(j, c) for j, c in enumerate(counts)]
            tables.append(rng.choices(range(len(counts) + 1), [*weights, theta])[0])
            counts += [0] * (tables[-1] == len(counts))
            counts[tables[-1]] += 1
        return tables

    return sampler


def test_theta_two_per_cent_off():
    error = failure(seating(1.53), "hoppe(theta=3/2)")
    assert facts(error) == (2, (1, 1), Fraction(2, 5), Fraction(100, 253))
    assert "P(sequence = [1, 1])" in str(error) and "2/5" in str(error) and "100/253" in str(error)


def test_a_label_used_for_a_count():
    error = failure(seating(2, lambda table, count: table + 1), "hoppe(theta=2)")
    assert facts(error) == (3, (1, 1, 1), Fraction(1, 6), Fraction(1, 9))
    error = failure(seating(2, lambda table, count: table), "hoppe(theta=2)")
    assert facts(error) == (2, (1, 1), Fraction(1, 3), 0)


def test_a_table_lost_after_an_empty_slot():
    def sampler(n, rng, scan):
        slots, tables = [0, 1], [1]
        for i in range(1, n):
            u, chosen = rng.random() * (i + 1), len(slots)
            for j, count in enumerate(slots):
                if count == 0 and not scan:
                    break
                if (u := u - count) < 0:
                    chosen = j
                    break
            slots += [0] * (chosen == len(slots))
            slots[chosen] += 1
            tables.append(chosen)
        return tables

    assert assert_sampler(lambda n, rng: sampler(n, rng, True), "hoppe(theta=1)").tolerance == 0
    error = failure(lambda n, rng: sampler(n, rng, False), "hoppe(theta=1)")
    assert facts(error) == (2, (1, 1), Fraction(1, 2), 0)


def test_randint_one_too_far_is_not_excused_as_randomstate_code():
    def sampler(n, rng):
        z = [0]
        for i in range(1, n):
            z.append(i if rng.random() < 0.5 else z[rng.randint(0, i)])
        return z

    error = failure(sampler, "simon(u=1/2)")
    assert error.n == 2 and isinstance(error.__cause__, IndexError) and "1/4" in str(error)
    assert assert_sampler(sampler, "simon(u=1/2)", rng="legacy").exact


def test_a_crash_that_sampling_would_never_meet():
    error = failure(lambda n, rng: [[0, 1][int(rng.random() * 2.000000001)]] * n, COIN)
    assert error.n == 1 and "raises IndexError" in str(error)


def test_without_floats_there_is_no_tolerance():
    edge = Fraction(1, 2) + Fraction(1, 10**30)
    error = failure(lambda n, rng: [int(rng.random() > edge) for _ in range(n)], COIN)
    assert facts(error) == (1, (1,), Fraction(1, 2), edge)


def swallowing(rng):
    u = rng.random()
    try:
        return float(u) < 0.9
    except BaseException:
        return u < 0.5


def by_type(rng):
    u = rng.random()
    return u < (0.9 if isinstance(u, float) else 0.5)


def stored(rng):
    box = np.zeros(1)
    box[0] = rng.random()
    return box[0] < 0.9


@pytest.mark.parametrize(
    "flip",
    [
        swallowing,
        by_type,
        stored,
        lambda rng: rng.gauss(0.5) < 1.5,
        lambda rng: int(rng.normal()) == 0,
        lambda rng: rng.random() + rng.random() < 0.5,
        lambda rng: rng.random() * rng.random() < 0.5,
        lambda rng: rng.random() ** 4 < 0.5,
        lambda rng: np.sqrt(rng.random()) < 0.5,
        lambda rng: round(rng.random(), 1) < 0.1,
        lambda rng: rng.random() + 1e17 - 1e17 < 0.5,
        lambda rng: random.Random.random(rng) < 0.9,
        lambda rng: np.random.Generator(rng.bit_generator).random() < 0.9,
        lambda rng: copy.deepcopy(rng).random() < 0.5,
        lambda rng: rng.seed(1) or rng.random() < 0.5,
    ],
)
def test_a_biased_coin_that_cannot_be_walked_still_fails(flip):
    error = failure(lambda n, rng: [int(flip(rng))], COIN, up_to=1, samples=600)
    assert "statistical test" in str(error)


@pytest.mark.parametrize(
    "flip",
    [
        lambda u: round(u),
        lambda u: math.ceil(-2 * u) + 1,
        lambda u: int(2 * u - 1.5) + (u > 0.25) * (u < 0.75) + (u < 0.25),
        lambda u: 4 * u % 1 < 0.5,
        lambda u: 6 * u // 3,
        lambda u: abs(u - 0.5) < 0.25,
        lambda u: u > 1 - u,
        lambda u: u == 0.5 or np.float32(0.5) < u < math.inf,
    ],
)
def test_arithmetic_on_one_uniform_is_followed(flip):
    assert assert_sampler(lambda n, rng: [int(flip(rng.random()))], COIN, up_to=1).exact


PRIVATE = np.random.default_rng(1)


@pytest.mark.parametrize(
    "other", [random.random, np.random.rand, PRIVATE.random, lambda: random.Random().random()]
)
def test_randomness_from_elsewhere_fails(other):
    error = failure(lambda n, rng: [int(other() < 0.5) for _ in range(n)], COIN)
    assert "elsewhere than rng" in str(error)


@pytest.mark.parametrize("other", [random.random, np.random.rand, None])
def test_randomness_from_elsewhere_fails_even_if_it_rarely_shows(other):
    other = other or np.random.default_rng(1).random  # made here, since the heap is frozen
    error = failure(lambda n, rng: [rng.randrange(2) * (other() > 1e-9)], COIN, up_to=1)
    assert "elsewhere than rng" in str(error)


@pytest.mark.parametrize("make", [random.Random, random.SystemRandom, np.random.default_rng])
def test_an_unseeded_generator_that_rarely_shows_is_no_exact_pass(make):
    def sampler(n, rng):
        return [rng.randrange(2) * (make().random() > 1e-12)]

    assert "elsewhere than rng" in str(failure(sampler, COIN, up_to=1, require_exact=True))


def test_a_sampler_that_insists_on_its_generator_gets_it():
    def sampler(n, rng):
        assert isinstance(rng, np.random.RandomState) and hasattr(rng, "beta")
        return rng.randint(0, 2, n)

    assert assert_sampler(sampler, COIN, up_to=2).rng == "numpy.random.RandomState"


def test_a_global_generator_that_is_seeded_from_rng_is_allowed():
    def sampler(n, rng):
        np.random.seed(rng.integers(2**32))
        return np.random.randint(2, size=n)

    with pytest.warns(StatisticalWarning):
        assert not assert_sampler(sampler, COIN, up_to=1, samples=200).exact


def test_the_walk_goes_as_far_as_max_paths_allows():
    def sampler(n, rng):
        return rng.choices([0, 1], k=n)

    with pytest.warns(StatisticalWarning, match="3 <= n <= 4"):
        assert assert_sampler(sampler, COIN, up_to=4, max_paths=4, samples=200).exact_up_to == 2
    assert failure(sampler, COIN, max_paths=4, require_exact=True).n == 3


def test_colours_keep_their_meaning():
    urn = "polya(a=[1,2], delta=0)"

    def sampler(n, rng):
        return [rng.choice("rbb") for _ in range(n)]

    assert assert_sampler(sampler, urn, labels="rb", up_to=2).exact
    assert facts(failure(sampler, urn, labels="br")) == (1, (1,), Fraction(1, 3), Fraction(2, 3))
    with pytest.raises(InputError, match="labels="):
        assert_sampler(sampler, urn)
    assert failure(lambda n, rng: [rng.choice([0, 1, 1]) + (n > 1) for _ in range(n)], urn).n == 2


@pytest.mark.parametrize(
    ("result", "of", "cause"),
    [
        (None, "sequence", "no list"),
        ([0, 0], "sequence", "length is 2"),
        ([[0]], "sequence", "unhashable"),
        ([0], "shape", "add up to 0"),
        ([[2]], "partition", "each of"),
    ],
)
def test_a_result_that_is_no_outcome(result, of, cause):
    assert cause in str(failure(lambda n, rng: result, "hoppe(theta=1)", of))


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((seating(1), "hoppe"), {}, "give theta a value"),
        ((seating(1), "hoppe(1)", "shapes"), {}, "Did you mean shape"),
        ((seating(1), "hoppe(1)"), {"up_to": 0}, "up_to"),
        ((seating(1), "hoppe(1)"), {"rng": "torch"}, "rng must be"),
        ((seating(1), "hoppe(1)"), {"tolerance": math.nan}, "tolerance"),
        ((lambda n: [], "hoppe(1)"), {}, r"sampler\(n, rng\)"),
    ],
)
def test_bad_input_is_refused(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        assert_sampler(*arguments, **options)
