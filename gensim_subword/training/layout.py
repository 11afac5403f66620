"""Laying input rows out for the kernels: room for new words, and each word's list of rows."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..foundations.arrays import Floats, Ints, aligned_zeros, starts_of
from ..foundations.kernels.lanes import LANES
from ..foundations.kernels.pieces import split_by_owners
from ..foundations.kernels.rows import PART
from ..foundations.kernels.workspace import WORD
from ..foundations.machine import require_memory
from ..foundations.ngrams import Word
from .inputs import InputTable

_WORDS_A_BATCH = 8192


def new_rows(count: int, vector_size: int) -> Floats:
    """Zeroed rows, aligned and padded to whole registers."""
    width = -(-vector_size // LANES) * LANES
    purpose = f"a table of {count:,} rows of {vector_size:,} numbers"
    require_memory(count * width * 4, purpose, "Lower vector_size or bucket, or raise min_count.")
    if count >= 2**31:
        raise ValueError(f"{purpose} is over the limit of 2**31 rows; lower bucket")
    return aligned_zeros(count, width)


def trainable(rows: Floats, vector_size: int) -> Floats:
    """`rows` if kernels can train them where they are, else a copy that they can."""
    padded = rows.shape[1] == -(-vector_size // LANES) * LANES
    if padded and rows.flags.carray and rows.dtype == np.float32 and rows.ctypes.data % 64 == 0:
        return rows
    copy = new_rows(len(rows), vector_size)
    copy[:, :vector_size] = rows[:, :vector_size]
    return copy


def start_randomly(rows: Floats, seed: int, divisor: float) -> None:
    """Fill rows evenly from -1 to 1, over `divisor`. With their length, that is gensim's start."""
    generator = np.random.default_rng(seed)
    for at in range(0, len(rows), _WORDS_A_BATCH):
        batch = rows[at : at + _WORDS_A_BATCH]
        batch[:] = (generator.random(batch.shape, np.float32) * 2 - 1) / np.float32(divisor)


def with_words(table: InputTable, words: Sequence[Word], seed: int) -> InputTable:
    """A table for `words`, which start with those of `table`. No old vector changes."""
    old, size = table.words, table.vector_size
    starts, buckets = table.ngrams.buckets_of_all(words[old:])
    if table.index is None:
        data, index = new_rows(len(words) + table.ngrams.bucket, size), None
        data[len(words) :, :size] = table.data[old:, :size]
    else:
        index, sources = _share_rows(table.index, starts, buckets)
        index[:, 1] += len(words)
        data = new_rows(len(words) + len(sources), size)
        kept = np.flatnonzero(sources)
        for batch in np.array_split(kept, len(kept) // _WORDS_A_BATCH + 1):
            data[len(words) + batch, :size] = table.data[sources[batch] - 1, :size]
    start_randomly(data[: len(words), :size], seed, size)
    # gensim starts a word as the mean of n + 1 random rows, and ours has one. Under either rule,
    # this gives the composed vector the length that gensim's has.
    spread = np.sqrt(np.diff(starts) + 1, dtype=np.float32)[:, None]
    data[old : len(words)] *= spread if table.composition == "mean" else 1 / spread
    data[:old, :size] = table.own_rows
    return dataclasses.replace(table, data=data, words=len(words), index=index)


def _share_rows(index: Ints, starts: Ints, buckets: Ints) -> tuple[Ints, Ints]:
    """Index the old buckets and new words' buckets, parting those whose owners now differ.

    Also returns, for each row, the old row that it continues plus 1, or 0 if it is new.
    """
    used, members = np.unique(
        np.concatenate([index[:, 0], buckets.view(np.int32)]), return_inverse=True
    )
    before = np.zeros(len(used), np.int64)
    before[members[: len(index)]] = index[:, 1] + 1
    classes, count = before.copy(), int(before.max(initial=0)) + 1
    scratch = np.zeros((count + len(buckets), 2), np.int64)
    split_by_owners(starts, members[len(index) :], classes, count, scratch)
    _, examples, rows = np.unique(classes, return_index=True, return_inverse=True)
    # Rows are stored in the order of their first use, so that a word's own pieces lie side by side
    # and those of common words share a few pages: 6% of training. Old rows stay in front.
    first_use = np.full(len(examples), len(members))
    np.minimum.at(first_use, rows[members], np.arange(len(members)))
    first_use[before[examples] > 0] = -1
    order = np.lexsort((before[examples], first_use))
    rows, examples = np.argsort(order)[rows], examples[order]
    return np.stack([used, rows], axis=1).astype(np.int32), before[examples]


def without_sharing(table: InputTable) -> InputTable:
    """An equal table in which each bucket has a row of its own."""
    if table.index is None or len(table.index) == len(table.data) - table.words:
        return table
    data = new_rows(table.words + len(table.index), table.vector_size)
    rows = np.concatenate([np.arange(table.words), table.index[:, 1]])
    data[:, : table.vector_size] = table.data[rows, : table.vector_size]
    index = table.index.copy()
    index[:, 1] = np.arange(table.words, len(data))
    return dataclasses.replace(table, data=data, index=index)


def list_parts(
    table: InputTable, words: Sequence[Word], rates: Floats | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The kernels' `WORD` and `PART` arrays. `rates` scales each row's updates; 0 freezes it."""
    sharers = np.ones(len(table.data), np.int32)
    if table.index is not None:
        sharers = np.maximum(np.bincount(table.index[:, 1], minlength=len(table.data)), sharers)
    entries = np.zeros(len(words), WORD)
    batches, lengths = [], []
    for at in range(0, len(words), _WORDS_A_BATCH):
        batch = entries[at : at + _WORDS_A_BATCH]
        starts, buckets = table.ngrams.buckets_of_all(words[at : at + _WORDS_A_BATCH])
        piece_rows, own = table.rows_of(buckets), np.arange(len(batch))
        if (piece_rows < 0).any():
            raise ValueError("the model's words were changed, and some have no rows for pieces")
        owners = np.concatenate([own, np.repeat(own, np.diff(starts))])
        pairs = owners << 32 | np.concatenate([own + at, piece_rows])
        pairs, uses = np.unique(pairs, return_counts=True)
        owners, rows = pairs >> 32, pairs & 0xFFFFFFFF

        divisors = np.diff(starts) + 1 if table.composition == "mean" else np.ones(len(batch))
        parts = np.empty(len(rows), PART)
        parts["row"], parts["weight"] = rows, uses / divisors[owners]
        # A row that stands for several buckets moves as each of them would.
        moves = uses / sharers[rows] * (1 if rates is None else rates[rows])
        gains = np.bincount(owners, uses * moves) / divisors
        parts["rate"] = moves / np.where(gains == 0, 1, gains)[owners]
        batch["gain"], batch["mass"] = gains, divisors
        batches.append(parts)
        lengths.append(np.bincount(owners))
    bounds = starts_of(np.concatenate(lengths))
    entries["start"], entries["stop"] = bounds[:-1], bounds[1:]
    return entries, np.concatenate(batches)
