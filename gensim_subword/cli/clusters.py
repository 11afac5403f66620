"""The flags that send a command to a Dask cluster, and what the commands do there."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from ..corpus.records import Records
    from ..models.fasttext import FastText
    from ..text.encoder import TextEncoder

Command = TypeVar("Command", bound=Callable[..., Any])


def cluster_flags(command: Command) -> Command:
    command = click.option(
        "--local-cluster",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Run on a Dask cluster of N processes on this machine.",
    )(command)
    text = "Run on this Dask cluster, whose workers see the files at the same paths."
    return click.option("--scheduler", metavar="ADDRESS", help=text)(command)


def wants_cluster(scheduler: str | None, local_cluster: int | None, **unusable: object) -> bool:
    """Whether one was asked for. The flags in `unusable` must not come with it."""
    if scheduler is None and local_cluster is None:
        return False
    if scheduler is not None and local_cluster is not None:
        raise click.UsageError("give --scheduler or --local-cluster, not both")
    if scheduler == "":
        raise click.UsageError("--scheduler needs an address, such as tcp://HOST:8786")
    for name, value in unusable.items():
        if value:
            raise click.UsageError(f"--{name.replace('_', '-')} cannot be used on a cluster")
    return True


def train_on_cluster(client: Any, files: "Records", **arguments: Any) -> "FastText":
    from .. import cluster

    return cluster.train(files, client, progress=sys.stderr.isatty(), **arguments)


def embed_on_cluster(
    scheduler: str | None,
    local_cluster: int | None,
    encoder: "TextEncoder",
    texts: "Records",
    output: Path,
    quiet: bool,
) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from .. import cluster

    if output.suffix.lower() == ".npy" or output.is_file():
        raise click.UsageError(f"a cluster writes a folder of Parquet files, which {output} is not")
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(
        *columns, console=console, transient=True, disable=quiet or not console.is_terminal
    )
    with cluster_client(scheduler, local_cluster) as client, bar:
        task = bar.add_task("partitions", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        done = cluster.embed(encoder, texts, output, client, progress=show)
    if not quiet:
        earlier = f"; {done.skipped:,} were there already" if done.skipped else ""
        files = done.partitions - done.skipped
        written = f"{done.rows:,} rows in {files:,} {'file' if files == 1 else 'files'}"
        click.echo(f"Wrote {written} to {output}{earlier}", err=True)
        click.echo(f"{done.tally}.".capitalize(), err=True)


@contextmanager
def cluster_client(scheduler: str | None, local_cluster: int | None) -> Iterator[Any]:
    from .. import cluster

    if local_cluster is None:
        yield scheduler
    else:
        with cluster.local_cluster(local_cluster) as client:
            yield client
