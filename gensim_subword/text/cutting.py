"""Cutting strings into tokens for a model that does not say how its corpus was cut."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..corpus.tokenizers import cased_words, known_form, token_trigrams, words

_REMEMBERED = 200_000


class VocabularyCutter(dict[str, str]):
    """Maps what stands between spaces to its tokens, with NULs between them.

    What the vocabulary has stays whole, so a text finds the words that it trained. Anything else is
    cut into words, in the case that the vocabulary knows.
    """

    def __init__(self, known: Mapping[Any, int], by_frequency: Sequence[Any]) -> None:
        self._known = known
        common = [str(word) for word in by_frequency[:2000]]
        # A stray marker such as UNK does not show that the corpus kept its case.
        self._cased = sum(word != word.lower() for word in common) > len(common) / 100
        self._only_trigrams = max(map(len, common)) == 3

    def pack(self, text: str) -> bytes:
        return "\0".join(map(self.__getitem__, text.split())).encode("utf-8", "surrogatepass")

    def __missing__(self, chunk: str) -> str:
        if len(self) > _REMEMBERED:
            self.clear()
        tokens = self[chunk] = self._spelling(chunk) or "\0".join(self._words(chunk))
        return tokens

    def _spelling(self, token: str) -> str | None:
        for each in (token, token.lower(), token.capitalize())[: 3 if self._cased else 2]:
            if found := known_form(each, self._known):
                return found
        return None

    def _words(self, chunk: str) -> list[str]:
        found = cased_words(chunk) if self._cased else words(chunk)
        if self._only_trigrams:
            for word in found:
                self._refuse_if_trained_as_trigrams(word)
        return [self._spelling(word) or word for word in found]

    def _refuse_if_trained_as_trigrams(self, word: str) -> None:
        pieces = token_trigrams([word.lower()])
        if len(word) > 3 and not word.isdigit() and all(piece in self._known for piece in pieces):
            raise ValueError(
                f"these vectors have the letter trigrams of {word!r} but no such words, and "
                "their file does not say how to cut text. Name the tokenizer that trained "
                "them, as with --tokenizer trigrams or tokenizer='trigrams'."
            )
