import contextlib
import io
import json
import shlex
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

import urnproof
from urnproof.cli import main

# Seeded, with no deadline: a test gives the same result on every run and on a busy machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--mutants", type=int, default=15, help="how many false claims to try")


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process: cli('law K -p hoppe -n 3'), or cli('law', 'K', ...)."""

    def run(*words):
        words = shlex.split(words[0]) if len(words) == 1 else [str(word) for word in words]
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main(words)
        return Run(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def audit_report():
    """The whole audit, computed once. Its users share the xdist group "audit"."""
    return urnproof.audit()
