"""The one update rule: a minibatch of input vectors learns to tell some target rows' labels.

Modes differ only in which vectors are the inputs and which rows the targets; see `modes.py`.
`update_twin.py` has the same rule in plain NumPy, and the tests hold this one to it.
"""

from ..simd.addresses import (
    add_to_each,
    load,
    load_each,
    load_scores,
    row_address,
    store,
    store_scores,
)
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.lanes import LANES, Lanes, magnitude, multiply_add, weighted_sum, zero_scores
from ..simd.logistic import logistic
from ..simd.prefetch_queue import fetch_along
from ..simd.rows import Targets, dot_products, for_each_target, zero_for_each_target
from .workspace import Minibatch


@inlined
def update(
    batch: Minibatch, size: int, targets: Targets, labels: Lanes, alpha: float, learn_targets: bool
) -> Lanes:
    """One step down the logistic loss, which is returned. A label is +1, -1, or 0 for no target."""
    # Score every input against every target. An error is the step that its score should take.
    dot_products(batch.inputs, size, targets, batch.width, batch.errors, batch.queue)
    losses = zero_scores()
    for i in range(size):
        error = row_address(batch.errors, i)
        chance_of_wrong_label, loss = logistic(load_scores(error) * labels)
        store_scores(error, chance_of_wrong_label * (labels * alpha))
        losses = losses + loss

    column = 0
    while column + LANES <= batch.width:  # whole registers need no mask, and so are faster
        fetch_along(batch.queue, column)
        _move(batch, size, targets, column, column + LANES, learn_targets)
        column += LANES
    if column < batch.width:
        _move(batch, size, targets, column, batch.width, learn_targets)
    return losses * magnitude(labels)


@inlined
def _move(batch: Minibatch, size: int, targets: Targets, at: int, stop: int, both: bool) -> None:
    """In some columns, move each input along the targets by its errors, and they along it.

    An input meets the targets as the inputs before it left them, as in gensim. With the old ones,
    the words of a window would not draw together, and graph walks would lose seven points.
    """
    keep_loops_rolled()
    before, changes = load_each(targets, at, stop), zero_for_each_target()
    if size > 1 and batch.running:
        running = before
        for i in range(size):
            vector, errors = load(batch.inputs[i], at), for_each_target(batch.errors, i)
            gradient = weighted_sum(errors, running)
            store(batch.inputs[i], at, multiply_add(batch.rates[i], gradient, vector))
            running = multiply_add(errors, vector, running)
        changes = multiply_add(-1.0, before, running)
    else:  # each input meets the targets as they were
        for i in range(size):
            vector, errors = load(batch.inputs[i], at), for_each_target(batch.errors, i)
            gradient = weighted_sum(errors, before)
            store(batch.inputs[i], at, multiply_add(batch.rates[i], gradient, vector))
            changes = multiply_add(errors, vector, changes)
    if both:
        add_to_each(targets, at, stop, changes)
