"""Joining the words of phrases into one token, by the rule of gensim's `Phrases`."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypedDict

from .encoded import EncodedCorpus
from .token_lists import encode_sentences


class PhraseTable(TypedDict):
    """`wv.phrase_table`. It is plain data, so files hold it and stock gensim carries it along."""

    phrases: frozenset[str] | None  # as they are joined; None until a corpus has been read
    connectors: frozenset[str]  # may stand inside a phrase, and never at its ends
    delimiter: str


def join_phrases(
    tokens: Iterable[Any], table: PhraseTable, known: Container[str] | None = None
) -> list[Any]:
    """From the left, join each word to the next that is no connector, if they make a phrase.

    A phrase that is not `known` stays as its words, which may have vectors where it has none.
    """
    phrases, connectors, join = table["phrases"] or (), table["connectors"], table["delimiter"].join
    joined: list[Any] = []
    start = None  # of the word that may open a phrase
    for token in tokens:
        joined.append(token)
        if not isinstance(token, str):
            start = None
        elif token not in connectors:
            if start is not None and (phrase := join(joined[start:])) in phrases:
                if known is None or phrase in known:
                    joined[start:] = [phrase]
                start = None
            else:
                start = len(joined) - 1
    return joined


def with_phrases(wv: Any, tokens: Any) -> Any:
    """The tokens of a query, as these vectors' corpus would have had them."""
    table = getattr(wv, "phrase_table", None)
    return join_phrases(tokens, table, wv.key_to_index) if table else tokens


def sentences_of(corpus: EncodedCorpus) -> Iterator[list[Any]]:
    words, sentence = [None, *corpus.words], []
    for chunk in corpus.chunks():
        for token in chunk.tolist():
            if token:
                sentence.append(words[token])
            else:
                yield sentence
                sentence = []


def join_corpus(corpus: EncodedCorpus, table: PhraseTable) -> EncodedCorpus:
    """The same sentences, and the same tags if it has any."""
    sentences = (join_phrases(sentence, table) for sentence in sentences_of(corpus))
    joined = replace(encode_sentences(sentences), from_file=corpus.from_file, joined_by=table)
    return replace(corpus, **vars(joined))
