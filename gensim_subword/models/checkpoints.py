"""A training run that records how far it has come, and goes on from there after a kill."""

import dataclasses
import json
import logging
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from ..boundary.formats.archive import MAGIC, Archive, read_archive, write_archive
from ..boundary.formats.source import reading
from ..foundations.encoded import EncodedCorpus
from ..foundations.files import PathLike, check_writable
from ..foundations.kernels.plan import Epoch
from ..training.trainer import Tally, Trainer
from .base import Course, EmbeddingModel

logger = logging.getLogger(__name__)

_TURNS_A_THREAD = 64  # blocks between chances to save: up to three million words
_TRAINING_PER_SAVING = 20  # so saving takes at most a twentieth of the time
_LONGEST_WAIT = 600.0  # seconds; until then, a kill loses about a tenth of the work
_TOKENS_A_BATCH = 1 << 22


class Checkpoints(Course):
    """Random draws are keyed by epoch and turn, so those two and the weights are the whole run."""

    def __init__(self, path: PathLike) -> None:
        check_writable(path)
        self.path = Path(path).expanduser()
        self._stored = self._read() if self.path.exists() else None
        self._tally = Tally()  # of the epoch in progress
        self._block_length: int | None = None  # in which the tally counts
        self._started = self._due = time.monotonic()

    def resume(self, model: EmbeddingModel, corpus: EncodedCorpus) -> bool:
        """Follow this run, and give the model its stored state if there is one."""
        self._model, self._fingerprint = model, _fingerprint(corpus)
        stored, self._stored = self._stored, None
        if stored is None:
            return False
        saved, mark = type(model)._unpack(stored), stored.fields["checkpoint"]
        settings = saved._settings.replace(workers=model.workers)
        changes = [
            f"{name}={value!r}"
            for name, value in dataclasses.asdict(settings).items()
            if value != getattr(model, name)
        ]
        if changes or mark["corpus"] != self._fingerprint:
            raise ValueError(
                f"the checkpoint {self.path} is of a run with "
                f"{', '.join(changes) or 'another corpus'}; repeat that run, or delete the file"
            )
        model._restore(dataclasses.replace(saved._state(), settings=settings))
        self.first_epoch, self._block_length = mark["epoch"], mark.get("block_length")
        # A count of blocks of unknown length marks no place, so that epoch is trained again.
        self._tally = Tally(**mark["tally"]) if self._block_length else Tally()
        return True

    def prepare(self, trainer: Trainer) -> None:
        self._block_length = self._block_length or trainer.schedule.block_length
        trainer.keep_block_length(self._block_length)

    def run(
        self, trainer: Trainer, epoch: Epoch, number: int, report: Callable[[Tally], None]
    ) -> Tally:
        step = _TURNS_A_THREAD * trainer.settings.threads
        for turn in range(self._tally.blocks, epoch.blocks, step):
            if time.monotonic() >= self._due:
                trainer.check_finite()
                self._save(number)
            turns = range(turn, min(turn + step, epoch.blocks))
            part = trainer.run(epoch, lambda so_far: report(self._with(so_far)), turns)
            self._tally = self._with(part)
        tally, self._tally = self._tally, Tally()
        return tally

    def _with(self, part: Tally) -> Tally:
        return Tally(**{name: n + getattr(part, name) for name, n in vars(self._tally).items()})

    def _save(self, number: int) -> None:
        began = time.monotonic()
        self._model._weights_changed(training_is_over=False)
        archive = self._model._pack()
        mark = {"corpus": self._fingerprint, "epoch": number, "tally": vars(self._tally)}
        archive.fields["checkpoint"] = mark | {"block_length": self._block_length}
        write_archive(archive, self.path)
        now = time.monotonic()
        wait = min((now - self._started) / 10, _LONGEST_WAIT)
        self._due = now + max(wait, _TRAINING_PER_SAVING * (now - began))
        logger.info("saved a checkpoint of epoch %d in %s", number + 1, self.path)

    def _read(self) -> Archive:
        with reading(self.path) as source:
            stored = read_archive(source, False) if source.peek(len(MAGIC)) == MAGIC else Archive()
        if "checkpoint" not in stored.fields:
            raise ValueError(f"{self.path} exists and is not a checkpoint; choose another name")
        return stored


def _fingerprint(corpus: EncodedCorpus) -> list[int]:
    checksum = zlib.crc32(json.dumps(corpus.words).encode())
    for at in range(0, len(corpus.tokens), _TOKENS_A_BATCH):
        checksum = zlib.crc32(corpus.tokens[at : at + _TOKENS_A_BATCH].data, checksum)
        corpus.release_pages()
    return [len(corpus.tokens), checksum]
