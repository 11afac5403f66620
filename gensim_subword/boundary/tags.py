"""Documents' tags and vectors, as gensim's `KeyedVectors` holds them."""

from collections.abc import Sequence

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.keyedvectors import KeyedVectors

from ..foundations.arrays import Floats
from ..foundations.documents import Tag
from ..foundations.machine import require_memory
from ..training.state import ModelState
from .conversion import gensim_arguments, give_training_state, stock_vectors

__all__ = ["TaggedDocument", "keyed_by", "new_tags", "stock_doc2vec"]


def keyed_by(tags: Sequence[Tag], vectors: Floats, keyed: KeyedVectors) -> None:
    keyed.index_to_key, keyed.next_index = list(tags), len(tags)
    keyed.key_to_index = dict(zip(tags, range(len(tags)), strict=True))
    keyed.vectors, keyed.norms = vectors, None
    keyed.allocate_vecattrs()


def new_tags(keyed: KeyedVectors, tags: Sequence[Tag]) -> list[Tag]:
    """The tags to append. As in gensim, integers come first, and every one up to the largest."""
    distinct = dict.fromkeys(tags)
    count = max((tag for tag in distinct if isinstance(tag, int)), default=-1) + 1
    require_memory(
        max(count - len(keyed), 0) * (keyed.vector_size * np.float32().nbytes + 100),
        f"a row for each integer up to the tag {count - 1:,}",
        "Write sparse identifiers as strings.",
    )
    wanted = [*range(count), *(tag for tag in distinct if isinstance(tag, str))]
    return [tag for tag in wanted if tag not in keyed.key_to_index]


def stock_doc2vec(
    state: ModelState, words: KeyedVectors, documents: KeyedVectors, dbow_words: int
) -> Doc2Vec:
    arguments = gensim_arguments(state.settings)
    dm, _ = 1 - arguments.pop("sg"), arguments.pop("null_word")
    model = Doc2Vec(dm=dm, dbow_words=dbow_words, **arguments)
    model.wv, model.dv = stock_vectors(words), stock_vectors(documents)
    give_training_state(state, model)
    return model
