"""The LaTeX printer, and the round trip through the reader."""

import random
import shutil
import subprocess
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urnproof.exact.errors import InputError
from urnproof.exact.formula import FUNCTIONS, RELATIONS, N, call, name, num
from urnproof.exact.latex import latex, pieces
from urnproof.exact.notation import read
from urnproof.exact.parse import parse

NAMES = "n n n i j j k u e f B S H theta psi a_1 alpha_12 theta_A my_rate K_1 X_n Theta x_"
PROCESSES = ["hoppe", "polya(a=[1,2], delta=-1)", "rule(join=m-alpha, new=k*n)", "polya(a=[3])"]
PROCESSES += ["urn(start=[1,0], add=[[0,c],[1,0]])", "pitman_yor(1/2, theta)"]


def number(rng, depth):
    if depth <= 0 or rng.random() < 0.1:
        return rng.choice([*NAMES.split(), "0", "1", "2", "17", "0.25", "oo", "K", "largest"] * 2)
    a, b, c = (number(rng, depth - rng.randint(1, 2)) for _ in range(3))
    word = rng.choice(list(FUNCTIONS))
    forms = [f"({a}){op}({b})" for op in "+-*/^**"]
    forms += [f"-({a})", f"({a})*({b})*({c})", f"({a})-({b})+({c})", f"lim({a}, j, {b})"]
    forms += [f"{word}({', '.join([a, b, c][: rng.choice(FUNCTIONS[word][:2])])})"] * 6
    forms += [f"{op}({a}, j, {b}, {c})" for op in ("sum", "prod")]
    forms += [f"{rng.choice(['Z', 'N', 'balls'])}({a})@({b})", f"X({a})", f"Z({a})", f"K@({a})"]
    forms += [f"E(K*({a}))", f"Var(K | {a})", f"Cov(Z({a}), {b} | shape)", "E(K)", "P(sizes)"]
    forms += [f"under({rng.choice(PROCESSES)}, {a})"]
    if rng.random() < 0.15:
        event = condition(rng, depth - 1)
        forms = [f"if({event}, {a}, {b})", f"if({event}, 1, 0)", f"P(K > 1 and {event} | {event})"]
    return rng.choice(forms)


def condition(rng, depth):
    a, b, c = (number(rng, depth - 1) for _ in range(3))
    op = rng.choice(RELATIONS)
    forms = [f"{a} {op} {b}", f"{a} <= {b} {op} {c}", f"shape = [n + {a}]", f"[{a}] != sizes@({b})"]
    forms += [f"partition = [[1, n + {a}], [2]]", "exchangeable", "exchangeable(partition)"]
    if depth > 0 and rng.random() < 0.4:
        p, q = condition(rng, depth - 1), condition(rng, depth - 1)
        forms = [f"({p}) and ({q})", f"({p}) or ({q})", f"not ({p})"]
    return rng.choice(forms)


def random_formula(seed):
    rng = random.Random(seed)
    formula = parse(rng.choice([number, number, condition])(rng, 3))
    return parse(str(formula))  # 0.25 comes back from either printer as a quotient


@given(st.integers(0, 10**9))
def test_a_printed_formula_reads_back_as_itself(seed):
    for formula in map(random_formula, range(seed, seed + 8)):
        assert read(f"${latex(formula)}$") == formula


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        ("E(Z(i)@(n+1) | shape)", r"\mathbb{E}[Z_{i,n + 1} \mid \mathrm{shape}_{n}]"),
        ("Var(K) <= ff(n, k)", r"\operatorname{Var}(K_{n}) \le n^{\underline{k}}"),
        ("rf(theta + 1, n)^2", r"((\theta + 1)^{\overline{n}})^{2}"),
        ("stirling1(n, k)*2^n", r"\genfrac{[}{]}{0pt}{}{n}{k} \cdot 2^{n}"),
        ("1 + sum(j*a_1, j, 1, n)", r"1 + \sum_{j=1}^{n} j\,a_{1}"),
        ("sum(j, j, 1, n) + 1", r"\left(\sum_{j=1}^{n} j\right) + 1"),
        ("my_rate*(n - 1)!", r"\mathit{my\_rate}\,(n - 1)!"),
        ("if(n > 1, 1, 0)", r"\mathbf{1}\{n > 1\}"),
    ],
)
def test_formulas_are_printed_in_the_fields_notation(formula, printed):
    assert latex(parse(formula)) == printed


def test_signed_and_fractional_numbers_keep_their_brackets():
    formula = num(Fraction(-1, 2)) ** N * -3 + -1
    assert latex(formula) == r"\left(-\frac{1}{2}\right)^{n}\,(-3) - 1"


def test_pieces_are_cut_at_relations_terms_and_factors_only():
    found = pieces(parse("K = u*(1 - u) - sum(j*k, j, 1, n)"))
    assert found == ["K_{n}", " = u", r"\,(1 - u)", r" - \sum_{j=1}^{n} j", r"\,k"]


def test_a_name_stays_text():
    assert latex(name(r"\input{x}%")) == r"\mathit{?input\{x\}\%}"
    with pytest.raises(InputError):
        read(latex(name("#1")))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_printed_formulas_compile(tmp_path):
    formulas = [*map(random_formula, range(100)), call("blocksum", name("m"), name("m"), N)]
    body = "\n".join(f"${piece}$\\par" for formula in formulas for piece in pieces(formula))
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(start + body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-600:]
