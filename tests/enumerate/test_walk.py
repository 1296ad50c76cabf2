import multiprocessing
import os
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from urnproof.enumerate.queries import law
from urnproof.exact.claims import read_process
from urnproof.exact.errors import InternalError, LimitError
from urnproof.exact.parse import parse
from urnproof.exact.ratio import variables


def walk(what, text, n, executor=None):
    process = read_process(text)
    point = {"n": n, **variables(process.parameters)}
    return law(process, parse(what), point, method="exhaustive", executor=executor)


@pytest.mark.parametrize(("what", "n"), [("shape", 1), ("shape", 5), ("X(2) + K", 4)])
def test_an_executor_changes_nothing(what, n):
    with ThreadPoolExecutor(2) as pool:
        shared = walk(what, "rule(m^2, 1/2)", n, pool)
    assert list(shared.items()) == list(walk(what, "rule(m^2, 1/2)", n).items())


def test_a_dask_cluster_gives_the_same_symbolic_law():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, processes=False, **local, **quiet) as cluster,
        distributed.Client(cluster) as client,
    ):
        shared = walk("shape", "pitman_yor", 4, client.get_executor())
    assert shared == walk("shape", "pitman_yor", 4)


def test_a_dead_worker_is_an_error():
    context = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(1, context, initializer=os._exit, initargs=(1,)) as pool,
        pytest.raises(InternalError, match="worker died"),
    ):
        walk("shape", "hoppe(1)", 6, pool)


def test_a_lost_share_is_an_error_and_not_a_smaller_sum():
    class Lossy(ThreadPoolExecutor):
        def submit(self, task, *args):
            return super().submit(dict) if args[-1] == 3 else super().submit(task, *args)

    with Lossy(1) as pool, pytest.raises(InternalError, match="add up to 1"):
        walk("shape", "hoppe(1)", 6, pool)


def test_memory_does_not_grow_with_the_number_of_paths():
    def peak(n):
        tracemalloc.start()
        try:
            walk("sizes", "polya(a=[1, 2], delta=1)", n)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)  # fills the caches
    assert peak(18) < 2**18  # under a byte a path


def test_too_many_paths_are_refused_with_their_number():
    with pytest.raises(LimitError, match="partition has 51,724,158,235,372 outcomes"):
        walk("K", "hoppe(1)", 20)
