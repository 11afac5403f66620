"""`model.wv`: gensim's queries, which never invent an answer for a word that has no vector."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim.models.keyedvectors import KeyedVectors

from ..foundations.arrays import Floats
from ..foundations.errors import UnknownWordError
from ..foundations.ngrams import MAX_WORD_LENGTH, Word
from ..foundations.settings import whole_number
from ..foundations.tokenizers import TOKENIZERS
from .table_vectors import TableVectors

_SCORES_A_BATCH = 1 << 23


class SubwordVectors(TableVectors):
    """An unseen word that reaches no trained row is *empty*: its vector is zero."""

    def __contains__(self, word: object) -> bool:
        if self.has_index_for(word):
            return True
        composable = isinstance(word, str) and len(word) <= MAX_WORD_LENGTH
        return composable and bool(self.bucket and self.get_vector(word).any())

    def get_vector(self, word: Any, norm: bool = False) -> Floats:
        if self.has_index_for(word):
            return KeyedVectors.get_vector(self, word, norm=norm)
        self._check_composable(word)
        vector = self.table.compose_unseen(word)
        if not norm:
            return vector
        self._require_direction(word, vector)
        return vector / np.linalg.norm(vector)

    def get_vectors(self, words: Iterable[Word]) -> Floats:
        """The vectors of many words, known or not, in one compiled pass."""
        words = [words] if isinstance(words, str) else list(words)
        find = self.key_to_index.get
        indexes = np.array(
            [find(w, -1) if isinstance(w, str) else self.get_index(w) for w in words], np.int64
        )
        unseen = [words[i] for i in np.flatnonzero(indexes < 0).tolist()]
        if unseen:
            self._check_composable(unseen[0])
        if len(unseen) == len(words):
            return self.table.compose(unseen, known=False)
        vectors = self.vectors[indexes]
        vectors[indexes < 0] = self.table.compose(unseen, known=False)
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
        if not ignore_missing:
            for key in keys:
                self._require_direction(key)
        return super().get_mean_vector(keys, weights, pre_normalize, post_normalize, ignore_missing)

    def get_sentence_vector(self, sentence: str | Sequence[Word]) -> Floats:
        """The mean of the words' unit vectors. A string is split as the corpus was."""
        if isinstance(sentence, str):
            sentence = TOKENIZERS[self.tokenizer or "whitespace"](sentence)
        return self.get_mean_vector(sentence)

    def similarity(self, w1: Any, w2: Any) -> float:
        self._require_direction(w1)
        self._require_direction(w2)
        return super().similarity(w1, w2)

    def distances(self, word_or_vector: Any, other_words: Iterable[Word] = ()) -> Floats:
        others = list(other_words)
        for word in word_or_vector, *others:
            self._require_direction(word)
        vector = word_or_vector if np.ndim(word_or_vector) else self.get_vector(word_or_vector)
        return 1 - self.cosine_similarities(vector, self[others] if others else self.vectors)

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

    def _check_composable(self, word: object) -> None:
        if not self.bucket or not isinstance(word, str):
            why = "is not a string" if self.bucket else "the model has no n-grams"
            raise KeyError(f"{word!r} is not in the vocabulary, and {why}")

    def _require_direction(self, key: Any, vector: Floats | None = None) -> None:
        if isinstance(key, np.ndarray):
            if not key.any():
                raise UnknownWordError(
                    "the vector is zero, as an empty word's is: it has no cosine"
                )
        elif not np.any(self[key] if vector is None else vector):
            raise UnknownWordError(
                f"{key!r} has no vector to compare: none of its n-grams reaches a trained row"
            )
