"""Reading a corpus, and building or growing a model's vocabulary from it."""

import dataclasses
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..boundary.keys import read_vocabulary, write_vocabulary
from ..foundations.encoded import EncodedCorpus
from ..foundations.ngrams import Word
from ..foundations.settings import Settings
from ..foundations.text_files import TextSource, encode_files
from ..foundations.token_lists import Sentences, encode_sentences
from ..training.freezing import covering, no_locks
from ..training.inputs import InputTable
from ..training.layout import with_words
from ..training.outputs import OutputTable
from ..training.progress import Progress, ProgressListener
from ..training.state import History, Locks, ModelState
from ..training.vocabulary import Census, TrimRule, Vocabulary
from .attributes import ModelAttributes
from .progress_bar import listening

logger = logging.getLogger(__name__)


class VocabularyMethods(ModelAttributes):
    """A model up to the point of training. Its words and input rows live in `wv`."""

    _KIND: str
    _MEMORISES = False

    def __init__(self, settings: Settings, progress: bool | ProgressListener | None) -> None:
        self._settings = settings
        self._history = History(min_alpha_yet_reached=settings.alpha)
        self._outputs = OutputTable.empty(settings.vector_size)
        # A corpus that may be readable only once, with its encoding.
        self._last_read: tuple[object, EncodedCorpus] | None = None
        self.progress = progress
        self.raw_vocab: dict[Word, int] = {}
        self.wv = self._new_vectors()

    def _new_vectors(self) -> Any:
        raise NotImplementedError

    def _get_inputs(self) -> tuple[InputTable, Locks]:
        raise NotImplementedError

    def _set_inputs(self, inputs: InputTable, locks: Locks | None = None) -> None:
        raise NotImplementedError

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: TextSource | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> None:
        """Choose the words and start the weights or, with `update`, add to what was learned."""
        settings = self._settings.replace(
            min_count=self.min_count if min_count is None else min_count,
            sample=self.sample if sample is None else sample,
        )
        self._check_update(update)
        self._build_from(
            self._read(corpus_iterable, corpus_file), settings, update, trim_rule, keep_raw_vocab
        )

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Word, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from each word's count."""
        self._check_update(update)
        census = Census.of_counts(word_freq)
        self._adopt(census, self._settings, update, trim_rule, keep_raw_vocab)
        self._history.corpus_count = corpus_count or 0

    def _check_update(self, update: bool) -> None:
        if update and not len(self.wv):
            raise RuntimeError(
                "update=True needs a vocabulary to add to; build one without it first"
            )

    def _build_from(
        self,
        corpus: EncodedCorpus,
        settings: Settings,
        update: bool,
        trim_rule: TrimRule | None,
        keep_raw_vocab: bool = False,
    ) -> None:
        census = Census.of_corpus(corpus, settings.max_vocab_size, trim_rule)
        self._adopt(census, settings, update, trim_rule, keep_raw_vocab)
        self._history.corpus_count = corpus.sentences
        self._history.corpus_total_words = corpus.total_words

    def _adopt(
        self,
        census: Census,
        settings: Settings,
        update: bool,
        trim_rule: TrimRule | None,
        keep_raw_vocab: bool,
    ) -> None:
        """Nothing changes until all has been worked out, so that an error loses nothing."""
        if update:
            old = self._state()
            vocabulary = old.vocabulary.updated(census, settings, trim_rule)
            inputs, outputs = old.inputs, old.outputs
        else:
            vocabulary = Vocabulary.choose(census, settings, trim_rule)
            inputs = InputTable.empty(settings.vector_size, settings.ngrams, settings.composition)
            outputs = OutputTable.empty(settings.vector_size)
        inputs = with_words(inputs, vocabulary.words, settings.seed)
        self._outputs = outputs.fitted(vocabulary.counts, settings, self._MEMORISES)
        starting_over = len(self.wv) and not update  # locks go by index, and those now change
        write_vocabulary(self.wv, vocabulary)
        self._set_inputs(inputs, no_locks() if starting_over else None)
        if not update:
            self._settings, self._history = settings, History(min_alpha_yet_reached=settings.alpha)
        self._history.effective_min_count = census.min_count(settings)
        counts = census.counts.tolist() if keep_raw_vocab else []
        self.raw_vocab = dict(zip(census.words, counts, strict=False))
        logger.info("%d words, of %d distinct tokens", len(vocabulary), len(census.words))

    def _read(self, sentences: Sentences | None, files: TextSource | None) -> EncodedCorpus:
        """Encode a corpus. One that turns out to be used up is taken from its last reading."""
        if (sentences is None) == (files is None):
            raise TypeError("give one corpus: either an iterable of token lists or corpus_file=")
        source = files if sentences is None else sentences
        with listening(self.progress) as listener:
            corpus = self._encode(sentences, files, lambda n: listener(Progress("reading", n)))
        if not corpus.sentences and self._last_read and self._last_read[0] is source:
            return self._last_read[1]
        repeatable = isinstance(source, Sequence | os.PathLike)
        self._last_read = None if repeatable else (source, corpus)
        logger.info("read %d words in %d sentences", corpus.total_words, corpus.sentences)
        return corpus

    def _encode(self, sentences: Any, files: Any, on_read: Callable[[int], None]) -> EncodedCorpus:
        if sentences is None:
            return encode_files(files, self.encoding, self.tokenizer, on_read)
        return encode_sentences(sentences, self.tokenizer, on_read)

    def _state(self) -> ModelState:
        inputs, locks = self._get_inputs()
        vocabulary = read_vocabulary(self.wv, self._settings.sample)
        locked = (locks.words != 1).any() or (locks.buckets != 1).any()
        if locked and len(locks.words) > 1:  # words that were added since the freezing are free
            locks = Locks(covering(locks.words, inputs.words), locks.buckets)
        return ModelState(
            self._KIND, self._settings, vocabulary, inputs, self._outputs, self._history,
            locks if locked else None,
        )  # fmt: skip

    def _restore(self, state: ModelState) -> None:
        """Become the model that `state` describes, sharing its arrays."""
        self._settings, self._outputs = state.settings, state.outputs
        self._history = dataclasses.replace(
            state.history, epoch_losses=[*state.history.epoch_losses]
        )
        write_vocabulary(self.wv, state.vocabulary)
        self._set_inputs(state.inputs, state.locks)
        if state.vectors is not None:
            self.wv.vectors = state.vectors
