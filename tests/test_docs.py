"""Every example in the manual and in the docstrings runs, and prints what it shows."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

import urnproof

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """What the repository's root looks like, in a place where an example may write files."""
    for folder in ("examples", "proofs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_commands_print_what_the_page_shows(page, cli, checkout):
    run = None
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
            line, _, shown = example.partition("\n")
            if line == "echo $?":
                printed = f"{run.code}\n"
            else:
                program, *words = shlex.split(line.removeprefix("uv run "))
                assert program == "urnproof", "a console block is run; use ```sh for this"
                assert words[0] != "audit", "an audit is too long to run here; use ```sh or ```text"
                run = cli(shlex.join(words))
                printed = run.out + run.err
            matches = doctest.OutputChecker().check_output(shown, printed, FLAGS)
            assert matches, f"$ {line}\n{printed}\nbut the page shows\n{shown}"


@pages_with("pycon")
def test_python_sessions_print_what_the_page_shows(page, checkout):
    session = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert result.attempted and not result.failed


def test_docstring_examples_hold_in_the_installed_package(checkout):
    # The three mapped folders are named, since a walk finds them only through the links.
    roots = ["urnproof", "urnproof.exact", "urnproof.enumerate", "urnproof.proofs"]
    names = set(roots)
    for root in roots:
        path = importlib.import_module(root).__path__
        names |= {module.name for module in pkgutil.walk_packages(path, f"{root}.")}
    modules = map(importlib.import_module, sorted(names))
    results = [doctest.testmod(module, optionflags=FLAGS) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_links_lead_to_files_and_the_readme_lists_every_page():
    linked = set()
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
            if page == PAGES[0]:
                linked.add(ROOT / target)
    assert set(PAGES[1:]) <= linked


def test_the_python_page_names_every_export():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in urnproof.__all__ if not re.search(rf"\b{name}\b", page)] == []
