"""The output rows that inputs learn to predict."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..vocabulary.huffman import Tree
from .allocation import new_rows, take_rows


class OutputRows(NamedTuple):
    """gensim's arrays: a row for each word, and as many for the nodes of `tree`."""

    syn1neg: Floats | None = None
    syn1: Floats | None = None
    tree: Tree | None = None

    @classmethod
    def from_stacked(
        cls, rows: Floats, words: int, sampled: bool, tree: Tree | None
    ) -> "OutputRows":
        """As files have them: the words' rows if they are `sampled`, and then the nodes'."""
        if len(rows) != words * (sampled + (tree is not None)):
            raise ValueError("the table of output rows does not fit the vocabulary")
        return cls(rows[:words] if sampled else None, None if tree is None else rows[-words:], tree)

    def of_words(self, kept: Ints) -> "OutputRows":
        """For some of the words, in a new order. The kept nodes keep their meaning."""
        syn1neg, syn1, tree = self
        if not len(kept):
            return OutputRows()
        if syn1neg is not None:
            syn1neg = take_rows(syn1neg, kept, new_rows(len(kept), syn1neg.shape[1]))
        if syn1 is not None and tree is not None:
            tree, nodes = tree.pruned(kept)
            syn1 = take_rows(np.asarray(syn1), nodes, new_rows(len(kept), syn1.shape[1]))
        return OutputRows(syn1neg, syn1, tree)
