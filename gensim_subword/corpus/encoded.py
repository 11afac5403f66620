"""A corpus as numbers, in a temporary file that is mapped into memory."""

import mmap
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Ints
from .scanning import count_tokens

Word = str | int | tuple[Any, ...]

# Far above any URL or unsegmented paragraph. Each character of a word costs several rows.
MAX_WORD_LENGTH = 100_000
_TOKENS_IN_MEMORY = 1 << 16  # a small batch is not worth a file
_TOKENS_A_CHUNK = 1 << 22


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

    @property
    def total_words(self) -> int:
        return len(self.tokens) - self.sentences

    def chunks(self) -> Iterator[Ints]:
        """All the tokens, with few of them in memory at once."""
        for at in range(0, len(self.tokens), _TOKENS_A_CHUNK):
            yield self.tokens[at : at + _TOKENS_A_CHUNK]
            self.release_pages()

    def release_pages(self) -> None:
        """Take what has been read out of resident memory. It comes back when it is read again."""
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)


class CorpusWriter:
    """Collects tokens, a batch at a time. Use it in a `with` block."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(4 * _TOKENS_IN_MEMORY)  # noqa: SIM115
        self._counts = np.zeros(1, np.int64)
        self._sentence = self._longest = 0
        self.size = 0

    def __enter__(self) -> "CorpusWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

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

    def finish(self, words: list[Word], from_file: bool) -> EncodedCorpus:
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
