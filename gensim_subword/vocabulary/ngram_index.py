"""Every distinct n-gram of a vocabulary, with its bucket and the words that own it.

Weights do not record which n-gram wrote a row, so this is found by cutting the words again.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bytes, Ints, starts_of
from ..corpus.encoded import Word
from ..simd.compiling import inlined, kernel
from .ngrams import Buckets, Cut, Ngrams


class NgramIndex:
    """N-grams are numbered by bucket. Two with the same hash are told apart by their text."""

    def __init__(self, words: Sequence[Word], ngrams: Ngrams) -> None:
        self.ngrams, self._words = ngrams, np.array(words, object)
        cut = ngrams.cut(words, with_spans=True)
        order = np.argsort(self._keys_of(cut.hashes))
        numbers, firsts = np.empty_like(order), np.empty_like(order)
        count = _number(
            np.frombuffer(cut.text, np.uint8), cut.spans, cut.hashes, order, numbers, firsts
        )
        self.hashes, self._keys = (
            cut.hashes[firsts[:count]],
            self._keys_of(cut.hashes[firsts[:count]]),
        )
        self.buckets = self._keys >> 32
        self._distinct = Cut(cut.starts[:1], self.hashes, cut.text, cut.spans[firsts[:count]])
        pairs = np.sort(numbers << 32 | np.repeat(np.arange(len(words)), np.diff(cut.starts)))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self._owners = pairs.astype(np.int32)
        self._owner_bounds = starts_of(np.bincount(pairs >> 32))

    def __len__(self) -> int:
        return len(self.hashes)

    def find(self, words: Sequence[Word]) -> tuple[Cut, Ints]:
        """The words' n-grams, and each one's number, which is -1 if no known word owns it."""
        cut = self.ngrams.cut(words, with_spans=True)
        keys, numbers = self._keys_of(cut.hashes), np.full(len(cut.hashes), -1)
        firsts, lasts = np.searchsorted(self._keys, [keys, keys + 1])
        for i in np.flatnonzero(firsts < lasts).tolist():
            for number in range(firsts[i], lasts[i]):
                if self._distinct.spelling(number) == cut.spelling(i):
                    numbers[i] = number
        return cut, numbers

    def owned_buckets(self, words: Sequence[Word]) -> Buckets:
        """`Ngrams.buckets`, less the n-grams that no known word owns."""
        cut, numbers = self.find(words)
        owned = self.buckets[numbers[numbers >= 0]].astype(np.uint32)
        return Buckets(starts_of(numbers >= 0)[cut.starts], owned)

    def in_bucket(self, bucket: int) -> range:
        return range(*np.searchsorted(self.buckets, [bucket, bucket + 1]))

    def text(self, number: int, cut: Cut | None = None) -> str:
        """Of one of our n-grams, or of one in `cut`."""
        spelling = (cut or self._distinct).spelling(number)
        return spelling.decode(self.ngrams.encoding, "surrogateescape")

    def owners(self, number: int) -> list[Word]:
        """The words that have an n-gram, in the vocabulary's order."""
        return self._words[self._owners[slice(*self._owner_bounds[number : number + 2])]].tolist()

    def uses(self, counts: Ints) -> Ints:
        """For each n-gram, the total of its owners' `counts`."""
        return np.diff(starts_of(counts[self._owners])[self._owner_bounds])

    def _keys_of(self, hashes: Ints) -> Ints:
        wide = hashes.astype(np.int64)
        return wide % max(self.ngrams.bucket, 1) << 32 | wide


@inlined
def _spelt_alike(text: Bytes, spans: Ints, a: int, b: int) -> bool:
    size = spans[a, 1] - spans[a, 0]
    alike = size == spans[b, 1] - spans[b, 0]
    for i in range(size if alike else 0):
        alike &= text[spans[a, 0] + i] == text[spans[b, 0] + i]
    return bool(alike)


@kernel
def _number(
    text: Bytes, spans: Ints, hashes: Ints, order: Ints, numbers: Ints, firsts: Ints
) -> int:
    """Number the distinct n-grams, and note one of each. `order` brings equal hashes together."""
    count = alike_from = 0
    for i in order:
        if count and hashes[i] != hashes[firsts[count - 1]]:
            alike_from = count
        number = alike_from
        while number < count and not _spelt_alike(text, spans, i, firsts[number]):
            number += 1
        numbers[i] = number
        if number == count:
            firsts[count], count = i, count + 1
    return count
