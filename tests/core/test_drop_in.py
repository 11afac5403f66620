"""The models against gensim's own, and without it."""

import inspect
import logging

import gensim.models
import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.test.utils import datapath
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

import gensim_subword
from gensim_subword import FastText, Word2Vec
from gensim_subword.weights.ngram_table import NgramTable

SMALL = {"vector_size": 16, "workers": 1, "epochs": 3}


@pytest.mark.parametrize("name", ["FastText", "Word2Vec"])
@pytest.mark.parametrize("method", ["__init__", "build_vocab", "build_vocab_from_freq", "train"])
def test_arguments_are_gensims_in_order_with_its_defaults(name, method):
    def positional(package):
        parameters = inspect.signature(getattr(getattr(package, name), method)).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]

    assert positional(gensim_subword) == positional(gensim.models)


def rule(word, count, min_count):
    return {"a": RULE_DISCARD, "z": RULE_KEEP}.get(word[0], RULE_DEFAULT)


def assert_same_vocabulary(ours, theirs):
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    for name in "count", "sample_int":
        np.testing.assert_array_equal(ours.wv.expandos[name], theirs.wv.expandos[name])
    for name in "corpus_count", "corpus_total_words", "effective_min_count":
        assert getattr(ours, name) == getattr(theirs, name)
    np.testing.assert_allclose(ours.cum_table, theirs.cum_table, atol=1)


@pytest.mark.parametrize("trim_rule", [None, rule])
@pytest.mark.parametrize(
    "settings",
    [{}, {"max_vocab_size": 1500}, {"max_final_vocab": 300}, {"sorted_vocab": 0}, {"sample": 40}],
    ids=str,
)
def test_vocabulary_and_its_update_are_gensims(lee, settings, trim_rule):
    models = Word2Vec(vector_size=4, **settings), gensim.models.Word2Vec(vector_size=4, **settings)
    for part, update in (lee[:100], False), (lee[100:150], True):
        for model in models:
            model.build_vocab(part, update=update, trim_rule=trim_rule)
        assert_same_vocabulary(*models)
        np.testing.assert_array_equal(models[0].wv.vectors, models[1].wv.vectors)


def test_vocabulary_from_counts_with_the_null_word():
    models = Word2Vec(null_word=1, min_count=2), gensim.models.Word2Vec(null_word=1, min_count=2)
    for model in models:
        model.build_vocab_from_freq({"a": 3, "b": 90, "c": 1, "d": 3}, corpus_count=7)
    assert_same_vocabulary(*models)


def test_training_and_queries_need_none_of_gensims_trainer(lee, monkeypatch):
    def forbidden(*_, **__):
        raise AssertionError("this must not be called")

    for module in gensim.models.fasttext, gensim.models.fasttext_inner, gensim.models.word2vec:
        for name in vars(module):
            if name.startswith(("ft_", "compute_ngrams", "train_", "keep_vocab", "_assign_binary")):
                monkeypatch.setattr(module, name, forbidden)
    for name in "scan_vocab", "prepare_vocab", "make_cum_table", "train":
        monkeypatch.setattr(gensim.models.Word2Vec, name, forbidden)
    monkeypatch.setattr(NgramTable, "bucket_rows", forbidden)  # the dense table

    wv = FastText([[w.lower() for w in s] for s in lee], sg=1, hs=1, **SMALL).wv
    assert isinstance(wv, FastTextKeyedVectors)
    assert "government" in dict(wv.most_similar("governmment"))
    assert wv.similarity("minister", "ministers") > wv.similarity("minister", "wicket")
    assert wv.get_sentence_vector(["the", "unseeen"]).any()
    assert np.isfinite(wv.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0])
    assert wv.evaluate_word_analogies(datapath("questions-words.txt"))[1][-1]["incorrect"]
    with pytest.raises(AssertionError):
        gensim.models.FastText(lee[:5], bucket=10)


def test_batches_equal_single_queries(lee):
    wv = FastText(lee, sg=1, **SMALL).wv
    words = ["the", "goverment", "中", "Australia", "ministerial"]
    np.testing.assert_array_equal(wv[words], [wv[word] for word in words])
    for word, found in zip(words, wv.most_similar_batch(words, topn=4), strict=True):
        single = wv.most_similar(word, topn=4) if word in wv else []
        # Words that tie to rounding may swap, so the cosines are compared.
        assert [cosine for _, cosine in found] == pytest.approx([c for _, c in single], abs=1e-5)
        assert all(wv.similarity(word, w) == pytest.approx(c, abs=1e-5) for w, c in found)


