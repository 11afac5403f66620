"""One call to `train`: its epochs, with their readings, callbacks, reports and checkpoints."""

import json
import logging
import time
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..errors import NothingToLearnError
from ..formats.checkpoint import Checkpoint
from ..settings import Settings
from ..training.backend import Backend, Tally
from ..training.job import Job
from ..training.progress import Progress, ProgressListener
from ..training.schedule import Epoch
from ..weights.state import ModelState

logger = logging.getLogger(__name__)

_EVENTS = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"
_SECONDS_BETWEEN_REPORTS = 0.1
_TURNS_A_THREAD = 64  # blocks between chances to save: up to three million words
_TRAINING_PER_SAVING = 20  # so saving takes at most a twentieth of the time
_LONGEST_WAIT = 600.0  # seconds; until then, a kill loses about a tenth of the work


@dataclass
class Run:
    """The model is looked at anew for each epoch, so that what a callback did to it counts."""

    model: Any
    # Gives the next pass over the corpus. It calls back with the words read so far.
    read: Callable[[Callable[[int], object]], EncodedCorpus]
    changing: bool  # whether each epoch needs a pass of its own
    prepare: Callable[[EncodedCorpus], Backend]
    rows_changed: Callable[[], None]
    restore: Callable[[ModelState], None]
    listener: ProgressListener
    callbacks: Sequence[Any] = ()
    checkpoint: Checkpoint | None = None
    total_examples: int = 0
    total_words: int = 0
    report_delay: float = 1.0

    def __post_init__(self) -> None:
        self._epochs: int = self.model.epochs
        self._ahead: EncodedCorpus | None = None
        self._started = self._logged = self._saving_due = time.monotonic()
        self._reported = 0.0

    def train(self) -> tuple[int, int]:
        """Returns the words trained on and the words read."""
        model, backend, whole, words = self.model, None, Tally(), 0
        corpus = None if self.changing else self._read_first()
        first, done, block_length = self._resume(corpus)
        # In gensim's words, which programs look for in their logs.
        if model.hs and model.negative:
            logger.warning("Both hierarchical softmax and negative sampling are activated.")
        if model.alpha > model.min_alpha_yet_reached and model.train_count:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        self._tell("on_train_begin")
        for number in range(first, self._epochs):
            self._tell("on_epoch_begin")
            if corpus is None:
                corpus = self._read_first()
            elif self.changing:
                corpus, self._ahead = self._ahead or self.read(lambda _: None), None
            if backend is None or self.callbacks or backend.job.corpus is not corpus:
                backend = self.prepare(corpus)
                if block_length:
                    backend.keep_block_length(block_length)
            if not model.epoch_losses and not model.train_count and not self._streams(corpus):
                check_learnable(corpus.total_words, corpus.longest_sentence, backend.job)
            tally = self._train_epoch(backend, number, done)
            whole, words, done, block_length = (
                whole.plus(tally),
                words + corpus.total_words,
                Tally(),
                0,
            )
            if self.callbacks or self.changing or number + 1 == self._epochs:
                backend.check_finite()
            self._tell("on_epoch_end")
        if self.checkpoint is not None:
            self._save(self._epochs, Tally(), 0)
        if backend is not None and not whole.predictions:
            self._nothing_learned(backend)
        model.train_count += 1
        self._tell("on_train_end")
        return whole.kept, words

    def _nothing_learned(self, backend: Backend) -> None:
        model, job = self.model, backend.job
        paired = job.documents is not None or _has_a_pair(job)
        reason = why_nothing_learned(job.settings, paired)
        # gensim's manual has two-line examples, of which the default `sample` often leaves nothing.
        toy = paired and model.sample == Settings.sample
        if model.train_count or any(model.epoch_losses) or toy or self._streams(job.corpus):
            warnings.warn(reason, RuntimeWarning, stacklevel=5)
        else:
            model.epoch_losses.clear()
            raise NothingToLearnError(reason)

    def _streams(self, corpus: EncodedCorpus) -> bool:
        """Whether a program gives its sentences one a call. The first may well teach nothing."""
        return bool(corpus.sentences == 1 < self.model.corpus_count)

    def _read_first(self) -> EncodedCorpus:
        return self.read(lambda words: self.listener(Progress("reading", words)))

    def _train_epoch(self, backend: Backend, number: int, done: Tally) -> Tally:
        """`done` is what a resumed epoch had trained before."""
        model, corpus, settings = self.model, backend.job.corpus, backend.job.settings
        if self.total_examples and not (self.total_words and corpus.from_file):
            pace = corpus.sentences / self.total_examples
        else:
            pace = corpus.total_words / self.total_words if self.total_words else 1.0
        epoch = backend.schedule.epoch(settings, number, len(model.epoch_losses), pace)
        # A callback may change the corpus, so with one, a pass must wait for its epoch.
        read_ahead = self.changing and not self.callbacks and number + 1 < self._epochs

        def watch(so_far: Callable[[], Tally]) -> None:
            def report(_: int = 0) -> None:
                if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
                    self._report(corpus, epoch, number, done.plus(so_far()))

            report()
            if read_ahead and self._ahead is None:
                self._ahead = self.read(report)

        started = time.perf_counter()
        step = epoch.blocks if self.checkpoint is None else _TURNS_A_THREAD * settings.threads
        for turn in range(done.blocks, epoch.blocks, step):
            if self.checkpoint is not None and time.monotonic() >= self._saving_due:
                backend.check_finite()
                self._save(number, done, epoch.block_length)
            try:
                done = done.plus(
                    backend.run(epoch, range(turn, min(turn + step, epoch.blocks)), watch)
                )
            finally:
                self.rows_changed()
        self._report(corpus, epoch, number, done)
        seconds = time.perf_counter() - started
        model.epoch_losses.append(done.mean_loss)
        model.running_training_loss += done.loss
        model.total_train_time += seconds
        last_alpha = epoch.alpha - epoch.decay * len(corpus.tokens)
        model.min_alpha_yet_reached = max(last_alpha, epoch.min_alpha)
        logger.info(
            "epoch %d: %d words (%d kept) in %.1f s, loss %.4f",
            number + 1, corpus.total_words, done.kept, seconds, done.mean_loss,
        )  # fmt: skip
        return done

    def _report(self, corpus: EncodedCorpus, epoch: Epoch, number: int, tally: Tally) -> None:
        share, words, loss = tally.blocks / epoch.blocks, corpus.total_words, tally.mean_loss
        done, self._reported = int((number + share) * words), time.monotonic()
        self.listener(
            Progress("training", done, self._epochs * words, number + 1, self._epochs, loss)
        )
        if self._reported - self._logged >= self.report_delay:
            self._logged = self._reported
            logger.info("epoch %d: %.0f%%, loss %.4f", number + 1, 100 * share, loss)

    def _resume(self, corpus: EncodedCorpus | None) -> tuple[int, Tally, int]:
        """Draws are keyed by epoch and position, so the weights and these are the whole run."""
        if self.checkpoint is not None:
            fingerprint = None if corpus is None else _fingerprint(corpus)
            if stored := self.checkpoint.resume(self.model.to_state(), corpus=fingerprint):
                self.restore(stored)
                mark = self.checkpoint.mark
                logger.warning(
                    "resuming epoch %d from %s",
                    min(mark["epoch"] + 1, self._epochs),
                    self.checkpoint.path,
                )
                return mark["epoch"], Tally(**mark["tally"]), mark["block_length"]
        self.model.running_training_loss = 0.0
        return 0, Tally(), 0

    def _save(self, number: int, done: Tally, block_length: int) -> None:
        assert self.checkpoint is not None
        began, place = time.monotonic(), {"tally": done._asdict(), "block_length": block_length}
        self.checkpoint.write(self.model.to_state(), epoch=number, **place)
        now = time.monotonic()
        wait = min((now - self._started) / 10, _LONGEST_WAIT)
        self._saving_due = now + max(wait, _TRAINING_PER_SAVING * (now - began))
        logger.info("saved a checkpoint in %s", self.checkpoint.path)

    def _tell(self, event: str) -> None:
        for callback in self.callbacks:
            if hasattr(callback, event):
                getattr(callback, event)(self.model)


