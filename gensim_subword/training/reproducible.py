"""The back end of `reproducible=True`: the same bits with any number of workers."""

import time
from functools import partial

from ..arrays import Floats, Ints
from .backend import NEXT_TURN, STOP, ThreadBackend, Worker
from .job import Job
from .plan import new_plan
from .rounds import PHASES, Round, new_round, new_scratch, run_rounds
from .schedule import Epoch
from .tuning import BLOCKS_A_ROUND
from .workspace import new_workspace

_NAP = 1e-4  # seconds for which a waiting thread leaves its core to the others


class RoundBackend(ThreadBackend):
    """Trains in rounds, whose size depends on the corpus and the settings but not on `workers`."""

    def new_workers(self, job: Job, count: int) -> list[Worker]:
        plan, threads = new_plan(job, self.schedule.block_length), min(count, BLOCKS_A_ROUND)
        shared = new_round(job.network, plan, self.schedule.overlap, threads)
        return [self._new_worker(job, shared, thread) for thread in range(threads)]

    def _new_worker(self, job: Job, shared: Round, thread: int) -> Worker:
        plan = new_plan(job, self.schedule.block_length)
        own = plan, new_workspace(plan, job.network), new_scratch(job.network, plan, shared, thread)
        go_on = partial(run_rounds, job.network, job.objective, job.text, *own, shared)

        def run(epoch: Epoch, last_turn: int, control: Ints, tally: Floats) -> None:
            # A round belongs to the range that holds its first turn, so any split trains the same.
            first = -(-int(control[NEXT_TURN]) // BLOCKS_A_ROUND) * BLOCKS_A_ROUND
            phase, phases = 0, PHASES * len(range(first, last_turn, BLOCKS_A_ROUND))
            while (phase := go_on(epoch, first, phase, phases, control, tally)) < phases:
                if control[STOP]:
                    return
                time.sleep(_NAP)

        return run
