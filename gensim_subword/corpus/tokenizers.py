"""The named ways to turn a string into tokens."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence

Text = str | Sequence[str]
Tokenizer = Callable[[str], list[str]]

_JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling in Persian and Sinhala.
_ZERO_WIDTH_SPACE = "\u200b"  # Separates words in Thai and Khmer.


class _WordCharacters(dict[int, int | None]):
    """A `str.translate` table that blanks what is no part of a word. It fills as it is used.

    The `\\w` of `re` will not do: it leaves out combining marks, and so cuts Hindi at its vowels.
    """

    def __missing__(self, code: int) -> int | None:
        character = chr(code)
        category = unicodedata.category(character)
        if category[0] in "LMN" or character in "_" + _JOINERS:
            self[code] = code
        elif category == "Cf" and character != _ZERO_WIDTH_SPACE:
            self[code] = None  # Soft hyphens and direction marks sit inside words.
        else:
            self[code] = ord(" ")
        return self[code]


_WORD_CHARACTERS = _WordCharacters()
# A word starts with a letter or a digit, and does not end with the underscore of _emphasis_.
_WORD = re.compile(r"[^\W_](?:\S*[^\s_])?")


def cased_words(text: str) -> list[str]:
    """Return the runs of letters, marks and digits in a text, in Unicode's composed form."""
    text = text.translate(_WORD_CHARACTERS)
    if text.isascii() and "_" not in text:
        return text.split()
    return _WORD.findall(unicodedata.normalize("NFC", text))


def words(text: str) -> list[str]:
    """Return the lower-cased words of raw prose. A run of unspaced Chinese is one word."""
    return cased_words(text.lower())


_PROSE_CHARACTERS = _WordCharacters({ord(c): ord(c) for c in "'.,+#"} | {ord("\u2019"): ord("'")})
_ASCII_PROSE = "".join(map(chr, range(128))).lower().translate(_PROSE_CHARACTERS).encode() * 2
_STRAY_MARK = re.compile(
    r"""['.,+\#](?!
        (?<=\d[.,])\d                                          # 3.14 and 1,000
        | (?<=[^\s'.,+\#_]')(?!s\b)[^\W\d_]                    # don't, but not whale's,
          (?<!\b[cdjlmnst]'[aeiouyhà-ü])(?<!qu'.)(?<!ll'[aeiouh])  # l'eau, qu'il or dell'anno
        | s\b((?<=\b(it|he)'s)|(?<=\b(she|who|how|let)'s)
            |(?<=\b(that|what|here)'s)|(?<=\b[tw]here's))      # these are no possessives
        | (?<=[a-z]\+)\+(?![^\W\d]|\+) | (?<=[a-z]\+\+)(?![^\W\d]|\+)  # c++ and c++11
        | (?<=[a-z]\#)(?![\w\#])                               # c#
    )""",
    re.VERBOSE,
)


def spaced_prose(text: str) -> str:
    """The tokens of `prose`, with runs of spaces between them."""
    if text.isascii() and "_" not in text:
        return _STRAY_MARK.sub(" ", text.encode().translate(_ASCII_PROSE).decode())
    text = text.lower().translate(_PROSE_CHARACTERS)
    return " ".join(_WORD.findall(_STRAY_MARK.sub(" ", unicodedata.normalize("NFC", text))))


def prose(text: str) -> list[str]:
    """Like `words`, but contractions, numbers and the names of languages stay whole.

    >>> prose("Don’t round 3.14 in C++ or C#.")
    ["don't", 'round', '3.14', 'in', 'c++', 'or', 'c#']
    """
    return spaced_prose(text).split()


def token_trigrams(tokens: Iterable[str]) -> list[str]:
    """Return each token's runs of three characters. Trigrams come back as they are."""
    return [token[i : i + 3] for token in tokens for i in range(max(len(token) - 2, 1))]


def letter_trigrams(text: str) -> list[str]:
    """Return the runs of three letters in each lower-cased word; shorter words stay whole.

    >>> letter_trigrams("Best hotel in town")
    ['bes', 'est', 'hot', 'ote', 'tel', 'in', 'tow', 'own']
    """
    return token_trigrams(words(text))


letter_trigrams.__module__ = "gensim_subword"  # its public path, for pickles

TOKENIZERS: dict[str, Tokenizer] = {
    "whitespace": str.split,
    "words": words,
    "prose": prose,
    "trigrams": letter_trigrams,
}


def tokens_of(text: Text, tokenizer: str | None) -> Sequence[str]:
    """How training and queries alike see a text. Only trigrams cut what is already a list."""
    if isinstance(text, str):
        return TOKENIZERS[tokenizer or "whitespace"](text)
    return token_trigrams(text) if tokenizer == "trigrams" else text


def known_form(token: str, known: Container[str]) -> str | None:
    """The token as a vocabulary has it. An accent can be typed in two ways that look the same."""
    if token in known:
        return token
    forms = unicodedata.normalize("NFC", token), unicodedata.normalize("NFD", token)
    return next((form for form in forms if form in known), None)
