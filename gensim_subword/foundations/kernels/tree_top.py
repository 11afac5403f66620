"""Each thread's own copy of the top of the tree, for hierarchical softmax.

Every word trains the top nodes, so threads that shared them would spend their time passing those
rows between cores. A thread copies them for a block instead, and then adds a share of its change.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .block import FIRST_FREE_ROW
from .compiling import inlined, keep_loops_rolled
from .plan import Objective
from .rows import add_row, copy_row

# A node is copied if it is on the path of this share of all words, and of this many in a block.
_BUSY_SHARE, _BUSY_USES = 1 / 100, 32
# A block settles a busy node, so every thread mends the same error. Their changes add up to this
# many times their mean. Changes that arrive a block late would swing ever wider from pi / 2.
_OVERLAP = 1.4


class TreeTop(NamedTuple):
    """Output row `rows[k]` is copied into the k-th free slot of a workspace."""

    rows: Ints
    share: np.float32  # of its change that a thread adds


def split_off_top(
    objective: Objective, outputs: int, shares: Floats, block_length: int, threads: int
) -> tuple[Objective, TreeTop]:
    """The busy nodes, and an objective whose paths lead to their copies.

    `shares` are the words' shares of the kept tokens, and `outputs` is the number of output rows.
    """
    paths = objective.path_rows
    traffic = np.bincount(paths, np.repeat(shares, np.diff(objective.path_starts)), outputs)
    busy = np.flatnonzero((traffic >= max(_BUSY_SHARE, _BUSY_USES / block_length)) & (threads > 1))
    renumbered = np.arange(outputs, dtype=np.uint32)
    renumbered[busy] = outputs + FIRST_FREE_ROW + 2 * np.arange(len(busy))
    top = TreeTop(busy, np.float32(_OVERLAP / threads))
    return objective._replace(path_rows=renumbered[paths]), top


@inlined
def borrow(top: TreeTop, outputs: Floats, held: Floats) -> int:
    """Returns the first slot that is left."""
    keep_loops_rolled()
    slot = FIRST_FREE_ROW
    for row in top.rows:
        copy_row(outputs, row, held, slot)
        copy_row(held, slot, held, slot + 1)
        slot += 2
    return slot


@inlined
def give_back(top: TreeTop, held: Floats, outputs: Floats) -> None:
    keep_loops_rolled()
    slot = FIRST_FREE_ROW
    for row in top.rows:
        add_row(np.float32(-1), held, slot + 1, held, slot)
        add_row(top.share, held, slot, outputs, row)
        slot += 2
