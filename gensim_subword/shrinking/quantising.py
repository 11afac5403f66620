"""A model in a given number of bytes: its most useful n-grams and words, quantised."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Bools, Bytes, Floats, Ints
from ..machine import require_memory
from ..weights.codes import Codebook, Codes
from ..weights.compose import InputRows
from ..weights.exporting import in_memory, known_rows, own_rows_of, slices_of
from ..weights.freezing import Locks
from ..weights.ngram_table import NOISE_FLOOR, NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import ModelState
from . import codebook
from .budget import WORDS_SHARE, Measure, most_words, too_small
from .cutting import commonest
from .examples import examples, popularity
from .solver import Listener, cosine_weights, mean_of, refit, targets_of, uses

_BOOK_SHARE = 1 / 16  # of the file, unless the rows are so few that all can use more stages
_EXAMPLES_A_ROW, _ITERATIONS = 2, 6
_ROW_BYTES, _SHARER_BYTES = 3, 3  # roughly: a row's scale, length and bucket; each further bucket


def quantised(
    state: ModelState, size: int, keep: int | None, measure: Measure, listener: Listener
) -> ModelState:
    """The n-grams are settled first. A word's own row then also corrects what they got wrong."""
    state = dataclasses.replace(state, outputs=OutputRows(), locks=Locks.none())
    table, least = state.inputs.table, _bit_a_number(state)
    listener("choosing the words", 0)
    kept, stages, for_pieces = _plan(state, size, keep, measure)
    count, vectors = len(kept.vocabulary), in_memory(known_rows(kept))

    def left_by(pieces: NgramTable, book: Codebook) -> int:
        return size - measure(_with_rows(kept, _blank(book, np.zeros(count, np.uint8)), pieces))

    def fits(pieces: NgramTable, book: Codebook) -> bool:
        return left_by(pieces, book) >= count * least

    if table.ngrams.bucket:
        table, book, gains = _quantised_table(state, count, stages, for_pieces, fits, listener)
    else:
        book, gains = codebook.learn(_spread(vectors, codebook.SAMPLE), stages, listener)

    words = kept.vocabulary.words
    own = in_memory(own_rows_of(dataclasses.replace(kept, vectors=vectors), table, words))
    reach = cosine_weights(vectors, popularity(kept.vocabulary))
    if table.composition == "mean":
        reach /= np.diff(table.ngrams.cut(words).starts) + 1
    importance = np.einsum("ij,ij->i", own, own) * reach**2
    lengths = codebook.allot(importance, gains, left_by(table, book), least=least)
    return _with_rows(kept, codebook.encode(book, own, lengths, listener), table)


