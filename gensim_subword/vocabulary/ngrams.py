"""Cutting words into character n-grams, and hashing those into buckets as fastText does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Ints
from ..corpus.encoded import MAX_WORD_LENGTH, Word, check_length
from ..machine import require_memory
from ..settings import Settings
from ..simd.compiling import inlined, kernel

LINE_END = "</s>"  # the word that fastText counts at each line's end

_FNV_START, _FNV_PRIME = 2166136261, 16777619
_NO_SPANS = np.zeros((0, 2), np.int64)


class Cut(NamedTuple):
    """Word i has n-grams `starts[i] : starts[i + 1]`: by start, then by length, with repeats."""

    starts: Ints
    hashes: Ints
    text: bytes
    spans: Ints  # where each n-gram starts and stops in `text`, if that was asked for

    def spelling(self, number: int) -> bytes:
        return self.text[slice(*self.spans[number])]


class Buckets(NamedTuple):
    """Word i has `buckets[starts[i] : starts[i + 1]]`."""

    starts: Ints
    buckets: Ints


@dataclass(frozen=True)
class Ngrams:
    """Which n-grams a word has, and how many buckets they are hashed into."""

    min_n: int
    max_n: int
    bucket: int
    whole_word: bool = True
    # A model from fastText keeps its maker's rules: `</s>` has no n-grams, and the bytes that are
    # hashed are those of the corpus, whatever its encoding.
    bare_line_end: bool = False
    encoding: str = "utf-8"

    @classmethod
    def of(cls, settings: Settings) -> "Ngrams":
        return cls(settings.min_n, settings.max_n, settings.bucket, settings.whole_word_ngram)

    def cut(self, words: Sequence[Word], with_spans: bool = False) -> Cut:
        starts, hashes = np.zeros(len(words) + 1, np.int64), np.zeros(0, np.uint32)
        if not self.bucket:
            return Cut(starts, hashes, b"", _NO_SPANS)
        marked = self._all_marked(words)
        text, bounds = b"".join(marked), np.array([0, *accumulate(map(len, marked))])
        job = np.frombuffer(text, np.uint8), bounds, self.min_n, self.max_n, self.whole_word, starts
        room = len(text) * max(self.max_n - max(self.min_n, 1) + 1, 0)
        if room > 1 << 26:
            cut_and_hash(*job, hashes, _NO_SPANS)
            room = int(starts[-1])
            require_memory(room * 40, f"indexing {room:,} n-grams", "Lower max_n.")
        hashes, spans = np.empty(room, np.uint32), np.empty((room * with_spans, 2), np.int64)
        cut_and_hash(*job, hashes, spans)
        return Cut(starts, hashes[: starts[-1]], text, spans[: starts[-1]])

    def buckets(self, words: Sequence[Word]) -> Buckets:
        cut = self.cut(words)
        return Buckets(cut.starts, cut.hashes % np.uint32(self.bucket or 1))

    def _all_marked(self, words: Sequence[Any]) -> list[bytes]:
        """`_marked` for each word; ordinary ones need no Python call of their own."""
        if self.encoding == "utf-8" and not (self.bare_line_end and LINE_END in words):
            with suppress(TypeError, UnicodeEncodeError):
                marked = ("<" + ">\0<".join(words) + ">").encode().split(b"\0")
                if len(marked) == len(words) and max(map(len, words)) <= MAX_WORD_LENGTH:
                    return marked
        return [self._marked(word) for word in words]

    def _marked(self, word: Word) -> bytes:
        check_length(str(word))
        if self.bare_line_end and word == LINE_END:
            return b""
        try:
            return f"<{word}>".encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:  # a query may hold characters that the corpus could not
            return f"<{word}>".encode(self.encoding, "replace")


@inlined
def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@kernel
def cut_and_hash(
    text: Bytes,
    bounds: Ints,
    min_n: int,
    max_n: int,
    whole_word: bool,
    starts: Ints,
    hashes: Ints,
    spans: Ints,
) -> None:
    """Hash the n-grams of each `<word>` in `text` with FNV-1a. An empty output is not written."""
    size = 0
    for word in range(len(bounds) - 1):
        begin, end = bounds[word], bounds[word + 1]
        for start in range(begin, end):
            if _continues(text[start]):
                continue
            digest, at, length = np.uint32(_FNV_START), start, 0
            while at < end and length < max_n:
                # fastText holds bytes in signed chars, so those above 127 are sign-extended.
                digest = np.uint32((digest ^ np.uint32(np.int8(text[at]))) * _FNV_PRIME)
                at += 1
                if at < end and _continues(text[at]):
                    continue
                length += 1
                lone_mark = length == 1 and (start == begin or at == end)
                whole = start == begin and at == end
                if length >= min_n and not lone_mark and (whole_word or not whole):
                    if len(hashes):
                        hashes[size] = digest
                    if len(spans):
                        spans[size, 0], spans[size, 1] = start, at
                    size += 1
        starts[word + 1] = size
