"""Marked equations in a LaTeX paper."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from urnproof.exact.errors import InputError, LimitError
from urnproof.exact.parse import parse
from urnproof.proofs.paper import read_paper

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper.tex"
MARK = "% urnproof: process = simon\n"


@pytest.fixture
def entries(tmp_path):
    def read(text):
        (tmp_path / "p.tex").write_bytes(text.encode())
        return read_paper(tmp_path / "p.tex")

    return read


def steps(entries):
    return [(entry.line, entry.claim().statement) for entry in entries]


def test_the_example_gets_its_verdicts(cli):
    run = cli("check", EXAMPLE, "--json")
    assert run.code == 0, run.err
    verdicts = [claim["verdict"] for claim in run.json["claims"]]
    assert verdicts == ["proved"] * 4 + ["refuted", "proved"]


def test_the_false_step_of_a_chain_is_reported_by_its_line(cli, tmp_path):
    chain = "\\begin{align}\n\\mathbb{E}(K_n) &= 1 + (n-1)u \\\\\n &= nu.\n\\end{align}"
    (tmp_path / "p.tex").write_text(MARK + chain)
    run = cli("check", tmp_path / "p.tex", "--json")
    found = [(Path(claim["id"]).name, claim["verdict"]) for claim in run.json["claims"]]
    assert (run.code, found) == (1, [("p.tex:3", "proved"), ("p.tex:4", "refuted")])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_example_compiles(tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", EXAMPLE]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_labels_name_the_steps_and_a_marker_overrides_the_defaults():
    found = read_paper(EXAMPLE)
    assert [e.id for e in found[:4]] == ["eq:law", "eq:mean.1", "eq:mean.2", "eq:variance"]
    assert [e.line for e in found] == [23, 28, 29, 30, 35, 40]
    assert [str(e.process) for e in found[-2:]] == ["hoppe(theta)", "simon(u)"]
    assert found[0].claim().statement == parse("P(K = k) = stirling1(n,k)*(theta^k/rf(theta,n))")


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(entries):
    saved = "\ufeff" + EXAMPLE.read_text().replace("\n", "\r\n")
    assert steps(entries(saved)) == steps(read_paper(EXAMPLE))


@pytest.mark.parametrize(
    "display",
    [
        r"\[ K_n = 1 + u \]",
        r"$$K_n = 1 + u,$$",
        r"$K_n = 1 + u$ and more",
        r"So $a$$b$ is \begin{equation*} K_n = 1 + u \tag{A{1}} \end{equation*}",
        r"\begin{gather} K_n = 1 + u \notag \\ \end{gather}",
        r"\begin{multline} K_n = 1 \\ + u \end{multline}",
        r"\begin{multline} K_n = 1 + \\[2pt] + u \end{multline}",
        r"\begin{eqnarray} K_n &=& 1 \nonumber \\ & & + u \label{x} \end{eqnarray}",
        r"\[\begin{split} K_n = {} & 1 \\ &\quad + u . \end{split}\]",
        r"\begin{equation}\begin{aligned} K_n &= 1 + u \end{aligned}\end{equation}",
        "\\[ K_n = 1 % + 5 \\]\n + u \\]",
    ],
)
def test_each_kind_of_display_is_read(entries, display):
    assert steps(entries(MARK + display)) == [(2, parse("K = 1 + u"))]


@pytest.mark.parametrize(
    ("preamble", "use"),
    [
        (r"\newcommand{\f}[2]{\frac{#1}{#2}}", r"\f{u}n"),
        (r"\newcommand*\f[2][n]{\frac{#2}{#1}}", r"\f u"),
        (r"\newcommand\f[2][3]{\frac{#2}{#1}}", r"\f[n]{u}"),
        (r"\def\f#1#2{#1/#2} \def\g{\f u}", r"\g n"),
        (r"\newcommand{\f}{1} \renewcommand{\f}{u/n} \providecommand{\f}{2}", r"\f"),
        (r"\let\f=\frac \newcommand{\unused}{\[ \]}", r"\f un"),
        (r"\newcommand{\f}{\ensuremath{u/n}} \verb|\def\f{1}| % \def\f{2}", r"\f"),
    ],
)
def test_simple_macros_are_followed(entries, preamble, use):
    assert steps(entries(f"{preamble}\n{MARK}\\[ K_n = {use} \\]")) == [(3, parse("K = u/n"))]


def test_a_macro_is_read_as_it_is_printed(entries):
    found = entries(r"\newcommand{\m}{n-1}" + f"\n{MARK}" + r"\[ K_n = 2\m \]")
    assert steps(found) == [(3, parse("K = 2*n - 1"))]


def test_steps_and_expect_pick_among_the_links(entries):
    marker = "% urnproof: steps = 1, 3\n% urnproof: expect = proved, refuted\n"
    found = entries(marker + r"\[ n = 1n \approx 2n < n \]")
    assert [(str(e.claim().statement), e.expect) for e in found] == [
        ("n = 1*n", "proved"),
        ("2*n < n", "refuted"),
    ]


def test_a_marker_inside_a_display_marks_it_and_one_in_verbatim_text_does_not(entries):
    hidden = "\\begin{verbatim}\n" + MARK + "\\end{verbatim}\n\\[ 1 = 2 \\]\n"
    assert steps(entries(hidden + "\\[ " + MARK + "n = n \\]")) == [(6, parse("n = n"))]


def test_a_bad_step_spoils_only_its_own_entry(entries):
    good, bad = entries(MARK + "\\begin{align} n &= n \\\\\n &= (n)_2 \\end{align}")
    assert good.claim().statement == parse("n = n")
    assert bad.line == 3
    with pytest.raises(InputError, match="rising factorial"):
        bad.claim()


@pytest.mark.parametrize(
    ("paper", "message"),
    [
        (r"\[ n = n \]", "p.tex marks no equation"),
        ("\n" + MARK, "p.tex:2: no equation follows"),
        (MARK + "Words.\n\n\\[ n = n \\]", "p.tex:1: no equation follows"),
        (MARK + "Words.\n" + MARK + r"\[ n = n \]", "p.tex:1: no equation follows"),
        (r"\[ n = n \] " + MARK + r"\[ n = 1 \]", "before its equation"),
        ("% urnproof: proces = simon\n", "Did you mean process"),
        ("% urnproof process = simon\n", "a marker starts with"),
        ("% urnproof: where = n > 1; where = n > 2\n$n = n$", "where is given twice"),
        ("% urnproof: expect = proven\n$n = n$", "Did you mean proved"),
        ("% urnproof: expect = proved, proved\n$n = n$", "2 verdicts for 1"),
        ("% urnproof: steps = 2\n$n = n$", "from 1 to 1"),
        (MARK + r"\begin{equation} n = n", "p.tex:2: .* never closed"),
        (MARK + r"\[ \]", "empty"),
        (MARK + "\\begin{align} n &= 1 \\\\\n -n &= 2 \\end{align}", "p.tex:3: this row may go on"),
        (MARK + r"\begin{align} n &= 1 & u &= 2 \end{align}", "beside the formula"),
        ("\\def\\f(#1){#1}\n" + MARK + r"\[ \f(n) = n \]", "not a simple macro"),
    ],
)
def test_a_faulty_paper_is_refused_with_its_line(entries, paper, message):
    with pytest.raises(InputError, match=message):
        entries(paper)


@pytest.mark.parametrize("body", [r"\a", r"\a\a", r"x\a{xxxxxxxxxxxxxxxx}"])
def test_endless_expansion_is_stopped(entries, body):
    with pytest.raises(LimitError, match="without end"):
        entries(rf"\def\a{{{body}}}" + f"\n{MARK}" + r"\[ \a = 1 \]")


def test_only_the_products_own_errors_come_out_of_a_damaged_paper(entries):
    words = re.findall(r"\\[a-zA-Z]+|\\.|\w+|\s+|.", EXAMPLE.read_text())
    read = 0
    for seed in range(100):
        rng, damaged = random.Random(seed), list(words)
        for _ in range(4):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.choices(words, k=rng.randint(0, 2))
        try:
            read += bool(steps(entries("".join(damaged))))
        except InputError:
            continue
    assert 2 < read < 98
