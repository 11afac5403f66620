"""The `wv` of a model without subwords, and `dv`."""

from typing import Any

import gensim.models
import numpy as np

from ..errors import UnknownWordError
from ..files import PathLike
from ..keyed.alignment import align, set_attribute, set_vectors, sort_by_descending_frequency
from ..keyed.tables import locks_of


class KeyedVectors(gensim.models.KeyedVectors):
    """gensim's class, with the same attributes. It is saved and pickled as gensim's."""

    tokenizer: str | None = None

    __setattr__ = set_attribute
    sort_by_descending_frequency = sort_by_descending_frequency

    def __reduce__(self) -> tuple[Any, ...]:
        return gensim.models.KeyedVectors, (self.vector_size,), vars(self)

    def most_similar(
        self, positive: Any = None, negative: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        given = [positive] if isinstance(positive, np.ndarray) else positive
        if (
            negative is None
            and isinstance(given, list | tuple)
            and given
            and all(map(_is_zero, given))
        ):
            raise UnknownWordError(
                "a zero vector has no neighbours; was any word of its text known?"
            )
        return super().most_similar(positive, negative, *args, **kwargs)

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Give the known words in that file its vectors, and the lock `lockf`."""
        other = gensim.models.KeyedVectors.load_word2vec_format(
            fname, binary=binary, encoding=encoding, unicode_errors=unicode_errors
        )
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has {other.vector_size} columns, not {self.vector_size}")
        align(self)
        self.vectors_lockf = np.resize(locks_of(self).words, len(self))
        if words := [word for word in other.index_to_key if word in self.key_to_index]:
            set_vectors(self, words, other[words])
            self.vectors_lockf[[self.key_to_index[word] for word in words]] = lockf

    def save(self, *args: Any, **kwargs: Any) -> None:
        align(self)
        super().save(*args, **kwargs)

    def save_word2vec_format(self, *args: Any, **kwargs: Any) -> None:
        align(self)
        super().save_word2vec_format(*args, **kwargs)


def _is_zero(key: Any) -> bool:
    return isinstance(key, np.ndarray) and not key.any()
