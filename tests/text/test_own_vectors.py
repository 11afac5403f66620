"""The encoder over this package's models, and the rows that it hands to a network."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gensim_subword import FastText, TextEncoder, Word2Vec

TEXTS = ["", "The firefightering crews, the fire", "ξψζ", "banananas in Sydney ξψζ", ""]
SMALL = {"vector_size": 12, "min_count": 2, "epochs": 2, "workers": 1, "tokenizer": "words"}


@pytest.fixture(scope="module", params=["mean", "sum", "word2vec", "gensim"])
def wv(request, news, stock):
    if request.param == "gensim":
        return stock
    if request.param == "word2vec":
        return Word2Vec(news[:40], **SMALL).wv
    return FastText(news[:40], composition=request.param, **SMALL).wv


def mean_of(wv, tokens):
    return np.mean([wv[token] for token in tokens if token in wv], axis=0)


def bag_sums(table, indexes, offsets, weights):
    return np.array(
        [part.sum(0) for part in np.split(table[indexes] * weights[:, None], offsets[1:])]
    )


def test_the_average_is_of_the_vectors_that_the_model_gives(wv):
    tokens = ["the", "firefightering", "ξψζ", "fire"]
    mean = mean_of(wv, tokens)
    (row,) = TextEncoder(wv, "average").transform([tokens])
    assert_allclose(row, mean / np.linalg.norm(mean), atol=1e-6)


def test_a_bag_sums_to_the_mean(wv):
    encoder, tokens = TextEncoder(wv, "average"), ["fire", "the", "fire", "banananas", "ξψζ"]
    (total,) = bag_sums(encoder.embedding_table(), *encoder.embedding_bag([tokens]))
    assert_allclose(total, mean_of(wv, tokens), atol=1e-6)


@pytest.mark.parametrize("method", ["sif", "average", "dominant"])
def test_bags_point_as_the_rows_do(wv, method):
    encoder = TextEncoder(wv, method)
    sums = bag_sums(encoder.embedding_table(), *encoder.embedding_bag(TEXTS))
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    assert_allclose(sums / np.where(lengths, lengths, 1), encoder.transform(TEXTS), atol=1e-5)
    assert [part.tolist() for part in encoder.embedding_bag([""])] == [[], [0], []]


def test_fine_tuning_the_table_leaves_the_model_alone(wv):
    before = wv["banananas" if hasattr(wv, "bucket") else "fire"].copy()
    TextEncoder(wv).embedding_table()[:] = 0
    assert_allclose(wv["banananas" if hasattr(wv, "bucket") else "fire"], before)


def test_the_encoder_follows_further_training(news):
    model = FastText(news[:20], **SMALL)
    encoder = TextEncoder(model.wv)
    before = encoder.transform(TEXTS)
    model.build_vocab(news[20:40], update=True)
    model.train(news[20:40])
    assert_allclose(encoder.transform(TEXTS), TextEncoder(model.wv).transform(TEXTS))
    assert not np.allclose(encoder.transform(TEXTS), before)


@pytest.mark.slow
def test_trigrams_bring_stretched_and_joined_words_home(news):
    model = Word2Vec(news, tokenizer="trigrams", sg=1, vector_size=32, epochs=3, workers=1)
    names = ["cool", "best hotel deal", "prime minister", "bush fire", "cricket", "police"]
    encoder = TextEncoder(model.wv)
    scores = encoder.transform(["Cooool!", "besthoteldeal.com"]) @ encoder.transform(names).T
    assert scores.argmax(axis=1).tolist() == [0, 1]
