"""A training's weights and place, in one file that is replaced in one step."""

import dataclasses
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ..foundations.files import PathLike, check_writable, replacing
from ..foundations.settings import Settings
from .replica import Snapshot


class Checkpoint:
    """Knows which job it belongs to, and refuses to continue any other."""

    def __init__(self, path: PathLike, settings: Settings) -> None:
        check_writable(path)
        self._path = Path(path).expanduser()
        self._job: dict[str, Any] = {}
        self._saved: dict[str, Any] = {}
        if self._path.exists():
            with self._open() as file:
                self._saved = json.loads(file["job"].item())
        self.belongs_to(version=version("gensim-subword"))
        # Any number of threads may finish the job.
        self.belongs_to(**{k: v for k, v in dataclasses.asdict(settings).items() if k != "workers"})

    @property
    def shards(self) -> int | None:
        return self._saved.get("shards")

    def belongs_to(self, **facts: Any) -> None:
        for name, value in facts.items():
            if self._saved and self._saved.get(name) != value:
                raise ValueError(
                    f"the checkpoint {self._path} is of another job, which differs in its {name}. "
                    "Delete it to start afresh, or name another."
                )
        self._job.update(facts)

    def resume(self, fresh: Snapshot) -> Snapshot:
        if not self._saved:
            return fresh
        with self._open() as file:
            tables = [file["inputs"], file["outputs"]]
            return fresh.holding(tables, int(file["rounds"]), file["ledger"])

    def write(self, snapshot: Snapshot) -> None:
        inputs, outputs = snapshot.tables
        place: dict[str, Any] = {"rounds": snapshot.rounds, "ledger": snapshot.ledger}
        with replacing(self._path) as temporary, temporary.open("wb") as file:
            np.savez(file, job=json.dumps(self._job), inputs=inputs, outputs=outputs, **place)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            with self._path.open("rb") as raw, np.lib.npyio.NpzFile(raw) as file:
                yield file
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
            raise ValueError(f"{self._path} is not a checkpoint, or is damaged ({error})") from None
