"""How often a corpus is read."""

import threading

import gensim.models
import numpy as np
import pytest
from gensim.models import word2vec
from gensim.models.doc2vec import TaggedLineDocument
from gensim.models.phrases import Phrases
from numpy.testing import assert_array_equal
from state.pets import KINDS, SENTENCES, callback, corpus_for, made

import gensim_subword
from gensim_subword.models import model as models


class Shrinking:
    """Each pass has one sentence fewer."""

    def __init__(self, kind):
        self.sentences, self.passes = corpus_for(kind), 0

    def __iter__(self):
        self.passes += 1
        yield from self.sentences[self.passes :]


@pytest.fixture
def readings(monkeypatch):
    def encode(self, *arguments):
        seen.append(original(self, *arguments))
        return seen[-1]

    seen, original = [], models.Model._encode
    monkeypatch.setattr(models.Model, "_encode", encode)
    return seen


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("callbacks", [[], [callback()]], ids=["alone", "with a callback"])
def test_a_changing_corpus_is_read_as_often_as_in_gensim(kind, callbacks):
    found = []
    for package in gensim_subword, gensim.models:
        model = made(kind, package, corpus := Shrinking(kind), epochs=3, callbacks=callbacks)
        counts = model.train(corpus, total_examples=60, epochs=4, callbacks=callbacks)
        found.append((corpus.passes, kind == "Doc2Vec" or counts))  # gensim's Doc2Vec returns None
    assert found[0] == found[1]


def test_each_epoch_trains_its_own_pass():
    class Pairs:
        passes = iter([["cat", "dog"], ["tea", "cup"], ["purr", "bark"]])

        def __iter__(self):
            return iter([next(self.passes)] * 30)

    model = made("Word2Vec")
    before = model.wv.vectors.copy()
    model.train(Pairs(), epochs=3)
    moved = {model.wv.index_to_key[i] for i in np.flatnonzero((model.wv.vectors != before).any(1))}
    assert moved == {"cat", "dog", "tea", "cup", "purr", "bark"}


def test_the_next_pass_is_read_while_an_epoch_trains():
    class Watching:
        def __iter__(self):
            names = [thread.name for thread in threading.enumerate()]
            seen.append((len(model.epoch_losses), any("gensim-subword" in n for n in names)))
            return iter(SENTENCES * 20)

    seen, model = [], made("Word2Vec", epochs=1)
    model.train(Watching(), epochs=3)
    assert seen == [(1, False), (1, True), (2, True)]


@pytest.mark.parametrize("event", ["on_epoch_begin", "on_epoch_end"])
def test_what_a_callback_does_to_a_list_counts_as_in_gensim(event):
    counts = []
    for package in gensim_subword, gensim.models:
        corpus = [list(sentence) for sentence in SENTENCES]
        listener = callback(**{event: lambda _, corpus=corpus: corpus.pop(0) and corpus[0].pop()})
        model = made("Word2Vec", package)
        counts.append(model.train(corpus, total_examples=60, epochs=3, callbacks=[listener]))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    "corpus",
    [
        lambda path: {"corpus_file": path, "callbacks": [callback()]},
        lambda path: {"corpus": word2vec.LineSentence(str(path)), "callbacks": [callback()]},
        lambda path: {"corpus": word2vec.PathLineSentences(str(path))},
        lambda path: {"corpus": word2vec.Text8Corpus(str(path))},
        lambda path: {"corpus": Phrases(SENTENCES).freeze()[word2vec.LineSentence(str(path))]},
        lambda _: {"corpus": SENTENCES},
        lambda _: {"corpus": np.array(SENTENCES)},
        lambda _: {"corpus": pytest.importorskip("pandas").Series(SENTENCES)},
        lambda _: {"corpus": iter(SENTENCES), "callbacks": [callback()]},
    ],
)
def test_what_cannot_change_is_read_once(corpus, readings, tmp_path):
    (path := tmp_path / "corpus").write_text("\n".join(map(" ".join, SENTENCES)), "utf-8")
    model = made("Word2Vec", epochs=3, **{"corpus": None} | corpus(path))
    assert sum(each.total_words > 0 for each in readings) == 1
    assert len(model.epoch_losses) == 3 and all(model.epoch_losses)


def test_gensims_reader_of_documents_is_read_once(monkeypatch, tmp_path):
    (path := tmp_path / "corpus").write_text("\n".join(map(" ".join, SENTENCES)), "utf-8")
    passes, read = [], TaggedLineDocument.__iter__
    monkeypatch.setattr(TaggedLineDocument, "__iter__", lambda self: passes.append(1) or read(self))
    made("Doc2Vec", corpus=TaggedLineDocument(str(path)))
    assert passes == [1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("first_use", ["constructor", "train", "build_vocab and train"])
def test_no_call_trains_an_earlier_calls_batch(kind, first_use):
    batch = iter(corpus_for(kind))
    model = made(kind, corpus=batch if first_use == "constructor" else ...)
    if first_use == "build_vocab and train":
        model.build_vocab(batch, update=True)
    if first_use != "constructor":
        assert model.train(batch) == (960, 960)
    before, counts = model.wv.vectors.copy(), model.wv.expandos["count"].copy()
    with pytest.warns(RuntimeWarning, match="nothing was trained"):
        assert model.train(batch) == (0, 0)
    model.build_vocab(batch, update=True)
    assert_array_equal(model.wv.vectors, before)
    assert_array_equal(model.wv.expandos["count"], counts)


def test_no_call_counts_an_earlier_calls_batch():
    model, batch = made("Word2Vec"), iter(SENTENCES)
    model.build_vocab(batch, update=True)
    counts = model.wv.expandos["count"].copy()
    model.build_vocab(batch, update=True)
    assert_array_equal(model.wv.expandos["count"], counts)
