import gc

import pytest


@pytest.fixture(autouse=True, scope="module")
def small_heap():
    """assert_sampler looks through the heap for generators. Spare it what other tests left."""
    gc.freeze()
    yield
    gc.unfreeze()
