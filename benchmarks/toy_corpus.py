"""The worked example's corpus and settings."""

import random

import numpy as np

from gensim_subword import FastText

VERBS = [
    *("play", "plays", "player", "played", "stay", "stays", "stayed", "staying"),
    *("say", "says", "said", "saying", "walk", "walks", "walked", "walking"),
    *("talk", "talks", "talked", "talking"),
]
MONEY = [
    "stock",
    "bond",
    "market",
    "price",
    "trade",
    "yield",
    "debt",
    "fund",
    "cash",
    "share",
    "bank",
]
PLAIN = {"sg": 1, "vector_size": 12, "window": 3, "sample": 0, "min_count": 1, "workers": 1}
PIECES = {"composition": "sum", "whole_word_ngram": False, "bucket": 2000}
RANGES = (3, 3), (3, 4), (3, 6), (4, 6), (5, 6)
BUCKETS = 10, 50, 200, 2000, 20_000
MODES = [{"sg": sg, "hs": hs, "negative": 5 - 5 * hs} for sg in (1, 0) for hs in (0, 1)]

Corpus = list[list[str]]


def make_corpus(seed: int) -> Corpus:
    """200 sentences of 5 to 8 words. Half draw on the verbs, and half on the money words."""
    draw = random.Random(seed)
    sentences = [draw.choices(words, k=draw.randint(5, 8)) for words in [VERBS, MONEY] * 100]
    draw.shuffle(sentences)
    return sentences


def train(corpus: Corpus | None, seed: int, **changes: object) -> FastText:
    return FastText(corpus, seed=seed, **{**PLAIN, **PIECES, **changes})


def cosines(model: FastText, word: str, others: list[str]) -> np.ndarray:
    return 1 - model.wv.distances(word, [other for other in others if other != word])
