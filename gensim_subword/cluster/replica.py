"""A worker's part in training: its copy of the model, and its shards of the corpus."""

import dataclasses
import hashlib
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker

from ..foundations.arrays import Floats
from ..foundations.encoded import EncodedCorpus
from ..foundations.settings import Settings
from ..foundations.text_files import encode_files
from ..training.layout import new_rows
from ..training.state import ModelState
from ..training.trainer import Trainer
from . import counting
from .exchange import Parcel, Weights, size_of
from .rounds import Round
from .spans import Span, SpanStream

# The columns of a ledger, which has a row for each epoch and shard.
COLUMNS = 6
LOSS, PREDICTIONS, KEPT, BYTES_SENT, BYTES_RECEIVED, BLOCK_LENGTH = range(COLUMNS)

# Dask owns each replica, as an actor, and so frees it if the client dies. Tasks find it here.
_REPLICAS: "weakref.WeakValueDictionary[str, Replica]" = weakref.WeakValueDictionary()

_FEWEST_BLOCKS = 400  # of a shard, so that each round has some for every thread


class ReplicaLost(Exception):
    """A task met a restarted worker, or belongs to an attempt that has been given up."""


class ShardFacts(NamedTuple):
    words: int
    sentences: int
    longest_sentence: int
    digest: str


@dataclass(frozen=True)
class Snapshot:
    """The model after some whole rounds, with the account of what went into it."""

    state: ModelState
    rounds: int
    ledger: Floats

    @property
    def tables(self) -> list[Floats]:
        return [self.state.inputs.data, self.state.outputs.data]

    def holding(self, tables: list[Floats], rounds: int, ledger: Floats) -> "Snapshot":
        inputs = dataclasses.replace(self.state.inputs, data=tables[0])
        outputs = dataclasses.replace(self.state.outputs, data=tables[1])
        state = dataclasses.replace(self.state, inputs=inputs, outputs=outputs)
        return Snapshot(state, rounds, ledger)


def call(name: bytes, attempt: int, method: Callable[..., Any], *arguments: Any) -> Any:
    """Run a method of the replica called `name`. Only `survey` may open a new attempt.

    A worker that restarts at its old address gets an empty replica, which is in no attempt.
    """
    replica = _REPLICAS.get(name.decode())
    if replica is None:
        raise ReplicaLost
    with replica.lock:
        if method is Replica.survey:
            replica.attempt = max(replica.attempt, attempt)
        if replica.attempt != attempt:
            raise ReplicaLost
        return method(replica, *arguments)


