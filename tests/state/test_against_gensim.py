"""Random public operations on our model and on gensim's must change the same things.

Training draws other random numbers, so what is compared is which rows an operation changed.
"""

import pickle
import tempfile
from pathlib import Path

import gensim.models
import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)
from state.pets import callback, corpus_for, made, train

import gensim_subword

# No two share an n-gram, so that changing one word's rows changes no other word.
WORDS = ["".join(chr(0x100 + 3 * n + i) for i in range(3)) for n in range(12)]
START = [WORDS[:n] for n in range(2, 8)] * 3
NUMBERS = st.integers(0, 99)


def own_rows(model):
    return "vectors_vocab" if hasattr(model.wv, "bucket") else "vectors"


def tables(model):
    wv, words = model.wv, model.wv.index_to_key
    found = {("vector", word): wv[word] for word in words}
    found |= {("count", word): wv.get_vecattr(word, "count") for word in words}
    for name, rows in ("own row", getattr(wv, own_rows(model))), ("output", model.syn1neg):
        found |= {(name, word): row for word, row in zip(words, rows, strict=True)}
    if hasattr(model, "dv"):
        found |= {("document", tag): model.dv[tag] for tag in model.dv.index_to_key}
    found["attribute", "note"] = getattr(model, "note", -1)
    return {key: np.array(value, float) for key, value in found.items()}


def changes(before, after):
    kept = before.keys() & after.keys()
    same = {key for key in kept if np.allclose(before[key], after[key], rtol=1e-6, atol=2e-7)}
    return (before.keys() | after.keys()) - same


def keep_only(model, places):
    """What programs do, which is all that we need."""
    wv = model.wv
    wv.vectors, wv.index_to_key = wv.vectors[places], [wv.index_to_key[i] for i in places]
    wv.key_to_index = {word: i for i, word in enumerate(wv.index_to_key)}


def repair(stock, places):
    """What gensim needs besides."""
    wv, stock.syn1neg = stock.wv, stock.syn1neg[places]
    wv.expandos, wv.norms = {name: row[places] for name, row in wv.expandos.items()}, None
    locks = getattr(wv, name := f"{own_rows(stock)}_lockf")
    setattr(wv, name, locks[places] if len(locks) > 1 else locks)
    if hasattr(wv, "bucket"):
        wv.vectors_vocab = wv.vectors_vocab[places]
        wv.recalc_char_ngram_buckets()
    stock.make_cum_table()


