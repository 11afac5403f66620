"""fastText's .bin, read and written without the code of any implementation under test."""

import mmap
import struct
from pathlib import Path

import numpy as np

from ..weights import Floats, Weights
from .pieces import to_bytes

_MAGIC, _VERSION = 793712314, 12
_HIERARCHICAL, _NEGATIVE_SAMPLING, _SOFTMAX = 1, 2, 3
_SUPERVISED = 3


def read_bin(path: Path) -> Weights:
    """Map a file's tables. Raises ValueError, saying what is wrong, for any other layout."""
    with path.open("rb") as file:
        if not file.read(1):
            raise ValueError("the file is empty")
        return _Reader(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)).weights()


def has_magic(start: bytes) -> bool:
    """The older layout has none, and no fields for pruning or quantisation."""
    return start == struct.pack("<i", _MAGIC)


def write_bin(weights: Weights, path: Path) -> None:
    """Write a model for queries alone: its output rows are zero."""
    size, words = weights.vector_size, len(weights.words)
    max_n = weights.max_n if weights.bucket else 0
    # With plain softmax, fastText opens a file without building ten million negatives.
    arguments = (size, 5, 5, 1, 5, 1, _SOFTMAX, 2, weights.bucket, weights.min_n, max_n, 100)
    with path.open("wb") as file:
        file.write(struct.pack("<14id", _MAGIC, _VERSION, *arguments, 1e-4))
        file.write(struct.pack("<3i2q", words, words, 0, weights.counts.sum(), -1))
        for word, count in zip(weights.words, weights.counts, strict=True):
            file.write(to_bytes(word) + struct.pack("<xqb", count, 0))
        inputs = np.concatenate([weights.word_rows, weights.ngram_rows])
        for table in (inputs, np.zeros((words, size))):
            file.write(struct.pack("<?2q", False, *table.shape) + table.astype("<f4").tobytes())


class _Reader:
    def __init__(self, data: mmap.mmap) -> None:
        self.data, self.at = data, 0
        self.has_magic = has_magic(data[:4])

    def weights(self) -> Weights:
        if self.has_magic and (version := self._unpack("2i")[1]) > _VERSION:
            raise ValueError(f"version {version} is newer than fastText's {_VERSION}")
        size, _, _, _, _, _, loss, model, bucket, min_n, max_n, _, _ = self._unpack("12id")
        if not (size > 0 and 1 <= loss <= 4 and 1 <= model <= 3 and min(bucket, min_n, max_n) >= 0):
            raise ValueError("it does not start as an uncompressed fastText .bin does")
        if model == _SUPERVISED:
            raise ValueError("it is a supervised classifier, which gensim does not open")
        if bucket == 0 and max_n >= max(min_n, 1):
            raise ValueError(f"bucket is 0 but maxn is {max_n}, so fastText would divide by zero")
        words, counts = self._vocabulary()
        inputs = self._table("input", len(words) + bucket, size)
        outputs = self._table("output", len(words), size)
        if self.at != len(self.data):
            raise ValueError(f"{len(self.data) - self.at} bytes follow the output table")
        return Weights(
            words,
            np.array(counts),
            inputs[: len(words)],
            inputs[len(words) :],
            min_n,
            max_n,
            negative_rows=outputs if loss == _NEGATIVE_SAMPLING else None,
            tree_rows=outputs if loss == _HIERARCHICAL else None,
        )

    def _vocabulary(self) -> tuple[list[str], list[int]]:
        entries, word_count, labels, _ = self._unpack("3iq")
        if not 0 < word_count == entries - labels:
            raise ValueError("the dictionary's sizes do not add up, as in a floret file")
        if self.has_magic and self._unpack("q")[0] >= 0:
            raise ValueError("it is pruned, as a quantised .ftz file is")
        words, counts = [], []
        for _ in range(entries):
            end = self.data.find(b"\0", self.at)
            if end < 0:
                raise ValueError("the file is cut short in its dictionary")
            words.append(self.data[self.at : end].decode("utf-8", "surrogateescape"))
            self.at = end + 1
            counts.append(self._unpack("qb")[0])
        return words[:word_count], counts[:word_count]

    def _table(self, name: str, rows: int, columns: int) -> Floats:
        if self.has_magic and self._unpack("?")[0]:
            raise ValueError("it is quantised, as an .ftz file is")
        if (shape := self._unpack("2q")) != (rows, columns):
            raise ValueError(f"the {name} table is {shape}, and the header says {(rows, columns)}")
        start = self._advance(4 * rows * columns)
        return np.frombuffer(self.data, "<f4", rows * columns, start).reshape(rows, columns)

    def _unpack(self, layout: str) -> tuple:
        start = self._advance(struct.calcsize(f"<{layout}"))
        return struct.unpack_from(f"<{layout}", self.data, start)

    def _advance(self, length: int) -> int:
        start, self.at = self.at, self.at + length
        if self.at > len(self.data):
            raise ValueError(f"the file is cut short: it ends after {len(self.data):,} bytes")
        return start
