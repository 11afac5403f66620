"""What words' letters say, as 64-bit digests: their n-grams, and the words one slip away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, starts_of
from ..simd.compiling import inlined, kernel

_SHORTEST_NGRAM, _LONGEST_NGRAM = 3, 4
# A shorter word is one slip from too many others. A longer one is no word.
_CORRECTED_LENGTHS = range(4, 31)


class Digests(NamedTuple):
    """Word i has `values[starts[i] : starts[i + 1]]`."""

    starts: Ints
    values: Ints


@inlined
def _digest(letters: Ints, begin: int, end: int, without: int) -> int:
    digest = np.uint64(0)
    for at in range(begin, end):
        if at != without:
            mixed = (digest ^ np.uint64(letters[at])) * np.uint64(0x9E3779B97F4A7C15)
            digest = mixed ^ (mixed >> np.uint64(32))
    return np.int64(digest >> np.uint64(1))  # type: ignore[return-value]


@kernel
def _digest_ngrams(letters: Ints, bounds: Ints, starts: Ints, values: Ints) -> None:
    size = 0
    for word in range(len(bounds) - 1):
        begin, end = bounds[word], bounds[word + 1]
        values[size] = _digest(letters, begin, end, -1)
        size += 1
        for n in range(_SHORTEST_NGRAM, min(_LONGEST_NGRAM + 1, end - begin)):
            for at in range(begin, end - n + 1):
                values[size] = _digest(letters, at, at + n, -1)
                size += 1
        starts[word + 1] = size


@kernel
def _digest_deletions(letters: Ints, bounds: Ints, values: Ints) -> None:
    for word in range(len(bounds) - 1):
        for at in range(bounds[word], bounds[word + 1]):  # the last is a space, for the whole word
            values[at] = _digest(letters, bounds[word], bounds[word + 1] - 1, at)


def _letters(words: Sequence[str]) -> tuple[Ints, Ints]:
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, starts_of(np.fromiter(map(len, words), np.int64, len(words)))


def ngrams_of(words: Sequence[str]) -> Digests:
    """Each word as a whole and its n-grams, in lower case and with a space on either side."""
    letters, bounds = _letters([f" {word.lower().replace('_', ' ')} " for word in words])
    starts = np.zeros_like(bounds)
    values = np.empty((_LONGEST_NGRAM - _SHORTEST_NGRAM + 1) * len(letters), np.int64)
    _digest_ngrams(letters, bounds, starts, values)
    return Digests(starts, values[: starts[-1]])


def _deletions(words: Sequence[str]) -> tuple[Ints, Ints]:
    """Each word that may be corrected, as it is and without each letter: whose, and the digest."""
    chosen = [i for i, w in enumerate(words) if len(w) in _CORRECTED_LENGTHS and w.isalpha()]
    letters, bounds = _letters([words[i].lower() + " " for i in chosen])
    values = np.empty(len(letters), np.int64)
    _digest_deletions(letters, bounds, values)
    return np.repeat(np.array(chosen, np.int64), np.diff(bounds)), values


class Corrector:
    """Two words are a slip apart if they agree once either or both have lost a letter."""

    def __init__(self, commonest_first: Sequence[str]) -> None:
        owners, digests = _deletions(commonest_first)
        digests, firsts = np.unique(digests, return_index=True)
        self._none = len(commonest_first)
        self._digests = np.append(digests, np.iinfo(np.int64).max)
        self._words = np.append(owners[firsts], self._none)

    def correct(self, words: Sequence[str]) -> Ints:
        """For each word, the commonest that is a slip away, or -1."""
        owners, digests = _deletions(words)
        places = np.searchsorted(self._digests, digests)
        found, best = self._digests[places] == digests, np.full(len(words), self._none)
        np.minimum.at(best, owners[found], self._words[places[found]])
        return np.where(best < self._none, best, -1)
