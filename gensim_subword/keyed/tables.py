"""The tables of any gensim `KeyedVectors`, ours or stock, under the names that its class has."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from ..arrays import Floats
from ..machine import require_memory
from ..vocabulary.ngrams import Ngrams
from ..weights.codes import Codes
from ..weights.compose import InputRows
from ..weights.exporting import every_bucket, in_memory
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable

_NO_NGRAMS = Ngrams(0, 0, 0)


def has_subwords(keyed: KeyedVectors) -> bool:
    return isinstance(keyed, FastTextKeyedVectors)


def own_name(keyed: KeyedVectors) -> str:
    """Of the array of the words' own rows. Their locks have this name and `_lockf`."""
    return "vectors_vocab" if has_subwords(keyed) else "vectors"


def as_rows(rows: Any) -> Floats:
    """As kernels read them. Users may have assigned an array of any type and layout."""
    plain = isinstance(rows, np.ndarray) and rows.dtype == np.float32 and rows.flags.c_contiguous
    return rows if plain else np.ascontiguousarray(rows, np.float32)


def ngram_table_of(keyed: KeyedVectors) -> NgramTable:
    if hasattr(keyed, "ngram_table"):
        return keyed.ngram_table
    if not hasattr(keyed, "bucket"):
        return NgramTable.empty(np.shape(keyed.vectors)[-1], _NO_NGRAMS)
    ngrams = Ngrams(keyed.min_n, keyed.max_n, keyed.bucket if keyed.min_n <= keyed.max_n else 0)
    if keyed.vectors_ngrams is None or not ngrams.bucket:
        return NgramTable.empty(keyed.vector_size, ngrams)
    return NgramTable(as_rows(keyed.vectors_ngrams), keyed.vector_size, ngrams)


def inputs_of(keyed: KeyedVectors) -> InputRows:
    own, table = vars(keyed)[own_name(keyed)], ngram_table_of(keyed)
    if type(own) is not Codes:
        own = as_rows(own)
    if own.shape[1:] != (table.vector_size,):
        raise ValueError(
            f"{own_name(keyed)} must have {table.vector_size} columns; got {own.shape}"
        )
    return InputRows(own, table)


def set_inputs(keyed: KeyedVectors, inputs: InputRows) -> None:
    own, table = inputs
    if hasattr(keyed, "ngram_table"):
        keyed.ngram_table = table
    elif has_subwords(keyed) and table.data is not keyed.vectors_ngrams:
        keyed.vectors_ngrams = dense_rows(table)
    vars(keyed)[own_name(keyed)] = own


def dense_rows(table: NgramTable) -> Floats:
    """A new `vectors_ngrams` for stock gensim."""
    size = 4 * table.ngrams.bucket * table.vector_size
    require_memory(size, "gensim's full table of buckets", "Use model.save().")
    return in_memory(every_bucket(table))


def locks_of(keyed: KeyedVectors) -> Locks:
    found = []
    for name in f"{own_name(keyed)}_lockf", "vectors_ngrams_lockf":
        found.append(as_rows(getattr(keyed, name, [1])))
        if found[-1].ndim != 1 or not len(found[-1]):
            raise ValueError(f"{name} must be one factor, or one for each row")
    return Locks(*found)


def set_locks(keyed: KeyedVectors, locks: Locks) -> None:
    setattr(keyed, f"{own_name(keyed)}_lockf", locks.words)
    if has_subwords(keyed):
        keyed.vectors_ngrams_lockf = locks.buckets


def bucket_lists(ngrams: Ngrams, words: list[Any]) -> list[np.ndarray]:
    """gensim's `buckets_word`."""
    starts, buckets = ngrams.buckets(words)
    return np.split(buckets, starts[1:])[:-1]
