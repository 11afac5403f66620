"""Reading a file whose lines are numbered texts, so that none may be lost or gained."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import IO

from ..files import PathLike


def first_line(file: IO[str], name: PathLike) -> str:
    line = file.readline()
    if "\0" in line:
        raise ValueError(
            f"{name} holds NUL characters, so it is not text, or not in this encoding. "
            "Name its encoding with encoding= or --encoding, such as utf-16-le."
        )
    return line


def read_lines(file: IO[str], name: PathLike) -> Iterator[str]:
    """A carriage return ends a line only in a file with no line feed: scraped text has strays."""
    if isinstance(file, io.TextIOWrapper):
        file.reconfigure(newline="\n")
    if (first := first_line(file, name)).endswith("\n"):
        return chain([first], file)
    return io.StringIO(first, newline=None)
