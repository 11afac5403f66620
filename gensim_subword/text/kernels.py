"""Averaging and clustering the words of many texts. Text i is `starts[i] : starts[i + 1]`.

No text's result depends on another's, so it is the same in any batch and on any thread.
"""

import math

from ..arrays import Floats, Ints
from ..simd.compiling import inlined, kernel
from ..simd.memory import address_of, prefetch_row

_WORDS_AHEAD = 6


@inlined
def _add(into: Floats, scale: float, row: Floats) -> None:
    for column in range(len(into)):
        into[column] += scale * row[column]


@inlined
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for column in range(len(a)):
        total += float(a[column]) * b[column]
    return total


@inlined
def _to_unit_length(row: Floats) -> None:
    length = math.sqrt(_dot(row, row))
    if length > 0:
        scale = 1 / length
        for column in range(len(row)):
            row[column] *= scale


@kernel
def average_words(
    known: Floats, unseen: Floats, words: Ints, weights: Floats, starts: Ints, averages: Floats
) -> None:
    """Write each text's weighted average at unit length. Words past `known` are in `unseen`."""
    for text in range(len(averages)):
        average = averages[text]
        average[:] = 0
        for at in range(starts[text], starts[text + 1]):
            coming = words[min(at + _WORDS_AHEAD, len(words) - 1)]
            prefetch_row(address_of(known, coming), known.shape[1])
            if words[at] < len(known):
                _add(average, weights[at], known[words[at]])
            else:
                _add(average, weights[at], unseen[words[at] - len(known)])
        _to_unit_length(average)


@kernel
def project(vectors: Floats, matrix: Floats, to_sphere: bool, results: Floats) -> None:
    """Add `vectors @ matrix` to the zeros in `results`; `to_sphere` gives each row unit length."""
    for i in range(len(vectors)):
        for j in range(len(matrix)):
            _add(results[i], vectors[i, j], matrix[j])
        if to_sphere:
            _to_unit_length(results[i])


@kernel
def compare_passages(
    directions: Floats,
    words: Ints,
    weights: Floats,
    starts: Ints,
    reach: int,
    scratch: Floats,
    cosines: Floats,
) -> None:
    """Give each token the cosine between the words within `reach` of it and the rest of its text.

    `scratch` has two rows.
    """
    passage, rest = scratch[0], scratch[1]
    for text in range(len(starts) - 1):
        begin, end = starts[text], starts[text + 1]
        scratch[:] = 0
        for at in range(begin, end):
            _add(passage if at < begin + reach else rest, weights[at], directions[words[at]])
        for at in range(begin, end):
            for moved, sign in ((at + reach, 1.0), (at - reach - 1, -1.0)):
                if begin <= moved < end:
                    _add(passage, sign * weights[moved], directions[words[moved]])
                    _add(rest, -sign * weights[moved], directions[words[moved]])
            lengths = math.sqrt(_dot(passage, passage) * _dot(rest, rest))
            cosines[at] = _dot(passage, rest) / lengths if lengths > 0 else 0


@kernel
def cluster_words(
    directions: Floats,
    words: Ints,
    weights: Floats,
    starts: Ints,
    closeness: float,
    centres: Floats,
    scratch: Floats,
    leaders: Ints,
    labels: Ints,
) -> None:
    """Let each word join the set with the nearest centre, or start one if none is close.

    A set's label is the position of its first word. `centres` has a column, `scratch` (two rows)
    a column and `leaders` an entry for each set that a text may have; further words stay alone.
    """
    products, lengths = scratch[0], scratch[1]
    for text in range(len(starts) - 1):
        count = 0
        for at in range(starts[text], starts[text + 1]):
            direction = directions[words[at]]
            products[:count] = 0
            for axis in range(len(direction)):
                _add(products[:count], direction[axis], centres[axis])
            best, best_cosine = count, closeness
            for candidate in range(count):
                if products[candidate] > best_cosine * lengths[candidate]:
                    best, best_cosine = candidate, products[candidate] / lengths[candidate]
            if best == len(leaders):
                labels[at] = at
                continue
            if best == count:
                centres[:, best] = 0
                leaders[best] = at
                count += 1
            _add(centres[:, best], weights[at], direction)
            lengths[best] = math.sqrt(_dot(centres[:, best], centres[:, best]))
            labels[at] = leaders[best]
