"""The `wv` of a model without subwords, and `dv`."""

from typing import Any

import gensim.models

from ..keyed.alignment import align, set_attribute, sort_by_descending_frequency


class KeyedVectors(gensim.models.KeyedVectors):
    """gensim's class, with the same attributes. It is saved and pickled as gensim's."""

    tokenizer: str | None = None

    __setattr__ = set_attribute
    sort_by_descending_frequency = sort_by_descending_frequency

    def __reduce__(self) -> tuple[Any, ...]:
        return gensim.models.KeyedVectors, (self.vector_size,), vars(self)

    def save(self, *args: Any, **kwargs: Any) -> None:
        align(self)
        super().save(*args, **kwargs)

    def save_word2vec_format(self, *args: Any, **kwargs: Any) -> None:
        align(self)
        super().save_word2vec_format(*args, **kwargs)
