"""Opening a model file of any kind, and gensim's three functions for fastText's files."""

import importlib
import os
from typing import Any

from ..boundary import conversion
from ..boundary.formats import archive
from ..boundary.formats.facebook import is_facebook, read_facebook, write_facebook
from ..boundary.formats.pickles import is_pickle, load_pickle
from ..boundary.formats.source import Source, reading
from ..boundary.formats.word2vec import read_word2vec
from ..foundations.files import BinaryFile, check_encoding

_KINDS = "FastText", "Word2Vec", "Doc2Vec"
_START = 64  # bytes that tell the formats apart


def load(
    path: BinaryFile,
    mmap: str | None = None,
    *,
    allow_pickle: bool = False,
    encoding: str = "utf-8",
) -> Any:
    """Open a model: ours, fastText's .bin, or word2vec's text or binary, compressed or not.

    mmap: "r" maps our format or a .bin, so that processes share it and little is held in memory.
    allow_pickle: also open gensim's own files. A pickle can run any code, so trust its maker.
    encoding: of the words in fastText's and word2vec's files.
    """
    return open_model(path, mmap, allow_pickle, encoding)


def open_model(
    path: BinaryFile, mmap: str | None, allow_pickle: bool, encoding: str, wanted: Any = None
) -> Any:
    """`wanted` is the class to make; left out, the file decides."""
    mapped = _is_mapped(mmap)
    check_encoding(encoding)
    with reading(path) as source:
        start = source.peek(_START)
        if start.startswith(archive.MAGIC):
            try:
                stored = archive.read_archive(source, mapped)
                return (wanted or _class_of(stored.fields["kind"]))._unpack(stored)
            except (LookupError, TypeError, AttributeError) as error:
                raise source.damaged(f"a part is missing or malformed ({error!r})") from error
            except ValueError as error:
                if str(error).startswith(source.name):
                    raise
                raise ValueError(f"cannot open {source.name}: {error}") from error
        if is_pickle(start):
            stock = _unpickled(source, path, allow_pickle)
            return (wanted or _class_of(conversion.kind_of(stock))).from_gensim(stock)
        if is_facebook(start):
            state = read_facebook(source, encoding, mapped)
        else:
            state = read_word2vec(source, encoding)
    chosen = wanted or _class_of(state.kind)
    return chosen._from_state(chosen._as_own_kind(state, source.name))


def load_facebook_model(
    path: BinaryFile, encoding: str = "utf-8", *, mmap: str | None = None
) -> Any:
    """Open fastText's .bin as a `FastText` that can go on training."""
    return _open_facebook(path, encoding, mmap, with_outputs=True)


def load_facebook_vectors(
    path: BinaryFile, encoding: str = "utf-8", *, mmap: str | None = None
) -> Any:
    """Open the vectors of fastText's .bin, without the weights that only training needs."""
    return _open_facebook(path, encoding, mmap, with_outputs=False).wv


def save_facebook_model(
    model: Any,
    path: BinaryFile,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write a model, ours or gensim's, as fastText's .bin."""
    state = model._state() if hasattr(model, "_state") else conversion.from_gensim(model)
    write_facebook(state, path, encoding, lr_update_rate, word_ngrams)


def _open_facebook(path: BinaryFile, encoding: str, mmap: str | None, with_outputs: bool) -> Any:
    mapped = _is_mapped(mmap)
    check_encoding(encoding)
    with reading(path) as source:
        start = source.peek(_START)
        if not is_facebook(start):
            raise ValueError(f"{source.name} is not fastText's .bin: {_what_it_is(start)}")
        state = read_facebook(source, encoding, mapped, with_outputs)
    return _class_of("FastText")._from_state(state)


def _what_it_is(start: bytes) -> str:
    if is_pickle(start):
        return "it is a pickle, as gensim's files are; open it with load(path, allow_pickle=True)"
    if start.startswith(archive.MAGIC):
        return "it is a zip file, as our own models are; open it with load(path)"
    if start[:1].isdigit():
        return "it starts as word2vec's formats do; open it with load(path)"
    return "it starts with no header of fastText's" if start else "it is empty"


def _unpickled(source: Source, path: BinaryFile, allowed: bool) -> Any:
    if not allowed:
        raise ValueError(
            f"{source.name} is a pickle, as gensim's files are, and opening one can run any code. "
            "If you trust its maker, pass allow_pickle=True or --allow-pickle."
        )
    if not isinstance(path, str | os.PathLike):
        raise TypeError("gensim's files may come in several parts, so give a path, not a stream")
    return load_pickle(source.name)


def _is_mapped(mmap: str | None) -> bool:
    if mmap not in (None, "r"):
        raise ValueError(f'mmap must be "r" or None; got {mmap!r}')
    return mmap == "r"


def _class_of(kind: str) -> Any:
    """Imported on demand, because the classes' own `load` methods lead here."""
    if kind not in _KINDS:
        raise ValueError(f"it holds a {kind!r}, which this version of gensim-subword does not know")
    return getattr(importlib.import_module(f"{__package__}.{kind.lower()}"), kind)
