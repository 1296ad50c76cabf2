"""--latex, --pdf and --fragment, and what is left when they fail."""

import os

import pytest

import urnproof

TRUE = "n + n = 2*n"
needs_sh = pytest.mark.skipif(os.name != "posix", reason="the engine is a shell script")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def engine(folder, monkeypatch):
    """Put a script in the place of TeX, or with None leave none."""

    def install(script):
        (tools := folder / "bin").mkdir()
        monkeypatch.setenv("PATH", str(tools))
        if script is not None:
            (tools / "pdflatex").write_text(f"#!/bin/sh\n{script}\n")
            (tools / "pdflatex").chmod(0o755)

    return install


def test_the_command_the_keyword_and_the_method_give_one_text(cli, folder):
    run = cli("derive", "E(K)", "-p", "simon", "--latex", "a.tex", "--json")
    found = urnproof.derive("E(K)", "simon", latex=folder / "b.tex")
    assert (run.code, run.json["verdict"]) == (0, "proved")
    assert (folder / "a.tex").read_text() == (folder / "b.tex").read_text() == found.latex()


def test_a_refuted_claim_is_written_and_keeps_its_exit_code(cli, folder):
    assert cli("check", "n < 3", "--no-repair", "--latex", "a.tex", "--fragment").code == 1
    assert "Refuted" in (source := (folder / "a.tex").read_text())
    assert r"\begin{document}" not in source


def test_the_pdf_is_made_and_nothing_is_left_beside_it(cli, folder, faults):
    assert cli("check", TRUE, "--pdf", "a b%.pdf").code == 0
    assert [path.name for path in folder.iterdir()] == ["a b%.pdf"]
    assert (folder / "a b%.pdf").read_bytes().startswith(b"%PDF")


@needs_sh
def test_tex_runs_with_shell_escape_off(engine, folder):
    engine('echo "$@" > main.pdf')
    urnproof.check(TRUE, pdf="a.pdf")
    assert "-no-shell-escape" in (folder / "a.pdf").read_text()


def test_without_tex_the_source_is_kept_under_a_free_name(cli, engine, folder):
    engine(None)
    (folder / "paper.tex").write_text("mine")
    run = cli("check", TRUE, "--pdf", "paper.pdf")
    assert (run.code, "proved" in run.out) == (2, True)
    assert "texlive-latex-base" in run.err
    assert "paper-2.tex" in run.err
    assert (folder / "paper.tex").read_text() == "mine"
    assert r"\begin{document}" in (folder / "paper-2.tex").read_text()


@needs_sh
def test_when_tex_stops_the_old_pdf_stays_and_its_error_is_shown(cli, engine, folder):
    engine("echo '! LaTeX Error: File lmodern.sty not found.' > main.log; exit 1")
    (folder / "a.pdf").write_text("old")
    run = cli("check", TRUE, "--pdf", "a.pdf")
    assert (run.code, (folder / "a.pdf").read_text()) == (2, "old")
    assert "lmodern.sty not found. Install" in run.err


@pytest.mark.parametrize("claims", [["n = "], [TRUE, "n = "]])
def test_bad_input_leaves_the_old_file(cli, folder, claims):
    (folder / "a.tex").write_text("old")
    assert cli("check", *claims, "--latex", "a.tex").code == 2
    assert (folder / "a.tex").read_text() == "old"


def test_a_paper_is_not_overwritten_by_its_own_report(cli, folder):
    (folder / "paper.tex").write_text("mine")
    run = cli("check", "paper.tex", "--latex", "./paper.tex")
    assert (run.code, (folder / "paper.tex").read_text()) == (2, "mine")
    assert "being checked" in run.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--latex missing/a.tex", "there is no folder missing"),
        ("--pdf .", "it is a folder"),
        ("--latex a --pdf a", "a file each"),
        ("--fragment", "--latex"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(cli, options, message):
    run = cli(f"audit {options}")
    assert (run.code, run.out) == (2, "")
    assert message in run.err
