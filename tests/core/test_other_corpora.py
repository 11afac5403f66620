"""Corpora that are unlike prose, beside gensim on the same settings."""

from functools import cache

import gensim.models
import numpy as np
import pytest

import gensim_subword
from gensim_subword.arrays import unit_rows

pytestmark = pytest.mark.slow
KINDS = 20


@cache
def baskets(count, size, pure=0.4):
    """An item's kind is its number modulo `KINDS`. A basket leans to one kind."""
    random = np.random.default_rng(0)
    kinds = np.where(
        random.random((count, size)) < pure,
        random.integers(KINDS, size=(count, 1)),
        random.integers(KINDS, size=(count, size)),
    )
    ranks = random.choice(40, kinds.shape, p=(shares := 1 / np.arange(1, 41)) / shares.sum())
    return (ranks * KINDS + kinds).astype(str).tolist()


def padded(sentences):
    return [each + ["<pad>"] * 30 for each in sentences]


def repeated(sentences):
    random = np.random.default_rng(0)
    return [np.repeat(each, random.geometric(0.1, len(each))).tolist() for each in sentences]


def scores(wv):
    """The share of neighbours that are of an item's kind, and the mean cosine."""
    items = sorted(filter(str.isdigit, wv.index_to_key))
    kinds, rows = np.array(items, int) % KINDS, unit_rows(wv[items])
    cosines = rows @ rows.T
    nearest = np.argsort(-cosines)[:, 1:6]
    return (kinds[nearest] == kinds[:, None]).mean(), cosines.mean()


CASES = {
    "a window over every basket": (lambda: baskets(2000, 10), {"window": 9_999_999}),
    "one long basket": (
        lambda: baskets(3000, 10, 0.6) + baskets(1, 300),
        {"window": 300, "workers": 8},
    ),
    "long baskets": (lambda: baskets(150, 150), {"window": 150, "epochs": 2}),
    "long baskets in CBOW": (lambda: baskets(1500, 80, 0.2), {"window": 999, "sg": 0, "sample": 0}),
    "padding": (lambda: padded(baskets(6000, 10, 0.6)), {"sample": 0, "epochs": 3}),
    "repeats": (lambda: repeated(baskets(1500, 10, 0.6)), {"hs": 1, "negative": 0, "epochs": 2}),
    "long steps in a wide window": (
        lambda: baskets(4000, 12, 0.6),
        {"alpha": 0.15, "window": 20, "sample": 0, "epochs": 2, "vector_size": 100},
    ),
    "a high alpha": (lambda: baskets(8000, 10, 0.6), {"alpha": 0.25, "vector_size": 100}),
}


@pytest.mark.parametrize("case", CASES)
def test_baskets_give_what_they_give_in_gensim(case):
    corpus, settings = CASES[case]
    settings = {"sg": 1, "vector_size": 32, "workers": 1} | settings
    ours = scores(gensim_subword.Word2Vec(corpus(), **settings).wv)
    theirs = scores(gensim.models.Word2Vec(corpus(), **settings | {"workers": 1}).wv)
    assert theirs[0] > 3 / KINDS
    assert ours[0] > theirs[0] - 0.03
    assert ours[1] < theirs[1] + 0.05


@pytest.mark.parametrize("reproducible", [False, True])
def test_overlapping_k_mers_do_not_diverge(reproducible):
    """A window's words share most of their rows, so a minibatch is much the same vector."""
    random = np.random.default_rng(0)
    reads = ["".join(read) for read in random.choice(list("ACGT"), (30, 300))] * 10
    k_mers = [[read[at : at + 8] for at in range(len(read) - 7)] for read in reads]
    settings = {"sg": 1, "vector_size": 32, "epochs": 2, "workers": 1, "bucket": 50_000}
    ours = gensim_subword.FastText(k_mers, reproducible=reproducible, **settings)
    theirs = gensim.models.FastText(k_mers, **settings)
    lengths = [np.linalg.norm(model.wv.vectors, axis=1).mean() for model in (ours, theirs)]
    assert lengths[0] == pytest.approx(lengths[1], rel=0.1)
