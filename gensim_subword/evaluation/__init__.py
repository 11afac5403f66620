"""Scoring models, comparing two, and trying ours in gensim's place."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .comparison import compare as compare
    from .replacement import experiment as experiment
    from .rotation import align as align

# Loaded on first use: the process that times gensim imports this package, and must stay light.
_HOMES = {"align": "rotation", "compare": "comparison", "experiment": "replacement"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
