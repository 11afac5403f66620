"""Running an epoch on threads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.encoded import EncodedCorpus
from ..foundations.errors import DivergenceError
from ..foundations.kernels.epoch import BLOCKS, KEPT, LOSS, NEXT_TURN, PREDICTIONS, run_freely
from ..foundations.kernels.plan import Epoch, Plan, most_targets, new_plan
from ..foundations.kernels.workspace import new_workspace
from ..foundations.sampling import noise_shares
from .copying import Copying, Traffic
from .network import network_of, text_of
from .schedule import Schedule, crosstalk_of
from .state import ModelState
from .threads import run_on_threads

# Given an epoch, the turn to stop at, the shared control cells and its own tally, trains blocks.
Worker = Callable[[Epoch, int, Ints, Floats], None]

_HOPELESS_LOSS = 10  # for each target of a prediction; guessing costs 0.7
_CELLS = 32  # enough to keep one thread's counters off another's cache lines


@dataclass(frozen=True)
class Tally:
    loss: float = 0.0
    predictions: int = 0
    kept: int = 0  # words that survived subsampling
    blocks: int = 0

    @property
    def mean_loss(self) -> float:
        return self.loss / self.predictions if self.predictions else 0.0


class Trainer:
    """Trains a state from `made_trainable` in place. Workers share the weights without locks."""

    def __init__(self, state: ModelState, corpus: EncodedCorpus) -> None:
        self.settings, self.corpus = state.settings, corpus
        self.network = network_of(state)
        self.objective = state.outputs.objective(state.vocabulary.counts, state.settings)
        self.text = text_of(corpus, state.vocabulary, state.settings)
        words, keep = self.text.types[1:].T
        kept = np.bincount(words + 1, corpus.counts * (keep + 1.0), len(state.vocabulary) + 1)[1:]
        self.traffic = Traffic(
            kept=kept.sum() / 2**31 / max(len(corpus.tokens), 1),
            words=kept / max(kept.sum(), 1),
            noise=noise_shares(state.vocabulary.counts, state.settings.ns_exponent),
        )
        self.schedule = self.choose_schedule(crosstalk_of(self.network, self.traffic.words))
        self._hopeless_loss = _HOPELESS_LOSS * most_targets(self.objective)
        self._workers: list[Worker] = []

    def choose_schedule(self, crosstalk: float) -> Schedule:
        return Schedule.choose(self.settings, self.corpus, self.network, crosstalk)

    def keep_block_length(self, length: int) -> None:
        """Go on with a run that other workers began. Other blocks would skip or repeat text."""
        self.schedule = replace(self.schedule, block_length=length)

    def new_plan(self) -> Plan:
        return new_plan(self.objective, self.schedule.block_length, self.corpus.longest_sentence)

    @cached_property
    def _copying(self) -> Copying:
        return Copying.choose(
            self.network, self.objective, self.traffic, self.schedule, self.settings
        )

    def new_worker(self, thread: int) -> Worker:
        plan = self.new_plan()
        copying = self._copying if thread else Copying.nothing(self.network, self.objective)
        width = self.network.inputs.shape[1]
        work = new_workspace(plan, len(self.network.words), width, len(copying.each))
        shared = copying.network, copying.objective, copying.new_copies(), self.text
        uses = self.schedule.max_uses
        return lambda epoch, last_turn, control, tally: run_freely(
            *shared, epoch, last_turn, uses, plan, work, control, tally
        )

    def thread_count(self, turns: range) -> int:
        return max(min(self.settings.threads, len(turns)), 1)

    def run(
        self,
        epoch: Epoch,
        on_progress: Callable[[Tally], None] = lambda _: None,
        turns: range | None = None,
    ) -> Tally:
        """Train the epoch's blocks, or those of some turns. This thread only watches."""
        turns = range(epoch.blocks) if turns is None else turns
        threads = self.thread_count(turns)
        self._workers += map(self.new_worker, range(len(self._workers), threads))
        control, tallies = np.zeros(_CELLS, np.int64), np.zeros((threads, _CELLS))
        control[NEXT_TURN] = turns.start
        jobs = [
            partial(worker, epoch, turns.stop, control, tally)
            for worker, tally in zip(self._workers, tallies, strict=False)
        ]

        def look() -> None:
            self.corpus.release_pages()
            on_progress(self._add_up(tallies))

        run_on_threads(jobs, control, look)
        return self._add_up(tallies)

    def check_finite(self) -> None:
        """The loss shows most divergence, but not one that began in the last few steps."""
        for rows in self.network.inputs, self.network.outputs:
            # Beyond this, a vector's squared length would overflow.
            if not max(-rows.min(initial=0), rows.max(initial=0)) < 1e15:
                raise self._divergence()

    def _add_up(self, tallies: Floats) -> Tally:
        total = tallies.sum(axis=0)
        if not total[LOSS] <= self._hopeless_loss * (total[PREDICTIONS] + 1e4):
            raise self._divergence()
        return Tally(float(total[LOSS]), *(int(total[i]) for i in (PREDICTIONS, KEPT, BLOCKS)))

    def _divergence(self) -> DivergenceError:
        return DivergenceError(
            f"training diverged with alpha={self.settings.alpha:g}, and the weights are no longer "
            "usable; start again with a lower alpha"
        )
