"""Finding tokens in a vocabulary by their 64-bit digests, without the GIL.

A table is an open-addressed array of (digest, word + 1) rows, whose length is a power of two.
"""

import numpy as np

from ..arrays import Bytes, Ints
from ..simd.compiling import inlined, kernel
from ..simd.memory import address_of, prefetch

_TOKENS_AHEAD = 16


@kernel
def digest_tokens(text: Bytes, bounds: Ints, starts: Ints, offsets: Ints, digests: Ints) -> None:
    """Split each `text[bounds[i] : bounds[i + 1]]`, which ends with a NUL, at its runs of NULs.

    Its tokens get the entries `starts[i] : starts[i + 1]` of `offsets` and `digests`.
    """
    size, digest, begin = 0, np.uint64(0), 0
    for i in range(len(bounds) - 1):
        for at in range(bounds[i], bounds[i + 1]):
            # Written for every byte and kept at a token's end: a branch would be mispredicted.
            offsets[size], digests[size] = begin, np.int64(digest)
            inside = text[at] != 0
            size += (not inside) & (at > begin)
            mixed = (digest ^ np.uint64(text[at])) * np.uint64(0x9E3779B97F4A7C15)
            digest = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(inside)
            begin = begin if inside else at + 1
        starts[i + 1] = size


@inlined
def _cell(table: Ints, digest: int) -> int:
    cell = digest & (len(table) - 1)
    while table[cell, 1] != 0 and table[cell, 0] != digest:
        cell = (cell + 1) & (len(table) - 1)
    return cell


@kernel
def insert_words(table: Ints, digests: Ints, words: Ints) -> None:
    for i in range(len(digests)):
        cell = _cell(table, digests[i])
        table[cell, 0], table[cell, 1] = digests[i], words[i] + 1


@kernel
def find_words(table: Ints, digests: Ints, words: Ints) -> None:
    """Write each digest's word, or -1."""
    for i in range(len(digests)):
        coming = digests[min(i + _TOKENS_AHEAD, len(digests) - 1)]
        prefetch(address_of(table, coming & (len(table) - 1)))
        words[i] = table[_cell(table, digests[i]), 1] - 1


@kernel
def copy_tokens(text: Bytes, offsets: Ints, copies: Bytes) -> int:
    """Copy the tokens at `offsets` into zeros, with a NUL after each. Return the bytes used."""
    size = 0
    for at in offsets:
        while text[at]:
            copies[size] = text[at]
            size, at = size + 1, at + 1
        size += 1
    return size
