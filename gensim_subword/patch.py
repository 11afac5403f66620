"""Making gensim's own names give our models, for programs whose imports cannot be changed.

Only a look-up from outside a module is redirected. gensim's code goes on seeing its own classes,
which it needs for `super`, and `vars(module)` still has them.
"""

import contextvars
import copyreg
import functools
from types import ModuleType
from typing import Any

import gensim.models
import gensim.similarities.annoy  # now, so that it checks for the stock classes, which ours are too
from gensim.models import doc2vec, fasttext, word2vec
from gensim.utils import SaveLoad

from . import models
from .formats import registry
from .keyed import conversion
from .models.model import Model

_MODULES = gensim.models, word2vec, doc2vec, fasttext
_LOADERS = "load_facebook_model", "load_facebook_vectors", "save_facebook_model"
_STOCK = conversion.STOCK | {name: vars(fasttext)[name] for name in _LOADERS}
_OURS = {name: getattr(models.fasttext if name in _LOADERS else models, name) for name in _STOCK}

_stock_save = SaveLoad.save
# pickle finds a class by its name, so while gensim saves, that must give the stock class.
_gensim_is_saving = contextvars.ContextVar("gensim_is_saving", default=False)


class _PatchedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        replaced = name in _STOCK and value is _STOCK[name] and not _gensim_is_saving.get()
        return _OURS[name] if replaced else value


def patch_gensim() -> None:
    """From now on, gensim's three models and its fastText loaders are ours, by any of their names.

    `model.save` then writes gensim's format. Names that were imported earlier are not changed.
    """
    for module in _MODULES:
        module.__class__ = _PatchedModule
    for stock in conversion.STOCK.values():
        copyreg.pickle(stock, _reduce_stock)
    SaveLoad.save, Model._saves_as = _save, registry.GENSIM


def unpatch_gensim() -> None:
    """Undo `patch_gensim`. Models that were made meanwhile stay ours."""
    for module in _MODULES:
        module.__class__ = ModuleType
    for stock in conversion.STOCK.values():
        copyreg.dispatch_table.pop(stock, None)
    SaveLoad.save, Model._saves_as = _stock_save, registry.OURS


@functools.wraps(_stock_save)
def _save(*arguments: Any, **options: Any) -> None:
    token = _gensim_is_saving.set(True)
    try:
        _stock_save(*arguments, **options)
    finally:
        _gensim_is_saving.reset(token)


def _reduce_stock(model: Any) -> Any:
    """A bare pickle cannot name the stock class. Ours, given a stock model's state, becomes one."""
    if _gensim_is_saving.get():
        return model.__reduce_ex__(2)
    ours = _OURS[type(model).__name__]
    return copyreg._reconstructor, (ours, object, None), vars(model)  # type: ignore[attr-defined]
