"""Texts in a vocabulary's words, for models that can predict only the words they know."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..corpus.encoded import EncodedCorpus
from ..corpus.phrases import with_phrases
from ..corpus.token_lists import encode_sentences
from ..corpus.tokenizers import tokens_of
from ..keyed.tables import inputs_of
from .inputs import Text
from .subwords import compose_unseen

# The cosine at which a known word may stand in for an unseen one.
_CLOSE_ENOUGH = 0.8


def known_words(wv: Any, texts: Sequence[Text], tokenizer: str | None) -> EncodedCorpus:
    """An unseen word becomes the nearest known one if `wv` has subwords, or else is left out."""
    token_lists = [with_phrases(wv, _split(text, tokenizer)) for text in texts]
    known = wv.key_to_index
    stand_ins = {}
    if getattr(wv, "bucket", 0):
        unseen = {word for tokens in token_lists for word in tokens if word not in known}
        if unseen:
            stand_ins = _nearest_known(wv, [word for word in unseen if isinstance(word, str)])
    kept = (
        [stand_ins.get(word, word) for word in tokens if word in known or word in stand_ins]
        for tokens in token_lists
    )
    return encode_sentences(kept)


def _split(text: Text, tokenizer: str | None) -> Sequence[str]:
    if tokenizer is None and isinstance(text, str) and text:
        raise TypeError(
            f"{text[:30]!r} is a string, not a list of tokens. Tokenise it as the corpus was, or "
            "train with tokenizer='words'."
        )
    return tokens_of(text, tokenizer)


def _nearest_known(wv: Any, words: list[str]) -> dict[str, str]:
    wv.fill_norms()
    lengths, nearest = np.where(wv.norms > 0, wv.norms, np.inf), {}
    # One at a time: the rounding of a matrix product depends on the rest of the batch.
    for word, vector in zip(words, compose_unseen(wv, inputs_of(wv), words), strict=True):
        scores = wv.vectors @ vector / lengths
        if scores.max() > _CLOSE_ENOUGH * np.linalg.norm(vector):
            nearest[word] = wv.index_to_key[scores.argmax()]
    return nearest
