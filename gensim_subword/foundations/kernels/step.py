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
    row_of,
    shift_into_exponent,
    store,
    totals,
    zero_scores,
    zeros,
)
from .pacing import fetch_next

# Six targets and their six changes, with an input, fill the sixteen registers of AVX2. It is also
# the default's count: one word and five negatives.
TARGETS = 6
# Inputs of one step all see the same, old targets. More of them would overshoot in wide windows.
MAX_INPUTS = 10

_FLOATS_A_FETCH = 4 * LANES  # columns updated between one prefetched row and the next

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
def _add_products(target: Any, x: Any, x_sum: Any, y: Any, y_sum: Any) -> tuple[Any, Any]:
    return multiply_add(target, x, x_sum), multiply_add(target, y, y_sum)


@inlined
def _add(row: Floats, column: int, change: Any) -> None:
    store(row, 0, column, load(row, 0, column) + change)


@inlined
def _add_scaled(row: Floats, column: int, scale: float, change: Any) -> None:
    store(row, 0, column, multiply_add(scale, change, load(row, 0, column)))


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
    queue: Ints,
    learn_targets: bool,
) -> Any:
    """Train `inputs[members[:count]]` against `outputs[targets[group]]`; return each lane's loss.

    A label is +1, -1, or 0 for a lane that is not used. Member i moves by `gains[i]` times its
    gradient. A target numbered past the last output row is a copy among `inputs`. `errors` is
    scratch space. Rows in `queue` are prefetched along the way.
    """
    width = outputs.shape[1]
    a, b = row_of(outputs, inputs, targets[group, 0]), row_of(outputs, inputs, targets[group, 1])
    c, d = row_of(outputs, inputs, targets[group, 2]), row_of(outputs, inputs, targets[group, 3])
    e, f = row_of(outputs, inputs, targets[group, 4]), row_of(outputs, inputs, targets[group, 5])

    # Two inputs at a time, so that a target is read half as often.
    for i in range(0, count - 1, 2):
        sa = sb = sc = sd = se = sf = ta = tb = tc = td = te = tf = zeros()
        fetch_next(queue)
        member, partner = members[i], members[i + 1]
        at = 0
        while at < width:
            x, y = load(inputs, member, at), load(inputs, partner, at)
            sa, ta = _add_products(load(a, 0, at), x, sa, y, ta)
            sb, tb = _add_products(load(b, 0, at), x, sb, y, tb)
            sc, tc = _add_products(load(c, 0, at), x, sc, y, tc)
            sd, td = _add_products(load(d, 0, at), x, sd, y, td)
            se, te = _add_products(load(e, 0, at), x, se, y, te)
            sf, tf = _add_products(load(f, 0, at), x, sf, y, tf)
            at += LANES
        store(errors, i, 0, totals(sa, sb, sc, sd, se, sf))
        store(errors, i + 1, 0, totals(ta, tb, tc, td, te, tf))
    if count & 1:
        sa = sb = sc = sd = se = sf = zeros()
        member = members[count - 1]
        at = 0
        while at < width:
            x = load(inputs, member, at)
            sa = multiply_add(x, load(a, 0, at), sa)
            sb = multiply_add(x, load(b, 0, at), sb)
            sc = multiply_add(x, load(c, 0, at), sc)
            sd = multiply_add(x, load(d, 0, at), sd)
            se = multiply_add(x, load(e, 0, at), se)
            sf = multiply_add(x, load(f, 0, at), sf)
            at += LANES
        store(errors, count - 1, 0, totals(sa, sb, sc, sd, se, sf))

    fetch_next(queue)
    label = load_scores(labels, group, 0)
    losses = zero_scores()
    for i in range(count):
        wrong, loss = _logistic(load_scores(errors, i, 0) * label)
        store(errors, i, 0, wrong * (label * alpha))
        losses = losses + loss

    if count == 1:
        fetch_next(queue)
    # Read once: CBOW has no other input, and the stores below would force them to be read again.
    ea, eb, ec = errors[0, 0], errors[0, 1], errors[0, 2]
    ed, ee, ef = errors[0, 3], errors[0, 4], errors[0, 5]
    first, first_gain = members[0], gains[0]
    at = 0
    while count == 1 and learn_targets and at < width:
        x, dx = load(inputs, first, at), ea * load(a, 0, at)
        dx = multiply_add(eb, load(b, 0, at), dx)
        dx = multiply_add(ec, load(c, 0, at), dx)
        dx = multiply_add(ed, load(d, 0, at), dx)
        dx = multiply_add(ee, load(e, 0, at), dx)
        dx = multiply_add(ef, load(f, 0, at), dx)
        store(inputs, first, at, multiply_add(first_gain, dx, x))
        _add_scaled(a, at, ea, x)
        _add_scaled(b, at, eb, x)
        _add_scaled(c, at, ec, x)
        _add_scaled(d, at, ed, x)
        _add_scaled(e, at, ee, x)
        _add_scaled(f, at, ef, x)
        at += LANES
    while at < width:
        oa, ob, oc = load(a, 0, at), load(b, 0, at), load(c, 0, at)
        od, oe, of = load(d, 0, at), load(e, 0, at), load(f, 0, at)
        if at % _FLOATS_A_FETCH == 0:
            fetch_next(queue)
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
            _add(a, at, da)
            _add(b, at, db)
            _add(c, at, dc)
            _add(d, at, dd)
            _add(e, at, de)
            _add(f, at, df)
        at += LANES
    return losses * magnitude(label)
