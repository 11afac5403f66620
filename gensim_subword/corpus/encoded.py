"""A corpus as numbers, in a temporary file that is mapped into memory."""

import marshal
import mmap
import tempfile
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Ints
from .scanning import count_tokens

Word = str | int | tuple[Any, ...]

# Far above any URL or unsegmented paragraph. Each character of a word costs several rows.
MAX_WORD_LENGTH = 100_000
_TOKENS_IN_MEMORY = 1 << 16  # a small batch is not worth a file
_TOKENS_A_CHUNK = 1 << 20
_SMALLEST_SEGMENT = 20_000  # distinct tokens; fewer are not worth a second pass
_DROPPED = ("\0", "dropped")  # stands for every token that a sieve has let fall

# Some of a corpus, with a numbering of its own: its distinct words, and chunks of its tokens.
Segment = tuple[list[Word], Iterator[Ints]]


class Sieve(NamedTuple):
    """Bounds the distinct tokens in memory. Past `limit`, the corpus goes to disk in segments.

    `choose` may look through those, and returns the words that the corpus is to keep.
    """

    limit: int
    choose: Callable[[Iterator[Segment]], Container[Word]]


def check_length(word: str) -> None:
    if len(word) > MAX_WORD_LENGTH:
        raise ValueError(
            f"the token that starts {word[:20]!r} is over the limit of {MAX_WORD_LENGTH:,} "
            "characters; is the text split into words?"
        )


@dataclass(frozen=True)
class EncodedCorpus:
    """Token t stands for `words[t - 1]`, in the order first seen; 0 ends each sentence."""

    tokens: Ints
    words: list[Word]
    counts: Ints
    sentences: int
    longest_sentence: int
    from_file: bool
    mapping: mmap.mmap | None
    joined_by: object = field(default=None, kw_only=True)  # the table of its phrases

    @property
    def total_words(self) -> int:
        return len(self.tokens) - self.sentences

    def chunks(self) -> Iterator[Ints]:
        """All the tokens, with few of them in memory at once."""
        for at in range(0, len(self.tokens), _TOKENS_A_CHUNK):
            yield self.tokens[at : at + _TOKENS_A_CHUNK]
            self.release_pages()

    def lengths(self) -> Iterator[Ints]:
        """Of the sentences, some at a time."""
        last_end = -1  # counted from the start of the chunk
        for tokens in self.chunks():
            ends = np.flatnonzero(tokens == 0)
            yield np.diff(ends, prepend=last_end) - 1
            last_end = ends.max(initial=last_end) - len(tokens)

    def release_pages(self) -> None:
        """Take what has been read out of resident memory. It comes back when it is read again."""
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)


class CorpusWriter:
    """Collects tokens, a batch at a time. Use it in a `with` block."""

    def __init__(self, sieve: Sieve | None = None) -> None:
        self._sieve, self._ends = sieve, [0]
        self._spilt = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115
        self._file = tempfile.SpooledTemporaryFile(4 * _TOKENS_IN_MEMORY)  # noqa: SIM115
        self._counts = np.zeros(1, np.int64)
        self._sentence = self._longest = 0
        self.size = 0

    def __enter__(self) -> "CorpusWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        self._spilt.close()

    def write(self, tokens: Ints, types: int) -> None:
        """Append uint32 tokens, all of them below `types`."""
        if types > len(self._counts):
            self._counts = np.concatenate([self._counts, np.zeros(types, np.int64)])
        self._sentence, self._longest = count_tokens(
            tokens, self._counts, self._sentence, self._longest
        )
        try:
            self._file.write(tokens.data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                error.errno,
                f"cannot write the encoded corpus, 4 bytes a word, in {tempfile.gettempdir()} "
                f"({error.strerror}); set TMPDIR to a folder with room",
            ) from None
        self.size += len(tokens)

    def is_full(self, types: int) -> bool:
        return self._sieve is not None and types > max(self._sieve.limit, _SMALLEST_SEGMENT)

    def end_segment(self, words: list[Word]) -> None:
        """Later tokens are numbered afresh."""
        data = marshal.dumps(words)
        self._spilt.write(len(data).to_bytes(8, "little") + data)
        self._ends.append(self.size)

    def _segments(self) -> Iterator[Segment]:
        def chunks(start: int, stop: int) -> Iterator[Ints]:
            for at in range(start, stop, _TOKENS_A_CHUNK):
                self._file.seek(4 * at)
                yield np.frombuffer(self._file.read(4 * min(stop - at, _TOKENS_A_CHUNK)), np.uint32)

        self._spilt.seek(0)
        for start, stop in pairwise(self._ends):
            size = int.from_bytes(self._spilt.read(8), "little")
            yield marshal.loads(self._spilt.read(size)), chunks(start, stop)

    def _sifted(self, sieve: Sieve, from_file: bool) -> EncodedCorpus:
        chosen = sieve.choose(self._segments())
        types: dict[Word, int] = {_DROPPED: 1}
        with CorpusWriter() as writer:
            for words, chunks in self._segments():
                new = [types.setdefault(w, len(types) + 1) if w in chosen else 1 for w in words]
                numbers = np.array([0, *new], np.uint32)
                for tokens in chunks:
                    writer.write(numbers[tokens], len(types) + 1)
            return writer.finish(list(types), from_file)

    def finish(self, words: list[Word], from_file: bool) -> EncodedCorpus:
        if self._sieve is not None and len(self._ends) > 1:
            self.end_segment(words)
            return self._sifted(self._sieve, from_file)
        mapping = None
        if self.size > _TOKENS_IN_MEMORY:
            mapping = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        self._file.seek(0)
        return EncodedCorpus(
            tokens=np.frombuffer(mapping or self._file.read(), np.uint32),
            words=words,
            counts=self._counts[1 : len(words) + 1].copy(),
            sentences=int(self._counts[0]),
            longest_sentence=self._longest,
            from_file=from_file,
            mapping=mapping,
        )
