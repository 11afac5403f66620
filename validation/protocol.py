"""What the suite asks of an implementation. Override what it can do; the rest is skipped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .reference.update import Trainer
from .weights import Floats, Weights

Sentences = Sequence[list[str]]
Settings = Mapping[str, Any]  # arguments of one of gensim's models, by its names


class Unsupported(Exception):
    """The subject cannot do what was asked, so the finding that asked is skipped."""


class Model:
    """One model of the subject's, trained or not."""

    def vectors(self, words: Sequence[str]) -> Floats:
        """What a user gets for each word, known or unseen."""
        raise Unsupported("the subject's models have no vectors()")

    def document_vectors(self, numbers: Sequence[int]) -> Floats:
        """The trained vector of each of these sentences, in a Doc2Vec."""
        raise Unsupported("the subject's models have no document_vectors()")

    def infer(self, sentences: Sentences) -> Floats:
        """The vector that a Doc2Vec infers for each."""
        raise Unsupported("the subject's models have no infer()")

    def weights(self) -> Weights:
        """A copy of the vocabulary and the tables."""
        raise Unsupported("the subject's models have no weights()")

    def epoch_losses(self) -> Sequence[float]:
        """The cost of each epoch."""
        raise Unsupported("the subject's models report no cost")

    def save(self, path: Path) -> None:
        """Write fastText's .bin."""
        raise Unsupported("the subject's models have no save()")

    def to_gensim(self) -> Any:
        """The same model as a stock `gensim.models.FastText`."""
        raise Unsupported("the subject's models have no to_gensim()")


@dataclass(frozen=True)
class Replay:
    """A finished run, and how to take the same steps in the same order with the reference."""

    start: Weights
    end: Weights
    schedule: Callable[[Trainer], None]
    sigmoid_error: float = 0.0  # how far the subject's sigmoid may be from the true one


class Subject:
    """An implementation under test. Its constructor must take no arguments."""

    name = "subject"
    version = ""
    schedule = ""  # the order of its updates, in a few sentences, for the report
    differences: Path | None = None  # a JSON file of its declared differences from gensim
    precision = 0.0  # relative error that vectors() adds to float32's, as printing does
    ngram_sample = 2000  # words that the n-gram check asks about, for each range
    sum_rule: Settings | None = None  # settings that sum the rows and leave out the whole <word>
    reproducible: Settings | None = None  # settings that give the same bits with any workers

    def ngrams(self, words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
        """The n-grams of each word, in order, as UTF-8."""
        raise Unsupported("the subject has no ngrams()")

    def buckets(self, ngrams: Sequence[str], bucket: int) -> Sequence[int]:
        """The bucket of each n-gram, in a table of `bucket` rows."""
        raise Unsupported("the subject has no buckets()")

    def build(self, sentences: Sentences, settings: Settings) -> Model:
        """The model that train() starts from: its vocabulary and its first weights."""
        raise Unsupported("the subject has no build()")

    def train(self, sentences: Sentences, settings: Settings) -> Model:
        """A trained model."""
        raise Unsupported("the subject has no train()")

    def train_word2vec(self, sentences: Sentences, settings: Settings) -> Model:
        """A model from the subject's own word2vec, if that is a trainer of its own."""
        raise Unsupported("the subject has no word2vec of its own")

    def train_doc2vec(self, sentences: Sentences, settings: Settings) -> Model:
        """A Doc2Vec, in which each sentence is tagged with its number."""
        raise Unsupported("the subject has no Doc2Vec")

    def load(self, path: Path) -> Model:
        """Open fastText's .bin."""
        raise Unsupported("the subject has no load()")

    def from_gensim(self, model: Any) -> Model:
        """Take over a stock `gensim.models.FastText`."""
        raise Unsupported("the subject has no from_gensim()")

    def replay(self, sentences: Sentences, settings: Settings) -> Replay:
        """Train with one worker, and tell the order and the random draws of every step."""
        raise Unsupported("the subject does not show its schedule and random draws")

    def gensim_api(self) -> Any:
        """A module that has gensim's model classes, if the subject is a drop-in."""
        raise Unsupported("the subject does not have gensim's Python interface")

    def patch_gensim(self) -> None:
        """Whatever else a user would do to run a gensim program. Only gensim's tests get this."""
