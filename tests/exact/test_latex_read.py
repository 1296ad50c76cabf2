"""LaTeX is read as a mathematician reads it, or refused with its cause."""

import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from urnproof.exact.claims import read_claim
from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.latex import latex
from urnproof.exact.notation import define, read
from urnproof.exact.parse import parse

READINGS = {
    r"\mathbb{E}(K_n) = \sum_{j=0}^{n-1} \frac{\theta}{\theta + j},": (
        "E(K) = sum(theta/(theta+j), j, 0, n-1)"
    ),
    r"\mathbb{V}(K_n) = \sum_{j=0}^{n-1} \frac{\theta j}{(\theta + j)^2}.": (
        "Var(K) = sum(theta*j/(theta+j)^2, j, 0, n-1)"
    ),
    r"\mathbb{E}(Z_i) = \frac{\theta \theta^{[n-1]} / (n-i)!}{i \theta^{[n]} / n!}.": (
        "E(Z(i)) = (theta*rf(theta,n-1)/(n-i)!)/(i*rf(theta,n)/n!)"
    ),
    r"\rho = \frac{1}{1-u}. \quad (36)": "rho = 1/(1-u)",
    r"\mathbb E[Z_{i,n+1} \mid K_n = k, N_1 > 2]": "E(Z(i)@(n+1) | K = k and N(1) > 2)",
    r"\Pr\{K_{2n} \geq 2\} \neq {\rm Var}\,K_n": "P(K@(2*n) >= 2) != Var(K)",
    r"\operatorname{Cov}\left(Z_1, Z_2 \middle| K_n\right)": "Cov(Z(1), Z(2) | K)",
    r"E[K_n(K_n-1)] - \mathbb{E}[K_n]^2": "E(K*(K-1)) - E(K)^2",
    r"θ^{\overline{n}} n^{\underline k} {n \brack k}": "rf(theta,n)*ff(n,k)*stirling1(n,k)",
    r"{n \brace k} + {n+1 \choose 2} + {1 \over n}": "stirling2(n,k) + binomial(n+1,2) + 1/n",
    r"\frac12 nu(1-u) \binom nk": "(1/2)*n*u*(1-u)*binomial(n,k)",
    r"\Gamma\!\left(n+\tfrac{1}{2}\right)^2 n2^n": "Gamma(n + 1/2)^2*n*2^n",
    r"-x^2y + 2n! - 0.25": "-x^2*y + 2*n! - 0.25",
    r"i^{-(\rho+1)} + x^{(n+1)/2}": "i^(-(rho+1)) + x^((n+1)/2)",
    r"\sum_{i \ge 1} if + \sum_{1 \le j \le n} (j+1) - 1": (
        "sum(i*f, i, 1, oo) + sum(j+1, j, 1, n) - 1"
    ),
    r"\prod^n_{i=1} \left(\frac{\theta}{i}\right)^{Z_i} \frac{1}{Z_i!}": (
        "prod((theta/i)^Z(i)*(1/Z(i)!), i, 1, n)"
    ),
    r"\lim_{n\to\infty} \frac{\log n}{\sqrt n} = \ln 1": "lim(log(n)/sqrt(n), n, oo) = log(1)",
    r"2|x| + \lfloor n/2 \rfloor + \max\{1, n\}": "2*abs(x) + floor(n/2) + max(1, n)",
    r"\mathrm{e}^{-x} \mathbb{I}_{n>0} a_1 a_{12}": "exp(-x)*if(n>0, 1, 0)*a_1*a_12",
    r"\begin{cases} 1, & \text{for } n = 1, \\ u & \text{otherwise}. \end{cases}": "if(n=1, 1, u)",
    r"\begin{aligned} x &= 1 \\ &\quad + y \\ &= z \end{aligned}": "x = 1 + y = z",
    r"\mathbb{P}(\mathrm{shape} = (3)) + P(\text{sequence} = [1,2])": (
        "P(shape = [3]) + P(sequence = [1,2])"
    ),
}
NOTATION = define(
    [
        "S(n,k) = stirling1(n,k)",
        "B(a,b) := Beta(a,b)",
        "(x)_n = rf(x,n)",
        "x^{(n)} = ff(x,n)",
        r"f_i = \rho B(i, \rho+1)",
        r"S_n = \sum_{i=1}^n f_i",
        "z_{i,n} = Z(i)",
        r"\bar z_{i,n} = E(Z(i))",
        "X_t^* = X(t)",
        r"\mathbf{Z}_n = shape",
        r"\mathbf{z}_n = shape",
        "K_{n,j} = Z(j)",
    ]
)
DECLARED = {
    r"S(n + 1, k) = S(k, n - 1) + nS(n, k).": (
        "stirling1(n+1,k) = stirling1(k,n-1) + n*stirling1(n,k)"
    ),
    r"\mathbb{P}(X_1^* = i, X_2^* = i, X_3^* = j) = \frac{u(1-u)}{g(g-1)}. \quad (22)": (
        "P(X(1) = i and X(2) = i and X(3) = j) = u*(1-u)/(g*(g-1))"
    ),
    r"\mathbb{E}(Z_{1,n+1} | \mathbf{Z}_n = \mathbf{z}_n) - z_{1,n} = u - \frac{z_{1,n}}{n}": (
        "E(Z(1)@(n+1) | shape) - Z(1) = u - Z(1)/n"
    ),
    r"\frac{\bar{z}_{i,n+1}}{\bar{z}_{i,n}} = \frac{n+1}{n}, \quad (33)": (
        "E(Z(i)@(n+1))/E(Z(i)) = (n+1)/n"
    ),
    r"\left(1 + \frac{1}{\rho}\right) f_1 = 1. \quad (44)": "(1+1/rho)*(rho*Beta(1,rho+1)) = 1",
    r"S_i": "sum(rho*Beta(i, rho+1), i, 1, i)",
    r"(\theta+1)_{n-1}^2 + n^{(2)} + K_{n+1,2}": "rf(theta+1,n-1)^2 + ff(n,2) + Z(2)@(n+1)",
}
REFUSALS = {
    r"(\theta)_n + 1": r"\(x\)_n = rf",
    r"x^{(n)}": r"x\^{\(n\)} = rf",
    r"a/2n": "ambiguous after '/'",
    r"S(n,k)": "stirling1",
    r"\rho B(i, \rho+1)": "Beta",
    r"f(x)": "function",
    r"f(n+1)": "function",
    r"K(n+1)": "function",
    r"Z_i(n)": "function",
    r"N(1-u)": "N = n",
    r"\sum_{j=1}^n j + 1": "may end here or go on",
    r"\lim_{n \to \infty} u - 1": "may end here or go on",
    r"\prod_{j=1}^n j \theta": "may stand after",
    r"\prod_{j=1}^n j / n": "may stand after",
    r"\sum_i i": "range",
    r"\prod_{i \in A} i": "a set",
    r"\alpha(\alpha - 1) \cdots (\alpha + i - 1)": "dots",
    r"\mathbb{E}(K_n) \approx nu": "no exact relation",
    r"e^{x}": "e = exp",
    r"\log n \theta": "where the argument",
    r"\log n/2": "where the argument",
    r"\log(n)^2": "add brackets",
    r"\mathbb{E}(K_n - 1)^2": "add brackets",
    r"\mathbb{E}(K_n - 1)(K_n - 2)": "part of the mean",
    r"\frac{1}{n}^2": "add brackets",
    r"\mathbb{V}(Y)": "not a statistic",
    r"\sum_{j=1}^k n_j": r"n_j = N\(j\)",
    r"\mathbb{P}(X_1^* = i)": "no meaning yet",
    r"\mathbb{P}(X_{n+1} = j | N_j, n)": "only conditions",
    r"Z_{n,i}": "the time comes second",
    r"Z_{in}": "one subscript or two",
    r"x^23": "one number follows another",
    r"1\,000": "one number follows another",
    r"2\frac{1}{2}": "mixed number",
    r"x^2!": "after an exponent",
    r"n!!": "ambiguous",
    r"n != 2": "ambiguous",
    r"2{a+b}": "braces are not printed",
    r"{ab}^2": "braces are not printed",
    r"x = y \quad n > 0": "beside the formula",
    r"x = \frac{y}{2} (12)": "a tag",
    r"\theta a1": "a subscript",
    r"[n/2]": "may round",
    r"\log (n-1)(n-2)": "part of the logarithm",
    r"x = y $$ $$ z = 1": "second formula",
    r"x = y \\ z = 1": "second formula",
    r"\begin{cases} 1 & n > 1 \end{cases}": "otherwise",
    r"\frac{theta}{2}": r"write \\theta",
    r"\sin x": "not a command",
    r"\frac{1}{n": "never closed",
    r"": "found the end",
}


