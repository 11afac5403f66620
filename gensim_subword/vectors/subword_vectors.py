"""`model.wv`: gensim's queries, which never invent an answer for a word that has no vector."""

from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import Any

import numpy as np
from gensim.models.keyedvectors import KeyedVectors

from ..arrays import Floats, unit_rows
from ..corpus.encoded import Word
from ..corpus.tokenizers import TOKENIZERS
from ..errors import UnknownWordError
from ..keyed.alignment import align, indexes_of, row_words
from ..keyed.tables import inputs_of
from ..machine import usable_cores
from ..settings import whole_number
from ..vocabulary.ngram_index import NgramIndex
from ..vocabulary.ngrams import Buckets
from .crowding import Crowding, crowding
from .explain import Explanation, explain
from .table_vectors import TableVectors

_SCORES_A_BATCH = 1 << 23
_MOST_THREADS = 4  # a quarter of composing holds the GIL, so more would only wait
_ZERO_VECTOR = "a vector is zero, as an empty word's is, so it has no cosine"


class SubwordVectors(TableVectors):
    """An unseen word that reaches no trained row is *empty*: its vector is zero.

    Set `owned_pieces_only` to compose unseen words only from n-grams that known words have, so
    that no hash accident counts. It is a way of asking, and is not saved with the model.
    """

    __module__ = "gensim_subword"  # the public path, for pickles
    owned_pieces_only = False

    def explain(self, word: Word) -> Explanation:
        """Where a word's vector comes from, piece by piece, and how far to trust it."""
        if not isinstance(word, str | int | np.integer):
            raise TypeError(f"explain takes one word; got {word!r:.60}")
        indexes_of(self, [word])
        own_row = self.get_index(word) if self.has_index_for(word) else None
        if own_row is not None:
            word = self.index_to_key[own_row]
        elif not isinstance(word, str):
            self._check_composable(word)
        return explain(inputs_of(self), self._ngram_index(), word, own_row, self.owned_pieces_only)

    def explain_table(self) -> Crowding:
        """How the known words' pieces fill the bucket table, and where they collide."""
        align(self)
        counts = self.expandos.get("count", np.ones(len(self))).astype(np.int64)
        return crowding(self.ngram_table, self._ngram_index(), counts)

    def unseen_buckets(self, words: Sequence[Word]) -> Buckets:
        """Those that these words are composed from."""
        if self.owned_pieces_only:
            return self._ngram_index().owned_buckets(words)
        return self.ngram_table.ngrams.buckets(words)

    def __contains__(self, word: object) -> bool:
        if self.has_index_for(word):
            return True
        try:
            return bool(self.bucket and isinstance(word, str) and self.get_vector(word).any())
        except ValueError:  # too long to be a word, or half of an emoji
            return False

    def get_vector(self, word: Any, norm: bool = False) -> Floats:
        if self.has_index_for(word):
            if "vectors" in vars(self):
                return KeyedVectors.get_vector(self, word, norm=norm)
            vector = self.known_vectors([self.get_index(word)])[0]
            vector.setflags(write=False)
            # Summed along an axis, as gensim's `norms` are, so that later calls give the same bits.
            return vector / np.linalg.norm(vector, axis=-1) if norm else vector
        self._check_composable(word)
        vector = inputs_of(self).compose([word], buckets_of=self.unseen_buckets)[0]
        if not norm:
            return vector
        self._require_direction(word, vector)
        return vector / np.linalg.norm(vector)

    def get_vectors(self, words: Iterable[Word]) -> Floats:
        """The vectors of many words, known or not, in one compiled pass. Thousands use threads."""
        words = [words] if isinstance(words, str) else list(words)
        if set(map(type, words)) <= {str}:  # then no word needs a Python call of its own
            found: Iterable[int] = map(self.key_to_index.get, words, repeat(-1))
        else:
            found = (self.get_index(word, -1 if isinstance(word, str) else None) for word in words)
        indexes = np.fromiter(found, np.int64, len(words))
        unseen = list(compress(words, (indexes < 0).tolist()))
        if unseen:
            self._check_composable(unseen[0])
        threads = min(usable_cores(), _MOST_THREADS)
        composed = inputs_of(self).compose(unseen, None, threads, self.unseen_buckets)
        if len(unseen) == len(words):
            return composed
        vectors = np.empty((len(words), self.vector_size), np.float32)
        vectors[indexes >= 0] = self.known_vectors(indexes[indexes >= 0])
        vectors[indexes < 0] = composed
        return vectors

    def __getitem__(self, keys: Any) -> Floats:
        single = isinstance(keys, str | int | np.integer)
        return self.get_vector(keys) if single else self.get_vectors(keys)

    def get_mean_vector(
        self,
        keys: Any,
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """As in gensim, but without composing the whole vocabulary. An empty word is missing."""
        if not len(keys):
            raise ValueError("there are no words to take the mean of")
        weights = np.ones(len(keys)) if weights is None else weights
        if len(weights) != len(keys):
            raise ValueError(f"there are {len(keys)} keys, but {len(weights)} weights")
        total, mass = np.zeros(self.vector_size, np.float32), np.float32(0)
        for key, weight in zip(keys, np.asarray(weights, np.float32), strict=True):
            if not ignore_missing:
                self._require_direction(key)
            if isinstance(key, np.ndarray):
                total += weight * key
            elif key in self:
                total += weight * self.get_vector(key, norm=pre_normalize)
            else:
                continue
            mass += abs(weight)
        mean = total / (mass or 1)
        return unit_rows(mean[None])[0] if post_normalize else mean

    def get_sentence_vector(self, sentence: str | Sequence[Word]) -> Floats:
        """The mean of the words' unit vectors. A string is split as the corpus was."""
        if not isinstance(sentence, str):
            return self.get_mean_vector(sentence)
        words = TOKENIZERS[self.tokenizer or "whitespace"](sentence)
        if sentence.strip() and not words:  # the tokenizer skipped it all, as it does an emoji
            return np.zeros(self.vector_size, np.float32)
        return self.get_mean_vector(words)

    def similarity(self, w1: Any, w2: Any) -> float:
        self._require_direction(w1)
        self._require_direction(w2)
        return super().similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Iterable[Word] = ()) -> Floats:
        others = list(other_words)
        for word in word_or_vector, *others:
            self._require_direction(word)
        vector = word_or_vector if np.ndim(word_or_vector) else self.get_vector(word_or_vector)
        return 1 - super().cosine_similarities(vector, self[others] if others else self.vectors)

    @staticmethod
    def cosine_similarities(vector_1: Floats, vectors_all: Floats) -> Floats:
        if not (np.any(vector_1) and np.any(vectors_all, axis=1).all()):
            raise UnknownWordError(_ZERO_VECTOR)
        return KeyedVectors.cosine_similarities(vector_1, vectors_all)

    def closer_than(self, key1: Word, key2: Word) -> list[Word]:
        self._require_direction(key2)
        return super().closer_than(key1, key2)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        for given in positive, negative:
            for key in given if isinstance(given, list | tuple) or np.ndim(given) > 1 else [given]:
                if isinstance(key, np.ndarray):
                    self._require_direction(key)
        return super().most_similar_cosmul(positive, negative, topn, restrict_vocab)

    def most_similar_to_given(self, key1: Word, keys_list: Sequence[Word]) -> Word:
        usable = [key for key in keys_list if key in self]
        return super().most_similar_to_given(key1, usable or keys_list)

    def most_similar_batch(
        self, words: Iterable[Word], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[list[tuple[Word, float]]]:
        """`most_similar` for each word, from a few matrix products. An empty word gets `[]`."""
        words = [words] if isinstance(words, str) else list(words)
        topn = whole_number("topn", topn, 1)
        self.fill_norms()
        known, norms = self.vectors[: restrict_vocab or None], np.asarray(self.norms)
        norms = np.where(norms > 0, norms, np.inf)[: len(known)]
        count = min(topn + 1, len(known))  # the word itself may be among them
        results = []
        step = max(_SCORES_A_BATCH // max(len(known), 1), 16)
        for at in range(0, len(words), step):
            queries = self.get_vectors(words[at : at + step])
            lengths = np.linalg.norm(queries, axis=1)
            for word, length, row in zip(words[at:], lengths, queries @ known.T, strict=False):
                row /= norms
                best = np.argpartition(row, -count)[-count:] if length else np.zeros(0, int)
                best = best[np.argsort(-row[best])]
                best = best[best != self.get_index(word, -1)][:topn]
                results.append([(self.index_to_key[i], float(row[i] / length)) for i in best])
        return results

    def _ngram_index(self) -> NgramIndex:
        words, derived = row_words(self), self._derived
        if "index" not in derived:
            derived["index"] = NgramIndex(words, self.ngram_table.ngrams)
        return derived["index"]

    def _check_composable(self, word: object) -> None:
        if not self.bucket or not isinstance(word, str):
            why = "is not a string" if self.bucket else "the model has no n-grams"
            raise KeyError(f"{word!r} is not in the vocabulary, and {why}")

    def _require_direction(self, key: Any, vector: Floats | None = None) -> None:
        if isinstance(key, np.ndarray):
            if not key.any():
                raise UnknownWordError(_ZERO_VECTOR)
        elif not np.any(self[key] if vector is None else vector):
            raise UnknownWordError(
                f"{key!r} has no vector to compare: none of its n-grams reaches a trained row"
            )
