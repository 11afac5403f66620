"""Opening users' files, and replacing them without risk."""

import gzip
import io
import lzma
import os
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import smart_open
from smart_open.compression import get_supported_extensions

PathLike = str | os.PathLike[str]
BinaryFile = PathLike | IO[bytes]


@contextmanager
def open_text(
    path: PathLike, encoding: str = "utf-8-sig", newline: str | None = None
) -> Iterator[IO[str]]:
    """Open a text file, compressed or not; a decoding error names the line and the remedy."""
    with (
        smart_open.open(os.fspath(path), "r", encoding=encoding, newline=newline) as file,
        decoding(path, encoding),
    ):
        yield file


def place_of(name: PathLike, encoding: str, pattern: str) -> str:
    """For an error: the file, and the line of the first match if it can be read again."""
    line, path = 1, os.fspath(name)
    if Path(name).is_file():
        with (
            suppress(Exception),
            smart_open.open(path, "r", -1, encoding, "surrogateescape") as file,
        ):
            while text := file.read(1 << 20):
                if found := re.search(pattern, text):
                    return f"{name}, line {line + text.count(chr(10), 0, found.start())},"
                line += text.count("\n")
    return str(name)


@contextmanager
def decoding(name: PathLike, encoding: str) -> Iterator[None]:
    """Say which file failed to unpack or to decode, and what to do about it."""
    try:
        yield
    except UnicodeError as error:
        place, reason = place_of(name, encoding, "[\udc80-\udcff]"), getattr(error, "reason", error)
        raise ValueError(
            f"{place} is not {encoding.removesuffix('-sig')} text ({reason}). Name its encoding "
            "with encoding= or --encoding, such as cp1252 or utf-16."
        ) from None
    except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
        if isinstance(error, OSError) and not _is_unpacking(error):
            raise
        raise ValueError(f"{name} is cut short or damaged: {error}") from None


def _is_unpacking(error: OSError) -> bool:
    return isinstance(error, gzip.BadGzipFile) or str(error) == "Invalid data stream"  # bz2's


def local_path(path: PathLike) -> Path:
    return Path(os.fspath(path).removeprefix("file://")).expanduser()


def is_replaceable(path: PathLike) -> bool:
    """Not an address, a pipe, or an empty file, which needs no protecting and may be held open."""
    target = local_path(path)
    is_empty = target.exists() and not target.is_dir() and not target.stat().st_size
    return not _is_remote(path) and not is_empty


def _is_remote(path: PathLike) -> bool:
    return "://" in os.fspath(path).removeprefix("file://")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to; on success it replaces `path` in one step.

    The temporary name ends like `path`, so that writers choose the same compression.
    """
    if not is_replaceable(path):
        with tempfile.TemporaryDirectory() as folder:
            yield (temporary := Path(folder, Path(path).name[-100:]))
            with (
                temporary.open("rb") as whole,
                smart_open.open(os.fspath(path), "wb", compression="disable") as file,
            ):
                shutil.copyfileobj(whole, file)
        return
    target = local_path(path).resolve()
    check_writable(target)
    temporary = target.with_name(f".{secrets.token_hex(6)}.{target.name[-100:]}")
    try:
        yield temporary
        if target.exists():
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())  # or a power cut could lose both the old file and the new
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(temporary)):
            raise
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from None
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing(target: BinaryFile, append: bool = False) -> Iterator[IO[bytes]]:
    """The caller's own stream, or one that replaces a path, compressed as its name says."""
    if isinstance(target, str | os.PathLike):
        with replacing(target) as temporary:
            if append and _is_remote(target):
                raise ValueError(f"cannot append to {target}; write a local file and upload that")
            if append and local_path(target).exists():
                shutil.copyfile(local_path(target), temporary)
            with smart_open.open(str(temporary), "ab" if append else "wb") as stream:
                yield stream
    elif isinstance(target, io.TextIOBase) or not hasattr(target, "write"):
        raise TypeError(f"a model is written to a path or a binary stream; got {target!r:.60}")
    else:
        yield target


def is_plain_file(stream: IO[bytes]) -> bool:
    """A compressed stream also has a file number and claims to seek, so those prove nothing."""
    return type(getattr(stream, "raw", None)) is io.FileIO and stream.seekable()


def without_compression(path: Path) -> Path:
    """The name of what a compressed file holds."""
    return path.with_suffix("") if path.suffix.lower() in get_supported_extensions() else path


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise ValueError(f"encoding {encoding!r} is not one that Python knows") from None


def check_writable(path: PathLike) -> None:
    """Raise now if `path` could not be written later, after long work."""
    if _is_remote(path):
        return
    target = local_path(path).resolve()
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: the folder {target.parent} is read-only")
