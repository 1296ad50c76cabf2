"""A handout reads as a proof, says nothing false, and compiles."""

from dataclasses import replace
from functools import cache

import pytest

import urnproof
from urnproof.exact.formula import call
from urnproof.exact.notation import read
from urnproof.proofs.kernel.rules import Checker
from urnproof.proofs.kernel.setting import Work
from urnproof.proofs.writeup.bench import Bench
from urnproof.proofs.writeup.document import Statement, mathematics
from urnproof.proofs.writeup.lines import one_line
from urnproof.proofs.writeup.tex import PACKAGES, tex

OWN_RULE = "rule(join=m + c, new=b*n - c*k)"
EWENS = "P(shape) = n!/rf(theta, n)*prod((theta/i)^Z(i)/Z(i)!, i, 1, n)"
RESULTS = {
    "own rule": lambda: urnproof.derive("E(K)", OWN_RULE, where="b > c, c > 0"),
    "own urn": lambda: urnproof.derive("Var(N(1))", "urn(start=[1,0], add=[[0,1],[1,0]])"),
    "sizes": lambda: urnproof.derive("E(Z(i))", "hoppe", where="1 <= i <= n"),
    "ewens": lambda: urnproof.check(EWENS, "hoppe"),
    "slip": lambda: urnproof.check(
        "P(K = k) = stirling1(n,k)*theta/rf(theta,n)", "hoppe", where="1 <= k <= n"
    ),
    "yule": lambda: urnproof.check("sum(rho*Beta(i, rho + 1), i, 1, oo) = 1", where="rho > 1"),
    "zipf": lambda: urnproof.check("not exchangeable", "zipf"),
    "squares": lambda: urnproof.check("sum(binomial(n,k)^2, k, 0, n) = binomial(2*n, n)"),
    "bound": lambda: urnproof.check("2^n >= n + 1"),
    "limit": lambda: urnproof.check("lim(E(K)/n, n, oo) = u", "simon"),
}


@cache
def result(key):
    return RESULTS[key]()


@cache
def document(key):
    return result(key)._document()


def text(key):
    return " ".join(tex(document(key)).split())


def shown(key):
    return [one_line(math) for math in mathematics(document(key).blocks)]


@pytest.mark.parametrize("key", RESULTS)
def test_every_formula_of_a_proof_is_true_by_enumeration(key, referee):
    asserted, untested = referee(document(key))
    assert len(asserted) >= 3
    assert untested == []


def test_the_referee_finds_a_formula_that_was_changed(referee):
    statement = next(b for b in document("own rule").blocks if isinstance(b, Statement))
    *words, display = statement.body.parts
    left, right = display.math.sides
    wrong = replace(display, math=replace(display.math, sides=(left, right + 1)))
    changed = replace(statement.body, parts=(*words, wrong))
    with pytest.raises(AssertionError, match="fails at"):
        referee(replace(document("own rule"), blocks=(changed,)))


@pytest.mark.parametrize("key", ["own rule", "own urn", "sizes", "ewens", "squares"])
def test_each_printed_statement_has_the_normal_form_of_the_kernels(key):
    found = result(key)
    theorem = found.found.cases[0].theorem if key in ("own rule", "own urn", "sizes") else None
    theorem = theorem or found.result.verdict.theorem
    statements = [b for b in document(key).blocks if isinstance(b, Statement)]
    printed = [*statements[1 : len(theorem.proof)], statements[0]]
    for lemma, statement in zip(theorem.proof, printed, strict=True):
        bench = Bench(Checker((), Work(0)), lemma.sequent)
        back = read(f"${one_line(statement.body.parts[-1].math)}$")
        for side, own in zip(back.args, lemma.sequent.claim.args, strict=True):
            assert bench.proves(call("=", side, own))


def test_an_induction_shows_its_base_its_drift_its_recurrence_and_its_boundaries():
    steps = ["Base,", "Step,", r"\mid \mathrm{sequence}_{n - 1}", "recurrence", "hypothesis"]
    places = [text("sizes").index(step) for step in [*steps, "Boundary,", "enumeration &"]]
    assert places == sorted(places)
    assert "(n - i) + i = n" in shown("sizes")
    assert r"\Gamma" not in text("sizes")


def test_a_rule_of_ones_own_is_spelt_out_and_gets_its_own_recurrence():
    assert r"\frac{m + c}{n\,(b + 1)}" in text("own rule")
    sides = (m.sides for m in mathematics(document("own rule").blocks) if m.setting)
    earlier = "E(K@(n - 1))"
    assert any(str(a[0]) == "E(K)" and earlier in str(a[-1]) for a in sides)


