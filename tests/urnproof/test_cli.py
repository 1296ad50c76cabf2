"""The frame of the command line: help, errors, exit codes, signals and start-up."""

import contextlib
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import urnproof
from urnproof import terminal
from urnproof.commands import COMMANDS
from urnproof.commands import eval as eval_command
from urnproof.enumerate import nullspace
from urnproof.exact.progress import report

PROGRAM = [sys.executable, "-m", "urnproof"]
posix = pytest.mark.skipif(os.name != "posix", reason="signals and terminals")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_has_help_and_is_a_public_function(cli, command):
    assert f"  {command} " in cli("--help").out
    run = cli(command, "--help")
    assert (run.code, "--json" in run.out) == (0, True)
    assert callable(getattr(urnproof, "evaluate" if command == "eval" else command))


def test_every_export_loads_and_is_typed():
    source = Path(urnproof.__file__).read_text("utf-8")
    for name in urnproof.__all__:
        assert f"from {getattr(urnproof, name).__module__} import {name} as {name}\n" in source


def test_the_version_is_printed(cli):
    assert cli("--version").out == f"urnproof {urnproof.__version__}\n"


def test_help_is_also_a_word(cli):
    assert (cli("help"), cli("help law")) == (cli("--help"), cli("law --help"))


def test_a_repeated_condition_adds_to_the_first(cli):
    found = cli("check 'x < n' --where 'x < 2' --where 'n >= 2' --where 'x < 1/2'")
    assert "n >= 2, x < 1/2;" in found.out
    assert cli("eval i+j --at i=1 --at j=2 --json").json["value"] == "3"
    given = cli("law shape -p hoppe -n 5 --given K=2 --given 'Z(1)=1 or K=1' --json")
    assert given.json["law"] == [{"value": [4, 1], "probability": "1"}]


def test_a_count_may_be_written_as_it_is_printed(cli):
    assert cli("eval n -n 100,000 --json").json["value"] == "100000"
    assert cli("eval n -n 1,5").code == 2


def test_a_very_long_exact_value_is_left_to_json(cli):
    exact = cli("eval 10^3000/3 --json").json["value"]
    assert exact == f"1{'0' * 3000}/3"
    assert f"{len(exact):,} characters, which --json gives" in cli("eval 10^3000/3").out


def test_the_one_chain_need_not_be_named(cli):
    assert cli("chain -n 2") == cli("chain -n 2 -p cluster_removal")


@pytest.mark.parametrize(("mean", "what"), [("E(K)", "K"), ("P(K = 2)", "K = 2")])
def test_simulating_a_mean_estimates_it(cli, mean, what):
    options = ["-p", "hoppe(1)", "-n", 3, "--runs", 50, "--seed", 1]
    run = cli("simulate", mean, *options)
    assert run == cli("simulate", what, *options)
    assert f"  {mean}  " in run.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "usage"),
        ("chek x", "Did you mean check"),
        ("law K -p hoppe", "required: -n"),
        ("law K -p hoppe -n 3 --gven K=1", "Did you mean --given"),
        ("eval 1 + 2", "in quotes"),
        ("eval '1 + * 2'", "column 5"),
        ("eval '-1 + * 2'", "column 6"),
        ("law K -p hoppe -n 2.5", "whole number"),
        ("law K -p hoppe -n -3", "whole number"),
        ("law K -p hoppe -n ten", "in n, "),
        ("law K -p hoppe -n 10^30", "at most"),
        ("check missing.toml", "missing.toml"),
        ("check notes.txt", "claim file"),
        ("audit scalar", "scalas"),
        ("check E(K) = n -p simon", "put each claim in quotes"),
        ("check ./", "is a folder"),
        ("check 1=1 -n 5", '--where "n = 5"'),
        ("law K -p hoppe -n 3 --where 'theta > 1'", "Here that is --at"),
        ("law K -p hoppe -n 3 --latex k.tex", "an option of check, derive, audit"),
        ("law K -p hoppe -n 3 --theta 2", "inside the process"),
        ("law K -p hoppe theta=2 -n 3", "inside the process"),
        ("law K -p zipf(g=2) -n 3", "here n = 3"),
        ("--json eval 1", "after the command"),
        ("derive K -p hoppe", "derive E(K)"),
        ("simulate Var(K) -p hoppe(1) -n 3", "not random"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, line, cause):
    run = cli(line)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("eval -2^2", "-4"),
        ("eval -n^2 -n 3", "-9"),
        ("eval -n3 -n^2", "-9"),
        ("eval --at x=2 -x", "-2"),
        ("eval -E(K) -p hoppe(1) -n 2", "-3/2"),
        ("eval -prod(j,j,1,3)", "-6"),
    ],
)
def test_a_formula_may_start_with_a_minus_sign(cli, line, value):
    assert cli(line + " --json").json["value"] == value


