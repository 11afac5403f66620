"""How likely a model with hierarchical softmax finds each sentence (Taddy 2015)."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import load_part, row_address
from ..simd.compiling import inlined, kernel
from ..simd.lanes import LANES, multiply_add, total, zeros
from ..simd.rows import add_row
from ..vocabulary.huffman import Tree
from ..weights.state import ModelState

_CERTAIN = 6.0  # as in gensim, a branch whose score is beyond this, either way, is not counted
# gensim's table, whose rounding makes its scores about 2% too low. Users keep thresholds on them.
_ENTRIES, _ENTRIES_A_UNIT = 1000, 83


def log_likelihoods(state: ModelState, vectors: Floats, words: Ints, ends: Ints) -> Floats:
    """Sentence i is `words[ends[i - 1] : ends[i]]`, by their places in the vocabulary."""
    settings, (_, syn1, tree) = state.settings, state.outputs
    assert isinstance(tree, Tree)
    scores, context = np.zeros(len(ends), np.float32), np.zeros((1, vectors.shape[1]), np.float32)
    rule = settings.window, bool(settings.sg), bool(settings.cbow_mean)
    _score(vectors, syn1, (tree.starts, tree.nodes, tree.codes), rule, words, ends, context, scores)
    return scores


@kernel
def _score(
    vectors: Floats,
    syn1: Floats,
    paths: tuple[Ints, Ints, Ints],
    rule: tuple[int, bool, bool],
    words: Ints,
    ends: Ints,
    context: Floats,
    scores: Floats,
) -> None:
    (window, skip_gram, average), begin, summed = rule, 0, row_address(context, 0)
    for sentence, end in enumerate(ends):
        for i in range(begin, end):
            start, stop = max(begin, i - window), min(end, i + window + 1)
            share = np.float32(1 / max(stop - start - 1, 1) if average else 1)
            context[:] = 0
            for j in range(start, stop):
                vector = row_address(vectors, words[j])
                if j != i and skip_gram:
                    scores[sentence] += _log_chance(vector, words[i], syn1, paths)
                elif j != i:
                    add_row(share, vector, summed, vectors.shape[1])
            if not skip_gram:
                scores[sentence] += _log_chance(summed, words[i], syn1, paths)
        begin = end


@inlined
def _log_chance(vector: int, word: int, syn1: Floats, paths: tuple[Ints, Ints, Ints]) -> float:
    (starts, nodes, codes), width, odds = paths, syn1.shape[1], 1.0
    for step in range(starts[word], starts[word + 1]):
        node, sums = row_address(syn1, nodes[step]), zeros()
        for at in range(0, width, LANES):
            sums = multiply_add(load_part(vector, at, width), load_part(node, at, width), sums)
        margin = -total(sums) if codes[step] else total(sums)
        if abs(margin) < _CERTAIN:
            entry = int((margin + _CERTAIN) * _ENTRIES_A_UNIT)
            odds *= 1 + math.exp(_CERTAIN - entry * 2 * _CERTAIN / _ENTRIES)
    return -math.log(odds)
