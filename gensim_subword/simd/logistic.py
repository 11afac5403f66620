"""The logistic function and its loss, for a register of scores at once."""

import math
from typing import Any

import numpy as np

from .compiling import inlined
from .lanes import Lanes, at_least, if_positive, magnitude, multiply_add, shift_into_exponent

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
def logistic(margin: Lanes) -> tuple[Lanes, Lanes]:
    """The chance that the model gives the wrong label, and the loss, for signed scores."""
    power = at_least(-_SATURATION / math.log(2), magnitude(margin) * (-1 / math.log(2)))
    rounded = power + _ROUNDER
    odds = _polynomial(_EXP2, power - (rounded - _ROUNDER)) * shift_into_exponent(rounded)
    wrong = if_positive(margin, odds, 1.0) / (odds + 1.0)
    loss = multiply_add(_polynomial(_LOG1P_OVER_X, odds), odds, at_least(0.0, 0.0 - margin))
    return wrong, loss
