"""The trainer behind `reproducible=True`: the same bits with any number of workers."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.encoded import EncodedCorpus
from ..foundations.kernels.block import new_workspace
from ..foundations.kernels.epoch import BLOCKS, KEPT, LOSS, NEXT_TURN, PREDICTIONS, STOP
from ..foundations.kernels.plan import Epoch
from ..foundations.kernels.rounds import (
    merge_blocks,
    new_ledger,
    new_round,
    spread_words,
    train_privately,
)
from .schedule import LONG_STEP, Schedule, held_span, takes_long_steps
from .state import ModelState
from .trainer import Tally, Trainer, Worker

BLOCKS_A_ROUND = 8  # and so the most workers that can be used
# How far parallel changes to one word or output row may add up, in units of their mean.
OVERLAP = 2.0
LONGEST_BLOCK = 1024


class RoundTrainer(Trainer):
    """Trains in rounds, whose size depends on the corpus and the settings but not on `workers`."""

    def __init__(self, state: ModelState, corpus: EncodedCorpus) -> None:
        super().__init__(state, corpus)
        self._round = new_round(self.network, self.new_plan(), BLOCKS_A_ROUND)
        self._barrier = threading.Barrier(min(self.settings.threads, BLOCKS_A_ROUND))
        self._numbers = iter(range(BLOCKS_A_ROUND))

    def choose_schedule(self, shares: Floats) -> Schedule:
        inputs = self.settings, self.corpus, self.network, shares
        free = Schedule.choose(*inputs, holders=2)
        # A round holds back as much as two free-running workers do together.
        length = 2 * held_span(*inputs, holders=2) // BLOCKS_A_ROUND
        length //= LONG_STEP if takes_long_steps(self.settings, self.network) else 1
        length = min(max(length, 1), LONGEST_BLOCK, free.block_length)
        return dataclasses.replace(free, block_length=length)

    def thread_count(self, turns: range) -> int:
        return self._barrier.parties

    def run(
        self,
        epoch: Epoch,
        on_progress: Callable[[Tally], None] = lambda _: None,
        turns: range | None = None,
    ) -> Tally:
        self._barrier.reset()
        return super().run(epoch, on_progress, turns)

    def stop(self, control: Ints) -> None:
        self._barrier.abort()

    def new_worker(self) -> Worker:
        network, shared = self.network, self._round
        plan = self.new_plan()
        work = new_workspace(plan, 0, network.inputs.shape[1])
        works = [work._replace(held=part) for part in np.split(shared.copies, BLOCKS_A_ROUND)]
        ledger = new_ledger(network, shared)
        thread, threads = next(self._numbers), self._barrier.parties

        def run_round(epoch: Epoch, turn: int, meet: Callable[[], object]) -> None:
            for block in range(thread, BLOCKS_A_ROUND, threads):
                train_privately(
                    network, self.objective, self.text, epoch, turn + block, block,
                    plan, works[block], shared, ledger,
                )  # fmt: skip
            meet()
            merge_blocks(network, shared, ledger, OVERLAP, thread, threads)
            meet()
            spread_words(network, shared, ledger, thread, threads)

        def run(epoch: Epoch, last_turn: int, control: Ints, tally: Floats) -> None:
            if control[STOP]:  # a call to compile: a round of empty blocks
                shared.used[:] = 0
                run_round(epoch, epoch.blocks, lambda: None)
                return
            # A round belongs to the range that holds its first turn, so any split trains the same.
            first = -(-int(control[NEXT_TURN]) // BLOCKS_A_ROUND) * BLOCKS_A_ROUND
            with contextlib.suppress(threading.BrokenBarrierError):
                for turn in range(first, last_turn, BLOCKS_A_ROUND):
                    run_round(epoch, turn, self._barrier.wait)
                    if thread == 0:
                        tally[[LOSS, PREDICTIONS, KEPT]] += np.sum(shared.results, axis=0)
                        tally[BLOCKS] += min(BLOCKS_A_ROUND, epoch.blocks - turn)
                    self._barrier.wait()

        return run
