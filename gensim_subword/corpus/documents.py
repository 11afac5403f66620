"""Encoding documents that carry tags."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..arrays import Ints, starts_of
from .encoded import EncodedCorpus, Sieve
from .token_lists import check_corpus, encode_sentences

Tag = str | int


@dataclass(frozen=True)
class TaggedCorpus(EncodedCorpus):
    """Each sentence is a document; number i has `tags[tag_starts[i] : tag_starts[i + 1]]`."""

    tags: Sequence[Tag]
    tag_starts: Ints

    def ends(self) -> Ints:
        """The position of the token that ends each document."""
        return np.cumsum(np.concatenate([np.zeros(0, np.int64), *self.lengths()]) + 1) - 1


def numbered(corpus: EncodedCorpus) -> TaggedCorpus:
    """Each sentence is tagged with its position."""
    count = corpus.sentences
    return TaggedCorpus(**vars(corpus), tags=range(count), tag_starts=np.arange(count + 1))


def encode_documents(
    documents: Iterable[Any],
    tokenizer: str | None,
    on_read: Callable[[int], None],
    sieve: Sieve | None,
) -> TaggedCorpus:
    """Encode objects with `words` and `tags`, or bare texts, whose tags are their positions."""
    check_corpus(documents, "documents")
    tags: list[Tag] = []
    counts = array("q")

    def texts() -> Iterator[Any]:
        for number, document in enumerate(documents):
            own = _checked(document.tags, number) if hasattr(document, "tags") else [number]
            tags.extend(own)
            counts.append(len(own))
            yield getattr(document, "words", document)

    corpus = encode_sentences(texts(), tokenizer, on_read, sieve)
    if counts and not tags:
        raise ValueError("no document has a tag, so there is no vector to learn")
    return TaggedCorpus(**vars(corpus), tags=tags, tag_starts=starts_of(np.array(counts)))


def _checked(tags: Any, number: int) -> list[Tag]:
    if isinstance(tags, str):  # gensim would take each letter for a tag
        tags = [tags]
    if isinstance(tags, bytes) or not isinstance(tags, Iterable):
        raise TypeError(f"the tags of document {number} must be a list, such as [{tags!r:.40}]")
    checked: list[Tag] = []
    for tag in tags:
        if isinstance(tag, str):
            checked.append(str.__str__(tag))
        elif isinstance(tag, Integral) and int(tag) >= 0:
            checked.append(int(tag))
        else:
            raise TypeError(
                f"document {number} has the tag {tag!r:.40}; use strings, or integers from 0 up"
            )
    return checked
