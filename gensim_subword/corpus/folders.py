"""Finding the files of a corpus. Whatever in a folder is not read is reported."""

import io
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from ..files import PathLike, without_compression
from .tables import is_parquet

logger = logging.getLogger(__name__)

File = PathLike | IO[str]
Files = File | Sequence[File]

# Some of these are text, and so would train without complaint.
_STRAYS = {
    "a model": ".bin .checkpoint .ftz .gensim .kv .model .npy .npz .pickle .pkl .vec .w2v",
    "a document with markup": ".doc .docx .htm .html .ipynb .odt .pdf .rtf .xls .xlsx .xml",
    "an archive": ".7z .tar .tgz .zip",
}


def entries_of(source: Files) -> Sequence[Any]:
    return source if isinstance(source, list | tuple) else [source]


def list_files(source: Files) -> list[File]:
    """Each folder gives way to its files, in order of name."""
    found: list[File] = []
    for entry in entries_of(source):
        if isinstance(entry, io.TextIOBase):
            found.append(entry)  # type: ignore[arg-type]
        elif not isinstance(entry, str | os.PathLike):
            raise TypeError(
                f"corpus_file takes paths or text streams, not {type(entry).__name__}; "
                "token lists go in the first argument"
            )
        elif Path(entry).is_dir():
            found += _files_in(Path(entry))
        elif Path(entry).exists():
            found.append(entry)
        else:
            raise FileNotFoundError(f"the corpus {entry} does not exist")
    return found


def in_order_of_parts(source: Path) -> list[Path]:
    """A file, or a folder's files with part.10 after part.9, as Dask writes them."""

    def numbered(path: Path) -> list[list[Any]]:
        names = (re.split(r"([0-9]+)", name) for name in path.parts)  # every other run is digits
        return [[int(run) if i % 2 else run for i, run in enumerate(runs)] for runs in names]

    if not source.exists():
        raise FileNotFoundError(f"{source} does not exist")
    return sorted(_files_in(source), key=numbered) if source.is_dir() else [source]


def _files_in(folder: Path) -> list[Path]:
    skipped: list[Path] = []
    files = list(_walk(folder, set(), skipped))
    if any(map(is_parquet, files)):  # its writers leave markers and unfinished parts under "_"
        marked = {f for f in files if any(p[0] == "_" for p in f.relative_to(folder).parts)}
        files = [file for file in files if file not in marked]
        skipped += sorted(file for file in marked if file.stat().st_size)
    if skipped:
        names = ", ".join(map(str, skipped[:5])) + ", ..." * (len(skipped) > 5)
        logger.warning("%d hidden or repeated entries are not read: %s", len(skipped), names)
    for file in files:
        for what, endings in _STRAYS.items():
            if without_compression(file).suffix.lower() in endings.split():
                raise ValueError(
                    f"{file} is {what} by its name, not text. Move it out of the folder or, if it "
                    "is text, name the files one by one."
                )
    if not files:
        raise ValueError(f"the folder {folder} holds no files to read")
    return files


def _walk(folder: Path, seen: set[Path], skipped: list[Path]) -> Iterator[Path]:
    """Links are followed. `seen` keeps a loop of them from being read for ever."""
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or (entry.is_dir() and entry.resolve() in seen):
            skipped.append(entry)
        elif entry.is_dir():
            yield from _walk(entry, seen, skipped)
        elif entry.is_file():
            yield entry
        else:
            raise ValueError(f"{entry} is a broken link or a device; move it out of the folder")
