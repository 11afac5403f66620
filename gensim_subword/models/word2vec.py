"""`Word2Vec`: the case in which a word has one row."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..boundary.keys import KeyedVectors
from ..foundations.text_files import TextSource
from ..foundations.token_lists import Sentences
from ..training.inputs import InputTable
from ..training.progress import ProgressListener
from ..training.state import Locks
from ..training.vocabulary import TrimRule
from .base import EmbeddingModel


class Word2Vec(EmbeddingModel):
    """A drop-in for `gensim.models.Word2Vec`. Its `wv` is a plain `KeyedVectors`.

    The arguments after the star are those of `FastText`. The loss is always computed.
    """

    _KIND = "Word2Vec"
    wv: KeyedVectors

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: TextSource | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        reproducible: bool = False,
        encoding: str = "utf-8-sig",
        tokenizer: str | None = None,
        progress: bool | ProgressListener | None = None,
    ) -> None:
        self.compute_loss, self.comment = compute_loss, comment
        self._construct(locals(), min_n=0, max_n=0, bucket=0)

    def _new_vectors(self) -> KeyedVectors:
        vectors = KeyedVectors(self.vector_size)
        vectors.vectors_lockf, vectors.tokenizer = np.ones(1, np.float32), self.tokenizer
        return vectors

    def _get_inputs(self) -> tuple[InputTable, Locks]:
        rows = np.ascontiguousarray(self.wv.vectors, np.float32)
        locks = Locks(np.asarray(self.wv.vectors_lockf, np.float32), np.ones(1, np.float32))
        return InputTable(rows, self.vector_size, len(self.wv), self._settings.ngrams), locks

    def _set_inputs(self, inputs: InputTable, locks: Locks | None = None) -> None:
        self.wv.vectors, self.wv.norms = inputs.own_rows, None
        if locks is not None:
            self.wv.vectors_lockf = locks.words

    def _weights_changed(self, training_is_over: bool) -> None:
        self.wv.norms = None
        if training_is_over:  # kernels pad rows, and other libraries expect them end to end
            self.wv.vectors = np.ascontiguousarray(self.wv.vectors)
