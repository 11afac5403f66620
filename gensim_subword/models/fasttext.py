"""`FastText`: word vectors composed from character n-grams."""

from collections.abc import Callable, Iterable
from typing import Any

import gensim.models

from ..corpus.records import TextSource
from ..files import BinaryFile, PathLike
from ..formats import registry
from ..formats.facebook import write_facebook
from ..formats.source import Options
from ..keyed.conversion import from_gensim
from ..settings import Settings, chosen_seed
from ..training.progress import ProgressListener
from ..vocabulary.counts import TrimRule
from .model import Corpus, Model
from .phrases import PhraseChoice
from .word2vec import Word2Vec


class FastText(Word2Vec, gensim.models.FastText):
    """A drop-in for `gensim.models.FastText`: its arguments, in its order, with its meaning.

    Given a corpus, the constructor builds the vocabulary and trains. Beyond gensim's arguments:

    composition: a word's vector is the "mean" or the "sum" of its rows.
    whole_word_ngram: whether a short `<word>` is one of its own n-grams.
    reproducible: one seed gives the same bits with any number of workers, more slowly.
    encoding: of `corpus_file`.
    tokenizer: "prose", "words", "whitespace" or "trigrams"; splits strings, and is remembered.
    phrases: True finds them, or gensim's `Phrases` gives them; they are joined and remembered.
    progress: True shows a bar on stderr; a function is called with each `Progress`.
    checkpoint: a file that training writes now and then, and resumes from if it exists.
    """

    __module__ = "gensim_subword"  # the public path, for pickles
    _KIND = "FastText"
    word_ngrams = 1

    def __init__(
        self,
        sentences: Corpus = None,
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
        seed: int | None = 1,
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
        phrases: PhraseChoice = False,
        progress: bool | ProgressListener | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        if word_ngrams != 1:
            raise NotImplementedError(f"word_ngrams must be 1, as in gensim; got {word_ngrams!r}")
        settings = Settings(
            sg=sg, null_word=null_word, min_n=min_n, max_n=max_n, bucket=bucket,
            composition=composition, whole_word_ngram=whole_word_ngram, reproducible=reproducible,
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

    @classmethod
    def load_fasttext_format(cls, model_file: BinaryFile, encoding: str = "utf8") -> "FastText":
        """gensim's deprecated name for `load_facebook_model`."""
        return load_facebook_model(model_file, encoding)

    def load_binary_data(self, encoding: str = "utf8") -> None:
        """gensim's deprecated call: become the model in the .bin that `file_name` names."""
        self._take(load_facebook_model(self.file_name, encoding).to_state())


def load_facebook_model(
    path: BinaryFile,
    encoding: str = "utf-8",
    *,
    mmap: str | None = None,
    unicode_errors: str | None = None,
    limit: int | None = None,
) -> FastText:
    """Open fastText's .bin as a `FastText` that can go on training. The options are `load`'s."""
    options = Options(mmap, False, encoding, unicode_errors, limit=limit)
    return FastText.from_state(registry.read(path, options, registry.FASTTEXT))


def load_facebook_vectors(
    path: BinaryFile,
    encoding: str = "utf-8",
    *,
    mmap: str | None = None,
    unicode_errors: str | None = None,
    limit: int | None = None,
) -> Any:
    """Open the vectors of fastText's .bin, without the weights that only training needs."""
    options = Options(mmap, False, encoding, unicode_errors, with_outputs=False, limit=limit)
    return FastText.from_state(registry.read(path, options, registry.FASTTEXT)).wv


def save_facebook_model(
    model: Any,
    path: BinaryFile,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write a model, ours or gensim's, as fastText's .bin."""
    state = model.to_state() if isinstance(model, Model) else from_gensim(model)
    write_facebook(state, path, encoding, lr_update_rate, word_ngrams)


def __getattr__(name: str) -> Any:
    """The other names of gensim's module."""
    return getattr(gensim.models.fasttext, name)
