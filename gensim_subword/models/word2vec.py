"""`Word2Vec`: the case in which a word has one row."""

from collections.abc import Callable, Iterable
from typing import Any

import gensim.models

from ..corpus.records import TextSource
from ..files import PathLike
from ..settings import Settings, chosen_seed
from ..training.progress import ProgressListener
from ..vocabulary.counts import TrimRule
from .model import Corpus, Model
from .phrases import PhraseChoice


class Word2Vec(Model):
    """A drop-in for `gensim.models.Word2Vec`. Its `wv` is a `KeyedVectors`.

    The arguments after the star are those of `FastText`. The loss is always computed.
    """

    __module__ = "gensim_subword"  # the public path, for pickles
    _KIND = "Word2Vec"

    def __init__(
        self,
        sentences: Corpus = None,
        corpus_file: TextSource | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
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
        phrases: PhraseChoice = False,
        progress: bool | ProgressListener | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        self.compute_loss, self.comment = compute_loss, comment
        settings = Settings(
            min_n=0, max_n=0, bucket=0, sg=sg, null_word=null_word, reproducible=reproducible,
            vector_size=vector_size, alpha=alpha, window=window, min_count=min_count,
            max_vocab_size=max_vocab_size, sample=sample, seed=chosen_seed(seed), workers=workers,
            min_alpha=min_alpha, hs=hs, negative=negative, ns_exponent=ns_exponent,
            cbow_mean=cbow_mean, epochs=epochs, sorted_vocab=sorted_vocab, batch_words=batch_words,
            max_final_vocab=max_final_vocab, shrink_windows=shrink_windows, encoding=encoding,
            tokenizer=tokenizer,
        )  # fmt: skip
        self._create(
            settings, sentences, corpus_file, trim_rule, callbacks, hashfxn, progress, checkpoint,
            phrases,
        )  # fmt: skip


def __getattr__(name: str) -> Any:
    """The other names of gensim's module."""
    return getattr(gensim.models.word2vec, name)
