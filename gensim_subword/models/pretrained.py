"""Finding words' vectors in whatever a user offers as a start."""

import os
from typing import Any

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import Word
from ..formats import registry
from ..formats.source import Options
from ..keyed.states import fill_words
from ..vectors.subword_vectors import SubwordVectors


def pretrained_rows(vectors: Any, wanted: list[Word], size: int) -> tuple[list[Word], Floats]:
    """The wanted words that a model, its vectors, a mapping or a file has, and their vectors."""
    if isinstance(vectors, str | os.PathLike):
        state = registry.read(vectors, Options(mmap="r"))
        fill_words(vectors := SubwordVectors(state.inputs.table), state)
    vectors = getattr(vectors, "wv", vectors)
    offered = getattr(vectors, "key_to_index", vectors)
    words = [word for word in wanted if word in offered]
    if not words:
        raise ValueError("no word of the vocabulary has a pretrained vector")
    rows = np.array([vectors[word] for word in words], np.float32)
    if rows.shape[1:] != (size,):
        raise ValueError(
            f"the pretrained vectors have {rows[0].size} numbers, and vector_size is {size}; "
            "they must be equal"
        )
    if not np.isfinite(rows).all():
        raise ValueError("some pretrained vectors are not finite")
    return words, rows
