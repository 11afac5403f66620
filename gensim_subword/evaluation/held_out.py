"""Holding words out of a corpus, sentences and all, and judging the vectors made for them.

The dropped sentences are the ground truth: a good vector for an unseen word lies nearer to the
company that the word really keeps than to the company of other held-out words.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, unit_rows
from ..corpus.encoded import CorpusWriter, EncodedCorpus, Word
from ..errors import NothingToLearnError

# A line may be a whole document. It counts as sentences of this length, so that less is dropped.
_SENTENCE = 40
_WINDOW = 5
# The share of the text that may be dropped, and the larger share for the first few words.
_USUAL_LOSS, _GREATEST_LOSS, _FEW_WORDS = 0.2, 0.5, 10
_FEWEST_WORDS = 3
# Context words that are commoner than this count for less, as in smooth inverse frequency.
_COMMON = 1e-3
_TOKENS_A_CHUNK = 1 << 20


@dataclass(frozen=True)
class HeldOut:
    words: list[Word]
    rest: EncodedCorpus  # the text that is left to train on
    dropped: float  # as a share of the text
    context_words: list[Word]  # each is known to a model trained on `rest`
    contexts: sparse.csr_array  # the weight of each context word, for each held-out word

    def recovery(self, vectors: Floats, context_vectors: Floats) -> Floats:
        """For each word, the share of the others' contexts that it fits worse than its own.

        Chance is a half, which is also what an empty word gets.
        """
        companies = _centred(self.contexts @ _centred(context_vectors))
        cosines = _centred(vectors) @ companies.T
        own = cosines.diagonal()[:, None]
        beaten = (cosines < own).sum(axis=1) + ((cosines == own).sum(axis=1) - 1) / 2
        return beaten / (len(self.words) - 1)


def hold_out(corpus: EncodedCorpus, most: int, min_count: int, seed: int) -> HeldOut:
    held = _choose(corpus, most, min_count, seed)
    place = np.full(len(corpus.words) + 1, -1)
    place[held] = np.arange(len(held))
    contexts = sparse.csr_array((len(held), len(place)))
    with CorpusWriter() as writer:
        for tokens, sentences in _chunks(corpus):
            found = np.flatnonzero(place[tokens] >= 0)
            for offset in (*range(-_WINDOW, 0), *range(1, _WINDOW + 1)):
                centres = found[(found + offset >= 0) & (found + offset < len(tokens))]
                centres = centres[sentences[centres + offset] == sentences[centres]]
                pairs = place[tokens[centres]], tokens[centres + offset]
                contexts += sparse.coo_array((np.ones(len(centres)), pairs), contexts.shape)
            kept = np.where(np.isin(sentences, sentences[found]), np.uint32(0), tokens)
            writer.write(kept[(kept > 0) | np.append(False, kept[:-1] > 0)], len(place))
        rest = writer.finish(corpus.words, corpus.from_file)
    used = np.flatnonzero((rest.counts >= min_count) & (contexts.sum(axis=0)[1:] > 0))
    if not len(used):
        raise _too_small(min_count)
    weights = _COMMON / (_COMMON + rest.counts[used] / rest.total_words)
    return HeldOut(
        words=[corpus.words[kind - 1] for kind in held],
        rest=rest,
        dropped=1 - rest.total_words / corpus.total_words,
        context_words=[corpus.words[i] for i in used],
        contexts=sparse.csr_array(contexts[:, used + 1] * weights),
    )


def _choose(corpus: EncodedCorpus, most: int, min_count: int, seed: int) -> list[int]:
    """Random tokens from the rarer half of the vocabulary, since unseen words are rare ones."""
    costs = np.zeros(len(corpus.words) + 1)
    for tokens, sentences in _chunks(corpus):
        lengths = np.bincount(sentences, tokens > 0)
        costs += np.bincount(tokens, lengths[sentences], len(costs))
    known = np.flatnonzero(corpus.counts >= min_count)
    if len(known) < _FEWEST_WORDS:
        raise _too_small(min_count)
    rare = known[corpus.counts[known] <= np.median(corpus.counts[known])] + 1
    drawn = np.random.default_rng(seed).permutation(rare)[:most]
    losses = np.cumsum(costs[drawn]) / corpus.total_words
    limits = np.where(np.arange(len(drawn)) < _FEW_WORDS, _GREATEST_LOSS, _USUAL_LOSS)
    held = drawn[losses <= limits].tolist()
    if len(held) < _FEWEST_WORDS:
        raise _too_small(min_count)
    return held


def _chunks(corpus: EncodedCorpus) -> Iterator[tuple[Ints, Ints]]:
    """Whole lines of tokens, a bounded number at a time, with each token's sentence number."""
    at = 0
    while at < len(corpus.tokens):
        tokens = corpus.tokens[at : at + max(_TOKENS_A_CHUNK, corpus.longest_sentence + 1)]
        ends = np.flatnonzero(tokens == 0) + 1
        lengths = np.diff(ends, prepend=0)
        places = np.arange(ends[-1]) - np.repeat(ends - lengths, lengths)
        yield tokens[: ends[-1]], np.cumsum(places % _SENTENCE == 0)
        corpus.release_pages()
        at += int(ends[-1])


def _centred(rows: Floats) -> Floats:
    """Directions, less the one that they all share. Zero rows stay zero."""
    units, present = unit_rows(rows), rows.any(axis=1, keepdims=True)
    return unit_rows((units - units.sum(axis=0) / max(present.sum(), 1)) * present)


def _too_small(min_count: int) -> NothingToLearnError:
    return NothingToLearnError(
        f"the corpus is too small to hold {_FEWEST_WORDS} words out, with their sentences, at "
        f"min_count={min_count}; use more text, or lower min_count"
    )
