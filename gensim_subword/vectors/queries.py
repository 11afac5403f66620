"""gensim's everyday queries, made quicker, for the `wv` and `dv` of every model."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

import gensim.models
import numpy as np

from ..arrays import Floats, Ints, starts_of, unit_rows
from ..corpus.encoded import Word
from ..errors import UnknownWordError
from ..settings import whole_number
from .cosines import cosine_of_sums, weighted_mean
from .neighbours import nearest_rows

Neighbours = list[tuple[Word, float]]

ZERO_VECTOR = "a zero vector has no direction to compare; was any word of its text known?"
_KEYS = str, int, np.integer
_FLOAT32 = np.dtype(np.float32)
_NO_WEIGHTS, _NONE_AS_GIVEN = np.zeros(0, np.float32), np.zeros(0, np.bool_)
_QUERIES_A_BATCH, _ROWS_A_BATCH = 1 << 14, 1 << 10


class Queries(gensim.models.KeyedVectors):
    """A zero vector is nobody's neighbour, and has none."""

    def __getitem__(self, keys: Any) -> Floats:
        return self.get_vector(keys) if isinstance(keys, _KEYS) else self.get_vectors(keys)

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index or self._vector_if_any(key) is not None

    def has_index_for(self, key: Any) -> bool:
        return key in self.key_to_index or self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Floats:
        index = self.key_to_index.get(key)
        if index is None:
            index = self.get_index(key)
        vector = self.vectors[index]
        if norm:
            self.fill_norms()
            vector = vector / self.norms[index]
        vector.setflags(False)
        return vector

    def get_vectors(self, words: Iterable[Word]) -> Floats:
        """A row for each word."""
        keys: list[Word] = [words] if isinstance(words, str) else list(words)
        try:
            return self.known_vectors(list(map(self.key_to_index.__getitem__, keys)))
        except KeyError:
            return self._vectors_of_any(keys)

    def known_vectors(self, indexes: Ints | Sequence[int]) -> Floats:
        """A copy of `vectors[indexes]`."""
        vectors = self.vectors  # `take` is quicker, but would copy all of an oddly laid out array
        return vectors.take(indexes, 0) if vectors.flags.carray else np.asarray(vectors)[indexes]

    def fill_norms(self, force: bool = False) -> None:
        """gensim's bits, but without its squared copy of the whole table."""
        if self.norms is None or force:
            rows = self.vectors
            starts = range(0, max(len(rows), 1), _ROWS_A_BATCH)
            lengths = [np.linalg.norm(rows[at : at + _ROWS_A_BATCH], axis=1) for at in starts]
            self.norms: Any = np.concatenate(lengths)

    def _vectors_of_any(self, words: list[Word]) -> Floats:
        return self.known_vectors([self.get_index(word) for word in words])

    def _vector_if_any(self, key: Any) -> Floats | None:
        """Of a key that `key_to_index` lacks."""
        return None if self.get_index(key, -1) < 0 else self.get_vector(key)

    def _require_direction(self, key: Any) -> None:
        if not np.any(key if isinstance(key, np.ndarray) else self.get_vector(key)):
            raise UnknownWordError(ZERO_VECTOR)

    def _rows(self, keys: Iterable[Any]) -> tuple[Floats, list[int], list[int]]:
        """A float32 row for each key or vector; where keys have none, and where vectors are."""
        find = self.key_to_index.get
        try:
            indexes = [find(key, -1) for key in keys]
        except TypeError:
            indexes = [-1 if isinstance(key, np.ndarray) else find(key, -1) for key in keys]
        if -1 not in indexes:
            rows = self.known_vectors(indexes)
            return rows if rows.dtype is _FLOAT32 else rows.astype(np.float32), [], []
        missing, given = [], []
        if max(indexes) < 0:
            rows = np.empty((len(indexes), self.vector_size), np.float32)
        else:
            rows = np.asarray(self.known_vectors(indexes), np.float32)
        for at, key in enumerate(keys):
            if indexes[at] >= 0:
                continue
            if isinstance(key, np.ndarray):
                given.append(at)
                rows[at] = key
            elif (vector := self._vector_if_any(key)) is None:
                missing.append(at)
                rows[at] = 0
            else:
                rows[at] = vector
        return rows, missing, given

    def get_mean_vector(
        self,
        keys: Any,
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """As in gensim. A word that has no vector is missing."""
        if not len(keys):
            raise ValueError("there are no words to take the mean of")
        if weights is not None and len(weights) != len(keys):
            raise ValueError(f"there are {len(keys)} keys, but {len(weights)} weights")
        rows, missing, given = self._rows(keys)
        factors, as_given = _NO_WEIGHTS, _NONE_AS_GIVEN
        if missing and not ignore_missing:
            self._require_direction([*keys][missing[0]])
        if weights is not None or (missing and not pre_normalize):
            factors = np.array([1] * len(rows) if weights is None else weights, np.float32)
            for at in missing:
                factors[at] = 0
        if given:
            as_given = np.zeros(len(rows), np.bool_)
            as_given.put(given, True)
        mean = np.zeros(rows.shape[1], np.float32)
        weighted_mean(rows, factors, as_given, bool(pre_normalize), bool(post_normalize), mean)
        return mean

    def n_similarity(self, ws1: Sequence[Word], ws2: Sequence[Word]) -> Any:
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("one of the two lists has no words")
        return np.float32(cosine_of_sums(self._rows([*ws1, *ws2])[0], len(ws1)))

    def similarity(self, w1: Any, w2: Any) -> Any:
        if not (isinstance(w1, _KEYS) and isinstance(w2, _KEYS)):
            return super().similarity(w1, w2)
        rows, missing, _ = self._rows((w1, w2))
        for at in missing:
            self._require_direction((w1, w2)[at])
        return np.float32(cosine_of_sums(rows, 1))

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """As in gensim. A key may be a word, a vector, or either in a pair with its weight."""
        if isinstance(topn, Integral) and int(topn) < 1:
            return []
        keys, weights = [], []
        for items, sign in (positive, 1.0), (negative, -1.0):
            for item in () if items is None else [items] if _is_one(items) else items:
                key, weight = (item, sign) if isinstance(item, (*_KEYS, np.ndarray)) else item[:2]
                keys.append(key)
                weights.append(weight)
        # As in gensim, a word and its own unit vector must give the same bits.
        self.fill_norms()
        asked = [-1 if isinstance(key, np.ndarray) else self.get_index(key, -1) for key in keys]
        units = [
            self.get_vector(key, True) if at >= 0 and self.norms[at] else key
            for key, at in zip(keys, asked, strict=True)
        ]
        query = self.get_mean_vector(units, weights, True, True, False)
        if not np.count_nonzero(query):
            for key in keys:
                self._require_direction(key)
        if indexer is not None and isinstance(topn, int):
            return indexer.most_similar(query, topn)

        start, stop = (0, restrict_vocab) if restrict_vocab else (clip_start, clip_end or None)
        rows, norms = self.vectors[start:stop], self.norms[start:stop]
        if topn is None:
            return np.dot(rows, query) / norms
        count = max(min(topn + len(asked), len(rows)), 1)
        places, cosines = nearest_rows(query[None], rows, norms, count)
        return self._listed(places[0].tolist(), cosines[0].tolist(), start, asked)[:topn]

    def most_similar_batch(
        self, words: Iterable[Any], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """`most_similar` for each word or vector, exactly. One that is zero or empty gets `[]`."""
        queries, topn = [words] if _is_one(words) else list(words), whole_number("topn", topn, 1)
        self.fill_norms()
        rows, norms = self.vectors[: restrict_vocab or None], self.norms[: restrict_vocab or None]
        count = max(min(topn + 1, len(rows)), 1)  # the word itself may be among them
        results: list[Neighbours] = []
        for at in range(0, len(queries), _QUERIES_A_BATCH):
            batch = queries[at : at + _QUERIES_A_BATCH]
            vectors, missing, _ = self._rows(batch)
            for place in missing:
                self.get_vector(batch[place])  # an unknown word is an error; an empty one is not
            places, cosines = nearest_rows(unit_rows(vectors), rows, norms, count)
            asked = [
                -1 if isinstance(key, np.ndarray) else self.get_index(key, -1) for key in batch
            ]
            wanted = (places >= 0) & (places != np.c_[asked]) & vectors.any(axis=1, keepdims=True)
            wanted &= wanted.cumsum(axis=1) <= topn
            found = self._named(places[wanted].tolist(), cosines[wanted].tolist())
            results += (found[i:j] for i, j in pairwise(starts_of(wanted.sum(axis=1)).tolist()))
        return results

    def closer_than(self, key1: Word, key2: Word) -> list[Word]:
        return list(map(self.index_to_key.__getitem__, self._closer(key1, key2).tolist()))

    def rank(self, key1: Word, key2: Word) -> int:
        return len(self._closer(key1, key2)) + 1

    def _closer(self, key1: Word, key2: Word) -> Ints:
        distances = self.distances(key1)
        closer = distances < distances[self.get_index(key2)]
        closer[self.get_index(key1)] = False
        return np.flatnonzero(closer)

    def _listed(self, places: list[int], cosines: list[float], first: int, asked: list[int]) -> Any:
        if places[-1] < 0:
            del places[places.index(-1) :]
        if first:
            places = [first + place for place in places]
        for index in asked:
            if index in places:
                at = places.index(index)
                del places[at], cosines[at]
        return self._named(places, cosines)

    def _named(self, places: list[int], cosines: list[float]) -> Neighbours:
        return list(zip(map(self.index_to_key.__getitem__, places), cosines, strict=False))


def _is_one(value: Any) -> bool:
    """Whether it is a key or a vector, and not a list or an array of those."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.dtype.kind not in "OUS"
    return isinstance(value, _KEYS)