@pytest.mark.parametrize(("source", "meaning"), READINGS.items())
def test_the_fields_notation_is_read(source, meaning):
    assert read(f"$${source}$$") == parse(meaning)


@pytest.mark.parametrize(("source", "meaning"), DECLARED.items())
def test_declared_notation_is_read_only_once_declared(source, meaning):
    assert read(f"${source}$", NOTATION) == parse(meaning)
    with pytest.raises(InputError, match=r"define it|unknown name"):
        read_claim(f"${source}$", "simon", "rho > 1")


@pytest.mark.parametrize(("source", "cause"), REFUSALS.items())
def test_what_has_two_readings_is_refused_with_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        read(f"${source}$")


def test_each_display_of_the_lecture_is_read_right_or_refused_with_its_cause():
    lecture = tomllib.loads(Path(__file__).with_name("lecture_displays.toml").read_text("utf-8"))
    displays, notation = lecture["display"], define(lecture["notation"])
    for display in displays:
        for key, known in (("meaning", notation), ("bare", None)):
            if key in display:
                assert str(read(display["source"], known)) == display[key]
            else:
                cause = display["cause"] if known else r"^column \d+: "
                with pytest.raises(InputError, match=cause):
                    read(display["source"], known)
    counts = [sum(key in display for display in displays) for key in ("source", "meaning", "bare")]
    assert counts == [57, 31, 5]


