"""Seeing aligned `KeyedVectors` as a `ModelState`, and filling them from one."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..corpus.encoded import Word
from ..settings import Settings
from ..vocabulary.counts import Vocabulary
from ..vocabulary.sampling import keep_thresholds
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable
from ..weights.state import Attributes, DocumentRows, ModelState
from .alignment import align, note_order, rows_changed
from .tables import as_rows, has_subwords, inputs_of, locks_of, set_inputs, set_locks

# What gensim's vectors and ours have of their own, and so is not the user's.
_OF_VECTORS = {
    *("vector_size", "index_to_key", "next_index", "key_to_index", "vectors", "norms", "expandos"),
    *("mapfile_path", "vectors_lockf", "min_n", "max_n", "bucket", "buckets_word", "vectors_vocab"),
    *("vectors_ngrams", "compatible_hash", "vectors_vocab_lockf", "vectors_ngrams_lockf"),
    *("ngram_table", "lifecycle_events", "tokenizer", "owned_pieces_only", "_derived"),
}
# These columns belong to the vocabulary and the tree, which are stored for themselves.
_OF_TRAINING = {"count", "sample_int", "code", "point"}


def users_attributes(owner: Any, own: Collection[str]) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(owner).items()
        if name not in own and not name.startswith("__")  # those are gensim's bookkeeping
    }


def attributes_of(keyed: KeyedVectors, place: str) -> Attributes:
    own = _OF_TRAINING if place == "wv" else ()
    columns = {name: values for name, values in keyed.expandos.items() if name not in own}
    return {place: users_attributes(keyed, _OF_VECTORS), f"{place}.expandos": columns}


def set_vocabulary(keyed: KeyedVectors, vocabulary: Vocabulary) -> None:
    keyed.expandos["count"] = np.array(vocabulary.counts, np.int64)
    keyed.expandos["sample_int"] = np.array(vocabulary.keep, np.uint32)


def vocabulary_of(keyed: KeyedVectors, words: list[Word], sample: float) -> Vocabulary:
    """Words that were added by hand have the count 0. With no counts, ranks do, as in gensim."""
    counts, keep = keyed.expandos.get("count"), keyed.expandos.get("sample_int")
    counts = np.arange(len(words), 0, -1) if counts is None else np.asarray(counts, np.int64)
    keep = keep_thresholds(counts, sample) if keep is None else np.asarray(keep, np.uint32)
    return Vocabulary(words, counts, keep)


def fitted(settings: Settings, table: NgramTable) -> Settings:
    """As in gensim, the vectors that a model has been given decide its shape."""
    ngrams, shape = table.ngrams, {"vector_size": table.vector_size, "bucket": table.ngrams.bucket}
    if ngrams.bucket or settings.bucket:
        rule = {"composition": table.composition, "whole_word_ngram": ngrams.whole_word}
        return settings.replace(min_n=ngrams.min_n, max_n=ngrams.max_n, **shape, **rule)
    return settings.replace(**shape)


def state_of(
    keyed: KeyedVectors, words: list[Word], kind: str, settings: Settings, **rest: Any
) -> ModelState:
    """`words` are those of the rows, and `rest` is what a model has besides its `wv`."""
    inputs, vectors = inputs_of(keyed), vars(keyed).get("vectors") if has_subwords(keyed) else None
    return ModelState(
        kind,
        fitted(settings, inputs.table),
        vocabulary_of(keyed, words, settings.sample),
        inputs,
        locks=locks_of(keyed),
        vectors=None if vectors is None or vectors is inputs.own else as_rows(vectors),
        **rest,
    )


def state_of_vectors(keyed: KeyedVectors) -> ModelState:
    """Of a model that has nothing but these."""
    align(keyed)
    settings = Settings(tokenizer=getattr(keyed, "tokenizer", None))
    kind, attributes = "FastText" if has_subwords(keyed) else "Word2Vec", attributes_of(keyed, "wv")
    return state_of(keyed, keyed.index_to_key, kind, settings, attributes=attributes)


def documents_of(keyed: KeyedVectors, dbow_words: int) -> DocumentRows:
    return DocumentRows(
        keyed.index_to_key, as_rows(keyed.vectors), locks_of(keyed).words, dbow_words
    )


def fill_words(keyed: KeyedVectors, state: ModelState) -> None:
    """Make these vectors the state's `wv`. They share its arrays."""
    _set_keys(keyed, state.vocabulary.words, state.attributes, "wv")
    set_vocabulary(keyed, state.vocabulary)
    set_inputs(keyed, state.inputs)
    set_locks(keyed, state.locks)
    if state.settings.tokenizer is not None:
        keyed.tokenizer = state.settings.tokenizer
    note_order(keyed, anew=True)
    rows_changed(keyed)
    if state.vectors is not None:
        keyed.vectors = state.vectors


def fill_documents(keyed: KeyedVectors, documents: DocumentRows, attributes: Attributes) -> None:
    _set_keys(keyed, documents.tags, attributes, "dv")
    keyed.vectors, keyed.norms = documents.vectors, None
    set_locks(keyed, Locks.none()._replace(words=documents.locks))
    note_order(keyed, anew=True)


def _set_keys(
    keyed: KeyedVectors, keys: Sequence[Word], attributes: Attributes, place: str
) -> None:
    keyed.index_to_key, keyed.next_index = list(keys), len(keys)
    keyed.key_to_index = dict(zip(keys, range(len(keys)), strict=True))
    keyed.expandos = {k: np.array(v) for k, v in attributes.get(f"{place}.expandos", {}).items()}
    vars(keyed).update(attributes.get(place, {}))
