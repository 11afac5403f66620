"""The output rows that inputs learn to predict."""

from dataclasses import dataclass

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.huffman import Tree
from ..foundations.kernels.plan import Objective
from ..foundations.sampling import alias_table, noise_shares
from ..foundations.settings import Settings
from .layout import new_rows, start_randomly
from .schedule import noise_uses

# A smaller corpus would memorise random output rows, so it gets shorter ones.
_WORDS_TO_DROWN_NOISE = 2_000_000


@dataclass(frozen=True, eq=False)
class OutputTable:
    """A row for each word if `sampled`, and then as many for the nodes of `tree`, if it has one."""

    data: Floats
    vector_size: int
    words: int
    sampled: bool
    tree: Tree | None

    def __post_init__(self) -> None:
        rows = self.words * (self.sampled + (self.tree is not None))
        fits = len(self.data) == rows and self.data.shape[1] >= self.vector_size
        if not fits or (self.tree is not None and len(self.tree) != self.words):
            raise ValueError("the table of output rows does not fit the vocabulary")

    @classmethod
    def empty(cls, vector_size: int) -> "OutputTable":
        return cls(np.zeros((0, vector_size), np.float32), vector_size, 0, False, None)

    @classmethod
    def holding(
        cls, word_rows: Floats | None, node_rows: Floats | None, tree: Tree | None
    ) -> "OutputTable":
        """A table with copies of these weights: gensim's `syn1neg`, and `syn1` with its tree."""
        data = np.concatenate([rows for rows in (word_rows, node_rows) if rows is not None])
        words = len(data) // ((word_rows is not None) + (node_rows is not None))
        return cls(
            data.astype(np.float32, copy=False), data.shape[1], words, word_rows is not None, tree
        )

    @property
    def word_rows(self) -> Floats | None:
        return self.data[: self.words, : self.vector_size] if self.sampled else None

    @property
    def node_rows(self) -> Floats | None:
        return None if self.tree is None else self.data[self._first_node :, : self.vector_size]

    @property
    def _first_node(self) -> int:
        return self.words if self.sampled else 0

    def fitted(self, counts: Ints, settings: Settings, memorise: bool = False) -> "OutputTable":
        """This table, with new rows for any words and any loss that it does not yet cover.

        `memorise` is for a model whose job is to tell its own training texts apart.
        """
        sampled = self.sampled or settings.negative > 0
        tree = self.tree.grown(counts) if self.tree is not None else None
        if tree is None and settings.hs:
            tree = Tree.build(counts)
        if (len(counts), sampled) == (self.words, self.sampled) and tree is self.tree:
            return self
        data = new_rows(len(counts) * (sampled + (tree is not None)), self.vector_size)
        table = OutputTable(data, self.vector_size, len(counts), sampled, tree)
        if not settings.sg:
            # From zeros, CBOW's averaged inputs spend much of the first epoch growing out of their
            # tiny start. Random targets give them a direction at once.
            share = 1 if memorise else min(max(int(counts.sum()), 1) / _WORDS_TO_DROWN_NOISE, 1)
            divisor = 3 * (self.vector_size / share) ** 0.5
            start_randomly(data[:, : self.vector_size], settings.seed + 2, divisor)
        for old, new in (self.word_rows, table.word_rows), (self.node_rows, table.node_rows):
            if old is not None and new is not None:
                new[: len(old)] = old
        return table

    def objective(self, counts: Ints, settings: Settings) -> Objective:
        no_paths = Tree(np.zeros(self.words + 1, int), np.zeros(0, int), np.zeros(0, int))
        tree = self.tree if settings.hs and self.tree is not None else no_paths
        aliases = alias_table(noise_shares(counts, settings.ns_exponent))
        return Objective(
            skip_gram=True if settings.sg else None,
            average_context=bool(settings.cbow_mean),
            window=settings.window,
            shrink_windows=settings.shrink_windows,
            negative=settings.negative,
            noise_uses=noise_uses(settings),
            noise=np.insert(aliases, 1, np.arange(len(aliases)), axis=1),
            path_starts=tree.starts.astype(np.int64),
            path_rows=(tree.nodes + self._first_node).astype(np.uint32),
            path_labels=np.where(tree.codes == 0, np.float32(1), np.float32(-1)),
        )
