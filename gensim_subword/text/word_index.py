"""Looking many tokens up at once. A dict would hold the GIL, and take most of the time."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Ints, starts_of
from ..corpus.tokenizers import spaced_prose, words
from .lookup import copy_tokens, digest_tokens, find_words, insert_words

_ASCII_WORDS = bytes(ord(chr(code).lower()) if chr(code).isalnum() else 0 for code in range(128))
_ASCII_WORDS += bytes(128)


def pack_tokens(tokens: Sequence[Any]) -> bytes:
    """A text as `WordIndex` takes it: UTF-8, with NULs between the tokens."""
    try:
        return "\0".join(tokens).encode("utf-8", "surrogatepass")
    except TypeError:
        for token in tokens:
            if not isinstance(token, str | Integral):
                raise TypeError(f"tokens must be strings, and one is {token!r:.40}") from None
        return pack_tokens(list(map(str, tokens)))


def pack_token_lists(texts: Sequence[Sequence[Any]]) -> list[bytes]:
    """`pack_tokens` for each text; ordinary ones need no Python call of their own."""
    try:
        return list(map(str.encode, map("\0".join, texts)))
    except (TypeError, UnicodeEncodeError):
        return list(map(pack_tokens, texts))


def pack_words(text: str) -> bytes:
    """`pack_tokens(words(text))`, but for runs of NULs, without making a string of each word."""
    if text.isascii() and "_" not in text:
        return text.encode().translate(_ASCII_WORDS)
    return pack_tokens(words(text))


def pack_prose(text: str) -> bytes:
    """The same for `prose`."""
    return spaced_prose(text).encode().replace(b" ", b"\0")


class Found(NamedTuple):
    starts: Ints  # Text i has `words[starts[i] : starts[i + 1]]`.
    words: Ints  # An index into the vocabulary, or past its end into `unseen`.
    unseen: list[str]


class WordIndex:
    def __init__(self, key_to_index: Mapping[Any, int], size: int) -> None:
        self._size = size
        keys = [str(key).encode("utf-8", "surrogatepass") for key in key_to_index]
        _, starts, _, digests = _digest(keys)
        whole = np.diff(starts) == 1  # No token can match a key that is empty or has a NUL.
        indexes = np.fromiter(key_to_index.values(), np.int64, len(keys))
        self._table = np.zeros((1 << (2 * len(keys)).bit_length(), 2), np.int64)
        insert_words(self._table, digests[starts[:-1][whole]], indexes[whole])

    def find(self, packed: list[bytes]) -> Found:
        text, starts, offsets, digests = _digest(packed)
        found = np.empty(len(digests), np.int64)
        find_words(self._table, digests, found)
        missing = np.flatnonzero(found < 0)
        if not len(missing):
            return Found(starts, found, [])
        _, firsts, places = np.unique(digests[missing], return_index=True, return_inverse=True)
        found[missing] = self._size + places
        unseen = np.zeros_like(text)
        size = copy_tokens(text, offsets[missing[firsts]], unseen)
        return Found(
            starts, found, str(unseen.data[: size - 1], "utf-8", "surrogatepass").split("\0")
        )


def _digest(packed: list[bytes]) -> tuple[Bytes, Ints, Ints, Ints]:
    text = np.frombuffer(b"\0".join([*packed, b""]), np.uint8)
    bounds = starts_of(np.fromiter(map(len, packed), np.int64, len(packed)) + 1)
    starts = np.zeros_like(bounds)
    offsets, digests = np.empty((2, len(text) // 2 + 1), np.int64)
    digest_tokens(text, bounds, starts, offsets, digests)
    return text, starts, offsets, digests[: starts[-1]]
