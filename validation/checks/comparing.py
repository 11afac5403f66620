"""Comparisons of vectors and tables that several checks make."""

from collections.abc import Sequence

import numpy as np

from ..reference.pieces import ngrams
from ..results import Finding
from ..weights import Floats, Weights
from ..words import AWKWARD, generated_words

EPSILON = float(np.finfo(np.float32).eps)
_LONGEST_QUERY = 30


def query_words(weights: Weights, known: int = 1000) -> list[str]:
    """Known words from the whole vocabulary and, if the model has n-grams, unseen ones."""
    vocabulary = [word for word in weights.words if len(word) <= _LONGEST_QUERY]
    words = vocabulary[:: len(vocabulary) // known + 1]
    words += sorted(set(AWKWARD).intersection(vocabulary))
    if weights.bucket:
        words += [f"{word}s" for word in words[:200]] + [*AWKWARD, *generated_words(110, seed=2)]
    # Commands take words that are split at white space.
    return [word for word in dict.fromkeys(words) if word.split() == [word]]


def rounding(min_n: int, max_n: int) -> float:
    """How far two float32 means of one query's rows can differ, over the largest weight."""
    return (len(ngrams("x" * (_LONGEST_QUERY + 1), min_n, max_n)) + 2) * EPSILON


def largest_weight(weights: Weights) -> float:
    tables = (weights.word_rows, weights.ngram_rows)
    return float(max(max(t.max(initial=0), -t.min(initial=0)) for t in tables)) or 1.0


def compare_vectors(
    finding: Finding,
    words: Sequence[str],
    actual: Floats,
    expected: Floats,
    scale: float = 1.0,
    context: str = "",
) -> None:
    """One case for each word: its largest difference, over `scale`."""
    if actual.shape != expected.shape:
        raise ValueError(f"vectors of shape {actual.shape}, expected {expected.shape}")
    for word, ours, theirs in zip(words, actual, expected, strict=True):
        at = int(np.argmax(np.abs(ours - theirs)))
        text = f"{word!r}{context}: element {at} is {ours[at]:.8g}, expected {theirs[at]:.8g}"
        finding.record(abs(float(ours[at]) - float(theirs[at])) / scale, text, len(word))


def moved_rows(before: Floats, after: Floats) -> set[int]:
    return set(np.flatnonzero((before != after).any(axis=1)).tolist())
