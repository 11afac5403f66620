"""Hashing words' n-grams, finding their rows, and adding those up, for many words at once."""

import numpy as np

from ..arrays import Bytes, Floats, Ints
from .compiling import inlined, kernel
from .lanes import LANES, load, store
from .memory import address_of, prefetch, prefetch_row

FNV_START, FNV_PRIME = 2166136261, 16777619
_ROWS_AHEAD = 12


@inlined
def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@kernel
def hash_ngrams(
    text: Bytes,
    bounds: Ints,
    min_n: int,
    max_n: int,
    whole_word: bool,
    bucket: int,
    starts: Ints,
    buckets: Ints,
) -> None:
    """Hash the n-grams of each `<word>` in `text`. With an empty `buckets`, only count them."""
    size = 0
    for word in range(len(bounds) - 1):
        begin, end = bounds[word], bounds[word + 1]
        for start in range(begin, end):
            if _continues(text[start]):
                continue
            digest, at, length = np.uint32(FNV_START), start, 0
            while at < end and length < max_n:
                # fastText holds bytes in signed chars, so those above 127 are sign-extended.
                digest = np.uint32((digest ^ np.uint32(np.int8(text[at]))) * FNV_PRIME)
                at += 1
                if at < end and _continues(text[at]):
                    continue
                length += 1
                lone_mark = length == 1 and (start == begin or at == end)
                whole = start == begin and at == end
                if length >= min_n and not lone_mark and (whole_word or not whole):
                    if len(buckets):
                        buckets[size] = digest % bucket
                    size += 1
        starts[word + 1] = size


@kernel
def split_by_owners(starts: Ints, members: Ints, classes: Ints, count: int, scratch: Ints) -> None:
    """Refine `classes` until two members share one only if every word has both equally often.

    Classes are numbered from `count` up. `scratch` has two columns of zeros, and a row for each
    old class and each entry of `members`.
    """
    for word in range(len(starts) - 1):
        for member in members[starts[word] : starts[word + 1]]:
            old = classes[member]
            if scratch[old, 0] != word + 1:
                scratch[old, 0], scratch[old, 1] = word + 1, count
                count += 1
            classes[member] = scratch[old, 1]


@kernel
def find_rows(buckets: Ints, index: Ints, directory: Ints, shift: int, rows: Ints) -> None:
    """Look buckets up in `index`, whose (bucket, row) pairs rise; a missing one gets row -1.

    `index` is not empty. Bucket b would be at or soon after `directory[b >> shift]`.
    """
    last, final = len(buckets) - 1, np.uint64(len(index) - 1)
    for i in range(len(buckets)):
        prefetch(address_of(directory, buckets[min(i + 2 * _ROWS_AHEAD, last)] >> shift))
        prefetch(address_of(index, directory[buckets[min(i + _ROWS_AHEAD, last)] >> shift]))
        at = min(np.uint64(directory[buckets[i] >> shift]), final)
        # One step without a branch is mostly enough, so the loop is rarely entered.
        at = min(at + np.uint64(index[at, 0] < buckets[i]), final)
        while index[at, 0] < buckets[i] and at < final:
            at += np.uint64(1)
        rows[i] = np.int64(index[at, 1]) | -np.int64(index[at, 0] != buckets[i])


@kernel
def add_rows(table: Floats, starts: Ints, rows: Ints, sums: Floats) -> None:
    """Add to `sums[i]` the table's rows `rows[starts[i] : starts[i + 1]]`, leaving out -1."""
    whole = sums.shape[1] - sums.shape[1] % LANES
    for i in range(len(sums)):
        for at in range(starts[i], starts[i + 1]):
            prefetch_row(table, max(rows[min(at + _ROWS_AHEAD, len(rows) - 1)], 0))
            row, column = rows[at], 0
            if row >= 0:
                while column < whole:
                    store(sums, i, column, load(sums, i, column) + load(table, row, column))
                    column += LANES
                while column < sums.shape[1]:
                    sums[i, np.uint64(column)] += table[row, np.uint64(column)]
                    column += 1
