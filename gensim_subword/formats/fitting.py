"""Choosing the words, rows and precision with which a model fits a size in some format."""

import dataclasses
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from ..shrinking.budget import WORDS_SHARE, most_words, too_small
from ..shrinking.cutting import commonest, with_own_pieces, without_filler
from ..shrinking.dense import fitted_table, with_table
from ..shrinking.quantising import quantised
from ..shrinking.solver import Listener
from ..weights.ngram_table import NgramTable
from ..weights.state import ModelState
from . import native
from .archive import Archive, size_at_most
from .quantised import is_quantised
from .registry import Format

_SLACK = 1000  # bytes, for gensim's note of where and when it saved, and the heads of its parts


def for_ours(
    state: ModelState, size: int | None, keep: int | None, halve: bool, listener: Listener
) -> tuple[ModelState, bool]:
    """The model, and whether to write it as float16. The mildest way that fits is taken."""
    plain = commonest(state, keep or len(state.vocabulary))
    # Where not even the words' own rows would fit as float16, a large table need not be read.
    if size is None or plain.inputs.own.nbytes / 2 <= size or is_quantised(plain.inputs):
        plain = without_filler(plain if size or plain is state else with_own_pieces(plain))
        if (not halve or is_quantised(plain.inputs)) and _fits(native.whole(plain), size):
            return plain, False
        if _fits(native.halved(plain), size):
            return plain, True
    assert size is not None
    return quantised(state, size, keep, lambda s: size_at_most(native.pack(s)), listener), False


def _fits(archive: Archive, size: int | None) -> bool:
    return size is None or size_at_most(archive) <= size


def for_others(
    state: ModelState,
    chosen: Format,
    size: int | None,
    keep: int | None,
    bucket: int | None,
    listener: Listener,
) -> ModelState:
    """Kept words keep their vectors, and a table that has to be smaller is fitted anew."""
    old = state.settings.bucket if chosen.holds_ngrams(state) else 0
    if size is not None:
        keep, bucket = _words_and_buckets(state, chosen, size, keep, bucket, old)
    kept = commonest(state, keep or len(state.vocabulary))
    if bucket and bucket != old:
        return with_table(kept, fitted_table(state, bucket, len(kept.vocabulary), listener))
    return kept


def _words_and_buckets(
    state: ModelState, chosen: Format, size: int, keep: int | None, bucket: int | None, old: int
) -> tuple[int, int]:
    table, words = state.inputs.table, len(state.vocabulary)
    row = 4 * table.vector_size
    one = dataclasses.replace(table.ngrams, bucket=1)
    token = NgramTable(np.zeros((1, table.vector_size), np.float32), table.vector_size, one)

    @cache
    def size_of(count: int) -> int:
        """Without the table. Writing the words is the one sure way to know what they take."""
        trial = commonest(state, count)
        with tempfile.TemporaryDirectory() as folder:
            chosen.write(with_table(trial, token) if old else trial, Path(folder, "trial"))
            return sum(path.stat().st_size for path in Path(folder).iterdir()) + _SLACK

    least = row * (bucket or min(old, 1))
    if (smallest := size_of(min(keep or 1, words)) + least) > size:
        raise too_small(size, smallest, keep, bucket)
    room = size - least if bucket else min(max(WORDS_SHARE * size, size - row * old), size - least)
    keep = min(keep, words) if keep else most_words(size_of, words, room)
    return keep, bucket or min((size - size_of(keep)) // row, old)
