"""What commands say on standard error while they work: warnings and progress."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import click
from rich.console import Console
from rich.progress import Progress, ProgressColumn


def warn(message: str) -> None:
    click.secho(f"warning: {message}", err=True, fg="yellow")


@contextmanager
def log_level(name: str, level: int) -> Iterator[None]:
    logger = logging.getLogger(name)
    before = logger.level
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.setLevel(before)


@contextmanager
def showing_log(name: str, level: int, show: Callable[[str], object]) -> Iterator[None]:
    class Show(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    logger, handler = logging.getLogger(name), Show(level)
    logger.addHandler(handler)
    try:
        with log_level(name, min(level, logger.getEffectiveLevel())):
            yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def showing_warnings() -> Iterator[None]:
    """Python's and the package's, as of resuming or lost workers, on a line each."""
    with showing_log("gensim_subword", logging.WARNING, warn), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: warn(str(message))
        yield


@contextmanager
def progress_bar(
    *columns: str | ProgressColumn, quiet: bool = False
) -> Iterator[Callable[..., None]]:
    """Only on a terminal. Yields a function that takes `completed`, `total` and `description`."""
    console = Console(stderr=True)
    if quiet or not console.is_terminal:  # older rich prints an empty line for a disabled bar
        yield lambda **_: None
        return
    with Progress(*columns, console=console, transient=True) as bar:
        yield partial(bar.update, bar.add_task("", total=None))
