"""A model's state as the fields and arrays of our own format, and back."""

import dataclasses
from typing import Any

import numpy as np

from ...foundations.arrays import Floats
from ...foundations.huffman import Tree
from ...foundations.ngrams import check_length
from ...foundations.settings import Settings
from ...training.inputs import InputTable
from ...training.outputs import OutputTable
from ...training.state import History, Locks, ModelState
from ...training.vocabulary import Vocabulary
from .archive import Archive

WEIGHTS = "inputs", "outputs", "vectors", "documents"  # arrays that may be stored as float16

_TREE = {"starts": np.int64, "nodes": np.int32, "codes": np.uint8}


def pack(state: ModelState) -> Archive:
    inputs, outputs = state.inputs, state.outputs
    fields: dict[str, Any] = {
        "kind": state.kind,
        "settings": dataclasses.asdict(state.settings),
        "history": dataclasses.asdict(state.history),
        "hashing": {
            "bare_line_end": inputs.ngrams.bare_line_end,
            "encoding": inputs.ngrams.encoding,
        },
        "outputs": {"words": outputs.words, "sampled": outputs.sampled},
        "words": state.vocabulary.words,
    }
    arrays: dict[str, np.ndarray] = {
        "counts": state.vocabulary.counts,
        "keep": state.vocabulary.keep,
        "inputs": inputs.data[:, : inputs.vector_size],
        "outputs": outputs.data[:, : outputs.vector_size],
    }
    if inputs.index is not None:
        arrays["bucket_rows"] = inputs.index
    if state.vectors is not None:
        arrays["vectors"] = state.vectors
    if outputs.tree is not None:
        arrays.update({f"tree_{part}": getattr(outputs.tree, part) for part in _TREE})
    if state.locks is not None:
        fields["locks"] = {}
        for part, factors in vars(state.locks).items():  # nearly all are 1, and are left out
            places = np.flatnonzero(factors != 1)
            fields["locks"][part] = len(factors)
            arrays[f"locked_{part}"], arrays[f"locked_{part}_factors"] = places, factors[places]
    return Archive(fields, arrays)


def unpack(archive: Archive) -> ModelState:
    """Each part checks itself as it is made, so that kernels can trust what a file says."""
    fields, arrays = archive.fields, archive.arrays
    settings, words = Settings(**fields["settings"]), fields["words"]
    if not set(map(type, words)) <= {str, int} or len(set(words)) != len(words):
        raise ValueError("its words are not distinct strings and integers")
    check_length(max(map(str, words), key=len, default=""))
    index = arrays["bucket_rows"].astype(np.int32, "C") if "bucket_rows" in arrays else None
    ngrams = dataclasses.replace(settings.ngrams, **fields["hashing"])
    tree = locks = None
    if "tree_starts" in arrays:
        tree = Tree(*(arrays[f"tree_{part}"].astype(kind) for part, kind in _TREE.items()))
    if "locks" in fields:
        factors = {part: np.ones(max(n, 1), np.float32) for part, n in fields["locks"].items()}
        for part, values in factors.items():
            values[arrays[f"locked_{part}"]] = arrays[f"locked_{part}_factors"]
        locks = Locks(**factors)
    size = settings.vector_size
    inputs, outputs = _weights(arrays["inputs"]), _weights(arrays["outputs"])
    if inputs.shape[1] != size:
        raise ValueError("its rows do not fit its vector_size")
    return ModelState(
        fields["kind"],
        settings,
        Vocabulary(words, arrays["counts"], arrays["keep"]),
        InputTable(inputs, size, len(words), ngrams, settings.composition, index),
        OutputTable(outputs, outputs.shape[1], tree=tree, **fields["outputs"]),
        History(**fields["history"]),
        locks,
        _weights(arrays["vectors"]) if "vectors" in arrays else None,
    )


def _weights(rows: np.ndarray) -> Floats:
    if rows.ndim != 2:
        raise ValueError("its weights are not a matrix")
    return np.ascontiguousarray(rows, np.float32)
