"""What the kernels work on: the weights that threads share, and each one's scratch memory."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, aligned_zeros
from .lanes import SCORE_LANES
from .memory import CACHE_LINE
from .pacing import new_queue
from .plan import Plan
from .rows import PART
from .step import MAX_INPUTS

# A word is `parts[start:stop]`. A gradient moves its vector by `gain` times itself, and `mass` is
# its share in a CBOW context.
WORD = np.dtype(
    [("start", np.uint32), ("stop", np.uint32), ("gain", np.float32), ("mass", np.float32)]
)


class Network(NamedTuple):
    """The weights, and how words are made of input rows."""

    inputs: Floats
    outputs: Floats
    words: np.ndarray  # of WORD
    parts: np.ndarray  # of PART


class Workspace(NamedTuple):
    """One thread's scratch memory."""

    held: Floats
    free_slots: Ints
    slots: Ints  # for each word of the plan, like the next six
    entries: np.ndarray  # of WORD
    earlier: Ints  # the occurrence whose slot it takes over, or -1
    uses: Ints
    releases: Bools
    needed_from: Ints  # no later window starts before this
    context: np.ndarray  # of PART: a CBOW window
    last_seen: Ints  # for each word of the vocabulary
    members: Ints  # the inputs of one step
    gains: Floats
    errors: Floats
    queue: Ints  # of rows to prefetch


CONTEXT = 0  # the slot of `held` in which CBOW averages a window
FIRST_FREE_ROW = 2


def new_workspace(plan: Plan, words: int, width: int, copies: int = 0) -> Workspace:
    size = len(plan.words)
    return Workspace(
        held=aligned_zeros(2 * (size + 1) + copies, width),
        free_slots=np.zeros(size, np.uint32),
        slots=np.zeros(size, np.uint32),
        entries=np.zeros(size, WORD),
        earlier=np.zeros(size, np.int32),
        uses=np.zeros(size, np.int32),
        releases=np.zeros(size, np.bool_),
        needed_from=np.zeros(size, np.int32),
        context=np.zeros(size, PART),
        last_seen=np.zeros(words, np.uint32),
        # Longer than needed, so that two threads' arrays never share a cache line.
        members=np.zeros(MAX_INPUTS + CACHE_LINE, np.uint32),
        gains=np.zeros(MAX_INPUTS + CACHE_LINE, np.float32),
        errors=aligned_zeros(MAX_INPUTS, SCORE_LANES),
        queue=new_queue(width),
    )
