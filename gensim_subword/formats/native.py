"""A model's state as the fields and arrays of our own format, and back."""

import dataclasses
import io
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import check_length
from ..corpus.token_lists import plain_word
from ..files import BinaryFile
from ..settings import Settings
from ..training.start import with_outputs
from ..vocabulary.counts import Vocabulary
from ..vocabulary.huffman import Tree
from ..vocabulary.ngrams import Ngrams
from ..weights.compose import InputRows
from ..weights.exporting import batches_of, known_rows, own_rows_of, slices_of
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import DocumentRows, History, ModelState
from .archive import Archive, Stacked, read_archive, write_archive
from .attributes import restore_attributes, store_attributes
from .migrations import attributes_of_0_2_4
from .quantised import is_quantised, pack_inputs, unpack_inputs
from .source import Options, Source

_TREE = {"starts": np.int64, "nodes": np.int32, "codes": np.uint8}


def write_native(state: ModelState, target: BinaryFile) -> None:
    write_archive(whole(state), target)


def whole(state: ModelState) -> Archive:
    archive = pack(state)
    if state.settings.bucket and not is_quantised(state.inputs):
        archive.arrays["vectors"] = Stacked([known_rows(state)])  # a first query need not compose
    return archive


def halved(state: ModelState) -> Archive:
    """With float16 weights. Known words are composed again when it is opened."""
    if is_quantised(state.inputs):
        return pack(state)
    archive = pack(state)
    if archive.arrays.pop("vectors", None):
        own = own_rows_of(state, state.inputs.table, state.vocabulary.words)
        archive.arrays["inputs"].parts[0] = own
    for name, weights in archive.arrays.items():
        if isinstance(weights, Stacked):
            archive.arrays[name] = Stacked(weights.parts, np.float16)
    return archive


def write_halved(state: ModelState, target: BinaryFile) -> None:
    archive = halved(state)
    stacks = (each for each in archive.arrays.values() if isinstance(each, Stacked))
    batches = (rows for stack in stacks for part in stack.parts for rows in batches_of(part))
    if any(np.abs(rows).max() > np.finfo(np.float16).max for rows in batches):
        raise ValueError("the model has weights beyond 65,504, which float16 cannot hold")
    write_archive(archive, target)


def read_native(source: Source, options: Options) -> ModelState:
    with source.malformed_parts():
        return unpack(read_archive(source, options.mapped), options.allow_pickle)


def to_bytes(archive: Archive) -> bytes:
    """A file in memory, for a pickle to hold."""
    write_archive(archive, file := io.BytesIO())
    return file.getvalue()


def from_bytes(file: bytes) -> Archive:
    return read_archive(Source(io.BytesIO(file), "the pickled model"), mapped=False)


def pack(state: ModelState) -> Archive:
    (own, table), words = state.inputs, state.vocabulary.words
    fields: dict[str, Any] = {
        "kind": state.kind,
        "settings": dataclasses.asdict(state.settings),
        "history": dataclasses.asdict(state.history),
        "hashing": {"bare_line_end": table.ngrams.bare_line_end, "encoding": table.ngrams.encoding},
        "words": words,
        "locks": {},
    }
    archive = Archive(fields, {"counts": state.vocabulary.counts, "keep": state.vocabulary.keep})
    arrays, locks = archive.arrays, state.locks._asdict()
    if is_quantised(state.inputs):
        pack_inputs(state.inputs, archive)
        if state.vectors is not None and _only_composed(state):
            state = dataclasses.replace(state, vectors=None)
    else:
        arrays["inputs"] = Stacked([own, table.rows])
        if table.index is not None:
            arrays["bucket_rows"] = table.index + np.array([0, len(words)], np.int32)
    pack_outputs(state.outputs, archive)
    if state.vectors is not None:
        arrays["vectors"] = Stacked([state.vectors])
    if (documents := state.documents) is not None:
        fields.update(tags=documents.tags, dbow_words=documents.dbow_words)
        arrays["documents"], locks["documents"] = Stacked([documents.vectors]), documents.locks
    for part, factors in locks.items():  # nearly all are 1, and are left out
        places, fields["locks"][part] = np.flatnonzero(factors != 1), len(factors)
        arrays[f"locked_{part}"], arrays[f"locked_{part}_factors"] = places, factors[places]
    store_attributes(state.attributes, archive)
    return archive


