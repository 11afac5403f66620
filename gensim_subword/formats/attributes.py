"""What users have set on a model, its vectors or their words, in our own format.

Plain data goes into JSON, and its arrays into one member. Anything else is pickled into that
member, and is opened only on request.
"""

import io
import pickle
import warnings
from collections import Counter, OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from ..weights.state import Attributes
from .archive import Archive

_SEQUENCES = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}
_ATOMS = {type(None), bool, int, float, str}


class Sealed(NamedTuple):
    """A pickle that has not been opened. It is saved again as it came."""

    pickled: bytes


def split_sealed(attributes: Attributes) -> tuple[Attributes, Attributes]:
    """Those that are open, and those that are not."""
    opened, sealed = (
        {
            place: {
                name: value for name, value in named.items() if isinstance(value, Sealed) == want
            }
            for place, named in attributes.items()
        }
        for want in (False, True)
    )
    return opened, sealed


def store_attributes(attributes: Attributes, archive: Archive) -> None:
    member, stored = io.BytesIO(), []
    for place, named in attributes.items():
        for name, value in named.items():
            try:
                stored.append([place, name, _encoded(value, member)])
            except (TypeError, RecursionError):
                try:
                    sealed = value if isinstance(value, Sealed) else Sealed(pickle.dumps(value))
                except Exception as error:  # pickling can raise anything, and the model comes first
                    warnings.warn(f"{place}.{name} is not saved: {error}", RuntimeWarning, 2)
                else:
                    stored.append([place, name, {"pickle": _encoded(sealed.pickled, member)}])
    archive.fields["user_attributes"] = stored
    if member.tell():
        archive.arrays["user_attributes"] = np.frombuffer(member.getbuffer(), np.uint8)


def restore_attributes(archive: Archive, allow_pickle: bool) -> Attributes:
    member = io.BytesIO(archive.arrays.get("user_attributes", np.zeros(0)).tobytes())
    attributes: Attributes = {}
    for place, name, stored in archive.fields.get("user_attributes", ()):
        value = _decoded(stored, member)
        if allow_pickle and isinstance(value, Sealed):
            try:
                value = pickle.loads(value.pickled)
            except Exception as error:  # as when its class is gone
                warnings.warn(f"{place}.{name} cannot be opened: {error!r}", RuntimeWarning, 2)
        attributes.setdefault(place, {})[name] = value
    return attributes


def _encoded(value: Any, member: io.BytesIO) -> Any:
    kind = type(value)
    if kind in _ATOMS:
        return value
    if kind is list:
        return [_encoded(each, member) for each in value]
    if kind in _SEQUENCES.values():
        return {kind.__name__: _encoded(list(value), member)}
    if kind in _MAPPINGS.values():
        return {kind.__name__: _encoded([list(value), list(value.values())], member)}
    if kind is np.ndarray and value.dtype == object:
        return {"objects": [value.shape, _encoded(list(value.flat), member)]}
    if kind in (bytes, complex, np.ndarray, np.memmap) or isinstance(value, np.generic):
        array = np.frombuffer(value, np.uint8) if kind is bytes else np.asarray(value)
        if not array.dtype.hasobject:
            tag = "scalar" if isinstance(value, np.generic) else kind.__name__
            at = member.tell()
            npy.write_array(member, array, allow_pickle=False)
            return {tag: at}
    raise TypeError(kind)


def _decoded(stored: Any, member: io.BytesIO) -> Any:
    if isinstance(stored, list):
        return [_decoded(each, member) for each in stored]
    if not isinstance(stored, dict):
        return stored
    ((tag, content),) = stored.items()
    content = _decoded(content, member)
    if tag in _SEQUENCES:
        return _SEQUENCES[tag](content)
    if tag in _MAPPINGS:
        return _MAPPINGS[tag](dict(zip(*content, strict=True)))
    if tag == "pickle":
        return Sealed(content)
    if tag == "objects":
        return np.fromiter(content[1], object).reshape(content[0])
    member.seek(content)
    array = npy.read_array(member, allow_pickle=False)
    if tag in ("bytes", "complex"):
        return array.tobytes() if tag == "bytes" else array.item()
    return array[()] if tag == "scalar" else array
