"""A queue of rows to prefetch, one at a time, between pieces of arithmetic.

A CPU drops the prefetches for which it has no buffer free, and a rare word asks for over a hundred
cache lines at once. A row every 80 ns or so arrives whole, and while the core is busy.
"""

import numpy as np

from ..arrays import Floats, Ints
from .compiling import inlined
from .memory import CACHE_LINE, address_of, claim_bytes

# A ring of addresses, then the counts of rows fetched and requested, and the bytes in a row.
_SIZE = 128
_FETCHED, _REQUESTED, _ROW_BYTES = _SIZE, _SIZE + 1, _SIZE + 2
_BACKLOG = 64  # about eight words' rows; any later and they would arrive after their use


def new_queue(width: int) -> Ints:
    queue = np.zeros(_SIZE + CACHE_LINE, np.int64)
    queue[_ROW_BYTES] = 4 * width
    return queue


@inlined
def request(queue: Ints, rows: Floats, row: int) -> None:
    """Ask for a row that is about to be written. In a full ring it takes an older one's place."""
    queue[queue[_REQUESTED] & (_SIZE - 1)] = address_of(rows, row)
    queue[_REQUESTED] += 1


@inlined
def fetch_next(queue: Ints) -> None:
    if queue[_FETCHED] < queue[_REQUESTED]:
        claim_bytes(queue[queue[_FETCHED] & (_SIZE - 1)], queue[_ROW_BYTES])
        queue[_FETCHED] += 1


@inlined
def catch_up(queue: Ints) -> None:
    while queue[_REQUESTED] - queue[_FETCHED] > _BACKLOG:
        fetch_next(queue)