def _plan(
    state: ModelState, size: int, keep: int | None, measure: Measure
) -> tuple[ModelState, int, float]:
    """The words to keep, the codebook's stages, and the bytes for the n-grams.

    A word gets at least a bit for each number. It should have two, or four if it has no pieces.
    """
    table, words, least = state.inputs.table, len(state.vocabulary), _bit_a_number(state)
    fair, share = (2 * least, WORDS_SHARE) if table.ngrams.bucket else (4 * least, 1.0)

    def size_of(count: int, stages: int, each: int) -> int:
        """With no n-grams."""
        book = codebook.blank(table.vector_size, stages)
        own, none = (_blank(book, np.zeros(rows, np.uint8)) for rows in (count, 0))
        pieces = _holding(table, none, np.zeros((0, 2), np.int32)) if table.ngrams.bucket else table
        return measure(_with_rows(commonest(state, count), own, pieces)) + count * each

    count = min(keep or 1, words)
    if (smallest := size_of(count, least, least)) > size:
        raise too_small(size, smallest, keep)
    stage = codebook.blank(table.vector_size, 1).centroids.nbytes
    wanted = max(_BOOK_SHARE * size / stage, size / (stage + words + len(table.data)))
    stages = min(max(int(wanted), least), table.vector_size, codebook.MOST_STAGES)
    while size_of(count, stages, least) > size:
        stages = max(stages * 3 // 4, least)
    fixed = size_of(1, stages, 0)
    for_words = fixed + share * (size - fixed)
    if not keep:
        count = most_words(lambda n: size_of(n, stages, min(fair, stages)), words, for_words)
    bare = size_of(count, stages, 0)
    for_words = min(max(for_words, bare + count * least), bare + count * stages)
    return commonest(state, count), stages, size - for_words


def _quantised_table(
    state: ModelState,
    kept: int,
    stages: int,
    room: float,
    fits: Callable[[NgramTable, Codebook], bool],
    listener: Listener,
) -> tuple[NgramTable, Codebook, Floats]:
    """A row matters by its length, and by how much it counts in the examples that have it."""
    own, table = state.inputs
    likely = min(len(table.data), int(room / _bit_a_number(state)))
    given = examples(state.vocabulary, kept, _EXAMPLES_A_ROW * likely, emphasis=1)
    targets = targets_of(state, given, listener)
    weights = cosine_weights(targets, given.shares)
    starts, buckets = table.ngrams.buckets(given.spellings)
    recipes = mean_of(starts, table.rows_of(buckets), len(table.data))
    importance = uses(recipes, weights)
    # A row that no example happens to have may still be needed.
    importance += np.median(weights / np.maximum(np.diff(starts), 1)) ** 2 / 2
    for batch in slices_of(table.rows):
        listener("weighing the n-grams", batch.start / len(importance))
        energies = np.mean(np.square(table.rows[batch]), axis=1)
        importance[batch] *= energies * (energies > NOISE_FLOOR**2)

    best = np.sort(np.argsort(-importance)[: max(likely, codebook.SAMPLE)])
    sample = table.rows[_spread(best, codebook.SAMPLE)], _spread(own, codebook.SAMPLE // 4)
    book, gains = codebook.learn(np.concatenate(sample), stages, listener)
    costs = _ROW_BYTES + _SHARER_BYTES * (table.sharers - 1)
    while True:
        lengths = codebook.allot(importance, gains, room, costs)
        index, sources = _index_of(table, lengths > 0)
        lengths = lengths[sources]
        if not len(sources) or fits(_holding(table, _blank(book, lengths), index), book):
            break
        room *= 0.9

    needed = 3 * 4 * len(sources) * table.vector_size
    require_memory(needed, "quantising the n-grams", "Lower --size or --vector-size.")
    # The kept rows take over from those that are dropped, and then the finer from the coarser.
    recipes, rows = recipes[:, sources], table.rows[sources]
    refit(recipes, targets, weights, rows, listener, _ITERATIONS)
    coarse, fine = np.split(np.argsort(importance[sources]), [2 * len(sources) // 3])
    decoded = codebook.encode(book, rows[coarse], lengths[coarse], listener)[:]
    targets -= recipes[:, coarse] @ decoded
    rows[fine] = refit(recipes[:, fine], targets, weights, rows[fine], listener, _ITERATIONS)
    return _holding(table, codebook.encode(book, rows, lengths, listener), index), book, gains


def _index_of(table: NgramTable, chosen: Bools) -> tuple[Ints, Ints]:
    """The index of the chosen rows, numbered as they first occur in it, and their old numbers."""
    buckets, rows = (np.arange(len(chosen)),) * 2 if table.index is None else table.index.T
    buckets, rows = buckets[chosen[rows]], rows[chosen[rows]]
    sources, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return np.stack([buckets, np.argsort(order)[places]], axis=1).astype(np.int32), sources[order]


def _bit_a_number(state: ModelState) -> int:
    """In bytes a row."""
    return min(-(-state.settings.vector_size // 8), codebook.MOST_STAGES)


def _spread(rows: Any, count: int) -> Any:
    return rows[np.arange(0, len(rows), len(rows) // count + 1)]


def _blank(book: Codebook, lengths: Bytes) -> Codes:
    """To learn the size of a file before its rows are encoded."""
    return Codes(book, 1, lengths, lengths, np.zeros(lengths.sum(dtype=np.int64), np.uint8))


def _holding(table: NgramTable, codes: Any, index: Ints) -> NgramTable:
    return dataclasses.replace(table, data=codes, index=index)


def _with_rows(state: ModelState, own: Any, table: NgramTable) -> ModelState:
    return dataclasses.replace(state, inputs=InputRows(own, table), vectors=None)
