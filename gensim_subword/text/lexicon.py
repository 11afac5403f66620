"""A model's words as the encoder sees them: how a text is cut, and each word's row and weight."""

import logging
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..arrays import Floats, Ints
from ..corpus import tokenizers
from ..corpus.phrases import with_phrases
from ..corpus.tokenizers import TOKENIZERS, Tokenizer
from ..keyed.alignment import revision
from ..keyed.tables import inputs_of
from .cutting import VocabularyCutter
from .inputs import Text
from .kernels import average_words
from .stop_words import CONTRACTIONS, ENGLISH, StopWords, choose_stop_words
from .subwords import compose_unseen, recipes
from .tally import Tally
from .word_index import WordIndex, pack_prose, pack_token_lists, pack_tokens, pack_words

logger = logging.getLogger(__name__)

_PACKERS = (tokenizers.words, pack_words), (tokenizers.prose, pack_prose)


@dataclass(frozen=True)
class Bags:
    """Weighted words for a batch of texts; text i has those at `starts[i] : starts[i + 1]`.

    A word is an index into the vocabulary, or past its end into `unseen_words`.
    """

    words: Ints
    weights: Floats
    starts: Ints
    unseen_words: list[str]
    unseen_vectors: Floats
    tally: Tally

    def owners(self) -> Ints:
        """The text that each word is in."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def select(self, positions: Ints, weights: Floats) -> "Bags":
        """The words at `positions`, which must keep the texts in order, with new weights."""
        starts = np.searchsorted(self.owners()[positions], np.arange(len(self.starts)))
        weights = weights.astype(np.float32)
        return replace(self, words=self.words[positions], weights=weights, starts=starts)


class Lexicon:
    """Turns texts into `Bags`. A word of probability p weighs `smoothing / (smoothing + p)`."""

    def __init__(
        self,
        wv: Any,
        tokenizer: str | Tokenizer | None,
        stop_words: StopWords,
        smoothing: float | None,
    ) -> None:
        self.wv = wv
        self.rows, self._sources = inputs_of(wv), _sources(wv)
        self._revision = revision(wv), len(wv)
        self.vectors = np.ascontiguousarray(wv.vectors, np.float32)
        self._index = WordIndex(wv.key_to_index, len(self.vectors))
        self._stop_words = choose_stop_words(stop_words, wv.index_to_key)
        self._weights = np.ones(len(self.vectors), np.float32)
        if smoothing is not None:
            self._weights[:] = smoothing / (smoothing + _probabilities(wv))

        tokenizer = tokenizer or getattr(wv, "tokenizer", None)
        self._split = _splitter(tokenizer or "words")
        self._pack_text = next((pack for split, pack in _PACKERS if split is self._split), None)
        if self._split is tokenizers.prose and self._stop_words is ENGLISH:
            self._stop_words |= CONTRACTIONS
        if tokenizer is None:
            self._pack_text = VocabularyCutter(wv.key_to_index, wv.index_to_key).pack
        # Stop words go before trigrams are cut: "the" is also a trigram of "other".
        self._trigrams = tokenizer in ("trigrams", tokenizers.letter_trigrams)
        if self._trigrams:
            self._split = tokenizers.words
        else:
            for word in self._stop_words:
                for spelling in (word, word.capitalize(), word.upper()):
                    if spelling in wv.key_to_index:
                        self._weights[wv.key_to_index[spelling]] = 0

    def is_for(self, wv: Any) -> bool:
        same = all(map(operator.is_, self._sources, _sources(wv)))
        return same and self._revision == (revision(wv), len(wv))

    def bags(self, texts: Sequence[Text]) -> Bags:
        """Every token of the texts, in order; stop words and words with no vector weigh 0."""
        starts, words, unseen_words = self._index.find(self.pack(texts))
        unseen_vectors = compose_unseen(self.wv, self.rows, unseen_words)
        wanted, usable = self.wanted(unseen_words), unseen_vectors.any(axis=1)
        weights = self._weights.take(words, mode="clip")
        unseen = np.flatnonzero(words >= len(self.vectors))
        which = words[unseen] - len(self.vectors)
        weights[unseen] = (wanted & usable)[which]
        tally = Tally(len(words), int(np.count_nonzero((wanted & ~usable)[which])))
        return Bags(words, weights, starts, unseen_words, unseen_vectors, tally)

    def wanted(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Which of these tokens are not stop words."""
        if not self._stop_words or self._trigrams:
            return np.ones(len(words), bool)
        return np.array([word.lower() not in self._stop_words for word in words], bool)

    def look_up(self, words: list[str]) -> tuple[Floats, NDArray[np.bool_]]:
        """These tokens' vectors, zero where there is none, and which of them the model knows."""
        _, found, unseen = self._index.find(pack_token_lists([words]))
        known, vectors = found < len(self.vectors), self.vectors.take(found, axis=0, mode="clip")
        composed = compose_unseen(self.wv, self.rows, unseen)
        vectors[~known] = composed[found[~known] - len(self.vectors)]
        return vectors, known

    def average(self, bags: Bags, into: Floats) -> None:
        average_words(
            self.vectors, bags.unseen_vectors, bags.words, bags.weights, bags.starts, into
        )

    def vectors_of(self, words: Ints, bags: Bags) -> Floats:
        """The vectors of `words`, which are in rising order."""
        known, unseen = np.split(words, [np.searchsorted(words, len(self.vectors))])
        return np.vstack([self.vectors[known], bags.unseen_vectors[unseen - len(self.vectors)]])

    def row_weights(self, bags: Bags) -> sparse.csr_array:
        """A matrix that turns the model's input rows into each text's weighted mean."""
        useful = np.flatnonzero(bags.weights)
        owners, weights = bags.owners()[useful], bags.weights[useful]
        distinct, columns = np.unique(bags.words[useful], return_inverse=True)
        shares = weights / np.bincount(owners, weights)[owners]
        texts = sparse.csr_array((shares, (owners, columns)), (len(bags.starts) - 1, len(distinct)))
        return texts @ recipes(
            self.wv, self.rows, distinct, [self.spelling(word, bags) for word in distinct]
        )

    def spelling(self, word: int, bags: Bags) -> str:
        known = len(self.vectors)
        return self.wv.index_to_key[word] if word < known else bags.unseen_words[word - known]

    def pack(self, texts: Sequence[Text]) -> list[bytes]:
        """The texts' tokens, as `WordIndex` takes them."""
        packed = self._cut(texts)
        if not getattr(self.wv, "phrase_table", None):
            return packed
        tokens = (
            filter(None, text.decode("utf-8", "surrogatepass").split("\0")) for text in packed
        )
        return pack_token_lists([with_phrases(self.wv, each) for each in tokens])

    def _cut(self, texts: Sequence[Text]) -> list[bytes]:
        if not self._trigrams and set(map(type, texts)) <= {list, tuple}:
            return pack_token_lists(texts)
        if self._pack_text is not None:
            return [self._pack_text(t) if isinstance(t, str) else pack_tokens(t) for t in texts]
        token_lists = (self._split(text) if isinstance(text, str) else text for text in texts)
        if self._trigrams:
            token_lists = (self._cut_into_trigrams(tokens) for tokens in token_lists)
        return list(map(pack_tokens, token_lists))

    def _cut_into_trigrams(self, tokens: Sequence[str]) -> list[str]:
        return tokenizers.token_trigrams(word for word in tokens if word not in self._stop_words)


def _splitter(tokenizer: str | Tokenizer) -> Tokenizer:
    if callable(tokenizer):
        return tokenizer
    if tokenizer not in TOKENIZERS:
        raise ValueError(f"tokenizer must be a function or one of {list(TOKENIZERS)}")
    return TOKENIZERS[tokenizer]


def _sources(wv: Any) -> tuple[Any, ...]:
    table = wv.ngram_table if hasattr(wv, "ngram_table") else getattr(wv, "vectors_ngrams", None)
    return wv, wv.vectors, wv.key_to_index, table


def _probabilities(wv: Any) -> Floats:
    size = len(wv.vectors)
    counts = np.zeros(size)
    stored = wv.expandos.get("count", counts)[:size]
    counts[: len(stored)] = stored
    if not counts.any():
        logger.warning("these vectors have no word counts, so every word weighs the same")
        return counts
    # word2vec files hold no counts, and gensim makes up a countdown. They do list words by
    # frequency, so Zipf's law gives a fair guess.
    if (np.diff(counts[:50]) == -1).all():
        counts = 1 / np.arange(1, size + 1)
    return counts / counts.sum()