@pytest.mark.parametrize("model_class", [FastText, Word2Vec])
def test_callbacks_see_current_vectors_and_the_cumulative_loss(lee, model_class):
    class Watcher(CallbackAny2Vec):
        events, vectors, losses = [], [], []

        def __getattribute__(self, name):
            Watcher.events += [name] if name.startswith("on_") else []
            return super().__getattribute__(name)

        def on_epoch_end(self, model):
            self.vectors.append(model.wv["the"].copy())
            self.losses.append(model.get_latest_training_loss())

    model = model_class(lee, callbacks=[Watcher()], **SMALL)
    order = list(dict.fromkeys(Watcher.events))
    assert order == ["on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"]
    assert len({vector.tobytes() for vector in Watcher.vectors}) == 3
    np.testing.assert_array_equal(Watcher.vectors[-1], model.wv["the"])
    # An untrained guess costs log 2 for the word and for each of five negatives.
    assert 6 * np.log(2) > model.epoch_losses[0] > model.epoch_losses[2] > 2
    kept, read = model.train(lee, epochs=1)
    assert read == sum(map(len, lee))
    np.testing.assert_allclose(
        np.diff([0, *Watcher.losses]) / kept, model.epoch_losses[:3], rtol=0.02
    )
    assert model.get_latest_training_loss() == pytest.approx(kept * model.epoch_losses[3], rel=0.01)
    assert model.wv.vectors.flags.c_contiguous


def test_declared_size_sets_the_fall_of_the_step_size(lee):
    model = Word2Vec(**SMALL)
    model.build_vocab(lee)
    model.train(lee, total_examples=4 * len(lee), epochs=1, start_alpha=0.04, end_alpha=0)
    assert model.min_alpha_yet_reached == pytest.approx(0.03)


def test_predictions_are_gensims_on_the_same_weights(lee):
    model = Word2Vec(lee, **SMALL)
    context = ["Prime", "John", "no-such-word"]
    expected = model.to_gensim().predict_output_word(context)
    assert dict(model.predict_output_word(context)) == pytest.approx(dict(expected), rel=1e-4)
    assert model.predict_output_word(["no-such-word"]) is None


def test_memory_estimate_counts_the_rows_in_use(lee):
    model = FastText(lee, hs=1, **SMALL)
    report = model.estimate_memory()
    assert report["syn0_vocab"] == model.wv.vectors_vocab.nbytes
    assert report["syn0_ngrams"] == (len(np.unique(model.wv.vectors_ngrams, axis=0)) - 1) * 16 * 4
    assert report["syn1"] == report["syn1neg"] == model.syn1neg.nbytes
    assert 2 * report["total"] == sum(report.values())


def test_quiet_but_logged(lee, capfd, caplog):
    with caplog.at_level(logging.INFO, "gensim_subword"):
        FastText(lee, **SMALL)
    assert capfd.readouterr() == ("", "")
    assert "epoch 3" in caplog.text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vector_size", 0), ("window", 0), ("window", 2.5), ("epochs", 0), ("workers", 0),
        ("workers", -2), ("alpha", 0), ("alpha", float("nan")), ("negative", 0), ("negative", -1),
        ("sample", -1), ("bucket", -1), ("min_n", "3"), ("sg", 2), ("seed", -1),
        ("min_count", None), ("composition", "max"), ("encoding", "klingon"),
        ("tokenizer", "spacy"), ("epochs", float("inf")), ("callbacks", [print]),
    ],
)  # fmt: skip
def test_bad_settings_are_named_before_the_corpus_is_read(name, value):
    corpus = iter([["a", "b"]])
    with pytest.raises((ValueError, TypeError), match=name.rstrip("s")):
        FastText(corpus, **{name: value})
    assert list(corpus)


def test_settings_are_checked_when_assigned():
    model = FastText()
    model.alpha -= 0.005
    assert model.alpha == pytest.approx(0.02)
    with pytest.raises(ValueError, match="window"):
        model.window = -1
    with pytest.raises(AttributeError, match="vector_size"):
        model.vector_size = 5


def test_a_batch_large_enough_for_threads_gives_gensims_vectors(lee):
    model = FastText(lee[:50], vector_size=21, bucket=2000, epochs=1, workers=1)
    words = [f"{word}{n}" for n, word in enumerate(model.wv.index_to_key * 40)] + ["the"]
    assert len(words) > 8192
    np.testing.assert_allclose(model.wv[words], model.to_gensim().wv[words], atol=1e-6)