class Replica:
    """Only `load` and `apply` change the agreed weights, so any other task can be run again."""

    def __init__(self, name: str) -> None:
        self.lock, self.attempt = threading.Lock(), -1
        self._corpora: dict[int, tuple[EncodedCorpus, ShardFacts]] = {}
        self._trainers: dict[int, Trainer] = {}
        self._model: Snapshot | None = None
        _REPLICAS[name] = self

    def survey(self, shards: list[int]) -> int:
        """Drop all other shards. Returns how many rounds have been applied; -1 without a model."""
        for shard in self._corpora.keys() - shards:
            del self._corpora[shard]
            self._trainers.pop(shard, None)
        return -1 if self._model is None else self._model.rounds

    def encode(self, shard: int, spans: list[Span], settings: Settings) -> ShardFacts:
        if shard not in self._corpora:
            for span in spans:
                span.check_reachable()
            files: list[Any] = [
                span.path if span.is_whole else SpanStream(span, settings.encoding)
                for span in spans
            ]
            corpus = encode_files(files, settings.encoding, settings.tokenizer, lambda _: None)
            self._corpora[shard] = corpus, _facts_of(corpus)
        return self._corpora[shard][1]

    def count(self, shard: int, slices: int) -> list[counting.Counted]:
        return counting.deal(self._corpora[shard][0], shard, slices)

    def load(self, snapshot: Snapshot, threads: int | None) -> None:
        self._model, self._trainers = None, {}
        _check_room(sum(table.nbytes for table in snapshot.tables))
        self._threads = threads or get_worker().state.nthreads
        tables = [new_rows(*table.shape) for table in snapshot.tables]
        for table, source in zip(tables, snapshot.tables, strict=True):
            table[:] = source
        self._weights = Weights(tables)
        self._model = snapshot.holding(tables, snapshot.rounds, snapshot.ledger.copy())

    def snapshot(self) -> Snapshot:
        assert self._model is not None
        if self._trainers:  # They all train the same tables.
            next(iter(self._trainers.values())).check_finite()
        tables = [table.copy() for table in self._weights.agreed]
        return self._model.holding(tables, self._model.rounds, self._model.ledger.copy())

    def train(self, shard: int, step: Round, slices: int) -> list[Parcel | Floats]:
        """Train from the agreed weights. Returns a parcel for each slice, then a ledger's row."""
        assert self._model is not None
        if self._model.rounds != step.number:
            raise ReplicaLost
        if shard not in self._trainers:
            self._trainers[shard] = self._new_trainer(self._model, shard)
        trainer = self._trainers[shard]
        serial = step.epoch * self._model.ledger.shape[1] + shard
        epoch = trainer.schedule.epoch(trainer.settings, step.epoch, serial)
        tally = trainer.run(epoch, turns=step.turns(epoch.blocks))
        parcels = self._weights.take(slices)
        entry = np.zeros(COLUMNS)
        entry[[LOSS, PREDICTIONS, KEPT]] = tally.loss, tally.predictions, tally.kept
        entry[BYTES_SENT] = sum(map(size_of, parcels))
        entry[BLOCK_LENGTH] = 0 if step.number else epoch.block_length
        return [*parcels, entry]

    def _new_trainer(self, model: Snapshot, shard: int) -> Trainer:
        settings = model.state.settings.replace(workers=self._threads)
        state = dataclasses.replace(model.state, settings=settings)
        trainer = Trainer(state, self._corpora[shard][0])
        if length := int(model.ledger[0, shard, BLOCK_LENGTH]):
            trainer.keep_block_length(length)
        else:
            trainer.schedule = trainer.schedule.with_blocks(_FEWEST_BLOCKS)
        return trainer

    def apply(self, step: Round, merged: list[Parcel], entries: list[Floats]) -> Floats:
        """Take in a whole round, with each shard's entry. Returns the ledger."""
        assert self._model is not None
        if self._model.rounds != step.number:
            raise ReplicaLost
        for parcel in merged:
            self._weights.apply(parcel)
        ledger = self._model.ledger.copy()
        ledger[step.epoch] += entries
        ledger[step.epoch, :, BYTES_RECEIVED] += sum(map(size_of, merged))
        self._model = Snapshot(self._model.state, step.number + 1, ledger)
        return ledger


def _facts_of(corpus: EncodedCorpus) -> ShardFacts:
    digest = hashlib.sha256("\n".join(map(str, corpus.words)).encode("utf-8", "surrogatepass"))
    for at in range(0, len(corpus.tokens), 1 << 24):
        digest.update(corpus.tokens[at : at + (1 << 24)].data)
        corpus.release_pages()
    return ShardFacts(
        corpus.total_words, corpus.sentences, corpus.longest_sentence, digest.hexdigest()
    )


def _check_room(model: int) -> None:
    """Dask pauses a worker at 80% of its limit, and one that cannot spill would stay paused."""
    needed, limit = 3 * model / 0.8, get_worker().memory_manager.memory_limit
    if limit and needed > limit:
        raise MemoryError(
            f"each worker needs a memory limit of {needed / 1e9:,.2f} GB for this model, and one "
            f"has {limit / 1e9:,.2f} GB. Run one worker a machine, or lower vector_size or bucket."
        )
