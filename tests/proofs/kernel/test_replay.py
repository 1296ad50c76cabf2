"""A proof is data: the kernel replays it without the search, and rejects it once it is changed."""

import pickle
from dataclasses import replace
from functools import cache

import pytest

from urnproof.exact.claims import read_claim
from urnproof.exact.formula import ONE, ZERO, N, call, name
from urnproof.proofs.kernel.goal import goal
from urnproof.proofs.kernel.rules import (
    AlmostSure,
    Asymmetry,
    BySize,
    Cases,
    ChainRule,
    Counting,
    Evaluation,
    Identity,
    Lemma,
    Relabelling,
    Symmetry,
    Tangent,
    Telescoping,
    Theorem,
    Total,
    Use,
    replay,
)
from urnproof.proofs.kernel.setting import Sequent, Setting, Stuck
from urnproof.proofs.search import prove

CLAIMS = [
    ("E(K) = sum(theta/(theta+j), j, 0, n-1)", "hoppe", ""),
    ("Var(K) = (n-1)*u*(1-u)", "simon", ""),
    ("P(K = k) = stirling1(n,k)*theta^k/rf(theta,n)", "hoppe", "1 <= k <= n"),
    ("P(shape) = n!/rf(theta,n)*prod((theta/i)^Z(i)/Z(i)!, i, 1, n)", "hoppe", ""),
    ("exchangeable(partition)", "pitman_yor", ""),
    ("not exchangeable", "zipf", ""),
    ("sum(binomial(n,k), k, 0, n) = 2^n", None, ""),
    ("sum(rho*Beta(i,rho+1), i, 1, oo) = 1", None, "rho > 0"),
    ("E(1/K) = (1-(1-u)^n)/(n*u)", "simon", ""),
    ("E(N(j)) = n/g", "zipf", "1 <= j <= g"),
    ("K <= 3", "rule(join=1, new=3-k)", ""),
    ("log(2) < 1", None, ""),
    ("E(sum(1/N(j), j, 1, K)) = harmonic(n, 2)", "hoppe(1)", ""),
    ("harmonic(n) > log(n+1)", None, ""),
]


@cache
def theorem(statement, process, where):
    return prove(read_claim(statement, process, where)).theorem


def steps(step):
    yield step
    if isinstance(step, Cases):
        yield from (*steps(step.holds), *steps(step.fails))
    if isinstance(step, Asymmetry):
        yield from steps(step.step)


def changed(step, own):
    """The step with one thing wrong in it. `own` is the number of its lemma."""
    if isinstance(step, Cases):
        yield Cases(call("=", 0, 0), step.holds, step.fails)
        yield from (replace(step, holds=x) for x in changed(step.holds, own))
        yield from (replace(step, fails=x) for x in changed(step.fails, own))
    elif isinstance(step, Identity):
        yield Total(call("K", N))
        yield replace(step, uses=(*step.uses, Use(own)))
        yield replace(step, rewrites=(own,))
        for j, use in enumerate(step.uses):
            circular = replace(use, values=()) if use.lemma is None else Use(own)
            yield replace(step, uses=(*step.uses[:j], circular, *step.uses[j + 1 :]))
        for j, sums in enumerate(step.telescopings):
            for other in (sums.certificate + sums.index, sums.certificate * 2):
                wrong = replace(sums, certificate=other)
                yield replace(step, telescopings=(*step.telescopings[:j], wrong))
    elif isinstance(step, Asymmetry):
        yield replace(step, second=step.first)
        yield replace(step, second=(1,) * len(step.first))
    else:
        yield Total(call("K", N + 1))
        yield from {
            Counting: lambda: [
                replace(step, count="set partitions by sizes"),
                replace(step, finer=own),
            ],
            Symmetry: lambda: [Symmetry(own)],
            AlmostSure: lambda: [AlmostSure(own)],
            Total: lambda: [Total(call("N", 1, N))],
            Relabelling: lambda: [Relabelling(ONE)],
            BySize: lambda: [Tangent()],
            Tangent: lambda: [BySize()],
            ChainRule: lambda: [Evaluation()],
            Evaluation: lambda: [ChainRule()],
        }[type(step)]()


