"""Encoding text files: a sentence a line, with words split as `str.split()` splits them."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from ..arrays import Ints
from ..files import PathLike, decoding, open_text
from .encoded import CorpusWriter, EncodedCorpus, Word, check_length
from .scanning import Lexicon, encode_text, rehash
from .tokenizers import TOKENIZERS

TextSource = PathLike | IO[str] | Sequence[PathLike | IO[str]]

# gensim cuts a file's longer lines into sentences of this many words, and counts them so.
_MAX_SENTENCE = 10_000
_CHARACTERS_A_READ = 1 << 18


def encode_files(
    source: TextSource, encoding: str, tokenizer: str | None, on_read: Callable[[int], None]
) -> EncodedCorpus:
    """Encode a file, a folder, an open text stream, or a list of those."""
    numbering = _Numbering()
    with CorpusWriter() as writer:
        for text in _read_all(list_files(source), encoding):
            if tokenizer not in (None, "whitespace"):
                split = TOKENIZERS[tokenizer]
                text = "\n".join(" ".join(split(line)) for line in text.split("\n")) + " "
            writer.write(numbering.encode(text), numbering.types)
            on_read(writer.size)
        return writer.finish(numbering.words(), from_file=True)


def list_files(source: TextSource) -> list[PathLike | IO[str]]:
    found: list[PathLike | IO[str]] = []
    for entry in source if isinstance(source, list | tuple) else [source]:
        if isinstance(entry, io.TextIOBase):
            found.append(entry)  # type: ignore[arg-type]
        elif not isinstance(entry, str | os.PathLike):
            raise TypeError(
                f"corpus_file takes paths or text streams, not {type(entry).__name__}; "
                "token lists go in the first argument"
            )
        elif Path(entry).is_dir():
            found += sorted(
                path
                for path in Path(entry).rglob("*")
                if path.is_file()
                and not any(part.startswith(".") for part in path.relative_to(entry).parts)
            )
        elif Path(entry).exists():
            found.append(entry)
        else:
            raise FileNotFoundError(f"the corpus {entry} does not exist")
    return found


def _read_all(files: list[PathLike | IO[str]], encoding: str) -> Iterator[str]:
    for file in files:
        if isinstance(file, str | os.PathLike):
            with open_text(file, encoding) as stream:
                yield from _read_whole_words(stream, os.fspath(file))
        else:
            name = str(getattr(file, "name", "the stream"))
            with decoding(name, getattr(file, "encoding", None) or encoding):
                yield from _read_whole_words(file, name)


def _read_whole_words(stream: IO[str], name: str) -> Iterator[str]:
    """Yield the text in bounded parts that end with a space, however long its lines are."""
    unfinished, previous = "", "\n"
    while text := stream.read(_CHARACTERS_A_READ):
        if "\0" in text:
            raise ValueError(
                f"{name} holds NUL characters, so it is not text, or not in this encoding. "
                "Name its encoding with encoding= or --encoding, such as utf-16."
            )
        # Files that were joined end to end each bring their byte order mark.
        text, previous = (previous + text).replace("\n\ufeff", "\n")[1:], text[-1]
        text = unfinished + text
        unfinished = text.rsplit(None, 1)[-1] if text[-1:].strip() else ""
        check_length(unfinished)
        yield text[: len(text) - len(unfinished)]
    yield unfinished + "\n"


class _Numbering:
    """Keeps the tokenising kernel's arrays large enough."""

    def __init__(self) -> None:
        self._lexicon = Lexicon(np.zeros(2, np.int64), np.zeros(0, np.uint8), np.zeros(2, np.int64))
        self._sentence = 0
        self.types = 1

    def encode(self, text: str) -> Ints:
        data = np.frombuffer(text.encode("utf-8", "surrogateescape"), np.uint8)
        self._make_room(self.types + len(text) // 2 + 2, self._spelt + len(data))
        tokens = np.empty(len(text) + 1, np.uint32)
        size, self.types, self._sentence = encode_text(
            data, self._lexicon, self.types, self._sentence, _MAX_SENTENCE, tokens
        )
        return tokens[:size]

    def words(self) -> list[Word]:
        text = self._lexicon.spellings[: self._spelt].tobytes().decode("utf-8", "surrogateescape")
        words = text.split("\n")[:-1]
        check_length(max(words, key=len, default=""))
        return list(words)

    @property
    def _spelt(self) -> int:
        return int(self._lexicon.starts[self.types])

    def _make_room(self, types: int, spelt: int) -> None:
        cells, spellings, starts = self._lexicon
        if len(cells) < types * 3 // 2:
            cells = np.zeros(1 << (types * 3 // 2).bit_length(), np.int64)
            rehash(self._lexicon.cells, cells)
        if len(spellings) < spelt:
            spellings = np.pad(spellings, (0, spelt))
        if len(starts) < types:
            starts = np.pad(starts, (0, types))
        self._lexicon = Lexicon(cells, spellings, starts)
