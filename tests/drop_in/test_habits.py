"""What programs do to gensim's models, though its manual does not show it."""

import argparse
import copy
import datetime
import os
import pickle
import threading
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.models.phrases import Phrases
from gensim.test.utils import common_texts, lee_corpus_list

from gensim_subword import Doc2Vec, FastText, TaggedDocument, Word2Vec, load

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


def test_settings_written_into_vars_count():
    models = [kind(**SMALL) for kind in (gensim.models.Word2Vec, Word2Vec)]
    for model in models:
        vars(model).update(min_count=3, sg=1)
        model.build_vocab(common_texts)
    assert set(models[1].wv.index_to_key) == set(models[0].wv.index_to_key)
    assert (models[1].min_count, models[1].sg) == (3, 1)
    vars(models[1])["window"] = -1
    with pytest.raises(ValueError, match="window"):
        models[1].train(common_texts)


def test_a_programs_own_tokenizer_is_an_attribute_like_any_other(tmp_path):
    class Wrapper(Word2Vec):
        def __init__(self):
            self.tokenizer = str.split
            super().__init__(common_texts, **SMALL)

    assert Wrapper().tokenizer is str.split
    model = Word2Vec(common_texts, **SMALL)
    with pytest.raises(AttributeError, match="when a model is made"):
        model.tokenizer = "words"
    model.tokenizer = "spacy"
    model.train(common_texts)
    model.save(tmp_path / "model")
    for other in load(tmp_path / "model"), copy.deepcopy(model), model.to_gensim():
        assert other.tokenizer == "spacy"


def test_a_copy_keeps_an_assigned_cum_table():
    model = Word2Vec(common_texts, **SMALL)
    model.cum_table = even = np.linspace(0, 2**31 - 1, len(model.wv) + 1)[1:].round()
    np.testing.assert_allclose(copy.deepcopy(model).cum_table, even, atol=1)


def test_a_word_can_be_counted_by_hand(tmp_path):
    model = Word2Vec(**SMALL)
    model.scan_vocab(common_texts)
    model.raw_vocab["<unk>"] += 5
    model.save(tmp_path / "model")
    model = load(tmp_path / "model")
    model.prepare_vocab()
    assert model.wv.get_vecattr("<unk>", "count") == 5


@pytest.mark.parametrize("first", [["human"], ["never", "seen"]])
def test_a_stream_of_sentences_may_start_with_one_that_teaches_nothing(first):
    model = Word2Vec(**SMALL)
    model.build_vocab(common_texts)
    before = model.wv.vectors.copy()
    with pytest.warns(RuntimeWarning, match="nothing was trained"):
        model.train([first], total_examples=1, epochs=1)
    for sentence in common_texts:
        model.train([sentence], total_examples=1, epochs=1)
    assert (model.wv.vectors != before).any(axis=1).all()


def test_a_fasttext_can_be_made_narrower_by_hand(tmp_path):
    wv = FastText(common_texts, bucket=99, **SMALL).wv
    expected, axes = wv["humans"][:2], np.eye(4, 2, dtype=np.float32)
    for name in "vectors", "vectors_vocab", "vectors_ngrams":
        setattr(wv, name, getattr(wv, name) @ axes)
    wv.vector_size, wv.buckets_word = 2, None
    wv.save(tmp_path / "small.kv")
    for each in wv, gensim.models.KeyedVectors.load(str(tmp_path / "small.kv")):
        np.testing.assert_allclose(each["humans"], expected, atol=1e-7)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_vectors_can_be_written_to_a_pipe(tmp_path):
    wv, read = Word2Vec(common_texts, **SMALL).wv, []
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = threading.Thread(target=lambda: read.append(pipe.read_bytes()), daemon=True)
    reader.start()
    for path in pipe, tmp_path / "file":
        wv.save_word2vec_format(path)
    reader.join()
    assert read == [(tmp_path / "file").read_bytes()]


def test_a_value_that_holds_itself_is_left_out_of_a_file_that_opens(tmp_path):
    stock = gensim.models.Word2Vec(common_texts, **SMALL)
    stock.options = argparse.Namespace()
    stock.options.root = stock.options
    stock.save(str(tmp_path / "model"))
    with pytest.warns(RuntimeWarning, match="options .* holds itself"):
        np.testing.assert_array_equal(load(tmp_path / "model").wv.vectors, stock.wv.vectors)


NAMED = [TaggedDocument(words, [f"text {n}"]) for n, words in enumerate(common_texts)]


@pytest.mark.parametrize("whole", [False, True])
def test_a_doc2vec_without_its_documents_infers_and_saves(whole, tmp_path):
    model = Doc2Vec(NAMED, **SMALL)
    expected = model.infer_vectors(common_texts)
    if whole:
        model.dv = None
    else:
        model.dv.vectors = np.empty((0, 4))
    model.save(tmp_path / "model")
    for each in model, load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(each.infer_vectors(common_texts), expected)
    with pytest.raises(ValueError, match="dropped"):
        model.train(NAMED)


def test_a_files_lines_train_named_documents_by_position(tmp_path):
    (tmp_path / "texts").write_text("\n".join(map(" ".join, common_texts)))
    by_name, by_line = Doc2Vec(NAMED, **SMALL), Doc2Vec(**SMALL)
    by_line.build_vocab(NAMED)
    by_line.train(corpus_file=tmp_path / "texts")
    assert by_line.dv.index_to_key == by_name.dv.index_to_key
    np.testing.assert_array_equal(by_line.dv.vectors, by_name.dv.vectors)


def test_a_tree_whose_rarest_nodes_are_untouched_counts_as_trained():
    labelled = [
        TaggedDocument(words, [f"label {n % 3}"]) for n, words in enumerate(lee_corpus_list)
    ]
    model = Doc2Vec(dm=0, hs=1, negative=0, **SMALL)
    model.build_vocab(labelled)
    model.train(labelled[150:160])
    model.train_count, model.epoch_losses, before = 0, [], model.syn1.copy()
    model.build_vocab(labelled[:9], update=True)
    model.train(labelled[:9], start_alpha=1e-9, end_alpha=1e-9)
    assert np.abs(model.syn1 - before).max() < 0.01 * np.abs(before).max()
