"""`dm_concat`: a document's tags and a word's window, laid end to end, are the one input."""

import numpy as np

from ..arrays import Floats
from ..simd.addresses import row_address
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.rows import add_row, copy_row
from .job import Padding
from .lookahead import fetch_targets
from .modes import predict
from .workspace import Task


@inlined
def train_concatenated(
    task: Task,
    first: int,
    last: int,
    vectors: Floats,
    tags: np.ndarray,
    padding: Padding,
    learn: bool,
) -> float:
    network, objective, _, plan, work = task
    keep_loops_rolled()
    count, width, loss = len(tags) + 2 * objective.window, network.width, 0.0
    # The input takes up several rows of `held`, and as many hold it as it was.
    now, origin = row_address(work.held, 0), row_address(work.held, count + 1)
    work.batch.inputs[0], work.batch.rates[0] = now, 1
    for i in range(first, last):
        fetch_targets(network, plan, i, last, learn)
        for k in range(count):
            row, _ = _member(task, i, k, vectors, tags, padding)
            copy_row(row, now + 4 * k * width, width)
        copy_row(now, origin, network.output_width)
        loss += predict(network.outputs, plan, i, work.batch, 1, learn)
        add_row(np.float32(-1), origin, now, network.output_width)
        for k in range(count if learn else len(tags)):
            row, rate = _member(task, i, k, vectors, tags, padding)
            add_row(rate, now + 4 * k * width, row, width)
    return loss


@inlined
def _member(
    task: Task, i: int, k: int, vectors: Floats, tags: np.ndarray, padding: Padding
) -> tuple[int, np.float32]:
    """The address and rate of the k-th vector of word i's input: its tags, then its window."""
    network, objective, _, plan, _ = task
    if k < len(tags):
        return row_address(vectors, tags[k].row), tags[k].rate
    j = i - objective.window + k - len(tags)
    j += j >= i
    if not plan.starts[i] <= j < plan.stops[i]:
        return row_address(network.inputs, padding[0]), padding[1]
    word = network.words[plan.words[j]]
    return row_address(network.inputs, network.parts[word.start].row), word.gain
