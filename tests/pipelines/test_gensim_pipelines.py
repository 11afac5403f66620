"""Code written for gensim, given our model, and checked against the same vectors in gensim."""

import multiprocessing
import operator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from formats.samples import UNSEEN, sentences, trained
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors
from gensim.models.phrases import Phrases
from gensim.similarities import (
    SoftCosineSimilarity,
    SparseTermSimilarityMatrix,
    WmdSimilarity,
    WordEmbeddingSimilarityIndex,
)

from gensim_subword import FastText, load

DOCUMENTS = [sentence[:12] for sentence in sentences()[:15]]
QUERY = ["police", "governmint", "fire"]


@pytest.fixture
def model():
    return trained(sg=1, epochs=10)


def test_word_movers_distance(model):
    pytest.importorskip("ot")
    ours, theirs = (WmdSimilarity(DOCUMENTS, wv) for wv in (model.wv, model.to_gensim().wv))
    np.testing.assert_allclose(ours[QUERY], theirs[QUERY], rtol=1e-4)
    assert np.argmax(ours[DOCUMENTS[3]]) == 3


def test_soft_cosine(model):
    dictionary = Dictionary([*DOCUMENTS, QUERY])
    dictionary.filter_tokens(good_ids=[i for i, word in dictionary.items() if word in model.wv])
    bags, scores = [dictionary.doc2bow(document) for document in DOCUMENTS], []
    for vectors in model.wv, model.to_gensim().wv:
        index = WordEmbeddingSimilarityIndex(vectors)
        matrix = SparseTermSimilarityMatrix(index, dictionary, nonzero_limit=500)
        scores.append(SoftCosineSimilarity(bags, matrix)[dictionary.doc2bow(QUERY)])
    assert np.count_nonzero(scores[0]) == len(DOCUMENTS)
    np.testing.assert_allclose(*scores, atol=1e-4)


def test_soft_cosine_passes_over_an_empty_word():
    model = trained(bucket=2_000_000)
    dictionary = Dictionary([["police", "fire", "🦘"]])
    matrix = SparseTermSimilarityMatrix(WordEmbeddingSimilarityIndex(model.wv), dictionary).matrix
    assert matrix.toarray()[dictionary.token2id["🦘"]].sum() == 1


def test_an_index_that_holds_the_vectors_can_be_saved(model, tmp_path):
    index = WordEmbeddingSimilarityIndex(model.wv)
    expected = list(index.most_similar("governmint"))
    index.save(str(tmp_path / "index"))
    for each in index, WordEmbeddingSimilarityIndex.load(str(tmp_path / "index")):
        assert list(each.most_similar("governmint")) == expected


def test_phrases_as_the_corpus():
    phrased = Phrases(sentences(), min_count=3, threshold=5).freeze()[sentences()]
    model, expected = (
        FastText(text, vector_size=8, workers=1) for text in (phrased, list(phrased))
    )
    assert "new_south" in model.wv.key_to_index
    assert np.array_equal(model.wv.vectors, expected.wv.vectors)


@pytest.mark.filterwarnings("ignore:Adding single vectors")
@pytest.mark.parametrize("kind", ["default", "sum", "hierarchical", "word2vec"])
def test_an_added_vector_survives_every_way_of_saving(tmp_path, kind):
    model, vector = trained(kind), np.linspace(-1, 1, 12, dtype=np.float32)
    model.wv.add_vector("<policeman>", vector)
    model.save(tmp_path / "model")
    model.save_facebook(tmp_path / "m.bin")
    model.wv.save(str(tmp_path / "m.kv"))
    loaded = load(tmp_path / "model")
    for vectors in (
        loaded.wv,
        load(tmp_path / "m.bin").wv,
        KeyedVectors.load(str(tmp_path / "m.kv")),
        model.to_gensim().wv,
    ):
        np.testing.assert_allclose(vectors["<policeman>"], vector, atol=1e-5)
        assert vectors.most_similar([vector])[0][0] == "<policeman>"
    loaded.train(sentences(), epochs=1)


def test_several_threads_query_at_once(model, tmp_path):
    def ask(vectors, word):
        return vectors.most_similar(word), vectors.get_sentence_vector([word, "the"]).tolist()

    words = (model.wv.index_to_key[:20] + UNSEEN) * 4
    model.save_facebook(tmp_path / "m.bin")
    alone = load(tmp_path / "m.bin").wv
    expected = [ask(alone, word) for word in words]
    for _ in range(5):  # each time, the threads race to work out what the first query needs
        shared = load(tmp_path / "m.bin", "r").wv
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(ask, [shared] * len(words), words)) == expected


@pytest.mark.slow
def test_a_mapped_model_goes_to_another_process(model, tmp_path):
    model.save(tmp_path / "model")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        vectors = pool.submit(operator.attrgetter("wv"), load(tmp_path / "model", "r")).result()
    assert np.array_equal(vectors[QUERY], model.wv[QUERY])
