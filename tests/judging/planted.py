"""Subtle faults, planted in gensim's trainer. Run this file to count how often each is caught."""

import threading

from gensim.models import Word2Vec
from gensim_subword_validation import Trial, validate
from gensim_subword_validation.adapters.stock_gensim import Gensim


class LosesAWorker(Word2Vec):
    def _do_train_job(self, sentences, alpha, inits):
        worker = threading.get_ident()
        if vars(self).setdefault("unlucky", worker) == worker:
            alpha = 0.0
        return super()._do_train_job(sentences, alpha, inits)


def skips_the_last_fifth(sentences, **settings):
    model = Word2Vec(**settings)
    model.build_vocab(sentences)
    kept = sentences[: len(sentences) * 4 // 5]
    model.train(kept, total_examples=len(sentences), epochs=model.epochs)
    return model


def changing(name, change):
    def train(sentences, **settings):
        return Word2Vec(sentences, **{**settings, name: change(settings.get(name))})

    return train


# Each with the figure that gives it away.
FAULTS = {
    "the last fifth of the corpus skipped": (skips_the_last_fifth, "whole corpus"),
    "half the step size": (changing("alpha", lambda alpha: alpha / 2), "rare length"),
    "a window one too narrow": (changing("window", lambda window: window - 1), "window's edge"),
    "uniform negatives": (changing("ns_exponent", lambda _: 0), "mean cosine"),
    "no subsampling": (changing("sample", lambda _: 0), "subsampling"),
    "one worker's updates lost": (LosesAWorker, "whole corpus"),
}


class Reseeded(Gensim):
    """gensim at another seed than the trial's, so that one trial's yardsticks serve them all."""

    def __init__(self, trainer=Word2Vec):
        self.trainer, self.offset, self.models = trainer, 7, {}

    def seeded(self, settings):
        return {**settings, "seed": settings["seed"] + self.offset}

    def train(self, sentences, settings):
        return super().train(sentences, self.seeded(settings))

    def train_doc2vec(self, sentences, settings):
        return super().train_doc2vec(sentences, self.seeded(settings))

    def train_word2vec(self, sentences, settings):
        if (key := str(settings := self.seeded(settings))) not in self.models:
            self.models[key] = self.wrap(self.trainer(sentences, **settings))
        return self.models[key]


def only(name):
    """A trial with one of the generated trainings. A fault that it catches, all of them do."""
    trial = Trial()
    trainings = [each for each in trial.on_generated.trainings if each.name == name]
    trial.on_generated = trial.yardsticks(trainings, len(trial.on_generated.seeds))
    return trial


def passes(subject, trial, checks, seeds=10):
    count = 0
    for subject.offset in range(7, 100 * seeds, 100):
        count += validate(subject, trial, checks).passed
    return count


if __name__ == "__main__":
    trial = only("word2vec-skip-gram-ns")
    for fault, (trainer, _) in FAULTS.items():
        caught = 10 - passes(Reseeded(trainer), trial, ["known-answers"])
        print(f"{fault}: caught at {caught} seeds of 10", flush=True)
    passed = passes(Reseeded(), Trial(), ["known-answers", "behaviour"])
    print(f"gensim itself: passes at {passed} seeds of 10")
