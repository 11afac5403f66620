"""Smaller models: fewer words, and only the buckets that are worth their room."""

import dataclasses

import numpy as np

from ..foundations.arrays import Ints, starts_of
from ..foundations.huffman import Tree
from .freezing import covering
from .inputs import NOISE_FLOOR, InputTable
from .layout import new_rows
from .outputs import OutputTable
from .state import Locks, ModelState
from .vocabulary import Vocabulary

_ROWS_A_BATCH = 8192


def commonest(state: ModelState, count: int, every_bucket: bool) -> ModelState:
    """The model of its `count` commonest words, whose vectors do not change.

    Unless `every_bucket` is asked for, the pieces that none of those words has are dropped too.
    """
    old, table = state.vocabulary, state.inputs
    kept = np.sort(np.argsort(-old.counts, kind="stable")[:count])
    vocabulary = Vocabulary([old.words[i] for i in kept], old.counts[kept], old.keep[kept])
    if every_bucket:
        buckets = np.arange(table.ngrams.bucket) if table.index is None else table.index[:, 0]
    else:
        buckets = np.unique(table.ngrams.buckets_of_all(vocabulary.words)[1])
    locks = state.locks and Locks(covering(state.locks.words, len(old))[kept], state.locks.buckets)
    return dataclasses.replace(
        state,
        vocabulary=vocabulary,
        inputs=_only(table, kept, buckets),
        outputs=_outputs_of(state.outputs, kept[kept < state.outputs.words]),
        locks=locks,
        vectors=None,
    )


def without_filler(state: ModelState) -> ModelState:
    """The same model, less the rows that an export filled with noise, if they are many."""
    table = state.inputs
    if table.index is not None or not table.ngrams.bucket:
        return state
    used = np.zeros(table.ngrams.bucket, bool)
    for at in range(0, len(used), _ROWS_A_BATCH):
        rows = table.bucket_rows(at, min(at + _ROWS_A_BATCH, len(used)))
        used[at : at + len(rows)] = np.abs(rows).max(axis=1) >= NOISE_FLOOR
    if used.mean() > 0.9:
        return state
    used[table.ngrams.buckets_of_all(state.vocabulary.words)[1]] = True
    inputs = _only(table, np.arange(table.words), np.flatnonzero(used))
    return dataclasses.replace(state, inputs=inputs)


def _only(table: InputTable, words: Ints, buckets: Ints) -> InputTable:
    """A table of some words' rows, and of some buckets in rising order."""
    shared, places = np.unique(table.rows_of(buckets), return_inverse=True)
    sources, size = np.concatenate([words, shared]), table.vector_size
    data = new_rows(len(sources), size)
    for at in range(0, len(sources), _ROWS_A_BATCH):
        data[at : at + _ROWS_A_BATCH, :size] = table.data[sources[at : at + _ROWS_A_BATCH], :size]
    index = np.stack([buckets, places + len(words)], axis=1).astype(np.int32)
    dense = table.index is None and len(buckets) == table.ngrams.bucket
    return dataclasses.replace(table, data=data, words=len(words), index=None if dense else index)


def _outputs_of(outputs: OutputTable, kept: Ints) -> OutputTable:
    if not len(kept):
        return OutputTable.empty(outputs.vector_size)
    word_rows = None if outputs.word_rows is None else outputs.word_rows[kept]
    if outputs.tree is None or outputs.node_rows is None:
        return OutputTable.holding(word_rows, None, None)
    # Only the nodes at which the kept words still part ways are needed: one fewer than the words.
    paths = [outputs.tree.path(word) for word in kept]
    nodes, codes = (np.concatenate(parts) for parts in zip(*paths, strict=True))
    owners = np.repeat(np.arange(len(kept)), [len(path) for path, _ in paths])
    forks = np.intersect1d(nodes[codes == 0], nodes[codes == 1])
    needed = np.isin(nodes, forks)
    tree = Tree(
        starts_of(np.bincount(owners[needed], minlength=len(kept))),
        np.searchsorted(forks, nodes[needed]).astype(np.int32),
        codes[needed],
    )
    node_rows = np.pad(outputs.node_rows[forks], ((0, len(kept) - len(forks)), (0, 0)))
    return OutputTable.holding(word_rows, node_rows, tree)
