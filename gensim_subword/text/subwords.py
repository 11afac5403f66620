"""The rows that words are made of, in our vectors and in gensim's."""

from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from ..corpus.encoded import MAX_WORD_LENGTH
from ..keyed.tables import has_subwords, inputs_of
from ..weights.compose import InputRows
from ..weights.exporting import own_rows_under


def compose_unseen(wv: Any, rows: InputRows, words: list[str]) -> Floats:
    """Return a row for each word, zero where the model has nothing to build it from."""
    if not words or not rows.table.ngrams.bucket:
        return np.zeros((len(words), rows.table.vector_size), np.float32)
    if max(map(len, words)) > MAX_WORD_LENGTH:  # One blob of base64 should not stop a million rows.
        usable = np.array([len(word) <= MAX_WORD_LENGTH for word in words])
        vectors = np.zeros((len(words), rows.table.vector_size), np.float32)
        vectors[usable] = compose_unseen(wv, rows, list(compress(words, usable)))
        return vectors
    return rows.compose(words, buckets_of=getattr(wv, "unseen_buckets", None))


def input_rows(wv: Any) -> Floats:
    """A copy of the words' own rows, followed by those of their n-grams."""
    own, table = inputs_of(wv)
    if has_subwords(wv):
        own = own if len(own) == len(wv) else wv.vectors
        own = own_rows_under(own, wv.vectors, table, wv.index_to_key)
    return np.concatenate([own, table.rows])


def recipes(wv: Any, rows: InputRows, indexes: Ints, spellings: list[str]) -> sparse.csr_array:
    """A matrix that turns `input_rows` into these words' vectors. Unseen ones index past `wv`."""
    buckets = getattr(wv, "unseen_buckets", rows.table.ngrams.buckets)(spellings)
    rows = rows._replace(own=wv.vectors)
    starts, parts, divisors = rows.list_parts(
        buckets, np.where(indexes < len(rows.own), indexes, -1)
    )
    shape = len(indexes), len(rows.own) + len(rows.table.data)
    return sparse.csr_array(
        (np.repeat(1.0 / divisors, np.diff(starts)), parts["row"].astype(np.int64), starts), shape
    )