def test_the_ewens_formula_comes_from_the_chain_rule_and_a_count():
    ratios = [line for line in shown("ewens") if line.startswith(r"\frac{G_{t + 1}}")]
    assert [line.rpartition("= ")[2] for line in ratios] == [
        r"\frac{m}{\theta + t}",
        r"\frac{\theta}{\theta + t}",
    ]
    assert "The number of set partitions with a given shape" in text("ewens")
    assert r"enumeration & $\frac{1}{10}$ & $\frac{4}{15}$" in text("ewens")


def test_a_refutation_has_the_claim_as_given_both_sides_and_the_correction():
    claim, theorem = (b for b in document("slip").blocks if isinstance(b, Statement))
    assert (claim.kind, theorem.kind) == ("Claim", "Theorem")
    assert claim.body.parts[-1].math.sides == result("slip").result.verdict.claim.statement.args
    assert r"\frac{\theta}{\theta + 1} = \frac{2}{3}" in shown("slip")
    assert r"\frac{1}{\theta + 1} = \frac{1}{3}" in shown("slip")
    assert r"With $\theta^{k}$ for $\theta$" in text("slip")
    assert r"\begin{picture}" in text("slip")


def test_a_rounded_value_is_not_called_equal():
    source = urnproof.check("log(4) = 1", repair=False).latex()
    assert r"\approx 1.386" in source


def test_zipfs_two_orders_are_followed_draw_by_draw():
    assert any(
        r"\frac{1}{g} \cdot \frac{u}{g - 1} \cdot \frac{1 - u}{2}" in x for x in shown("zipf")
    )


@pytest.mark.parametrize(
    ("claim", "where", "words"),
    [
        ("sum(x^j/j!, j, 0, oo) = exp(x)", "x > 0", "an exponential series"),
        ("sum(x^j/j, j, 1, oo) = -log(1 - x)", "0 < x < 1", "a logarithmic series"),
    ],
)
def test_a_series_is_named_for_what_it_is(claim, where, words):
    assert words in " ".join(urnproof.check(claim, where=where).latex().split())
    assert "$a = 1$, $b = 1$ and $c = \\rho + 2$" in text("yule")


def test_a_checked_claim_is_no_theorem_and_says_that_it_is_not_proved():
    found = urnproof.check("P(K = 1) > 0", "cluster_removal(u=1/2)", up_to=3)
    source = found.latex()
    assert found.verdict == "checked"
    assert r"\textbf{Not proved.}" in source
    assert r"\begin{urntheorem}" not in source
    assert r"\begin{proof}" not in source
    assert "not proved" in found._repr_latex_()


def test_the_legend_has_the_symbols_that_are_used_and_no_others():
    assert "rising factorial" in text("ewens")
    assert "Beta function" in text("yule")
    assert "Beta function" not in text("ewens")


def test_a_derivation_for_a_rule_of_ones_own_compiles_cleanly(faults):
    assert faults(tex(document("own rule"))) == []


def test_fragments_can_be_input_side_by_side_in_a_narrow_page(faults):
    law = urnproof.law("K", "hoppe(theta=12.345)", 30)
    parts = [law.latex(fragment=True), *(tex(document(key), fragment=True) for key in RESULTS)]
    assert not any(r"\documentclass" in part for part in parts)
    start = rf"\documentclass[12pt]{{article}}{PACKAGES}\newtheorem{{theorem}}{{Theorem}}"
    assert faults("\n".join([start, r"\begin{document}", *parts, r"\end{document}"])) == []


def test_notebooks_get_mathematics():
    notes = result("ewens")._repr_markdown_()
    assert "**Theorem 1**" in notes
    assert "*Proof of Theorem 1.* By Lemma 3" in notes
    assert notes.count("$$") % 2 == 0
    assert r"\urnfit" not in notes
    assert r"\text{proved} & \displaystyle \mathbb{E}[K_{n}] =" in result("own rule")._repr_latex_()


def test_a_long_law_is_cut_short_in_a_notebook_only():
    law = urnproof.law("N(1)", "polya(a=[1,1], delta=1)", 59)
    assert law._repr_markdown_().count(r"\frac{1}{60}") == 40
    assert "20 more values" in law._repr_markdown_()
    assert r"\vdots" in law._repr_latex_()
    assert law.latex().count(r"\frac{1}{60}") == 60
