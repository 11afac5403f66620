"""`model.wv`: gensim's queries, which never invent an answer for a word that has no vector."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, lengths_of
from ..corpus.encoded import Word
from ..corpus.phrases import PhraseTable, with_phrases
from ..corpus.tokenizers import TOKENIZERS
from ..errors import UnknownWordError
from ..keyed.alignment import align, indexes_of, row_words
from ..keyed.tables import inputs_of
from ..machine import usable_cores
from ..vocabulary.ngram_index import NgramIndex
from ..vocabulary.ngrams import Buckets
from ..weights.one_word import OneWord
from .crowding import Crowding, crowding
from .explain import Explanation, explain
from .queries import ZERO_VECTOR, Queries
from .table_vectors import TableVectors

_MOST_THREADS = 4  # a quarter of composing holds the GIL, so more would only wait
_FEW_WORDS = 32  # are composed sooner one at a time than as a batch


class SubwordVectors(TableVectors):
    """An unseen word that reaches no trained row is *empty*: its vector is zero.

    Set `owned_pieces_only` to compose unseen words only from n-grams that known words have, so
    that no hash accident counts. It is a way of asking, and is not saved with the model.
    """

    phrase_table: PhraseTable | None = None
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

    def get_vector(self, word: Any, norm: bool = False) -> Floats:
        if word not in self.key_to_index and (
            isinstance(word, str) or not self.has_index_for(word)
        ):
            vector = self._compose(word)
            if norm:
                self._require_direction(word, vector)
            return vector / np.sqrt(vector @ vector) if norm else vector
        if "vectors" in self.__dict__:
            return Queries.get_vector(self, word, norm)
        vector = self.known_vectors([self.get_index(word)])[0]
        vector.setflags(write=False)
        # Summed along an axis, as gensim's `norms` are, so that later calls give the same bits.
        return vector / np.linalg.norm(vector, axis=-1) if norm else vector

    def _compose(self, word: Any) -> Floats:
        """An unseen word's vector."""
        composer, table = self._derived.get("one word"), self.ngram_table
        if composer is None or composer.table is not table:
            composer = self._derived["one word"] = OneWord(table)
        if not self.owned_pieces_only and (vector := composer.compose(word)) is not None:
            return vector
        self._check_composable(word)
        return inputs_of(self).compose([word], buckets_of=self.unseen_buckets)[0]

    def _vector_if_any(self, key: Any) -> Floats | None:
        if not isinstance(key, str):
            return super()._vector_if_any(key)
        try:
            vector = self._compose(key)
        except (KeyError, ValueError):  # no n-grams, or too long to be a word
            return None
        return vector if vector[0] or vector.any() else None

    def _vectors_of_any(self, words: list[Word]) -> Floats:
        """Many are composed in one compiled pass, and thousands on threads."""
        if len(words) <= _FEW_WORDS:
            return np.array([self.get_vector(word) for word in words], np.float32)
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

    def get_sentence_vector(self, sentence: str | Sequence[Word]) -> Floats:
        """The mean of the words' unit vectors. A string is split as the corpus was."""
        words = sentence
        if isinstance(sentence, str):
            words = TOKENIZERS[self.tokenizer or "whitespace"](sentence)
            if sentence.strip() and not words:  # the tokenizer skipped it all, as it does an emoji
                return np.zeros(self.vector_size, np.float32)
        return self.get_mean_vector(with_phrases(self, words) if self.phrase_table else words)

    def distances(self, word_or_vector: Any, other_words: Iterable[Word] = ()) -> Floats:
        is_word = isinstance(word_or_vector, str | int | np.integer)
        vector = self.get_vector(word_or_vector) if is_word else np.asarray(word_or_vector)
        self._require_direction(word_or_vector, vector)
        rows = self.get_vectors(others) if (others := list(other_words)) else self.vectors
        lengths = lengths_of(rows)
        if others and np.count_nonzero(lengths) < len(others):
            self._require_direction(others[lengths.argmin()])
        return 1 - rows @ vector / (lengths * math.sqrt(vector @ vector))

    @staticmethod
    def cosine_similarities(vector_1: Floats, vectors_all: Floats) -> Floats:
        lengths = lengths_of(vectors_all) * math.sqrt(np.dot(vector_1, vector_1))
        if np.count_nonzero(lengths) < len(lengths):
            raise UnknownWordError(ZERO_VECTOR)
        return np.dot(vectors_all, vector_1) / lengths

    def _closer(self, key1: Word, key2: Word) -> Ints:
        self._require_direction(key2)
        return super()._closer(key1, key2)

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

    def _ngram_index(self) -> NgramIndex:
        self._take_in_added()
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
            super()._require_direction(key)
        elif not np.count_nonzero(self[key] if vector is None else vector):
            raise UnknownWordError(
                f"{key!r} has no vector to compare: none of its n-grams reaches a trained row"
            )
