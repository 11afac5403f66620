"""What `FastText` and `Word2Vec` share: training, and questions about the output layer."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..foundations.encoded import EncodedCorpus
from ..foundations.errors import NothingToLearnError
from ..foundations.kernels.plan import Epoch
from ..foundations.ngrams import Word
from ..foundations.settings import NAMES, Settings, whole_number
from ..foundations.text_files import TextSource
from ..foundations.token_lists import Sentences
from ..training.network import made_trainable
from ..training.progress import Progress, ProgressListener
from ..training.reproducible import RoundTrainer
from ..training.state import ModelState
from ..training.trainer import Tally, Trainer
from .head_start import HeadStartMethods
from .progress_bar import listening
from .vocabulary_methods import VocabularyMethods

logger = logging.getLogger(__name__)

_EVENTS = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"


class Course:
    """Where a run starts and how it gets through an epoch: here from the first, in one go."""

    first_epoch = 0

    def prepare(self, trainer: Trainer) -> None:
        pass

    def run(
        self, trainer: Trainer, epoch: Epoch, number: int, report: Callable[[Tally], None]
    ) -> Tally:
        return trainer.run(epoch, report)


class EmbeddingModel(HeadStartMethods):
    def _construct(self, arguments: dict[str, Any], **fixed: Any) -> None:
        """Do what the constructor was asked, given its arguments by name."""
        chosen = {name: arguments[name] for name in NAMES if name in arguments}
        VocabularyMethods.__init__(self, Settings(**chosen, **fixed), arguments["progress"])
        self.hashfxn = arguments["hashfxn"]
        self.callbacks = _checked_callbacks(arguments["callbacks"])
        if arguments["sentences"] is None and arguments["corpus_file"] is None:
            if arguments["trim_rule"] is not None or self.callbacks:
                logger.warning(
                    "as in gensim, trim_rule and callbacks apply only to a corpus given with them; "
                    "pass them to build_vocab() and train()"
                )
            return
        corpus = self._read(arguments["sentences"], arguments["corpus_file"])
        self._build_from(corpus, self._settings, update=False, trim_rule=arguments["trim_rule"])
        self._train_on(corpus, self.callbacks)

    def __getstate__(self) -> dict[str, Any]:
        """Callbacks, listeners and the encoded corpus belong to one run, and stay behind."""
        return {**vars(self), "callbacks": (), "progress": None, "_last_read": None}

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: TextSource | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int]:
        """Train on a corpus, which is read once. Returns the words trained on and the words read.

        As in gensim, `epochs` and the step sizes become the model's, and the step size falls as if
        the corpus had `total_examples` sentences or `total_words` words. Each may be left out.
        """
        changes = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        settings = self._settings.replace(**{k: v for k, v in changes.items() if v is not None})
        callbacks = _checked_callbacks(callbacks)
        sentences = whole_number("total_examples", total_examples or 0, 0)
        words = whole_number("total_words", total_words or 0, 0)
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary: call build_vocab() before train()")
        corpus = self._read(corpus_iterable, corpus_file)
        if sentences and not (words and corpus.from_file):
            pace = corpus.sentences / sentences
        else:
            pace = corpus.total_words / words if words else 1.0
        self._settings = settings
        return self._train_on(corpus, callbacks, pace, report_delay)

    def _new_trainer(self, corpus: EncodedCorpus) -> Trainer:
        kind = RoundTrainer if self._settings.reproducible else Trainer
        return kind(self._trainable_state(), corpus)

    def _trainable_state(self) -> ModelState:
        state = made_trainable(self._state())
        self._outputs = state.outputs
        self._set_inputs(state.inputs)
        return state

    def _weights_changed(self, training_is_over: bool) -> None:
        raise NotImplementedError

    def _plan_epoch(self, trainer: Trainer, number: int, pace: float = 1.0) -> Epoch:
        serial = len(self._history.epoch_losses)
        return trainer.schedule.epoch(self._settings, number, serial, pace)

    def _train_on(
        self,
        corpus: EncodedCorpus,
        callbacks: Sequence[Any] = (),
        pace: float = 1.0,
        report_delay: float = 1.0,
        course: Course | None = None,
    ) -> tuple[int, int]:
        history, epochs, course = self._history, self._settings.epochs, course or Course()
        kept = predictions = 0
        try:
            trainer = self._new_trainer(corpus)
            course.prepare(trainer)
            if not history.epoch_losses and not history.train_count:
                _check_learnable(trainer)
            if not course.first_epoch:
                history.running_training_loss = 0.0
            self._tell(callbacks, "on_train_begin")
            with listening(self.progress) as listener:
                for number in range(course.first_epoch, epochs):
                    self._tell(callbacks, "on_epoch_begin")
                    tally = self._run_epoch(trainer, number, pace, listener, report_delay, course)
                    kept, predictions = kept + tally.kept, predictions + tally.predictions
                    self._tell(callbacks, "on_epoch_end")
            trainer.check_finite()
        finally:
            self._weights_changed(training_is_over=True)
        history.train_count += 1
        if not predictions:
            warnings.warn(
                "nothing was trained: no sentence kept two known words; try sample=0",
                RuntimeWarning,
                stacklevel=3,
            )
        self._tell(callbacks, "on_train_end")
        return kept, corpus.total_words * epochs

    def _run_epoch(
        self,
        trainer: Trainer,
        number: int,
        pace: float,
        listener: ProgressListener,
        report_delay: float,
        course: Course,
    ) -> Tally:
        history, words = self._history, trainer.corpus.total_words
        epoch, started = self._plan_epoch(trainer, number, pace), time.perf_counter()
        reporter = _reporter(listener, report_delay, number, self.epochs, words, epoch.blocks)
        tally = course.run(trainer, epoch, number, reporter)
        seconds = time.perf_counter() - started
        self._weights_changed(training_is_over=False)
        history.epoch_losses.append(tally.mean_loss)
        history.running_training_loss += tally.loss
        history.total_train_time += seconds
        last_alpha = epoch.alpha - epoch.decay * len(trainer.corpus.tokens)
        history.min_alpha_yet_reached = max(last_alpha, epoch.min_alpha)
        logger.info(
            "epoch %d: %d words (%d kept) in %.1f s, loss %.4f",
            number + 1, words, tally.kept, seconds, tally.mean_loss,
        )  # fmt: skip
        return tally

    def _tell(self, callbacks: Sequence[Any], event: str) -> None:
        for callback in callbacks:
            if hasattr(callback, event):
                getattr(callback, event)(self)

    def get_latest_training_loss(self) -> float:
        """The total cost of the epochs finished so far in the latest `train()` call."""
        return self._history.running_training_loss

    def predict_output_word(
        self, context_words_list: Sequence[Word], topn: int = 10
    ) -> list[tuple[Word, float]] | None:
        """The likeliest centre words for a context, or None if no word of it has a vector."""
        rows = self._outputs.word_rows
        if not self._settings.negative or rows is None:
            raise RuntimeError("predict_output_word needs a model trained with negative > 0")
        if isinstance(context_words_list, str):
            raise TypeError("the context must be a list of words, not a string")
        words = [word for word in context_words_list if word in self.wv]
        if not words:
            logger.warning("no word of the context has a vector")
            return None
        scores = rows @ self.wv[words].sum(axis=0) / (len(words) if self.cbow_mean else 1)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        best = np.argsort(-chances)[: max(topn, 0)]
        return [(self.wv.index_to_key[i], float(chances[i])) for i in best]

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes needed to train, under gensim's keys, for this vocabulary or another size."""
        words, report = vocab_size or len(self.wv), report or {}
        rows = 4 * words * self._settings.vector_size
        report["vocab"] = words * (700 if self._settings.hs else 500)
        report.update(self._input_memory(words))
        report.update({"syn1": rows} if self._settings.hs else {})
        report.update({"syn1neg": rows} if self._settings.negative else {})
        report["total"] = sum(size for name, size in report.items() if name != "total")
        return report

    def _input_memory(self, words: int) -> dict[str, int]:
        return {"vectors": 4 * words * self._settings.vector_size}

    def init_sims(self, replace: bool = False) -> None:
        """gensim's deprecated call, which old pipelines still make."""
        self.wv.init_sims(replace=replace)


