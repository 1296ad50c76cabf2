import os
from fractions import Fraction

import pytest

from urnproof import InputError
from urnproof.inputs import read_count, read_values, workers
from urnproof.output import exact_text, print_json, replacing, table, write_file


def test_json_has_exact_values_of_any_length(capsys):
    print_json({"p": Fraction(1, 10**5000), "n": 3})
    assert capsys.readouterr().out == '{"p": "1/1' + "0" * 5000 + '", "n": 3}\n'


def test_outcomes_print_as_the_language_writes_them():
    assert exact_text(((1, 3), (2,))) == "[[1, 3], [2]]"


def test_one_long_cell_does_not_widen_its_column():
    lines = table([("a", "1"), ("b" * 99, "2"), ("ccc", "3")]).splitlines()
    assert (lines[0], lines[2]) == ("a    1", "ccc  3")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.tex"
    write_file(target, "θ")
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert (target.read_text("utf-8"), os.listdir(tmp_path)) == ("θ", ["out.tex"])


def test_writing_keeps_a_link_and_the_mode(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_file(link, b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
    assert link.is_symlink()


@pytest.mark.parametrize("place", ["missing/out.tex", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, place):
    with pytest.raises(InputError, match=f"cannot write {tmp_path}"):
        write_file(tmp_path / place, "x")


@pytest.mark.parametrize("bad", [True, 2.5, float("nan"), None, "oo", "1/0", "sqrt(2)", "K", "[1]"])
def test_a_count_is_a_whole_number(bad):
    with pytest.raises(InputError):
        read_count(bad, "n")


@pytest.mark.parametrize("bad", ["i", "i < 2", "2 = i", "i=1, i=2", "u=sqrt(2)", "u=x", {"K": 1}])
def test_values_are_rational_and_given_once(bad):
    with pytest.raises(InputError, match="at"):
        read_values(bad)


def test_one_job_needs_no_pool_and_two_run_elsewhere():
    with workers(1) as none, workers("2") as pool:
        assert none is None
        assert pool.submit(os.getpid).result() != os.getpid()
