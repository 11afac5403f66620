"""A vocabulary's words and counts, as gensim's `KeyedVectors` holds them."""

import numpy as np
from gensim.models.keyedvectors import KeyedVectors

from ..foundations.sampling import keep_thresholds
from ..training.vocabulary import Vocabulary

__all__ = ["KeyedVectors", "read_vocabulary", "write_vocabulary"]


def write_vocabulary(keyed: KeyedVectors, vocabulary: Vocabulary) -> None:
    keyed.index_to_key = list(vocabulary.words)
    keyed.key_to_index = dict(zip(vocabulary.words, range(len(vocabulary)), strict=True))
    keyed.next_index = len(vocabulary)
    keyed.expandos["count"] = np.array(vocabulary.counts, np.int64)
    keyed.expandos["sample_int"] = np.array(vocabulary.keep, np.uint32)
    keyed.allocate_vecattrs()
    keyed.norms = None


def read_vocabulary(keyed: KeyedVectors, sample: float) -> Vocabulary:
    """Words that were added by hand have the count 0."""
    keyed.allocate_vecattrs()
    counts = keyed.expandos.get("count", np.zeros(len(keyed))).astype(np.int64)
    keep = keyed.expandos.get("sample_int")
    keep = keep_thresholds(counts, sample) if keep is None else keep.astype(np.uint32)
    return Vocabulary(list(keyed.index_to_key), counts, keep)
