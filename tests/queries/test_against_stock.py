"""Our quicker queries give what gensim's give on the same weights."""

from concurrent.futures import ThreadPoolExecutor

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import lee_corpus_list
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import Doc2Vec, FastText, TaggedDocument, UnknownWordError, Word2Vec
from gensim_subword.corpus import encoded
from gensim_subword.vectors import neighbours
from gensim_subword.vectors.keyed_vectors import KeyedVectors

SMALL = {"vector_size": 22, "workers": 1, "epochs": 20, "alpha": 0.05}
DOCUMENTS = [TaggedDocument(words, [f"d{n}"]) for n, words in enumerate(lee_corpus_list)]


@pytest.fixture(scope="module", params=["FastText", "Word2Vec", "dv"])
def pair(request):
    if request.param == "dv":
        model = Doc2Vec(DOCUMENTS, **SMALL)
        return model.dv, model.to_gensim().dv
    subwords = request.param == "FastText"
    model = (FastText if subwords else Word2Vec)(
        lee_corpus_list, **SMALL, **{"bucket": 999} if subwords else {}
    )
    return model.wv, model.to_gensim().wv


def assert_same_neighbours(found, expected):
    assert_allclose([c for _, c in found], [c for _, c in expected], atol=2e-6)
    last = expected[-1][1] + 1e-5 if expected else 0  # near ties may fall either way
    assert {word for word, cosine in expected if cosine > last} <= dict(found).keys()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"topn": 1},
        {"topn": 10**6},
        {"topn": 0},
        {"restrict_vocab": 7},
        {"clip_start": 5, "clip_end": 99},
    ],
    ids=str,
)
def test_neighbours(pair, options):
    ours, stock = pair
    a, b, c = ours.index_to_key[3:30:9]
    for query in (a,), ([a, b], [c]), (stock[a],), ([(a, 0.3), stock[b] * 3],), (None, c):
        assert_same_neighbours(
            ours.most_similar(*query, **options), stock.most_similar(*query, **options)
        )
    assert_allclose(ours.most_similar(a, topn=None), stock.most_similar(a, topn=None), atol=2e-6)


@pytest.mark.parametrize("words", [0, 20, 300])
def test_a_batch_is_a_loop_across_any_tiles(pair, monkeypatch, words):
    ours, stock = pair
    monkeypatch.setattr(neighbours, "_NUMBERS_A_BLOCK", 22 * 100)
    queries = [*ours.index_to_key[:words], *np.random.default_rng(0).normal(size=(3, 22))]
    for query, found in zip(queries, ours.most_similar_batch(queries, 4), strict=True):
        assert_same_neighbours(found, stock.most_similar([query], topn=4))
    assert ours.most_similar_batch(np.zeros((words + 1, 22))) == [[]] * (words + 1)
    assert ours.most_similar_batch([]) == []


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_batch_never_gives_a_row_with_no_direction(dtype):
    vectors = KeyedVectors(2)
    vectors.add_vectors(list("abcde"), np.zeros((5, 2)))
    vectors.vectors = np.array([[0, 0], [1, 0], [np.nan, 1], [-3, 4], [0, 0]], dtype)
    found = vectors.most_similar_batch([np.array([np.nan, 0]), *np.tile([2.0, 0], (40, 1))])
    assert found[1:] == [[("b", 1), ("d", pytest.approx(-0.6))]] * 40


@pytest.mark.parametrize("pre", [False, True])
@pytest.mark.parametrize("post", [False, True])
def test_means_and_cosines(pair, pre, post):
    ours, stock = pair
    words = [*ours.index_to_key[5:50:7], "governmnet"]
    for keys, weights in (words, None), ([*words[:2], stock[words[3]] * 2], [1, -2, 0.5]):
        options = keys, weights, pre, post
        assert_allclose(ours.get_mean_vector(*options), stock.get_mean_vector(*options), atol=2e-6)
    halves = words[:3], words[3:]
    assert ours.n_similarity(*halves) == pytest.approx(stock.n_similarity(*halves), abs=1e-6)
    assert ours.similarity(*words[:2]) == pytest.approx(stock.similarity(*words[:2]), abs=1e-6)
    assert_array_equal(ours[words[:-1]], stock[words[:-1]])


