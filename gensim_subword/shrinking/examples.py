"""The spellings on which a smaller table must agree with the original: known and made-up words."""

import random
from itertools import accumulate

import numpy as np

from ..arrays import Floats
from ..vocabulary.counts import Vocabulary

_MOST_KNOWN, _FEWEST_MADE_UP, _MOST_MADE_UP = 300_000, 10_000, 600_000  # these bound the memory
_LONGEST = 100  # characters; more is markup or data, and would outweigh many words


def known_places(vocabulary: Vocabulary) -> np.ndarray:
    """Of a large vocabulary, the commonest words and an even spread of the rest."""
    order = np.argsort(-vocabulary.counts, kind="stable")
    common, rest = np.split(order, [_MOST_KNOWN // 2])
    return np.concatenate([common, rest[:: len(rest) // (_MOST_KNOWN // 2 + 1) + 1]])


def examples(vocabulary: Vocabulary, made_up: int) -> list[str]:
    """The words at `known_places`, and then about so many that a user might ask for."""
    half = min(max(made_up, _FEWEST_MADE_UP), _MOST_MADE_UP) // 2
    known = [str(vocabulary.words[i]) for i in known_places(vocabulary).tolist()]
    return known + misspellings(vocabulary, half, seed=0) + _blends(vocabulary, half)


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
    return [
        first[: draws.randint((len(first) + 1) // 2, len(first))]
        + last[draws.randrange(len(last)) :]
        for first, last in zip(*(draws.choices(words, k=count) for _ in "12"), strict=True)
    ]


def _spellings(vocabulary: Vocabulary) -> list[str]:
    return [str(word)[:_LONGEST] or " " for word in vocabulary.words]
