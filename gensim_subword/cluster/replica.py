"""A worker's part in training: its copy of the model, and its shards of the corpus."""

import dataclasses
import hashlib
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any, NamedTuple

from distributed import get_worker

from ..arrays import Floats
from ..corpus.encoded import EncodedCorpus
from ..corpus.records import Records
from ..corpus.segmentation import check_segmented
from ..corpus.text_files import encode_files
from ..simd.memory import CACHE_LINE
from ..weights.allocation import new_rows
from . import counting, exchange
from .changes import Changes
from .exchange import Parcel, Piece, Weights
from .rounds import Round
from .shard import Shard
from .snapshot import BYTES_RECEIVED, BYTES_SENT, Snapshot
from .spans import Span

# Dask owns each replica, as an actor, and so frees it if the client dies. Tasks find it here.
_REPLICAS: "weakref.WeakValueDictionary[str, Replica]" = weakref.WeakValueDictionary()


class ReplicaLost(Exception):
    """A task met a restarted worker, or belongs to an attempt that has been given up."""


class ShardFacts(NamedTuple):
    words: int
    sentences: int
    longest_sentence: int
    digest: str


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
    """Only `load` and `commit` change the model for good. A new attempt undoes all else."""

    def __init__(self, name: str) -> None:
        self.lock, self.attempt = threading.Lock(), -1
        self._corpora: dict[int, tuple[EncodedCorpus, ShardFacts]] = {}
        self._shards: dict[int, Shard] = {}
        self._model: Snapshot | None = None
        self._next = 0  # the round whose turn it is
        self._sent: dict[int, dict[Piece, Changes]] = {}  # by shard, and not merged yet
        # Not one of Dask's threads, so that a worker with only one can still merge meanwhile.
        self._ahead = ThreadPoolExecutor(1, "gensim-subword")
        self._head_start: Future[None] | None = None
        _REPLICAS[name] = self

    def survey(self, shards: list[int]) -> int:
        """Go back to the last full merge, and drop all other shards.

        Returns how many rounds the model has had; -1 without a model.
        """
        if self._head_start is not None:
            wait([self._head_start])
        self._head_start, self._sent = None, {}
        for shard in self._corpora.keys() - shards:
            del self._corpora[shard]
            self._shards.pop(shard, None)
        if self._model is None:
            return -1
        self._weights.go_back()
        for kept in self._shards.values():
            self._weights.reset(kept.tables)
            kept.open_ledger(self._model.ledger)
        self._next = self._model.rounds
        return self._next

    def encode(
        self, shard: int, spans: list[Span], reading: Records, tokenizer: str | None
    ) -> ShardFacts:
        if shard not in self._corpora:
            for span in spans:
                span.check_reachable()
            with ExitStack() as opened:
                files = [opened.enter_context(span.open(reading.codec)) for span in spans]
                records = dataclasses.replace(reading, source=files)
                corpus = encode_files(records, reading.codec, tokenizer, lambda _: None)
            check_segmented(corpus)
            self._corpora[shard] = corpus, _facts_of(corpus)
        return self._corpora[shard][1]

    def count(self, slices: int) -> dict[tuple[int, int], counting.Counted]:
        return {
            (shard, part): counted
            for shard, (corpus, _) in self._corpora.items()
            for part, counted in enumerate(counting.deal(corpus, shard, slices))
        }

    def load(self, snapshot: Snapshot, threads: int | None) -> None:
        self._model, self._shards = None, {}
        _check_room(snapshot, len(self._corpora))
        self._threads = threads or get_worker().state.nthreads
        tables = [padded(table) for table in snapshot.tables]
        self._weights = Weights(tables, snapshot.busy, self._threads)
        self._model, self._next = snapshot.holding(tables), snapshot.rounds

    def snapshot(self) -> Snapshot:
        assert self._model is not None
        for shard in self._shards.values():
            shard.backend.check_finite()
        return self._model.holding(list(self._weights.agreed), copy=True)

    def train(
        self, step: Round, coming: Round | None, slices: int, merged: list[Parcel]
    ) -> dict[tuple[int, int], Parcel]:
        """Train a round, and make a start on the `coming` one while the parcels travel.

        `merged` is from the round before, if that was in this stage. Returns each shard's parcel
        for each slice.
        """
        assert self._model is not None
        if self._next != step.number:
            raise ReplicaLost
        self._next += 1
        for number in self._corpora.keys() - self._shards.keys():
            _check_room(self._model, len(self._corpora))
            corpus, tables = self._corpora[number][0], self._weights.new_copy()
            self._shards[number] = Shard(number, corpus, self._model, tables, self._threads)
        received = exchange.joined(merged)
        if self._head_start is not None:
            self._head_start.result()
            copies = [(shard.tables, self._sent[n]) for n, shard in self._shards.items()]
            self._weights.catch_up(received, copies)
        self._train(step if self._head_start is None else step.parted()[1])

        parcels = {}
        for number, shard in self._shards.items():
            sent = self._sent[number] = self._weights.take(shard.tables, step.full)
            shard.ledger[step.epoch, 0, BYTES_SENT] += exchange.size_of(sent)
            shard.ledger[step.epoch, 0, BYTES_RECEIVED] += exchange.size_of(received)
            for part, parcel in enumerate(exchange.deal(sent, shard.ledger.copy(), slices)):
                parcels[number, part] = parcel
        self._head_start = None
        if coming is not None:
            self._head_start = self._ahead.submit(self._train, coming.parted()[0])
        return parcels

    def _train(self, step: Round) -> None:
        for shard in self._shards.values():
            shard.train(step)

    def commit(self, step: Round, merged: list[Parcel]) -> Floats:
        """Take in the full merge that ends a stage. Returns the ledger."""
        assert self._model is not None
        if self._next != step.number + 1 or not self._sent:
            raise ReplicaLost
        self._sent, ledger, received = {}, merged[0].ledger.copy(), exchange.joined(merged)
        ledger[step.epoch, :, BYTES_RECEIVED] += exchange.size_of(received)
        self._weights.commit(received, [s.tables for s in self._shards.values()])
        for shard in self._shards.values():
            shard.open_ledger(ledger)
        self._model = dataclasses.replace(self._model, rounds=self._next, ledger=ledger)
        return ledger


