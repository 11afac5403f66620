"""A subclass's overrides of public methods run when gensim would run them."""

import pickle

import gensim.models
import numpy as np
import pytest
from gensim.models.doc2vec import TaggedDocument
from gensim.test.utils import common_texts

import gensim_subword

SMALL = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "epochs": 2}
METHODS = [
    *("build_vocab", "train", "scan_vocab", "prepare_vocab", "create_binary_tree"),
    *("make_cum_table", "prepare_weights", "init_weights", "update_weights"),
]


def corpus_for(kind):
    tagged = [TaggedDocument(words, [n]) for n, words in enumerate(common_texts)]
    return tagged if kind == "Doc2Vec" else common_texts


def spying(base, names, calls):
    def spy(name):
        def method(self, *arguments, **options):
            calls.append(name)
            return getattr(base, name)(self, *arguments, **options)

        return method

    return type("Spy", (base,), {name: spy(name) for name in names})


@pytest.mark.parametrize("names", [METHODS, *([name] for name in METHODS)], ids="+".join)
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec"])
def test_overrides_are_called_in_gensims_order(kind, names):
    options = {**SMALL, "hs": 1, **({"bucket": 50} if kind == "FastText" else {})}
    found = []
    for package in gensim.models, gensim_subword:
        calls = []
        model = spying(getattr(package, kind), names, calls)(corpus_for(kind), **options)
        model.build_vocab(corpus_for(kind), update=True)
        model.build_vocab_from_freq({"new": 3}, update=True)
        found.append((calls, model.wv.index_to_key, model.train_count))
    assert found[0] == found[1] and found[0][0]


def test_vectors_that_an_override_freezes_stay_so_and_a_generator_still_trains():
    class Seeded(gensim_subword.Word2Vec):
        def init_weights(self):
            super().init_weights()
            self.wv.vectors[:], self.wv.vectors_lockf[:] = 0.1, 0

    model = Seeded(iter(common_texts), sg=1, **SMALL)
    assert (model.wv.vectors == np.float32(0.1)).all() and model.syn1neg.any()


class Mine(gensim.models.Word2Vec):
    pass


class Ours(gensim_subword.Word2Vec):
    pass


def test_a_subclass_opens_the_file_that_it_saved_under_gensim(tmp_path):
    stock = Mine(common_texts, **SMALL)
    stock.save(str(tmp_path / "model"))
    with pytest.raises(ValueError, match="allow_pickle"):
        Ours.load(tmp_path / "model")
    (tmp_path / "pickle").write_bytes(pickle.dumps(Ours(common_texts, **SMALL)))
    with pytest.raises(ValueError, match="allow_pickle"):
        Ours.load(tmp_path / "pickle")
    mine = type("Mine", (gensim_subword.Word2Vec,), {})  # the same program, with another import
    loaded = mine.load(tmp_path / "model")
    assert type(loaded) is mine and np.array_equal(loaded.wv.vectors, stock.wv.vectors)


def test_an_overrides_tree_and_negatives_are_the_ones_in_use(tmp_path):
    class Even(gensim_subword.Word2Vec):
        def create_binary_tree(self):
            counts = self.wv.expandos["count"].copy()
            self.wv.expandos["count"][:] = 1
            super().create_binary_tree()
            self.wv.expandos["count"][:] = counts

        def make_cum_table(self, domain=2**31 - 1):
            self.cum_table = np.linspace(0, domain, len(self.wv) + 1)[1:]

    model = Even([["a"] * 50 + ["b"] * 9 + ["c", "c", "d"]], hs=1, **SMALL)
    model.save(tmp_path / "model")
    for each in model, Even.load(tmp_path / "model"):
        assert [len(each.wv.get_vecattr(word, "code")) for word in "abcd"] == [2] * 4
        np.testing.assert_allclose(each.cum_table / 2**31, [0.25, 0.5, 0.75, 1], atol=1e-6)
