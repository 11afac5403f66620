"""A model and a corpus as plain arrays, which is all that a back end needs.

Only the words that the corpus uses are listed, so a small batch costs little in a large model.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import EncodedCorpus
from ..settings import Settings
from ..simd.compiling import kernel
from ..vocabulary.sampling import Noise, noise_shares
from ..weights.compose import Parts
from ..weights.state import ModelState
from .tuning import NEGATIVE_SETS, REUSE, WINDOW_REUSE

# A word is `parts[start:stop]`. A gradient moves its vector by `gain` times itself, and `mass` is
# its share in a CBOW context.
WORD = np.dtype(
    [("start", np.uint32), ("stop", np.uint32), ("gain", np.float32), ("mass", np.float32)]
)
_EVERY_DRAW = 2**31 - 1
_NO_PATHS: tuple[Any, ...] = np.zeros(0, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.float32)


class Network(NamedTuple):
    """The model's own arrays, and how the job's words are made of them."""

    inputs: tuple[Floats, ...]  # the words' own rows, the n-grams', and any that are borrowed
    outputs: tuple[Floats, ...]  # syn1neg, syn1, any borrowed, and a worker's top of the tree
    width: int
    output_width: int  # the same, unless the inputs are concatenated
    words: np.ndarray  # of WORD
    parts: np.ndarray  # of PART


class Text(NamedTuple):
    tokens: Ints  # a type's number, or 0 at the end of a sentence
    types: Ints  # for each type, its word or -1, and the largest 31-bit draw that keeps it


class Objective(NamedTuple):
    """What predicts what. Targets are rows of `Network.outputs`."""

    # One of these is None. numba does not compile the code behind a test that None fails.
    skip_gram: Literal[True] | None
    cbow: Literal[True] | None
    average_context: bool
    window: int
    shrink_windows: bool
    span: int  # from end to end of a typical window
    negative: int
    negative_reuse: int  # centres that one set of negatives serves; a power of two
    indexes: Ints  # each word's place in the vocabulary
    aliases: Ints  # for each place: a 32-bit threshold, its output row, and its alias's
    path_starts: Ints  # hierarchical softmax: word w's path is [path_starts[w], path_starts[w + 1])
    path_rows: Ints
    path_labels: Floats


# Where inputs are concatenated: the row and the lock of the word that fills a window's gaps.
Padding = tuple[int, np.float32]


class Documents(NamedTuple):
    """Document i ends at corpus position `ends[i]`, and has `tags[starts[i] : starts[i + 1]]`."""

    vectors: Floats
    ends: Ints
    starts: Ints
    tags: np.ndarray  # of PART, with weights of 1
    padding: Padding | None


@dataclass(frozen=True)
class Job:
    settings: Settings
    corpus: EncodedCorpus
    network: Network
    objective: Objective
    text: Text
    context: float  # the words in a typical centre's window
    documents: Documents | None = None
    dbow_words: bool = False
    running_targets: bool = True  # whether an input sees what those before it did to the targets

    @classmethod
    def of(cls, state: ModelState, corpus: EncodedCorpus, indexes: Ints, noise: Noise) -> "Job":
        """`indexes` has each of `corpus.words`' place in the vocabulary, or -1.

        To be trained, the state's arrays must be as `made_trainable` leaves them.
        """
        settings, known = state.settings, np.flatnonzero(indexes >= 0)
        known = known[np.argsort(indexes[known])]  # common words' entries then share cache lines
        indexes, types = indexes[known], np.full((len(corpus.words) + 1, 2), -1, np.int32)
        types[known + 1, 0] = np.arange(len(known))
        types[known + 1, 1] = (
            state.vocabulary.keep[indexes] >> 1 if settings.sample else _EVERY_DRAW
        )
        network, text = _network(state, indexes), Text(corpus.tokens, types)
        context = _typical_context(settings, corpus)
        objective = _objective(state, indexes, noise, context)
        return cls(settings, corpus, network, objective, text, context)

    @classmethod
    def of_state(cls, state: ModelState, corpus: EncodedCorpus) -> "Job":
        """`of`, where no model keeps an index and the noise. It looks at every word."""
        words, counts = state.vocabulary.words, state.vocabulary.counts
        index = dict(zip(words, range(len(words)), strict=True))
        indexes = np.array([index.get(word, -1) for word in corpus.words], np.int64)
        noise = Noise(noise_shares(counts, state.settings.ns_exponent))
        return cls.of(state, corpus, indexes, noise)

    @cached_property
    def centres(self) -> Floats:
        """How often each word is expected to survive subsampling in an epoch."""
        words, keep = self.text.types[1:].T
        kept = self.corpus.counts * (keep + 1.0) / 2**31
        return np.bincount(words + 1, kept, len(self.network.words) + 1)[1:].astype(float)

    @cached_property
    def node_uses(self) -> np.ndarray:
        """For each output row, how many of the centres' paths lead through it."""
        rows, starts = self.objective.path_rows, self.objective.path_starts
        return np.bincount(rows, np.repeat(self.centres, np.diff(starts)) if len(rows) else None)

    @property
    def has_ngrams(self) -> bool:
        return len(self.network.parts) > len(self.network.words)

    @property
    def sums_rows(self) -> bool:
        """Under the sum rule, a step moves a word by all its rows. Without n-grams it has one."""
        return self.settings.composition == "sum" and self.has_ngrams

    @property
    def relative_step(self) -> float:
        return _relative_step(self.settings, self.context)

    @cached_property
    def most_targets(self) -> int:
        """Of any one centre."""
        starts = self.objective.path_starts
        return (int(np.diff(starts).max()) if len(starts) > 1 else 0) + 1 + self.settings.negative


