"""Words as the bytes of a binary file. Bytes that are not text survive the round trip."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..corpus.encoded import Word, check_length


def decoded(spelling: bytes, encoding: str, errors: str | None = None) -> str:
    word = spelling.decode(encoding, errors or "surrogateescape")
    check_length(word)
    return word


def first_of_each(words: Sequence[Word]) -> Ints:
    """The places to keep. As in gensim, the first of a repeated word's vectors stands."""
    places = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
    return np.sort(np.fromiter(places.values(), np.int64, len(places)))


def encoded(
    words: Sequence[Word], encoding: str, errors: str, forbidden: bytes, format_name: str
) -> list[bytes]:
    """Refuse any word that would not be read back as it is."""
    spellings: dict[bytes, None] = {}
    for word in words:
        try:
            spelling = str(word).encode(encoding, errors)
        except UnicodeEncodeError:
            problem = f"it cannot be written in {encoding}"
        else:
            if not spelling:
                problem = "it is empty"
            elif spelling.translate(None, forbidden) != spelling:
                problem = f"{next(chr(b) for b in spelling if b in forbidden)!r} would end it early"
            elif spelling in spellings:
                problem = "another word is spelt the same"
            else:
                spellings[spelling] = None
                continue
        raise ValueError(
            f"{format_name} cannot hold the word {word!r:.60}: {problem}. "
            "model.save() holds any word."
        )
    return list(spellings)
