"""Documents' tags, and their rows of `dv`."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import Bools, Ints
from ..corpus.documents import Tag, TaggedCorpus
from ..machine import require_memory
from ..weights.allocation import start_randomly
from .alignment import append, indexes_of

_SEED = 7919  # gensim's offset, which keeps documents from starting as words do


def rows_of_tags(keyed: KeyedVectors, tags: Sequence[Tag], seed: int) -> Ints:
    """A tag that has no row gets one."""
    rows, size = indexes_of(keyed, tags), np.shape(keyed.vectors)[1]
    if new := _new_tags(keyed, tags, rows < 0):
        generator = np.random.default_rng(seed + _SEED + len(keyed))
        start_randomly(append(keyed, new), generator, size)
        rows = indexes_of(keyed, tags)
    return rows


def check_room_for_tags(keyed: KeyedVectors, tags: Sequence[Tag]) -> None:
    largest = max((tag for tag in tags if isinstance(tag, int)), default=0)
    size = (largest - len(keyed)) * (4 * keyed.vector_size + 100)
    purpose = f"a row for each integer up to the tag {largest:,}"
    require_memory(size, purpose, "Write sparse identifiers as strings.")


def _new_tags(keyed: KeyedVectors, tags: Sequence[Tag], unknown: Bools) -> list[Tag]:
    """As in gensim, integers come first, and every one up to the largest."""
    numbers = np.fromiter((t for t in compress(tags, unknown) if isinstance(t, int)), np.int64)
    names = dict.fromkeys(tag for tag in compress(tags, unknown) if isinstance(tag, str))
    first = stop = int(numbers.max(initial=-1)) + 1
    while first and first - 1 not in keyed.key_to_index:
        first -= 1
    earlier = np.unique(numbers[numbers < first]).tolist()  # these had been removed
    return [*earlier, *range(first, stop), *names]


def count_tags(keyed: KeyedVectors, corpus: TaggedCorpus, rows: Ints) -> None:
    """gensim's `doc_count` and `word_count`, which it keeps for tags that are strings."""
    named = np.array([isinstance(tag, str) for tag in corpus.tags], bool)
    if named.any():
        lengths = np.repeat(np.diff(corpus.ends(), prepend=-1) - 1, np.diff(corpus.tag_starts))
        for name, weights in ("word_count", lengths * named), ("doc_count", named):
            counts = np.bincount(rows, weights, len(keyed)).astype(np.int64)
            keyed.expandos[name] = keyed.expandos.get(name, 0) + counts
