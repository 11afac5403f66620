"""The flags that say how to read users' files."""

import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, cast

import click

from ..corpus.records import FORMATS, Records
from ..files import PathLike
from .options import Command

_FLAGS = [
    click.option("--column", help="The column of texts in CSV, TSV, JSON Lines or Parquet."),
    click.option(
        "--from",
        "input_format",
        type=click.Choice(FORMATS),
        help="The files' format.  [default: by each one's name]",
    ),
    click.option("--no-header", is_flag=True, help="A table has no header; columns are 1, 2, ..."),
    click.option("--separator", metavar="C", help="Of CSV.  [default: the header's]"),
    click.option(
        "--quoted/--no-quoted",
        default=None,
        help="Whether quotation marks enclose fields, where a file could be read both ways.",
    ),
]


def reading_flags(command: Command) -> Command:
    """The command gets them as one argument, `reading`: a `Records` that has no files yet."""

    @wraps(command)
    def with_reading(
        column: str | None,
        input_format: str | None,
        no_header: bool,
        separator: str | None,
        quoted: bool | None,
        **others: Any,
    ) -> Any:
        separator = "\t" if separator == "\\t" else separator
        reading = Records(
            (),
            column,
            format=input_format,
            header=not no_header,
            separator=separator,
            quoted=quoted,
        )
        return command(reading=reading, **others)

    decorated: Any = with_reading
    for flag in reversed(_FLAGS):
        decorated = flag(decorated)
    return cast(Command, decorated)


def records_in(names: Sequence[PathLike], reading: Records, encoding: str) -> Records:
    """`-` is standard input."""
    reading = Records.of(reading, encoding)
    files = [io.TextIOWrapper(sys.stdin.buffer, encoding) if n == "-" else n for n in names]
    return replace(reading, source=files)
