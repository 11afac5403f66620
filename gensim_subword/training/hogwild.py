"""The default back end: workers take blocks in turn, and share the weights without locks."""

from functools import partial

from ..arrays import Floats, Ints
from ..simd.compiling import kernel
from ..simd.memory import fetch_add, peek
from .backend import BLOCKS, KEPT, LOSS, NEXT_TURN, PREDICTIONS, STOP, ThreadBackend, Worker
from .holding import train_block
from .job import Job, Network, Objective, Text
from .plan import Plan, new_plan, plan_block
from .schedule import Epoch
from .tree_top import TreeTop, copy_top, merge_top, with_tree_top
from .workspace import Workspace, new_workspace


class HogwildBackend(ThreadBackend):
    def new_workers(self, job: Job, count: int) -> list[Worker]:
        schedule, workers = self.schedule, []
        for _ in range(count):
            plan = new_plan(job, schedule.block_length)
            view, work = with_tree_top(job, schedule, count), new_workspace(plan, job.network)
            workers.append(partial(_train_blocks, *view, job.text, schedule.max_uses, plan, work))
        return list(workers)


@kernel
def _train_blocks(
    network: Network,
    objective: Objective,
    top: TreeTop,
    text: Text,
    max_uses: int,
    plan: Plan,
    work: Workspace,
    epoch: Epoch,
    last_turn: int,
    control: Ints,
    tally: Floats,
) -> None:
    """A worker's share of an epoch, in one call that never comes back for the GIL."""
    while not peek(control, STOP):
        turn = fetch_add(control, NEXT_TURN, 1)
        if turn >= last_turn:
            break
        first, last, size = plan_block(text, objective, epoch, turn, plan)
        copy_top(network, top)
        loss, predictions = train_block(network, objective, plan, first, last, size, max_uses, work)
        merge_top(network, top)
        tally[LOSS] += loss
        tally[PREDICTIONS] += predictions
        tally[KEPT] += last - first
        tally[BLOCKS] += 1
