import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from formats.samples import UNSEEN, rewritten, sentences, tiny, trained
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import ft_ngram_hashes

from gensim_subword import Doc2Vec, FastText, Word2Vec, load

FORMAT_1 = Path(__file__).with_name("format-1.model")


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_loaded_model_goes_on_exactly_as_the_original(model, tmp_path, mmap):
    model.save(tmp_path / "model")
    written = (tmp_path / "model").read_bytes()
    loaded = load(tmp_path / "model", mmap)
    assert type(loaded) is type(model)
    assert loaded.wv.most_similar("the") == model.wv.most_similar("the")
    for each in model, loaded:
        each.build_vocab([["wombat", "the", "burrow"]] * 9, update=True)
        each.train([*sentences(), ["wombat", "burrow"]], epochs=1)
    assert loaded.wv.index_to_key == model.wv.index_to_key
    assert np.array_equal(loaded.wv.vectors, model.wv.vectors)
    assert loaded.epoch_losses == model.epoch_losses
    assert (tmp_path / "model").read_bytes() == written


def test_a_pickled_model_goes_on_exactly_as_the_original(model):
    copy = pickle.loads(pickle.dumps(model))
    for each in model, copy:
        each.train(sentences(), epochs=1)
    assert np.array_equal(copy.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("name", ["model.gz", "model.bz2", "stream"])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_compressed_files_and_streams(tmp_path, name, mmap):
    model = trained()
    place = io.BytesIO() if name == "stream" else tmp_path / name
    model.save(place)
    loaded = FastText.load(io.BytesIO(place.getvalue()) if name == "stream" else place, mmap)
    assert np.array_equal(loaded.wv[UNSEEN], model.wv[UNSEEN])


def test_a_mapped_model_is_read_only_and_outlives_its_file_being_replaced(tmp_path):
    model = trained()
    model.save(tmp_path / "model")
    mapped = load(tmp_path / "model", "r")
    assert not mapped.wv.vectors.flags.writeable and not mapped.wv.vectors_vocab.flags.writeable
    assert mapped.wv.vectors.ctypes.data % 64 == 0
    mapped.save(tmp_path / "model")
    tiny().save(tmp_path / "model")
    assert np.array_equal(mapped.wv[UNSEEN], model.wv[UNSEEN])


def test_a_tiny_model_takes_kilobytes_and_opens_with_numpy(tmp_path):
    model = tiny(vector_size=100, bucket=2_000_000)
    model.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 20_000
    with np.load(tmp_path / "model", allow_pickle=False) as members:
        assert np.array_equal(members["vectors"], model.wv.vectors)
        assert json.loads(members["model.json"])["version"] == 1


def test_format_1_still_opens_and_means_what_it_did():
    with np.load(FORMAT_1) as members:
        rows, row_of = members["inputs"], dict(members["bucket_rows"].tolist())
    model = load(FORMAT_1)
    assert model.wv.index_to_key == ["twö", "three", "two", "one"]
    assert (model.hs, model.negative, model.bucket, len(model.epoch_losses)) == (1, 5, 101, 5)
    pieces = [
        rows[row_of[b]] if b in row_of else [0] * 3 for b in ft_ngram_hashes("twos", 3, 6, 101)
    ]
    np.testing.assert_allclose(model.wv["twos"], np.mean(pieces, axis=0), rtol=1e-5)
    frozen, free = model.wv["one"].copy(), model.wv["two"].copy()
    model.train([["one", "two"]] * 5)
    assert np.array_equal(model.wv["one"], frozen) and not np.array_equal(model.wv["two"], free)


def test_a_newer_format_is_refused(tmp_path):
    tiny().save(tmp_path / "model")
    rewritten(tmp_path / "model", lambda manifest, _: manifest.update(version=3))
    with pytest.raises(ValueError, match="format 3, from a newer.*upgrade"):
        load(tmp_path / "model")


@pytest.mark.parametrize(
    "change",
    [
        lambda m, a: a.update(inputs=a["inputs"][:-1]),
        lambda m, a: a.update(inputs=a["inputs"][:, :-1]),
        lambda m, a: a.update(inputs=a["inputs"].astype(object)),
        lambda m, a: a.update(outputs=a["outputs"][1:]),
        lambda m, a: a.update(counts=a["counts"][1:]),
        lambda m, a: a.update(bucket_rows=a["bucket_rows"] * 9),
        lambda m, a: a.update(bucket_rows=a["bucket_rows"][::-1]),
        lambda m, a: a.update(tree_nodes=a["tree_nodes"] + 9),
        lambda m, a: a.pop("keep"),
        lambda m, a: m["fields"].update(words=["a", "a", "b", "c"]),
        lambda m, a: m["fields"].update(kind="Other"),
        lambda m, a: m["fields"]["settings"].update(window=-1),
        lambda m, a: m["fields"].pop("history"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, change):
    tiny(hs=1).save(tmp_path / "odd")
    rewritten(tmp_path / "odd", lambda *_: None)
    assert len(load(tmp_path / "odd").wv) == 4
    rewritten(tmp_path / "odd", change)
    with pytest.raises(ValueError, match="odd"):
        load(tmp_path / "odd")


def test_any_word_and_what_was_noted_about_it_survive(tmp_path):
    words = ["two words", "line\nbreak", "", "\0", "\udcff", 7, "7"]
    model = FastText([words] * 5, vector_size=4, sample=0, tokenizer="words")
    model.wv.set_vecattr("7", "label", "digit")
    model.wv.set_vecattr("7", "weight", 0.5)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.wv.index_to_key == model.wv.index_to_key
    assert [loaded.wv.get_vecattr("7", name) for name in ("label", "weight")] == ["digit", 0.5]
    assert loaded.tokenizer == "words"


@pytest.mark.parametrize("kind", [FastText, Word2Vec])
def test_a_model_without_a_vocabulary(tmp_path, kind):
    kind(vector_size=5, window=2).save(tmp_path / "model")
    for model in kind.load(tmp_path / "model", "r"), kind.from_gensim(kind(window=2).to_gensim()):
        model.build_vocab(sentences())
        model.train(sentences(), epochs=1)
        assert model.window == 2 and model.epoch_losses[0] > 0


def test_callbacks_are_not_stored(tmp_path):
    class Local(CallbackAny2Vec):  # a local class cannot be pickled
        def on_epoch_end(self, model):
            model.save(tmp_path / "model")

    model = tiny(callbacks=[Local()])
    assert load(tmp_path / "model").callbacks == ()
    assert np.array_equal(load(tmp_path / "model").wv.vectors, model.wv.vectors)
    assert pickle.loads(pickle.dumps(model)).callbacks == ()


def test_the_wrong_class_is_named(tmp_path):
    tiny().save(tmp_path / "model")
    with pytest.raises(ValueError, match="is a FastText, not a Doc2Vec"):
        Doc2Vec.load(tmp_path / "model")
