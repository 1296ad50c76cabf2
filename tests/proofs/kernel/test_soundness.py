"""False claims that the kernel must not accept, and kernel rules against plain evaluation."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import urnproof
from urnproof.enumerate.queries import Enumerator
from urnproof.exact import numbers
from urnproof.exact.claims import read_claim, read_process
from urnproof.exact.errors import LimitError, Unevaluated
from urnproof.exact.evaluate import evaluate, holds
from urnproof.exact.formula import N, call, name, num
from urnproof.proofs.kernel.laws import counts, law_of
from urnproof.proofs.kernel.scope import within
from urnproof.proofs.kernel.setting import Setting, Split, Stuck, Work
from urnproof.proofs.search import prove

FALSE = [
    # Poles that algebra forgets
    ("(t-1)/(t-1) = 1", None, "t > 0"),
    ("j/k*k = j", None, "j >= 0, k >= 0"),
    ("sum(1/((j-3)*(j-4)), j, 0, n) = -1/4 - 1/(n-3)", None, "n >= 5"),
    ("binomial(m+k-1, k) = binomial(m+k-1, m-1)", None, "m >= 0, k >= 0"),
    ("sum((-1)^j*binomial(m, j), j, 0, m) = 0", None, "m >= 0"),
    ("harmonic(0, 1/x) = 0", None, "real(x)"),
    ("0*Gamma(x) = 0", None, "real(x)"),
    ("rf(x, n) = Gamma(x+n)/Gamma(x)", None, "real(x)"),
    ("sqrt(x^2) = x", None, "real(x)"),
    ("0^m = 0", None, "m >= 0"),
    ("sum(1, j, 5, n) = n - 4", None, ""),
    ("P(sequence@(100-n) = [1]) = if(n = 99, 1, 0)", "hoppe", ""),
    ("P(shape@(n-2)) >= 0", "hoppe", ""),
    ("E(K) = rf(theta+alpha,n)/(alpha*rf(theta+1,n-1)) - theta/alpha", "pitman_yor", ""),
    # Limits and sums that do not converge, or not to that
    ("lim((1-1/n)^(n^2), n, oo) = oo", None, ""),
    ("lim(n^5*exp(-n^(1/100)), n, oo) = oo", None, ""),
    ("lim(1/x, x, sum(1/j, j, 1, oo)) = oo", None, ""),
    ("lim((-1)^n, n, oo) = 0", None, ""),
    ("lim(1/x, x, 0) = oo", None, ""),
    ("lim(t - floor(t), t, oo) = 0", None, "real(t)"),
    ("sum(x^j, j, 0, oo) = 1/(1-x)", None, "-1 <= x < 1"),
    ("sum(i*rho*Beta(i,rho+1), i, 1, oo) = rho/(rho-1)", None, "rho > 1/2, rho != 1"),
    ("lim(abs(theta)/theta + lim(E(K@1), theta, oo), theta, 0) = 2", "hoppe", ""),
    # Parameters outside their domain, and times
    ("sum(under(polya(W=7, a=j, delta=1), E(K)), j, 0, n) >= 0", None, ""),
    ("sum(under(hoppe(theta=j), E(K@1)), j, -n, 0) = n + 1", None, ""),
    ("E(Z(n+1)@(n+1)) = 0", "hoppe", ""),
    ("P(N(X(n))@(n-1) = 0) = 0", "hoppe", "n >= 2"),
    # Rules that stop being a probability, however late
    ("P(K = 1) = 1/prod(63/2 - j, j, 1, n-1)", "rule(join=1, new=61/2-n)", ""),
    ("K <= n", "rule(join=1, new=10^9-n)", ""),
    ("E(1) <= E(K)", "rule(join=m, new=x)", "real(x)"),
    ("E(balls(1) + balls(2)) = 2001 + n", "urn(start=[2000,1], add=[[-3,4],[0,1]])", ""),
    # What an outcome does not determine
    ("exchangeable", "hoppe", ""),
    ("exchangeable(partition)", "simon", ""),
    ("not exchangeable(partition)", "rule(join=m^c, new=1)", "1 <= c <= 2, integer(c)"),
    ("E(N(1) | shape) = N(1)", "hoppe", ""),
    ("E(N(j)) = n/g", "zipf", "1 <= j <= g + 1"),
    ("E(N(1)) = n/3", "polya(W=3)", ""),
    ("P(largest = n - 1) = P(K = 2)", "hoppe", "n >= 3"),
]


@pytest.mark.parametrize(("statement", "process", "where"), FALSE)
def test_the_kernel_accepts_no_proof_of_a_false_claim(statement, process, where):
    assert prove(read_claim(statement, process, where)).theorem is None


def test_a_rule_proves_claims_up_to_its_last_good_draw():
    claim, rule = "P(K = 1) = 1/prod(63/2 - j, j, 1, n-1)", "rule(join=1, new=61/2-n)"
    assert urnproof.check(claim, rule, where="n <= 31").verdict == "proved"
    assert prove(read_claim(claim, rule, "n <= 32")).theorem is None
    with pytest.raises(urnproof.InputError, match="not a probability for draw 32"):
        urnproof.check(claim, rule)


LEAVES = st.sampled_from([N, name("k"), name("x"), *map(num, (0, 1, 2, -1, Fraction(1, 2)))])
J = name("j")


def _grown(parts):
    two = ("+", "+", "*", "/", "^", "rf", "ff", "binomial", "stirling1", "stirling2", "min")
    one = ("neg", "factorial", "Gamma", "abs", "floor", "harmonic", "log", "sqrt")
    folds = st.builds(
        lambda op, inner, a, b, c: call(op, call(inner, J, a), J, b, c),
        st.sampled_from(("sum", "prod")),
        st.sampled_from(two),
        parts,
        LEAVES,
        parts,
    )
    return st.one_of(
        st.builds(call, st.sampled_from(two), parts, parts),
        st.builds(call, st.sampled_from(one), parts),
        folds,
    )


GRID = [
    {"n": n, "k": k, "x": x}
    for n, k, x in product((1, 2, 4), (-2, 0, 1, 3), (-2, Fraction(-1, 2), 0, 1, Fraction(5, 2)))
]


def _normal_forms(formula, setting, depth=3):
    try:
        yield setting, within(setting, Work(50_000), lambda s: s.tree(s.norm(formula)))
    except Split as split:
        for case in (split.condition, call("not", split.condition)) if depth else ():
            yield from _normal_forms(formula, setting.given(case), depth - 1)
    except Stuck:
        pass


@settings(max_examples=250)
@given(st.recursive(LEAVES, _grown, max_leaves=4))
def test_a_formula_with_a_normal_form_is_defined_and_equal_to_it(formula):
    start = Setting(("n", "k", "x"), frozenset("nk"), (call(">=", N, 1),))
    for setting, normal in _normal_forms(formula, start):
        for point in GRID:
            with suppress(Unevaluated, LimitError):  # balls that overlap, or a huge value
                if all(holds(condition, point) for condition in setting.assumptions):
                    assert numbers.compare(evaluate(formula, point), evaluate(normal, point)) == 0


POLYNOMIALS = st.recursive(
    LEAVES,
    lambda p: st.builds(call, st.sampled_from("+*"), p, p | p.map(lambda x: -x)),
    max_leaves=5,
)
CONDITIONS = st.builds(call, st.sampled_from(("<", "<=", "!=", "=")), POLYNOMIALS, POLYNOMIALS)


@settings(max_examples=250)
@given(st.lists(CONDITIONS, max_size=3), POLYNOMIALS)
def test_the_sign_procedure_rules_out_no_sign_that_occurs(conditions, polynomial):
    setting = Setting(("n", "k", "x"), frozenset("nk"), tuple(conditions))
    allowed = within(
        setting, Work(50_000), lambda s: () if s.empty else s.signs(s.norm(polynomial))
    )
    inside = [point for point in GRID if all(holds(c, point) for c in conditions)]
    assert {numbers.compare(evaluate(polynomial, point), 0) for point in inside} <= set(allowed)


@pytest.mark.parametrize("text", ["hoppe(theta=1)", "polya(a=[1,2,3], delta=1)"])
def test_each_counting_lemma_counts_the_finer_outcomes(text):
    process, point = read_process(text), {"n": 5}
    for fine, coarse, count in counts(process.term).values():
        if process.labels is not None and fine == "partition":
            continue  # three colours do not reach every set partition
        reader, outcome = Enumerator(process), call(coarse, N)
        finer = reader.cases(law_of(process.term, fine), point)
        seen = Counter(reader.value(outcome, at) for _, at in finer)
        coarser = reader.cases(law_of(process.term, coarse), point)
        assert seen == {reader.value(outcome, at): reader.value(count, at) for _, at in coarser}
