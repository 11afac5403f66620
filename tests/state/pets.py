"""Tiny models of each kind, ours and gensim's, on one corpus."""

import io
import pickle

import gensim.models
import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

import gensim_subword
from gensim_subword import TaggedDocument, load

KINDS = "Word2Vec", "FastText", "Doc2Vec"
WORDS = "cat cats kitten purr dog dogs puppy bark café tea milk cup".split()  # noqa: SIM905
_PICKS = np.random.default_rng(0).choice(4, (60, 8), p=[0.1, 0.2, 0.3, 0.4])
SENTENCES = [[WORDS[4 * (n % 3) + i] for i in row] for n, row in enumerate(_PICKS)]
SMALL = {"vector_size": 10, "workers": 1, "epochs": 2, "sample": 0, "min_count": 1}


def corpus_for(kind, sentences=SENTENCES):
    if kind != "Doc2Vec":
        return sentences
    return [TaggedDocument(words, [f"d{n % 5}"]) for n, words in enumerate(sentences)]


def made(kind, package=gensim_subword, corpus=..., **changes):
    settings = SMALL | ({"bucket": 5000} if kind == "FastText" else {}) | changes
    return getattr(package, kind)(corpus_for(kind) if corpus is ... else corpus, **settings)


def train(model, sentences=SENTENCES, epochs=2, **options):
    corpus = corpus_for(type(model).__name__, sentences)
    return model.train(corpus, total_examples=len(corpus), epochs=epochs, **options)


def callback(**events):
    """Each event is a function of the model."""
    listener = CallbackAny2Vec()
    vars(listener).update(events)
    return listener


def reloaded(model, **options):
    model.save(file := io.BytesIO())
    return load(io.BytesIO(file.getvalue()), **options)


def every_copy(model, folder):
    """The model's `wv` after each way of saving, exporting and converting it, by name."""
    from gensim_subword.cli.main import run

    model.save(folder / "model")
    model.save_facebook(folder / "m.bin")
    model.wv.save(str(folder / "m.kv"))
    model.wv.save_word2vec_format(str(folder / "m.vec"))
    model.to_gensim().save(str(folder / "m.gensim"))
    assert run(["convert", str(folder / "model"), str(folder / "half"), "--float16"]) == 0
    assert run(["convert", str(folder / "model"), str(folder / "converted.kv")]) == 0
    copies = {name: load(folder / name).wv for name in ("model", "m.bin", "m.vec", "half")}
    for name in "m.kv", "converted.kv":
        copies[name] = gensim.models.KeyedVectors.load(str(folder / name))
    return copies | {
        "m.gensim": gensim.models.Word2Vec.load(str(folder / "m.gensim")).wv,
        "to_gensim": model.to_gensim().wv,
        "from_gensim": type(model).from_gensim(model.to_gensim()).wv,
        "pickle": pickle.loads(pickle.dumps(model)).wv,
        "pickle of wv": pickle.loads(pickle.dumps(model.wv)),
    }


def assert_every_copy_answers_alike(model, folder):
    expected = {word: model.wv[word].copy() for word in model.wv.key_to_index}
    for name, copy in (every_copy(model, folder) | {"the model": model.wv}).items():
        assert copy.key_to_index.keys() == expected.keys(), name
        for word, vector in expected.items():
            error = np.abs(copy[word] - vector).max() / np.abs(vector).max()
            assert error < (2e-3 if name == "half" else 1e-5), (name, word)
