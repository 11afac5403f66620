"""Sizes as people write them, and how much of a model fits in one."""

import math
import re
from collections.abc import Callable

from ..settings import whole_number
from ..weights.state import ModelState

# The bytes that a model takes in some format.
Measure = Callable[[ModelState], int]

# Of a file that also has n-grams. Only known words can be neighbours, but pieces serve any word.
WORDS_SHARE = 1 / 3

_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) *(?:([kmg])(i?)b?|b|bytes)", re.IGNORECASE)
_FIRST_GUESS = 1000


def in_bytes(size: int | str) -> int:
    """A number of bytes, or text such as "30MB". A bare "30" could mean anything."""
    if not isinstance(size, str):
        return whole_number("size", size, 1)
    if not (found := _SIZE.fullmatch(size.strip())):
        raise ValueError(
            f"a size is a number and a unit, such as 500kB, 7.5MB or 1GiB; got {size!r}"
        )
    power = " kmg".index((found[2] or " ").lower())
    return round(float(found[1]) * (1024 if found[3] else 1000) ** power)


def too_small(size: int, smallest: int, *chosen: int | None) -> ValueError:
    how = "with the words and buckets that were asked for" if any(chosen) else "with a single word"
    return ValueError(
        f"the model cannot be written in {size:,} bytes: the smallest size possible is "
        f"{math.ceil(smallest / 1000)}kB, {how}. Fewer dimensions (--vector-size) take less."
    )


def most_words(size_of: Callable[[int], float], words: int, room: float) -> int:
    """Nearly the most words whose size is within `room`, and at least one.

    Size grows almost in proportion, so few counts are tried, and none far over the answer.
    """
    empty, low, high = size_of(1), 1, words + 1
    count = min(words, _FIRST_GUESS)
    while low < count < high:
        size = size_of(count)
        low, high = (count, high) if size <= room else (low, count)
        guess = 1 + (count - 1) * (room - empty) / max(size - empty, 1)
        count = words if guess >= words else int(0.998 * guess)
        if count < 1.002 * low and count != words:
            break
    return low