class BothModels(RuleBasedStateMachine):
    kind = None

    @initialize(sg=st.integers(0, 1))
    def start(self, sg):
        options = {"dm": 1 - sg} if self.kind == "Doc2Vec" else {"sg": sg}
        options |= {"bucket": 100_000} if self.kind == "FastText" else {}
        options |= {"vector_size": 4, "alpha": 0.05, "min_alpha": 0.05}
        self.ours, self.stock = (
            made(self.kind, package, corpus_for(self.kind, START), **options)
            for package in (gensim_subword, gensim.models)
        )
        for model in self.ours, self.stock:  # long, so that every step is plain to see
            model.syn1neg[:] = np.random.default_rng(0).uniform(-0.5, 0.5, model.syn1neg.shape)

    def compare(self, operation, ignoring=()):
        """`operation` changes a model, and may return one to take its place."""
        found = []
        for name in "ours", "stock":
            before = tables(model := getattr(self, name))
            setattr(self, name, model := operation(model) or model)
            found.append({key for key in changes(before, tables(model)) if key[0] not in ignoring})
        assert found[0] == found[1]
        assert self.ours.wv.index_to_key == self.stock.wv.index_to_key

    def word(self, number):
        return self.ours.wv.index_to_key[number % len(self.ours.wv)]

    @rule(
        name=st.sampled_from(["vectors", "own", "syn1neg", "dv"]),
        row=NUMBERS,
        in_place=st.booleans(),
        from_callback=st.booleans(),
    )
    def write(self, name, row, in_place, from_callback):
        def change(model):
            owner, attribute = {
                "vectors": (model.wv, "vectors"),
                "own": (model.wv, own_rows(model)),
                "syn1neg": (model, "syn1neg"),
                "dv": (getattr(model, "dv", model.wv), "vectors"),
            }[name]
            rows = getattr(owner, attribute) if in_place else getattr(owner, attribute).copy()
            rows[row % len(rows)] += 0.05
            setattr(owner, attribute, rows)

        def during_training(model):
            steps = {"start_alpha": 1e-12, "end_alpha": 1e-12}
            train(model, [WORDS], callbacks=[callback(on_epoch_end=change)], **steps)
            model.alpha = model.min_alpha = 0.05
            if self.kind == "FastText":  # ours is current after the last callback, gensim's too
                model.wv.adjust_vectors()

        self.compare(during_training if from_callback else change)

    # gensim's DM looks a word's lock up by the number of the documents' locks.
    @precondition(lambda self: not getattr(self.stock, "dm", False))
    @rule(row=NUMBERS, factor=st.sampled_from([0, 1]), documents=st.booleans())
    def lock(self, row, factor, documents):
        def change(model):
            documents_too = documents and hasattr(model, "dv")
            owner = model.dv if documents_too else model.wv
            name = "vectors_lockf" if documents_too else f"{own_rows(model)}_lockf"
            locks = np.resize(getattr(owner, name), len(owner))
            locks[row % len(owner)] = factor
            setattr(owner, name, locks)

        self.compare(change)

    @rule(numbers=st.lists(NUMBERS, min_size=2, max_size=4))
    def train_some_words(self, numbers):
        sentence = list(dict.fromkeys(map(self.word, numbers)))
        if len(sentence) > 1:
            # Which rows are drawn as negatives is chance.
            self.compare(lambda model: train(model, [sentence] * 5) and None, ignoring=["output"])

    @rule(numbers=st.lists(NUMBERS, min_size=1, max_size=3))
    def update_vocabulary(self, numbers):
        def change(model):
            old, name = len(model.wv), f"{own_rows(model)}_lockf"
            sentences = [[WORDS[n % len(WORDS)] for n in numbers]] * 5
            model.build_vocab(corpus_for(self.kind, sentences), update=True)
            if model is self.stock and len(locks := getattr(model.wv, name)) > 1:
                more = np.ones(len(model.wv) - old, np.float32)  # gensim would repeat the first
                setattr(model.wv, name, np.append(locks, more))

        self.compare(change)

    @precondition(lambda self: len(self.ours.wv) > 3)
    @rule(seed=NUMBERS, dropped=st.integers(0, 1))
    def reorder_and_cut(self, seed, dropped):
        places = np.random.default_rng(seed).permutation(len(self.ours.wv))[dropped:]

        def change(model):
            keep_only(model, places)
            if model is self.stock:
                repair(model, places)
            else:
                model.predict_output_word([self.word(0)])  # any use brings the rest into step

        self.compare(change)

    @rule()
    def sort(self):
        def change(model):
            if model is self.ours:
                return model.wv.sort_by_descending_frequency()
            places = [model.wv.key_to_index[word] for word in self.ours.wv.index_to_key]
            keep_only(model, places)
            return repair(model, places)

        self.compare(change)
        assert (np.diff(self.ours.wv.expandos["count"]) <= 0).all()

    @precondition(lambda self: self.kind == "FastText")
    @rule()
    def adjust_vectors(self):
        self.compare(lambda model: model.wv.adjust_vectors())

    @rule(value=NUMBERS)
    def set_attribute(self, value):
        self.compare(lambda model: setattr(model, "note", value))

    @rule()
    def pickled(self):
        self.compare(lambda model: pickle.loads(pickle.dumps(model)))

    @rule()
    def saved(self):
        def change(model):
            with tempfile.TemporaryDirectory() as folder:
                model.save(path := str(Path(folder, "model")))
                loaded = type(model).load(path)
            if model is self.stock:  # gensim's FastText forgets vectors that were written to
                loaded.wv.vectors = model.wv.vectors
            return loaded

        self.compare(change)


@pytest.mark.filterwarnings("ignore:nothing was trained")
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec"])
def test_random_operations_change_what_they_change_in_gensim(kind):
    options = settings(
        max_examples=40,
        stateful_step_count=20,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(type(kind, (BothModels,), {"kind": kind}), settings=options)
