"""The forms in which callers hand over texts."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from ..corpus.records import Records, in_batches
from ..corpus.tokenizers import Text

Texts = Iterable[Text | None]


def as_texts(texts: Any) -> list[Text]:
    """Return a list of strings and token lists; a missing value becomes an empty text."""
    if isinstance(texts, str | bytes | Mapping):
        raise TypeError(f"expected a list of texts, not one {type(texts).__name__}; try [text]")
    if hasattr(texts, "columns") and texts.shape[1] != 1:
        raise ValueError(f"expected one column of texts, not {texts.shape[1]}; try frame['text']")
    if getattr(texts, "shape", ())[1:] == (1,):
        texts = np.asarray(texts, dtype=object)[:, 0]
    for method in ("to_pylist", "tolist"):  # Arrow's, then those of pandas and NumPy.
        if hasattr(texts, method):
            texts = getattr(texts, method)()
    texts = list(texts)
    if set(map(type, texts)) <= {str, list, tuple}:
        return texts
    return [_as_text(text, row) for row, text in enumerate(texts)]


def batches_of(texts: Any) -> Iterator[list[Text]]:
    """`as_texts` in parts. Files and iterators are never held whole."""
    streamed = isinstance(texts, Records | Iterator)
    return in_batches(map(_as_text, texts, count()) if streamed else as_texts(texts))


def _as_text(text: Any, row: int) -> Text:
    if isinstance(text, str):
        return text
    if isinstance(text, tuple) and hasattr(text, "words"):  # A TaggedDocument.
        return text.words
    if isinstance(text, Iterable) and not isinstance(text, bytes | Mapping):
        return list(text)
    if text is None or type(text).__name__ == "NAType" or text != text:
        return ""
    raise TypeError(f"text {row} is {text!r:.40}, which is neither a string nor a list of tokens")
