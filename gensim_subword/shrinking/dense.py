"""A smaller table of buckets, under gensim's and fastText's own rules."""

import dataclasses

import numpy as np
from scipy import sparse

from ..vocabulary.ngrams import Ngrams
from ..weights.allocation import new_rows
from ..weights.compose import InputRows
from ..weights.exporting import in_memory, own_rows_of
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable
from ..weights.state import ModelState
from .examples import examples
from .solver import Listener, best_lengths, cosine_weights, mean_of, refit, targets_of

_EXAMPLES_A_ROW, _EMPHASIS = 8, 3


def fitted_table(state: ModelState, bucket: int, kept: int, listener: Listener) -> NgramTable:
    """So many buckets, which give unseen words nearly the vectors that they have in `state`.

    They also stand in for the known words past its `kept` commonest, which will be dropped.
    """
    old, size = state.inputs.table.ngrams, state.settings.vector_size
    rows = new_rows(bucket, size)
    given = examples(state.vocabulary, kept, _EXAMPLES_A_ROW * bucket, _EMPHASIS)
    targets = targets_of(state, given, listener)

    def ngrams(min_n: int, max_n: int) -> Ngrams:
        return dataclasses.replace(old, min_n=min_n, max_n=max_n, bucket=bucket, whole_word=True)

    def recipes(min_n: int, max_n: int) -> sparse.csr_array:
        return mean_of(*ngrams(min_n, max_n).buckets(given.spellings), bucket)

    lengths = best_lengths(recipes, old, given, targets, listener)
    refit(recipes(*lengths), targets, cosine_weights(targets, given.shares), rows, listener)
    return NgramTable(rows, size, ngrams(*lengths))


def with_table(state: ModelState, table: NgramTable) -> ModelState:
    """The known words keep their vectors, and those that were frozen stay so."""
    words, ngrams = state.vocabulary.words, table.ngrams
    inputs = InputRows(in_memory(own_rows_of(state, table, words)), table)
    locks = Locks.none()._replace(words=state.locks.words)
    if not state.locks.buckets.all():
        frozen = np.flatnonzero(np.resize(locks.words, len(words)) == 0).tolist()
        locks = locks.with_factor(inputs, {words[i]: i for i in frozen}, 0.0)
    shape = {"min_n": ngrams.min_n, "max_n": ngrams.max_n, "bucket": ngrams.bucket}
    settings = state.settings.replace(**shape, composition="mean", whole_word_ngram=True)
    return dataclasses.replace(state, settings=settings, inputs=inputs, locks=locks, vectors=None)
