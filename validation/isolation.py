"""Calls a function in a fresh process, which may crash, be patched, be measured or be stopped."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import psutil

from .protocol import Unsupported

Result = TypeVar("Result")


class Isolated:
    """Setting `stop` ends the process. With `weigh`, `peak_bytes` follows its resident memory."""

    def __init__(self, stop: threading.Event | None = None, weigh: bool = False) -> None:
        self.stop, self.weigh, self.peak_bytes = stop or threading.Event(), weigh, 0

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        with TemporaryDirectory(prefix="validation-") as folder:
            exchange, log = Path(folder, "exchange"), Path(folder, "log")
            exchange.write_bytes(pickle.dumps((function, arguments)))
            paths = os.pathsep.join(str(Path(path).resolve()) for path in sys.path)
            with log.open("wb") as output:
                process = subprocess.Popen(
                    [sys.executable, "-c", f"import {__name__} as module; module.serve()"],
                    cwd=folder,
                    env={**os.environ, "PYTHONPATH": paths, "TMPDIR": folder},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
            if status := self._wait(process):
                last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
                how = f"was killed by signal {-status}" if status < 0 else f"ended with {status}"
                raise RuntimeError(f"its process {how}. {last_line}".strip())
            result = pickle.loads(exchange.read_bytes())
        if isinstance(result, Unsupported):
            raise result
        return result

    def _wait(self, process: subprocess.Popen) -> int:
        try:
            while process.poll() is None and not self.stop.wait(0.03):
                if self.weigh:
                    with contextlib.suppress(psutil.Error):
                        resident = sum(member.memory_info().rss for member in _family(process))
                        self.peak_bytes = max(self.peak_bytes, resident)
        finally:
            if process.poll() is None:
                for member in _family(process):
                    with contextlib.suppress(psutil.Error):
                        member.kill()
        return process.wait()


class Background:
    """Isolated calls, a few at a time. Each has a key, and its result is kept under that."""

    def __init__(self, workers: int) -> None:
        self._pool = ThreadPoolExecutor(max(min(psutil.cpu_count() or 1, 4) // workers, 1))
        self._stop = threading.Event()
        self._jobs: dict[Hashable, Future] = {}

    def start(self, key: Hashable, function: Callable[..., Any], *arguments: Any) -> None:
        if key not in self._jobs:
            self._jobs[key] = self._pool.submit(Isolated(self._stop).call, function, *arguments)

    def result(self, key: Hashable) -> Any:
        return self._jobs[key].result()

    def stop(self) -> None:
        """Abandon the calls that have not finished."""
        unfinished = [self._jobs.pop(key) for key, job in [*self._jobs.items()] if not job.done()]
        for job in unfinished:
            job.cancel()
        self._stop.set()
        wait(unfinished)
        self._stop = threading.Event()


def _family(process: subprocess.Popen) -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def serve() -> None:
    """The other end of Isolated.call."""
    exchange = Path("exchange").resolve()
    function, arguments = pickle.loads(exchange.read_bytes())
    try:
        result = function(*arguments)
    except Unsupported as unsupported:
        result = unsupported
    exchange.write_bytes(pickle.dumps(result))
