"""The suite can fail: each fault, planted in a sound subject, is caught where it belongs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim_subword_validation import Model, Trial, validate
from gensim_subword_validation.adapters.ours import GensimSubword
from gensim_subword_validation.adapters.stock_gensim import Gensim
from gensim_subword_validation.checks import behaviour, interface, programs, state
from gensim_subword_validation.checks.probing import Maker
from gensim_subword_validation.reference.pieces import Formula, ngrams
from gensim_subword_validation.reference.update import Trainer
from gensim_subword_validation.stock import models
from judging import planted

pytestmark = pytest.mark.slow


def failures(subject, trial, check):
    report = validate(subject, trial, [check])
    found = {f.name: f.counter_example for f in report.findings if f.failures}
    assert not any(example.startswith("raised") for example in found.values()), found
    assert report.passed == (not found)
    return found


def test_unsigned_bytes_in_the_hash(little):
    def textbook_fnv(data):
        state = 2166136261
        for byte in data:
            state = (state ^ byte) * 16777619 % 2**32
        return state

    class Unsigned(GensimSubword):
        def buckets(self, ngrams, bucket):
            return [textbook_fnv(ngram.encode()) % bucket for ngram in ngrams]

    found = failures(Unsigned(), little, "hashing")
    assert {"hashing/corpus", "hashing/unicode"} <= found.keys()
    assert found["hashing/unicode"].startswith(r"'\x80' in")  # the first byte with a sign


def by_byte(word, low, high):
    as_bytes = word.encode().decode("latin-1")
    return [piece.decode().encode("latin-1") for piece in ngrams(as_bytes, low, high)]


def without_marks(word, low, high):
    return [piece for piece in ngrams(word, low, high) if piece == piece.strip(b"<>")]


CUTTING = {
    "cut by byte": (by_byte, "é"),
    "repeats dropped": (lambda *how: list(dict.fromkeys(ngrams(*how))), None),
    "no boundary marks": (without_marks, ""),
    "whole word left out": (
        lambda word, *n: [piece for piece in ngrams(word, *n) if piece != f"<{word}>".encode()],
        "",
    ),
    "ordered by length": (lambda *how: sorted(ngrams(*how), key=lambda p: len(p.decode())), "a"),
}


@pytest.mark.parametrize("fault", CUTTING)
def test_wrong_ngrams(little, fault):
    cut, smallest = CUTTING[fault]

    class Cutter(GensimSubword):
        ngram_sample = 100

        def ngrams(self, words, min_n, max_n):
            return [cut(word, min_n, max_n) for word in words]

    example = failures(Cutter(), little, "ngrams")["ngrams/grid"]
    assert smallest is None or example.startswith(f"{smallest!r} at lengths")


class Altered(Model):
    """A real model, seen through changed weights or another formula."""

    def __init__(self, model, change=lambda weights: weights, compose=None):
        self.model, self.change, self.compose = model, change, compose

    def weights(self):
        return self.change(self.model.weights())

    def vectors(self, words):
        formula = Formula(self.weights())
        if self.compose is None:
            return formula.vectors(words)
        return np.array([self.compose(formula.rows(w), w in formula.index) for w in words])


@pytest.mark.parametrize(
    "compose",
    [
        lambda rows, known: rows.sum(0) / max(len(rows) - known, 1),
        lambda rows, known: rows.sum(0) / (len(rows) + (not known)),
        lambda rows, known: rows[int(known) :].sum(0) / max(len(rows), 1),
    ],
    ids=["known words over n", "unseen words over n + 1", "own row left out"],
)
def test_wrong_composition(little, compose):
    class Composer(GensimSubword):
        def load(self, path):
            return Altered(super().load(path), compose=compose)

        def train(self, sentences, settings):
            return Altered(super().train(sentences, settings), compose=compose)

    found = failures(Composer(), little, "composition")
    assert found.keys() == {"composition/from-gensim-bin", "composition/formula"}


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda s: {**s, "min_count": s["min_count"] + 1}, "min-count"),
        (lambda s: {**s, "max_final_vocab": None}, "max-final-vocab"),
        (lambda s: {**s, "trim_rule": None}, "trim-rule"),
        (lambda s: {**s, "sorted_vocab": 0}, "indexes"),
        (lambda s: {**s, "sample": s["sample"] * 1.001}, "keep-probabilities"),
    ],
)
def test_wrong_vocabulary(little, change, finding):
    class Counter(GensimSubword):
        def build(self, sentences, settings):
            return super().build(sentences, change(settings))

    assert f"vocabulary/{finding}" in failures(Counter(), little, "vocabulary")


def test_ngram_rows_never_updated(little):
    class Frozen(Gensim):
        def build(self, sentences, settings):
            built = super().build(sentences, settings)
            built.model.wv.vectors_ngrams_lockf[:] = 0
            return built

        def train(self, sentences, settings):
            built = self.build(sentences, settings)
            built.model.train(sentences, total_examples=len(sentences), epochs=settings["epochs"])
            return built

    found = failures(Frozen(), little, "update")
    assert found.keys() == {"update/subject", "update/rows-that-move"}
    assert "bucket" in found["update/rows-that-move"]


def test_the_tolerance_for_gensims_table_tells_n_from_n_plus_one(little, monkeypatch):
    monkeypatch.setattr(Trainer, "row_count", lambda self, word: 2 + len(self.buckets[word]))
    assert "update/gensim" in failures(Gensim(), little, "update")


def test_a_step_that_is_one_percent_too_long(little):
    class Hasty(GensimSubword):
        def replay(self, sentences, settings):
            longer = super().replay(sentences, {**settings, "alpha": settings["alpha"] * 1.01})
            return replace(super().replay(sentences, settings), end=longer.end)

    assert failures(Hasty(), little, "update").keys() == {"update/subject"}


def test_a_moving_bucket_under_degeneration(little):
    def leak(weights):
        weights.ngram_rows[:1] += 1e-9
        return weights

    class Leaky(GensimSubword):
        def train(self, sentences, settings):
            return Altered(super().train(sentences, settings), leak)

    found = failures(Leaky(), little, "degeneration")
    assert found.keys() == {"degeneration/buckets-rest", "degeneration/boundary"}


def test_a_word2vec_that_differs_in_one_bit(little):
    def nudge(weights):
        weights.word_rows[0, 0] = np.nextafter(weights.word_rows[0, 0], np.float32(9))
        return weights

    class Nudged(GensimSubword):
        def train_word2vec(self, sentences, settings):
            return Altered(super().train_word2vec(sentences, settings), nudge)

    assert failures(Nudged(), little, "degeneration").keys() == {"degeneration/word2vec"}


def test_a_sum_rule_export_that_forgets_gensims_whole_word(little):
    class Naive(GensimSubword):
        def train(self, sentences, settings):
            trained = super().train(sentences, settings)
            exported = trained.to_gensim()
            exported.wv.vectors_vocab = trained.weights().word_rows
            trained.to_gensim = lambda: exported
            return trained

    crowded = Trial(little.corpus, {"vector_size": 12, "bucket": 500})
    assert failures(Naive(), crowded, "sum-rule").keys() == {"sum-rule/to-gensim-object"}


@pytest.fixture(scope="module")
def one_mode():
    return Trial(settings={"sg": 1, "hs": 0, "epochs": 3, "vector_size": 12})


class Idle(Gensim):
    def train(self, sentences, settings):
        return self.build(sentences, settings)


class Shuffled(Gensim):
    def train(self, sentences, settings):
        def shuffle(weights):
            return replace(weights, ngram_rows=weights.ngram_rows[::-1])

        return Altered(super().train(sentences, settings), shuffle)


class Longer(Gensim):
    def __init__(self, factor):
        self.factor = factor

    def train(self, sentences, settings):
        epochs = int(settings["epochs"] * self.factor)
        return super().train(sentences, {**settings, "epochs": epochs})


def test_gensim_passes_on_behaviour(one_mode):
    report = validate(Gensim(), one_mode, ["behaviour"])
    assert [finding.status.value for finding in report.findings] == ["passed"] * 3


@pytest.mark.parametrize("subject", [Idle(), Shuffled(), Longer(0.5)])
def test_training_that_does_nothing_is_shuffled_or_stops_halfway(one_mode, subject):
    found = failures(subject, one_mode, "behaviour")
    assert {"behaviour/scores-skip-gram-ns", "behaviour/agreement-skip-gram-ns"} <= found.keys()


def test_a_subject_that_scores_higher_is_still_different(one_mode):
    found = failures(Longer(4), one_mode, "behaviour")
    assert found.keys() == {"behaviour/agreement-skip-gram-ns", "behaviour/scale-skip-gram-ns"}


def test_one_unlucky_run_is_not_believed(one_mode):
    class Unlucky(Gensim):
        def train(self, sentences, settings):
            train = self.build if settings["seed"] == 1 else super().train
            return train(sentences, settings)

    assert not failures(Unlucky(), one_mode, "behaviour")


def test_too_little_text_gives_no_verdict_on_behaviour(little):
    report = validate(Idle(), little, ["behaviour"])
    assert [finding.status.value for finding in report.findings] == ["skipped"]


@pytest.fixture(scope="module")
def large_job():
    return planted.only("word2vec-skip-gram-ns")


def test_gensim_passes_on_the_large_job(large_job):
    assert not failures(planted.Reseeded(), large_job, "known-answers")


@pytest.mark.parametrize("fault", planted.FAULTS)
def test_a_subtle_fault_shows_in_its_own_figure(large_job, fault, monkeypatch):
    monkeypatch.setattr(behaviour, "_MORE_RUNS", 0)
    trainer, figure = planted.FAULTS[fault]
    report = validate(planted.Reseeded(trainer), large_job, ["known-answers"])
    cases = [case for finding in report.findings for case in finding.counter_examples]
    assert any(case.startswith(figure) for case in cases), cases


def drop_in(**classes):
    class Adapter(Gensim):
        def gensim_api(self):
            return SimpleNamespace(**vars(super().gensim_api()) | classes)

    return Adapter()


def test_epochs_that_are_lost_after_a_callback(little):
    class Forgetful(Word2Vec):
        def _train_epoch(self, *arguments, cur_epoch=0, **options):
            if not cur_epoch:
                self.private = self.wv.vectors
            shown, self.wv.vectors = self.wv.vectors, self.private
            counts = super()._train_epoch(*arguments, cur_epoch=cur_epoch, **options)
            self.wv.vectors = shown
            return counts

    report = validate(drop_in(Word2Vec=Forgetful), little, ["interface"])
    cases = report.findings[-1].counter_examples
    assert any("assigns_them in Word2Vec: ['wv.vectors']" in case for case in cases), cases


def test_a_public_name_that_is_missing_or_takes_other_arguments(little):
    class Lacking(Word2Vec):
        reset_from = property()

        def predict_output_word(self, words, topn=10):
            pass

    report = validate(drop_in(Word2Vec=Lacking), little, ["interface"])
    cases = {case.split(":")[0] for case in report.findings[0].counter_examples}
    assert cases >= {"Word2Vec.reset_from exists", "arguments of Word2Vec.predict_output_word"}


def test_a_probe_proves_something_only_if_it_runs():
    """Each raises on gensim just where that is the behaviour to be compared."""
    raising = {
        probe.__name__
        for probe, kind in [*programs.PROBES, *state.PROBES]
        if str(interface._observe(probe, Maker(models, kind))).startswith("raises")
    }
    assert raising == {
        *("train_without_epochs_or_totals", "generator_as_corpus", "documents_without_tags"),
        *("unseen_word_without_buckets", "neighbours_of_untrained_word"),
    }
