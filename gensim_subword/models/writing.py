"""Writing a model in any of the formats, chosen by name or by the file's ending."""

from typing import Any

import numpy as np

from ..boundary.conversion import stock_vectors
from ..boundary.formats.archive import write_archive
from ..boundary.formats.native import WEIGHTS
from ..boundary.formats.pickles import save_pickle
from ..boundary.formats.word2vec import save_word2vec
from ..foundations.files import PathLike


def write_model(model: Any, path: PathLike, format_name: str) -> None:
    if format_name == "fasttext":
        model.save_facebook(path)
    elif format_name in ("word2vec-text", "word2vec-binary"):
        save_word2vec(model.wv, path, binary=format_name == "word2vec-binary")
    elif format_name == "gensim":
        save_pickle(model.to_gensim(), path)
    elif format_name == "gensim-vectors" and model._KIND == "FastText":
        model.wv.save(path)
    elif format_name == "gensim-vectors":
        save_pickle(stock_vectors(model.wv), path)
    else:
        model.save(path)


def write_halved(model: Any, path: PathLike) -> None:
    """Our format with float16 weights. Known words are composed again when it is opened."""
    archive = model._pack()
    archive.arrays.pop("vectors", None)
    for name in archive.arrays.keys() & WEIGHTS:
        rows = archive.arrays[name]
        if max(-rows.min(initial=0), rows.max(initial=0)) > np.finfo(np.float16).max:
            raise ValueError("the model has weights beyond 65,504, which float16 cannot hold")
        archive.arrays[name] = rows.astype(np.float16)
    write_archive(archive, path)
