"""Every method of `wv` refuses or skips a word that reaches no trained row."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_subword import UnknownWordError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::DeprecationWarning")

REFUSALS = {
    "closer_than": [lambda f, e: f(e, "play"), lambda f, e: f("play", e)],
    "distance": [lambda f, e: f(e, "play"), lambda f, e: f("play", e)],
    "distances": [lambda f, e: f(e), lambda f, e: f("play", ["say", e])],
    "get_mean_vector": [lambda f, e: f(["play", e], ignore_missing=False)],
    "get_vector": [lambda f, e: f(e, norm=True)],
    "most_similar": [lambda f, e: f(e), lambda f, e: f([(e, 2)]), lambda f, e: f("play", [e])],
    "most_similar_cosmul": [lambda f, e: f(e), lambda f, e: f(["play"], [e])],
    "most_similar_to_given": [lambda f, e: f(e, ["play"]), lambda f, e: f("play", [e])],
    "rank": [lambda f, e: f(e, "play"), lambda f, e: f("play", e)],
    "relative_cosine_similarity": [lambda f, e: f(e, "play"), lambda f, e: f("play", e)],
    "similar_by_key": [lambda f, e: f(e)],
    "similar_by_word": [lambda f, e: f(e)],
    "similarity": [lambda f, e: f(e, "play"), lambda f, e: f("play", e), lambda f, e: f(e, e)],
    "word_vec": [lambda f, e: f(e, norm=True)],
    "words_closer_than": [lambda f, e: f(e, "play"), lambda f, e: f("play", e)],
}
ZERO_REFUSALS = {
    "cosine_similarities": [lambda f, z: f(z, z[None] + 1), lambda f, z: f(z + 1, z[None])],
    "distances": [lambda f, z: f(z)],
    "most_similar": [lambda f, z: f([z])],
    "most_similar_cosmul": [lambda f, z: f(z), lambda f, z: f(["play"], [z])],
    "similar_by_vector": [lambda f, z: f(z)],
}
SKIPS = {
    "doesnt_match": lambda f, words: f(words),
    "get_mean_vector": lambda f, words: f(words, post_normalize=True).tolist(),
    "get_sentence_vector": lambda f, words: f(words).tolist(),
    "most_similar_to_given": lambda f, words: f("stock", words),
    "n_similarity": lambda f, words: f(words, ["cash"]),
    "rank_by_centrality": lambda f, words: f(words),
    "vectors_for_all": lambda f, words: f(words).index_to_key,
    "wmdistance": lambda f, words: f(words, ["cash"]),
}
# These take no word, or only known ones.
NOT_CONCERNED = """add_lifecycle_event add_vector add_vectors adjust_vectors allocate_vecattrs
    evaluate_word_analogies evaluate_word_pairs fill_norms get_index get_normed_vectors get_vecattr
    has_index_for init_post_load init_sims intersect_word2vec_format load load_word2vec_format
    log_accuracy log_evaluate_word_pairs recalc_char_ngram_buckets resize_vectors save
    save_word2vec_format set_vecattr similarity_unseen_docs sort_by_descending_frequency
    unit_normalize_all"""
EMPTY = "zap", "😀", ""
WORDS = ["play", "playing", "say", "bank"]


def test_no_method_of_gensims_is_overlooked():
    public = {name for name in dir(FastTextKeyedVectors) if not name.startswith("_")}
    methods = {name for name in public if callable(getattr(FastTextKeyedVectors, name))}
    assert methods <= {*REFUSALS, *ZERO_REFUSALS, *SKIPS, *NOT_CONCERNED.split()}


def test_an_empty_word_is_zero_and_absent(toy):
    assert not toy.wv[EMPTY].any()
    assert not any(word in toy.wv or toy.wv[word].any() for word in EMPTY)
    assert toy.wv.most_similar_batch(EMPTY) == [[], [], []]


@pytest.mark.parametrize("name", REFUSALS)
def test_it_is_refused(toy, name):
    for ask in REFUSALS[name]:
        for word in EMPTY:
            with pytest.raises(UnknownWordError, match=repr(word)):
                ask(getattr(toy.wv, name), word)


@pytest.mark.parametrize("name", ZERO_REFUSALS)
def test_its_vector_is_refused(toy, name):
    for ask in ZERO_REFUSALS[name]:
        with pytest.raises(UnknownWordError, match="zero"):
            ask(getattr(toy.wv, name), toy.wv["zap"])


@pytest.mark.parametrize("name", SKIPS)
def test_it_is_skipped(toy, name):
    if name == "wmdistance":
        pytest.importorskip("ot")
    ask, method = SKIPS[name], getattr(toy.wv, name)
    assert ask(method, [*EMPTY, *WORDS, "\ud83d", "x" * 100_001]) == ask(method, WORDS)


def test_with_no_word_left_the_answer_is_plain_gensims(toy):
    pytest.importorskip("ot")
    plain = KeyedVectors(12)
    plain.add_vectors(toy.wv.index_to_key, toy.wv.vectors)
    for name in "get_mean_vector", "n_similarity", "wmdistance", "vectors_for_all":
        assert SKIPS[name](getattr(toy.wv, name), EMPTY) == SKIPS[name](getattr(plain, name), EMPTY)
    with pytest.raises(ValueError, match="empty list"):
        toy.wv.doesnt_match(EMPTY)


@pytest.mark.parametrize("tokenizer", [None, "words"])
def test_an_emoji_does_not_stop_a_sentence(toy, tokenizer):
    toy.wv.tokenizer = tokenizer
    vector = toy.wv.get_sentence_vector
    assert np.array_equal(vector("play 😀 say"), vector(["play", "say"]))
    assert vector("😀").tolist() == [0] * 12


@pytest.mark.parametrize(("before", "after"), list(np.ndindex(2, 2)))
def test_means_are_gensims(toy, before, after):
    arguments = [*WORDS, "zap", toy.wv["cash"]], [1, -2, 0.5, 3, 9, 1], before, after
    expected = KeyedVectors.get_mean_vector(toy.wv, *arguments)
    np.testing.assert_allclose(toy.wv.get_mean_vector(*arguments), expected, atol=1e-6)
