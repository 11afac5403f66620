"""The arrays that gensim shows are the model."""

import operator

import gensim.models
import numpy as np
import pytest
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from state.pets import (
    KINDS,
    SENTENCES,
    assert_every_copy_answers_alike,
    callback,
    corpus_for,
    made,
    reloaded,
    train,
)

from gensim_subword import Doc2Vec, FastText, TextEncoder

TABLES = [
    ("Word2Vec", "wv.vectors"), ("Word2Vec", "syn1neg"), ("Word2Vec", "syn1"),
    ("FastText", "wv.vectors_vocab"), ("FastText", "wv.vectors_ngrams"), ("FastText", "syn1neg"),
    ("Doc2Vec", "dv.vectors"), ("Doc2Vec", "wv.vectors"), ("Doc2Vec", "syn1"),
]  # fmt: skip


def get(model, path):
    return operator.attrgetter(path)(model)


def put(model, path, value):
    owner, _, name = path.rpartition(".")
    setattr(get(model, owner) if owner else model, name, value)


@pytest.mark.parametrize(("kind", "path"), TABLES)
def test_every_table_is_plain_at_every_moment(kind, path):
    def look(model):
        rows = get(model, path)
        assert type(rows) is np.ndarray and rows.dtype == np.float32
        assert rows.flags.c_contiguous and rows.strides == (40, 4)
        seen.append(rows if path == "wv.vectors_ngrams" else id(rows))

    seen, events = [], dict.fromkeys(["on_train_begin", "on_epoch_begin", "on_epoch_end"], look)
    model = made(kind, hs=1, callbacks=[callback(**events)])
    look(model)
    assert path == "wv.vectors_ngrams" or len(set(seen)) == 1  # as in gensim, it trains in place
    look(reloaded(model))
    look(reloaded(model, mmap="r"))


@pytest.mark.parametrize("form", [np.copy, np.float64, np.asfortranarray])
@pytest.mark.parametrize(("kind", "path"), TABLES)
def test_later_epochs_train_an_array_that_a_callback_assigns(kind, path, form):
    def run(change):
        return made(kind, hs=1, epochs=3, callbacks=[callback(on_epoch_end=change)])

    def halve_in_place(model):
        if path == "wv.vectors_ngrams":  # read-only, but an assigned table is trained in place
            put(model, path, rows := get(model, path).copy())
        rows = rows if path == "wv.vectors_ngrams" else get(model, path)
        rows *= 0.5

    assigned = run(lambda model: put(model, path, form(get(model, path) * 0.5)))
    in_place, untouched = run(halve_in_place), run(lambda _: None)
    assert_array_equal(get(assigned, path), get(in_place, path))
    assert assigned.epoch_losses == in_place.epoch_losses
    assert assigned.epoch_losses[0] == untouched.epoch_losses[0]
    assert assigned.epoch_losses[2] != untouched.epoch_losses[2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "change",
    [
        {"window": 1}, {"negative": 1}, {"sample": 0.01}, {"ns_exponent": -1}, {"sg": 1},
        {"negative": 0, "hs": 1}, {"alpha": 0.1}, {"cbow_mean": 0}, {"shrink_windows": False},
    ],
    ids=str,
)  # fmt: skip
def test_a_setting_that_a_callback_changes_applies_from_the_next_epoch(kind, change):
    def apply(model):
        for name, value in change.items():
            setattr(model, name, value)

    steady = {"alpha": 0.03, "min_alpha": 0.03}
    changed = made(kind, callbacks=[callback(on_epoch_end=apply)], **steady)
    by_hand, unchanged = made(kind, epochs=1, **steady), made(kind, **steady)
    apply(by_hand)
    train(by_hand, epochs=1)
    assert changed.epoch_losses[1] != unchanged.epoch_losses[1]
    if "alpha" not in change:  # which falls over the whole call
        assert_array_equal(changed.wv.vectors, by_hand.wv.vectors)


@pytest.mark.parametrize("dm", [0, 1])
def test_locked_documents_stay(dm):
    stock = made("Doc2Vec", gensim.models, dm=dm)
    stock.dv.vectors_lockf = np.float32([0, 1, 1, 0, 1])
    ours = made("Doc2Vec", dm=dm)
    ours.dv.vectors_lockf = stock.dv.vectors_lockf.copy()
    for model in Doc2Vec.from_gensim(stock), reloaded(ours), ours.to_gensim(), ours, stock:
        before = model.dv.vectors.copy()
        train(model)
        assert (model.dv.vectors != before).any(axis=1).tolist() == [0, 1, 1, 0, 1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["syn1neg", "syn1"])
@pytest.mark.parametrize("drop", [lambda model, name: setattr(model, name, None), delattr])
def test_dropped_outputs_are_gone_and_start_again(kind, name, drop):
    model, other = made(kind, hs=1), "syn1" if name == "syn1neg" else "syn1neg"
    drop(model, name)
    loaded = reloaded(model)
    assert getattr(loaded, name) is None
    assert_array_equal(getattr(loaded, other), getattr(model, other))
    train(loaded)
    assert np.isfinite(getattr(loaded, name)).all() and np.isfinite(loaded.wv.vectors).all()


@pytest.mark.parametrize(("kind", "path"), TABLES)
@pytest.mark.parametrize("cut", [np.s_[:3], np.s_[:, :3]], ids=["rows", "columns"])
def test_a_table_that_does_not_fit_is_named_and_never_trained(kind, path, cut):
    model = made(kind, hs=1)
    with pytest.raises(ValueError, match="vectors|syn1"):
        put(model, path, get(model, path)[cut])
        train(model)


