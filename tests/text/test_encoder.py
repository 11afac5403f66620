import logging
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import TextEncoder

METHODS = ["sif", "average", "dominant"]


def unit(vector):
    return vector / np.linalg.norm(vector)


def one_hot(*keys):
    wv = KeyedVectors(len(keys))
    wv.add_vectors(list(keys), np.eye(len(keys), dtype=np.float32))
    return wv


def words_used(wv, text, **options):
    (row,) = TextEncoder(wv, "average", **options).transform([text])
    return [wv.index_to_key[at] for at in np.flatnonzero(row)]


def test_average_is_gensims_plain_mean_with_unseen_words_composed(stock):
    tokens = ["the", "fire", "fire", "firefightering", "größe", "火"]
    assert "firefightering" not in stock.key_to_index
    expected = stock.get_mean_vector(tokens, pre_normalize=False, post_normalize=True)
    rows = TextEncoder(stock, "average").transform(
        [tokens, "The fire, FIRE! Firefightering Größe 火"]
    )
    assert rows.dtype == np.float32
    assert rows.flags.c_contiguous and rows.flags.writeable
    assert_allclose(rows, [expected, expected], atol=1e-6)


@pytest.mark.parametrize("smoothing", [1e-3, 0.1])
def test_sif_follows_the_formula(stock, smoothing):
    total = sum(stock.get_vecattr(word, "count") for word in stock.index_to_key)
    expected = stock["qwertyuiop"].copy()
    for word in ("the", "fire", "the"):
        expected += stock[word] * smoothing / (smoothing + stock.get_vecattr(word, "count") / total)
    rows = TextEncoder(stock, smoothing=smoothing).transform(["the fire the qwertyuiop"])
    assert_allclose(rows[0], unit(expected), atol=1e-6)


def test_sif_guesses_counts_from_the_order_of_a_word2vec_file(tmp_path):
    (tmp_path / "v.vec").write_text("3 3\nthe 1 0 0\ncat 0 1 0\nyak 0 0 1\n")
    wv = KeyedVectors.load_word2vec_format(tmp_path / "v.vec")
    zipf = np.array([6, 3, 2]) / 11
    assert_allclose(TextEncoder(wv).transform(["the cat yak"])[0], unit(1 / (1e-3 + zipf)), 1e-5)


def test_sif_without_counts_is_the_average_and_says_so(caplog):
    assert_allclose(TextEncoder(one_hot("a", "b")).transform(["a b"]), [[0.5**0.5] * 2], 1e-6)
    assert "no word counts" in caplog.text


def test_the_common_component_comes_from_fit(stock, news):
    plain = TextEncoder(stock).transform(news[:30]).astype(float)
    first = np.linalg.svd(plain[:20])[2][0]
    encoder = TextEncoder(stock, remove_component=True)
    with pytest.raises(ValueError, match="fit"):
        encoder.transform(news[:1])
    with pytest.raises(ValueError, match="two usable"):
        encoder.fit(["fire", ""])
    rows = encoder.fit(iter(news[:20])).transform([news[25], ""])
    assert_allclose(rows[0], unit(plain[25] - (plain[25] @ first) * first), atol=1e-3)
    assert not rows[1].any()


@pytest.mark.parametrize("method", METHODS)
def test_texts_with_nothing_are_zero_and_reported(topical, method, caplog):
    texts = ["park", "", None, float("nan"), "?!", "zebra", [], "the", ("rain",)]
    encoder = TextEncoder(topical, method, stop_words="english")
    vectors, empty = encoder.encode(texts)
    assert empty.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert_allclose(np.linalg.norm(vectors, axis=1), [1, 0, 0, 0, 0, 0, 0, 0, 1], atol=1e-6)
    with caplog.at_level(logging.WARNING):
        encoder.transform(texts)
    assert "7 of 9 texts" in caplog.text
    assert encoder.transform([]).shape == (0, 20)
    assert not encoder.transform([""]).any()


@pytest.mark.parametrize("method", METHODS)
def test_a_row_depends_on_neither_its_batch_nor_the_threads(stock, news, method):
    texts = [text[:cut] for text in news for cut in (30, 90, 200, 600)]
    rows = TextEncoder(stock, method, workers=1).transform(texts)
    assert_array_equal(TextEncoder(stock, method, workers=3).transform(texts[::-1])[::-1], rows)
    assert_array_equal(TextEncoder(stock, method).transform([texts[1103]])[0], rows[1103])


