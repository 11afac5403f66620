"""The method "hybrid": a row is a text's meaning, followed by its hashed letter n-grams.

Each part is a sum over the words, weighted by inverse document frequency, and has a set length. So
the cosine of two rows is a weighted mean of the cosine of their meanings and that of their letters.
"""

import unicodedata
import zlib
from collections import Counter
from typing import NamedTuple, TypedDict

import numpy as np

from ..arrays import Floats, Ints
from ..simd.compiling import inlined, kernel
from .inputs import Text, Texts, batches_of
from .lexicon import Lexicon
from .spelling import Corrector, ngrams_of
from .tally import Tally
from .whitening import Whitening
from .word_index import WordIndex

WIDTH = 1024

# Chosen on Cranfield's odd-numbered queries and every other STS pair, which go unreported.
MEANING = 1 / 3  # Its share of a cosine.
LENGTH_POWER = -0.25  # Of a word's number of n-grams. With 0, long words would drown short ones.
NEW_NGRAM = 0.5  # What is left to an n-gram that no fitted text has.
FUNCTION_WORD = 0.2  # What is left to "the" and "what". "The Who" must still have a row.
AS_TYPED = 0.25  # What is left to a word that looks misspelt. The rest goes to its correction.

_MOST_AXES = WIDTH // 4
_BUCKETS = 1 << 20  # in which n-grams are counted
_MOST_WORDS = 300_000  # Rarer ones are worked out each time, and correct nothing.
# Each bit of a text's checksum moves a column by this, so that order and punctuation break ties.
_TRACE = 0.002


class Counts(TypedDict):
    """How many texts `fit` saw, and how many had each word and n-gram. Plain data, for pickles."""

    texts: int
    words: list[str]  # the commonest first
    of_words: Ints
    of_ngrams: Ints


class _Words(NamedTuple):
    """Word i adds `meanings[i]`, and `values` to `columns` from `starts[i]` to `starts[i + 1]`."""

    meanings: Floats
    starts: Ints
    columns: Ints
    values: Floats


def count(lexicon: Lexicon, texts: Texts) -> Counts:
    size, of_ngrams, nothing = 0, np.zeros(_BUCKETS, np.int64), WordIndex({}, 0)
    of_words: Counter[str] = Counter()
    for batch in batches_of(texts):
        starts, tokens, words = nothing.find(lexicon.pack(batch))
        ngrams, found = ngrams_of(words), np.zeros(len(words), np.int64)
        last = np.zeros(len(words), np.int32), np.zeros(_BUCKETS, np.int32)
        buckets = ngrams.values % _BUCKETS
        _count_texts(starts, tokens, ngrams.starts, buckets, *last, found, of_ngrams)
        of_words.update(dict(zip(words, found.tolist(), strict=True)))
        size += int(np.count_nonzero(np.diff(starts)))
        if len(of_words) > 4 * _MOST_WORDS:
            of_words = Counter(dict(of_words.most_common(2 * _MOST_WORDS)))
    if not size:
        raise ValueError("method='hybrid' learns its weights from texts, and fit got no words")
    words = sorted(sorted(of_words), key=of_words.__getitem__, reverse=True)[:_MOST_WORDS]
    return Counts(
        texts=size,
        words=words,
        of_words=np.array([of_words[word] for word in words]),
        of_ngrams=of_ngrams.astype(np.min_scalar_type(size)),
    )