@pytest.mark.parametrize(
    ("error", "code"),
    [(KeyError("x"), 4), (urnproof.InternalError("x"), 4), (MemoryError(), 2)],
)
def test_a_failure_is_a_message_and_not_a_traceback(cli, monkeypatch, error, code):
    def fail(*args, **options):
        raise error

    monkeypatch.delenv("URNPROOF_TRACEBACK", raising=False)
    monkeypatch.setattr(eval_command, "evaluate", fail)
    run = cli("eval 1")
    assert (run.code, run.err.startswith("urnproof: ")) == (code, True)


def test_small_work_imports_nothing_heavy():
    script = """
import sys
from urnproof.cli import main
def loaded(): return {"flint", "matplotlib", "networkx", "sympy"} & set(sys.modules)
main(["--help"])
assert not loaded(), loaded()
assert main(["law", "shape", "-p", "hoppe", "-n", "4"]) == 0
assert main(["eval", "E(K)", "-p", "hoppe(theta=1)", "-n", "4"]) == 0
assert loaded() == {"flint"}, loaded()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@posix
def test_a_closed_pipe_and_an_ascii_console_are_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*PROGRAM, "law", "K", "-p", "hoppe", "-n", "3"],
        stdout=writer,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
def test_long_work_shows_progress_on_a_terminal_and_stops_on_ctrl_c():
    script = """
import signal, sys, urnproof.cli, urnproof.terminal
signal.signal(signal.SIGINT, signal.default_int_handler)
urnproof.terminal.PATIENCE = 0
sys.exit(urnproof.cli.main(["eval", "sum(1/j^2, j, 1, 900000)"]))
"""
    screen, stderr = os.openpty()
    with subprocess.Popen([sys.executable, "-c", script], stderr=stderr) as child:
        shown = os.read(screen, 1000)
        child.send_signal(signal.SIGINT)
    os.write(stderr, b".")
    while not shown.endswith(b"."):
        shown += os.read(screen, 10_000)
    os.close(screen)
    os.close(stderr)
    assert child.returncode == 130
    assert b"of 900,000" in shown
    assert b"Traceback" not in shown


@pytest.fixture
def screen(monkeypatch):
    """Standard error as a terminal, with Python's own handling of Ctrl-C."""

    class Screen(io.StringIO):
        def isatty(self):
            return True

        def fileno(self):
            return 2

    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield Screen()
    signal.signal(signal.SIGINT, before)


def test_the_count_of_claims_stays_in_view_and_workers_draw_nothing(screen, monkeypatch):
    monkeypatch.setattr(terminal, "PATIENCE", 0)
    monkeypatch.setattr(terminal, "REFRESH", 0)
    with contextlib.redirect_stderr(screen), terminal.progress_line():
        report("claims", 1, 4)
        report("moves", 5, 10)
        with monkeypatch.context() as forked:
            forked.setattr(os, "getpid", lambda: 0)
            report("paths", 1, 2)
    assert "claims: 1 of 4 (25%); moves: 5 of 10 (50%)" in screen.getvalue()
    assert "paths" not in screen.getvalue()


def test_ctrl_c_does_not_wait_for_a_long_linear_solve(screen, monkeypatch):
    handlers, matrix = [], nullspace.fmpz_mat

    class Watched(matrix):
        def transpose(self):
            handlers.append(signal.getsignal(signal.SIGINT))
            return matrix.transpose(self)

    monkeypatch.setattr(nullspace, "_MANY", 1)
    monkeypatch.setattr(nullspace, "fmpz_mat", Watched)
    with contextlib.redirect_stderr(screen), terminal.progress_line():
        urnproof.law("K", "cluster_removal(u=2/7)", 4)
        handlers.append(signal.getsignal(signal.SIGINT))
    assert handlers == [signal.SIG_DFL, signal.default_int_handler]
    assert "solving 3 equations" in screen.getvalue()


def test_no_progress_is_written_to_a_file(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "PATIENCE", 0)
    with terminal.progress_line():
        report("work", 1, 2)
    assert capsys.readouterr().err == ""


@posix
def test_huge_requests_are_answered_or_refused_within_two_gigabytes():
    script = """
import contextlib, io, os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from urnproof.cli import main
for words, code in [
    (["eval", "9^9^9^9"], 2),
    (["eval", "factorial(10^12)"], 0),
    (["eval", "sum(j^j, j, 1, 10^15)"], 2),
    (["eval", "(" * 10000 + "1" + ")" * 10000], 2),
    (["eval", "(theta + 1)^(10^9)", "-p", "hoppe"], 2),
    (["law", "K", "-p", "hoppe(theta=1)", "-n", "10^9"], 2),
    (["law", "shape", "-p", "simon", "-n", "10^9"], 2),
    (["law", "sequence", "-p", "polya(W=2)", "-n", "10^9"], 2),
    (["law", "partition", "-p", "hoppe", "-n", "10^9", "--method", "exhaustive"], 2),
]:
    with contextlib.redirect_stderr(io.StringIO()) as message:
        assert main(words) == code, (words, message.getvalue())
    assert "out of memory" not in message.getvalue(), words
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
