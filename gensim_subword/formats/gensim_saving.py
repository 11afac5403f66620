"""Writing gensim's own files: a pickle, with its large arrays beside it as *parts*."""

import dataclasses
import math
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
from gensim.utils import PICKLE_PROTOCOL, SaveLoad

from ..files import BinaryFile, PathLike, is_replaceable, local_path, replacing
from ..keyed import conversion
from ..weights.exporting import LazyRows, Rows, in_memory
from ..weights.state import ModelState
from .archive import Stacked, write_array
from .attributes import split_sealed

SEPARATE_FROM = 10 * 2**20  # numbers in an array that gensim saves beside its pickle


def write_model(state: ModelState, target: BinaryFile, **options: Any) -> None:
    stock = conversion.to_gensim(_unsealed(state), lazy=_has_room_beside(target))
    save_pickle(stock, target, **options)


def write_vectors(state: ModelState, target: BinaryFile, *args: Any, **options: Any) -> None:
    stock = conversion.stock_vectors(_unsealed(state), lazy=_has_room_beside(target))
    save_pickle(stock, target, *args, **options)


def _unsealed(state: ModelState) -> ModelState:
    return dataclasses.replace(state, attributes=split_sealed(state.attributes)[0])


def _has_room_beside(target: BinaryFile) -> TypeGuard[PathLike]:
    return isinstance(target, str | os.PathLike) and is_replaceable(target)


class _Placeholder(np.ndarray):
    """gensim saves only whole arrays. It takes this for one, and leaves an empty part to fill."""

    rows: Rows

    @property
    def size(self) -> int:  # by which gensim chooses between a part and the pickle
        return math.prod(self.rows.shape)

    def __reduce_ex__(self, protocol: Any) -> Any:
        whole = in_memory(self.rows) if isinstance(self.rows, LazyRows) else self.rows
        return whole.__reduce_ex__(protocol)

    def fill(self, part: Path) -> None:
        part.unlink()  # ext4 would hurry a file that is overwritten to the disk
        if part.suffix == ".npy":
            with part.open("wb") as file:
                write_array(Stacked([self.rows]), file)
            self.rows = np.asarray(np.load(part, "c"))
        else:
            with (
                zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as container,
                container.open("val.npy", "w", force_zip64=True) as member,
            ):
                write_array(Stacked([self.rows]), member)


def _set_placeholders(stock: SaveLoad) -> dict[str, _Placeholder]:
    """In the place of its lazy rows. They are listed by what their parts add to the file's name."""
    owners = {"": stock, ".wv": getattr(stock, "wv", None)}
    placeholders = {}
    for prefix, owner in owners.items():
        for name, rows in getattr(owner, "__dict__", {}).items():
            if isinstance(rows, LazyRows):
                placeholder = placeholders[f"{prefix}.{name}"] = _Placeholder(0, np.float32)
                placeholder.rows, vars(owner)[name] = rows, placeholder
    return placeholders


def save_pickle(
    stock: SaveLoad,
    target: BinaryFile,
    separately: list[str] | None = None,
    sep_limit: int = SEPARATE_FROM,
    ignore: Iterable[str] = frozenset(),
    pickle_protocol: int = PICKLE_PROTOCOL,
) -> None:
    """gensim's `save`, but at every moment the name opens as the old file or as the new."""
    if not isinstance(target, str | os.PathLike):
        stock.save(target, separately, sep_limit, ignore, pickle_protocol)
        return
    if not is_replaceable(target):
        _save_whole(stock, target, ignore, pickle_protocol)
        return
    path, placeholders = local_path(target), _set_placeholders(stock)
    with (
        replacing(target) as temporary,
        tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder,
    ):
        written = Path(folder, path.name)
        stock.save(str(written), separately, sep_limit, ignore, pickle_protocol)
        shutil.move(written, temporary)
        parts = {part: path.with_name(part.name) for part in Path(folder).iterdir()}
        for part in parts:
            if (name := part.stem.removeprefix(path.name)) in placeholders:
                placeholders[name].fill(part)
        if path.exists() and any(map(Path.exists, parts.values())):
            # The old pickle must never meet new parts, so one that needs none stands in.
            _save_whole(stock, target, ignore, 5)  # this protocol copies no array
        for placeholder in placeholders.values():
            del placeholder.rows  # Windows cannot move a file that is mapped
        for part, place in parts.items():
            with replacing(place) as waiting:
                shutil.move(part, waiting)


def _save_whole(stock: SaveLoad, target: PathLike, ignore: Iterable[str], protocol: int) -> None:
    with replacing(target) as temporary:
        stock.save(str(temporary), None, sys.maxsize, ignore, protocol)
