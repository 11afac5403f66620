"""The inputs of embedding, as partitions that each become one file."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

import pyarrow as pa

from ..corpus.folders import in_order_of_parts
from ..corpus.records import Records, in_batches
from ..corpus.tables import open_parquet
from ..corpus.tokenizers import Text
from .spans import Span, cut, is_compressed

TEXT_COLUMN = "text"

_ROWS_A_BATCH, _BYTES_A_BATCH = 16_384, 4 << 20
_BYTES_A_PARTITION = 16 << 20
_NULL_KEY, _INTEGER = "__HIVE_DEFAULT_PARTITION__", re.compile("0|-?[1-9][0-9]{0,17}")


class Partition(Protocol):
    def digest(self) -> str:
        """Changes whenever the rows do."""

    def tables(self) -> Iterator[pa.Table]:
        """The rows, a bounded number at a time, and at least one table."""


@dataclass(frozen=True)
class Lines:
    """A row for each line or record, blank or not, with the name of its file."""

    span: Span
    name: str
    reading: Records

    def digest(self) -> str:
        return _digest_of(self.span, self.name, self.reading)

    def tables(self) -> Iterator[pa.Table]:
        batches = in_batches(self._texts(), _BYTES_A_BATCH)
        first = next(batches, [])
        listed = any(isinstance(text, list) for text in first)
        for batch in chain([first], batches):
            yield self._table(batch, listed)

    def _table(self, texts: list[Text], listed: bool) -> pa.Table:
        if any(text and isinstance(text, str) == listed for text in texts):
            raise ValueError(f"{self.span.path} has both strings and lists of tokens; choose one")
        kind, empty = (pa.list_(pa.string()), []) if listed else (pa.string(), "")
        column = pa.array([text or empty for text in texts], kind)
        return pa.table({"file": pa.repeat(self.name, len(texts)), TEXT_COLUMN: column})

    def _texts(self) -> Iterator[Text]:
        with self.span.open(self.reading.codec, newline="\n") as file:
            gained = 1 if self.span.start else 0  # the blank line that `open` puts first
            yield from islice(self.reading.texts_in(file), gained, None)


@dataclass(frozen=True)
class RowGroups:
    """Row groups of a Parquet file, whose bytes are `span`."""

    span: Span
    groups: range
    keys: dict[str, pa.Scalar]  # from folders named key=value

    def digest(self) -> str:
        self.span.check_reachable()
        with open_parquet(self.span.path) as file:
            return _digest_of(self.span, file.schema_arrow.to_string(False), self.keys)

    def tables(self) -> Iterator[pa.Table]:
        with open_parquet(self.span.path) as file:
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
    """A partition of a Dask DataFrame, with its index."""

    def __init__(self, frame: Any) -> None:
        table = pa.Table.from_pandas(frame, preserve_index=True, nthreads=1)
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


def partition_files(source: Path, reading: Records) -> list[Partition]:
    root = source if source.is_dir() else source.parent
    reading = replace(reading, source=())
    names = [path.relative_to(root) for path in in_order_of_parts(source)]
    parquet = [name for name in names if reading.format_of(name) == "parquet"]
    if parquet and len(parquet) < len(names):
        stray = next(name for name in names if name not in parquet)
        raise ValueError(f"{source} holds Parquet files and others, such as {stray}; move those")
    partitions: list[Partition] = []
    for name, keys in zip(names, _keys_of(names), strict=True):
        file = Span.whole(root / name, reading.format_of(name) != "text")
        by_group = parquet and not is_compressed(name)
        partitions += _row_groups(file, keys) if by_group else _lines(file, name, reading)
    return partitions


def _keys_of(names: list[Path]) -> list[dict[str, pa.Scalar]]:
    """Each file's values from folders named key=value. They are integers if all are spelt so."""
    folders = ([part.partition("=") for part in name.parent.parts] for name in names)
    found = [{unquote(k): unquote(v) for k, equals, v in each if equals} for each in folders]
    columns = {}
    for key in dict.fromkeys(chain.from_iterable(found)):
        values = [None if (value := keys.get(key)) == _NULL_KEY else value for keys in found]
        whole = all(value is None or _INTEGER.fullmatch(value) for value in values)
        columns[key] = pa.array(values, pa.string()).cast(pa.int64() if whole else pa.string())
    return [{key: column[i] for key, column in columns.items()} for i in range(len(names))]


def _batch_size(rows: int, size: int) -> int:
    return min(rows * _BYTES_A_BATCH // (size + 1) + 1, _ROWS_A_BATCH)


def _lines(rest: Span, name: Path, reading: Records) -> Iterator[Partition]:
    while True:
        span, rest = cut(rest, rest.start + _BYTES_A_PARTITION, reading.codec)
        yield Lines(span, name.as_posix(), reading)
        if not rest.length:
            return


def _row_groups(file: Span, keys: dict[str, pa.Scalar]) -> Iterator[Partition]:
    with open_parquet(file.path) as opened:
        layout = opened.metadata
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
