"""What programs do to gensim's models, though its manual does not show it."""

import argparse
import datetime
import os
import pickle
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.models.phrases import Phrases
from gensim.test.utils import common_texts

from gensim_subword import FastText, Word2Vec, load

SMALL = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1}
NOW = datetime.datetime(2020, 2, 29, 12, tzinfo=datetime.timezone.utc)


def test_companions_of_a_model_open_without_trust_and_are_saved_again(tmp_path):
    stock, path = gensim.models.Word2Vec(common_texts, **SMALL), str(tmp_path / "model")
    stock.dictionary = gensim.corpora.Dictionary(common_texts)
    stock.phrases = Phrases(common_texts, min_count=1, threshold=1)
    stock.frozen = stock.phrases.freeze()
    stock.run = argparse.Namespace(at=NOW, day=NOW.date(), took=NOW - NOW, data=Path("a/b"))
    stock.save(path)
    load(path).to_gensim().save(path)
    for model in load(path), gensim.models.Word2Vec.load(path):
        assert model.run == stock.run
        assert model.dictionary.doc2bow(["graph"]) == stock.dictionary.doc2bow(["graph"])
        assert model.phrases[["graph", "minors"]] == model.frozen[["graph", "minors"]]
        assert model.frozen[["graph", "minors"]] == ["graph_minors"]


def scorer(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return 1.0


def test_a_companion_that_needs_code_is_left_out_whole(tmp_path):
    stock = gensim.models.Word2Vec(common_texts, **SMALL)
    stock.tfidf = gensim.models.TfidfModel([[(0, 1)]])
    stock.phrases = Phrases(common_texts, scoring=scorer)
    stock.save(str(tmp_path / "model"))
    with pytest.warns(RuntimeWarning, match="is left out") as caught:
        model = load(tmp_path / "model")
    assert len(caught) == 2 and not hasattr(model, "tfidf") and not hasattr(model, "phrases")


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_companions_own_pickles_are_not_run(tmp_path):
    stock = gensim.models.Word2Vec(common_texts, **SMALL)
    stock.dictionary = gensim.corpora.Dictionary()
    vars(stock.dictionary)["__scipys"], vars(stock)["__recursive_saveloads"] = ["x"], ["dictionary"]
    (tmp_path / "model").write_bytes(pickle.dumps(stock))
    (tmp_path / "model.dictionary.x.npy").write_bytes(pickle.dumps(Planted(tmp_path / "ran")))
    with pytest.warns(RuntimeWarning, match="is left out"):
        load(tmp_path / "model")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("odd", [{"sg": 2}, {"min_count": 2.5}, {"workers": 0}], ids=str)
def test_settings_that_gensim_never_checked_open(odd, tmp_path):
    stock = gensim.models.Word2Vec(**SMALL | odd)
    stock.build_vocab(common_texts)
    stock.save(str(tmp_path / "model"))
    model = load(tmp_path / "model")
    model.build_vocab(common_texts)
    assert model.wv.index_to_key == stock.wv.index_to_key and model.sg == bool(stock.sg)


def test_vars_shows_the_settings_and_history():
    stock, ours = (kind(common_texts, **SMALL) for kind in (gensim.models.Word2Vec, Word2Vec))
    stock.window = ours.window = 2
    names = "window", "alpha", "vector_size", "negative", "corpus_count", "train_count"
    for model in ours, pickle.loads(pickle.dumps(ours)):
        assert [vars(model)[name] for name in names] == [vars(stock)[name] for name in names]


@pytest.mark.parametrize("with_row", [False, True])
def test_a_padding_key_keeps_its_index(with_row, tmp_path):
    model = Word2Vec(common_texts, **SMALL)
    words = model.wv.key_to_index["<pad>"] = len(model.wv)
    if with_row:
        model.wv.vectors = np.vstack([model.wv.vectors, np.zeros(4, np.float32)])
    model.save(tmp_path / "model")
    for keyed in model.wv, load(tmp_path / "model").wv:
        assert keyed.key_to_index["<pad>"] == words and keyed["<pad>"].any() != with_row


def test_what_is_worked_out_once_follows_the_words():
    model = FastText(common_texts, bucket=50, hs=1, **SMALL)
    assert model.wv.buckets_word is model.wv.buckets_word and model.cum_table is model.cum_table
    model.build_vocab([["a", "newcomer"]], update=True)
    model.wv.add_vector("another", np.ones(4))
    stock = model.to_gensim()
    stock.wv.recalc_char_ngram_buckets()
    for ours, theirs in zip(model.wv.buckets_word, stock.wv.buckets_word, strict=True):
        assert sorted(ours) == sorted(theirs)
    assert len(model.cum_table) == len(stock.cum_table)
