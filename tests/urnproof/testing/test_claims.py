import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from urnproof import InputError
from urnproof.testing import assert_claim

EXAMPLE = Path(__file__).parents[3] / "examples" / "test_sampler.py"
CLAIMS = """
process = "simon"

[[claim]]
id = "mean"
statement = "E(K) = 1 + (n-1)*u"

[[claim]]
id = "slip"
statement = "E(K) = n*u"

[[claim]]
id = "known"
statement = "E(K) = n*u"
expect = "refuted"

[[claim]]
id = "typo"
statement = "E(K) = n*v"
"""


def test_a_true_claim_passes():
    assert assert_claim("E(K) = 1 + (n-1)*u", "simon", require_proof=True).verdict == "proved"


def test_a_false_claim_shows_its_witness():
    with pytest.raises(AssertionError, match="refuted") as caught:
        assert_claim("E(K) = n", "simon(u=1/3)")
    assert "n = 2" in str(caught.value) and "4/3" in str(caught.value)


def test_a_checked_claim_passes_unless_a_proof_is_required():
    claim = "P(K = 1) > 0", "cluster_removal(u=1/2)"
    assert assert_claim(*claim, up_to=3).verdict == "checked"
    with pytest.raises(AssertionError, match="a proof is required"):
        assert_claim(*claim, up_to=3, require_proof=True)


def test_bad_input_is_no_failed_assertion():
    with pytest.raises(InputError, match="unknown name v"):
        assert_claim("E(K) = n*v", "simon")


@pytest.mark.parametrize("name", [w for w in runpy.run_path(EXAMPLE) if w.startswith("test_")])
def test_the_example_passes(name):
    runpy.run_path(EXAMPLE)[name]()


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-v", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_plugin_makes_a_test_of_each_claim(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    (tmp_path / "broken.claims.toml").write_text("[[claim")
    (tmp_path / "other.toml").write_text("[[claim")
    run = run_pytest(tmp_path, "-p", "urnproof.testing.plugin", "--continue-on-collection-errors")
    for line in ("mean PASSED", "slip FAILED", "known PASSED", "typo FAILED"):
        assert f"claims.toml::{line}" in run.stdout
    assert "2 failed, 2 passed, 1 error" in run.stdout
    assert "n = 1" in run.stdout and "unknown name v" in run.stdout
    assert "Traceback" not in run.stdout


def test_the_plugin_costs_nothing_until_it_finds_a_claim_file():
    script = (
        "import sys, importlib.metadata as m, urnproof.testing.plugin\n"
        "assert not m.distribution('urnproof').entry_points.select(group='pytest11')\n"
        "print(*sorted(w for w in sys.modules if w.startswith(('urnproof', 'flint', 'numpy'))))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded == ["urnproof", "urnproof.testing", "urnproof.testing.plugin"]
