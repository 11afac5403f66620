"""`FastText`: word vectors composed from character n-grams."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..boundary.subword_vectors import SubwordVectors
from ..foundations.text_files import TextSource
from ..foundations.token_lists import Sentences
from ..training.inputs import InputTable
from ..training.progress import ProgressListener
from ..training.state import Locks
from ..training.vocabulary import TrimRule
from .base import EmbeddingModel

# GCIDE's words take this many rows each, besides their own, and list this many as their parts.
_ROWS_A_WORD, _PARTS_A_WORD = 2.3, 20


class FastText(EmbeddingModel):
    """A drop-in for `gensim.models.FastText`: its arguments, in its order, with its meaning.

    Given a corpus, the constructor builds the vocabulary and trains. Beyond gensim's arguments:

    composition: a word's vector is the "mean" or the "sum" of its rows.
    whole_word_ngram: whether a short `<word>` is one of its own n-grams.
    reproducible: one seed gives the same bits with any number of workers, more slowly.
    encoding: of `corpus_file`.
    tokenizer: "whitespace", "words" or "trigrams"; splits files and strings, and is remembered.
    progress: True shows a bar on stderr; a function is called with each `Progress`.
    """

    _KIND = "FastText"
    wv: SubwordVectors

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: TextSource | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10_000,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        composition: str = "mean",
        whole_word_ngram: bool = True,
        reproducible: bool = False,
        encoding: str = "utf-8-sig",
        tokenizer: str | None = None,
        progress: bool | ProgressListener | None = None,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError(f"word_ngrams must be 1, as in gensim; got {word_ngrams!r}")
        self.word_ngrams = word_ngrams
        self._construct(locals())

    def _new_vectors(self) -> SubwordVectors:
        settings = self._settings
        table = InputTable.empty(settings.vector_size, settings.ngrams, settings.composition)
        return SubwordVectors(table, settings.tokenizer)

    def _get_inputs(self) -> tuple[InputTable, Locks]:
        factors = self.wv.vectors_vocab_lockf, self.wv.vectors_ngrams_lockf
        return self.wv.table, Locks(*(np.asarray(locks, np.float32) for locks in factors))

    def _set_inputs(self, inputs: InputTable, locks: Locks | None = None) -> None:
        self.wv.use_table(inputs)
        if locks is not None:
            self.wv.vectors_vocab_lockf, self.wv.vectors_ngrams_lockf = locks.words, locks.buckets

    def _weights_changed(self, training_is_over: bool) -> None:
        self.wv.adjust_vectors()

    def _input_memory(self, words: int) -> dict[str, int]:
        table, row = self.wv.table, 4 * self.vector_size
        report = {"syn0_vocab": words * row}
        if self.wv.bucket:
            rows = (len(table.data) / table.words - 1 if table.words else _ROWS_A_WORD) * words
            report["syn0_ngrams"] = min(round(rows), self.wv.bucket) * row
            report["buckets_word"] = words * _PARTS_A_WORD * 12
        return report
