"""Measures of quality that need no labels, and so suit any corpus in any language."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import unit_rows
from .question_sets import QuestionSet
from .scoring import Score

CHOICES = 10
_GAPS, _REACH, _TYPOS = 20_000, 5, 2000
_LOOKALIKES = 50  # a rival is at most this many places from the word, by count


def missing_words(wv: KeyedVectors, ranked: Sequence[str], held: list[list[str]]) -> Score:
    """How often a word of untrained text is nearer to its context than are nine rivals.

    `ranked` has the vocabulary by falling count. A rival is about as common as the word, so only
    meaning tells them apart, and chance is one in ten.
    """
    rank = {word: place for place, word in enumerate(ranked)}
    sentences = [[rank[word] for word in words if word in rank] for words in held]
    # With margins, no context reaches into another sentence.
    text = np.array([at for each in sentences for at in [*each, *[-1] * _REACH]], np.int64)
    draw, reach = np.random.default_rng(0), np.r_[-_REACH:0, 1 : _REACH + 1]
    gaps = draw.permutation(np.flatnonzero(text >= 0))[:_GAPS]
    words, contexts = text[gaps], text[gaps[:, None] + reach]
    contexts[contexts == words[:, None]] = -1  # a repeat would give the answer away
    usable = (contexts >= 0).any(axis=1)
    words, contexts = words[usable], contexts[usable]
    name, span = "Missing words", min(2 * _LOOKALIKES, len(ranked) - 1)
    if not len(words) or span < CHOICES:
        return Score(name, "missing", None, 0, 0)
    first = np.clip(words - _LOOKALIKES, 0, len(ranked) - 1 - span)
    rivals = first[:, None] + draw.random((len(words), span)).argsort(axis=1)[:, : CHOICES - 1]
    rivals += rivals >= words[:, None]
    units = unit_rows(wv.vectors[[wv.key_to_index[word] for word in ranked]])
    # The direction that all words share would favour the same few in every context.
    units = np.vstack([unit_rows(units - units.mean(axis=0)), np.zeros_like(units[:1])])
    company = sum(units[column] for column in contexts.T)
    fits = []
    for choice in words, *rivals.T:  # its mean cosine with the context's other words
        repeats = (contexts == choice[:, None]).sum(axis=1)
        others = np.maximum((contexts >= 0).sum(axis=1) - repeats, 1)
        fits.append(((units[choice] * company).sum(axis=1) - repeats) / others)
    right = fits[0] > np.max(fits[1:], axis=0)
    return Score(name, "missing", 100 * float(right.mean()), len(words), len(words))


def misspellings(ranked: Sequence[str]) -> QuestionSet:
    """Common words, each with an inner letter dropped, doubled or swapped."""
    draw, pairs = random.Random(0), []
    for word in [word for word in ranked if len(word) > 4][:_TYPOS]:
        at = draw.randrange(1, len(word) - 1)
        here, after = word[at], word[at + 1]
        slip = draw.choice([after, here + here + after, after + here])
        pairs.append([word[:at] + slip + word[at + 2 :], word])
    return QuestionSet("Misspellings", "typos", pairs, [])


def found_documents(model: Any, documents: dict[int, list[str]]) -> Score:
    """How often every other word of a trained document finds it, among the ten nearest."""
    units, found = unit_rows(model.dv.vectors), 0
    for tag, words in documents.items():
        cosines = units @ model.infer_vector(words[::2])
        found += int((cosines >= cosines[tag]).sum() <= CHOICES)
    value = 100 * found / len(documents) if len(units) > 2 * CHOICES else None
    return Score("Documents found", "documents", value, len(documents), len(documents))
