"""`update.py` in plain NumPy. The tests check it by finite differences, and kernels against it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints


def loss(inputs: Floats, targets: Floats, labels: Floats) -> float:
    return float((np.logaddexp(0, -(inputs @ targets.T) * labels) * np.abs(labels)).sum())


def update(
    inputs: Sequence[Floats],
    rates: Sequence[float],
    outputs: Floats,
    rows: Ints,
    labels: Floats,
    alpha: float,
    running: bool = True,
) -> float:
    """Train `inputs` and `outputs[rows]` in place. Either may list one vector twice."""
    old_inputs, old_targets = np.array(inputs), outputs[rows]
    errors = alpha * labels / (1 + np.exp(old_inputs @ old_targets.T * labels))
    changes = np.zeros_like(old_targets)
    for vector, rate, error in zip(inputs, rates, errors, strict=True):
        gradient = error @ (old_targets + running * changes)
        changes += np.outer(error, vector)
        vector += rate * gradient
    np.add.at(outputs, rows, changes)
    return loss(old_inputs, old_targets, labels)
