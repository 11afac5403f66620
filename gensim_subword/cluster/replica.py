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

from ..arrays import Floats
from ..corpus.encoded import EncodedCorpus
from ..corpus.records import Records
from ..corpus.segmentation import check_segmented
from ..corpus.text_files import encode_files
from ..training.backend import Backend
from ..training.backends import backend_for
from ..training.job import Job
from ..training.tuning import FEWEST_BLOCKS, SHORTEST_BLOCK
from ..vocabulary.sampling import Noise, noise_shares
from ..weights.allocation import new_rows
from ..weights.compose import InputRows
from ..weights.state import ModelState
from . import counting
from .exchange import Parcel, Weights, size_of
from .rounds import Round
from .spans import Span, SpanStream

# The columns of a ledger, which has a row for each epoch and shard.
COLUMNS = 6
LOSS, PREDICTIONS, KEPT, BYTES_SENT, BYTES_RECEIVED, BLOCK_LENGTH = range(COLUMNS)

# Dask owns each replica, as an actor, and so frees it if the client dies. Tasks find it here.
_REPLICAS: "weakref.WeakValueDictionary[str, Replica]" = weakref.WeakValueDictionary()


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
        (own, table), outputs = self.state.inputs, self.state.outputs[:2]
        return [own, table.data, *(rows for rows in outputs if rows is not None)]

    def holding(self, tables: list[Floats], rounds: int, ledger: Floats) -> "Snapshot":
        own, shared, *rest = tables
        inputs = InputRows(own, dataclasses.replace(self.state.inputs.table, data=shared))
        syn1neg, syn1 = (None if rows is None else rest.pop(0) for rows in self.state.outputs[:2])
        outputs = self.state.outputs._replace(syn1neg=syn1neg, syn1=syn1)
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
        self._backends: dict[int, Backend] = {}
        self._model: Snapshot | None = None
        _REPLICAS[name] = self

    def survey(self, shards: list[int]) -> int:
        """Drop all other shards. Returns how many rounds have been applied; -1 without a model."""
        for shard in self._corpora.keys() - shards:
            del self._corpora[shard]
            self._backends.pop(shard, None)
        return -1 if self._model is None else self._model.rounds

    def encode(
        self, shard: int, spans: list[Span], reading: Records, tokenizer: str | None
    ) -> ShardFacts:
        if shard not in self._corpora:
            for span in spans:
                span.check_reachable()
            files: list[Any] = [
                span.path if span.is_whole else SpanStream(span, reading.codec) for span in spans
            ]
            records = dataclasses.replace(reading, source=files)
            corpus = encode_files(records, reading.codec, tokenizer, lambda _: None)
            check_segmented(corpus)
            self._corpora[shard] = corpus, _facts_of(corpus)
        return self._corpora[shard][1]

    def count(self, shard: int, slices: int) -> list[counting.Counted]:
        return counting.deal(self._corpora[shard][0], shard, slices)

    def load(self, snapshot: Snapshot, threads: int | None) -> None:
        self._model, self._backends = None, {}
        _check_room(sum(table.nbytes for table in snapshot.tables))
        self._threads = threads or get_worker().state.nthreads
        tables = [new_rows(*table.shape) for table in snapshot.tables]
        for table, source in zip(tables, snapshot.tables, strict=True):
            table[:] = source
        self._weights = Weights(tables)
        self._model = snapshot.holding(tables, snapshot.rounds, snapshot.ledger.copy())

    def snapshot(self) -> Snapshot:
        assert self._model is not None
        for backend in self._backends.values():
            backend.check_finite()
        tables = [table.copy() for table in self._weights.agreed]
        return self._model.holding(tables, self._model.rounds, self._model.ledger.copy())

    def train(self, shard: int, step: Round, slices: int) -> list[Parcel | Floats]:
        """Train from the agreed weights. Returns a parcel for each slice, then a ledger's row."""
        assert self._model is not None
        if self._model.rounds != step.number:
            raise ReplicaLost
        if shard not in self._backends:
            self._backends[shard] = self._new_backend(self._model, shard)
        backend = self._backends[shard]
        serial = step.epoch * self._model.ledger.shape[1] + shard
        epoch = backend.schedule.epoch(backend.job.settings, step.epoch, serial)
        tally = backend.run(epoch, step.turns(epoch.blocks))
        parcels = self._weights.take(slices)
        entry = np.zeros(COLUMNS)
        entry[[LOSS, PREDICTIONS, KEPT]] = tally.loss, tally.predictions, tally.kept
        entry[BYTES_SENT] = sum(map(size_of, parcels))
        entry[BLOCK_LENGTH] = epoch.block_length
        return [*parcels, entry]

    def _new_backend(self, model: Snapshot, shard: int) -> Backend:
        state, corpus = model.state, self._corpora[shard][0]
        settings, words = (
            state.settings.replace(workers=self._threads, reproducible=False),
            state.vocabulary.words,
        )
        index = dict(zip(words, range(len(words)), strict=True))
        indexes = np.array([index.get(word, -1) for word in corpus.words], np.int64)
        noise = Noise(noise_shares(state.vocabulary.counts, settings.ns_exponent))
        job = Job.of(dataclasses.replace(state, settings=settings), corpus, indexes, noise)
        # Merging undoes much of the targets' changes, but not what inputs had made of them.
        backend = backend_for(
            dataclasses.replace(job, share_seen=float(model.ledger.shape[1] == 1))
        )
        # A round is made of whole blocks, and should have some for every thread.
        longest = max(len(corpus.tokens) // FEWEST_BLOCKS, SHORTEST_BLOCK)
        chosen = min(backend.schedule.block_length, longest)
        backend.keep_block_length(int(model.ledger[0, shard, BLOCK_LENGTH]) or chosen)
        return backend

    def apply(self, step: Round, merged: list[Parcel], entries: list[Floats]) -> Floats:
        """Take in a whole round, with each shard's entry. Returns the ledger."""
        assert self._model is not None
        if self._model.rounds != step.number:
            raise ReplicaLost
        for parcel in merged:
            self._weights.apply(parcel)
        ledger = self._model.ledger.copy()
        ledger[step.epoch] += entries
        ledger[0, :, BLOCK_LENGTH] = [entry[BLOCK_LENGTH] for entry in entries]
        ledger[step.epoch, :, BYTES_RECEIVED] += sum(map(size_of, merged))
        self._model = Snapshot(self._model.state, step.number + 1, ledger)
        return ledger


def _facts_of(corpus: EncodedCorpus) -> ShardFacts:
    digest = hashlib.sha256("\n".join(map(str, corpus.words)).encode("utf-8", "surrogatepass"))
    for tokens in corpus.chunks():
        digest.update(tokens.data)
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
