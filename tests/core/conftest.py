import pytest
from gensim.test.utils import datapath


@pytest.fixture(scope="session")
def lee_file():
    return datapath("lee_background.cor")


@pytest.fixture(scope="session")
def lee(lee_file):
    with open(lee_file) as lines:  # noqa: PTH123
        return [line.split() for line in lines]


@pytest.fixture(
    params=[{"sg": 1}, {"sg": 0}, {"sg": 1, "hs": 1, "negative": 0}, {"hs": 1, "negative": 0}],
    ids=["skip-gram", "cbow", "skip-gram-hs", "cbow-hs"],
)
def mode(request):
    return request.param


@pytest.fixture(autouse=True)
def every_worker_starts(monkeypatch):
    """However few cores this machine has."""
    monkeypatch.setattr("gensim_subword.training.backend.usable_cores", lambda: 1024)
