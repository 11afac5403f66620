"""Where a model's progress goes: nowhere, to the caller's function, or to a bar on stderr."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..training.progress import Progress, ProgressListener


@contextmanager
def listening(progress: bool | ProgressListener | None) -> Iterator[ProgressListener]:
    if callable(progress):
        yield progress
    elif progress:
        with _bar() as listener:
            yield listener
    else:
        yield lambda _: None


@contextmanager
def _bar() -> Iterator[ProgressListener]:
    # Imported here, so that quiet use does not pay for it.
    from rich import progress as bars
    from rich.console import Console

    columns = "{task.description}", bars.BarColumn(20), "{task.fields[detail]}"
    left = bars.TimeRemainingColumn(compact=True), "{task.fields[left]}"
    with bars.Progress(*columns, *left, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("starting (a first run compiles)", total=None, detail="", left="")
        first: dict[str, tuple[float, int]] = {}  # of each stage

        def show(progress: Progress) -> None:
            began, before = first.setdefault(progress.stage, (time.perf_counter(), progress.words))
            seconds, words = time.perf_counter() - began, progress.words - before
            speed = f"{words / seconds:,.0f} words/s" if words else ""
            training = progress.stage == "training"
            display.update(
                task,
                description=f"epoch {progress.epoch}/{progress.epochs}" if training else "reading",
                completed=progress.words,
                total=progress.total_words,
                detail=f"{speed}  loss {progress.loss:.3f} " if training else speed,
                left="left" if training else f"{progress.words:,} words",
            )

        yield show
