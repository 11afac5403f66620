"""How long a cache line takes between two threads. A virtual machine's cores move between dies."""

import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from gensim_subword.arrays import Ints
from gensim_subword.simd.memory import fetch_add, peek

_HOPS = 40_000


@numba.njit(nogil=True)
def _take_turns(counter: Ints, first: int) -> None:
    for turn in range(first, _HOPS, 2):
        while peek(counter, 0) != turn:
            pass
        fetch_add(counter, 0, 1)


def hop_nanoseconds() -> float:
    """Needs two idle cores."""
    counter = np.zeros(1, np.int64)
    _take_turns(counter, _HOPS)  # compiles
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_take_turns, counter, 0)
        while not counter[0]:
            time.sleep(0.001)
        started = time.perf_counter()
        _take_turns(counter, 1)
        return (time.perf_counter() - started) / _HOPS * 1e9