def merge(threads: int | None, *parcels: Parcel) -> Parcel:
    return exchange.merge(threads or get_worker().state.nthreads, *parcels)


def ledger_of(parcel: Parcel) -> Floats:
    return parcel.ledger


def padded(table: Floats) -> Floats:
    """A copy whose rows are whole cache lines. They train faster, and need no masks to exchange."""
    rows, width = table.shape
    copy = new_rows(rows, width + -width % (CACHE_LINE // 4))
    copy[:, :width] = table
    return copy


def _facts_of(corpus: EncodedCorpus) -> ShardFacts:
    digest = hashlib.sha256("\n".join(map(str, corpus.words)).encode("utf-8", "surrogatepass"))
    for tokens in corpus.chunks():
        digest.update(tokens.data)
    return ShardFacts(
        corpus.total_words, corpus.sentences, corpus.longest_sentence, digest.hexdigest()
    )


def _check_room(model: Snapshot, shards: int) -> None:
    """Dask pauses a worker at 80% of its limit, and one that cannot spill would stay paused."""
    size = sum(table.nbytes for table in model.tables)
    # The agreed tables, a copy for each shard, and one on its way in or out.
    needed, limit = (shards + 2) * size / 0.8, get_worker().memory_manager.memory_limit
    if limit and needed > limit:
        raise MemoryError(
            f"a worker needs a memory limit of {needed / 1e9:,.2f} GB for this model and its "
            f"{shards} of the shards, and has {limit / 1e9:,.2f} GB. Run one worker and one shard "
            "a machine, or lower vector_size or bucket."
        )
