"""How new rows start, and making a model's tables ready for the kernels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import Word
from ..settings import Settings
from ..vocabulary.counts import Vocabulary
from ..vocabulary.huffman import Tree
from ..weights.allocation import new_rows, start_randomly, take_rows, trainable
from ..weights.compose import InputRows
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import History, ModelState
from .tuning import CBOW_START, FULL_START

_ROWS_TO_TELL = 64


def new_model(kind: str, settings: Settings, vocabulary: Vocabulary) -> ModelState:
    words, table = vocabulary.words, NgramTable.of(settings)
    none = InputRows(table.rows, table.with_words(words))
    inputs = none._replace(own=own_rows(none, words, np.full(len(words), -1), settings.seed))
    history = History(min_alpha_yet_reached=settings.alpha)
    state = ModelState(kind, settings, vocabulary, inputs, history=history)
    return replace(state, outputs=with_every_loss(state))


def own_rows(old: InputRows, words: Sequence[Word], sources: Ints, seed: int) -> Floats:
    """Rows for these words. Each keeps its row `sources` of `old`, or with -1 starts at random."""
    table, new = old.table, np.flatnonzero(sources < 0)
    rows = new_rows(len(words), table.vector_size)
    if len(new):
        start_randomly(rows, np.random.default_rng(seed), table.vector_size)
    if len(new) and table.ngrams.bucket:
        # gensim starts a word as the mean of n + 1 random rows, and ours has one. Under either
        # rule, this gives the composed vector the length that gensim's has.
        counts = np.diff(table.ngrams.cut([words[i] for i in new.tolist()]).starts) + 1
        spread = np.sqrt(counts, dtype=np.float32)[:, None]
        rows[new] *= spread if table.composition == "mean" else 1 / spread
    return take_rows(old.own, sources, rows)


def output_rows(counts: Ints, settings: Settings, kind: str) -> tuple[Floats, ...]:
    """A new table for each loss that is asked for: syn1neg, then syn1."""
    tables = [
        new_rows(len(counts), settings.layer1_size)
        for _ in range(bool(settings.negative) + settings.hs)
    ]
    if not settings.sg and not settings.concatenates:
        # A small corpus would memorise the noise, but telling its texts apart is Doc2Vec's job.
        share = 1 if kind == "Doc2Vec" else min(max(int(counts.sum()), 1) / FULL_START, 1)
        generator = np.random.default_rng(settings.seed + 2)
        for rows in tables:
            start_randomly(rows, generator, settings.vector_size**0.5 / (share * CBOW_START))
    return tuple(tables)


def is_untrained(state: ModelState) -> bool:
    """Whether the output rows are still as we start them, or as gensim does."""
    table = next((rows for rows in state.outputs[:2] if rows is not None), None)

    def start_so(count: int) -> bool:
        if table is None or not table[:count].any():
            return True
        fresh = output_rows(state.vocabulary.counts[:count], state.settings, state.kind)
        return any(np.array_equal(table[:count], rows) for rows in fresh)

    # The first rows mostly tell, but in a tree they are the rarest words'.
    return start_so(_ROWS_TO_TELL) and start_so(len(state.vocabulary))


def rearranged(
    old: OutputRows, sources: Ints, counts: Ints, settings: Settings, kind: str
) -> OutputRows:
    """For other words: each keeps its row and its path as word `sources`, or with -1 is new."""
    kept, new = np.flatnonzero(sources >= 0), np.flatnonzero(sources < 0)
    syn1neg, syn1, tree = old.of_words(sources[kept])
    if not len(new) or (syn1neg is None and syn1 is None):
        return OutputRows(syn1neg, syn1, tree)
    losses = settings.replace(negative=int(syn1neg is not None), hs=int(syn1 is not None))
    fresh, order = output_rows(counts, losses, kind), np.concatenate([kept, new])
    if syn1neg is not None:
        fresh[0][kept], syn1neg = syn1neg, fresh[0]
    if syn1 is not None and tree is not None:
        fresh[-1][: len(syn1)], syn1 = syn1, fresh[-1]
        tree = tree.grown(counts[order]).paths_of(np.argsort(order))
    return OutputRows(syn1neg, syn1, tree)


def with_outputs(state: ModelState, outputs: OutputRows) -> ModelState:
    """Outputs from a file or from gensim, which gives none to the words that are added by hand."""
    sizes, words = [len(rows) for rows in outputs[:2] if rows is not None], len(state.vocabulary)
    if sizes and sizes[0] < words:
        sources = np.where(np.arange(words) < sizes[0], np.arange(words), -1)
        outputs = rearranged(outputs, sources, state.vocabulary.counts, state.settings, state.kind)
    return replace(state, outputs=outputs)


def with_every_loss(state: ModelState) -> OutputRows:
    """The state's outputs, with new rows for a loss that they do not cover."""
    settings, counts, (syn1neg, syn1, tree) = state.settings, state.vocabulary.counts, state.outputs
    for name, rows in ("syn1neg", syn1neg), ("syn1", syn1):
        if rows is not None and rows.shape[1] != settings.layer1_size:
            raise ValueError(f"{name} is not as wide as the inputs; set it to None to start anew")
    if (settings.negative and syn1neg is None) or (settings.hs and syn1 is None):
        fresh = output_rows(counts, settings, state.kind)
        if settings.negative and syn1neg is None:
            syn1neg = fresh[0]
        if settings.hs and syn1 is None:
            syn1, tree = fresh[-1], Tree.build(counts)
    return OutputRows(syn1neg, syn1, tree)


def made_trainable(state: ModelState) -> ModelState:
    """The same model, in arrays that kernels can write to. Those that are so already stay."""
    (own, table), (syn1neg, syn1, tree) = state.inputs, with_every_loss(state)
    if table.shares_rows and np.ptp(state.locks.buckets):  # they would no longer move together
        table = table.without_sharing()
    if (data := trainable(table.data)) is not table.data:
        table = replace(table, data=data)
    syn1neg, syn1 = (None if rows is None else trainable(rows) for rows in (syn1neg, syn1))
    inputs, outputs = InputRows(trainable(own), table), OutputRows(syn1neg, syn1, tree)
    return replace(state, inputs=inputs, outputs=outputs, vectors=None)
