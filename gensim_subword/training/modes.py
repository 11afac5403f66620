"""Skip-gram and CBOW: which held vectors are the inputs that predict a centre's targets."""

import numpy as np

from ..arrays import Floats
from ..simd.addresses import load_scores, row_address
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.lanes import total, zero_scores
from ..simd.prefetch_queue import fetch_next
from ..simd.rows import Tables, squared_length, target_addresses
from .plan import Plan
from .tuning import MINIBATCH, MINIBATCH_PUSH
from .update import update
from .workspace import CONTEXT, Minibatch, Task, Workspace, hold, write_back


@inlined
def predict(outputs: Tables, plan: Plan, i: int, batch: Minibatch, size: int, learn: bool) -> float:
    """Train a minibatch to predict word i of the plan; with `learn`, train its targets too."""
    keep_loops_rolled()
    losses = zero_scores()
    for group in range(plan.groups[i], plan.groups[i + 1]):
        targets = target_addresses(outputs, plan.targets[np.uint64(group)])
        labels = load_scores(row_address(plan.labels, group))
        losses = losses + update(batch, size, targets, labels, plan.alphas[i], learn)
    return total(losses)


@inlined
def _skip_gram(held: Floats, outputs: Tables, plan: Plan, i: int, work: Workspace) -> float:
    """Each word of the window is an input."""
    keep_loops_rolled()
    loss, batch = 0.0, work.batch
    start, stop = plan.starts[i], plan.stops[i] - 1
    while start < stop:
        size, push = 0, np.float32(0)
        while size < min(stop - start, MINIBATCH):
            j = np.uint64(start + size + (start + size >= i))
            vector = row_address(held, work.slots[j])
            push += plan.alphas[i] * squared_length(vector, batch.width)
            if size and push > MINIBATCH_PUSH:  # long vectors or steps make a smaller minibatch
                break
            batch.inputs[size], batch.rates[size] = vector, work.entries[j].gain
            size += 1
        loss += predict(outputs, plan, i, batch, size, True)
        start += size
    return loss


@inlined
def _cbow(
    held: Floats, outputs: Tables, plan: Plan, i: int, average: bool, work: Workspace
) -> float:
    """The window's mean, or its sum, is the one input."""
    keep_loops_rolled()
    context, batch = work.context[: plan.stops[i] - plan.starts[i] - 1], work.batch
    mass = np.float32(0)
    for k in range(len(context)):
        j = np.uint64(plan.starts[i] + k + (plan.starts[i] + k >= i))
        part, entry = context[k], work.entries[j]
        part.row, part.weight, part.rate = work.slots[j], entry.mass, entry.gain
        mass += entry.mass
    # As in gensim, either the input or its gradient is divided by the number of rows.
    one = np.float32(1)
    input_share, gradient_share = (one / mass, one) if average else (one, one / mass)
    for part in context:
        part.weight *= input_share

    fetch_next(batch.queue)
    hold(held, context, held.shape[1], held, CONTEXT)
    batch.inputs[0], batch.rates[0] = row_address(held, CONTEXT), gradient_share
    fetch_next(batch.queue)
    loss = predict(outputs, plan, i, batch, 1, True)
    fetch_next(batch.queue)
    write_back(held, context, held.shape[1], held, CONTEXT)
    return loss


@inlined
def train_centre(
    skip_gram: bool | None, cbow: bool | None, task: Task, held: Floats, outputs: Tables, i: int
) -> tuple[float, int]:
    """Train word i against its window, which is held. Returns the loss and the predictions."""
    keep_loops_rolled()
    plan, work, average = task.plan, task.work, task.objective.average_context
    context = int(np.int64(plan.stops[i] - plan.starts[i] - 1))
    if skip_gram is not None:
        return _skip_gram(held, outputs, plan, i, work), context
    if cbow is not None and context:
        return _cbow(held, outputs, plan, i, average, work), 1
    return 0.0, 0
