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
from ..simd.compiling import inlined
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
    inputs, rates, errors, width, queue = batch

    # Score every input against every target. An error is the step that its score should take.
    dot_products(inputs, size, targets, width, errors, queue)
    losses = zero_scores()
    for i in range(size):
        chance_of_wrong_label, loss = logistic(load_scores(row_address(errors, i)) * labels)
        store_scores(row_address(errors, i), chance_of_wrong_label * (labels * alpha))
        losses = losses + loss

    # Each input moves along the targets, and each target along the inputs, by those errors.
    column = 0
    while column < width:
        fetch_along(queue, column)
        old_targets, changes = load_each(targets, column, width), zero_for_each_target()
        for i in range(size):
            vector, error = load(inputs[i], column), for_each_target(errors, i)
            changes = multiply_add(error, vector, changes)
            gradient = weighted_sum(error, old_targets)
            store(inputs[i], column, multiply_add(rates[i], gradient, vector))
        if learn_targets:
            add_to_each(targets, column, width, changes)
        column += LANES
    return losses * magnitude(labels)
