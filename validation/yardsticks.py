"""Trains the peers that a subject's trained behaviour is measured against, in the background."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .adapters import find_subject
from .adapters.drop_in import DropInModel
from .adapters.stock_gensim import Gensim
from .isolation import Background
from .portrait import Exam, Portrait
from .protocol import Model, Sentences, Settings, Subject, Unsupported
from .weights import Floats

CONTROLS = "untrained", "shuffled"
_Portraits = dict[tuple[str, str], Portrait]  # by who and training


@dataclass(frozen=True)
class Training:
    """One model, corpus and set of settings."""

    name: str
    title: str
    kind: str  # the name of gensim's class
    exam: Exam
    settings: Settings
    controls: bool = False  # whether the text may be too little to judge by
    # Other ways to run it that should change nothing. None stands for the subject's reproducible.
    variants: dict[str, Settings | None] = field(default_factory=dict)

    def run(self, subject: Subject, **changes: object) -> Model:
        methods = {"FastText": "train", "Word2Vec": "train_word2vec", "Doc2Vec": "train_doc2vec"}
        train = getattr(subject, methods[self.kind])
        return train(self.exam.sentences, {**self.settings, **changes})


class Yardsticks:
    """gensim at several seeds, fastText, and two controls that any sound test must reject."""

    def __init__(
        self,
        trainings: Sequence[Training],
        seeds: Sequence[int],
        background: Background,
        fasttext: bool,
    ) -> None:
        self.trainings, self.seeds, self._background = trainings, seeds, background
        self._jobs = {
            "gensim": [("gensim", trainings, seed, seed == seeds[0]) for seed in seeds],
            "fasttext": [("fasttext", trainings, seeds[0], False)] * fasttext,
        }

    def start(self) -> None:
        for peer, jobs in self._jobs.items():
            for at, job in enumerate(jobs):
                self._background.start((self, peer, at), sit, *job)

    def portraits(self, who: str, training: Training) -> list[Portrait]:
        """Wait for "gensim", "fasttext" or a control. Only the first is always there."""
        self.start()
        peer, found = "fasttext" if who == "fasttext" else "gensim", []
        for at in range(len(self._jobs[peer])):
            try:
                found.append(self._background.result((self, peer, at)).get((who, training.name)))
            except Unsupported:
                continue
            except RuntimeError as error:
                raise RuntimeError(f"{peer} could not train with these settings: {error}") from None
        return [portrait for portrait in found if portrait is not None]


def sit(name: str, trainings: Sequence[Training], seed: int, with_controls: bool) -> _Portraits:
    if hasattr(os, "nice"):
        os.nice(5)  # the other checks run one after another, so they should not wait for a core
    peer, portraits = _OwnTies() if name == "gensim" else find_subject(name), {}
    for training in trainings:
        exam = training.exam
        try:
            model = training.run(peer, seed=seed)
        except Unsupported:
            continue
        portraits[name, training.name] = exam.portray(model)
        if with_controls and training.controls:
            controls = peer.build(exam.sentences, training.settings), _Shuffled(model)
            for who, control in zip(CONTROLS, controls, strict=True):
                portraits[who, training.name] = exam.portray(control)
    return portraits


class _OwnTies(Gensim):
    """The seed also orders words of equal count, and so shapes the Huffman tree.

    No two implementations need share that tree, so gensim's runs must not either.
    """

    def train(self, sentences: Sentences, settings: Settings) -> DropInModel:
        order = np.random.default_rng(settings["seed"]).permutation(len(sentences))
        built = self.build([sentences[at] for at in order], settings)
        built.model.train(sentences, total_examples=len(sentences), epochs=built.model.epochs)
        return built


@dataclass
class _Shuffled(Model):
    model: Model

    def vectors(self, words: Sequence[str]) -> Floats:
        return np.random.default_rng(0).permutation(self.model.vectors(words))
