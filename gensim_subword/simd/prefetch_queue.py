"""A queue of rows to prefetch, one at a time, between pieces of arithmetic.

A CPU drops the prefetches for which it has no buffer free, and a rare word asks for over a hundred
cache lines at once. A row every 80 ns or so arrives whole, and while the core is busy.
"""

import numpy as np

from ..arrays import Ints
from .compiling import inlined
from .lanes import LANES
from .memory import CACHE_LINE, claim_row

# A ring of addresses, then the counts of rows fetched and requested, and the width of a row.
_SIZE = 128
_FETCHED, _REQUESTED, _WIDTH = _SIZE, _SIZE + 1, _SIZE + 2
_BACKLOG = 64  # about eight words' rows; any later and they would arrive after their use


def new_queue(width: int) -> Ints:
    queue = np.zeros(_SIZE + CACHE_LINE, np.int64)
    queue[_WIDTH] = width
    return queue


@inlined
def request(queue: Ints, address: int) -> None:
    """Ask for a row that is about to be written. In a full ring it takes an older one's place."""
    queue[queue[_REQUESTED] & (_SIZE - 1)] = address
    queue[_REQUESTED] += 1


@inlined
def fetch_next(queue: Ints) -> None:
    if queue[_FETCHED] < queue[_REQUESTED]:
        claim_row(queue[queue[_FETCHED] & (_SIZE - 1)], queue[_WIDTH])
        queue[_FETCHED] += 1


@inlined
def fetch_along(queue: Ints, column: int) -> None:
    """`fetch_next`, for a loop over a row's columns: once in four registers."""
    if column % (4 * LANES) == 0:
        fetch_next(queue)


@inlined
def catch_up(queue: Ints) -> None:
    while queue[_REQUESTED] - queue[_FETCHED] > _BACKLOG:
        fetch_next(queue)
