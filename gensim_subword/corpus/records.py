"""`Records`: the texts in users' files. Every command and model reads files through it."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO

from ..files import check_encoding, decoding, open_text, place_of, without_compression
from . import tables
from .folders import File, Files, entries_of, list_files
from .tokenizers import Text

FORMATS = "text", "csv", "tsv", "jsonl", "parquet"
_ENDINGS = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv",
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl",
}  # fmt: skip
_BATCH_ROWS = 16_384
_BYTE_ORDER_MARK = "\ufeff"

_NUMBER = r" -?[0-9]+\.[0-9e-]+"
_NOT_PROSE = {
    "JSON Lines. Say so with --from jsonl": re.compile(r'\{ ?"[^"\n]*" ?:.*\}\s*$', re.MULTILINE),
    "a file of vectors. Take it out of the corpus": re.compile(
        rf"[0-9]+ [0-9]+\r?\n\S*({_NUMBER}){{2}}|\S+({_NUMBER}){{20}}"
    ),
}


@dataclass(frozen=True)
class Records:
    """The texts of a file, a folder, an open text stream or a list of those, compressed or not.

    Give it to a model as `corpus_file`, or iterate over it: a string or a token list for each line
    or record, blank ones included.

    Args:
        column: The column of texts in a table, unless it has only one.
        format: "text", "csv", "tsv", "jsonl" or "parquet". By default a file's name says which.
        header: Whether CSV and TSV start with the columns' names. If not, those are 1, 2, ...
        separator: Of CSV. By default whichever of , ; | and the tab the first line has most of.
        quoted: Whether fields may be in quotation marks. By default yes, except in a tab-separated
            file that cannot be read so.
        encoding: By default the model's, or UTF-8.
    """

    __module__ = "gensim_subword"  # the public path, for pickles

    source: Files
    column: str | None = None
    _: KW_ONLY
    format: str | None = None
    header: bool = True
    separator: str | None = None
    quoted: bool | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(f"format must be one of {', '.join(FORMATS)}; got {self.format!r}")
        if self.separator is not None and not re.fullmatch('[^"\r\n]', self.separator):
            raise ValueError(f"the separator must be one character; got {self.separator!r}")
        if self.format == "text" and self.column is not None:
            raise ValueError("plain text has no columns")
        check_encoding(self.codec)

    @classmethod
    def of(cls, source: "TextSource", encoding: str) -> "Records":
        records = source if isinstance(source, Records) else cls(source)
        return replace(records, encoding=records.encoding or encoding)

    @property
    def codec(self) -> str:
        return self.encoding or "utf-8-sig"

    def __iter__(self) -> Iterator[Text]:
        return chain.from_iterable(map(self.texts_in, list_files(self.source)))

    def format_of(self, file: File) -> str:
        path = Path(name_of(file))
        if self.format is not None:
            return self.format
        if tables.is_parquet(path):
            return "parquet"
        as_table = self.column is not None or self.separator is not None or not self.header
        return _ENDINGS.get(without_compression(path).suffix.lower(), "csv" if as_table else "text")

    def texts_in(self, file: File) -> Iterator[Text]:
        kind, name = self.format_of(file), name_of(file)
        column = None if self.column is None else str(self.column)
        if kind == "parquet":
            if not isinstance(file, str | os.PathLike):
                raise ValueError("Parquet is read from its end, so give it as a file, not a stream")
            yield from tables.parquet_column(file, column)
            return
        with self.open(file, "\n" if kind == "text" else "") as stream:
            lines = self._lines(stream, name, kind)
            if kind == "text":
                yield from (line.rstrip("\r\n") for line in lines)
            elif kind == "jsonl":
                yield from tables.json_column(lines, name, column)
            else:
                separator = self.separator or ("\t" if kind == "tsv" else None)
                layout = self.header, separator, self.quoted
                yield from tables.delimited_column(lines, name, column, *layout)

    @contextmanager
    def open(self, file: File, newline: str | None = None) -> Iterator[IO[str]]:
        if isinstance(file, str | os.PathLike):
            with open_text(file, self.codec, newline) as stream:
                yield stream
        else:
            with decoding(name_of(file), getattr(file, "encoding", None) or self.codec):
                yield file

    def check_text(self, text: str, name: str, is_start: bool) -> None:
        """Refuse what would be misread."""
        if "\0" in text:
            raise ValueError(
                f"{place_of(name, self.codec, chr(0))} holds NUL characters, so it is not text, or "
                "not in this encoding. Name its encoding with encoding= or --encoding, such as "
                "utf-16 or utf-16-le."
            )
        if not is_start or self.format is not None:
            return
        for what, pattern in _NOT_PROSE.items():
            if pattern.match(text):
                raise ValueError(
                    f"{name} starts like {what}, or add --from text to read it as words. "
                    "In Python, pass Records(path, format=...)."
                )

    def _lines(self, stream: IO[str], name: str, kind: str) -> Iterator[str]:
        """A carriage return ends a text only in a file with no line feed. Some have strays."""
        first = stream.readline().removeprefix(_BYTE_ORDER_MARK)
        self.check_text(first, name, kind != "jsonl")
        if kind == "text" and not first.endswith("\n"):
            yield from io.StringIO(first, newline=None)
        elif first:
            yield first
            # Files that were joined end to end each bring their mark.
            yield from (line.removeprefix(_BYTE_ORDER_MARK) for line in stream)


TextSource = Files | Records


def can_reread(source: TextSource) -> bool:
    """Whether none of it is a stream or a pipe."""
    files = source.source if isinstance(source, Records) else source
    return all(
        isinstance(file, str | os.PathLike) and (Path(file).is_file() or Path(file).is_dir())
        for file in entries_of(files)
    )


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    return str(getattr(file, "name", "the stream"))


def in_batches(texts: Iterable[Text], characters: int = 4_000_000) -> Iterator[list[Text]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if len(batch) == _BATCH_ROWS or size > characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
