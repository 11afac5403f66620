"""Our rows as gensim and fastText need them: a full table, under their rule of composition."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from ..foundations.arrays import Floats
from ..foundations.ngrams import LINE_END, Ngrams, Word
from ..training.inputs import NOISE_FLOOR, InputTable

_NUMBERS_A_BATCH = 1 << 20


def own_rows_under(
    table: InputTable, words: Sequence[Word], ngrams: Ngrams, spelt: Sequence[Word] | None = None
) -> Floats:
    """Own rows that keep each known word's vector when it is a mean over these `ngrams`.

    `spelt` is how the peer will spell the words, if it must differ.
    """
    spelt = words if spelt is None else spelt
    alike = dataclasses.replace(table.ngrams, bare_line_end=ngrams.bare_line_end) == ngrams
    if table.composition == "mean" and alike and spelt == words and LINE_END not in words:
        return np.array(table.own_rows)
    theirs = dataclasses.replace(table, ngrams=ngrams, composition="mean")
    vectors, rows = table.compose(words, known=True), np.array(table.own_rows)
    changed = (vectors != theirs.compose(spelt, known=True)).any(axis=1)
    rows[changed] = theirs.own_rows_for(spelt, vectors)[changed]
    return rows


def bucket_batches(table: InputTable) -> Iterator[Floats]:
    """Every bucket's row. An untrained one gets faint noise, as gensim turns zeros into NaN."""
    buckets, step = table.ngrams.bucket, max(_NUMBERS_A_BATCH // table.vector_size, 1)
    noise = np.random.default_rng(0).uniform(-1, 1, (min(step, buckets), table.vector_size))
    noise = (noise * NOISE_FLOOR / 10).astype(np.float32)
    for start in range(0, buckets, step):
        rows = table.bucket_rows(start, min(start + step, buckets))
        np.copyto(rows, noise[: len(rows)], where=~rows.any(axis=1, keepdims=True))
        yield rows
