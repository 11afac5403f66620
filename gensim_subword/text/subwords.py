"""The rows that words are made of, in our vectors and in gensim's."""

from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from ..foundations.arrays import Floats, Ints
from ..foundations.kernels.pieces import add_rows
from ..foundations.ngrams import MAX_WORD_LENGTH, Ngrams

_WORDS_A_BATCH = 4096


def compose_unseen(wv: Any, words: list[str]) -> Floats:
    """Return a row for each word, zero where the model has nothing to build it from."""
    if not words or not getattr(wv, "bucket", 0):
        return np.zeros((len(words), wv.vector_size), np.float32)
    if max(map(len, words)) > MAX_WORD_LENGTH:  # One blob of base64 should not stop a million rows.
        usable = np.array([len(word) <= MAX_WORD_LENGTH for word in words])
        vectors = np.zeros((len(words), wv.vector_size), np.float32)
        vectors[usable] = compose_unseen(wv, list(compress(words, usable)))
        return vectors
    if hasattr(wv, "table"):
        return wv.table.compose(words, known=False)
    batches = range(0, len(words), _WORDS_A_BATCH)
    return np.vstack([_compose_stock(wv, words[at : at + _WORDS_A_BATCH]) for at in batches])


def _compose_stock(wv: Any, words: list[str]) -> Floats:
    starts, buckets = Ngrams(wv.min_n, wv.max_n, wv.bucket).buckets_of_all(words)
    sums = np.zeros((len(words), wv.vector_size), np.float32)
    table, rows = np.asarray(wv.vectors_ngrams), buckets.astype(np.int64)
    if table.dtype != np.float32 or not table.flags.c_contiguous:
        table, rows = np.ascontiguousarray(table[rows], np.float32), np.arange(len(rows))
    add_rows(table, starts, rows, sums)
    sums /= np.maximum(np.diff(starts), 1).astype(np.float32)[:, None]
    return sums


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
