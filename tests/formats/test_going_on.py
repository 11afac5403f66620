"""More words and more training, pretrained starts, and frozen words."""

import numpy as np
import pytest
from formats.samples import UNSEEN, assert_same_vectors, cosines, sentences, trained
from gensim.models import KeyedVectors

from gensim_subword import FastText, Word2Vec, load

NEW_TEXT = [["the", "wombat", "digs", "a", "burrow", "in", "australia"]] * 20


def cost(model):
    model.train(sentences(), epochs=1, start_alpha=1e-9, end_alpha=0)
    return model.epoch_losses[-1]


@pytest.mark.parametrize("kind", ["default", "hierarchical"])
@pytest.mark.parametrize("origin", ["ours", "gensim", "bin"])
def test_new_words_leave_what_was_learned(tmp_path, kind, origin):
    model = original = trained(kind, sg=1, epochs=10, sample=0)
    if origin == "gensim":
        model = FastText.from_gensim(original.to_gensim())
    elif origin == "bin":
        original.save_facebook(tmp_path / "m.bin")
        model = load(tmp_path / "m.bin", "r")
    model.sample = 0  # or the two costs would be of different draws
    words = [*model.wv.index_to_key, *UNSEEN]
    before, cost_before = model.wv[words], cost(model)
    model.build_vocab(NEW_TEXT, update=True)
    np.testing.assert_allclose(model.wv[words], before, atol=1e-6)
    start = model.wv["wombat"].copy()
    model.train(NEW_TEXT, epochs=1, start_alpha=0.01)
    assert np.linalg.norm(model.wv["wombat"] - start) > 0.05
    assert cosines(model.wv[words], before).mean() > 0.99
    assert cost(model) < 1.06 * cost_before


def test_vectors_without_a_model_can_go_on_training(tmp_path):
    original = trained(sg=1, epochs=10)
    original.wv.save_word2vec_format(tmp_path / "m.vec")
    model = load(tmp_path / "m.vec")
    model.build_vocab(sentences() + NEW_TEXT, update=True)
    model.train(sentences() + NEW_TEXT, epochs=2)
    assert model.epoch_losses[1] < model.epoch_losses[0] and "wombat" in model.wv
    assert cosines(model.wv[original.wv.index_to_key], original.wv.vectors).mean() > 0.9


def test_frozen_words_stay_put_and_others_learn(model, tmp_path):
    frozen = ["the", "police", "australia", "café"]
    before, other = model.wv[frozen], model.wv["australian"].copy()
    model.freeze(frozen)
    model.save(tmp_path / "model")
    model = load(tmp_path / "model", "r")
    model.workers = 2
    new = [f"{word}s" for word in model.wv.index_to_key]
    model.build_vocab([new] * 5, update=True)
    starts = model.wv[new]
    model.sample = 0
    model.train(sentences() + [new] * 5, epochs=1)
    assert np.array_equal(model.wv[frozen], before)
    assert not np.allclose(model.wv["australian"], other, atol=1e-4)
    assert (model.wv[new] != starts).any(axis=1).all()
    model.unfreeze()
    model.train(sentences(), epochs=1)
    assert (model.wv[frozen] != before).any(axis=1).all()


def test_a_new_vocabulary_starts_with_nothing_frozen():
    model = trained("word2vec", sample=0)
    model.freeze(model.wv.index_to_key)
    model.build_vocab(NEW_TEXT)
    before = model.wv.vectors.copy()
    model.train(NEW_TEXT)
    assert (model.wv.vectors != before).any(axis=1).all()


def test_words_stay_frozen_in_gensim():
    model = trained()
    model.freeze(["police"])
    stock = model.to_gensim()
    stock.train(sentences(), total_examples=stock.corpus_count, epochs=1)
    assert_same_vectors(stock.wv, model.wv, ["police"])
    assert not np.allclose(stock.wv["the"], model.wv["the"], atol=1e-4)


@pytest.mark.parametrize("kind", [FastText, Word2Vec])
@pytest.mark.parametrize("given_as", ["vectors", "mapping", "path"])
def test_starting_from_pretrained_vectors(tmp_path, kind, given_as):
    words = ["police", "the", "wombat"]
    vectors = KeyedVectors(4)
    vectors.add_vectors(words, np.eye(3, 4) + 0.25)
    vectors.save_word2vec_format(str(tmp_path / "m.vec"))
    given = {
        "vectors": vectors,
        "mapping": {w: vectors[w] for w in words},
        "path": tmp_path / "m.vec",
    }
    model = kind(vector_size=4, workers=1)
    model.build_vocab(sentences())
    assert model.use_pretrained(given[given_as], freeze=True) == ["the", "police"]
    model.train(sentences())
    assert_same_vectors(model.wv, vectors, words[:2])


def test_a_pretrained_start_learns_faster_than_a_random_one():
    teacher, losses = trained(sg=1, epochs=30, alpha=0.05), []
    for start in teacher, None:
        model = FastText(vector_size=12, sg=1, workers=1, epochs=2)
        model.build_vocab(sentences())
        if start:
            model.use_pretrained(start)
        model.train(sentences())
        losses.append(model.epoch_losses[-1])
    assert losses[0] < 0.95 * losses[1]


@pytest.mark.parametrize("lockf", [0.0, 1.0])
def test_gensims_intersect_word2vec_format(tmp_path, lockf):
    (tmp_path / "m.vec").write_text("2 2\npolice 1 2\nwombat 3 4\n")
    model = trained(vector_size=2)
    model.wv.intersect_word2vec_format(tmp_path / "m.vec", lockf)
    assert model.wv["police"].tolist() == [1, 2] and "wombat" not in model.wv.key_to_index
    model.train(sentences())
    assert np.allclose(model.wv["police"], [1, 2], atol=1e-5) == (lockf == 0)


def test_mistakes_are_named():
    model = trained()
    with pytest.raises(RuntimeError, match="build_vocab"):
        FastText().use_pretrained(model)
    with pytest.raises(ValueError, match="2 numbers, and vector_size is 12"):
        model.use_pretrained({"the": [1, 2]})
    with pytest.raises(ValueError, match="no word"):
        model.use_pretrained({"wombat": np.ones(12)})
    with pytest.raises(KeyError, match="wombat"):
        model.freeze(["the", "wombat"])
