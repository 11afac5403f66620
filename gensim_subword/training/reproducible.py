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
    merge_words,
    new_ledger,
    new_round,
    train_privately,
)
from .schedule import Schedule
from .state import ModelState
from .trainer import Tally, Trainer, Worker

BLOCKS_A_ROUND = 8  # and so the most workers that can be used
BLOCK_LENGTH = 1024
# A round's blocks are all blind to one another, so each is this much shorter than it would be alone.
_SHORTER = 4
# How far parallel changes may add up, in units of their mean: one word's or output row's over the
# blocks, and one input row's over its words. Under the sum rule each change is already a long step.
OVERLAP = {"mean": (2.0, 16.0), "sum": (1.0, 1.0)}


class RoundTrainer(Trainer):
    """Trains in rounds, whose size depends on the corpus and the settings but not on `workers`."""

    def __init__(self, state: ModelState, corpus: EncodedCorpus) -> None:
        super().__init__(state, corpus)
        self._round = new_round(self.network, self.new_plan(), BLOCKS_A_ROUND)
        has_pieces = len(self.network.parts) > len(self.network.words)
        self._overlap = OVERLAP[self.settings.composition if has_pieces else "mean"]
        self._barrier = threading.Barrier(min(self.settings.threads, BLOCKS_A_ROUND))
        self._numbers = iter(range(BLOCKS_A_ROUND))

    def choose_schedule(self, shares: Floats) -> Schedule:
        free = Schedule.choose(self.settings, self.corpus, self.network, shares, holders=1)
        length = min(max(free.block_length // _SHORTER, 1), BLOCK_LENGTH)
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
        work = new_workspace(plan, len(plan.words), network.inputs.shape[1])
        ledger = new_ledger(network, plan, shared)
        thread, threads = next(self._numbers), self._barrier.parties

        def run_round(epoch: Epoch, turn: int, meet: Callable[[], object]) -> None:
            for block in range(thread, BLOCKS_A_ROUND, threads):
                train_privately(
                    network, self.objective, self.text, epoch, turn + block, block,
                    plan, work, shared, ledger,
                )  # fmt: skip
            meet()
            merge_blocks(network, shared, ledger, self._overlap[0], thread, threads)
            meet()
            merge_words(network, shared, ledger, self._overlap[1], thread, threads)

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
