"""Format 2: the members that hold quantised rows, and a compact index of their buckets."""

import json
from typing import Any

import numpy as np

from ..arrays import Bytes, Ints
from ..weights.codes import Codebook, Codes
from ..weights.compose import InputRows
from .archive import Archive, Deflated, Stacked, as_json

VERSION = 2
_PARTS = "scales", "lengths", "codes"


def is_quantised(inputs: InputRows) -> bool:
    return isinstance(inputs.own, Codes) or isinstance(inputs.table.data, Codes)


def pack_inputs(inputs: InputRows, archive: Archive) -> None:
    """The codes can be mapped. What is read only once, on opening, is deflated."""
    fields, arrays, (own, table) = archive.fields, archive.arrays, inputs
    archive.version, fields["largest"] = VERSION, {}
    arrays["words"] = Deflated(np.frombuffer(as_json(fields.pop("words")).encode(), np.uint8))
    arrays.update(counts=Deflated(arrays["counts"]), keep=Deflated(arrays["keep"]))
    for name, rows in ("own", own), ("ngram", table.rows):
        if not isinstance(rows, Codes):
            arrays[f"{name}_rows"] = Stacked([rows])
            continue
        # As many digits whatever the value, so that a file's size is known before its codes are.
        fields["largest"][name] = f"{rows.largest:.9e}"
        arrays.update({f"{name}_{part}": getattr(rows, part) for part in _PARTS})
        arrays.update({f"book_{part}": array for part, array in rows.book._asdict().items()})
    if table.index is not None:
        buckets, numbers = table.index.T
        fresh = np.diff(np.maximum.accumulate(numbers), prepend=-1) == 1
        fresh &= numbers == np.cumsum(fresh) - 1
        arrays["bucket_gaps"] = Deflated(_planes(np.diff(buckets, prepend=0)))
        arrays["bucket_is_fresh"] = Deflated(np.packbits(fresh))
        arrays["bucket_other_rows"] = Deflated(_planes(numbers[~fresh]))


def unpack_inputs(archive: Archive) -> tuple[list[Any], Any, Any, Ints | None]:
    """The words, their own rows, the n-grams' rows and their index."""
    arrays, index = archive.arrays, None

    def rows(name: str) -> Any:
        if f"{name}_rows" in arrays:
            return np.ascontiguousarray(arrays[f"{name}_rows"], np.float32)
        book = Codebook(*(arrays[f"book_{part}"] for part in Codebook._fields))
        largest = float(archive.fields["largest"][name])
        return Codes(book, largest, *(arrays[f"{name}_{part}"] for part in _PARTS))

    if "bucket_gaps" in arrays:
        buckets = np.cumsum(_numbers(arrays["bucket_gaps"]))
        fresh = np.unpackbits(arrays["bucket_is_fresh"], count=len(buckets)).astype(bool)
        index = np.stack([buckets, np.cumsum(fresh) - 1], axis=1).astype(np.int32)
        index[~fresh, 1] = _numbers(arrays["bucket_other_rows"])
    return json.loads(arrays["words"].tobytes()), rows("own"), rows("ngram"), index


def _planes(numbers: Ints) -> Bytes:
    """All the low bytes, and then the higher ones, which are mostly zero and so deflate well."""
    return numbers.astype("<i4").view(np.uint8).reshape(-1, 4).T


def _numbers(planes: Bytes) -> Ints:
    return np.ascontiguousarray(planes.T).view("<i4").ravel()
