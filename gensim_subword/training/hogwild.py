"""The default back end: workers take blocks in turn, and share the weights without locks."""

from dataclasses import replace
from functools import partial

from ..arrays import Floats, Ints
from ..simd.compiling import inlined, kernel
from ..simd.memory import fetch_add, peek
from .backend import BLOCKS, KEPT, LOSS, NEXT_TURN, PREDICTIONS, STOP, ThreadBackend, Worker
from .holding import train_block
from .job import Documents, Job
from .paragraphs import dm_window, train_documents
from .plan import plan_block
from .schedule import Epoch
from .tree_top import TreeTop, copy_top, merge_top, with_tree_top
from .workspace import Task, new_task


class HogwildBackend(ThreadBackend):
    def new_workers(self, job: Job, count: int) -> list[Worker]:
        return [self._new_worker(job, count) for _ in range(count)]

    def _new_worker(self, job: Job, workers: int) -> Worker:
        network, objective, top = with_tree_top(job, self.schedule, workers)
        task = new_task(
            replace(job, network=network, objective=objective), self.schedule.block_length
        )
        uses = self.schedule.max_uses if job.documents is None or job.dbow_words else None
        return partial(
            _train_blocks,
            task,
            top if job.settings.hs else None,
            job.documents,
            dm_window(job),
            uses,
        )


@kernel
def _train_blocks(
    task: Task,
    top: TreeTop | None,
    documents: Documents | None,
    window: int | None,
    max_uses: int | None,
    epoch: Epoch,
    last_turn: int,
    control: Ints,
    tally: Floats,
) -> None:
    """A worker's share of an epoch, in one call that never comes back for the GIL.

    It trains words if it has `max_uses`, and tags if it has `documents`. Of a test for None, numba
    compiles only the branch that is taken.
    """
    while not peek(control, STOP):
        turn = fetch_add(control, NEXT_TURN, 1)
        if turn >= last_turn:
            break
        span = plan_block(task.text, task.objective, epoch, turn, task.plan)
        if top is not None:
            copy_top(task.network, top)
        if max_uses is not None:
            _count(train_block(task, span, max_uses), tally)
        if documents is not None:
            _count(train_documents(task, span, documents, window), tally)
        if top is not None:
            merge_top(task.network, top)
        tally[KEPT] += span[1] - span[0]
        tally[BLOCKS] += 1


@inlined
def _count(result: tuple[float, int], tally: Floats) -> None:
    tally[LOSS] += result[0]
    tally[PREDICTIONS] += result[1]
