"""Many claims: their order, what they use, their exit code, and the executors that run them."""

import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import pytest

import urnproof
from urnproof.exact.errors import InputError, InternalError
from urnproof.proofs import batch
from urnproof.proofs.batch import check_entries, needed
from urnproof.proofs.entries import Entry, verdict_code, worst

CLAIMS = """
process = "simon"

[[claim]]
statement = "E(K@(n + 1)) = 1 + n*u"
uses = ["mean"]

[[claim]]
id = "mean"
statement = "E(K) = 1 + (n - 1)*u"

[[claim]]
statement = "E(K) = 1 + n*u"

[[claim]]
statement = "E(K) ="

[[claim]]
definition = "two = 2"
"""


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    path = tmp_path_factory.mktemp("batch") / "claims.toml"
    path.write_text(CLAIMS)
    return path, urnproof.check(path)


@pytest.fixture
def given(monkeypatch):
    """Each statement that is checked, in that order, to the statements that it is given."""
    seen, check_claim = {}, batch.check_claim

    def spy(claim, *, using, **options):
        seen[str(claim.statement)] = [str(theorem.claim.statement) for theorem in using]
        return check_claim(claim, using=using, **options)

    monkeypatch.setattr(batch, "check_claim", spy)
    return seen


def verdicts(entries):
    return [result.verdict and result.verdict.verdict for result in check_entries(entries)]


def test_a_claim_is_checked_after_those_it_uses_and_is_given_only_theorems(given):
    entries = [
        Entry("0 = 0", uses=("true", "false", "corrected")),
        Entry("1 = 1", id="true"),
        Entry("1 + 1 = 3", id="false"),
        Entry("2 = 3", id="corrected", correction=Entry("2 = 2")),
    ]
    assert verdicts(entries) == ["proved", "proved", "refuted", "refuted"]
    assert list(given.items())[-1] == ("0 = 0", ["1 = 1", "2 = 2"])
    assert [entry.id for entry in needed(entries[0], [*entries, Entry("3 = 3")])][::-1] == [
        entry.id for entry in entries
    ]


@pytest.mark.parametrize(
    ("lemma", "user"),
    [
        (Entry("abs(x) = x", where="x > 0"), Entry("abs(x) = x", where="x > -1")),
        (Entry("E(K) = n", "simon(u=1)"), Entry("E(K) = n", "simon")),
        (Entry("floor(x) = x", where="integer(x)"), Entry("floor(x) = x", where="real(x)")),
    ],
)
def test_a_theorem_does_not_reach_past_its_own_domain_or_process(lemma, user):
    entries = [replace(lemma, id="lemma"), replace(user, uses=("lemma",))]
    first, second = check_entries(entries, repair=False)
    assert (first.verdict.verdict, second.verdict.verdict) == ("proved", "refuted")


def test_a_circle_is_an_error_for_its_members_alone():
    uses = {"a": ("b",), "b": ("a",), "c": ("c",), "d": ("a",)}
    a, b, c, d = check_entries([Entry("1 = 1", id=id, uses=uses[id]) for id in uses])
    assert str(a.error) == "claim a: claims use each other in a circle: a uses b uses a"
    assert isinstance(b.error, InputError) and "c uses c" in str(c.error)
    assert d.verdict.verdict == "proved"


def test_uses_names_a_claim_of_the_same_file():
    mean = Entry("1 = 1", id="mean", file="a.toml")
    typo, other = (
        Entry("1 = 1", uses=(word,), file=file, line=7)
        for word, file in (("maen", "a.toml"), ("mean", "b.toml"))
    )
    assert [str(result.error) for result in check_entries([mean, typo, other])[1:]] == [
        "a.toml:7: it uses maen, and no claim has that id. Did you mean mean?",
        "b.toml:7: it uses mean, and no claim has that id.",
    ]


def test_exit_codes_are_those_of_the_manual():
    words = ("proved", "checked", "refuted", "undecided")
    assert [verdict_code(word) for word in words] == [0, 0, 1, 3]
    assert [verdict_code(word, require_proof=True) for word in words] == [0, 3, 1, 3]
    met = {(word, expect) for word in words for expect in words if not verdict_code(word, expect)}
    assert met == {*zip(words, words, strict=True), ("proved", "checked")}
    for first, second in combinations((4, 2, 1, 3, 0), 2):
        assert worst([first, second]) == worst([second, first]) == first


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        (Entry("1 = 2", expect="refuted"), 0),
        (Entry("1 = 1", expect="refuted"), 1),
        (Entry("1 = 2", correction=Entry("1 = 1")), 1),
        (Entry("1 = 2", expect="refuted", correction=Entry("1 = 1")), 0),
        (Entry("1 = 2", expect="refuted", correction=Entry("1 = 3")), 1),
        (Entry("1 = 2", expect="refuted", correction=Entry("1 =")), 2),
        (Entry("anything", kind="definition"), 0),
    ],
)
def test_expect_and_a_correction_both_count(entry, code):
    assert check_entries([entry])[0].exit_code() == code


def test_a_bug_on_one_claim_is_its_internal_error(monkeypatch):
    monkeypatch.setattr(batch, "check_claim", lambda claim, **_: 1 / 0)
    [result] = check_entries([Entry("1 = 1", id="a")])
    assert (result.verdict, result.exit_code()) == (None, 4)
    assert str(result.error) == "claim a: ZeroDivisionError: division by zero"


def test_processes_and_threads_give_the_same_report(claims):
    path, alone = claims
    assert [finding.verdict for finding in alone] == ["proved", "proved", "refuted", None, None]
    with ThreadPoolExecutor(2) as threads:
        for report in (urnproof.check(path, jobs=2), urnproof.check(path, executor=threads)):
            assert (report.json(), str(report)) == (alone.json(), str(alone))


def test_a_dask_cluster_gives_the_same_report(claims, tmp_path):
    distributed = pytest.importorskip("distributed")
    path, alone = claims
    local = {"host": "127.0.0.1", "local_directory": str(tmp_path), "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        report = urnproof.check(path, executor=client.get_executor())
    assert (report.json(), str(report)) == (alone.json(), str(alone))


class Fatal(str):
    """A statement that ends the worker which receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_dead_worker_is_an_error_and_never_a_verdict():
    entries = [Entry(Fatal("1 = 1"), id="a"), Entry("2 = 2", id="b", uses=("a",))]
    with ProcessPoolExecutor(1) as pool:
        results = check_entries(entries, executor=pool)
    for result in results:
        assert (result.verdict, type(result.error), result.exit_code()) == (None, InternalError, 4)
        assert "its worker failed" in str(result.error)