def checked_callbacks(callbacks: Iterable[Any] | None) -> tuple[Any, ...]:
    if not isinstance(callbacks, Iterable | None):
        raise TypeError("callbacks must be a list, even of one")
    callbacks = tuple(callbacks or ())
    for callback in callbacks:
        if not any(hasattr(callback, event) for event in _EVENTS):
            raise TypeError(f"the callback {callback!r} has none of {', '.join(_EVENTS)}")
    return callbacks


def check_learnable(words: int, longest_sentence: int, job: Job | None = None) -> None:
    """Refuse a first training that could only leave the model as it started."""
    if not words:
        reason = "the corpus has no words; if it is an iterator, it may have been read already"
    elif job is not None and not len(job.network.words):
        reason = "no word of the corpus is in the vocabulary"
    elif longest_sentence < 2 and (job is None or job.documents is None):
        reason = "every sentence is one token, with no context; is the text split into words?"
    else:
        return
    raise NothingToLearnError(reason)


def why_nothing_learned(settings: Settings, paired: bool | None = True) -> str:
    """`paired` is whether any sentence has two known words, if that is known."""
    if paired is None:
        return "nothing was trained: no sentence kept two words; try sample=0 or a lower min_count"
    if paired:
        return f"nothing was trained: sample={settings.sample:g} left too few words; try sample=0"
    return (
        "nothing was trained: no sentence has two words of the vocabulary. "
        f"Lower min_count={settings.min_count}, or use more text."
    )


def _has_a_pair(job: Job) -> bool:
    known, carried = job.text.types[:, 0] >= 0, 0.0
    for tokens in job.corpus.chunks():
        counts = np.bincount(np.cumsum(tokens == 0), known[tokens])
        counts[0] += carried
        if counts.max() > 1:
            return True
        carried = counts[-1]
    return False


def _fingerprint(corpus: EncodedCorpus) -> list[int]:
    checksum = zlib.crc32(json.dumps(corpus.words).encode())
    for tokens in corpus.chunks():
        checksum = zlib.crc32(tokens.data, checksum)
    return [len(corpus.tokens), checksum]
