"""Trains the peers that a subject's trained behaviour is measured against, in the background."""

import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

import numpy as np
import psutil

from .adapters import find_subject
from .adapters.stock_gensim import Gensim
from .corpus import Corpus
from .isolation import Isolated
from .protocol import Settings, Unsupported
from .scoring import Exam, Portrait

_Portraits = dict[tuple[str, str], Portrait]  # by who and mode


class Yardsticks:
    """gensim at several seeds, fastText, and two controls that any sound test must reject."""

    def __init__(self, corpus: Corpus, settings: Settings, modes: Mapping[str, Settings]) -> None:
        self._corpus, self._settings = corpus, settings
        self.modes = {name: {**settings, **mode} for name, mode in modes.items()}
        # None is the subject's seed, since the same first weights would flatter its agreement.
        self.seeds = [settings["seed"] + 10 * n for n in range(1, 4 if len(modes) > 2 else 6)]
        self._stop = threading.Event()
        self._jobs: dict[str, list[Future[_Portraits]]] = {}

    @cached_property
    def exam(self) -> Exam:
        settings = self._settings
        exam = Exam(self._corpus, settings["min_count"], settings.get("max_final_vocab"))
        if not settings["bucket"] or settings["max_n"] < settings["min_n"]:
            exam.typos = {}  # without n-grams, an unseen word has no vector
        return exam

    def start(self) -> None:
        if self._jobs:
            return
        exam, self._stop = self.exam, threading.Event()
        cores = min(psutil.cpu_count() or 1, 4)
        pool = ThreadPoolExecutor(max(cores // self._settings["workers"], 1))
        call = Isolated(self._stop).call
        self._jobs = {
            "fasttext": [
                pool.submit(call, _sit, "fasttext", exam, {mode: settings}, self.seeds[0], False)
                for mode, settings in self.modes.items()
            ],
            "gensim": [
                pool.submit(call, _sit, "gensim", exam, self.modes, seed, seed == self.seeds[0])
                for seed in self.seeds
            ],
        }
        pool.shutdown(wait=False)

    def stop(self) -> None:
        """Abandon the trainings, unless they have all finished."""
        jobs = [job for jobs in self._jobs.values() for job in jobs]
        if not all(job.done() for job in jobs):
            for job in jobs:
                job.cancel()
            self._stop.set()
            self._jobs = {}

    def portraits(self, who: str, mode: str) -> list[Portrait]:
        """Wait for "gensim", "untrained", "shuffled" or "fasttext". The last may be absent."""
        self.start()
        peer = "fasttext" if who == "fasttext" else "gensim"
        found = []
        for job in self._jobs[peer]:
            try:
                found.append(job.result().get((who, mode)))
            except Unsupported:
                continue
            except RuntimeError as error:
                raise RuntimeError(f"{peer} could not train with these settings: {error}") from None
        return [portrait for portrait in found if portrait is not None]


def _sit(
    name: str, exam: Exam, modes: Mapping[str, Settings], seed: int, with_controls: bool
) -> _Portraits:
    if hasattr(os, "nice"):
        os.nice(5)  # the other checks run one after another, so they should not wait for a core
    peer, portraits = find_subject(name), {}
    train = peer.train_with_own_ties if isinstance(peer, Gensim) else peer.train
    for mode, settings in modes.items():
        vectors = train(exam.sentences, {**settings, "seed": seed}).vectors(exam.words)
        portraits[name, mode] = exam.portray(vectors)
        if with_controls:
            portraits["shuffled", mode] = exam.portray(
                np.random.default_rng(0).permutation(vectors)
            )
    if with_controls:
        untrained = exam.portray(peer.build(exam.sentences, settings).vectors(exam.words))
        portraits.update({("untrained", mode): untrained for mode in modes})
    return portraits
