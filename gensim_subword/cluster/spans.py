"""Runs of whole lines in text files, which workers can read apart from one another."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..files import open_text, without_compression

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
    def is_whole(self) -> bool:
        return self.stop - self.start == self.size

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

    def read_text(self, encoding: str) -> Iterator[str]:
        """The text, in parts that are not empty, with its line endings as they are."""
        with open_text(self.path, encoding, newline="") as file:
            if self.is_whole:
                yield from iter(lambda: file.read(_BYTES_A_READ), "")
            else:
                # Only at the start of a file is U+FEFF a byte order mark.
                inside = codecs.lookup(encoding).name.removesuffix("-sig")
                yield from codecs.iterdecode(self.read_bytes(), inside if self.start else encoding)


class SpanStream(io.TextIOBase):
    """A span as the corpus reader takes it, with universal newlines."""

    def __init__(self, span: Span, encoding: str) -> None:
        self.name, self._parts = str(span.path), span.read_text(encoding)

    def read(self, size: int | None = -1) -> str:
        # CRLF becomes a line and a blank line, and blank lines are no sentences.
        return next(self._parts, "").replace("\r", "\n")


def is_compressed(path: Path) -> bool:
    return without_compression(path) != path


def cut(span: Span, near: int, encoding: str) -> tuple[Span, Span]:
    """Part a span at the first line that starts at byte `near` or later, if that can be found."""
    at = span.stop
    if not (span.is_table or is_compressed(span.path)) and b"\n".decode(encoding, "ignore") == "\n":
        at = min(max(near - 1, span.start), span.stop)
        for data in Span(span.path, at, span.stop, span.size).read_bytes():
            found = data.find(b"\n") + 1
            at += found or len(data)
            if found:
                break
    return replace(span, stop=at), replace(span, start=at)


def divide(files: list[Span], count: int, encoding: str) -> list[list[Span]]:
    """At most `count` runs of about the same bytes, which in order are the files."""
    left = sum(file.size for file in files)
    runs: list[list[Span]] = []
    room = 0
    for rest in files:
        while rest.start < rest.stop:
            if room <= 0:
                room = -(-left // (count - len(runs)))
                runs.append([])
            span, rest = cut(rest, rest.start + room, encoding)
            runs[-1].append(span)
            room, left = room - (span.stop - span.start), left - (span.stop - span.start)
    return runs
