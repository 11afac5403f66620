"""The inputs of embedding, as partitions that each become one file."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from ..corpus.records import is_parquet
from ..files import without_compression
from .spans import Span, cut

TEXT_COLUMN = "text"

_ROWS_A_BATCH, _BYTES_A_BATCH = 16_384, 4 << 20
_BYTES_A_PARTITION = 16 << 20


class Partition(Protocol):
    def digest(self) -> str:
        """Changes whenever the rows do."""

    def tables(self) -> Iterator[pa.Table]:
        """The rows, a bounded number at a time, and at least one table."""


@dataclass(frozen=True)
class Lines:
    """A row for each line, blank or not, with the name of its file."""

    span: Span
    name: str
    encoding: str

    def digest(self) -> str:
        return _digest_of(self.span, self.name, self.encoding)

    def tables(self) -> Iterator[pa.Table]:
        batch, size = [], 0
        for line in self._lines():
            batch.append(line)
            size += len(line)
            if len(batch) == _ROWS_A_BATCH or size > _BYTES_A_BATCH:
                yield self._table(batch)
                batch, size = [], 0
        yield self._table(batch)

    def _table(self, lines: list[str]) -> pa.Table:
        texts = pa.array(lines, pa.string())
        return pa.table({"file": pa.repeat(self.name, len(lines)), TEXT_COLUMN: texts})

    def _lines(self) -> Iterator[str]:
        unfinished: list[str] = []
        only_line = self.span.start == 0
        for text in self.span.read_text(self.encoding):
            if only_line and "\0" in text.partition("\n")[0]:
                raise ValueError(
                    f"{self.span.path} holds NUL characters, so it is not text, or not in this "
                    "encoding. Name its encoding with encoding= or --encoding, such as utf-16-le."
                )
            *lines, rest = text.split("\n")
            if lines:
                lines[0], unfinished, only_line = "".join([*unfinished, lines[0]]), [], False
                yield from (line.removesuffix("\r") for line in lines)
            unfinished.append(rest)
        # As on one machine, a carriage return ends a line only in a file with no line feed.
        last = io.StringIO("".join(unfinished), newline=None if only_line else "\n")
        yield from (line.removesuffix("\n") for line in last)


@dataclass(frozen=True)
class RowGroups:
    """Row groups of a Parquet file, whose bytes are `span`."""

    span: Span
    groups: range
    keys: dict[str, str]  # from folders named key=value

    def digest(self) -> str:
        self.span.check_reachable()
        return _digest_of(self.span, pq.read_schema(self.span.path).to_string(False), self.keys)

    def tables(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.span.path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield self._with_keys(file.schema_arrow.empty_table())
            groups = [file.metadata.row_group(number) for number in self.groups]
            if rows := sum(group.num_rows for group in groups):
                size = _batch_size(rows, sum(group.total_byte_size for group in groups))
                for batch in file.iter_batches(size, list(self.groups), use_threads=False):
                    yield self._with_keys(pa.table(batch))

    def _with_keys(self, table: pa.Table) -> pa.Table:
        for key, value in self.keys.items():
            if key not in table.column_names:
                table = table.append_column(key, pa.repeat(value, len(table)))
        return table


class Frame:
    """A partition of a Dask DataFrame. An index that only numbers the rows is left out."""

    def __init__(self, frame: Any) -> None:
        keep_index = frame.index.name is not None or frame.index.dtype.kind != "i"
        table = pa.Table.from_pandas(frame, preserve_index=keep_index, nthreads=1)
        self._table = table.combine_chunks()

    def digest(self) -> str:
        digest = hashlib.sha256(self._table.schema.to_string(False).encode())
        for batch in self._table.to_batches(_ROWS_A_BATCH):
            # A slice's buffers may hold its neighbours' bytes, and a copy's do not.
            digest.update(batch.take(pa.array(range(len(batch)))).serialize())
            for column in batch.columns:
                if pa.types.is_dictionary(column.type):
                    digest.update(repr(column.dictionary.to_pylist()).encode())
        return digest.hexdigest()

    def tables(self) -> Iterator[pa.Table]:
        size = _batch_size(len(self._table), self._table.nbytes)
        for at in range(0, max(len(self._table), 1), size):
            yield self._table.slice(at, size)


def partition_files(source: Path, encoding: str) -> list[Partition]:
    """A file, or those in a folder by name, leaving out hidden ones and markers like _SUCCESS."""
    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist")
    root = source if source.is_dir() else source.parent
    names = [path.relative_to(root) for path in source.rglob("*") if path.is_file()]
    names = [name for name in names if not any(part[0] in "._" for part in name.parts)]
    names = sorted(names, key=_natural) if source.is_dir() else [Path(source.name)]
    if not names:
        raise ValueError(f"the folder {source} holds no files to embed")
    if len(set(map(is_parquet, names))) > 1:
        stray = next(name for name in names if not is_parquet(name))
        raise ValueError(f"{source} holds Parquet files and others, such as {stray}; move those")
    partitions: list[Partition] = []
    for name in names:
        file = Span.whole(root / name)
        partitions += _row_groups(file, name) if is_parquet(name) else _lines(file, name, encoding)
    return partitions


def _batch_size(rows: int, size: int) -> int:
    return min(rows * _BYTES_A_BATCH // (size + 1) + 1, _ROWS_A_BATCH)


def _natural(name: Path) -> list[list[Any]]:
    """Dask writes part.10 after part.9."""
    return [
        [int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", part))]
        for part in name.parts
    ]


def _lines(rest: Span, name: Path, encoding: str) -> Iterator[Partition]:
    if without_compression(name).suffix.lower() in (".csv", ".tsv"):
        raise ValueError(
            f"a cluster reads Parquet and plain lines, and {name} is a table; convert it, or give "
            "cluster.embed the result of dask.dataframe.read_csv"
        )
    while True:
        span, rest = cut(rest, rest.start + _BYTES_A_PARTITION, encoding)
        yield Lines(span, name.as_posix(), encoding)
        if rest.start == rest.stop:
            return


def _row_groups(file: Span, name: Path) -> Iterator[Partition]:
    try:
        layout = pq.read_metadata(file.path)
    except ValueError as error:
        raise ValueError(f"{file.path} is not a readable Parquet file: {error}") from None
    keys = dict(unquote(part).split("=", 1) for part in name.parent.parts if "=" in part)
    first = size = 0
    edges: list[int] = []
    for number in range(layout.num_row_groups):
        group = layout.row_group(number)
        for chunk in map(group.column, range(group.num_columns)):
            start = chunk.dictionary_page_offset or chunk.data_page_offset
            edges += start, start + chunk.total_compressed_size
        size += group.total_byte_size
        if size >= _BYTES_A_PARTITION or number + 1 == layout.num_row_groups:
            span = Span(file.path, min(edges), max(edges), file.size)
            yield RowGroups(span, range(first, number + 1), keys)
            first, size, edges = number + 1, 0, []
    if not layout.num_row_groups:
        yield RowGroups(file, range(0), keys)


def _digest_of(span: Span, *facts: object) -> str:
    span.check_reachable()
    digest = hashlib.sha256(ascii(facts).encode())
    for data in span.read_bytes():
        digest.update(data)
    return digest.hexdigest()
