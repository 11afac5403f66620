"""Finding the sets of related words that dominate a text."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .kernels import cluster_words, compare_passages
from .lexicon import Bags, Lexicon
from .whitening import Whitening

# Chosen on Cranfield's odd-numbered queries and a quarter of the Lee pairs, which go unreported.
SMOOTHING = 1e-2  # Milder than SIF's, since the stop words are gone.
UNSEEN_WEIGHT = 0.25  # An unseen word that a long text has only once is more often noise.
REACH = 5  # Words on each side that stand for a word's sentence.
STRAY_WEIGHT = 0.05  # What is left to a word in a passage unlike the rest of its text.
CLOSENESS = 0.4  # The cosine with a set's centre at which a word joins it.
SET_BONUS = 0.25  # A word's weight is multiplied by this power of its set's.

_MOST_SETS = 256  # Keeps the time linear in the length of a book.


@dataclass(frozen=True)
class WordSets:
    """The words that were kept, each text's heaviest first, and the label of each one's set."""

    bags: Bags
    labels: Ints


class SetFinder:
    def __init__(self, lexicon: Lexicon, cutoff: float) -> None:
        self._lexicon, self._cutoff = lexicon, cutoff
        self._whitening = Whitening(lexicon.vectors)

    def find(self, tokens: Bags) -> WordSets:
        useful = np.flatnonzero(tokens.weights)
        tokens = tokens.select(useful, tokens.weights[useful])
        distinct, rows = np.unique(tokens.words, return_inverse=True)
        directions = self._whitening.apply(self._lexicon.vectors_of(distinct, tokens), True)

        # One entry for each word of each text.
        owners = tokens.owners()
        _, firsts, entries, repeats = np.unique(
            owners * len(distinct) + rows,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        long = np.diff(tokens.starts)[owners] >= 2 * (2 * REACH + 1)
        stray = long & (tokens.words >= len(self._lexicon.vectors)) & (repeats[entries] == 1)
        tokens.weights[stray] *= UNSEEN_WEIGHT
        fit = np.where(long, _fit_with_text(directions, rows, tokens), 1)
        totals = np.bincount(entries, tokens.weights * fit, len(firsts)).astype(np.float64)

        # The heaviest words go first, and so found the sets.
        order = np.lexsort((firsts, -totals, owners[firsts]))
        words = tokens.select(firsts[order], totals[order])
        labels = _cluster(directions, rows[firsts[order]], words)

        set_weights = np.bincount(labels, words.weights, len(labels))[labels]
        heaviest = np.zeros(len(words.starts))
        np.maximum.at(heaviest, words.owners(), set_weights)
        shares = set_weights / heaviest[words.owners()]
        kept = np.flatnonzero(shares >= self._cutoff)
        return WordSets(words.select(kept, (words.weights * shares**SET_BONUS)[kept]), labels[kept])


def _fit_with_text(directions: Floats, rows: Ints, tokens: Bags) -> Floats:
    """How well each token's surroundings agree with the rest: noise comes in whole sentences."""
    cosines, scratch = np.empty(len(rows)), np.empty((2, directions.shape[1]))
    compare_passages(directions, rows, tokens.weights, tokens.starts, REACH, scratch, cosines)
    return np.maximum(cosines, 0) + STRAY_WEIGHT


def _cluster(directions: Floats, rows: Ints, words: Bags) -> Ints:
    centres = np.empty((directions.shape[1], _MOST_SETS), np.float32)
    scratch = np.empty((2, _MOST_SETS), np.float32)
    leaders, labels = np.empty(_MOST_SETS, np.int64), np.empty(len(rows), np.int64)
    cluster_words(
        directions, rows, words.weights, words.starts, CLOSENESS, centres, scratch, leaders, labels
    )
    return labels
