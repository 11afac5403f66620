"""Showing what a long job has to say of resuming, lost workers and the like."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def showing_warnings() -> Iterator[None]:
    logger, handler = logging.getLogger("gensim_subword"), _Notes(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: logger.warning("%s", message)
            yield
    finally:
        logger.removeHandler(handler)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"warning: {record.getMessage()}", err=True)
