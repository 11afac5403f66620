"""The trainer behind `reproducible=True`: the same bits with any number of workers."""

import dataclasses
import sys
import time
from functools import cached_property

from ..foundations.arrays import Floats, Ints
from ..foundations.kernels.epoch import NEXT_TURN, STOP
from ..foundations.kernels.plan import Epoch
from ..foundations.kernels.rounds import PHASES, Round, new_ledger, new_round, run_rounds
from ..foundations.kernels.workspace import new_workspace
from ..foundations.settings import Settings
from .schedule import LONG_STEP, Schedule, held_span, takes_long_steps, target_push
from .trainer import Trainer, Worker

BLOCKS_A_ROUND = 8  # and so the most workers that can be used
# How far parallel changes to one word or output row may add up, in units of their mean. The nearer
# one block comes to settling a word, the less it bears: under the sum rule, only the mean.
_SHORT_BLOCK, _SHORT_BLOCK_OVERLAP, _OVERLAP, _LONG_STEP_OVERLAP = 256, 2.0, 1.4, 1.0
# Longer blocks share more work, and overshoot sooner. CBOW with negatives takes the gentlest steps:
# up to gensim's default `alpha * window` it bears twice this.
_LONGEST_BLOCK, _GENTLE_PUSH = 1024, 0.125
# Beyond this, blocks would be so much shorter than their windows that copying became the whole job.
_HARDEST_PUSH = 4
_NAP = 1e-4  # seconds for which a waiting thread leaves its core to the others


class RoundTrainer(Trainer):
    """Trains in rounds, whose size depends on the corpus and the settings but not on `workers`."""

    @cached_property
    def _round(self) -> Round:
        threads = min(self.settings.threads, BLOCKS_A_ROUND)
        overlap = _SHORT_BLOCK_OVERLAP if self.schedule.block_length < _SHORT_BLOCK else _OVERLAP
        if takes_long_steps(self.settings, self.network):
            overlap = _LONG_STEP_OVERLAP
        return new_round(self.network, self.new_plan(), BLOCKS_A_ROUND, overlap, threads)

    def choose_schedule(self, crosstalk: float) -> Schedule:
        settings = self.settings.replace(workers=2)
        free = Schedule.choose(settings, self.corpus, self.network, crosstalk)
        long_steps = takes_long_steps(settings, self.network)
        stable = _stable_length(settings, free.positions, crosstalk, long_steps)
        length = min(max(stable, 1), _longest_block(settings), free.block_length)
        return dataclasses.replace(free, block_length=length)

    def thread_count(self, turns: range) -> int:
        return self._round.threads

    def new_worker(self, thread: int) -> Worker:
        plan = self.new_plan()
        work = new_workspace(plan, 0, self.network.inputs.shape[1])
        scratch = plan, work, self._round, new_ledger(self.network, plan, self._round, thread)
        job = self.network, self.objective, self.text

        def run(epoch: Epoch, last_turn: int, control: Ints, tally: Floats) -> None:
            # A round belongs to the range that holds its first turn, so any split trains the same.
            first = -(-int(control[NEXT_TURN]) // BLOCKS_A_ROUND) * BLOCKS_A_ROUND
            phase, phases = 0, PHASES * len(range(first, last_turn, BLOCKS_A_ROUND))
            while True:
                phase = run_rounds(*job, epoch, first, phase, phases, *scratch, control, tally)
                if phase == phases or control[STOP]:
                    return
                time.sleep(_NAP)

        return run


def _stable_length(settings: Settings, positions: int, crosstalk: float, long_steps: bool) -> int:
    """A round holds back all its changes: as many as two free-running workers may together."""

    def length_for(positions: int) -> int:
        return 2 * held_span(settings, positions, crosstalk, holders=2) // BLOCKS_A_ROUND

    if not long_steps:
        # Targets wait for the round's end too, so harder pushes on them need shorter blocks still.
        push = min(target_push(settings), _HARDEST_PUSH)
        return min(length_for(positions), int(length_for(sys.maxsize) / push))
    # Even a rare word, which a free worker writes back at once, waits for the round's end.
    steps = LONG_STEP * (4 if settings.sg else 2)
    return min(length_for(positions) // LONG_STEP, length_for(sys.maxsize) // steps)


def _longest_block(settings: Settings) -> int:
    gentle = not (settings.sg or settings.hs) and settings.alpha * settings.window <= _GENTLE_PUSH
    return _LONGEST_BLOCK * (2 if gentle else 1)
