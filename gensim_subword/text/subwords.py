"""The rows that words are made of, in our vectors and in gensim's."""

from typing import Any

import numpy as np
from scipy import sparse

from ..foundations.arrays import Floats, Ints
from ..foundations.kernels.pieces import add_rows
from ..foundations.ngrams import MAX_WORD_LENGTH, Ngrams

_WORDS_A_BATCH = 4096


def compose_unseen(wv: Any, words: list[str]) -> Floats:
    """Return a row for each word, zero where the model has nothing to build it from."""
    vectors = np.zeros((len(words), wv.vector_size), np.float32)
    if not getattr(wv, "bucket", 0):
        return vectors
    # One blob of base64 should not stop a million rows.
    usable = [at for at, word in enumerate(words) if 0 < len(word) <= MAX_WORD_LENGTH]
    for start in range(0, len(usable), _WORDS_A_BATCH):
        batch = usable[start : start + _WORDS_A_BATCH]
        vectors[batch] = _compose(wv, [words[at] for at in batch])
    return vectors


def _compose(wv: Any, words: list[str]) -> Floats:
    if hasattr(wv, "get_vectors"):
        return wv.get_vectors(words)
    starts, buckets = Ngrams(wv.min_n, wv.max_n, wv.bucket).buckets_of_all(words)
    sums = np.zeros((len(words), wv.vector_size), np.float32)
    add_rows(np.asarray(wv.vectors_ngrams), starts, buckets.astype(np.int64), sums)
    return sums / np.maximum(np.diff(starts), 1).astype(np.float32)[:, None]


def input_rows(wv: Any) -> Floats:
    """A copy of the words' own rows, followed by those of their n-grams."""
    if not getattr(wv, "bucket", 0):
        return np.array(wv.vectors, np.float32, order="C")
    if hasattr(wv, "table"):
        return np.array(wv.table.data[:, : wv.vector_size], order="C")
    return np.concatenate([wv.vectors_vocab, wv.vectors_ngrams], dtype=np.float32)


def recipes(wv: Any, indexes: Ints, spellings: list[str]) -> sparse.csr_array:
    """A matrix that turns `input_rows` into these words' vectors. Unseen ones index past `wv`."""
    known = np.flatnonzero(indexes < len(wv.vectors))
    owners, rows, weights = known, indexes[known], np.ones(len(indexes))
    width = len(wv.vectors)
    if getattr(wv, "bucket", 0):
        table = getattr(wv, "table", None)
        ngrams = table.ngrams if table else Ngrams(wv.min_n, wv.max_n, wv.bucket)
        starts, buckets = ngrams.buckets_of_all(spellings)
        pieces = table.rows_of(buckets) if table else buckets.astype(np.int64) + width
        width = len(table.data) if table else width + wv.bucket
        owners = np.append(owners, np.repeat(np.arange(len(indexes)), np.diff(starts))[pieces >= 0])
        rows = np.append(rows, pieces[pieces >= 0])
        if not table or table.composition == "mean":
            weights /= np.maximum(np.diff(starts) + (indexes < len(wv.vectors)), 1)
    return sparse.csr_array((weights[owners], (owners, rows)), (len(indexes), width))
