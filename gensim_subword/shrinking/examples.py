"""The spellings on which a smaller table must agree with the original: known and made-up words."""

import random
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..vocabulary.counts import Vocabulary

_MOST_KNOWN, _FEWEST_MADE_UP, _MOST_MADE_UP = 300_000, 10_000, 600_000  # these bound the memory
_LONGEST = 100  # characters; more is markup or data, and would outweigh many words


class Examples(NamedTuple):
    spellings: list[str]
    shares: Floats  # how much each one's squared error counts
    places: Ints  # in the vocabulary, of the first ones; the rest are made up


def known_places(vocabulary: Vocabulary) -> Ints:
    """Of a large vocabulary, the commonest words and an even spread of the rest."""
    order = np.argsort(-vocabulary.counts, kind="stable")
    common, rest = np.split(order, [_MOST_KNOWN // 2])
    return np.concatenate([common, rest[:: len(rest) // (_MOST_KNOWN // 2 + 1) + 1]])


def examples(vocabulary: Vocabulary, kept: int, made_up: int, emphasis: float) -> Examples:
    """All but the `kept` commonest words will be made from pieces too, and are asked for most.

    So they count by their popularity, the whole vocabulary `emphasis` times as much as all that
    are made up.
    """
    half = min(max(made_up, _FEWEST_MADE_UP), _MOST_MADE_UP) // 2
    places = known_places(vocabulary)
    spellings = [str(vocabulary.words[i]) for i in places.tolist()]
    spellings += misspellings(vocabulary, half, seed=0) + _blends(vocabulary, half)
    shares, asked = np.ones(len(spellings), np.float32), popularity(vocabulary)[places]
    shares[: len(places)][kept:] += (emphasis * 2 * half * asked / asked.sum())[kept:]
    return Examples(spellings, shares, places)


def misspellings(vocabulary: Vocabulary, count: int, seed: int) -> list[str]:
    """A character is dropped, added, replaced or swapped. Common words are misspelt more often."""
    draws, words, slips = random.Random(seed), _spellings(vocabulary), []
    chances = list(accumulate(popularity(vocabulary).tolist()))
    pairs = draws.choices(words, cum_weights=chances, k=count), draws.choices(words, k=count)
    for word, other in zip(*pairs, strict=True):
        at, letter = draws.randrange(len(word)), draws.choice(other)
        pair = word[at : at + 2]
        slip = draws.choice([pair[1:], letter + pair, letter + pair[1:], pair[::-1]])
        slips.append(word[:at] + slip + word[at + 2 :])
    return slips


def popularity(vocabulary: Vocabulary) -> Floats:
    """The root of each word's count: halfway between every word alike and running text."""
    return np.sqrt(np.maximum(vocabulary.counts, 1))


def _blends(vocabulary: Vocabulary, count: int) -> list[str]:
    """Most of one word and the end of another, as new inflections, compounds and names are."""
    draws, words = random.Random(0), _spellings(vocabulary)
    blends = []
    for first, last in zip(*(draws.choices(words, k=count) for _ in range(2)), strict=True):
        stem = first[: draws.randint((len(first) + 1) // 2, len(first))]
        blends.append(stem + last[draws.randrange(len(last)) :])
    return blends


def _spellings(vocabulary: Vocabulary) -> list[str]:
    return [str(word)[:_LONGEST] or " " for word in vocabulary.words]
