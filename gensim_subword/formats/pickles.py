"""Reading gensim's own files. They are pickles, so only a caller's trust lets one run code."""

import pickle
from typing import Any

import numpy as np
import smart_open
from gensim.utils import SaveLoad

from ..keyed import conversion
from ..weights.state import ModelState
from .gensim_files import completed, read_safely
from .inert import stand_in
from .migrations import moved_name
from .source import Options, Source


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