def test_a_letter_declared_as_a_statistic_cannot_also_be_its_value():
    with pytest.raises(InputError, match="both sides stand for K"):
        read(r"\mathbb{P}(K_n = k)", define("k = K"))


@pytest.mark.parametrize("declaration", ["x", "f(x,x) = x", "f(K) = 1", "a+b = 1", r"f_{ij} = 1"])
def test_a_faulty_declaration_is_refused(declaration):
    with pytest.raises(InputError, match="in the definition of"):
        define(declaration)


def test_a_claim_and_its_domain_may_be_in_either_language():
    typeset = read_claim(r"\mathbb{E}[N_j] = n a_j/W", "polya(W=3)", r"1 \le j \le W")
    assert typeset == read_claim("E(N(j)) = n*a(j)/W", "polya(W=3)", "1 <= j <= W")


@pytest.mark.parametrize(
    "source",
    [
        "{" * 10_000 + "1+1" + "}" * 10_000,
        r"\log" * 10_000 + " n",
        r"\sum_{j=1}^n" * 5_000 + " j",
        r"\mathbb{E}(" * 100 + "K" + ")" * 100,
        r"x_{" * 100 + "1" + "}" * 100,
        "$" + "|" * 10_000,
        r"\theta" * 20_000,
    ],
    ids=lambda source: source[:12],
)
def test_input_past_a_limit_is_refused(source):
    with pytest.raises(LimitError):
        read(source)


def test_plain_text_does_not_load_the_latex_reader():
    code = "import sys; from urnproof.exact.claims import read_claim; read_claim('θ > 0', 'hoppe')"
    code += "; sys.exit(any('latex' in module for module in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def damaged(rng, sources):
    def cut(source):
        return re.findall(r"\\[a-zA-Z]+|\\.|.", source)

    words = cut(rng.choice(sources))
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words) + 1)
        spare = cut(rng.choice(sources)) + list("{}_^|&$.\\²é\x00")
        words[at : at + rng.randint(0, 2)] = rng.choices(spare, k=rng.randint(0, 1))
    return "".join(words)


def test_damaged_latex_is_refused_or_read_as_something_that_prints():
    sources, accepted = [*READINGS, *DECLARED, *REFUSALS], 0
    for seed in range(1200):
        rng = random.Random(seed)
        try:
            head = damaged(rng, [r"\bar{z}_{i,n}^*", "(x)_n", "f_i(x)"]) if seed % 9 == 0 else "q"
            formula = read(f"${damaged(rng, sources)}$", define(f"{head} = 1", NOTATION))
        except InputError:
            continue
        accepted += bool(latex(formula))
    assert 60 < accepted < 1140
