"""The flags that send a command to a Dask cluster. Dask is imported only if one is given."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from .options import Command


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


def cluster_client(scheduler: str | None, local_cluster: int | None) -> AbstractContextManager[Any]:
    from .. import cluster

    return nullcontext(scheduler) if local_cluster is None else cluster.local_cluster(local_cluster)