def test_an_unknown_word_is_named_and_a_zero_row_is_no_neighbour():
    wv = Word2Vec(lee_corpus_list, vector_size=4, epochs=1).wv
    for call in wv.most_similar, wv.most_similar_batch, lambda word: wv.similarity("the", word):
        with pytest.raises(KeyError, match="wombat"):
            call("wombat")
    wv.vectors[2:] = 0
    wv.fill_norms(force=True)
    assert [word for word, _ in wv.most_similar(0)] == [wv.index_to_key[1]]
    with pytest.raises(UnknownWordError):
        wv.most_similar(5)


@pytest.mark.parametrize("options", [{}, {"composition": "sum"}, {"min_n": 1, "max_n": 9}], ids=str)
@pytest.mark.parametrize("dense", [False, True])
def test_an_unseen_word_has_the_same_bits_alone_in_a_batch_and_on_threads(options, dense):
    wv = FastText(lee_corpus_list, vector_size=22, epochs=1, bucket=50_000, **options).wv
    if dense:
        wv.vectors_ngrams = wv.vectors_ngrams.copy()
    words = ["", "é", "a b", "x" * 197, "x" * 300, "水" * 66, *(f"{w}q" for w in wv.index_to_key)]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(wv.get_vector, words)), wv[words])


@pytest.mark.parametrize("mode", [{}, {"dm": 0}, {"dm_concat": 1}, {"hs": 1}], ids=str)
def test_one_short_text_is_inferred_as_in_a_batch_whatever_was_changed(mode):
    model = Doc2Vec(DOCUMENTS[:40], vector_size=8, epochs=3, workers=1, **mode)
    texts = [lee_corpus_list[50][:30], [], ["wombat", "the", "police"]]
    for change in (
        lambda: None,
        lambda: model.syn1neg.__imul__(2),
        lambda: setattr(model, "syn1neg", model.syn1neg * 0.7),
        lambda: setattr(model, "syn1neg", model.syn1neg.astype(float)),
        lambda: model.syn1neg.__imul__(2),
        lambda: model.train(DOCUMENTS[:40]),
        lambda: setattr(model, "epochs", 5),
        lambda: model.wv.set_vecattr("the", "sample_int", np.uint32(2**32 - 1)),
        lambda: model.wv.sort_by_descending_frequency(),
        lambda: setattr(model, "ns_exponent", 0.1),
    ):
        change()
        assert_array_equal([model.infer_vector(text) for text in texts], model.infer_vectors(texts))


@pytest.mark.parametrize("as_file", [False, True])
def test_max_vocab_size_keeps_few_tokens_and_gives_gensims_words(as_file, tmp_path, monkeypatch):
    (tmp_path / "text").write_text("\n".join(map(" ".join, lee_corpus_list * 3)))
    corpus = (
        {"corpus_file": str(tmp_path / "text")} if as_file else {"sentences": lee_corpus_list * 3}
    )
    settings = {"max_vocab_size": 900, "min_count": 2, "vector_size": 4, "epochs": 1, "workers": 1}
    unbounded = Word2Vec(**corpus, **settings)
    monkeypatch.setattr(encoded, "_SMALLEST_SEGMENT", 0)
    monkeypatch.setattr(encoded, "_TOKENS_A_CHUNK", 1001)
    sizes, backend = [], Word2Vec._backend
    monkeypatch.setattr(
        Word2Vec, "_backend", lambda m, c: sizes.append(len(c.words)) or backend(m, c)
    )
    ours, stock = Word2Vec(**corpus, **settings), gensim.models.Word2Vec(**corpus, **settings)
    assert ours.wv.index_to_key == stock.wv.index_to_key
    assert_array_equal(ours.wv.expandos["count"], stock.wv.expandos["count"])
    assert_array_equal(ours.wv.vectors, unbounded.wv.vectors)
    assert ours.train(lee_corpus_list) == unbounded.train(lee_corpus_list)
    assert max(sizes) <= 901