def _checked_callbacks(callbacks: Iterable[Any] | None) -> tuple[Any, ...]:
    if not isinstance(callbacks, Iterable | None):
        raise TypeError("callbacks must be a list, even of one")
    callbacks = tuple(callbacks or ())
    for callback in callbacks:
        if not any(hasattr(callback, event) for event in _EVENTS):
            raise TypeError(f"the callback {callback!r} has none of {', '.join(_EVENTS)}")
    return callbacks


def _check_learnable(trainer: Trainer) -> None:
    """Refuse a first training that could only leave the model as it started."""
    corpus, known = trainer.corpus, trainer.text.types[:, 0] >= 0
    if not corpus.total_words:
        reason = "the corpus has no words; if it is an iterator, it may have been read already"
    elif not known.any():
        reason = "no word of the corpus is in the vocabulary"
    elif corpus.longest_sentence < 2:
        reason = "every sentence is one token, with no context; is the text split into words?"
    else:
        return
    raise NothingToLearnError(reason)


def _reporter(
    listener: ProgressListener, delay: float, number: int, epochs: int, words: int, blocks: int
) -> Callable[[Tally], None]:
    logged = time.perf_counter()

    def report(tally: Tally) -> None:
        nonlocal logged
        share = tally.blocks / blocks
        done = int((number + share) * words)
        listener(Progress("training", done, epochs * words, number + 1, epochs, tally.mean_loss))
        if time.perf_counter() - logged >= delay:
            logged = time.perf_counter()
            logger.info("epoch %d: %.0f%%, loss %.4f", number + 1, 100 * share, tally.mean_loss)

    return report
