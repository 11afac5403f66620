import pytest

pytest.importorskip("distributed")


# Not for the session: while it lives, Dask silences the handler of `caplog` too.
@pytest.fixture(scope="module")
def two_workers():
    from gensim_subword import cluster

    with cluster.local_cluster(2) as client:
        yield client


@pytest.fixture
def client(two_workers):
    two_workers.wait_for_workers(2, timeout=30)
    return two_workers


@pytest.fixture
def die_at(client):
    """Make workers' processes end, as if killed, at the nth call of one of our methods."""

    def arrange(module, owner, method, nth, workers=1):
        def patch():
            import importlib
            import itertools
            import os

            kind = getattr(importlib.import_module(module), owner)
            original, calls = getattr(kind, method), itertools.count(1)

            def dying(*arguments):
                if next(calls) == nth:
                    os._exit(1)
                return original(*arguments)

            setattr(kind, method, dying)

        doomed = sorted(client.nthreads())[-workers:]
        client.run(patch, workers=doomed)
        return set(doomed)

    return arrange
