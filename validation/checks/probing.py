"""Probes: small programs that run on the subject and on gensim, and say what they saw."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import TaggedDocument

KINDS = "FastText", "Word2Vec", "Doc2Vec"
SENTENCES = [line.split() for line in ("one ring to rule them", "one ring to find them")] * 20
MORE = [["bring", "them", "all", "and", "bind", "them", "all"]] * 30
# The size fills no whole number of registers, so that any padding of rows shows.
_SETTINGS = {"vector_size": 12, "min_count": 1, "workers": 1, "sample": 0, "epochs": 5}


@dataclass(frozen=True)
class Maker:
    """One of the three classes, of one implementation."""

    api: Any
    kind: str

    @property
    def cls(self) -> Any:
        return getattr(self.api, self.kind)

    @property
    def own_rows(self) -> str:
        """The attribute of `wv` that training changes."""
        return "vectors_vocab" if self.kind == "FastText" else "vectors"

    def corpus(self, sentences: Any) -> Any:
        if self.kind != "Doc2Vec" or sentences is None:
            return sentences
        return [TaggedDocument(words, [at]) for at, words in enumerate(sentences)]

    def empty(self, **changes: Any) -> Any:
        return self.given(None, **changes)

    def given(self, corpus: Any, **changes: Any) -> Any:
        ngrams = {"bucket": 20_000} if self.kind == "FastText" else {}
        return self.cls(corpus, **{**_SETTINGS, **ngrams, **changes})

    def built(self, sentences: Any = SENTENCES, **changes: Any) -> Any:
        model = self.empty(**changes)
        model.build_vocab(self.corpus(sentences))
        return model

    def trained(self, sentences: Any = SENTENCES, **changes: Any) -> Any:
        return self.given(self.corpus(sentences), **changes)

    def train(self, model: Any, sentences: Any = SENTENCES, epochs: int = 2, **options: Any) -> Any:
        corpus = self.corpus(sentences)
        return model.train(corpus, total_examples=len(corpus), epochs=epochs, **options)


Probe = Callable[[Maker], object]


class Probes(list[tuple[Probe, str]]):
    def on(self, *kinds: str) -> Callable[[Probe], Probe]:
        def add(probe: Probe) -> Probe:
            self.extend((probe, kind) for kind in kinds)
            return probe

        return add


def callback(**events: Callable[[Any], object]) -> CallbackAny2Vec:
    made = CallbackAny2Vec()
    vars(made).update(events)
    return made


def reopened(original: Any, opener: Any) -> Any:
    with TemporaryDirectory(prefix="validation-") as folder:
        original.save(path := str(Path(folder, "model")))
        return opener.load(path)
