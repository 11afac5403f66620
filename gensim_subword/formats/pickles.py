"""gensim's own files. They are pickles, so only a caller's trust lets one run code."""

import dataclasses
import math
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import smart_open
from gensim.utils import PICKLE_PROTOCOL, SaveLoad

from ..arrays import Floats
from ..files import BinaryFile, PathLike, check_writable, is_replaceable, local_path, replacing
from ..keyed import conversion
from ..weights.exporting import Rows, batches_of, in_memory
from ..weights.state import ModelState
from .attributes import split_sealed
from .gensim_files import completed, read_safely
from .inert import stand_in
from .migrations import moved_name
from .source import Options, Source

SEPARATE_FROM = 10 * 2**20  # numbers in an array that gensim saves beside its pickle


def is_pickle(start: bytes) -> bool:
    return len(start) > 1 and start[0] == 0x80 and 2 <= start[1] <= 5


def read_pickle(source: Source, options: Options) -> Any:
    """The state of a gensim model or its vectors; or whatever holds objects of ours, as it is."""
    if not options.allow_pickle:
        return _state(read_safely(source, options), source)
    if not source.is_path:
        raise TypeError("with allow_pickle=True, give a path, not a stream")
    try:
        found, ours = _unpickle(source.name)
        if ours and isinstance(found, SaveLoad):  # gensim's `load` cannot be given an unpickler
            found._load_specials(source.name, None, *SaveLoad._adapt_by_suffix(source.name))
    except (OSError, MemoryError):
        raise
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{source.name} is damaged, or cannot be opened: {error!r}") from error
    if ours:
        return found
    if conversion.is_gensims(found):
        found = completed(found, source, options)
    return _state(found, source)


def _state(stock: Any, source: Source) -> ModelState:
    with source.malformed_parts():
        return conversion.from_gensim(stock, shared=True)


class _NeedsJoblib(Exception):
    """joblib writes arrays between a pickle's instructions."""


def _unpickle(path: str, base: Any = pickle.Unpickler, *arguments: Any) -> tuple[Any, bool]:
    """Also says whether the pickle named anything of ours."""

    class Unpickler(base):
        ours, missing = False, None

        def find_class(self, module: str, name: str) -> Any:
            if module == "joblib.numpy_pickle" and not arguments:
                raise _NeedsJoblib
            self.ours |= module.partition(".")[0] == "gensim_subword"
            if isinstance(moved := moved_name(module, name), str):
                return super().find_class("gensim_subword", moved)
            if np.lib.NumpyVersion(np.__version__).major < 2:
                module = module.replace("numpy._core", "numpy.core")
            try:
                return moved or super().find_class(module, name)
            except (ImportError, AttributeError) as error:  # as with a callback of an old script
                self.missing = error
                return stand_in(module, name)

    with smart_open.open(path, "rb") as file:
        try:
            unpickler = (
                Unpickler(path, file, *arguments)
                if arguments
                else Unpickler(file, encoding="latin1")
            )
            found = unpickler.load()
            if unpickler.missing and (unpickler.ours or not conversion.is_gensims(found)):
                raise unpickler.missing  # only of gensim's models do we know what can be spared
            return found, unpickler.ours
        except _NeedsJoblib:
            from joblib.numpy_pickle import NumpyUnpickler

            return _unpickle(path, NumpyUnpickler, None)


def write_model(state: ModelState, target: BinaryFile, **options: Any) -> None:
    save_pickle(conversion.to_gensim(_unsealed(state), _store_for(target)), target, **options)


def write_vectors(state: ModelState, target: BinaryFile, *args: Any, **options: Any) -> None:
    stock = conversion.stock_vectors(_unsealed(state), _store_for(target))
    save_pickle(stock, target, *args, **options)


def _unsealed(state: ModelState) -> ModelState:
    return dataclasses.replace(state, attributes=split_sealed(state.attributes)[0])


def _has_room_beside(target: BinaryFile) -> TypeGuard[PathLike]:
    return isinstance(target, str | os.PathLike) and is_replaceable(target)


def _store_for(target: BinaryFile) -> conversion.Store | None:
    """gensim saves only whole arrays, so a large one waits on the target's disk, mapped."""
    if not _has_room_beside(target):
        return None
    check_writable(target)

    def store(rows: Rows) -> Floats:
        if isinstance(rows, np.ndarray):
            return np.asarray(rows)
        if math.prod(rows.shape) < SEPARATE_FROM:
            return in_memory(rows)
        with tempfile.TemporaryFile(dir=local_path(target).parent) as file:
            file.writelines(batch.data for batch in batches_of(rows))
            file.flush()
            return np.asarray(np.memmap(file, "<f4", "r+", shape=rows.shape))

    return store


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
    elif not is_replaceable(target):
        _save_whole(stock, target, ignore, pickle_protocol)
    else:
        path = local_path(target)
        with (
            replacing(target) as temporary,
            tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder,
        ):
            written = Path(folder, path.name)
            stock.save(str(written), separately, sep_limit, ignore, pickle_protocol)
            shutil.move(written, temporary)
            parts = {part: path.with_name(part.name) for part in Path(folder).iterdir()}
            if path.exists() and any(map(Path.exists, parts.values())):
                # The old pickle must never meet new parts, so one that needs none stands in.
                _save_whole(stock, target, ignore, 5)  # this protocol copies no array
            for part, place in parts.items():
                with replacing(place) as waiting:
                    shutil.move(part, waiting)


def _save_whole(stock: SaveLoad, target: PathLike, ignore: Iterable[str], protocol: int) -> None:
    with replacing(target) as temporary:
        stock.save(str(temporary), None, sys.maxsize, ignore, protocol)
