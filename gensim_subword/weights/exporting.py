"""Our rows as gensim and fastText need them: a full table, under their rule of composition."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import Word
from .compose import InputRows
from .ngram_table import NOISE_FLOOR, NgramTable

_NUMBERS_A_BATCH = 1 << 20
_ROUNDING = 1e-6  # of a vector's largest number


def own_rows_under(
    own: Floats, vectors: Floats, table: NgramTable, spelt: Sequence[Word]
) -> Floats:
    """A copy of `own`, changed so that `table` composes each of the words to its vector."""
    rows = InputRows(np.array(own), table)
    errors = np.abs(rows.compose_known(spelt) - vectors).max(axis=1)
    changed = np.flatnonzero(~(errors <= _ROUNDING * np.abs(vectors).max(axis=1)))
    rows.own[changed] = rows.own_rows_for([spelt[i] for i in changed.tolist()], vectors[changed])
    return rows.own


def bucket_batches(table: NgramTable) -> Iterator[Floats]:
    """Every bucket's row. An untrained one gets faint noise, as gensim turns zeros into NaN."""
    buckets, step = table.ngrams.bucket, max(_NUMBERS_A_BATCH // table.vector_size, 1)
    noise = np.random.default_rng(0).uniform(-1, 1, (min(step, buckets), table.vector_size))
    noise = (noise * NOISE_FLOOR / 10).astype(np.float32)
    for start in range(0, buckets, step):
        rows = table.bucket_rows(np.arange(start, min(start + step, buckets)))
        np.copyto(rows, noise[: len(rows)], where=~rows.any(axis=1, keepdims=True))
        yield rows
