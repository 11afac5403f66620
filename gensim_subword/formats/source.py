"""Reading a model file from front to back, whether it is plain, compressed or a stream."""

import codecs
import io
import lzma
import mmap
import os
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
import smart_open

from ..arrays import Floats
from ..files import BinaryFile, check_encoding, is_plain_file
from ..machine import require_memory
from ..settings import whole_number

BYTES_A_READ = 1 << 20


@dataclass(frozen=True)
class Options:
    """How a caller wants a model file read. Each format heeds those that apply to it."""

    mmap: str | None = None
    allow_pickle: bool = False
    encoding: str = "utf-8"
    errors: str | None = None  # gensim's `unicode_errors`; None loses no byte
    with_outputs: bool = True
    limit: int | None = None  # of the words; as in gensim, 0 is none
    # The module, name and kind of the caller's own class, which a file of gensim's may name.
    subclass: tuple[str, str, str] | None = None

    def __post_init__(self) -> None:
        if self.mmap not in (None, "r", "r+", "c"):
            raise ValueError(f'mmap must be "r", "r+", "c" or None; got {self.mmap!r}')
        check_encoding(self.encoding)
        object.__setattr__(self, "limit", whole_number("limit", self.limit or 0, 0) or None)
        try:
            codecs.lookup_error("strict" if self.errors is None else self.errors)
        except LookupError:
            raise ValueError(
                f'unicode_errors must be "strict", "ignore" or "replace"; got {self.errors!r}'
            ) from None

    @property
    def mapped(self) -> bool:
        """Writable arrays are mapped only from gensim's parts. Any other file's are read."""
        return self.mmap == "r"


class Source:
    """A binary stream that never gives less than was asked for, and knows its size if it can."""

    def __init__(self, stream: IO[bytes], name: str, is_path: bool = False) -> None:
        self.stream, self.name, self.is_path = stream, name, is_path
        self.size: int | None = None
        self.position = 0
        self._ahead, self._used = b"", 0
        if is_plain_file(stream):
            facts = os.fstat(stream.fileno())
            if stat.S_ISREG(facts.st_mode) and stream.tell() == 0:
                self.size = facts.st_size

    def damaged(self, how: str) -> ValueError:
        return ValueError(f"{self.name} is damaged: {how}")

    @contextmanager
    def malformed_parts(self) -> Iterator[None]:
        """Name the file in any error that its contents cause."""
        try:
            yield
        except (LookupError, TypeError, AttributeError, EOFError, zipfile.BadZipFile) as error:
            raise self.damaged(f"a part is missing or malformed ({error!r})") from error
        except ValueError as error:
            if str(error).startswith(self.name):
                raise
            raise ValueError(f"cannot open {self.name}: {error}") from error

    def cut_short(self, part: str) -> ValueError:
        return ValueError(f"{self.name} is cut short: it ends before the end of {part}")

    def require(self, size: int, part: str) -> None:
        """Refuse a promise of `size` more bytes that the file cannot keep."""
        if self.size is not None and size > self.size - self.position:
            raise ValueError(
                f"{self.name} is cut short, or its header is damaged: it promises {size:,} bytes "
                f"for {part}, and has {self.size - self.position:,} left"
            )

    def peek(self, size: int) -> bytes:
        while len(self._ahead) - self._used < size and self._read_ahead():
            pass
        return self._ahead[self._used : self._used + size]

    def read(self, size: int, part: str) -> bytes:
        data = self.peek(size)
        if len(data) < size:
            raise self.cut_short(part)
        self._used += size
        self.position += size
        return data

    def read_until(self, end: bytes, limit: int, part: str) -> bytes:
        """The bytes before the next `end`, which is passed over."""
        while (at := self._ahead.find(end, self._used)) < 0:
            if len(self._ahead) - self._used > limit:
                raise self.damaged(f"an entry of {part} is over the limit of {limit:,} bytes")
            if not self._read_ahead():
                raise self.cut_short(part)
        return self.read(at + 1 - self._used, part)[:-1]

    def chunks(self, size: int, part: str) -> Iterator[bytes]:
        for at in range(0, size, BYTES_A_READ):
            yield self.read(min(BYTES_A_READ, size - at), part)

    def rest(self) -> Iterator[bytes]:
        while chunk := self.peek(BYTES_A_READ):
            yield self.read(len(chunk), "the file")

    def skip(self, size: int, part: str) -> None:
        self.require(size, part)
        if self.size is None:
            for _ in self.chunks(size, part):
                pass
        else:
            self.position = self.stream.seek(self.position + size)
            self._ahead, self._used = b"", 0

    def new_matrix(self, rows: int, columns: int, part: str, remedy: str) -> Floats:
        """Room that takes memory only as it is filled, so that a false promise costs none."""
        require_memory(4 * rows * columns, f"by its header, {part} of {self.name}", remedy)
        return np.zeros((rows, columns), np.float32)

    def matrix(self, rows: int, columns: int, part: str, mapped: bool) -> Floats:
        start, size = self.position, 4 * rows * columns
        self.require(size, part)
        if mapped and self.size is not None:
            self.skip(size, part)
            mapping = mmap.mmap(self.stream.fileno(), 0, access=mmap.ACCESS_READ)
            return np.frombuffer(mapping, "<f4", rows * columns, start).reshape(rows, columns)
        matrix = self.new_matrix(rows, columns, part, 'Open it with mmap="r".')
        room = matrix.reshape(-1).view(np.uint8)
        for chunk in self.chunks(size, part):
            room[: len(chunk)] = np.frombuffer(chunk, np.uint8)
            room = room[len(chunk) :]
        return matrix

    @contextmanager
    def as_plain_file(self) -> Iterator["Source"]:
        """This source if it is a plain file, else a temporary copy, which can be mapped."""
        if self.size is not None:
            yield self
            return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.rest())
            copy.seek(0)
            yield Source(copy, self.name)

    def require_end(self) -> None:
        """Reaching the end is also what makes a compressed file check its sum."""
        if self.peek(1):
            raise self.damaged("it holds more than its header promises")

    def _read_ahead(self) -> bool:
        try:
            more = self.stream.read(BYTES_A_READ)
        except EOFError:
            raise self.cut_short("its compressed data") from None
        except (zlib.error, lzma.LZMAError, OSError) as error:
            raise ValueError(f"{self.name} is damaged, or cannot be read: {error}") from None
        self._ahead, self._used = self._ahead[self._used :] + more, 0
        return bool(more)


@contextmanager
def reading(file: BinaryFile) -> Iterator[Source]:
    if isinstance(file, str | os.PathLike):
        name = os.fspath(file).removeprefix("file://")
        with smart_open.open(name, "rb") as stream:
            yield Source(stream, name, is_path=True)
    elif isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise TypeError(f"a model is read from a path or a binary stream; got {file!r:.60}")
    else:
        yield Source(file, str(getattr(file, "name", "the stream")))
