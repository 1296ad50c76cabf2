"""The walk against a count over a grid, which shares no code with it."""

import math
import operator
from collections import Counter
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from urnproof.enumerate.branches import Walker
from urnproof.enumerate.uniform import uniform

GRID = 2 * 6**3  # three scalings by at most 3, and halves: every cut is a multiple of 1/GRID
halves = st.integers(-4, 4).map(lambda j: Fraction(j, 2))
changes = st.one_of(
    st.tuples(st.just(operator.mul), st.sampled_from([-3, -2, -1, 2, 3])),
    st.tuples(st.sampled_from([operator.add, operator.sub, lambda u, c: c - u]), halves),
    st.tuples(st.sampled_from([operator.mod, lambda u, _: abs(u)]), st.sampled_from([1, -1])),
)
looks = st.sampled_from(
    [operator.lt, operator.ge, lambda u, c: c < u]
    + [lambda u, c, f=f: f(u + c) for f in (int, round, math.floor, math.ceil)]
)


@given(st.lists(st.tuples(changes, looks, halves), min_size=1, max_size=3))
def test_a_program_of_one_uniform_has_the_law_that_a_grid_gives(steps):
    def program(u):
        seen = []
        for (change, by), look, at in steps:
            u = change(u, by)
            seen.append(look(u, at))
        return tuple(seen)

    walker = Walker(max_paths=1000, max_depth=50)
    counts = Counter(program(Fraction(2 * j + 1, 2 * GRID)) for j in range(GRID))
    law = walker.walk(lambda: program(uniform(walker))).law
    assert law == {seen: Fraction(count, GRID) for seen, count in counts.items()}
