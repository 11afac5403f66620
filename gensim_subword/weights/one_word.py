"""Composing one unseen word in one call. It chains the kernels that `InputRows.compose` calls."""

from typing import Any

import numpy as np

from ..arrays import Bytes, Floats, Ints, read_only
from ..simd.compiling import brief_kernel
from ..simd.lanes import LANES
from ..simd.rows import PART
from ..vocabulary.ngrams import LINE_END, cut_and_hash
from .compose import add_up, list_parts
from .ngram_table import NOISE_FLOOR, NgramTable, find_rows

_LONGEST = 200  # bytes


class OneWord:
    """Threads can share its scratch memory, because the kernel keeps the GIL."""

    def __init__(self, table: NgramTable) -> None:
        self.table, ngrams = table, table.ngrams
        self._arguments: tuple[np.ndarray, ...] = ()
        if table.is_quantised or not ngrams.bucket or ngrams.encoding != "utf-8":
            return
        sparse = table.index is not None
        if table.data.dtype != np.float32 or (sparse and not len(table.data)):
            return
        directory, shift = table.directory if sparse else (np.zeros(0, np.int32), 0)
        index = np.zeros((0, 2), np.int32) if table.index is None else table.index
        mean, room = table.composition == "mean", _LONGEST * min(ngrams.max_n, _LONGEST)
        # Each argument of a call costs time, so the small ones travel together.
        numbers = [ngrams.min_n, ngrams.max_n, ngrams.whole_word, ngrams.bucket, shift, mean]
        self._arguments = (
            np.array([[*numbers, -1, 0, 0, 0, 0, 0, 0]], np.int64),
            index,
            directory,
            read_only(table.data),
            np.zeros(room, np.uint32),
            np.zeros(room, np.int32),
            np.zeros(room, PART),
            np.zeros((1, table.vector_size + LANES), np.float32),
        )

    def compose(self, word: Any) -> Floats | None:
        """None for a word or a table that is out of the ordinary."""
        try:
            text = ("<" + word + ">").encode()
        except (TypeError, UnicodeError):
            return None
        if len(text) > _LONGEST or not self._arguments or word == LINE_END:
            return None
        vector = np.empty((1, self.table.vector_size), np.float32)
        _compose(np.frombuffer(text, np.uint8), vector, *self._arguments)
        return vector[0]


@brief_kernel
def _compose(
    text: Bytes,
    into: Floats,
    small: Ints,
    index: Ints,
    directory: Ints,
    data: Floats,
    buckets: Ints,
    rows: Ints,
    parts: np.ndarray,
    scratch: Floats,
) -> None:
    """The kernels get the very types that they get from Python, or they would be compiled again."""
    numbers, vector = small[0], into[0]
    min_n, max_n, whole_word, bucket, shift, mean = numbers[:6]
    own, bounds, cuts, starts = numbers[6:7], numbers[7:9], numbers[9:11], numbers[11:]
    bounds[1] = len(text)
    cut_and_hash(text, bounds, min_n, max_n, whole_word != 0, cuts, buckets, small[:0])
    for i in range(cuts[1]):
        rows[i] = buckets[i] = buckets[i] % np.uint32(bucket)
    if len(index):
        find_rows(buckets[: cuts[1]], index, directory, shift, rows)
    list_parts(own, cuts, rows, bounds[0], mean != 0, starts, parts, vector)
    divisor, noise = vector[0], not len(index)
    add_up((data, data), starts, parts[: starts[1]], scratch, into)
    for at in range(len(vector)):
        vector[at] /= divisor
        noise &= abs(vector[at]) < NOISE_FLOOR
    for at in range(len(vector) if noise else 0):
        vector[at] = 0
