"""Opening gensim's models and vectors, with their .npy parts, without running code."""

import io
import warnings
from typing import Any

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors, phrases
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.utils import SaveLoad

from ..keyed import conversion
from .inert import Builder, Inert, Unbuilt
from .source import Options, Source

# Under every name that a version of gensim has pickled them by. The last held parts of a model.
_CLASSES: dict[tuple[str, str], type] = {
    (f"gensim.models.{module}", name): kind
    for module in ("word2vec", "doc2vec", "fasttext", "keyedvectors")
    for names, kind in (
        *(([name], kind) for name, kind in conversion.STOCK.items()),
        (["FastTextKeyedVectors"], FastTextKeyedVectors),
        (["KeyedVectors", "Word2VecKeyedVectors", "Doc2VecKeyedVectors"], KeyedVectors),
        (["EuclideanKeyedVectors"], KeyedVectors),
        (["Vocab", "CompatVocab"], type("Entry", (), {})),
        (
            [f"{kind}{part}" for kind in conversion.STOCK for part in ("Vocab", "Trainables")],
            SaveLoad,
        ),
    )
    for name in names
}
# What programs often keep on a model.
_COMPANIONS = {
    (each.__module__, each.__name__): each
    for each in (Dictionary, phrases.Phrases, phrases.FrozenPhrases)
    + (phrases.original_scorer, phrases.npmi_scorer)
}
# gensim would work these out again as it loads, slowly, and we have our own.
_DERIVED = "make_cum_table", "recalc_char_ngram_buckets", "adjust_vectors"


def read_safely(source: Source, options: Options) -> Any:
    """The stock model or vectors in a pickle."""
    classes = dict(_CLASSES)
    if options.subclass and not options.subclass[0].startswith("gensim_subword"):
        classes[options.subclass[:2]] = conversion.STOCK[options.subclass[2]]
    builder = Builder(classes, _COMPANIONS)
    try:
        found = builder.load(io.BytesIO(b"".join(source.rest())))
    except Unbuilt as error:
        if str(error).startswith("gensim.models.wrappers."):
            raise _too_old(source, "3.3") from None
        raise _needs_trust(source, f"a {error}") from None
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # unpickling can raise anything
        raise source.damaged(repr(error)) from error
    if not conversion.is_gensims(found):
        raise _needs_trust(source, f"a {type(found).__name__}")
    if "file" in vars(found) and "vector_size" not in vars(found):
        raise _needs_trust(source, "a model of this package")
    for each in builder.instances:
        for name in vars(each).pop("__scipys", ()):  # each is in a pickle of its own
            builder.skipped[name] = "scipy.sparse"
        if "lifecycle_events" in vars(each):  # in an older file, a part that is left out is vital
            nested = vars(each).get("__recursive_saveloads", [])
            nested[:] = [name for name in nested if name in vars(each)]
    for name, needed in builder.skipped.items():
        if name not in conversion.OF_MODELS | {"lifecycle_events", "trim_rule"}:
            warnings.warn(
                f"the attribute {name} in {source.name} is left out, because it needs {needed}. "
                "If you trust the file's maker, pass allow_pickle=True.",
                RuntimeWarning,
                2,
            )
    return completed(found, source, options)


def completed(found: Any, source: Source, options: Options) -> Any:
    """With the arrays that were saved beside it, and as today's gensim would have it."""
    parts = [each for each in (found, *vars(found).values()) if isinstance(each, SaveLoad)]
    stock = [each for each in parts if conversion.is_gensims(each)]
    for each in parts:
        beside = vars(each).get("__numpys", ())
        if not all(isinstance(name, str) and name.isidentifier() for name in beside):
            raise source.damaged("it names a part that is no attribute")
        if beside and not source.is_path:
            raise TypeError("this file of gensim's has several parts, so give a path, not a stream")
        for name in [name for name, value in vars(each).items() if isinstance(value, Inert)]:
            warnings.warn(f"{name} is left out, for its class is gone", RuntimeWarning, 2)
            delattr(each, name)
    for each in stock:
        vars(each).update(dict.fromkeys(_DERIVED, lambda: None))
    if hasattr(found, "wv"):
        found.random = None  # gensim asks for it, and we do not
    packed, part_name = SaveLoad._adapt_by_suffix(source.name)
    try:
        found._load_specials(source.name, None if packed else options.mmap, packed, part_name)
    except (AttributeError, TypeError, LookupError) as error:
        if "lifecycle_events" in vars(found):  # since gensim 4.0
            raise source.damaged(repr(error)) from error
        age = "3.8" if hasattr(found, "wv") or isinstance(found, KeyedVectors) else "1.0"
        raise _too_old(source, age) from error
    for each in stock:
        for name in _DERIVED:
            delattr(each, name)
        if (rows := getattr(each, "vectors_ngrams", None)) is not None and len(rows) < each.bucket:
            each.vectors_ngrams = np.pad(rows, ((0, each.bucket - len(rows)), (0, 0)))  # gensim 3.7
    return found


def _too_old(source: Source, version: str) -> ValueError:
    return ValueError(
        f"{source.name} was saved by a gensim older than {version}, in a form that gensim 4 cannot "
        "open either. Open it with gensim 3.8.3 and save it again."
    )


def _needs_trust(source: Source, what: str) -> ValueError:
    return ValueError(
        f"{source.name} is a pickle of {what}, and opening that can run any code. "
        "If you trust its maker, pass allow_pickle=True or --allow-pickle."
    )
