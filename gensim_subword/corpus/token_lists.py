"""Encoding any iterable of token lists, in one pass."""

import itertools
import os
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np

from .encoded import CorpusWriter, EncodedCorpus, Sieve, Word
from .tokenizers import tokens_of

Sentences = Iterable[Iterable[Word]] | Iterable[str]

_TOKENS_A_BATCH = 1 << 12  # small enough that the tokens are still cached when they are looked up
_END = object()
_KINDS = "a token must be a string or an integer, or a tuple of those"


def encode_sentences(
    sentences: Sentences,
    tokenizer: str | None = None,
    on_read: Callable[[int], None] = lambda _: None,
    sieve: Sieve | None = None,
) -> EncodedCorpus:
    check_corpus(sentences, "token lists")
    types = _new_numbering()
    with CorpusWriter(sieve) as writer:
        for batch in _batches(sentences, tokenizer):
            try:
                # itemgetter looks them all up in one C loop; with one item it would give no tuple.
                numbers = array("I", itemgetter(_END, *batch)(types))
            except TypeError as error:
                raise TypeError(f"{_KINDS} ({error})") from None
            writer.write(np.frombuffer(numbers, np.uint32)[1:], len(types))
            if writer.is_full(len(types)):
                writer.end_segment(_checked(list(types)[1:]))
                types = _new_numbering()
            on_read(writer.size)
        return writer.finish(_checked(list(types)[1:]), from_file=False)


def _new_numbering() -> dict[Any, int]:
    return defaultdict(itertools.count(1).__next__, {_END: 0})


def check_corpus(corpus: object, items: str) -> None:
    if isinstance(corpus, str | bytes | os.PathLike):
        advice = "pass a file as corpus_file="
    elif isinstance(corpus, Mapping) or hasattr(corpus, "columns"):  # they would give their keys
        advice = "pass the one column that has them, as in frame['text']"
    elif not isinstance(corpus, Iterable):
        advice = f"got {corpus!r:.60}"
    else:
        return
    raise TypeError(f"the corpus must be an iterable of {items}; {advice}")


def _batches(sentences: Sentences, tokenizer: str | None) -> Iterator[list[Any]]:
    batch: list[Any] = []
    for number, sentence in enumerate(sentences):
        if type(sentence) is not list or tokenizer == "trigrams":
            sentence = _tokens_of(sentence, number, tokenizer)
        batch += sentence
        batch.append(_END)
        if len(batch) >= _TOKENS_A_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def _tokens_of(sentence: Any, number: int, tokenizer: str | None) -> Any:
    if isinstance(sentence, str) and tokenizer is not None:
        return tokens_of(sentence, tokenizer)
    if isinstance(sentence, str | bytes):
        raise TypeError(
            f"sentence {number} is a string ({sentence[:30]!r}), not a list of tokens. Tokenise it "
            "first, as with text.split(), or pass tokenizer='words'."
        )
    if isinstance(sentence, Mapping):
        raise TypeError(
            f"sentence {number} is a dictionary, with the keys {list(sentence)!r:.80}. Pass the "
            "tokens of its text, as with record['text'].split()."
        )
    if not isinstance(sentence, Iterable):
        raise TypeError(f"sentence {number} is {sentence!r:.60}, not a list of tokens")
    tokens = sentence.tolist() if isinstance(sentence, np.ndarray) else list(sentence)
    return tokens_of(tokens, tokenizer)


def _checked(tokens: list[Any]) -> list[Word]:
    if set(map(type, tokens)) <= {str}:
        return tokens
    return list(map(plain_word, tokens))


def plain_word(token: Any) -> Word:
    """As a file can hold it, whatever subclass it came as."""
    if isinstance(token, str):
        return str.__str__(token)
    if isinstance(token, Integral):
        return int(token)
    if isinstance(token, tuple | list):
        return tuple(map(plain_word, token))
    raise TypeError(f"{_KINDS}; got {token!r:.60}")
