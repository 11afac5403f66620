import pickle
import pickletools

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from gensim_subword import TextEncoder
from gensim_subword.corpus import records
from gensim_subword.corpus.tokenizers import words
from gensim_subword.text.spelling import Corrector

DOCUMENTS = ["rain and storm", "bread and cheese", "a bank loan", "the referee", "zebra crossing"]


@pytest.fixture
def encoder(topical):
    return TextEncoder(topical, "hybrid").fit(DOCUMENTS)


def best(encoder, query, documents=DOCUMENTS):
    return documents[(encoder.transform(documents) @ encoder.transform([query])[0]).argmax()]


def test_meaning_finds_what_shares_no_letters(encoder):
    assert best(encoder, "thunder") == "rain and storm"
    assert best(encoder, "soup") == "bread and cheese"


@pytest.mark.parametrize("query", ["zebra", "ZEBRAS", "zbera", "zebracrossing", "crosssinng"])
def test_letters_find_what_the_model_never_saw(encoder, query):
    assert best(encoder, query) == "zebra crossing"


def test_the_letters_cosines_are_those_of_exact_ngram_counts(topical, news):
    """scikit-learn counts the n-grams here, and nothing is hashed."""

    def ngrams(word):
        word = f" {word} "
        return [word] + [
            word[i : i + n] for n in (3, 4) for i in range(len(word) - n + 1) if n < len(word)
        ]

    texts = news[:60]
    by_word = CountVectorizer(analyzer=words)
    counts, by_ngram = by_word.fit_transform(texts), CountVectorizer(analyzer=ngrams)
    parts = by_ngram.fit_transform(by_word.get_feature_names_out())
    rarity = np.log(62 / (1 + ((counts @ parts).toarray() > 0).sum(axis=0))) + 1
    exact = (counts @ parts.multiply(np.asarray(parts.sum(axis=1)) ** -0.25)).toarray() * rarity
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)

    encoder = TextEncoder(topical, "hybrid", stop_words=[], tokenizer="words")
    letters = encoder.fit_transform(texts)[:, topical.vector_size :]
    letters /= np.linalg.norm(letters, axis=1, keepdims=True)
    errors = (letters @ letters.T - exact @ exact.T)[np.triu_indices(60, 1)]
    assert np.sqrt(np.mean(errors**2)) < 1.25 / np.sqrt(letters.shape[1])  # theory says about 1


def test_names_that_differ_in_a_number_are_told_apart(topical):
    names = [f"Acme kettle KX-{number}" for number in range(1000, 1400)]
    encoder = TextEncoder(topical, "hybrid")
    rows = encoder.fit_transform(names)
    queries = encoder.transform([name.replace("kettle", "ketle") for name in names])
    assert_array_equal((queries @ rows.T).argmax(axis=1), np.arange(400))


def test_only_case_and_spacing_leave_a_row_as_it_is(encoder):
    texts = ["rain storm", "storm rain", "rain storm!", "rain rain storm storm", "C++", "C#", "the"]
    rows = encoder.transform(texts)
    assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-6)
    assert (rows @ rows.T - np.eye(len(texts))).max() < 1 - 1e-5
    assert_array_equal(encoder.transform([" RAIN  Storm\n", ["rain", "storm"]]), rows[[0, 0]])


def test_a_word_that_the_model_knows_is_not_corrected(topical):
    encoder = TextEncoder(topical, "hybrid").fit(["frosty", "bank", "soup"])
    fitted, known, slip = encoder.transform(["frosty", "frost", "frosy"])
    assert slip @ fitted > 0.95 > 0.7 > known @ fitted


def test_a_correction_is_the_commonest_word_one_slip_away():
    corrector = Corrector(["house", "horse", "Kettle", "kx1000", "cat"])
    slips = ["hose", "horsse", "ketle", "KETTTLE", "kettel", "kittle", "kx1001", "cats", "kitle"]
    assert corrector.correct(slips).tolist() == [0, 1, 2, 2, 2, 2, -1, -1, -1]


def test_a_row_is_the_same_in_any_batch_and_after_any_way_of_fitting(stock, news, monkeypatch):
    texts = [" ".join(text.split()[at : at + 9]) for text in news for at in (0, 9, 18)]
    rows = TextEncoder(stock, "hybrid", workers=3).fit(texts[:500]).transform(texts)
    monkeypatch.setattr(records, "_BATCH_ROWS", 70)
    alone = TextEncoder(stock, "hybrid", workers=1).fit(reversed(texts[:500]))
    assert_array_equal(np.vstack([alone.transform([text]) for text in texts[::30]]), rows[::30])


def test_stop_words_and_empty_texts_give_zeros(topical):
    encoder = TextEncoder(topical, "hybrid", stop_words=["rain", "zebras"]).fit(DOCUMENTS)
    rows, empty = encoder.encode(["Rain zebras", "", None, "?!", "storm"])
    assert empty.tolist() == [0, 1, 2, 3] and not rows[:4].any()


def test_wide_vectors_still_give_1024_numbers():
    wv = KeyedVectors(1100)
    wv.add_vectors(["rain", "snow", "soup"], np.random.default_rng(0).normal(size=(3, 1100)))
    encoder = TextEncoder(wv, "hybrid")
    assert encoder.fit_transform(DOCUMENTS).shape == (5, 1024)
    assert len(encoder.get_feature_names_out()) == 1024


def test_it_says_when_it_has_not_been_fitted(encoder):
    with pytest.raises(ValueError, match="needs a call to fit"):
        clone(encoder).transform(DOCUMENTS)
    with pytest.raises(ValueError, match="fit got no words"):
        clone(encoder).fit(["", "?"])
    with pytest.raises(TypeError, match="list of texts"):
        clone(encoder).fit("one text")


def test_a_pipeline_survives_a_pickle_that_names_nothing_private(topical):
    pipeline = make_pipeline(TextEncoder(topical, "hybrid"), LogisticRegression(C=100))
    stored = pickle.dumps(pipeline.fit(DOCUMENTS, range(5)))
    assert pickle.loads(stored).predict(["zebar", "chese", "snow"]).tolist() == [4, 1, 0]
    assert not any("gensim_subword." in str(name) for _, name, _ in pickletools.genops(stored))


@pytest.mark.parametrize(
    ("method", "share"), [("sif", 0.4), ("average", 0.4), ("dominant", 0.4), ("hybrid", 0)]
)
def test_every_method_tells_the_share_that_it_skipped(topical, caplog, method, share):
    texts = ["rain zebra the", "okapi snow"] * 300
    encoder = TextEncoder(topical, method, workers=2).fit(texts)
    assert pickle.loads(pickle.dumps(encoder.encode(texts))).skipped_share == share
    encoder.transform(texts)
    assert ("skipped 600 of 1,500 tokens (40.0%)" in caplog.text) == bool(share)
