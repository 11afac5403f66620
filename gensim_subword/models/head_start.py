"""Starting from vectors that were learned elsewhere, and freezing words."""

import dataclasses
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..foundations.ngrams import Word
from ..training.freezing import no_locks, with_factor
from ..training.layout import trainable
from .file_methods import FileMethods
from .loading import load


class HeadStartMethods(FileMethods):
    def use_pretrained(self, vectors: Any, freeze: bool = False) -> list[Word]:
        """Give each known word its vector in `vectors`, and return the words that got one.

        Call it between `build_vocab` and `train`. `vectors` is a model, `KeyedVectors`, a mapping
        from words to vectors, or a path that `load` opens.
        """
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary: call build_vocab() first")
        if isinstance(vectors, str | os.PathLike):
            vectors = load(vectors, mmap="r")
        vectors = getattr(vectors, "wv", vectors)
        offered = getattr(vectors, "key_to_index", vectors)
        words = [word for word in self.wv.index_to_key if word in offered]
        if not words:
            raise ValueError("no word of the vocabulary has a pretrained vector")
        rows = np.array([vectors[word] for word in words], np.float32)
        if rows.shape[1:] != (self.vector_size,):
            raise ValueError(
                f"the pretrained vectors have {rows[0].size} numbers, and vector_size is "
                f"{self.vector_size}; they must be equal"
            )
        if not np.isfinite(rows).all():
            raise ValueError("some pretrained vectors are not finite")
        table = self._get_inputs()[0]
        table = dataclasses.replace(table, data=trainable(table.data, self.vector_size))
        table.own_rows[[self.wv.key_to_index[word] for word in words]] = table.own_rows_for(
            words, rows
        )
        self._set_inputs(table)
        if freeze:
            self.freeze(words)
        return words

    def freeze(self, words: Iterable[Word]) -> None:
        """Keep these known words' vectors exactly as they are, however the model is trained.

        Their pieces stop learning too, in the other words that share them.
        """
        words = [words] if isinstance(words, str) else list(words)
        if unknown := [word for word in words if word not in self.wv.key_to_index]:
            raise KeyError(f"only known words can be frozen, and {unknown[0]!r} is not one")
        table, locks = self._get_inputs()
        chosen = {word: self.wv.key_to_index[word] for word in words}
        self._set_inputs(table, with_factor(locks, table, chosen, 0.0))

    def unfreeze(self) -> None:
        """Let every word learn again."""
        self._set_inputs(self._get_inputs()[0], no_locks())
