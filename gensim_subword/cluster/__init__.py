"""Training and embedding on a Dask cluster."""

import importlib.util
from typing import TYPE_CHECKING

from ..lazy import on_first_use

if not all(map(importlib.util.find_spec, ("distributed", "pandas", "pyarrow"))):
    raise ImportError("a cluster needs Dask: pip install 'gensim-subword[dask]'")

if TYPE_CHECKING:
    from .connection import local_cluster as local_cluster
    from .embedding import embed as embed
    from .training import train as train

# Loaded on first use, so that a worker that only trains never imports gensim.
_HOMES = {"embed": "embedding", "local_cluster": "connection", "train": "training"}
__all__ = list(_HOMES)
__getattr__ = on_first_use(__name__, _HOMES)
