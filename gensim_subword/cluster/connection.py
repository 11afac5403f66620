"""Reaching a cluster, or starting one on this machine."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster, get_worker
from distributed.comm import connect

from ..settings import whole_number

_LOOPBACK = "127.0.0.1"
_LOCAL_CONFIG = {
    # After its usual 15 s, Dask would give up a worker that a busy machine is restarting.
    "distributed.deploy.lost-worker-timeout": "1 day",
    # These would take a thirtieth of the workers' cores, mostly to fill a dashboard.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.active-memory-manager.start": False,
}
_SECONDS_FOR_A_SCHEDULER = 10
_SECONDS_FOR_A_WORKER = 60


@contextmanager
def local_cluster(processes: int) -> Iterator[Client]:
    """A client of single-threaded worker processes, which only this machine can reach."""
    with (
        dask.config.set(_LOCAL_CONFIG),
        LocalCluster(
            n_workers=whole_number("the number of worker processes", processes, 1, 1024),
            threads_per_worker=1,
            host=_LOOPBACK,
            dashboard_address=None,
            # Without a dashboard, the scheduler still opens a port for its health checks.
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False, direct_to_workers=True) as client,
    ):
        client.run(_ignore_interrupts)
        yield client


def _ignore_interrupts() -> None:
    """Ctrl-C reaches every process of the terminal, but it is the client's to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def connected(client: Client | str) -> Iterator[Client]:
    """The caller's client, left open, or one of our own for a scheduler's address."""
    if isinstance(client, Client):
        yield client
    elif isinstance(client, str) and client:
        with _connect(client) as own:
            yield own
    else:
        raise TypeError(f"client must be a Dask Client or a scheduler's address; got {client!r}")


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=_SECONDS_FOR_A_SCHEDULER, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"no Dask scheduler answers at {address} ({error})") from None


async def check_reachable(workers: list[str]) -> None:
    """A task. Dask itself would try for ever to fetch data from behind a firewall."""
    here = get_worker()
    for worker in workers:
        try:
            await (await connect(worker, **here.connection_args)).close()
        except OSError as error:
            raise ConnectionError(
                f"the worker at {here.address} cannot reach the worker at {worker} ({error}); "
                "workers send weights straight to one another, so open their ports"
            ) from None


def live_workers(client: Client, hoped_for: int = 1, patience: float = 0) -> list[str]:
    """The workers' addresses, once there is one, or `hoped_for` within `patience` seconds."""
    started = time.monotonic()
    while True:
        workers, waited = sorted(client.nthreads()), time.monotonic() - started
        if workers and (len(workers) >= hoped_for or waited >= patience):
            return workers
        if waited > _SECONDS_FOR_A_WORKER:
            raise ConnectionError(
                f"the cluster has had no worker for {_SECONDS_FOR_A_WORKER} s; "
                f"start one with: dask worker {client.scheduler.address}"
            )
        time.sleep(0.1)
