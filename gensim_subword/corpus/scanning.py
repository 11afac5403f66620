"""Splitting UTF-8 text into words and numbering them, in one pass."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bytes, Ints
from ..simd.compiling import inlined, kernel

# `str.split()` splits at these code points, none of which takes more than three bytes.
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3001)])
_NEWLINE = ord("\n")


class Lexicon(NamedTuple):
    """The distinct words so far, as an open-addressing hash table. Type 0 ends a sentence."""

    cells: Ints  # a word's 32-bit hash above its type, or 0 when free
    spellings: Bytes  # every word, each followed by a newline
    starts: Ints  # type t is spelt from starts[t] to the newline before starts[t + 1]


@inlined
def _space_length(text: Bytes, at: int) -> int:
    lead = np.int64(text[at])
    if lead < 0x80:
        return 1 if _IS_SPACE[lead] else 0
    if lead == 0xC2:
        return 2 if _IS_SPACE[text[at + 1]] else 0
    if 0xE1 <= lead <= 0xE3:
        point = (lead & 0x0F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F
        return 3 if point < len(_IS_SPACE) and _IS_SPACE[point] else 0
    return 0


@inlined
def _spells(lexicon: Lexicon, kind: int, text: Bytes, start: int, stop: int) -> bool:
    at = lexicon.starts[kind]
    if lexicon.starts[kind + 1] - at - 1 != stop - start:
        return False
    differences = 0
    for i in range(stop - start):
        differences |= lexicon.spellings[np.uint64(at + i)] ^ text[np.uint64(start + i)]
    return differences == 0


@kernel
def encode_text(
    text: Bytes, lexicon: Lexicon, types: int, sentence: int, max_sentence: int, tokens: Ints
) -> tuple[int, int, int]:
    """Write the types of `text`, which ends with a space, into `tokens`.

    The lexicon must have room for them all. With a `max_sentence` of 0, each line is one sentence,
    however long or short. Returns how many tokens were written, the number of types, and the
    length of the unfinished sentence.
    """
    mask = len(lexicon.cells) - 1
    at = size = 0
    while at < len(text):
        space = _space_length(text, at)
        if space:
            if text[at] == _NEWLINE and (sentence or not max_sentence):
                tokens[size] = sentence = 0
                size += 1
            at += space
            continue

        start, mixed = at, np.uint64(0)
        while 0x20 < text[np.uint64(at)] < 0xC2 or not _space_length(text, at):
            mixed = (mixed ^ np.uint64(text[np.uint64(at)])) * np.uint64(0x9E3779B97F4A7C15)
            at += 1
        digest = np.int64(mixed >> np.uint64(33))
        cell = digest & mask
        while True:
            kind = lexicon.cells[cell] & 0xFFFFFFFF
            if kind == 0:
                kind, types = types, types + 1
                lexicon.cells[cell] = digest << 32 | kind
                end = lexicon.starts[kind]
                for i in range(at - start):
                    lexicon.spellings[end + i] = text[start + i]
                lexicon.spellings[end + at - start] = _NEWLINE
                lexicon.starts[kind + 1] = end + at - start + 1
                break
            if lexicon.cells[cell] >> 32 == digest and _spells(lexicon, kind, text, start, at):
                break
            cell = (cell + 1) & mask
        tokens[size] = kind
        size, sentence = size + 1, sentence + 1
        if sentence == max_sentence:
            tokens[size] = sentence = 0
            size += 1
    return size, types, sentence


@kernel
def rehash(old: Ints, new: Ints) -> None:
    for entry in old:
        if entry:
            cell = (entry >> 32) & (len(new) - 1)
            while new[cell]:
                cell = (cell + 1) & (len(new) - 1)
            new[cell] = entry


@kernel
def count_tokens(tokens: Ints, counts: Ints, sentence: int, longest: int) -> tuple[int, int]:
    """Add to each type's count. Returns the lengths of the unfinished and the longest sentence."""
    for token in tokens:
        counts[token] += 1
        sentence = sentence + 1 if token else 0
        longest = max(longest, sentence)
    return sentence, longest


@kernel
def count_until_full(
    tokens: Ints, offset: int, at: int, counts: Ints, first_seen: Ints, live: int, limit: int
) -> tuple[int, int]:
    """Count from `at` until a sentence ends with more than `limit` types live."""
    while at < len(tokens):
        token = tokens[at]
        at += 1
        if token == 0:
            if live > limit:
                break
        else:
            if counts[token] == 0:
                first_seen[token] = offset + at
                live += 1
            counts[token] += 1
    return at, live
