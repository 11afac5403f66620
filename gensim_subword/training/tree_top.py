"""The top of the Huffman tree, which each worker trains in a copy of its own for a block.

Nearly every word passes it. Shared, its rows would travel between the cores' caches at each step.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import row_address
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.lanes import padded_zeros
from ..simd.rows import add_row, copy_row
from .borrowing import redirection
from .job import Job, Network, Objective
from .merge import merge_scale
from .schedule import Schedule
from .tuning import OVERLAP, STALE_USES


class TreeTop(NamedTuple):
    rows: Ints  # the output rows that are copied, in the order of `Network.outputs[3]`
    origins: Floats  # the copies, as the block found them
    share: np.float32  # of a copy's change that its row takes


def with_tree_top(job: Job, schedule: Schedule, workers: int) -> tuple[Network, Objective, TreeTop]:
    """One worker's view of the job, in which paths lead through its copies."""
    network, objective, rows = job.network, job.objective, np.zeros(0, np.int64)
    if workers > 1 and len(objective.path_rows):
        rows = np.flatnonzero(
            job.node_uses * min(schedule.block_length / schedule.positions, 1) >= STALE_USES
        )
        places = redirection(sum(map(len, network.outputs)), rows)
        objective = objective._replace(path_rows=places[objective.path_rows])
    copies, origins = (padded_zeros(len(rows), network.output_width) for _ in range(2))
    # A block settles these nodes, so all the workers' changes are one and the same.
    top = TreeTop(rows, origins, np.float32(merge_scale(workers, workers**2, OVERLAP)))
    return network._replace(outputs=(*network.outputs[:3], copies)), objective, top


@inlined
def copy_top(network: Network, top: TreeTop) -> None:
    keep_loops_rolled()
    for k in range(len(top.rows)):
        origin = row_address(top.origins, k)
        copy_row(row_address(network.outputs, top.rows[k]), origin, network.output_width)
        copy_row(origin, row_address(network.outputs[3], k), network.output_width)


@inlined
def merge_top(network: Network, top: TreeTop) -> None:
    keep_loops_rolled()
    for k in range(len(top.rows)):
        copy = row_address(network.outputs[3], k)
        add_row(np.float32(-1), row_address(top.origins, k), copy, network.output_width)
        add_row(top.share, copy, row_address(network.outputs, top.rows[k]), network.output_width)
