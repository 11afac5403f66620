"""The workers of one training, as the client directs them and makes up for their loss.

Every task is tied to its worker, so Dask never repeats one elsewhere. When a worker goes, the
client gives up the *attempt*: workers refuse what is left of its tasks, and all take the newest
model that any of them holds. A replica keeps a stage whole or not at all, so nothing counts twice.
"""

import asyncio
import concurrent.futures
import logging
import uuid
import weakref
from collections import ChainMap, deque
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker

from ..arrays import Floats
from ..corpus.records import Records
from ..settings import Settings
from ..vocabulary.counts import TokenCounts
from . import counting, replica
from .connection import check_reachable, live_workers
from .replica import Replica, ReplicaLost, ShardFacts, call
from .rounds import Round, slices_for
from .snapshot import Snapshot
from .spans import Span

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Dealt = dict[tuple[int, int], Any]  # by shard, and by the slice that it belongs to
Report = Callable[[Round, Floats], object]  # hears of a round, with the ledger after it

_SECONDS_BETWEEN_CHECKS = 0.5
# Dask restarts a dead worker within this, which spares the others from encoding its shards.
_SECONDS_FOR_A_RESTART = 10
_LOSSES_IN_A_ROW = 4
_ROUNDS_AHEAD = 2  # with the scheduler, so that no worker waits for the client


