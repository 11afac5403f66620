"""Running work on threads, so that an error or Ctrl-C stops them all."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

_SECONDS_BETWEEN_LOOKS = 0.1


def run_on_threads(
    jobs: Sequence[Callable[[], object]],
    stop: Callable[[], object],
    look: Callable[[], object] = lambda: None,
) -> None:
    """Run each job on a thread, while this one calls `look`. `stop` must make the jobs return."""
    with ThreadPoolExecutor(len(jobs), "gensim-subword") as pool:
        try:
            running = set(map(pool.submit, jobs))
            while running:
                look()
                done, running = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION)
                for job in done:
                    job.result()
        finally:
            stop()


def in_batches(work: Callable[[slice], object], items: int, size: int, threads: int) -> None:
    """Call `work` with each slice of `size` items."""
    batches = [slice(at, at + size) for at in range(0, items, size)]
    waiting: Iterable[slice] = iter(batches)

    def take_batches() -> None:
        for batch in waiting:
            work(batch)

    if (threads := min(threads, len(batches))) > 1:
        # This thread takes a share too: starting one costs as much as a small batch.
        run_on_threads([take_batches] * (threads - 1), batches.clear, take_batches)
    else:
        take_batches()
