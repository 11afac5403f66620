"""Counting words across shards. Each worker adds up one slice of the distinct tokens."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..corpus.encoded import EncodedCorpus, Word
from ..vocabulary.counts import TokenCounts


class Counted(NamedTuple):
    text: str  # each word and a NUL, which no file's word holds; Dask would walk through a list
    counts: Ints
    firsts: Ints  # these rise in the order in which one reader of all the shards meets the words

    @classmethod
    def of(cls, words: Sequence[Word], chosen: Ints, counts: Ints, firsts: Ints) -> "Counted":
        text = "".join([f"{words[i]}\0" for i in chosen.tolist()])
        return cls(text, counts[chosen], firsts[chosen])

    @property
    def words(self) -> list[str]:
        return self.text.split("\0")[:-1]


def deal(corpus: EncodedCorpus, shard: int, slices: int) -> list[Counted]:
    """A shard's counts, by a hash of the word that is the same in every process."""
    spellings = (str(word).encode("utf-8", "surrogatepass") for word in corpus.words)
    homes = np.fromiter(map(zlib.crc32, spellings), np.int64, len(corpus.words)) % slices
    firsts = np.arange(len(homes)) + (shard << 32)
    return [
        Counted.of(corpus.words, np.flatnonzero(homes == home), corpus.counts, firsts)
        for home in range(slices)
    ]


def add_up(min_count: int, *shards: Counted) -> Counted:
    """One slice's totals. Most distinct tokens are too rare, and never reach the client."""
    index: dict[str, int] = {}
    places = np.array([index.setdefault(w, len(index)) for part in shards for w in part.words], int)
    counts = np.zeros(len(index), np.int64)
    np.add.at(counts, places, np.concatenate([part.counts for part in shards]))
    _, first_met = np.unique(places, return_index=True)
    firsts = np.concatenate([part.firsts for part in shards])[first_met]
    # If no word is common enough, the error states the count of the commonest.
    chosen = np.flatnonzero(counts >= min(min_count, counts.max(initial=0)))
    return Counted.of(list(index), chosen, counts, firsts)


def joined(slices: Sequence[Counted]) -> TokenCounts:
    words = [word for part in slices for word in part.words]
    order = np.argsort(np.concatenate([part.firsts for part in slices]))
    counts = np.concatenate([part.counts for part in slices])
    return TokenCounts([words[i] for i in order.tolist()], counts[order])
