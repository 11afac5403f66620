"""The back end of `reproducible=True`: the same bits with any number of workers."""

import time
from functools import partial

from ..arrays import Floats, Ints
from .backend import NEXT_TURN, STOP, ThreadBackend, Worker
from .job import Job
from .rounds import PHASES, Round, new_round, new_scratch, run_rounds
from .schedule import Epoch
from .tuning import BLOCKS_A_ROUND, SHORTEST_BLOCK
from .workspace import Task, new_task

_NAP = 1e-4  # seconds for which a waiting thread leaves its core to the others


class RoundBackend(ThreadBackend):
    """Trains in rounds, whose size depends on the corpus and the settings but not on `workers`."""

    def new_workers(self, job: Job, count: int) -> list[Worker]:
        if self.schedule.block_length < SHORTEST_BLOCK:  # threads would mostly wait
            count = 1
        tasks = [
            new_task(job, self.schedule.block_length) for _ in range(min(count, BLOCKS_A_ROUND))
        ]
        shared = new_round(job.network, tasks[0].plan, self.schedule, len(tasks))
        return [self._new_worker(task, shared, thread) for thread, task in enumerate(tasks)]

    def _new_worker(self, task: Task, shared: Round, thread: int) -> Worker:
        scratch = new_scratch(task.network, task.plan, shared, thread)
        go_on = partial(run_rounds, task, scratch, shared)

        def run(epoch: Epoch, last_turn: int, control: Ints, tally: Floats) -> None:
            # A round belongs to the range that holds its first turn, so any split trains the same.
            first = -(-int(control[NEXT_TURN]) // BLOCKS_A_ROUND) * BLOCKS_A_ROUND
            phase, phases = 0, PHASES * len(range(first, last_turn, BLOCKS_A_ROUND))
            while (phase := go_on(epoch, first, phase, phases, control, tally)) < phases:
                if control[STOP]:
                    return
                time.sleep(_NAP)

        return run
