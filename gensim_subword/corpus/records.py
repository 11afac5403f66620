"""Reading texts from a file of lines, a delimited table or Parquet, a batch at a time."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ..files import open_text, without_compression
from .lines import first_line, read_lines
from .tokenizers import Text

_BATCH_ROWS, _BATCH_CHARACTERS = 16_384, 4_000_000
_DELIMITERS = ",;\t|"
# csv's own limit, 131,072 characters, is less than a long article.
_LONGEST_FIELD = 100_000_000


def import_parquet() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise ImportError("Parquet needs: pip install 'gensim-subword[parquet]'") from None
    return pyarrow.parquet


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def read_batches(
    path: Path, column: str | None, encoding: str, header: bool = True, quoted: bool = False
) -> Iterator[list[Text | None]]:
    """Yield the file's texts in order, one for each row, blank rows included."""
    if is_parquet(path):
        yield from _batches(_parquet_column(path, column))
        return
    suffix = without_compression(path).suffix.lower()
    with open_text(path, encoding) as file:
        if column is None and suffix not in (".csv", ".tsv"):
            yield from _batches(read_lines(file, path))
        else:
            table = _Table(path, "\t" if suffix == ".tsv" else _DELIMITERS, header, quoted)
            yield from _batches(table.column(file, column))


def count_rows(path: Path) -> int | None:
    """The number of rows, where the file states it."""
    return _open_parquet(path).metadata.num_rows if is_parquet(path) else None


def _batches(texts: Iterable[Text | None]) -> Iterator[list[Text | None]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text or "")
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Table:
    def __init__(self, path: Path, delimiters: str, header: bool, quoted: bool) -> None:
        self._path, self._delimiters, self._header, self._quoted = path, delimiters, header, quoted

    def column(self, file: IO[str], column: str | None) -> Iterator[str]:
        first = first_line(file, self._path)
        if not first:
            return
        csv.field_size_limit(_LONGEST_FIELD)
        fields = {each: next(csv.reader([first], delimiter=each)) for each in self._delimiters}
        delimiter = max(fields, key=lambda each: len(fields[each]))
        # In tab-separated files a quotation mark is usually just a character.
        quoted = self._quoted or delimiter != "\t"
        rows = csv.reader(
            chain([first], file),
            delimiter=delimiter,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            strict=True,
        )
        advice = (
            "Quote texts that hold the separator" if quoted else "If it is quoted, add --quoted"
        )
        try:
            top = next(rows)
            names = top if self._header else [str(i + 1) for i in range(len(top))]
            at = _find_column(self._path, names, column)
            for row in rows if self._header else chain([top], rows):
                if len(row) == len(names):
                    yield row[at]
                elif "".join(row).strip():
                    raise csv.Error(f"{len(row)} fields, where the first line has {len(names)}")
                else:
                    yield ""
        except csv.Error as error:
            raise ValueError(f"{self._path}, line {rows.line_num}: {error}. {advice}.") from None


def _find_column(path: Path, names: Sequence[str], column: str | None) -> int:
    if column is None and len(names) == 1:
        return 0
    matches = [at for at, name in enumerate(names) if name == column] or [
        at for at, name in enumerate(names) if name.strip().lower() == str(column).lower()
    ]
    if column is not None and len(matches) == 1:
        return matches[0]
    listed = ", ".join(f"{name!r:.40}" for name in names[:20]) or "none (its first line is blank)"
    if column is None:
        raise ValueError(f"choose a column of {path} with --column; it has {listed}")
    problem = "more than one column" if matches else "no column"
    raise ValueError(f"{path} has {problem} called {column!r}; it has {listed}")


def _open_parquet(path: Path) -> Any:
    try:
        # Without a buffer size, a row group's whole column is read at once.
        return import_parquet().ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except ValueError as error:
        raise ValueError(f"{path} is not a readable Parquet file: {error}") from None


def _parquet_column(path: Path, column: str | None) -> Iterator[Text | None]:
    with _open_parquet(path) as file:
        schema = file.schema_arrow
        field = schema[_find_column(path, schema.names, column)]
        # Lists of tokens and categorical columns keep their strings in a value type.
        kind = str(getattr(field.type, "value_type", field.type))
        if "string" not in kind and kind != "null":
            raise ValueError(f"column {field.name!r} of {path} holds {field.type}, not text")
        for batch in file.iter_batches(1024, columns=[field.name]):
            yield from batch.column(0).to_pylist()
