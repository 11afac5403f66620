"""The attributes that gensim's models have, read from our settings, history and weights."""

import dataclasses
from typing import Any

import numpy as np

from ..foundations.arrays import Floats, Ints
from ..foundations.sampling import noise_shares
from ..foundations.settings import NAMES, STRUCTURAL, Settings
from ..training.layout import trainable
from ..training.outputs import OutputTable
from ..training.state import History

_HISTORY = tuple(field.name for field in dataclasses.fields(History))


class ModelAttributes:
    """`model.window`, `model.corpus_count` and the like. A new setting is checked when assigned."""

    wv: Any
    _settings: Settings
    _history: History
    _outputs: OutputTable

    def __getattr__(self, name: str) -> Any:
        if name in NAMES:
            return getattr(self._settings, name)
        if name in _HISTORY:
            return getattr(self._history, name)
        raise AttributeError(f"this {type(self).__name__} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in STRUCTURAL and value != getattr(self._settings, name):
            raise AttributeError(f"{name} shapes the weights, so it is set when a model is made")
        if name in NAMES:
            self._settings = self._settings.replace(**{name: value})
        elif name in _HISTORY:
            setattr(self._history, name, value)
        else:
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *NAMES, *_HISTORY]

    def __repr__(self) -> str:
        details = f"vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{details}>"

    @property
    def layer1_size(self) -> int:
        return self._settings.vector_size

    @property
    def syn1neg(self) -> Floats:
        """Each word's output row, for negative sampling."""
        return _present(self._outputs.word_rows)

    @syn1neg.setter
    def syn1neg(self, rows: Floats) -> None:
        self._own_outputs()
        self.syn1neg[:] = rows

    @property
    def syn1(self) -> Floats:
        """Each inner node's row, for hierarchical softmax."""
        return _present(self._outputs.node_rows)

    @syn1.setter
    def syn1(self, rows: Floats) -> None:
        self._own_outputs()
        self.syn1[:] = rows

    @property
    def cum_table(self) -> Ints | None:
        """The negatives' cumulative distribution, on gensim's scale. Training does not use it."""
        if not self._settings.negative or not len(self.wv):
            return None
        shares = noise_shares(self.wv.expandos["count"], self._settings.ns_exponent)
        return np.round(np.cumsum(shares) * (2**31 - 1)).astype(np.uint32)

    def _own_outputs(self) -> None:
        data = trainable(self._outputs.data, self._settings.vector_size)
        self._outputs = dataclasses.replace(self._outputs, data=data)


def _present(rows: Floats | None) -> Floats:
    if rows is None:
        raise AttributeError
    return rows
