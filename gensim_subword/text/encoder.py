"""`TextEncoder`: one vector for each query, sentence or paragraph."""

import logging
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, lengths_of
from ..corpus.records import Records
from ..corpus.tokenizers import Tokenizer
from ..machine import usable_cores
from ..threads import in_batches
from . import hybrid
from .estimator import Transformer
from .inputs import Text, Texts, as_texts
from .stop_words import StopWords
from .subwords import input_rows
from .tally import Tally
from .weighting import Weighting

logger = logging.getLogger(__name__)

_SMALLEST_BATCH, _LARGEST_BATCH = 256, 2048  # Texts that a thread takes at once.


class _Rows(NamedTuple):
    vectors: Floats
    """A float32 row for each text."""
    empty: Ints
    """The positions of the texts with no usable word. Their rows are zero."""


class Encoding(_Rows):
    """It unpacks as the pair `vectors, empty`."""

    tally = Tally()

    @property
    def skipped_share(self) -> float:
        """Of the tokens, those that had no vector."""
        return self.tally.share


class BagInputs(NamedTuple):
    """The arguments of `torch.nn.EmbeddingBag.forward`, in its order."""

    indexes: Ints
    offsets: Ints
    weights: Floats


class TextEncoder(Transformer):
    """Turn strings or token lists into float32 rows of unit length.

    Args:
        wv: This package's vectors, or any gensim `KeyedVectors`. They are shared, never copied.
        method: "sif" weighs rare words more. "average" weighs all alike. "dominant", for long and
            noisy texts, averages the sets of related words that dominate each. "hybrid", for
            search and matching, joins meaning to spelling in 1,024 numbers, and needs `fit`.
        stop_words: Words to drop, "english", or how many of the model's most frequent words.
            None drops the English ones for "dominant", weighs them down for "hybrid", and drops
            nothing otherwise.
        tokenizer: "words", "whitespace", "trigrams" or a function. None follows the model, or cuts
            strings into words if it does not say.
        smoothing: For "sif": a word of probability p weighs `smoothing / (smoothing + p)`.
        remove_component: Remove the direction that the texts given to `fit` have most in common.
        set_cutoff: For "dominant": drop the sets that weigh less than this share of the heaviest.
        workers: Threads; -1 uses every core. The rows are the same for any number.
    """

    __module__ = "gensim_subword"  # the public path, for pickles

    def __init__(
        self,
        wv: Any,
        method: str = "sif",
        *,
        stop_words: StopWords = None,
        tokenizer: str | Tokenizer | None = None,
        smoothing: float = 1e-3,
        remove_component: bool = False,
        set_cutoff: float = 0.04,
        workers: int = -1,
    ) -> None:
        self.wv = wv
        self.method = method
        self.stop_words = stop_words
        self.tokenizer = tokenizer
        self.smoothing = smoothing
        self.remove_component = remove_component
        self.set_cutoff = set_cutoff
        self.workers = workers

    def fit(self, texts: Texts = (), y: object = None) -> "TextEncoder":
        """Read the model afresh, and learn what `method` and `remove_component` need of `texts`."""
        self._cached: Weighting | None = None
        weighting = self._weighting()
        if self.remove_component:  # It may need a second pass.
            texts = as_texts(texts)
        counts = hybrid.count(weighting.lexicon, texts) if self.method == "hybrid" else None
        self.counts_: hybrid.Counts | None = counts
        self.component_: Floats | None = None
        if self.remove_component:
            rows = self._rows(as_texts(texts))[0].astype(np.float64)
            if rows.any(axis=1).sum() < 2:
                raise ValueError("remove_component=True needs at least two usable texts to fit on")
            self.component_ = np.linalg.eigh(rows.T @ rows)[1][:, -1]
        return self

    def transform(self, texts: Texts) -> Floats:
        """Return a row for each text, and log a warning if any is zero or much was skipped."""
        vectors, empty = encoding = self.encode(texts)
        encoding.tally.warn_if_many()
        if len(empty):
            logger.warning(
                "%d of %d texts have no usable word, so their rows are zero; the first are %s",
                *(len(empty), len(vectors), empty[:5].tolist()),
            )
        return vectors

    def fit_transform(self, texts: Texts, y: object = None) -> Floats:
        if isinstance(texts, Iterator | Records):  # A stream can be read only once.
            texts = list(texts)
        return self.fit(texts).transform(texts)

    def encode(self, texts: Texts) -> Encoding:
        """Return the rows that `transform` does, and the positions of those that are zero."""
        if not self.__sklearn_is_fitted__():
            needy = "method='hybrid'" if self.method == "hybrid" else "remove_component=True"
            raise ValueError(f"{needy} needs a call to fit(texts) first")
        vectors, tally = self._rows(as_texts(texts))
        if self.remove_component:
            _remove(self.component_, vectors)
        encoding = Encoding(vectors, empty=np.flatnonzero(lengths_of(vectors) == 0))
        encoding.tally = tally
        return encoding

    @property
    def vector_size(self) -> int:
        """How many numbers a row has."""
        return hybrid.WIDTH if self.method == "hybrid" else self.wv.vector_size

    def dominant_sets(self, text: Text, topn: int | None = 3) -> list[list[str]]:
        """Return the heaviest of the word sets that "dominant" averages; `topn=None` gives all."""
        if self.method != "dominant":
            raise ValueError(f"dominant_sets needs method='dominant', not {self.method!r}")
        weighting = self._weighting()
        assert weighting.finder
        found = weighting.finder.find(weighting.lexicon.bags(as_texts([text])))
        sets: dict[int, list[str]] = {}
        for label, word in zip(found.labels, found.bags.words, strict=True):
            sets.setdefault(label, []).append(weighting.lexicon.spelling(word, found.bags))
        weights = np.bincount(found.labels, found.bags.weights)
        return [sets[label] for label in sorted(sets, key=lambda label: -weights[label])][:topn]

    def embedding_table(self) -> Floats:
        """Return a copy of the word and n-gram rows, for an `EmbeddingBag` with `mode="sum"`."""
        return input_rows(self.wv)

    def embedding_bag(self, texts: Texts) -> BagInputs:
        """Return the rows of `embedding_table()` whose weighted sums are the texts' averages.

        The averages are those of `transform`, before a component is removed or a length is set.
        """
        if self.method == "hybrid":
            raise ValueError("method='hybrid' is no average of the model's rows; use another")
        weighting = self._weighting()
        matrix = weighting.lexicon.row_weights(weighting.bags(as_texts(texts)))
        offsets = matrix.indptr[:-1].astype(np.int64)
        return BagInputs(matrix.indices.astype(np.int64), offsets, matrix.data.astype(np.float32))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array([f"textencoder{i}" for i in range(self.vector_size)], object)

    def __sklearn_is_fitted__(self) -> bool:
        if self.method == "hybrid" and getattr(self, "counts_", None) is None:
            return False
        return not self.remove_component or getattr(self, "component_", None) is not None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cached": None}

    def _weighting(self) -> Weighting:
        """What is derived from the settings and the model, rebuilt when either has changed."""
        if not hasattr(self.wv, "key_to_index"):
            raise TypeError(f"wv must be KeyedVectors, such as model.wv, not {type(self.wv)}")
        settings = (self.method, self.stop_words, self.tokenizer, self.smoothing, self.set_cutoff)
        cached = getattr(self, "_cached", None)
        if cached is None or not cached.is_for(self.wv, settings):
            cached = self._cached = Weighting(self.wv, *settings)
        return cached

    def _rows(self, texts: list[Text]) -> tuple[Floats, Tally]:
        encode = self._weighting().encoder(getattr(self, "counts_", None))
        if self.workers != -1 and self.workers < 1:
            raise ValueError(f"workers must be positive, or -1 for every core, not {self.workers}")
        vectors = np.empty((len(texts), self.vector_size), np.float32)
        workers = usable_cores() if self.workers == -1 else self.workers
        size = min(max(math.ceil(len(texts) / workers), _SMALLEST_BATCH), _LARGEST_BATCH)
        tallies: list[Tally] = []
        in_batches(
            lambda at: tallies.append(encode(texts[at], vectors[at])), len(texts), size, workers
        )
        return vectors, sum(tallies, Tally())


def _remove(component: Any, vectors: Floats) -> None:
    """Take a direction out of each row, and restore its length unless only rounding is left."""
    component = component.astype(np.float32)
    vectors -= np.outer((vectors * component).sum(axis=1), component)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors /= np.where(lengths > 1e-6, lengths, np.inf)