def rotate(wv):
    wv.vectors = wv.vectors @ np.linalg.qr(np.random.default_rng(0).normal(size=(10, 10)))[0]


def write_one(wv):
    wv.vectors[3] = 1


def write_a_row_and_do_not_adjust(wv):
    getattr(wv, "vectors_vocab", wv.vectors)[3] = 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "edit",
    [rotate, write_one, write_a_row_and_do_not_adjust, lambda wv: wv.unit_normalize_all()],
)
def test_every_copy_gives_what_the_edited_vectors_give(kind, edit, tmp_path):
    model = made(kind)
    model.wv.most_similar("cat")
    edit(model.wv)
    assert_every_copy_answers_alike(model, tmp_path)


def test_vectors_of_fewer_dimensions_can_be_saved():
    model = made("Word2Vec")
    model.wv.vectors, model.wv.vector_size, model.vector_size = model.wv.vectors[:, :4], 4, 4
    assert_array_equal(reloaded(model).wv["cat"], model.wv["cat"])


@pytest.mark.parametrize("name", ["vectors_vocab", "vectors_ngrams"])
def test_as_in_gensim_new_rows_show_after_adjust_vectors(name):
    model = made("FastText")
    stock, before = model.to_gensim(), model.wv["cat"].copy()
    train(fresh := made("FastText"), epochs=1, start_alpha=1e-12, end_alpha=0)  # not yet composed
    for each in model, stock, fresh:
        setattr(each.wv, name, getattr(each.wv, name) * 2)
        assert_allclose(each.wv["cat"], before, atol=1e-7)
        each.wv.adjust_vectors()
    assert_allclose(model.wv[["cat", "kittens"]], stock.wv[["cat", "kittens"]], atol=1e-7)
    assert not np.allclose(model.wv["cat"], before)


def test_stock_vectors_that_are_assigned_before_the_vocabulary_are_trained():
    class Own(FastTextKeyedVectors):
        pass

    model, expected = made("FastText", corpus=None), made("FastText", max_n=4, bucket=300)
    model.wv = given = Own(10, 3, 4, 300)
    model.build_vocab(SENTENCES)
    train(model)
    assert model.wv is given and (model.max_n, model.bucket) == (4, 300)
    words = ["cat", "kittens"]
    for wv in given, reloaded(model).wv:
        assert_allclose(wv[words], expected.wv[words], atol=1e-5)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_another_models_vectors_bring_their_words(kind):
    model, other = made(kind), made(kind, gensim.models, corpus=SENTENCES[1::3] + [["eel"] * 4])
    rows = dict(zip(model.wv.index_to_key, model.syn1neg.copy(), strict=True))
    model.wv, before = other.wv, other.wv["dog"].copy()
    loaded = reloaded(model)
    assert_array_equal(loaded.syn1neg[loaded.wv.key_to_index["dog"]], rows["dog"])
    train(model)
    assert not np.allclose(other.wv["dog"], before)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_doc2vec_normalises_its_documents():
    model = made("Doc2Vec")
    words = model.wv.vectors.copy()
    model.init_sims(replace=True)
    assert_allclose(np.linalg.norm(model.dv.vectors, axis=1), 1, rtol=1e-6)
    assert_array_equal(model.wv.vectors, words)


@pytest.mark.parametrize("path", ["wv.vectors", "syn1neg"])
def test_inference_sees_the_weights_as_they_now_are(path):
    model, text = made("Doc2Vec"), corpus_for("Doc2Vec")[0].words
    before = model.infer_vector(text)
    put(model, path, get(model, path) * 2)
    assert not np.allclose(model.infer_vector(text), before)
    assert_array_equal(model.infer_vector(text), reloaded(model).infer_vector(text))


def test_negatives_are_drawn_from_an_assigned_cum_table():
    model = made("Word2Vec", sg=1)
    cup = model.wv.key_to_index["cup"]
    model.cum_table, before = (np.arange(12) >= cup) * np.uint32(2**31 - 1), model.syn1neg.copy()
    train(model, [["cat", "dog"]] * 20)
    moved = np.flatnonzero((model.syn1neg != before).any(axis=1))
    assert {model.wv.index_to_key[i] for i in moved} == {"cat", "dog", "cup"}


def test_the_encoder_composes_as_wv_does_with_owned_pieces_only():
    wv = FastText(SENTENCES, vector_size=10, bucket=20, sample=0).wv
    encoder, text = TextEncoder(wv, "average"), ["kittenish", "zzz"]
    loose = encoder.transform([text])
    wv.owned_pieces_only = True
    expected = wv["kittenish"]
    assert_allclose(encoder.transform([text])[0], expected / np.linalg.norm(expected), atol=1e-6)
    assert not np.allclose(loose, encoder.transform([text]), atol=1e-3)
    rows, _, weights = encoder.embedding_bag([text])
    assert_allclose(weights @ encoder.embedding_table()[rows], expected, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_the_encoder_follows_training_in_place(kind):
    model = made(kind)
    encoder = TextEncoder(model.wv, "dominant")
    encoder.transform(SENTENCES)
    train(model, epochs=30)
    expected = TextEncoder(model.wv, "dominant").transform(SENTENCES)
    assert_array_equal(encoder.transform(SENTENCES), expected)
