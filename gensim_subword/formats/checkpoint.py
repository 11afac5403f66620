"""A checkpoint: a model file that also says which run it is of, and how far that has come."""

import dataclasses
from typing import Any

from ..files import PathLike, check_writable, local_path
from ..settings import Settings
from ..weights.state import ModelState
from . import migrations, native
from .archive import MAGIC, is_archive, read_archive, write_archive
from .source import reading


class Checkpoint:
    """Refuses to continue any other run. Only `workers` may change."""

    def __init__(self, path: PathLike) -> None:
        check_writable(path)
        self.path = local_path(path)
        self.mark: dict[str, Any] = {}  # the stored run's facts and its place; empty for a new run
        self._facts: dict[str, Any] = {}
        self._stored: Any = None
        if not self.path.exists():
            return
        with reading(self.path) as source, source.malformed_parts():
            if migrations.is_cluster_checkpoint(self.path):
                self._stored = migrations.ClusterCheckpoint(self.path)
                self.mark = self._stored.mark
            elif is_archive(source.peek(len(MAGIC))):
                archive = read_archive(source, mapped=False)
                if "checkpoint" in archive.fields:
                    self._stored = native.unpack(archive)
                    self.mark = {"settings": archive.fields["settings"]}
                    self.mark |= archive.fields["checkpoint"]
        if not self.mark:
            raise ValueError(f"{self.path} exists and is not a checkpoint; choose another name")

    def check_settings(self, settings: Settings) -> None:
        """Those with which the run begins."""
        self._facts["settings"] = dataclasses.asdict(settings)
        for name, value in self.mark.get("settings", {}).items():
            if name != "workers" and value != getattr(settings, name):
                raise self._refusal(name, f"{name}={value!r}")

    def resume(self, fresh: ModelState, **facts: Any) -> ModelState | None:
        """The stored state, if any, of the run that begins with `fresh` and has these facts."""
        self.check_settings(fresh.settings)
        self._facts |= facts
        stored, self._stored = self._stored, None
        if stored is None:
            return None
        for name, value in facts.items():
            if self.mark.get(name) != value:
                raise self._refusal(name, f"another {name}")
        if isinstance(stored, migrations.ClusterCheckpoint):
            stored = stored.state_like(fresh)
        if stored is None or stored.vocabulary.words != fresh.vocabulary.words:
            raise self._refusal("vocabulary", "other words")
        if (stored.kind, stored.history.train_count) != (fresh.kind, fresh.history.train_count):
            raise self._refusal("start", "another model, or another call to train()")
        settings = stored.settings.replace(workers=fresh.settings.workers)
        return dataclasses.replace(stored, settings=settings)

    def write(self, state: ModelState, **place: Any) -> None:
        archive = native.pack(state)
        archive.fields["checkpoint"] = self._facts | place
        write_archive(archive, self.path)

    def _refusal(self, name: str, how: str) -> ValueError:
        return ValueError(
            f"the checkpoint {self.path} is of a run that differs in its {name}: it has {how}. "
            "Repeat that run, or delete the file to start afresh."
        )