@pytest.mark.parametrize(
    ("stop_words", "kept"),
    [
        (None, ["und", "Der", "the", "Hund"]),
        ("english", ["und", "Der", "Hund"]),
        ({"der", "UND"}, ["the", "Hund"]),
        (2, ["the", "Hund"]),
    ],
)
def test_stop_words_in_any_language(stop_words, kept):
    wv = one_hot("und", "Der", "the", "Hund")
    assert words_used(wv, "Der Hund und the", stop_words=stop_words) == kept


def test_an_unseen_stop_word_is_not_composed(stock):
    rows = TextEncoder(stock, stop_words=["qwerty"]).transform([["fire", "Qwerty"], ["fire"]])
    assert_array_equal(rows[0], rows[1])


def test_a_model_that_kept_its_case_is_asked_in_that_case():
    wv = one_hot("Essen", "essen", "wir", "Haus")
    assert words_used(wv, "Wir essen.") == ["essen", "wir"]
    assert words_used(wv, "Essen, HAUS") == ["Essen", "Haus"]


def test_the_models_tokenizer_is_followed_unless_another_is_named():
    wv = one_hot("the", "oth", "her", "other", "other!")
    wv.tokenizer = "trigrams"
    assert words_used(wv, "Other!") == words_used(wv, ["other"]) == ["the", "oth", "her"]
    assert words_used(wv, "other her", stop_words=["the", "her"]) == ["the", "oth", "her"]
    assert words_used(wv, "the", stop_words=["the"]) == []
    assert words_used(wv, "other!", tokenizer="whitespace") == ["other!"]
    assert words_used(wv, "the|oth", tokenizer=lambda text: text.split("|")) == ["the", "oth"]


def test_a_huge_token_is_skipped(stock):
    rows = TextEncoder(stock).transform(["fire " + "x" * 1_000_000, "fire"])
    assert_array_equal(rows[0], rows[1])


def test_the_encoder_follows_a_model_that_grows():
    wv = one_hot("a", "b")
    encoder = TextEncoder(wv, "average")
    assert not encoder.transform(["c"]).any()
    wv.add_vectors(["c"], np.array([[3, 4]], np.float32))
    assert_allclose(encoder.transform(["c"]), [[0.6, 0.8]])


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_vectors_of_other_widths(dtype):
    wv = KeyedVectors(2, dtype=dtype)
    wv.add_vectors(["a"], np.array([[3, 4]], dtype))
    assert_allclose(TextEncoder(wv, "average").transform(["a"]), [[0.6, 0.8]])


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one string", "list of texts"),
        ({}, ["park", 3], "text 1 is 3"),
        ({}, [b"park"], "text 0"),
        ({}, [["park", None]], "tokens must be strings"),
        ({"method": "mean"}, [], "method must be"),
        ({"stop_words": "german"}, [], "the words themselves"),
        ({"stop_words": -1}, [], "stop_words must be"),
        ({"tokenizer": "letters"}, [], "tokenizer must be"),
        ({"smoothing": 0}, [], "smoothing"),
        ({"set_cutoff": 2}, [], "set_cutoff"),
        ({"workers": 0}, [], "workers"),
        ({"wv": "model.bin"}, [], "model.wv"),
        ({"wv": KeyedVectors(3)}, [], "no words"),
    ],
)
def test_mistakes_are_named(topical, options, texts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TextEncoder(**{"wv": topical, **options}).transform(texts)


@pytest.mark.parametrize("method", METHODS)
def test_it_pickles(stock, news, method):
    encoder = TextEncoder(stock, method, remove_component=True).fit(news[:10])
    copy = pickle.loads(pickle.dumps(encoder))
    assert_array_equal(copy.transform(news[:12]), encoder.transform(news[:12]))


@pytest.mark.slow
def test_it_needs_no_scikit_learn():
    script = """
import sys
sys.modules["sklearn"] = None
from gensim.models import KeyedVectors
from gensim_subword import TextEncoder
wv = KeyedVectors(2)
wv.add_vectors(["a"], [[0, 2]])
print(TextEncoder(wv, "average").fit_transform(["a"]).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[[0.0, 1.0]]\n"


def test_odd_keys_and_tokens_find_only_themselves():
    wv = one_hot("", "a\0b", "new york", 7, "caf\udce9")
    assert words_used(wv, ["new york", "", 7, "caf\udce9"]) == ["new york", 7, "caf\udce9"]
    assert words_used(wv, ["a", "b", "new", "caf\udce8"]) == []


@pytest.mark.parametrize("text", ["a \ud83d", ["a", "\ud83d"]], ids=["string", "tokens"])
def test_half_an_emoji_is_an_unknown_word(text):
    encoder = TextEncoder(one_hot("a", "b"), method="average", tokenizer="whitespace")
    assert_array_equal(encoder.encode([text]).vectors, encoder.encode(["a"]).vectors)