def tampered(proof):
    for own, lemma in enumerate(proof):
        sequent, claim = lemma.sequent, lemma.sequent.claim
        others = [replace(lemma, step=step) for step in changed(lemma.step, own)]
        if claim.op == "=":
            false = call("=", claim.args[0], claim.args[1] + 1)
            others.append(replace(lemma, sequent=replace(sequent, claim=false)))
        if sequent.setting.assumptions:
            everywhere = replace(sequent.setting, assumptions=())
            others.append(replace(lemma, sequent=replace(sequent, setting=everywhere)))
        if lemma.measure is not None:
            others += [replace(lemma, measure=m) for m in (None, -lemma.measure, ZERO)]
        yield from ((*proof[:own], other, *proof[own + 1 :]) for other in others)
        yield (*proof[:own], *proof[own + 1 :])


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim[0])
def test_a_proof_replays_and_no_changed_one_does(claim):
    found = theorem(*claim)
    assert replay(found.claim, found.proof) == found == pickle.loads(pickle.dumps(found))
    for proof in tampered(found.proof):
        with pytest.raises(Stuck):
            replay(found.claim, proof)


def test_the_proofs_above_use_every_kind_of_step():
    proofs = [theorem(*claim).proof for claim in CLAIMS]
    used = {type(step) for proof in proofs for lemma in proof for step in steps(lemma.step)}
    of_laws = {ChainRule, Counting, Symmetry, Asymmetry, Total, Relabelling, AlmostSure}
    assert used == {Identity, Cases, Evaluation, Tangent, BySize, *of_laws}


def test_a_proof_serves_no_wider_claim():
    found = theorem("sum(rho*Beta(i,rho+1), i, 1, oo) = 1", None, "rho > 0")
    with pytest.raises(Stuck):
        replay(read_claim(found.claim.statement, None, "rho > -1"), found.proof)


@pytest.mark.parametrize(
    "statement",
    [
        "sum(if(N(j) = 30, 0, 1/(N(j)-30)), j, 1, K)*sum(if(N(j) = 30, 1, 0), j, 1, K) = 0",
        "prod(if(j = n+1, 1, 1)^Z(j), j, 1, n+1)*sum(if(j = n+1, 1, 0), j, 1, n+2)"
        "*sum(if(j = n+1, 0, 1), j, 1, n+2) = 0",
    ],
)
def test_cases_on_the_index_of_one_sum_are_not_taken_for_all_sums(statement):
    assert theorem(statement, "hoppe", "") is None


@pytest.mark.parametrize(
    ("lemma", "false", "where"),
    [
        ("(-1)^n = 1 - 2*n + 4*floor(n/2)", "(-2)^n*n^2 = (-2)^n", ""),
        ("2^(1/2) = 2*y", "sqrt(8)*(y^2 - 2) = 0", "y > 0, 2*y = 2^(1/2)"),
    ],
)
def test_what_replaces_a_root_is_not_taken_for_one(lemma, false, where):
    used = theorem(lemma, None, where)
    assert prove(read_claim(false, None, where), [used]).theorem is None


def test_cases_on_a_name_that_is_not_declared_are_rejected():
    claim = read_claim("sum(if(j = 2, 1, 0), j, 1, n)*sum(if(j = 2, 0, 1), j, 1, n) = 0", None, "")
    for word in ("j", "m"):
        step = Cases(call("=", name(word), 2), Identity(), Identity())
        with pytest.raises(Stuck, match="bound name"):
            replay(claim, (Lemma(goal(claim), step),))


def test_only_the_kernel_makes_a_theorem():
    found = theorem(*CLAIMS[0])
    with pytest.raises(TypeError):
        Theorem(found.claim, found.proof, (), object())


def test_a_number_is_no_index_to_telescope_over():
    claim = read_claim("sum(1/j, j, 1, n) = 0")
    vacuous = Telescoping(ZERO, ONE, N, ((ONE, 1 / name("j")),), ZERO, Identity())
    with pytest.raises(Stuck):
        replay(claim, (Lemma(goal(claim), Identity(telescopings=(vacuous,))),))


def test_a_history_that_cannot_exist_proves_nothing():
    claim = read_claim("g >= 1", None, "integer(g)")
    zipf = read_claim("K >= 1", "zipf(u=1/2)").process.term
    lemma = Sequent(Setting(("g",), frozenset("g"), (), zipf), claim.formula)
    by_first_draw = Cases(call(">=", call("X", 1), 1), Identity(), Identity())
    with pytest.raises(Stuck):
        replay(claim, (Lemma(lemma, by_first_draw), Lemma(goal(claim), Identity((Use(0),)))))
