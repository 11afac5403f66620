"""What a model's pickle holds beside its attributes: the rest of it, in our own format."""

import dataclasses
from typing import Any

from ..settings import Settings
from ..weights.outputs import OutputRows
from ..weights.state import Attributes, History, ModelState
from . import migrations, native
from .archive import Archive
from .attributes import restore_attributes, store_attributes


def packed(state: ModelState, sealed: Attributes) -> bytes:
    fields = {name: dataclasses.asdict(getattr(state, name)) for name in ("settings", "history")}
    native.pack_outputs(state.outputs, archive := Archive(fields))
    store_attributes(sealed, archive)
    return native.to_bytes(archive)


def unpacked(
    pickled: dict[str, Any],
) -> tuple[Settings, History, OutputRows, dict[str, Any], Attributes]:
    """The last two are the model's attributes, and those that are still sealed."""
    if "_settings" in pickled:
        return *migrations.pickled_model(pickled), {}
    archive = native.from_bytes(pickled["file"])
    return (
        Settings(**archive.fields["settings"]),
        History(**archive.fields["history"]),
        native.unpack_outputs(archive),
        pickled["attributes"],
        restore_attributes(archive, False),
    )
