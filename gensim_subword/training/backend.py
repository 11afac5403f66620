"""What takes over an epoch. A back end gets a `Job`, and leaves its arrays trained."""

import gc
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import DivergenceError
from ..machine import usable_cores
from ..threads import run_on_threads
from .borrowing import Borrowing
from .job import Job
from .schedule import Epoch, Schedule, affordable_length

# The cells of `control`, which all of a run's threads share.
NEXT_TURN, STOP = 0, 1
# The cells of a thread's own tally.
LOSS, PREDICTIONS, KEPT, BLOCKS = range(4)

_CELLS = 32  # enough to keep one thread's counters off another's cache lines
_HOPELESS_LOSS = 10  # for each target of a prediction; guessing costs 0.7
_LARGEST_WEIGHT = 1e15  # beyond this, a vector's squared length would overflow
_WORTH_A_THREAD = 1 / 50  # of the longest affordable block: a millisecond or so


class Tally(NamedTuple):
    loss: float = 0.0
    predictions: int = 0
    kept: int = 0  # words that survived subsampling
    blocks: int = 0

    @property
    def mean_loss(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0

    def plus(self, other: "Tally") -> "Tally":
        return Tally._make(map(sum, zip(self, other, strict=True)))


# Called on the caller's thread while a back end works, with a function that gives the tally so far.
Watcher = Callable[[Callable[[], Tally]], object]
# Trains blocks, given an epoch, the turn to stop at, `control` and its own tally.
Worker = Callable[[Epoch, int, Ints, Floats], object]


class Backend(ABC):
    """One is made for each epoch, unless nothing can have touched the model since the last."""

    def __init__(self, job: Job, schedule: Schedule) -> None:
        self.job, self.schedule = job, schedule

    @abstractmethod
    def run(self, epoch: Epoch, turns: range, watch: Watcher = lambda _: None) -> Tally:
        """Train the blocks of these turns. However it ends, the job's arrays hold the result."""

    def keep_block_length(self, length: int) -> None:
        """Go on with an epoch that others began. Other blocks would skip or repeat text."""
        self.schedule = replace(self.schedule, block_length=length)

    def check_loss(self, tally: Tally) -> Tally:
        if not tally.loss <= _HOPELESS_LOSS * self.job.most_targets * (tally.predictions + 1e4):
            raise self._divergence()
        return tally

    def check_finite(self) -> None:
        """The loss shows most divergence, but not one that began in the last few steps."""
        network, objective = self.job.network, self.job.objective
        (own, shared, *_), (syn1neg, syn1, *_) = network.inputs, network.outputs
        touched = (
            (own, objective.indexes, 0),
            (shared, network.parts["row"], len(own)),
            (syn1neg, objective.indexes, 0),
            (syn1, objective.path_rows, len(syn1neg)),
        )
        for table, rows, first in touched:
            if 8 * len(rows) < len(table):  # a small batch must not cost a look at every row
                table = table[rows[rows >= first] - first]
            if len(table) and not max(-table.min(), table.max()) < _LARGEST_WEIGHT:
                raise self._divergence()

    def _divergence(self) -> DivergenceError:
        return DivergenceError(
            f"training diverged with alpha={self.job.settings.alpha:g}, and the weights are no "
            "longer usable; start again with a lower alpha"
        )


class ThreadBackend(Backend):
    """Runs a kernel on each of some threads of this machine."""

    _workers: list[Worker] | None = None

    @abstractmethod
    def new_workers(self, job: Job, count: int) -> list[Worker]:
        """At most `count` of them."""

    def run(self, epoch: Epoch, turns: range, watch: Watcher = lambda _: None) -> Tally:
        brief = is_brief(self.job, self.schedule.positions)
        if self._workers is None:
            self._borrowing = Borrowing(self.job)
            # A thread that waits for a core would hold its words back for many blocks.
            threads = 1 if brief else min(self.job.settings.threads, epoch.blocks, usable_cores())
            self._workers = self.new_workers(self._borrowing.job, threads)
        control, tallies = np.zeros(_CELLS, np.int64), np.zeros((len(self._workers), _CELLS))
        control[NEXT_TURN] = turns.start

        def so_far() -> Tally:
            self.job.corpus.release_pages()
            loss, *counts = tallies.sum(axis=0)[: BLOCKS + 1].tolist()
            return self.check_loss(Tally(loss, *map(int, counts)))

        calls = [
            partial(worker, epoch, turns.stop, control, tally)
            for worker, tally in zip(self._workers, tallies, strict=True)
        ]
        with self._borrowing.lasting():
            run_kernels(calls, control, brief, lambda: (so_far(), watch(so_far)))
        return so_far()


def is_brief(job: Job, positions: int) -> bool:
    """Whether training so many positions takes too little time to start a thread for."""
    longest = affordable_length(job.settings, job.corpus.longest_sentence)
    return positions <= _WORTH_A_THREAD * longest


def run_kernels(
    calls: list[partial[object]], control: Ints, brief: bool, look: Callable[[], object]
) -> None:
    """Each call must return once `control[STOP]` is set."""
    if brief:
        calls[0]()
        return
    # Compile by a call with nothing to do: on another thread, Ctrl-C could not interrupt that.
    collecting, control[STOP] = gc.isenabled(), 1
    gc.disable()  # numba makes so many objects that collecting would add a tenth to its time
    try:
        calls[0]()
    finally:
        if collecting:
            gc.enable()
    control[STOP] = 0
    run_on_threads(calls, lambda: control.put(STOP, 1), look)
