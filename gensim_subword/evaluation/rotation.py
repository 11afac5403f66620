"""Turning one model's space onto another's, which changes none of its own cosines."""

import copy
import os
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import Floats, unit_rows
from ..models.loading import load_model
from ..weights.exporting import in_memory, slices_of

# A rare word's vector is mostly chance, so only the commonest say how the spaces lie.
COMMON_WORDS = 20_000


def vectors_of(source: Any, allow_pickle: bool = False) -> KeyedVectors:
    """Of a model, ours or gensim's, or of a file that `load` opens."""
    if isinstance(source, str | os.PathLike):
        source = load_model(source, allow_pickle)
    if not isinstance(vectors := getattr(source, "wv", source), KeyedVectors):
        raise TypeError(f"expected a model, KeyedVectors or a path; got {source!r:.60}")
    return vectors


def shared_directions(old: KeyedVectors, new: KeyedVectors) -> tuple[list[Any], Floats, Floats]:
    """The commonest words that have a direction in both, and their unit vectors in each."""
    words = [word for word in old.index_to_key if word in new.key_to_index][:COMMON_WORDS]
    tables = [
        np.asarray(wv.vectors[[wv.key_to_index[word] for word in words]], np.float32)
        for wv in (old, new)
    ]
    for name, table in zip(("old", "new"), tables, strict=True):
        if not np.isfinite(table).all():
            raise ValueError(f"the {name} model has vectors that are not finite; did it diverge?")
    usable = np.flatnonzero(tables[0].any(axis=1) & tables[1].any(axis=1))
    return [words[at] for at in usable], unit_rows(tables[0][usable]), unit_rows(tables[1][usable])


def best_rotation(old: Floats, new: Floats) -> Floats:
    """The orthogonal matrix that brings `new @ matrix` nearest to `old` (Procrustes)."""
    left, _, right = np.linalg.svd(new.T.astype(np.float64) @ old, full_matrices=False)
    return (left @ right).astype(np.float32)


def align(old: Any, new: Any) -> Any:
    """A copy of `new`, turned so that its vectors can be used beside those of `old`.

    Its n-grams, documents and output weights turn too, so it answers and trains as before.
    """
    new = load_model(new, False) if isinstance(new, str | os.PathLike) else new
    target, size = vectors_of(old), vectors_of(new).vector_size
    if target.vector_size != size:
        raise ValueError(
            f"vectors of {size} numbers cannot be aligned to vectors of {target.vector_size}"
        )
    words, *directions = shared_directions(target, vectors_of(new))
    if len(words) < size:
        raise ValueError(
            f"aligning vectors of {size} numbers needs as many words in common; "
            f"the models share {len(words)}"
        )
    rotation, turned = best_rotation(*directions), copy.deepcopy(new)
    wv = vectors_of(turned)
    known = wv.vectors @ rotation
    if hasattr(wv, "ngram_table"):  # ours, whose full table of buckets would be mostly zeros
        if wv.ngram_table.is_quantised:
            wv.ngram_table = replace(wv.ngram_table, data=in_memory(wv.ngram_table.rows))
        table = wv.ngram_table.rows
        for batch in slices_of(table):
            table[batch] = table[batch] @ rotation
    elif hasattr(wv, "vectors_ngrams"):
        wv.vectors_ngrams = wv.vectors_ngrams @ rotation
    if hasattr(wv, "vectors_vocab"):
        wv.vectors_vocab = wv.vectors_vocab @ rotation
    wv.vectors = known
    if hasattr(turned, "dv"):
        turned.dv.vectors = turned.dv.vectors @ rotation
    for name in "syn1neg", "syn1":
        if (rows := getattr(turned, name, None)) is not None:  # with dm_concat, several to a row
            setattr(turned, name, (rows.reshape(-1, size) @ rotation).reshape(rows.shape))
    return turned
