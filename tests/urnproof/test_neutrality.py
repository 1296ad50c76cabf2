from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import urnproof
from urnproof.counts import read_table

TWO = {"x": [5, 3, 1], "y": [2, 0, 7]}
ONE = {"": [5, 3, 1]}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "counts.csv").write_bytes(text.encode())
        return path

    return save


def test_json_has_the_fraction_and_floats_around_it(cli):
    [sample] = cli("neutrality 2 0 6 5 3 2 2 2 1 --json").json["samples"]
    test = sample["slatkin"]
    assert (sample["n"], sample["k"], test["p"]) == (23, 8, "952116347/17215656833")
    assert test["low"] < Fraction(test["p"]) < test["high"]


def test_bounds_have_no_fraction_and_name_their_method(cli):
    command = "neutrality 190 140 120 110 90 9 8 4 3 1"
    assert cli(f"{command} --json").json["samples"][0]["watterson"]["p"] is None
    assert "Slatkin's test, certified bounds" in cli(command).out
    assert (
        "500 replicates, seed 7"
        in cli(f"{command} --method estimate --replicates 500 --seed 7").out
    )


@pytest.mark.parametrize(("counts", "theta"), [("7", 0), ("1", 0), ("1 1 1", "oo")])
def test_one_type_or_all_singletons_get_a_plain_answer(cli, counts, theta):
    assert "nothing to test" in cli(f"neutrality {counts} --theta 2").out
    [sample] = cli(f"neutrality {counts} --theta 2 --json").json["samples"]
    assert (sample["theta"], sample["slatkin"]["p"], sample["watterson"]["low"]) == (theta, "1", 1)


@pytest.mark.parametrize(
    "counts",
    [(1, 3, 5), np.array([5.0, 3.0, 1.0]), Counter("aaaaabbbc"), "5, 3, 1", {"p": [5, 3, 1]}],
)
def test_counts_come_in_any_usual_container(counts):
    assert [sample.counts for sample in urnproof.neutrality(counts)] == [(5, 3, 1)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("3 -2 1", "entry 2: the count -2 is negative"),
        ("3 2.5", "entry 2: the count 2.5 is not a whole number"),
        ("3 x", "not a number"),
        ("0 0", "no count is above 0"),
        ("3 2 --theta 0", "theta must be"),
        ("1e30 4", "n up to"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_counts_are_named(cli, words, message):
    run = cli(f"neutrality {words}")
    assert (run.code, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        ("5\n3\n1\n", ONE),
        ("count\n5\n3\n1\n", ONE),
        ("5,3,1\n", ONE),
        ("a,b,c\n5,3,1\n", ONE),
        ("a,5\nb,3\nc,1", ONE),
        ("101\t5\n103\t3\n105\t1\n", ONE),
        ("a 5\nb 3\nc 1\n", ONE),
        ("\ufeffMy survey;\r\n;\r\nAllele;Count\r\na;5,0\r\nb;3\r\nc;1\r\nTotal;9\r\n", ONE),
        ("count,allele,frequency\n5,a,0.56\n3,b,0.33\n1,c,0.11\n", ONE),
        ('type,count\na,"1,200"\n', {"": [1200]}),
        ("x,a,5\nx,b,3\nx,c,1\ny,a,2\ny,b,0\ny,c,7\n", TWO),
        ("Locus,Allele,N\nx,1,5\ny,1,2\nx,2,3\ny,2,0\nx,3,1\ny,3,7\nTotal,,18\n", TWO),
        ("population,101,103,105,Total\nx,5,3,1,9\ny,2,0,7,9\nTotal,7,3,8,18\n", TWO),
        ("site,type,count\n\u00e9,a,5\ne\u0301,b,3\n", {"\u00e9": [5, 3]}),
        ("x,y,haplotype\n5,2,a\n3,0,b\n1,7,c\n", TWO),
        ("haplotype,x,y\na,5,2\nb,3,0\nc,1,7\nTotal,9,9\n", TWO),
    ],
)
def test_tables_are_read_as_people_save_them(saved, text, samples):
    assert read_table(saved(text)) == samples


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type,count\na,5\nb,\n", "row 3: the count is missing"),
        ("type,count\na,\nb,5\n", "row 2: the count is missing"),
        ("kind,seen\na,\nb,5\n", "row 2: the count is missing"),
        ("a,\nb,5\nc,1\n", "row 1: the count is missing"),
        ("a,NA\nb,5\nc,1\n", "row 1: the count is missing"),
        ("type,count\na,-5\n", "row 2: the count -5 is negative"),
        ("type;count\na;2,5\n", "row 2: the count 2,5 is not a whole"),
        ("type;count\na;1.200\n", "decimal or thousands"),
        ("type,count\na,1,200\nb,4\n", "row 2 has more cells"),
        ("type,count\na,5\na,3\n", "row 3: the type a is also on row 2"),
        ("type,count\na,5\nTotal,6\n", "the counts add to 5"),
        ("locus,type,count\nx,a,5\n,b,3\n", "row 3: the locus is missing"),
        ("region,type,count\nx,a,5\nx,b,3\ny,c,1\n", "--by"),
        (",x,y\na,5,2\nb,3,0\n", "--layout"),
        ("a,#DIV/0!\nb,5\nc,1\n", "row 1: the count '#DIV/0!' is not a number"),
        ("site,type,count\nx,a,5\nX,b,3\n", "row 3: 'X' and 'x' look like one sample"),
        ("site,type,count\nx,a,5\n\x1b[1mx,b,3\n", "row 3: .* has a control character"),
        ("haplotype,x,y\na,5,\nb,3,\n", "row 2, column y: the count is missing"),
        ("type,count\n", "no counts"),
        ("", "no counts"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(urnproof.InputError, match=message):
        read_table(saved(text))


def test_options_settle_a_doubtful_table(saved):
    assert read_table(saved(",x,y\na,5,2\nb,3,0\nc,1,7\n"), "columns") == TWO
    assert read_table(saved("x,5,3,1\ny,2,0,7\n"), "rows") == TWO
    path = saved("region,type,count\nx,a,5\nx,b,3\ny,c,1\n")
    assert [s.counts for s in urnproof.neutrality(path, by="Region")] == [(5, 3), (1,)]
    assert [s.counts for s in urnproof.neutrality(path, by="")] == [(5, 3, 1)]


def test_the_plot_has_a_panel_for_each_sample(tmp_path):
    urnproof.neutrality({**TWO, "$z^$": [4]}, plot=tmp_path / "spectrum.svg")
    assert (tmp_path / "spectrum.svg").read_text().count("mean given K") == 3