class Coordinator:
    def __init__(
        self,
        client: Client,
        shards: list[list[Span]],
        reading: Records,
        settings: Settings,
        threads: int | None,
    ) -> None:
        self._client, self._shards, self._settings = client, shards, settings
        self._reading, self._threads = reading, threads
        self._homes: dict[int, str] = {}  # each shard's worker
        self._replicas: dict[str, Future] = {}  # each of those workers' replica
        self._futures: weakref.WeakSet[Future] = weakref.WeakSet()
        self._attempt, self._settled = 0, False
        self._kept: Snapshot | None = None  # the client's copy, should every worker be lost
        self.facts: list[ShardFacts] = []
        self.rounds = 0  # how many are in the workers' model

    def close(self) -> None:
        self._give_up_tasks()
        self._replicas.clear()

    def _give_up_tasks(self) -> None:
        """A traceback would keep the coming rounds alive. This also ends any wait for them."""
        for future in list(self._futures):
            future.release()

    def count_words(self, min_count: int) -> TokenCounts:
        def count() -> list[counting.Counted]:
            dealt = {w: self._ask(w, Replica.count, len(self._replicas)) for w in self._replicas}
            return self._gather(self._shuffle(dealt, list(dealt), counting.add_up, min_count))

        return counting.joined(self._despite_losses(count))

    def start_from(self, snapshot: Snapshot) -> None:
        self._kept, self.rounds, self._settled = snapshot, snapshot.rounds, False

    def advance(self, plan: Sequence[Round], report: Report) -> None:
        """Train the plan's next stage, unless a lost worker turns out to have ended the last."""
        self._despite_losses(lambda: self._train(plan, report) if self.rounds < len(plan) else None)

    def fetch(self) -> Snapshot:
        self._kept = self._despite_losses(
            lambda: self._gather(self._ask(self._homes[0], Replica.snapshot))
        )
        assert self._kept is not None
        return self._kept

    def _train(self, plan: Sequence[Round], report: Report) -> None:
        workers, ledgers = deque(self._replicas), deque[Future]()
        merged: list[Future] = []
        for step in plan[self.rounds :]:
            coming = None if step.full else plan[step.number + 1]
            workers.rotate(slices := slices_for(self._size_of(step), len(workers)))
            trained = {
                w: self._ask(w, Replica.train, step, coming, slices, merged) for w in workers
            }
            merged = self._shuffle(trained, list(workers)[:slices], replica.merge, self._threads)
            if step.full:
                break
            ledgers.append(self._submit(workers[0], replica.ledger_of, merged[0]))
            if len(ledgers) > _ROUNDS_AHEAD:
                report(plan[step.number - _ROUNDS_AHEAD], self._gather(ledgers.popleft()))
        committed = self._gather([self._ask(w, Replica.commit, step, merged) for w in workers])
        self.rounds = step.number + 1
        report(step, committed[0])

    def _size_of(self, step: Round) -> int:
        """About the most bytes that a shard sends."""
        assert self._kept is not None
        rows = self._kept.tables if step.full else self._kept.busy
        return sum(map(len, rows)) * self._settings.vector_size

    def _shuffle(
        self, dealt: dict[str, Future], workers: list[str], combine: Callable[..., Any], first: Any
    ) -> list[Future]:
        """Worker i combines every shard's item (shard, i). The items never pass the client."""
        slices = range(len(workers))
        picked = [
            self._client.map(_pick, [items] * len(slices), slices, workers=[home], pure=False)
            if len(slices) > 1
            else [items]
            for home, items in dealt.items()
        ]
        self._futures.update(chain.from_iterable(picked))
        return [
            self._submit(worker, _combine, combine, first, *parts, label=combine)
            for worker, *parts in zip(workers, *picked, strict=True)
        ]

    def _despite_losses(self, work: Callable[[], Result]) -> Result:
        for losses in range(_LOSSES_IN_A_ROW):
            patience = _SECONDS_FOR_A_RESTART if losses else 0
            workers = live_workers(self._client, len(self._replicas), patience)
            try:
                self._settle(workers)
                return work()
            except Exception as error:
                if not isinstance(error, ReplicaLost | KilledWorker) and not self._missing():
                    raise
                logger.warning("a worker was lost; the job goes on from its last full merge")
                self._give_up_tasks()
                self._settled = False
        raise RuntimeError(
            f"workers were lost {_LOSSES_IN_A_ROW} times in a row; see in their logs whether "
            "they run out of memory"
        )

    def _settle(self, workers: list[str]) -> None:
        """See that each shard is encoded on a live worker, and that these hold the same model."""
        homes = place(len(self._shards), workers, self._homes)
        if self._settled and homes == self._homes:
            return
        self._homes, self._settled, self._attempt = homes, False, self._attempt + 1
        self._replicas = {
            worker: self._replicas.get(worker) or self._new_replica(worker)
            for worker in sorted(set(homes.values()))
        }
        self._gather(list(self._replicas.values()))
        self._gather(
            [self._submit(w, check_reachable, list(self._replicas)) for w in self._replicas]
        )
        surveys = {
            worker: self._ask(worker, Replica.survey, [s for s in homes if homes[s] == worker])
            for worker in self._replicas
        }
        held = self._gather(surveys)
        self._encode()
        if self._kept is not None:
            self._level(held, self._kept)
        self._settled = True

    def _encode(self) -> None:
        how = self._reading, self._settings.tokenizer
        asked = [
            self._ask(self._homes[shard], Replica.encode, shard, spans, *how)
            for shard, spans in enumerate(self._shards)
        ]
        facts = [ShardFacts(*each) for each in self._gather(asked)]
        if self.facts and facts != self.facts:
            raise ValueError("the corpus changed during the job, or a worker has another copy")
        self.facts = facts

    def _level(self, held: dict[str, int], kept: Snapshot) -> None:
        newest = max(held, key=held.__getitem__)
        self.rounds = max(held[newest], kept.rounds)
        behind = [worker for worker in held if held[worker] != self.rounds]
        if not behind:
            return
        if held[newest] == self.rounds:
            source = self._ask(newest, Replica.snapshot)
        else:
            sending = self._client.scatter([kept], [newest], hash=False, asynchronous=True)
            (source,) = self._watch(sending)
        self._gather([self._ask(w, Replica.load, source, self._threads) for w in behind])

    def _new_replica(self, worker: str) -> Future:
        name = f"replica-{uuid.uuid4().hex}"
        return self._client.submit(Replica, name, key=name, workers=[worker], actor=True)

    def _ask(self, worker: str, method: Callable[..., Any], *arguments: Any) -> Future:
        # Dask would take the bare name for a reference to the actor.
        name = str(self._replicas[worker].key).encode()
        return self._submit(worker, call, name, self._attempt, method, *arguments, label=method)

    def _submit(
        self, worker: str, function: Callable[..., Any], *arguments: Any, label: Any = None
    ) -> Future:
        key = f"{(label or function).__name__}-{uuid.uuid4().hex}"
        self._futures.add(
            future := self._client.submit(function, *arguments, key=key, workers=[worker])
        )
        return future

    def _gather(self, futures: Any) -> Any:
        return self._watch(self._client.gather(futures, asynchronous=True))

    def _watch(self, waiting: Any) -> Any:
        """Await a client's coroutine, which would wait forever for a task whose worker is gone."""
        loop: Any = self._client.loop
        result = asyncio.run_coroutine_threadsafe(waiting, loop.asyncio_loop)
        while not concurrent.futures.wait([result], _SECONDS_BETWEEN_CHECKS).done:
            if self._missing():
                raise ReplicaLost
        return result.result()

    def _missing(self) -> set[str]:
        return self._replicas.keys() - self._client.nthreads().keys()


def _pick(items: Dealt, part: int) -> Dealt:
    return {key: item for key, item in items.items() if key[1] == part}


def _combine(combine: Callable[..., Any], first: Any, *dealt: Dealt) -> Any:
    """In the order of the shards, wherever they are, so that the result has the same bits."""
    items = ChainMap(*dealt)
    return combine(first, *(items[key] for key in sorted(items)))


def place(shards: int, workers: list[str], before: dict[int, str]) -> dict[int, str]:
    """Spread the shards evenly, moving as few as possible: a move means encoding one again."""
    loads: dict[str, list[int]] = {worker: [] for worker in workers}

    def load(worker: str) -> int:
        return len(loads[worker])

    for shard in sorted(range(shards), key=lambda shard: before.get(shard) not in loads):
        loads[before[shard] if before.get(shard) in loads else min(loads, key=load)].append(shard)
    while load(busiest := max(loads, key=load)) > load(idlest := min(loads, key=load)) + 1:
        loads[idlest].append(loads[busiest].pop())
    return {shard: worker for worker in loads for shard in loads[worker]}
