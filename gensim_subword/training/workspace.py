"""One thread's scratch memory."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, aligned_zeros
from ..simd.addresses import row_address
from ..simd.compiling import inlined
from ..simd.lanes import SCORE_LANES, padded_zeros
from ..simd.memory import CACHE_LINE
from ..simd.prefetch_queue import new_queue
from ..simd.rows import PART, Tables, gather, scatter
from .job import WORD, Job, Network, Objective, Text
from .plan import Plan, new_plan
from .tuning import MINIBATCH

# A *slot* is two rows of `Workspace.held`: a vector as it is now, and as it was gathered. Plain
# integers would each be a type of their own to numba, and compile their callees again.
CONTEXT, TAGS = np.int64(0), np.int64(2)  # a window's mean, and a document's tags
FIRST_FREE_SLOT = 4


class Minibatch(NamedTuple):
    inputs: Ints  # their addresses
    rates: Floats  # each input moves by this many times its gradient
    errors: Floats  # for each input and each target
    width: int
    running: bool  # whether an input meets the targets as the inputs before it left them
    queue: Ints  # of rows to prefetch along the way


class Workspace(NamedTuple):
    held: Floats
    free_slots: Ints
    slots: Ints  # for each word of the plan, like the next six
    entries: np.ndarray  # of WORD
    earlier: Ints  # the occurrence whose slot it takes over, or -1
    uses: Ints
    releases: Bools
    needed_from: Ints  # no later window starts before this
    context: np.ndarray  # of PART: a CBOW window
    last_seen: Ints  # for each word of the job
    batch: Minibatch


class Task(NamedTuple):
    """A job as one thread sees it."""

    network: Network
    objective: Objective
    text: Text
    plan: Plan
    work: Workspace


def new_task(job: Job, block_length: int) -> Task:
    network, plan = job.network, new_plan(job, block_length)
    size = len(plan.words)
    concatenated = network.output_width // network.width + 1
    # DM's ring of slots is a power of two, and so up to twice as long as a plan.
    slots = size if job.documents is None else max(2 * size, MINIBATCH, concatenated)
    work = Workspace(
        held=padded_zeros(FIRST_FREE_SLOT + 2 * slots, network.width),
        free_slots=np.zeros(size, np.uint32),
        slots=np.zeros(size, np.uint32),
        entries=np.zeros(size, WORD),
        earlier=np.zeros(size, np.int32),
        uses=np.zeros(size, np.int32),
        releases=np.zeros(size, np.bool_),
        needed_from=np.zeros(size, np.int32),
        context=np.zeros(size, PART),
        last_seen=np.zeros(len(network.words), np.uint32),
        batch=Minibatch(
            # Longer than needed, so that two threads' arrays never share a cache line.
            inputs=np.zeros(MINIBATCH + CACHE_LINE, np.int64),
            rates=np.zeros(MINIBATCH + CACHE_LINE, np.float32),
            errors=aligned_zeros(MINIBATCH, SCORE_LANES),
            width=network.output_width,
            running=job.running_targets,
            queue=new_queue(network.width),
        ),
    )
    return Task(network, job.objective, job.text, plan, work)


@inlined
def hold(rows: Tables, parts: np.ndarray, width: int, held: Floats, slot: int) -> None:
    """Compose the parts' vector into a slot."""
    gather(rows, parts, width, row_address(held, slot), row_address(held, slot + 1))


@inlined
def write_back(rows: Tables, parts: np.ndarray, width: int, held: Floats, slot: int) -> None:
    """Add what a slot has learned to the parts' rows."""
    scatter(rows, parts, width, row_address(held, slot), row_address(held, slot + 1))
