"""Scoring models, comparing two, and trying ours in gensim's place."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use

if TYPE_CHECKING:
    from .comparison import compare as compare
    from .replacement import experiment as experiment
    from .rotation import align as align

# Loaded on first use: the process that times gensim imports this package, and must stay light.
_HOMES = {"align": "rotation", "compare": "comparison", "experiment": "replacement"}
__all__ = list(_HOMES)
__getattr__ = on_first_use(__name__, _HOMES)
