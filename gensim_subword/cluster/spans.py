"""Runs of whole lines in text files, which workers can read apart from one another."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..corpus.folders import File
from ..files import without_compression

_BYTES_A_READ = 1 << 18


@dataclass(frozen=True)
class Span:
    """Bytes [start, stop) of a file of `size` bytes."""

    path: Path
    start: int
    stop: int
    size: int
    is_table: bool = False  # a record may have several lines, so it is never cut

    @classmethod
    def whole(cls, path: Path, is_table: bool = False) -> "Span":
        if not path.is_file():
            raise ValueError(f"{path} is not a regular file, so workers cannot read it")
        size = path.stat().st_size
        return cls(path.absolute(), 0, size, size, is_table)

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def is_whole(self) -> bool:
        return self.length == self.size

    def check_reachable(self) -> None:
        if not self.path.is_file():
            raise FileNotFoundError(
                f"a worker cannot find {self.path}; every worker needs it at that same path"
            )
        if self.path.stat().st_size != self.size:
            raise ValueError(f"{self.path} changed during the job, or a worker has another copy")

    def read_bytes(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            file.seek(self.start)
            while data := file.read(min(_BYTES_A_READ, self.stop - file.tell())):
                yield data

    @contextmanager
    def open(self, encoding: str, newline: str | None = None) -> Iterator[File]:
        """The span as a file for `Records`.

        One from inside a file gains a blank first line, the line feed before it. So the rules for a
        file's start are never applied there, and its lines are read as on one machine.
        """
        if self.is_whole:
            yield self.path
            return
        with self.path.open("rb") as file:
            file.seek(max(self.start - 1, 0))
            yield io.TextIOWrapper(_EndingAt(self.stop, file), encoding, newline=newline)


class _EndingAt(io.RawIOBase):
    """An open file that seems to end at byte `stop`."""

    def __init__(self, stop: int, file: io.BufferedReader) -> None:
        self._stop, self._file, self.name = stop, file, file.name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(memoryview(buffer)[: self._stop - self._file.tell()])


def is_compressed(path: Path) -> bool:
    return without_compression(path) != path


def cut(span: Span, near: int, encoding: str) -> tuple[Span, Span]:
    """Part a span at the first line that starts at byte `near` or later, if that can be found."""
    at = span.stop
    one_byte_line_feed = b"\n".decode(encoding, "ignore") == "\n"  # not so in UTF-16
    if one_byte_line_feed and not span.is_table and not is_compressed(span.path):
        at = min(max(near - 1, span.start), span.stop)
        for data in replace(span, start=at).read_bytes():
            line, line_feed, _ = data.partition(b"\n")
            at += len(line + line_feed)
            if line_feed:
                break
    return replace(span, stop=at), replace(span, start=at)


def divide(files: list[Span], count: int, encoding: str) -> list[list[Span]]:
    """At most `count` runs of about the same bytes, which in order are the files."""
    left = sum(file.size for file in files)
    runs: list[list[Span]] = []
    room = 0
    for rest in files:
        while rest.length:
            if room <= 0:
                room = -(-left // (count - len(runs)))
                runs.append([])
            span, rest = cut(rest, rest.start + room, encoding)
            runs[-1].append(span)
            room, left = room - span.length, left - span.length
    return runs
