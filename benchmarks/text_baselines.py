"""The lexical methods that text vectors are held against."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from gensim_subword.corpus.tokenizers import words

from .text_sets import Encode


def character_tfidf(**options: Any) -> TfidfVectorizer:
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), **options)


class BM25:
    """With Robertson's usual k1 and b. It is called on texts as an encoder is, and scores pairs."""

    def __init__(self, texts: list[str], k1: float = 1.5, b: float = 0.75) -> None:
        self._vectorizer, self._k1, self._b = CountVectorizer(analyzer=words), k1, b
        having = (self._vectorizer.fit_transform(texts) > 0).sum(axis=0).A1
        self._rarity = np.log(1 + (len(texts) - having + 0.5) / (having + 0.5))

    def __call__(self, texts: list[str]) -> Any:
        return self._vectorizer.transform(texts)

    def similarity(self, queries: Any, documents: Any) -> np.ndarray:
        terms, lengths = documents.tocoo().astype(float), documents.sum(axis=1).A1
        damping = self._k1 * (1 - self._b + self._b * lengths / lengths.mean())
        terms.data *= self._rarity[terms.col] * (self._k1 + 1) / (terms.data + damping[terms.row])
        return (queries @ terms.T).toarray()


def baselines(texts: list[str]) -> Iterator[tuple[str, Encode]]:
    yield "BM25", BM25(texts)
    for suffix, damped in ("", False), (", log counts", True):
        of_words = TfidfVectorizer(analyzer=words, sublinear_tf=damped)
        yield f"TF-IDF of words{suffix}", of_words.fit(texts).transform
        yield (
            f"TF-IDF of characters{suffix}",
            character_tfidf(sublinear_tf=damped).fit(texts).transform,
        )
