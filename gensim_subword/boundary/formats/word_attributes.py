"""What a pipeline has noted about its words with `set_vecattr`, kept in our own format."""

import numpy as np

from ..keys import KeyedVectors
from .archive import Archive

# These belong to the vocabulary and the tree, which are stored for themselves.
TRAINING_ATTRIBUTES = frozenset({"count", "sample_int", "code", "point"})


def store_attributes(keyed: KeyedVectors, archive: Archive) -> None:
    archive.fields["attributes"] = {
        name: {"dtype": values.dtype.str, "values": values.tolist()}
        for name, values in keyed.expandos.items()
        if name not in TRAINING_ATTRIBUTES
    }


def restore_attributes(keyed: KeyedVectors, archive: Archive) -> None:
    for name, stored in archive.fields["attributes"].items():
        keyed.expandos[name] = np.fromiter(stored["values"], stored["dtype"], len(keyed))
