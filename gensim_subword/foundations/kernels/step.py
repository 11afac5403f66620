"""The one update: some input vectors learn to tell up to six target rows' labels.

Every mode is this step. They differ only in which vectors are inputs and which rows targets.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from .compiling import inlined
from .lanes import (
    LANES,
    at_least,
    if_positive,
    load,
    load_scores,
    magnitude,
    multiply_add,
    shift_into_exponent,
    store,
    totals,
    zero_scores,
    zeros,
)

# Six targets and their six changes, with an input, fill the sixteen registers of AVX2. It is also
# the default's count: one word and five negatives.
TARGETS = 6
# Inputs of one step all see the same, old targets. More of them would overshoot in wide windows.
MAX_INPUTS = 10

# Beyond this score the error is held at e^-30, since a smaller one would bring slow denormals.
_SATURATION = 30.0
# Adding this rounds a float32 to an integer, and leaves that plus the exponent bias in its end.
_ROUNDER = 1.5 * 2**23 + 127


def _fit(function: Any, degree: int, low: float, high: float) -> tuple[np.float32, ...]:
    series = np.polynomial.Chebyshev.interpolate(function, degree, domain=[low, high])
    return tuple(series.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(np.float32))


# Good to float32 rounding in the gradient, and to 1e-5 in the reported loss.
_EXP2 = _fit(np.exp2, 5, -0.5, 0.5)
_LOG1P_OVER_X = _fit(lambda x: np.log1p(x) / x, 5, 0.0, 1.0)


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    value = multiply_add(coefficients[0], x, coefficients[1])
    for i in range(2, len(coefficients)):
        value = multiply_add(value, x, coefficients[i])
    return value


@inlined
def _logistic(margin: Any) -> tuple[Any, Any]:
    """The chance that the model gives the wrong label, and the loss, for signed scores."""
    power = at_least(-_SATURATION / math.log(2), magnitude(margin) * (-1 / math.log(2)))
    rounded = power + _ROUNDER
    odds = _polynomial(_EXP2, power - (rounded - _ROUNDER)) * shift_into_exponent(rounded)
    wrong = if_positive(margin, odds, 1.0) / (odds + 1.0)
    loss = multiply_add(_polynomial(_LOG1P_OVER_X, odds), odds, at_least(0.0, 0.0 - margin))
    return wrong, loss


@inlined
def _add(rows: Floats, row: int, column: int, change: Any) -> None:
    store(rows, row, column, load(rows, row, column) + change)


@inlined
def _add_scaled(rows: Floats, row: int, column: int, scale: float, change: Any) -> None:
    store(rows, row, column, multiply_add(scale, change, load(rows, row, column)))


@inlined
def step(
    inputs: Floats,
    members: Ints,
    gains: Floats,
    count: int,
    outputs: Floats,
    targets: Ints,
    labels: Floats,
    group: int,
    alpha: float,
    errors: Floats,
    learn_targets: bool,
) -> Any:
    """Train `inputs[members[:count]]` against `outputs[targets[group]]`; return each lane's loss.

    A label is +1, -1, or 0 for a lane that is not used. Member i moves by `gains[i]` times its
    gradient. `errors` is scratch space.
    """
    width = outputs.shape[1]
    a, b, c = targets[group, 0], targets[group, 1], targets[group, 2]
    d, e, f = targets[group, 3], targets[group, 4], targets[group, 5]

    for i in range(count):
        sa = sb = sc = sd = se = sf = zeros()
        member = members[i]
        at = 0
        while at < width:
            x = load(inputs, member, at)
            sa = multiply_add(x, load(outputs, a, at), sa)
            sb = multiply_add(x, load(outputs, b, at), sb)
            sc = multiply_add(x, load(outputs, c, at), sc)
            sd = multiply_add(x, load(outputs, d, at), sd)
            se = multiply_add(x, load(outputs, e, at), se)
            sf = multiply_add(x, load(outputs, f, at), sf)
            at += LANES
        store(errors, i, 0, totals(sa, sb, sc, sd, se, sf))

    label = load_scores(labels, group, 0)
    losses = zero_scores()
    for i in range(count):
        wrong, loss = _logistic(load_scores(errors, i, 0) * label)
        store(errors, i, 0, wrong * (label * alpha))
        losses = losses + loss

    # Read once: CBOW has no other input, and the stores below would force them to be read again.
    ea, eb, ec = errors[0, 0], errors[0, 1], errors[0, 2]
    ed, ee, ef = errors[0, 3], errors[0, 4], errors[0, 5]
    first, first_gain = members[0], gains[0]
    at = 0
    while count == 1 and learn_targets and at < width:
        x, dx = load(inputs, first, at), ea * load(outputs, a, at)
        dx = multiply_add(eb, load(outputs, b, at), dx)
        dx = multiply_add(ec, load(outputs, c, at), dx)
        dx = multiply_add(ed, load(outputs, d, at), dx)
        dx = multiply_add(ee, load(outputs, e, at), dx)
        dx = multiply_add(ef, load(outputs, f, at), dx)
        store(inputs, first, at, multiply_add(first_gain, dx, x))
        _add_scaled(outputs, a, at, ea, x)
        _add_scaled(outputs, b, at, eb, x)
        _add_scaled(outputs, c, at, ec, x)
        _add_scaled(outputs, d, at, ed, x)
        _add_scaled(outputs, e, at, ee, x)
        _add_scaled(outputs, f, at, ef, x)
        at += LANES
    while at < width:
        oa, ob, oc = load(outputs, a, at), load(outputs, b, at), load(outputs, c, at)
        od, oe, of = load(outputs, d, at), load(outputs, e, at), load(outputs, f, at)
        da = db = dc = dd = de = df = zeros()
        for i in range(count):
            x = load(inputs, members[i], at)
            da, dx = multiply_add(errors[i, 0], x, da), errors[i, 0] * oa
            db, dx = multiply_add(errors[i, 1], x, db), multiply_add(errors[i, 1], ob, dx)
            dc, dx = multiply_add(errors[i, 2], x, dc), multiply_add(errors[i, 2], oc, dx)
            dd, dx = multiply_add(errors[i, 3], x, dd), multiply_add(errors[i, 3], od, dx)
            de, dx = multiply_add(errors[i, 4], x, de), multiply_add(errors[i, 4], oe, dx)
            df, dx = multiply_add(errors[i, 5], x, df), multiply_add(errors[i, 5], of, dx)
            store(inputs, members[i], at, multiply_add(gains[i], dx, x))
        if learn_targets:
            # Read again before adding: a row may be a target twice.
            _add(outputs, a, at, da)
            _add(outputs, b, at, db)
            _add(outputs, c, at, dc)
            _add(outputs, d, at, dd)
            _add(outputs, e, at, de)
            _add(outputs, f, at, df)
        at += LANES
    return losses * magnitude(label)