class Hybrid:
    def __init__(self, lexicon: Lexicon, counts: Counts, function_words: frozenset[str]) -> None:
        self._function_words = function_words
        self._lexicon, self.counts, words = lexicon, counts, counts["words"]
        self._whitening = Whitening(lexicon.vectors, _MOST_AXES)
        self._index = WordIndex({word: i for i, word in enumerate(words)}, len(words))
        self._corrector = Corrector(words)
        self._fitted = self._describe(words, lexicon.look_up(words)[0], counts["of_words"])

    def encode(self, texts: list[Text], rows: Floats) -> Tally:
        starts, tokens, new = self._index.find(self._lexicon.pack(texts))
        vectors, known = self._lexicon.look_up(new)
        # A word that the model has learned is no slip, however like another it looks.
        trusted = known | ~self._lexicon.wanted(new)
        corrections = np.where(trusted, -1, self._corrector.correct(new))
        others = self._describe(new, vectors, np.zeros(len(new), np.int64))
        checksums = np.fromiter(map(_checksum, texts), np.int64, len(texts))
        _join(self._fitted, others, corrections, tokens, starts, checksums, rows)
        return Tally(len(tokens), 0)

    def _describe(self, words: list[str], vectors: Floats, texts_with: Ints) -> _Words:
        weights = self._lexicon.wanted(words).astype(np.float32)
        weights[[word.lower() in self._function_words for word in words]] *= FUNCTION_WORD
        meanings = self._whitening.apply(vectors)
        meanings *= (self._rarity(texts_with) * weights * vectors.any(axis=1))[:, None]
        starts, digests = ngrams_of(words)
        seen, sizes = self.counts["of_ngrams"][digests % _BUCKETS], np.diff(starts)
        values = (self._rarity(seen) + 1) * np.where(seen, 1, NEW_NGRAM)
        values *= np.repeat(weights * sizes**LENGTH_POWER, sizes)
        # With random signs, n-grams that share a column add noise to a cosine, but no bias.
        columns, signs = np.divmod(digests // _BUCKETS % (2 * (WIDTH - meanings.shape[1])), 2)
        values *= 1 - 2 * signs
        return _Words(meanings, starts, columns.astype(np.uint16), values.astype(np.float32))

    def _rarity(self, texts_with: Ints) -> Floats:
        """The inverse document frequency, which stays above 0 for what every text has."""
        return np.log((self.counts["texts"] + 2) / (texts_with + 1.0))


def _checksum(text: Text) -> int:
    """Of all but case and spacing."""
    text = text if isinstance(text, str) else "".join(map(str, text))
    data = unicodedata.normalize("NFC", text.lower()).encode("utf-8", "surrogatepass")
    return zlib.crc32(data.translate(None, b" \t\r\n"))


@kernel
def _count_texts(
    starts: Ints,
    tokens: Ints,
    ngram_starts: Ints,
    buckets: Ints,
    last_with_word: Ints,
    last_with_ngram: Ints,
    of_words: Ints,
    of_ngrams: Ints,
) -> None:
    for text in range(1, len(starts)):
        for word in tokens[starts[text - 1] : starts[text]]:
            if last_with_word[word] != text:
                last_with_word[word] = text
                of_words[word] += 1
                for bucket in buckets[ngram_starts[word] : ngram_starts[word + 1]]:
                    of_ngrams[bucket] += last_with_ngram[bucket] != text
                    last_with_ngram[bucket] = text


@inlined
def _add_word(words: _Words, word: int, share: float, meaning: Floats, letters: Floats) -> None:
    weight, own = np.float32(share), words.meanings[word]
    for column in range(len(meaning)):
        meaning[column] += weight * own[column]
    for at in range(np.uint64(words.starts[word]), np.uint64(words.starts[word + 1])):
        letters[words.columns[at]] += weight * words.values[at]


@inlined
def _squares(row: Floats) -> float:
    """In four sums, so that each need not wait for the last."""
    a = b = c = d = 0.0
    for at in range(len(row) // 4):
        a, b = a + row[4 * at] ** 2, b + row[4 * at + 1] ** 2
        c, d = c + row[4 * at + 2] ** 2, d + row[4 * at + 3] ** 2
    for at in range(len(row) // 4 * 4, len(row)):
        a += row[at] ** 2
    return a + b + c + d


@inlined
def _scale(row: Floats, squares: float) -> None:
    """Give a row that is not zero this sum of squares."""
    now = _squares(row)
    factor = np.float32((squares / now) ** 0.5 if now > 0 else 0)
    for column in range(len(row)):
        row[column] *= factor


@kernel
def _join(
    fitted: _Words,
    others: _Words,
    corrections: Ints,
    tokens: Ints,
    starts: Ints,
    checksums: Ints,
    rows: Floats,
) -> None:
    """Write each text's row. Tokens past the `fitted` words are among the `others`."""
    size, axes = fitted.meanings.shape
    for text in range(len(rows)):
        row = rows[text]
        row[:] = 0
        meaning, letters = row[:axes], row[axes:]
        for word in tokens[starts[text] : starts[text + 1]]:
            if word < size:
                _add_word(fitted, word, 1.0, meaning, letters)
            elif corrections[word - size] < 0:
                _add_word(others, word - size, 1.0, meaning, letters)
            else:
                _add_word(others, word - size, AS_TYPED, meaning, letters)
                _add_word(fitted, corrections[word - size], 1 - AS_TYPED, meaning, letters)
        trace = _TRACE * _squares(letters) ** 0.5
        for bit in range(32):
            letters[bit] += trace * (2 * (checksums[text] >> bit & 1) - 1)
        share = MEANING if _squares(meaning) > 0 else 0.0
        _scale(meaning, share)
        _scale(letters, 1 - share)
