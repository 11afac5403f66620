"""A model in a given number of bytes: its most useful n-grams and words, quantised."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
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
from .solver import Listener, cosine_weights, from_pieces, mean_of, refit, uses

_BOOK_SHARE = 1 / 16  # of the file, unless the rows are so few that they can use more
_EXAMPLES_A_ROW, _ITERATIONS = 2, 6
_ROW_BYTES, _SHARER_BYTES = 3, 3  # roughly: its scale, length and bucket; each further bucket


def quantised(
    state: ModelState, size: int, keep: int | None, measure: Measure, listener: Listener
) -> ModelState:
    """The n-grams are settled first. A word's own row then also corrects what they got wrong."""
    table, width = state.inputs.table, state.settings.vector_size
    state = dataclasses.replace(state, outputs=OutputRows(), locks=Locks.none())
    # A word gets at least a bit for each number. It should have two, or four if it has no pieces.
    least = min(-(-width // 8), codebook.MOST_STAGES)
    fair, share = (2 * least, WORDS_SHARE) if table.ngrams.bucket else (4 * least, 1.0)

    def bare(count: int, stages: int) -> int:
        """The size with no codes at all."""
        words, book = commonest(state, count), codebook.blank(width, stages)
        return measure(_with_rows(words, _no_codes(book, count), _no_pieces(table, book)))

    fewest = min(keep or 1, len(state.vocabulary))
    if (smallest := bare(fewest, least) + fewest * least) > size:
        raise too_small(size, smallest, keep)
    stage = codebook.blank(width, 1).centroids.nbytes
    stages = max(
        _BOOK_SHARE * size / stage, size / (stage + len(state.vocabulary) + len(table.data))
    )
    stages = min(max(int(stages), least), width, codebook.MOST_STAGES)
    while stages > least and bare(fewest, stages) + fewest * least > size:
        stages = max(stages * 3 // 4, least)
    fixed, fair = bare(1, stages), min(fair, stages)
    count = (
        fewest
        if keep
        else most_words(
            lambda count: bare(count, stages) + count * fair,
            len(state.vocabulary),
            fixed + share * (size - fixed),
        )
    )
    kept, room = commonest(state, count), size - bare(count, stages)
    vectors = in_memory(known_rows(kept))

    if table.ngrams.bucket:
        for_words = np.clip(
            share * (size - fixed) - (size - room - fixed), count * least, count * stages
        )

        def fits(pieces: NgramTable) -> bool:
            trial = _with_rows(kept, _no_codes(_book_of(pieces), count), pieces)
            return measure(trial) + count * least <= size

        table, gains = _quantised_table(state, stages, room - for_words, fits, listener)
        book = _book_of(table)
    else:
        book, gains = codebook.learn(_sample(vectors), stages, listener)
    room = size - measure(_with_rows(kept, _no_codes(book, count), table))
    own = in_memory(
        own_rows_of(dataclasses.replace(kept, vectors=vectors), table, kept.vocabulary.words)
    )
    pieces = np.diff(table.ngrams.cut(kept.vocabulary.words).starts) + 1
    reach = cosine_weights(vectors) / (pieces if table.composition == "mean" else 1)
    importance = np.einsum("ij,ij->i", own, own) * reach**2 * popularity(kept.vocabulary)
    lengths = codebook.allot(importance, gains, room, None, least)
    return _with_rows(kept, codebook.encode(book, own, lengths, listener), table)


def _quantised_table(
    state: ModelState,
    stages: int,
    room: float,
    fits: Callable[[NgramTable], bool],
    listener: Listener,
) -> tuple[NgramTable, Floats]:
    """A row matters by its length, and by how much it counts in the examples that have it."""
    table = state.inputs.table
    likely = min(len(table.data), int(8 * room / table.vector_size))
    spellings = examples(state.vocabulary, _EXAMPLES_A_ROW * likely)
    targets = from_pieces(state.inputs, spellings, listener)
    weights, (starts, buckets) = cosine_weights(targets), table.ngrams.buckets(spellings)
    recipes = mean_of(starts, table.rows_of(buckets), max(len(table.data), 1))[:, : len(table.data)]
    energies = np.zeros(len(table.data))
    for batch in slices_of(table.rows):
        listener("weighing the n-grams", batch.start / len(energies))
        energies[batch] = np.square(table.rows[batch]).sum(axis=1)
    scaled = recipes.multiply(weights[:, None]).tocsr()
    chance = np.median(scaled.data) ** 2 / 2 if scaled.nnz else 1  # of a row that no example has
    importance = (
        (uses(scaled) + chance) * energies * (energies > NOISE_FLOOR**2 * table.vector_size)
    )
    del scaled

    best = np.sort(np.argsort(-importance)[: max(likely, codebook.SAMPLE)])
    sample = [table.rows[_sample(best)], _sample(state.inputs.own, codebook.SAMPLE // 4)]
    book, gains = codebook.learn(np.concatenate(sample), stages, listener)
    costs = _ROW_BYTES + _SHARER_BYTES * (table.sharers - 1.0)
    while True:
        lengths = codebook.allot(importance, gains, room, costs)
        index, sources = _index_of(table, lengths > 0)
        lengths = lengths[sources]
        blank = Codes(book, 1, lengths, lengths, np.zeros(lengths.sum(dtype=np.int64), np.uint8))
        if not len(sources) or fits(_holding(table, blank, index)):
            break
        room *= 0.9

    # The kept rows take over from those that are dropped, and then the finer from the coarser.
    recipes, rows = recipes[:, sources], np.array(table.rows[sources])
    refit(recipes, targets, weights, rows, listener, _ITERATIONS)
    coarse, fine = np.split(np.argsort(importance[sources]), [2 * len(sources) // 3])
    decoded = codebook.encode(book, rows[coarse], lengths[coarse], listener)[:]
    targets -= recipes[:, coarse] @ decoded
    rows[fine] = refit(recipes[:, fine], targets, weights, rows[fine], listener, _ITERATIONS)
    return _holding(table, codebook.encode(book, rows, lengths, listener), index), gains


def _index_of(table: NgramTable, chosen: np.ndarray) -> tuple[Ints, Ints]:
    """The index of the chosen rows, numbered as they first occur in it, and their old numbers."""
    buckets, rows = (np.arange(len(chosen)),) * 2 if table.index is None else table.index.T
    buckets, rows = buckets[chosen[rows]], rows[chosen[rows]]
    sources, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return np.stack([buckets, np.argsort(order)[places]], axis=1).astype(np.int32), sources[order]


def _sample(rows: Any, count: int = codebook.SAMPLE) -> Any:
    return rows[np.arange(0, len(rows), len(rows) // count + 1)]


def _no_codes(book: Codebook, count: int) -> Codes:
    return Codes(book, 1, *np.zeros((2, count), np.uint8), np.zeros(0, np.uint8))


def _no_pieces(table: NgramTable, book: Codebook) -> NgramTable:
    index = np.zeros((0, 2), np.int32)
    return _holding(table, _no_codes(book, 0), index) if table.ngrams.bucket else table


def _holding(table: NgramTable, codes: Any, index: Ints) -> NgramTable:
    return dataclasses.replace(table, data=codes, index=index)


def _book_of(table: Any) -> Codebook:
    return table.data.book


def _with_rows(state: ModelState, own: Any, table: NgramTable) -> ModelState:
    return dataclasses.replace(state, inputs=InputRows(own, table), vectors=None)
