"""Taking the column of texts from CSV, TSV, JSON Lines or Parquet."""

import csv
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from smart_open.compression import compression_wrapper

from ..files import PathLike, decoding
from .tokenizers import Text

logger = logging.getLogger(__name__)

_SEPARATORS = ",;\t|"
# csv's own limit, 131,072 characters, is less than a long article.
_LONGEST_FIELD = 100_000_000
# Another ending may follow, as in pandas's df.parquet.gzip.
_PARQUET_NAME = re.compile(r".\.(parquet|pq)(\.(gz|gzip|bz2|xz|zst|snappy))?$", re.IGNORECASE)
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\s*')
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON's escapes let an emoji be cut in two


def find_column(name: PathLike, names: Sequence[str], column: str | None) -> int:
    if column is None and len(names) == 1:
        return 0
    matches = [at for at, each in enumerate(names) if each == column] or [
        at for at, each in enumerate(names) if each.strip().lower() == str(column).lower()
    ]
    if column is not None and len(matches) == 1:
        return matches[0]
    listed = ", ".join(f"{each!r:.40}" for each in names[:20]) or "none"
    if column is None:
        raise ValueError(
            f"choose a column of {name} with --column; it has {listed}. "
            "In Python, pass Records(path, column)."
        )
    problem = "more than one column" if matches else "no column"
    raise ValueError(f"{name} has {problem} called {column!r}; it has {listed}")


# CSV and TSV


def delimited_column(
    lines: Iterator[str],
    name: str,
    column: str | None,
    header: bool,
    separator: str | None,
    quoted: bool | None,
) -> Iterator[str]:
    csv.field_size_limit(_LONGEST_FIELD)
    skipped = 0
    for first in lines:
        if hint := _EXCELS_HINT.fullmatch(first):
            separator = hint[1]
        elif first.strip():
            break
        elif not header:
            yield ""
        skipped += 1
    else:
        return
    separator = separator or _separator_of(first, name, header)
    if quoted is None and separator != "\t":
        quoted = True
    rows = _Rows(chain([first], lines), separator, quoted, skipped)
    try:
        top = next(rows)
        names = top if header else [str(i + 1) for i in range(len(top))]
        at = _column_under(name, names, column) if header else find_column(name, names, column)
        for row in rows if header else chain([top], rows):
            if len(row) == len(names):
                yield row[at]
            elif "".join(row).strip():
                raise csv.Error(
                    f"{len(row)} fields, where the first line has {len(names)}. Quote texts that "
                    f"hold {separator!r}, or name another separator with --separator"
                )
            else:
                yield ""
    except csv.Error as error:
        raise ValueError(f"{name}, line {rows.line}: {error}") from None


def _separator_of(first: str, name: str, header: bool) -> str:
    """The one that cuts the header into most names. A line of data must leave no choice."""
    fields = {each: len(next(csv.reader([first], delimiter=each))) for each in _SEPARATORS}
    possible = [each for each in fields if fields[each] > 1]
    if len(possible) > 1 and not header:
        listed = " or ".join(map(repr, possible))
        raise ValueError(f"the separator of {name} may be {listed}; name it with --separator")
    return max(fields, key=fields.__getitem__)


def _column_under(name: str, names: list[str], column: str | None) -> int:
    doubt = "If that line is data, add --no-header"
    try:
        at = find_column(name, names, column)
    except ValueError as error:
        raise ValueError(
            f"{str(error).removesuffix('.')}. Those names are its first line. {doubt}, and choose "
            "by number; if it is a title, delete it."
        ) from None
    if column is None and len(names[0].split()) > 1:
        raise ValueError(
            f"the first line of {name}, {names[0]!r:.60}, may be a header or a text. {doubt}; if "
            "it is a header, give it to --column. --from text reads the file as plain lines."
        )
    if column is None:
        logger.warning("the first line of %s, %r, is taken as its header. %s.", name, *names, doubt)
    return at


