"""N-grams, their hash, and the formula that composes a word's vector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..weights import Floats, Weights

# On bytes, so that words that are not valid UTF-8 are cut where fastText cuts them.
_CHARACTER = re.compile(rb"[^\x80-\xbf][\x80-\xbf]*")


def to_bytes(word: str) -> bytes:
    return word.encode("utf-8", "surrogateescape")


def ngrams(word: str, min_n: int, max_n: int) -> list[bytes]:
    """The n-grams of `<word>`, by start and then by length, without a lone mark."""
    characters = _CHARACTER.findall(to_bytes(f"<{word}>"))
    last = len(characters) - 1
    return [
        b"".join(characters[start : start + length])
        for start in range(len(characters))
        for length in range(max(min_n, 1), min(max_n, len(characters) - start) + 1)
        if length > 1 or 0 < start < last
    ]


def hash_bytes(data: bytes) -> int:
    """32-bit FNV-1a, except that each byte is sign-extended, as C's signed char is."""
    state = 2166136261
    for byte in data:
        state = ((state ^ (byte - 256 if byte > 127 else byte)) * 16777619) % 2**32
    return state


@dataclass
class Formula:
    """Composes vectors from weights: by gensim's mean, or by the sum rule."""

    weights: Weights
    sum_rule: bool = False

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.weights.words)}

    def buckets(self, word: str) -> list[int]:
        weights = self.weights
        pieces = ngrams(word, weights.min_n, weights.max_n) if weights.bucket else []
        left_out = to_bytes(f"<{word}>") if self.sum_rule else None
        return [hash_bytes(piece) % weights.bucket for piece in pieces if piece != left_out]

    def rows(self, word: str) -> Floats:
        """The rows that make up a word: its own, if it is known, and those of its n-grams."""
        own = [self.index[word]] if word in self.index else []
        parts = [self.weights.word_rows[own], self.weights.ngram_rows[self.buckets(word)]]
        return np.concatenate(parts, dtype=np.float64)

    def vectors(self, words: Sequence[str]) -> Floats:
        vectors = np.zeros((len(words), self.weights.vector_size))
        for vector, word in zip(vectors, words, strict=True):
            rows = self.rows(word)
            vector += rows.sum(axis=0) / (1 if self.sum_rule else max(len(rows), 1))
        return vectors
