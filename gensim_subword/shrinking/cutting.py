"""Leaving out words and buckets, with no change to those that stay."""

import dataclasses

import numpy as np

from ..arrays import Ints
from ..vocabulary.counts import Vocabulary
from ..weights.allocation import ROWS_A_BATCH
from ..weights.codes import Codes
from ..weights.compose import InputRows
from ..weights.ngram_table import NOISE_FLOOR
from ..weights.state import ModelState


def commonest(state: ModelState, count: int) -> ModelState:
    """The model of its `count` commonest words. No vector changes."""
    if count >= len(state.vocabulary):
        return state
    return of_words(state, np.sort(np.argsort(-state.vocabulary.counts, kind="stable")[:count]))


def with_own_pieces(state: ModelState) -> ModelState:
    """Less the n-grams that no known word has."""
    own, table = state.inputs
    if table.is_quantised:  # its few would be widened
        return state
    table = table.only(np.unique(table.ngrams.buckets(state.vocabulary.words).buckets))
    return dataclasses.replace(state, inputs=InputRows(own, table))


def of_words(state: ModelState, kept: Ints) -> ModelState:
    """The model of the words in these places. No vector changes."""
    old, (own, table) = state.vocabulary, state.inputs
    vocabulary = Vocabulary([old.words[i] for i in kept], old.counts[kept], old.keep[kept])
    # A column that is still an unopened pickle cannot follow its words.
    given = state.attributes.get("wv.expandos", {})
    columns = {name: each[kept] for name, each in given.items() if isinstance(each, np.ndarray)}
    return dataclasses.replace(
        state,
        vocabulary=vocabulary,
        inputs=InputRows(own.only(kept) if isinstance(own, Codes) else own[kept], table),
        outputs=state.outputs.of_words(kept),
        locks=state.locks._replace(words=np.resize(state.locks.words, len(old))[kept]),
        vectors=None if state.vectors is None else state.vectors[kept],
        attributes=state.attributes | {"wv.expandos": columns},
    )


def without_filler(state: ModelState) -> ModelState:
    """The same model, less the rows that an export filled with noise, if they are many."""
    own, table = state.inputs
    if table.index is not None or not table.ngrams.bucket:
        return state
    batches = np.array_split(table.rows, len(table.rows) // ROWS_A_BATCH + 1)
    used = np.concatenate([np.abs(rows).max(axis=1) >= NOISE_FLOOR for rows in batches])
    if used.mean() > 0.9:
        return state
    used[table.ngrams.buckets(state.vocabulary.words).buckets] = True
    return dataclasses.replace(state, inputs=InputRows(own, table.only(np.flatnonzero(used))))