class _Rows(Iterator[list[str]]):
    """Records, and the line on which the latest starts.

    pandas and spreadsheets quote tab-separated fields as in CSV, and other programs leave quotation
    marks as text. With `quoted=None`, the first record that only one of them can have written
    settles which it is.
    """

    def __init__(self, lines: Iterator[str], separator: str, quoted: bool | None, line: int):
        self._lines, self._separator, self._quoted = lines, separator, quoted
        self._taken: list[str] = []
        self.line, self._width = line + 1, 0
        self._reader = csv.reader(self._feed(), delimiter=separator, strict=True)

    def _feed(self) -> Iterator[str]:
        for line in self._lines:
            self._taken.append(line)
            yield line

    def __next__(self) -> list[str]:
        self.line += len(self._taken)
        self._taken.clear()
        if self._quoted is False:
            self._taken.append(next(self._lines))
            return self._taken[0].rstrip("\r\n").split(self._separator)
        try:
            row = next(self._reader)
        except csv.Error as error:
            if self._quoted:
                raise csv.Error(f"{error}. If quotation marks are text, add --no-quoted") from None
            self._lines, self._taken, self._quoted = chain(self._taken, self._lines), [], False
            return next(self)
        self._width = self._width or len(row)
        if self._quoted is None and len(self._taken) > 1:
            if all(line.count(self._separator) + 1 == self._width for line in self._taken):
                raise csv.Error(
                    f"the quotation marks may join {len(self._taken)} lines into one record, or be "
                    "text; say which with --quoted or --no-quoted"
                )
            self._quoted = True
        return row


# JSON Lines


def json_column(lines: Iterator[str], name: str, column: str | None) -> Iterator[Text]:
    """A line is an object, or else the text itself. A blank line is no record, as in pandas."""
    key = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"{name}, line {number}: not JSON ({getattr(error, 'msg', error)}). JSON Lines has "
                "a whole record on each line, as to_json(orient='records', lines=True) writes."
            ) from None
        if isinstance(value, dict):
            if key not in value or (column is None and len(value) > 1):
                key = [*value][find_column(f"{name}, line {number},", [*value], column or key)]
            value = value[key]
        value = "" if value is None else value
        tokens = [value] if isinstance(value, str) else value
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise ValueError(
                f"{name}, line {number}: {value!r:.40} is neither a text nor a list of tokens. "
                "JSON Lines has one record on each line."
            )
        if "\\ud" in line or "\\uD" in line:
            tokens = [_HALF_A_CHARACTER.sub("\ufffd", token) for token in tokens]
        yield tokens[0] if isinstance(value, str) else tokens


# Parquet


def import_parquet() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise ImportError("Parquet needs: pip install 'gensim-subword[parquet]'") from None
    return pyarrow.parquet


def is_parquet(path: Path) -> bool:
    return bool(_PARQUET_NAME.search(path.name))


def check_holds_text(field: Any, name: PathLike) -> None:
    # Lists of tokens and categorical columns keep their strings in a value type.
    kind = str(getattr(field.type, "value_type", field.type))
    if not kind.endswith(("string", "string_view", "null")):
        raise ValueError(f"column {field.name!r} of {name} holds {field.type}, not text")


@contextmanager
def open_parquet(path: PathLike) -> Iterator[Any]:
    """pyarrow's `ParquetFile`. Whatever goes wrong in reading it, the error names the file."""
    parquet = import_parquet()
    from pyarrow import ArrowException

    with Path(path).open("rb") as raw:
        # A name such as df.parquet.gz may only tell how the columns inside are compressed.
        stream = raw if raw.peek().startswith(b"PAR1") else compression_wrapper(raw, "rb")
        try:
            with decoding(path, "utf-8"):
                # Without a buffer size, a row group's whole column is read at once.
                file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            yield file
        except (ArrowException, OSError, UnicodeError) as error:
            raise ValueError(f"{path} is not a readable Parquet file: {error}") from None


def parquet_column(path: PathLike, column: str | None) -> Iterator[Text]:
    with open_parquet(path) as file:
        # pandas stores an unnamed index as a column.
        fields = [each for each in file.schema_arrow if not each.name.startswith("__index_level")]
        field = fields[find_column(path, [each.name for each in fields], column)]
        check_holds_text(field, path)
        for batch in file.iter_batches(1024, columns=[field.name], use_threads=False):
            for text in batch.column(0).to_pylist():
                yield list(filter(None, text)) if isinstance(text, list) else text or ""


def count_rows(files: Sequence[Path]) -> int | None:
    """The number of rows, where the files state it and need no unpacking."""
    if not all(file.suffix.lower() in (".parquet", ".pq") for file in files):
        return None
    rows = 0
    for path in files:
        with open_parquet(path) as file:
            rows += file.metadata.num_rows
    return rows
