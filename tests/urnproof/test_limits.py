"""Huge or damaged input gets an answer or a refusal, and never an internal error."""

import random
import re
from importlib import import_module
from pathlib import Path

import pytest

import urnproof
from urnproof.counts import LAYOUTS, read_table

HUGE = {
    "tower": "9^9^9^9",
    "factorial": "factorial(10^12)",
    "sum": "sum(1/2^j, j, 1, 10^15)",
    "brackets": "(" * 10_000 + "1" + ")" * 10_000,
}
REASON = "2,516,582 digits|1,000,000 terms|100 deep"


@pytest.mark.parametrize("formula", HUGE.values(), ids=HUGE)
def test_a_huge_formula_is_answered_or_refused_by_every_command(cli, formula):
    run = cli("law", f"K + {formula}", "-p", "hoppe", "-n", 3)
    assert run.code == 2
    assert re.search(REASON, run.err)
    run = cli("eval", formula)
    assert re.search(rf"{REASON}|1\.40366116037376e\+11565705518103", run.out + run.err)
    for words in (["check", f"E(K) = {formula}"], ["derive", f"E(K) + {formula}"]):
        assert cli(*words, "-p", "hoppe").code in (0, 1, 2, 3)


@pytest.mark.parametrize(
    "command",
    [
        "law K -p hoppe",
        "law shape -p hoppe(1) --method exhaustive",
        "law sizes -p polya(W=3,a=1,delta=1)",
        "eval E(largest) -p simon(1/2)",
        "simulate K -p hoppe(1)",
        "chain -p cluster_removal(1/2)",
    ],
)
def test_a_billion_draws_are_refused_with_the_limit(cli, command):
    run = cli(f"{command} -n 10^9")
    assert run.code == 2
    assert re.search(r"100,000(,000)? draws", run.err)


def test_a_law_that_would_exhaust_flints_memory_is_refused():
    with pytest.raises(urnproof.LimitError, match="too long"):
        urnproof.law("K", "hoppe(theta=3/2)", 20_000)


def test_the_page_on_limits_gives_each_constant_its_value():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    rows = re.findall(r"\| ([\d,^]+)[^|]*\| `([\w/]+)\.py`: `(\w+)` \|", page)
    assert len(rows) == page.count(".py`: ") > 30
    for figure, module, constant in rows:
        dotted = module.removeprefix("urnproof/").replace("/", ".")
        value = getattr(import_module(f"urnproof.{dotted}"), constant)
        assert urnproof.evaluate(figure.replace(",", "")).value == value, constant


ATOMS = ["K", "Z(1)", "Z(0)", "N(2)", "X(1)", "largest", "balls(1)", "n", "0", "2", "1/2", "-1"]
ATOMS += ["K@(n-1)", "Z(K)", "sqrt(2)", "oo", "shape", "[1,1]", "theta"]
FORMS = ["({})+({})", "({})*({})", "({})/({})", "({})^({})", "rf({},{})", "min({},{})", "N({})+{}"]
FORMS += ["if({}>1,{},1)", "sum(j*({}),j,1,{})", "log({})-({})", "(K@({}))+{}", "E({}|{}>0)"]
PROCESSES = ["hoppe", "simon(1/2)", "rule(m^2,3-k)", "polya(a=[2,1],delta=-1)", "zipf(1/2,g)"]
PROCESSES += ["cluster_removal(1/2)", "urn([1,0],[[0,1],[1,0]])", "polya(W=9,a=1,delta=2)"]


def statistic(rng, depth=2):
    if not depth or rng.random() < 0.4:
        return rng.choice(ATOMS)
    return rng.choice(FORMS).format(statistic(rng, depth - 1), statistic(rng, depth - 1))


def query(rng):
    what = statistic(rng)
    words = rng.choice(
        [
            ["law", what],
            ["law", what, "--given", f"{statistic(rng, 1)} <= 2"],
            ["law", what, "--method", "exhaustive", "--json"],
            ["eval", f"{rng.choice(['E', 'Var'])}({what})"],
            ["simulate", what, "--runs", 3, "--seed", 1],
        ]
    )
    return [*words, "-p", rng.choice(PROCESSES), "-n", rng.randint(1, 4)]


def test_a_random_query_is_answered_or_refused(cli):
    codes = []
    for seed in range(300):
        words = query(random.Random(seed))
        codes.append((run := cli(*words)).code)
        assert run.code in (0, 2, 3), (words, run.err)
    assert min(codes.count(0), codes.count(2)) > 50


def test_a_simulated_formula_with_an_impossible_condition_is_refused():
    with pytest.raises(urnproof.InputError, match="has probability 0"):
        urnproof.simulate("K + E(K | K > n)", "hoppe(theta=1)", 2, runs=2)


def test_a_damaged_table_of_counts_is_read_or_refused(tmp_path):
    source = (Path(__file__).parents[2] / "examples" / "alleles.csv").read_bytes()[:90]
    noise = [*(bytes([x]) for x in b',;\t\n\r"| -.0e\x00\xff'), b"Total", b"count", b"1e999", b""]
    path, read = tmp_path / "counts.csv", 0
    for seed in range(400):
        rng = random.Random(seed)
        words = re.findall(rb"\w+|\W", source.rpartition(b"\n")[0])
        for _ in range(rng.randint(1, 4)):
            words[rng.randrange(len(words))] = rng.choice(noise)
        path.write_bytes(b"".join(words))
        try:
            samples = read_table(path, rng.choice([None, None, *LAYOUTS]))
        except urnproof.InputError:
            continue
        assert all(type(x) is int and x >= 0 for counts in samples.values() for x in counts)
        read += 1
    assert read > 20
