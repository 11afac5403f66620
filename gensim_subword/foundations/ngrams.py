"""Cutting words into character n-grams, and hashing those into buckets as fastText does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Ints
from .kernels.pieces import FNV_PRIME, FNV_START, hash_ngrams
from .machine import require_memory

Word = str | int

# Far above any URL or unsegmented paragraph. Each character of a word costs several rows.
MAX_WORD_LENGTH = 100_000

LINE_END = "</s>"  # the word that fastText counts at each line's end


def fasttext_hash(data: bytes) -> int:
    """32-bit FNV-1a, but with each byte sign-extended, as in fastText."""
    digest = FNV_START
    for byte in data:
        digest = (digest ^ (byte if byte < 0x80 else byte - 0x100)) * FNV_PRIME & 0xFFFFFFFF
    return digest


def check_length(word: str) -> None:
    if len(word) > MAX_WORD_LENGTH:
        raise ValueError(
            f"the token that starts {word[:20]!r} is over the limit of {MAX_WORD_LENGTH:,} "
            "characters; is the text split into words?"
        )


@dataclass(frozen=True)
class Ngrams:
    """Which n-grams a word has, and how many buckets they are hashed into."""

    min_n: int
    max_n: int
    bucket: int
    whole_word: bool = True
    # A model from fastText keeps its maker's rules: `</s>` has no pieces, and the bytes that are
    # hashed are those of the corpus, whatever its encoding.
    bare_line_end: bool = False
    encoding: str = "utf-8"

    def pieces(self, word: Word) -> list[bytes]:
        """The n-grams of `<word>`, by start and then by length, repeats included."""
        marked = self._marked(word)
        cuts = [at for at, byte in enumerate(marked) if byte & 0xC0 != 0x80] + [len(marked)]
        length = len(cuts) - 1
        return [
            marked[cuts[start] : cuts[start + n]]
            for start in range(length)
            for n in range(max(self.min_n, 1), min(self.max_n, length - start) + 1)
            if (n > 1 or 0 < start < length - 1) and (self.whole_word or n < length)
        ]

    def buckets(self, word: Word) -> list[int]:
        """The bucket of each piece. One word is not worth waking the compiler for."""
        if not self.bucket:
            return []
        return [fasttext_hash(piece) % self.bucket for piece in self.pieces(word)]

    def buckets_of_all(self, words: Sequence[Word]) -> tuple[Ints, Ints]:
        """`(starts, buckets)`, where word i has `buckets[starts[i] : starts[i + 1]]`."""
        starts = np.zeros(len(words) + 1, np.int64)
        if not self.bucket:
            return starts, np.zeros(0, np.uint32)
        marked = self._all_marked(words)
        bounds = np.zeros_like(starts)
        np.cumsum(np.fromiter(map(len, marked), np.int64, len(marked)), out=bounds[1:])
        text = np.frombuffer(b"".join(marked), np.uint8)
        room = len(text) * max(self.max_n - max(self.min_n, 1) + 1, 0)
        rules = (self.min_n, self.max_n, self.whole_word, self.bucket)
        if room > 1 << 26:
            hash_ngrams(text, bounds, *rules, starts, np.zeros(0, np.uint32))
            room = int(starts[-1])
            require_memory(room * 40, f"indexing {room:,} n-grams", "Lower max_n.")
        buckets = np.empty(room, np.uint32)
        hash_ngrams(text, bounds, *rules, starts, buckets)
        return starts, buckets[: starts[-1]]

    def _all_marked(self, words: Sequence[Any]) -> list[bytes]:
        """`_marked` for each word; ordinary ones need no Python call of their own."""
        if self.encoding == "utf-8" and not (self.bare_line_end and LINE_END in words):
            with suppress(TypeError, UnicodeEncodeError):
                marked = ("<" + ">\0<".join(words) + ">").encode().split(b"\0")
                if len(marked) == len(words) and max(map(len, words)) <= MAX_WORD_LENGTH:
                    return marked
        return [self._marked(word) for word in words]

    def _marked(self, word: Word) -> bytes:
        if isinstance(word, str) and len(word) > MAX_WORD_LENGTH:
            check_length(word)
        if self.bare_line_end and word == LINE_END:
            return b""
        try:
            return f"<{word}>".encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:  # a query may hold characters that the corpus could not
            return f"<{word}>".encode(self.encoding, "replace")