def _only_composed(state: ModelState) -> bool:
    """Whether `wv.vectors` holds nothing that the rows would not give again."""
    kept, again = known_rows(state), known_rows(dataclasses.replace(state, vectors=None))
    return all(np.array_equal(kept[batch], again[batch]) for batch in slices_of(kept))


def pack_outputs(outputs: OutputRows, archive: Archive) -> None:
    tables = [rows for rows in outputs[:2] if rows is not None] or [np.zeros((0, 1))]
    archive.fields["outputs"] = {"words": len(tables[0]), "sampled": outputs.syn1neg is not None}
    archive.arrays["outputs"] = Stacked([*tables])
    if outputs.tree is not None:
        archive.arrays.update({f"tree_{part}": getattr(outputs.tree, part) for part in _TREE})


def unpack(archive: Archive, allow_pickle: bool = False) -> ModelState:
    """Each part checks itself as it is made, so that kernels can trust what a file says."""
    fields, arrays = archive.fields, archive.arrays
    settings, documents = Settings(**fields["settings"]), None
    words, own, shared, index = (_unpack_inputs if archive.version == 1 else unpack_inputs)(archive)
    if not settings.bucket:  # then the own rows are gensim's `vectors`, which must be an array
        own, index = own[:], None
    ngrams = dataclasses.replace(Ngrams.of(settings), **fields["hashing"])
    table = NgramTable(shared, settings.vector_size, ngrams, settings.composition, index)
    if fields["kind"] == "Doc2Vec":
        tags, locks = _keys(fields["tags"]), _locks(archive, "documents")
        documents = DocumentRows(tags, _weights(arrays["documents"]), locks, fields["dbow_words"])
    state = ModelState(
        fields["kind"],
        settings,
        Vocabulary(_keys(words), arrays["counts"], arrays["keep"]),
        InputRows(own, table),
        history=History(**fields["history"]),
        locks=Locks(_locks(archive, "words"), _locks(archive, "buckets")),
        vectors=_weights(arrays["vectors"]) if "vectors" in arrays else None,
        documents=documents,
        attributes=attributes_of_0_2_4(fields) | restore_attributes(archive, allow_pickle),
    )
    return with_outputs(state, unpack_outputs(archive))


def _unpack_inputs(archive: Archive) -> tuple[list[Any], Floats, Floats, Ints | None]:
    words, rows, index = archive.fields["words"], _weights(archive.arrays["inputs"]), None
    if "bucket_rows" in archive.arrays:
        index = archive.arrays["bucket_rows"].astype(np.int32, "C")
        index -= np.array([0, len(words)], np.int32)
    return words, rows[: len(words)], rows[len(words) :], index


def unpack_outputs(archive: Archive) -> OutputRows:
    arrays, words = archive.arrays, archive.fields["outputs"]["words"]
    rows, sampled, tree = _weights(arrays["outputs"]), archive.fields["outputs"]["sampled"], None
    if "tree_starts" in arrays:
        tree = Tree(
            *(arrays[f"tree_{part}"].astype(kind) for part, kind in _TREE.items())
        ).checked()
    return OutputRows.from_stacked(rows, words, sampled, tree)


def _locks(archive: Archive, part: str) -> Floats:
    factors = np.ones(max(archive.fields.get("locks", {}).get(part, 1), 1), np.float32)
    if f"locked_{part}" in archive.arrays:
        factors[archive.arrays[f"locked_{part}"]] = archive.arrays[f"locked_{part}_factors"]
    return factors


def _keys(keys: list[Any]) -> list[Any]:
    if not set(map(type, keys)) <= {str, int}:
        keys = list(map(plain_word, keys))
    if len(set(keys)) != len(keys):
        raise ValueError("its words or tags are not distinct strings and integers")
    check_length(max(map(str, keys), key=len, default=""))
    return keys


def _weights(rows: Any) -> Floats:
    if rows.ndim != 2:
        raise ValueError("its weights are not a matrix")
    return np.ascontiguousarray(rows, np.float32)
