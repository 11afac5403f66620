"""An epoch's random draws as Python objects, for checking a back end against a reference."""

from collections.abc import Iterator
from typing import NamedTuple

from ..simd.compiling import kernel
from .job import Job, Objective, Text
from .plan import Plan, Span, new_plan, plan_block
from .schedule import Epoch


class Centre(NamedTuple):
    place: int  # in the block's words, like the window's bounds
    start: int
    stop: int
    alpha: float
    groups: list[list[tuple[int, float]]]  # (output row, label of +1, -1 or 0), for each update


class Block(NamedTuple):
    words: list[int]  # the kept words' places in the vocabulary, with margins on either side
    centres: list[Centre]


def drawn_blocks(job: Job, epoch: Epoch) -> Iterator[Block]:
    """In the order in which one worker takes them."""
    plan = new_plan(job, epoch.block_length)
    for turn in range(epoch.blocks):
        first, last, size = _plan_block(job.text, job.objective, epoch, turn, plan)
        centres = []
        for i in range(first, last):
            groups = [
                list(zip(plan.targets[group].tolist(), plan.labels[group].tolist(), strict=False))
                for group in range(plan.groups[i], plan.groups[i + 1])
            ]
            window = int(plan.starts[i]), int(plan.stops[i])
            centres.append(Centre(i, *window, float(plan.alphas[i]), groups))
        yield Block(job.objective.indexes[plan.words[:size]].tolist(), centres)


@kernel
def _plan_block(text: Text, objective: Objective, epoch: Epoch, turn: int, plan: Plan) -> Span:
    return plan_block(text, objective, epoch, turn, plan)
