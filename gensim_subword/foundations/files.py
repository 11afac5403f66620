"""Opening users' files, and replacing them without risk."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import smart_open

PathLike = str | os.PathLike[str]


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8-sig") -> Iterator[IO[str]]:
    """Open a text file, compressed or not; a decoding error names the file and the remedy."""
    with smart_open.open(os.fspath(path), "r", encoding=encoding) as file:
        try:
            yield file
        except UnicodeError as error:
            raise ValueError(
                f"{path} is not {encoding.removesuffix('-sig')} text ({error}). Name its encoding "
                "with encoding= or --encoding, such as cp1252 or utf-16."
            ) from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to; on success it replaces `path` in one step.

    The temporary name ends like `path`, so that writers choose the same compression.
    """
    target = Path(path).resolve()
    check_writable(target)
    temporary = target.with_name(f".{secrets.token_hex(6)}.{target.name[-100:]}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Raise now if `path` could not be written later, after long work."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is not a regular file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: the folder {target.parent} is read-only")
