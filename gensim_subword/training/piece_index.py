"""Every distinct piece of a vocabulary, with its bucket and the words that own it.

Weights do not record which piece wrote a row, so this is found by cutting the words again.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..foundations.arrays import Bools, Bytes, Ints, starts_of
from ..foundations.kernels.pieces import FNV_PRIME, FNV_START
from ..foundations.ngrams import Ngrams, Word, fasttext_hash


class PieceIndex:
    """Pieces are numbered from 0. Two with the same hash are still told apart, by their text."""

    def __init__(self, words: Sequence[Word], ngrams: Ngrams) -> None:
        self.ngrams = ngrams
        self._words = np.array(words, object)
        marked = [ngrams._marked(word) for word in words]
        self._text = b"".join(marked)
        bounds = starts_of(np.fromiter(map(len, marked), np.int64, len(marked)))
        groups = _pieces_by_size(np.frombuffer(self._text, np.uint8), bounds, ngrams)
        self._starts, self._sizes, self.hashes, owner_counts, self._owners = (
            np.concatenate(column) for column in zip(*groups, strict=True)
        )
        self._owner_bounds = starts_of(owner_counts)
        self.buckets = self.hashes % max(ngrams.bucket, 1)
        keys = self._keys_of(self.hashes)
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def __len__(self) -> int:
        return len(self.hashes)

    def find(self, pieces: Sequence[bytes]) -> tuple[Ints, Ints]:
        """Each piece's bucket, and its number, which is -1 if no known word owns it."""
        keys = self._keys_of(np.array([fasttext_hash(piece) for piece in pieces], np.uint32))
        firsts, lasts = np.searchsorted(self._keys, [keys, keys + 1]).tolist()
        numbers = [
            next((n for n in self._order[first:last] if self.text(n) == piece), -1)
            for piece, first, last in zip(pieces, firsts, lasts, strict=True)
        ]
        return keys >> 32, np.array(numbers, np.int64)

    def in_bucket(self, bucket: int) -> list[int]:
        first, last = np.searchsorted(self._keys, [bucket << 32, bucket + 1 << 32])
        return self._order[first:last].tolist()

    def text(self, number: int) -> bytes:
        start = self._starts[number]
        return self._text[start : start + self._sizes[number]]

    def spelling(self, piece: bytes) -> str:
        return piece.decode(self.ngrams.encoding, "surrogateescape")

    def owners(self, number: int) -> list[Word]:
        """The words that have a piece, in the vocabulary's order."""
        return self._words[self._owners[slice(*self._owner_bounds[number : number + 2])]].tolist()

    def uses(self, counts: Ints) -> Ints:
        """For each piece, the total of its owners' `counts`."""
        return np.diff(starts_of(counts[self._owners])[self._owner_bounds])

    def _keys_of(self, hashes: Ints) -> Ints:
        wide = hashes.astype(np.int64)
        return wide % max(self.ngrams.bucket, 1) << 32 | wide


def _pieces_by_size(text: Bytes, bounds: Ints, ngrams: Ngrams) -> Iterator[tuple[Ints, ...]]:
    """For each size in bytes: the pieces' starts, sizes, hashes and owner counts, and the owners.

    A candidate starts at each character and grows a byte at a time. Candidates are kept sorted by
    their bytes so far, so that equal pieces lie together, in the order of their words.
    """
    is_cut = np.append(text & 0xC0 != 0x80, True)
    starts = np.flatnonzero(is_cut[:-1] & bool(ngrams.bucket))
    words = (np.searchsorted(bounds, starts, "right") - 1).astype(np.int32)
    hashes = np.full(len(starts), FNV_START, np.uint32)
    prefixes, lengths = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.int16)
    live = np.arange(len(starts))
    for size in itertools.count(1):
        keys = prefixes[live] << 8 | text[starts[live] + size - 1]
        order = np.argsort(keys, kind="stable")
        prefixes, live = np.cumsum(_changes(keys[order])), live[order]
        starts, words, hashes, lengths = starts[live], words[live], hashes[live], lengths[live]
        stops = starts + size
        hashes = (hashes ^ text[stops - 1].view(np.int8).astype(np.uint32)) * np.uint32(FNV_PRIME)
        lengths += is_cut[stops]

        first, last = starts == bounds[words], stops == bounds[words + 1]
        left_out = (lengths == 1) & (first | last) | first & last & (not ngrams.whole_word)
        found = np.flatnonzero(is_cut[stops] & (lengths >= ngrams.min_n) & ~left_out)
        found = found[lengths[found] <= ngrams.max_n]
        found = found[_changes(prefixes[found]) | _changes(words[found])]
        heads = np.flatnonzero(_changes(prefixes[found]))
        sizes, owner_counts = np.full(len(heads), size, np.int32), np.diff(heads, append=len(found))
        yield starts[found[heads]], sizes, hashes[found[heads]], owner_counts, words[found]

        live = np.flatnonzero(~last & (lengths < ngrams.max_n))
        if not len(live):
            return


def _changes(values: Ints) -> Bools:
    return np.diff(values, prepend=-1) != 0
