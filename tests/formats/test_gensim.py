import pickletools

import gensim
import numpy as np
import pytest
from formats.samples import UNSEEN, assert_same_vectors, cosines, sentences, tiny, trained
from gensim.models import KeyedVectors

from gensim_subword import FastText, Word2Vec, load


def test_saved_vectors_are_stock_and_the_same(model, tmp_path):
    model.wv.most_similar("the")  # stale norms would follow the vectors into the file
    model.wv.save(tmp_path / "m.kv" if isinstance(model, FastText) else str(tmp_path / "m.kv"))
    operations = pickletools.genops((tmp_path / "m.kv").read_bytes())
    assert not any("gensim_subword" in text for _, text, _ in operations if isinstance(text, str))
    stock = KeyedVectors.load(str(tmp_path / "m.kv"))
    assert_same_vectors(stock, model.wv)
    got, expected = (dict(v.most_similar("police")) for v in (stock, model.wv))
    assert list(got.values()) == pytest.approx(list(expected.values()), abs=1e-5)
    if model.bucket:
        assert cosines(stock[UNSEEN[:2]], model.wv[UNSEEN[:2]]).min() > 0.99999


def test_stock_gensim_gives_no_nan_for_an_empty_word(tmp_path):
    model = tiny(bucket=100_000)
    assert "7" not in model.wv
    model.wv.save(tmp_path / "m.kv")
    stock = KeyedVectors.load(str(tmp_path / "m.kv"))
    assert np.isfinite(stock.get_sentence_vector(["two", "7"])).all()
    assert np.isfinite([score for _, score in stock.most_similar("7")]).all()
    assert np.abs(stock["7"]).max() < 1e-11


def test_vectors_can_be_saved_in_parts_for_gensim_to_map(tmp_path):
    model = trained()
    model.wv.save(tmp_path / "m.kv", separately=["vectors_ngrams"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.kv", "m.kv.vectors_ngrams.npy"]
    stock = KeyedVectors.load(str(tmp_path / "m.kv"), mmap="r")
    assert isinstance(stock.vectors_ngrams, np.memmap)
    assert_same_vectors(stock, model.wv, UNSEEN)


def test_gensim_goes_on_training_our_model(model, tmp_path):
    model.to_gensim().save(str(tmp_path / "m"))
    stock = gensim.models.Word2Vec.load(str(tmp_path / "m"))
    assert type(stock) is getattr(gensim.models, type(model).__name__)
    assert_same_vectors(stock.wv, model.wv)
    before = model.wv.vectors.copy()
    stock = model.to_gensim()
    stock.train(sentences(), total_examples=stock.corpus_count, epochs=1, start_alpha=0.005)
    stock.wv.adjust_vectors() if model.bucket else None
    assert np.array_equal(model.wv.vectors, before)
    assert not np.allclose(stock.wv.vectors, before, atol=1e-4)
    assert cosines(stock.wv.vectors, before).mean() > 0.95


@pytest.mark.parametrize("kind", [FastText, Word2Vec])
@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}, {"hs": 1}])
def test_we_go_on_training_gensims_model(kind, loss):
    settings = {"vector_size": 12, "sg": 1, "workers": 1, **loss}
    settings |= {"bucket": 5000} if kind is FastText else {}
    stock = getattr(gensim.models, kind.__name__)(sentences(), epochs=8, **settings)
    model, before = kind.from_gensim(stock), stock.wv.vectors.copy()
    assert_same_vectors(model.wv, stock.wv, stock.wv.index_to_key + UNSEEN * (kind is FastText))
    model.train(sentences(), epochs=1, start_alpha=1e-9, end_alpha=0)
    # Output weights or a tree that came over wrongly would predict no better than none.
    untrained = kind(sentences(), epochs=1, alpha=1e-9, min_alpha=0, **settings)
    assert model.epoch_losses[0] < 0.97 * untrained.epoch_losses[0]
    model.train(sentences(), start_alpha=0.01)
    assert np.array_equal(stock.wv.vectors, before)
    assert not np.allclose(model.wv.vectors, before, atol=1e-3)


def test_a_trip_through_gensim_loses_nothing_that_training_uses():
    model = trained("word2vec")
    back = Word2Vec.from_gensim(model.to_gensim())
    back.epoch_losses = list(model.epoch_losses)
    for each in model, back:
        each.train(sentences())
    assert np.array_equal(back.wv.vectors, model.wv.vectors)


def test_gensims_own_cost_agrees_that_our_tree_and_weights_arrived():
    model = trained("word2vec", sg=1, negative=0, epochs=10, sample=0)
    stock, blank = model.to_gensim(), model.to_gensim()
    blank.syn1[:] = 0
    scores = [each.score(sentences()[:20], 20).sum() for each in (stock, blank)]
    assert scores[0] > 0.99 * scores[1]


def test_a_file_opens_either_way_unless_it_is_cut_short(tmp_path):
    stock = gensim.models.FastText(sentences(), vector_size=5, bucket=500, epochs=1)
    stock.save(str(tmp_path / "m"), sep_limit=100)
    assert_same_vectors(load(tmp_path / "m").wv, stock.wv, UNSEEN)
    assert_same_vectors(FastText.load(tmp_path / "m", allow_pickle=True).wv, stock.wv, UNSEEN)
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:200])
    for trusted in False, True:
        with pytest.raises(ValueError, match="damaged"):
            load(tmp_path / "m", allow_pickle=trusted)


def test_words_added_in_gensim_come_over():
    stock = gensim.models.FastText(sentences(), vector_size=3, bucket=500, epochs=1, hs=1)
    stock.wv.add_vectors(["wombat"], np.float32([[1, 2, 3]]))
    model = FastText.from_gensim(stock)
    np.testing.assert_allclose(model.wv["wombat"], [1, 2, 3], 1e-5)
    model.train(sentences(), epochs=1)


def test_our_own_model_is_one_of_gensims():
    with pytest.raises(ValueError, match="expected a gensim model"):
        FastText.from_gensim([])
    assert_same_vectors(FastText.from_gensim(tiny()).wv, tiny().wv, ["two", "twos"])
    assert_same_vectors(FastText.from_gensim(tiny().wv).wv, tiny().wv, ["two", "twos"])


@pytest.mark.parametrize("name", ["m.kv", "m.gensim"])
def test_large_arrays_lie_beside_the_file_and_gensim_maps_them(command, tmp_path, name):
    model = trained(bucket=900_000)  # just over gensim's limit
    model.save(tmp_path / "ours")
    status, said = command("convert", tmp_path / "ours", tmp_path / name)
    assert status == 0 and not list(tmp_path.glob(".*"))
    assert f"{sum(path.stat().st_size for path in tmp_path.glob('m.*')) / 1e6:.1f} MB" in said
    stock = gensim.utils.SaveLoad.load(str(tmp_path / name), mmap="r")
    vectors = getattr(stock, "wv", stock)
    assert isinstance(vectors.vectors_ngrams, np.memmap)
    assert_same_vectors(vectors, model.wv, model.wv.index_to_key + UNSEEN)
