"""The table of formats: how each is recognised, named, read and written, and what it holds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..files import BinaryFile, without_compression
from ..shrinking.cutting import of_words
from ..weights.state import ModelState
from . import archive, facebook, floret, gensim_saving, native, pickles, word2vec
from .source import Options, Source, reading

_START = 64  # bytes that tell the formats apart
# Other programs would expect a format of their own under these, and ours would only mislead them.
_FOREIGN_ENDINGS = {
    *(".ftz", ".npy", ".tsv", ".csv", ".json", ".jsonl", ".parquet", ".arrow", ".feather", ".xlsx"),
    *(".h5", ".hdf5", ".pt", ".pth", ".safetensors", ".onnx", ".gguf", ".mat", ".magnitude"),
    *(".pkl", ".pickle", ".joblib", ".faiss", ".fifu"),
}


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]
    write: Callable[[ModelState, BinaryFile], None]
    # Formats that one reader serves name it once.
    read: Callable[[Source, Options], Any] | None = None
    recognises: Callable[[bytes], bool] = lambda _: False
    description: str = ""
    ngrams: bool = True
    documents: bool = False

    def holds_ngrams(self, state: ModelState) -> bool:
        """Of gensim's classes, only `FastText` has any."""
        return self.ngrams and (state.kind == "FastText" or not self.name.startswith("gensim"))


OURS = Format(
    "subword", (), native.write_native, native.read_native, archive.is_archive,
    "a zip file, as our own models are", documents=True,
)  # fmt: skip
GENSIM = Format(
    "gensim", (".gensim",), gensim_saving.write_model, pickles.read_pickle, pickles.is_pickle,
    "a pickle, as gensim's files are", documents=True,
)  # fmt: skip
FASTTEXT = Format(
    "fasttext", (".bin",), facebook.write_facebook, facebook.read_facebook, facebook.is_facebook
)
WORD2VEC = Format(
    "word2vec-text", (".vec", ".txt"), word2vec.write_word2vec, word2vec.read_word2vec,
    lambda start: start[:1].isdigit(), "in one of word2vec's formats", ngrams=False,
)  # fmt: skip
FLORET = Format("floret", (".floret",), floret.write_floret)
FORMATS = {
    each.name: each
    for each in (
        OURS,
        GENSIM,
        Format("gensim-vectors", (".kv",), gensim_saving.write_vectors),
        FASTTEXT,
        WORD2VEC,
        Format("word2vec-binary", (".w2v",), word2vec.write_binary, ngrams=False),
        FLORET,
    )
}


def format_named(path: Path, name: str | None = None) -> Format:
    """The one with this name, or else the one that the path's ending asks for."""
    ending = without_compression(path).suffix.lower()
    if name is not None:
        if name not in FORMATS:
            raise ValueError(f"the formats are {', '.join(FORMATS)}; got {name!r}")
        return FORMATS[name]
    if ending in _FOREIGN_ENDINGS:
        listed = (f"{' or '.join(f.endings)} ({f.name})" for f in FORMATS.values() if f.endings)
        raise ValueError(
            f"cannot write {path}: no format of ours is a {ending} file. The formats are "
            f"{', '.join(listed)}, and our own ({OURS.name}) under a name such as "
            f"{path.stem}.model. --to chooses one whatever the name."
        )
    return next((each for each in FORMATS.values() if ending in each.endings), OURS)


def read(file: BinaryFile, options: Options, expected: Format | None = None) -> Any:
    """The state in a file of any format. A pickle of our own objects gives those."""
    with reading(file) as source:
        start = source.peek(_START)
        found = next((each for each in FORMATS.values() if each.recognises(start)), None)
        if expected is not None and found is not expected:
            what = (
                f"{found.description}; open it with load(path)" if found else "of no known format"
            )
            raise ValueError(
                f"{source.name} is not fastText's .bin: it is {what if start else 'empty'}"
            )
        reader = (found or WORD2VEC).read  # GloVe's files have no header
        assert reader is not None
        content = reader(source, options)
    if options.limit is None:
        return content
    if not isinstance(content, ModelState) or content.documents is not None:
        raise ValueError(f"limit= is for files of word vectors, and {source.name} holds more")
    whole = len(content.vocabulary) <= options.limit
    return content if whole else of_words(content, np.arange(options.limit))
