"""Our container: a zip of one JSON file and .npy arrays, stored so that they can be mapped."""

import io
import json
import math
import mmap
import shutil
import struct
import tempfile
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from ..files import BinaryFile, is_plain_file, writing
from ..machine import require_memory
from ..weights.exporting import Rows, batches_of
from .source import BYTES_A_READ, Source

MAGIC = b"PK\x03\x04"
NEWEST = 2

_FORMAT, _MANIFEST = "gensim-subword", "model.json"
_ALIGNMENT = 64  # a .npy header is a multiple of this too, so arrays start on a cache line
_MEMBER_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_ZIP64_FIELD = 20  # bytes that zipfile adds to the extra field
_MEMBER_BYTES = 448  # the most that a member's two zip headers and its .npy header take
_PADDING_FIELD = 0xD935  # the extra field that Android's zipalign made customary


class Stacked(NamedTuple):
    """Matrices that are stored as one, without being joined in memory."""

    parts: list[Rows]
    dtype: type = np.float32


class Deflated(NamedTuple):
    """An array that is compressed, and so is never mapped. Format 1 has none."""

    array: np.ndarray


@dataclass
class Archive:
    """What a file holds: `fields` that JSON can express, and arrays of numbers, each by name."""

    fields: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Any] = field(default_factory=dict)
    version: int = 1  # the oldest that can hold it


def is_archive(start: bytes) -> bool:
    return start.startswith(MAGIC)


def write_archive(archive: Archive, target: BinaryFile) -> None:
    with writing(target) as stream:
        if is_plain_file(stream) and stream is not target:
            _write_zip(archive, stream)
        else:  # writing a zip goes back to fill in sizes, which a compressor or a pipe cannot
            with tempfile.TemporaryFile() as copy:
                _write_zip(archive, copy)
                copy.seek(0)
                shutil.copyfileobj(copy, stream)


def size_at_most(archive: Archive) -> int:
    """Of the file, without working out any row."""
    size = len(_manifest(archive)) + _MEMBER_BYTES
    for array in archive.arrays.values():
        if isinstance(array, Deflated):  # zipfile's own settings
            stream = io.BytesIO()
            write_array(_stacked(array), stream)
            size += len(zlib.compress(stream.getvalue()))
        else:
            parts, dtype = _stacked(array)
            size += sum(math.prod(part.shape) for part in parts) * np.dtype(dtype).itemsize
    return size + _MEMBER_BYTES * len(archive.arrays)


def as_json(value: Any) -> str:
    return json.dumps(value, default=_plain)


def _manifest(archive: Archive) -> str:
    manifest = {"format": _FORMAT, "version": archive.version, "arrays": list(archive.arrays)}
    return as_json({**manifest, "fields": archive.fields})


