"""Texts as indexes into a vocabulary, for models that can predict only the words they know."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..foundations.tokenizers import TOKENIZERS
from .inputs import Text
from .subwords import compose_unseen

# The cosine at which a known word may stand in for an unseen one.
_CLOSE_ENOUGH = 0.8


def word_indexes(wv: Any, texts: Sequence[Text]) -> list[list[int]]:
    """An unseen word becomes the nearest known one if `wv` has subwords, or else is left out."""
    token_lists = [_split(text, wv.tokenizer) if isinstance(text, str) else text for text in texts]
    known = wv.key_to_index
    stand_ins = {}
    if getattr(wv, "bucket", 0):
        unseen = {word for tokens in token_lists for word in tokens if word not in known}
        stand_ins = _nearest_known(wv, [word for word in unseen if isinstance(word, str)])
    return [
        [known[w] if w in known else stand_ins[w] for w in tokens if w in known or w in stand_ins]
        for tokens in token_lists
    ]


def _split(text: str, tokenizer: str | None) -> list[str]:
    if tokenizer is None and text:
        raise TypeError(
            f"{text[:30]!r} is a string, not a list of tokens. Tokenise it as the corpus was, or "
            "train with tokenizer='words'."
        )
    return TOKENIZERS[tokenizer or "whitespace"](text)


def _nearest_known(wv: Any, words: list[str]) -> dict[str, int]:
    wv.fill_norms()
    lengths, nearest = np.where(wv.norms > 0, wv.norms, np.inf), {}
    # One at a time: the rounding of a matrix product depends on the rest of the batch.
    for word, vector in zip(words, compose_unseen(wv, words), strict=True):
        scores = wv.vectors @ vector / lengths
        if scores.max() > _CLOSE_ENOUGH * np.linalg.norm(vector):
            nearest[word] = int(scores.argmax())
    return nearest
