"""Adding, removing and reordering words keeps every table in step."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from state.pets import KINDS, assert_every_copy_answers_alike, made, reloaded, train

from gensim_subword import TaggedDocument

pytestmark = pytest.mark.filterwarnings("ignore:Adding single vectors")


def rename(wv, words):
    wv.index_to_key, wv.key_to_index = list(words), {word: i for i, word in enumerate(words)}


def keep_vectors_first(model, places):
    model.wv.vectors = model.wv.vectors[places]
    rename(model.wv, [model.wv.index_to_key[i] for i in places])


def keep_words_first(model, places):
    rename(model.wv, [model.wv.index_to_key[i] for i in places])
    model.wv.vectors = model.wv.vectors[places]


def keep_every_table_by_hand(model, places):
    keep_words_first(model, places)
    wv, model.syn1neg = model.wv, model.syn1neg[places]
    wv.expandos = {name: values[places] for name, values in wv.expandos.items()}
    for name in "vectors_vocab", "vectors_vocab_lockf", "vectors_lockf":
        if hasattr(wv, name):
            setattr(wv, name, getattr(wv, name)[places])


def annotated(kind):
    model = made(kind, hs=1, sorted_vocab=0)
    model.freeze(["dog"])
    for word in model.wv.index_to_key:
        model.wv.set_vecattr(word, "shout", word.upper())
    train(model, epochs=1)  # so a FastText's vectors are yet to be composed
    return model


def by_word(model):
    """All that belongs to each word, as stock gensim sees it."""
    stock = model.to_gensim()
    wv, found = stock.wv, {}
    locks = getattr(wv, "vectors_vocab_lockf", None)
    locks = wv.vectors_lockf if locks is None else locks
    for i, word in enumerate(wv.index_to_key):
        notes = [wv.get_vecattr(word, name) for name in ("count", "sample_int", "shout")]
        found[word] = model.wv[word].tolist(), stock.syn1neg[i].tolist(), locks[i], *notes
    return found


def chances(model, words):
    """Of each of these words, by the tree alone, if no other could come."""
    stock, hidden = model.to_gensim(), np.linspace(-3, 3, 10)
    paths = ([stock.wv.get_vecattr(word, name) for name in ("point", "code")] for word in words)
    steps = [1 / (1 + np.exp((2.0 * c - 1) * (stock.syn1[n] @ hidden))) for n, c in paths]
    return np.array([step.prod() for step in steps])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("edit", [keep_vectors_first, keep_words_first, keep_every_table_by_hand])
@pytest.mark.parametrize(
    "places", [np.arange(7), np.arange(12)[::-1], np.array([9, 1, 4, 3, 6])], ids=str
)
def test_rows_follow_words_that_are_cut_or_reordered(kind, edit, places, tmp_path):
    model, before = annotated(kind), annotated(kind)
    words = [model.wv.index_to_key[i] for i in places]
    edit(model, places)
    assert_every_copy_answers_alike(model, tmp_path)
    assert by_word(model) == {word: by_word(before)[word] for word in words}
    assert chances(model, words).sum() == pytest.approx(1)
    if len(words) == 12:
        assert_allclose(chances(model, words), chances(before, words))
    vectors = model.wv.vectors.copy()
    train(model, epochs=1, start_alpha=1e-12, end_alpha=0)
    assert_allclose(model.wv.vectors, vectors, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_sorting_changes_no_answer(kind):
    model = annotated(kind)
    before, words = by_word(model), list(model.wv.index_to_key)
    neighbours, predicted = model.wv.most_similar("cat"), model.predict_output_word(["cat"])
    outputs, tree = dict(zip(words, model.syn1neg.tolist(), strict=True)), chances(model, words)
    model.wv.sort_by_descending_frequency()
    assert dict(zip(model.wv.index_to_key, model.syn1neg.tolist(), strict=True)) == outputs
    assert model.wv.index_to_key == made(kind).wv.index_to_key != words
    assert dict(model.wv.most_similar("cat")) == pytest.approx(dict(neighbours), abs=1e-6)
    assert dict(model.predict_output_word(["cat"])) == pytest.approx(dict(predicted))
    assert by_word(model) == before
    assert_allclose(chances(model, words), tree)


@pytest.mark.parametrize("kind", KINDS)
def test_renamed_words_keep_their_rows(kind, tmp_path):
    model, before = annotated(kind), by_word(annotated(kind))
    rename(model.wv, [f"{word}/NOUN" for word in model.wv.index_to_key])
    assert_every_copy_answers_alike(model, tmp_path)
    assert by_word(model) == {f"{word}/NOUN": found for word, found in before.items()}
    assert train(model, [["cat/NOUN", "tea/NOUN"]])


@pytest.mark.parametrize("kind", KINDS)
def test_edits_to_key_to_index_alone_are_saved_too(kind, tmp_path):
    model = annotated(kind)
    model.wv.key_to_index["feline"] = model.wv.key_to_index["cat"]
    del model.wv.key_to_index["tea"]
    assert_every_copy_answers_alike(model, tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_added_words_get_rows_in_every_table(kind, tmp_path):
    model, before = annotated(kind), by_word(annotated(kind))
    model.wv.add_vectors(["eel", "newt"], np.eye(2, 10) + 1)
    model.wv["toad"] = np.arange(10)
    model.wv.most_similar("toad")
    assert_every_copy_answers_alike(model, tmp_path)
    assert before.items() <= by_word(model).items()
    frozen = model.wv["dog"].copy()
    train(model, [["eel", "dog", "toad"]] * 9)
    assert_array_equal(model.wv["dog"], frozen)
    assert not np.allclose(model.wv["eel"], np.eye(10)[0] + 1, atol=1e-4)


def test_documents_can_be_removed_and_added():
    model = made("Doc2Vec")
    model.dv.vectors_lockf, kept = np.float32([1, 1, 1, 0, 1]), model.dv["d3"].copy()
    model.dv.set_vecattr("d3", "year", 1999)
    model.dv.vectors = model.dv.vectors[2:]
    rename(model.dv, model.dv.index_to_key[2:])
    for tag in range(9):
        model.train([TaggedDocument(["cat", "dog"], [tag, "d3"])])
    loaded = reloaded(model)
    assert loaded.dv.index_to_key == ["d2", "d3", "d4", *range(9)]
    assert loaded.dv.get_vecattr("d3", "year") == 1999
    assert_array_equal(loaded.dv["d3"], kept)
    assert_array_equal(loaded.dv.vectors, model.dv.vectors)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"hs": 1}], ids=str)
def test_a_small_batch_allocates_nothing_of_the_models_size(kind, options):
    model, words = made(kind, corpus=None, **options), 50_000
    model.build_vocab_from_freq({f"w{n}": 1 + words // (n + 1) for n in range(words)})
    train(model, [["w1", "w2"]])
    tracemalloc.start()
    train(model, [["w7", "w40000", "new", "w1"]])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * words