def _write_zip(archive: Archive, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w") as container:
        container.writestr(zipfile.ZipInfo(_MANIFEST), _manifest(archive))
        for name, array in archive.arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            if isinstance(array, Deflated):
                member.compress_type = zipfile.ZIP_DEFLATED
            header = _MEMBER_HEADER.size + len(member.filename.encode()) + 4 + _ZIP64_FIELD
            padding = -(stream.tell() + header) % _ALIGNMENT
            member.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
            with container.open(member, "w", force_zip64=True) as file:
                write_array(_stacked(array), file)


def _stacked(array: Any) -> Stacked:
    array = array.array if isinstance(array, Deflated) else array
    return array if isinstance(array, Stacked) else Stacked([array], array.dtype)


def write_array(array: Stacked, file: IO[bytes]) -> None:
    shape = sum(map(len, array.parts)), *array.parts[0].shape[1:]
    if any(part.shape[1:] != shape[1:] for part in array.parts):
        raise ValueError("the model's tables are not all equally wide")
    header = {"descr": np.dtype(array.dtype).str, "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(file, header)
    for part in array.parts:
        file.writelines(rows.ravel().view(np.uint8).data for rows in batches_of(part, array.dtype))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"cannot save {value!r:.60}: a model file holds only text and numbers")


def read_archive(source: Source, mapped: bool) -> Archive:
    """Every member is checked against its CRC-32, mapped or not."""
    with source.as_plain_file() as plain:
        return _read_zip(plain, plain.stream, mapped)


def _read_zip(source: Source, stream: IO[bytes], mapped: bool) -> Archive:
    try:
        container = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError):
        raise ValueError(f"{source.name} is cut short or damaged: it has no zip index") from None
    members = {member.filename: member for member in container.infolist()}
    foreign = ValueError(f"{source.name} is a zip file, but no model of ours; unpack it first")
    if _MANIFEST not in members:
        raise foreign
    manifest = json.loads(bytes(_member_bytes(source, stream, members[_MANIFEST], False)))
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise foreign
    if manifest.get("version") not in range(1, NEWEST + 1):
        raise ValueError(
            f"{source.name} is in format {manifest.get('version')}, from a newer gensim-subword; "
            f"this one reads up to format {NEWEST}. Run: pip install --upgrade gensim-subword"
        )
    archive = Archive(manifest["fields"], version=manifest["version"])
    for name in manifest["arrays"]:
        if f"{name}.npy" not in members:
            raise source.damaged(f"{name}.npy is missing")
        member = members[f"{name}.npy"]
        if archive.version > 1 and member.compress_type == zipfile.ZIP_DEFLATED:
            archive.arrays[name] = _array(_inflated(source, container, member))
        else:
            archive.arrays[name] = _array(_member_bytes(source, stream, member, mapped))
    return archive


def _inflated(source: Source, container: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    require_memory(2 * member.file_size, f"{member.filename} of {source.name}", "Is it damaged?")
    try:
        return np.frombuffer(bytearray(container.read(member)), np.uint8)
    except (zlib.error, RuntimeError, OSError) as error:  # zipfile's, for flags that it lacks
        raise source.damaged(f"{member.filename} cannot be unpacked ({error})") from None


def _member_bytes(
    source: Source, stream: IO[bytes], member: zipfile.ZipInfo, mapped: bool
) -> np.ndarray:
    name, size, end = member.filename, member.file_size, stream.seek(0, io.SEEK_END)
    if member.compress_type != zipfile.ZIP_STORED:
        raise source.damaged(f"{name} is compressed; if it was zipped again, use zip -0")
    if not 0 <= member.header_offset <= end - _MEMBER_HEADER.size - size:
        raise source.damaged(f"{name} lies outside the file")
    stream.seek(member.header_offset)
    start = stream.seek(sum(_MEMBER_HEADER.unpack(stream.read(_MEMBER_HEADER.size))), io.SEEK_CUR)
    if not mapped:
        require_memory(size, f"{name} of {source.name}", 'Open it with mmap="r".')
    data, checksum = np.empty(0 if mapped else size, np.uint8), 0
    for at in range(0, size, BYTES_A_READ):
        chunk = stream.read(min(BYTES_A_READ, size - at))
        checksum = zlib.crc32(chunk, checksum)
        if not mapped:
            data[at : at + len(chunk)] = np.frombuffer(chunk, np.uint8)
    if checksum != member.CRC or start + size > end:
        raise source.damaged(f"{name} does not match its checksum")
    if mapped:
        mapping = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapping, np.uint8, size, start)
    return data


def _array(data: np.ndarray) -> np.ndarray:
    """A .npy file's array, where it lies. NumPy refuses to view bytes as Python objects."""
    header = io.BytesIO(data[:4096].tobytes())
    npy.read_magic(header)
    shape, by_columns, dtype = npy.read_array_header_1_0(header)
    flat = data[header.tell() :].view(dtype) if math.prod(shape) else np.zeros(0, dtype)
    return flat.reshape(shape, order="F" if by_columns else "C")