def _typical_context(settings: Settings, corpus: EncodedCorpus) -> float:
    """Sentences bound it too: for shopping baskets, people give a window of thousands."""
    widest = max(settings.window, 1) * (1 if settings.shrink_windows else 2)
    if widest <= Settings.window:
        return widest
    pairs = sum((lengths * np.minimum(lengths - 1, widest)).sum() for lengths in corpus.lengths())
    return max(float(pairs) / max(corpus.total_words, 1), Settings.window)


def _relative_step(settings: Settings, context: float) -> float:
    """How far one centre moves a row, over how far it does in gensim's default skip-gram."""
    return settings.alpha / Settings.alpha * (context / Settings.window if settings.sg else 1 / 2)


def _negative_reuse(settings: Settings, context: float, subwords: bool) -> int:
    """Reuse makes a negative's steps come in bursts, whose noise grows as the step squared.

    In skip-gram a whole window moves each target at once. In CBOW, one input does.
    """
    if context > NEGATIVE_SETS:  # the windows that shared a set would have the same words
        return 1
    # Under the sum rule, inputs see no running targets.
    running = settings.composition == "mean" or not subwords
    windows = (WINDOW_REUSE if running else REUSE) / max(_relative_step(settings, context), 1) ** 2
    reuse = windows if settings.sg else REUSE
    return 2 ** int(math.log2(max(reuse, 1)))


def _network(state: ModelState, indexes: Ints) -> Network:
    (own, table), locks, width = state.inputs, state.locks, state.settings.vector_size
    spelt = [state.vocabulary.words[i] for i in indexes.tolist()]
    buckets = table.ngrams.buckets(spelt)
    listed = state.inputs.list_parts(buckets, indexes)
    if len(listed.parts) < len(indexes) + len(buckets.buckets):
        raise ValueError("the model's n-gram table has no rows for some of its words")
    if state.settings.sg:  # gensim's skip-gram leaves the word's own row out of the divisor
        listed.divisors[:] = np.maximum(listed.divisors - 1, 1)
    # A part's rate starts as its lock.
    factors = np.asarray(locks.words[indexes % len(locks.words)], np.float32)
    if table.ngrams.bucket:
        shared = locks.buckets[buckets.buckets % len(locks.buckets)].astype(np.float32)
        factors = np.insert(shared, buckets.starts[:-1], factors)
    listed.parts["rate"] = factors
    words, places = np.empty(len(indexes), WORD), np.zeros(len(table.data), np.uint32)
    parts = listed.parts[: _weigh_parts(listed, len(own), table.sharers, places, words)].copy()
    empty = np.zeros((0, width), np.float32)
    syn1neg, syn1 = (empty if rows is None else rows for rows in state.outputs[:2])
    inputs, outputs = (own, table.data, empty), (syn1neg, syn1, empty, empty)
    return Network(inputs, outputs, width, state.settings.layer1_size, words, parts)


@kernel
def _weigh_parts(
    listed: Parts, first_row: int, sharers: Ints, places: Ints, words: np.ndarray
) -> int:
    """Join a word's parts that share a row, and set their rates. Returns how many are left."""
    parts, size = listed.parts, 0
    for word in range(len(words)):
        start, gain = size, 0.0
        for at in range(listed.starts[word], listed.starts[word + 1]):
            row, weight, rate = parts[at].row, 1 / listed.divisors[word], parts[at].rate
            place = size
            if row >= first_row:
                rate /= sharers[row - first_row]  # a shared row moves as each of its buckets would
                if places[row - first_row] > start:
                    place = places[row - first_row] - 1
                    weight, rate = weight + parts[place].weight, rate + parts[place].rate
                places[row - first_row] = place + 1
            parts[place].row, parts[place].weight, parts[place].rate = row, weight, rate
            size += place == size
        for at in range(start, size):
            gain += parts[at].weight * parts[at].rate
        for at in range(start, size):
            parts[at].rate /= gain if gain else 1
        words[word].start, words[word].stop = start, size
        words[word].gain, words[word].mass = gain, listed.divisors[word]
    return size


def _objective(state: ModelState, indexes: Ints, noise: Noise, context: float) -> Objective:
    settings, (syn1neg, _, tree), paths = state.settings, state.outputs, _NO_PATHS
    if settings.hs and tree is not None:
        tree, first_node = tree.paths_of(indexes), 0 if syn1neg is None else len(syn1neg)
        labels = np.where(tree.codes == 0, np.float32(1), np.float32(-1))
        paths = tree.starts, (tree.nodes + first_node).astype(np.uint32), labels
    return Objective(
        True if settings.sg else None,
        None if settings.sg else True,
        bool(settings.cbow_mean),
        settings.window,
        settings.shrink_windows and not settings.concatenates,
        2 * min(settings.window, round(context)),
        settings.negative,
        # One tag meets every centre's negatives, so using a set again would only add to its noise.
        _negative_reuse(settings, context, len(state.inputs.table.data) > 0)
        if state.documents is None
        else 1,
        indexes.astype(np.uint32),
        noise.aliases,
        *paths,
    )
