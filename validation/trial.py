"""One comparison's corpus and settings, and what is worked out from them for any subject."""

import inspect
import math
from functools import cached_property
from typing import Any

from .corpus import Corpus
from .generated import WINDOW
from .isolation import Background
from .known_answers import DocumentExam, GraphExam, WordExam
from .portrait import Exam
from .protocol import Settings
from .scoring import TextExam
from .stock import FastText
from .yardsticks import Training, Yardsticks

MODES: dict[str, Settings] = {
    "skip-gram-ns": {"sg": 1, "hs": 0, "negative": 5},
    "cbow-ns": {"sg": 0, "hs": 0, "negative": 5},
    "skip-gram-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"sg": 0, "hs": 1, "negative": 0},
}

# gensim's defaults, but for a smaller model, longer steps and one worker: a run has some twenty
# trainings, which must learn something from little text and give the same result each time.
DEFAULTS: Settings = {
    "vector_size": 32,
    "bucket": 50_000,
    "alpha": 0.05,
    "workers": 1,
    "window": 5,
    "min_count": 5,
    "sample": 0.001,
    "min_n": 3,
    "max_n": 6,
    "seed": 1,
}
# At the common step size, gensim's CBOW with negatives has barely begun to learn by the end.
_CBOW_NS_ALPHA = 0.15
_WORDS_TO_TRAIN_ON = 600_000  # epochs default to what reaches this, from 5 to 50

# gensim hangs, crashes or trains nothing below these.
_LEAST = {"vector_size": 1, "window": 1, "epochs": 1, "workers": 1, "batch_words": 1}
_LEAST |= dict.fromkeys(("bucket", "min_n", "max_n", "negative", "seed", "sample", "alpha"), 0)
_SMALL_TABLE = 20_000

_TITLES = {
    "skip-gram-ns": "skip-gram",
    "cbow-ns": "CBOW",
    "skip-gram-hs": "skip-gram with hierarchical softmax",
    "cbow-hs": "CBOW with hierarchical softmax",
    "skip-gram-hs-ns": "skip-gram with both losses",
    "cbow-hs-ns": "CBOW with both losses",
}
# On the generated text, gensim's own defaults but for the size. They choose a real job's schedule.
_REAL_JOB: Settings = {"vector_size": 32, "alpha": 0.025, "window": WINDOW, "sample": 0.001}
_NGRAMS: Settings = {"min_n": 3, "max_n": 6, "bucket": 200_000}
_DEEPWALK: Settings = {"sg": 1, "window": 10, "min_count": 0, "epochs": 1, "vector_size": 128}
_MANY_WORKERS = 16


