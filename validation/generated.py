"""Corpora whose right answers are known, because they are drawn from a seed."""

import random
from functools import cache
from typing import NamedTuple

import numpy as np

from .weights import Ints

WINDOW = 5  # the text is laid out for gensim's default window and `sample`
TOPICS = 20

# A trainer may keep its fastest, stalest schedule for corpora of millions of words.
_WORDS, _SENTENCE = 2_100_000, 60
_TOPIC_WORDS, _PLAIN_WORDS, _STOP_WORDS = 50, 300, 4
_SHARES, _ON_TOPIC = (0.5, 0.15, 0.35), 0.8  # of stop words, plain words and topical ones
_RARE_WORDS, _RARE_COUNT = 500, 20
_CUED_WORDS, _CUED_SENTENCES = 40, 5000  # so few that the words between are never subsampled
# So many letters that two words seldom share an n-gram, and spelling gives nothing away.
_LETTERS = [chr(code) for start in (0x61, 0x3B1, 0x430, 0x561) for code in range(start, start + 24)]

_NODES, _COMMUNITIES, _LINK_INSIDE, _LINK_OUTSIDE = 300, 6, 0.12, 0.007
_WALKS_A_NODE, _STEPS = 10, 80  # as in DeepWalk


class Groups(NamedTuple):
    """Words, and the topic or community of each."""

    words: list[str]
    labels: Ints


class TopicText(NamedTuple):
    sentences: list[list[str]]
    topic_of_sentence: Ints  # -1 for a probe
    plain: list[str]  # common words of no topic
    topical: Groups
    rare: Groups  # each is at one place in the text, so it is lost if that place is
    # A word's topic shows only in the last word of its sentences, which stands
    at_edge: Groups  # at the edge of its window,
    past_edge: Groups  # just past it,
    past_stop_words: Groups  # or behind a run of words that subsampling drops.


@cache
def topic_text() -> TopicText:
    """Sentences on many topics, with short ones among them that probe a trainer."""
    draw, names, shape = np.random.default_rng(0), _Names(), (_WORDS // _SENTENCE, _SENTENCE)
    stops, plain = names.take(_STOP_WORDS), names.take(_PLAIN_WORDS)
    topical = names.take(TOPICS * _TOPIC_WORDS).reshape(TOPICS, -1)
    topics, strays = draw.integers(TOPICS, size=shape[0]), draw.integers(TOPICS, size=shape)
    rows = np.where(draw.random(shape) < _ON_TOPIC, topics[:, None], strays)
    kinds = [
        stops[draw.integers(_STOP_WORDS, size=shape)],
        plain[_zipf(draw, _PLAIN_WORDS, shape)],
        topical[rows, _zipf(draw, _TOPIC_WORDS, shape)],
    ]
    sentences = np.choose(draw.choice(3, shape, p=_SHARES), kinds).tolist()
    places = [np.linspace(0, 1, len(sentences))]

    def probe(count: int, where: np.ndarray, between: np.ndarray) -> Groups:
        words, chosen = names.take(count), np.arange(len(where)) % count
        cues = topical[chosen % TOPICS, draw.integers(_TOPIC_WORDS // 2, size=len(where))]
        middle = np.tile(between, (len(where), 1))
        sentences.extend(np.column_stack([words[chosen], middle, cues]).tolist())
        places.append(where)
        return Groups(words.tolist(), np.arange(count) % TOPICS)

    rare = probe(_RARE_WORDS, np.tile(np.linspace(0, 1, _RARE_WORDS), _RARE_COUNT), stops[:0])
    gaps = names.take(WINDOW - 1), names.take(WINDOW), np.resize(stops, 2 * WINDOW)
    cued = [probe(_CUED_WORDS, draw.random(_CUED_SENTENCES), gap) for gap in gaps]
    order = np.argsort(np.concatenate(places), kind="stable")
    return TopicText(
        [sentences[at] for at in order],
        np.append(topics, [-1] * (len(sentences) - len(topics)))[order],
        plain.tolist(),
        Groups(topical.ravel().tolist(), np.arange(topical.size) // _TOPIC_WORDS),
        rare,
        *cued,
    )


@cache
def graph_walks() -> tuple[list[list[str]], Groups]:
    """Random walks on a graph, and its communities. A window meets the same few nodes often."""
    draw, labels = np.random.default_rng(0), np.arange(_NODES) % _COMMUNITIES
    chances = np.where(labels == labels[:, None], _LINK_INSIDE, _LINK_OUTSIDE)
    linked = np.triu(draw.random(chances.shape) < chances, 1)
    linked |= linked.T
    degrees, ends = linked.sum(axis=1), np.argsort(~linked, axis=1, kind="stable")
    steps = [np.concatenate([draw.permutation(_NODES) for _ in range(_WALKS_A_NODE)])]
    while len(steps) < _STEPS:
        steps.append(ends[steps[-1], draw.integers(degrees[steps[-1]])])
    names = np.array([str(node) for node in range(_NODES)], object)
    return names[np.column_stack(steps)].tolist(), Groups(names.tolist(), labels)


class _Names:
    def __init__(self) -> None:
        self._draw, self._taken = random.Random(0), {""}

    def take(self, count: int) -> np.ndarray:
        names: list[str] = []
        while len(names) < count:
            if (name := "".join(self._draw.choices(_LETTERS, k=3))) not in self._taken:
                self._taken.add(name)
                names.append(name)
        return np.array(names, object)


def _zipf(draw: np.random.Generator, size: int, shape: tuple[int, ...]) -> Ints:
    shares = 1 / np.arange(1, size + 1)
    return draw.choice(size, shape, p=shares / shares.sum())
