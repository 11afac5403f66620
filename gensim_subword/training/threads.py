"""Running kernels on threads, so that an error or Ctrl-C stops them all."""

import gc
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from ..foundations.arrays import Ints
from ..foundations.kernels.epoch import STOP

_SECONDS_BETWEEN_LOOKS = 0.1


def run_on_threads(
    jobs: Sequence[Callable[[], None]], control: Ints, look: Callable[[], None] = lambda: None
) -> None:
    """Each job must return once `control[STOP]` is set. This thread only looks on."""
    _compile(jobs[0], control)
    with ThreadPoolExecutor(len(jobs), "gensim-subword") as pool:
        try:
            running = set(map(pool.submit, jobs))
            while running:
                done, running = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION)
                for job in done:
                    job.result()
                look()
        finally:
            control[STOP] = 1


def _compile(job: Callable[[], None], control: Ints) -> None:
    """Call the job with nothing to do: in a worker thread, Ctrl-C could not interrupt compiling."""
    collecting = gc.isenabled()
    gc.disable()  # numba makes so many objects that collecting would add a tenth to its time
    control[STOP] = 1
    try:
        job()
    finally:
        control[STOP] = 0
        if collecting:
            gc.enable()