class Trial:
    """Use one for several subjects or checks, and gensim's side is trained only once."""

    def __init__(
        self, corpus: Corpus | None = None, settings: Settings | None = None, thorough: bool = False
    ) -> None:
        given = dict(settings or {})
        _refuse_bad(given)
        self.thorough, self._workers = thorough, given.get("workers", 3)
        self.background = Background(given.get("workers", 1))
        self.corpus = corpus or Corpus.shipped()
        self.modes = _modes(given)
        if "cbow-ns" in self.modes and "alpha" not in given:
            self.modes["cbow-ns"] = {**self.modes["cbow-ns"], "alpha": _CBOW_NS_ALPHA}
        epochs = min(max(math.ceil(_WORDS_TO_TRAIN_ON / self.corpus.counts.total()), 5), 50)
        shared = {key: given[key] for key in given if key not in ("sg", "hs", "negative")}
        self.settings = {**DEFAULTS, "epochs": epochs, **shared}
        if max(self.corpus.counts.values()) < self.settings["min_count"]:
            raise ValueError(
                f"no word of {self.corpus.name} occurs min_count={self.settings['min_count']} times"
            )

    @property
    def first_mode(self) -> Settings:
        """Full settings, for the checks in which the mode plays no part."""
        return {**self.settings, **next(iter(self.modes.values()))}

    def small(self, **changes: Any) -> Settings:
        """Settings for a short, repeatable run on an excerpt, in which every word is known."""
        bucket = min(self.settings["bucket"], _SMALL_TABLE) or _SMALL_TABLE
        small = {key: self.settings[key] for key in DEFAULTS} | dict(MODES["skip-gram-ns"])
        small |= {"bucket": bucket, "min_count": 1, "workers": 1, "epochs": 2, "alpha": 0.025}
        return small | {"sample": 0.01} | changes

    @cached_property
    def on_text(self) -> Yardsticks:
        """FastText on the corpus, in each of the modes."""
        settings = self.settings
        exam = TextExam(self.corpus, settings["min_count"], settings.get("max_final_vocab"))
        if not settings["bucket"] or settings["max_n"] < settings["min_n"]:
            exam.typos = {}  # without n-grams, an unseen word has no vector
        trainings = [
            Training(name, f"FastText, {_TITLES[name]}", "FastText", exam, {**settings, **m}, True)
            for name, m in self.modes.items()
        ]
        return self.yardsticks(trainings, 3, fasttext=True)

    @cached_property
    def on_generated(self) -> Yardsticks:
        """All three models on the generated corpora, whose settings are part of their design."""
        shared = {"min_count": 5, "workers": self._workers, "seed": self.settings["seed"]}
        of_documents: dict[str, Settings | None] = {}
        if self.thorough:
            of_documents = {f"{n}-workers": {"workers": n} for n in (1, _MANY_WORKERS)}
        of_words = {"reproducible": None, **of_documents}
        trainings = []

        def add(name: str, title: str, kind: str, exam: Exam, settings: Settings) -> None:
            variants = of_documents if kind == "Doc2Vec" else of_words
            title, settings = f"{kind}, {title}", {**_REAL_JOB, **shared, **settings}
            trainings.append(Training(name, title, kind, exam, settings, variants=variants))

        for kind, more in ("Word2Vec", {}), ("FastText", _NGRAMS):
            for name, mode in MODES.items():
                # In one epoch, text that is skipped once is never seen. CBOW needs two.
                if self.thorough or not mode["hs"]:
                    settings = {**mode, **more, "epochs": 2 - mode["sg"]}
                    add(f"{kind.lower()}-{name}", _TITLES[name], kind, WordExam(), settings)
        add("graph", "walks on a graph", "Word2Vec", GraphExam(), _DEEPWALK)
        add("doc2vec-dbow", "DBOW", "Doc2Vec", DocumentExam(False), {"dm": 0, "epochs": 3})
        add("doc2vec-dm", "DM", "Doc2Vec", DocumentExam(True), {"dm": 1, "epochs": 3})
        if self.thorough:
            settings = {"dm": 0, "dbow_words": 1, "epochs": 2}
            add("doc2vec-dbow-words", "DBOW with words", "Doc2Vec", DocumentExam(True), settings)
        return self.yardsticks(trainings, 2)  # on so much text, seeds hardly differ

    def yardsticks(
        self, trainings: list[Training], runs: int, fasttext: bool = False
    ) -> Yardsticks:
        # None has the subject's seed, since the same first weights would flatter its agreement.
        seeds = [
            self.settings["seed"] + 1000 * (n + 1) for n in range(5 if self.thorough else runs)
        ]
        return Yardsticks(trainings, seeds, self.background, fasttext or self.thorough)


def _refuse_bad(given: Settings) -> None:
    known = inspect.signature(FastText).parameters.keys() - {"sentences", "corpus_file"}
    if unknown := given.keys() - known:
        raise ValueError(f"gensim's FastText has no setting {', '.join(sorted(unknown))}")
    for name, least in _LEAST.items():
        if not least <= given.get(name, least) < math.inf:
            raise ValueError(f"{name} must be at least {least} for gensim, not {given[name]}")


def _modes(given: Settings) -> dict[str, Settings]:
    """The modes to train in full: all four, or those that sg, hs and negative leave."""
    negative = given.get("negative")
    hs = given.get("hs", 1 if negative == 0 else None)
    if hs is not None and not hs and negative == 0:
        raise ValueError("with hs=0 and negative=0 there is nothing to train")
    modes: dict[str, Settings] = {}
    for name, mode in MODES.items():
        if bool(given.get("sg", mode["sg"])) != mode["sg"] or hs not in (None, mode["hs"]):
            continue
        if negative and hs:
            modes[f"{name}-ns"] = {**mode, "negative": negative}
        else:
            modes[name] = {**mode, "negative": negative} if negative and not mode["hs"] else mode
    if not modes:
        raise ValueError(f"hs must be 0 or 1, not {hs}")
    return modes
