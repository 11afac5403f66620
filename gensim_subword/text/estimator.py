"""Fitting into scikit-learn where it is installed, without needing it."""

import copy
from typing import Any

try:
    from sklearn.base import BaseEstimator, TransformerMixin

    _BASES: Any = (TransformerMixin, BaseEstimator)
except ImportError:
    _BASES = ()


class Transformer(*_BASES):  # type: ignore[misc]
    """A transformer of texts whose clones share its word vectors."""

    def __sklearn_clone__(self) -> "Transformer":
        # The usual clone would copy the whole model for each fold of a search.
        clone = copy.copy(self)
        for learned in [name for name in vars(clone) if name.endswith("_")]:
            delattr(clone, learned)
        return clone

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags
