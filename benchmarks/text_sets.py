"""The sets on which text vectors are scored. Each takes a function from texts to vectors."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.test.utils import datapath
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from examples.classify_questions import read_questions
from examples.search_cranfield import misspell, read_collection

Encode = Callable[[list[str]], Any]


class Sentences:
    """STS Benchmark, development part: Spearman."""

    columns = ("STS",)

    def __init__(self, data: Path) -> None:
        lines = (data / "sentences/stsb-dev.tsv").read_text("utf-8").strip().split("\n")
        left, right, self._scores = zip(*(line.split("\t") for line in lines), strict=True)
        self.texts = [*left, *right]

    def score(self, encode: Encode) -> list[float]:
        vectors, half = encode(self.texts), len(self._scores)
        cosines = cosine_similarity(vectors[:half], vectors[half:]).diagonal()
        return [100 * spearmanr(cosines, np.array(self._scores, float))[0]]


class Paragraphs:
    """Lee, Pincombe and Welsh's 50 news paragraphs: Spearman."""

    columns = ("Lee",)

    def __init__(self) -> None:
        self.texts = _shipped("lee_background.cor")
        self._paragraphs = _shipped("lee.cor")
        self._scores = np.loadtxt(datapath("similarities0-1.txt"))

    def score(self, encode: Encode) -> list[float]:
        first, second = np.triu_indices(len(self._paragraphs), 1)
        # The pairs of two even indexes helped to choose the settings of "dominant".
        held_out = (first % 2 == 1) | (second % 2 == 1)
        pairs = first[held_out], second[held_out]
        cosines = cosine_similarity(encode(self._paragraphs))
        return [100 * spearmanr(cosines[pairs], self._scores[pairs])[0]]


class Search:
    """Cranfield: nDCG@10. The odd-numbered queries chose the settings of "dominant"."""

    columns = ("Cranfield", "Misspelt", "+ abstracts", "+ news")

    def __init__(self, data: Path) -> None:
        self.texts, queries, relevant = read_collection(data / "retrieval")
        self.queries, self._relevant = queries[1::2], relevant[1::2]
        noises = self.texts, _shipped("lee_background.cor")
        self._diluted = [_dilute(self.texts, noise) for noise in noises]

    def score(self, encode: Encode) -> list[float]:
        queries, documents = encode(self.queries), encode(self.texts)
        return [
            self.ndcg(queries, documents),
            self.ndcg(encode(list(map(misspell, self.queries))), documents),
            *(self.ndcg(queries, encode(texts)) for texts in self._diluted),
        ]

    def ndcg(self, queries: Any, documents: Any) -> float:
        return 100 * ndcg_score(self._relevant, cosine_similarity(queries, documents), k=10)


class Questions:
    """TREC's six question classes: the accuracy of a linear classifier."""

    columns = ("TREC",)

    def __init__(self, data: Path) -> None:
        self.texts, self._labels = read_questions(data / "classification/trec-train.tsv")
        self._test = read_questions(data / "classification/trec-test.tsv")

    def score(self, encode: Encode) -> list[float]:
        train, test = encode(self.texts), encode(self._test[0])
        scaler = StandardScaler() if isinstance(train, np.ndarray) else "passthrough"
        classifier = make_pipeline(scaler, LogisticRegression(max_iter=1000))
        return [100 * classifier.fit(train, self._labels).score(test, self._test[1])]


def _shipped(name: str) -> list[str]:
    return Path(datapath(name)).read_text("latin-1").strip().split("\n")


def _sentences(text: str) -> list[str]:
    return [part for part in re.split(r"\s?\.\s", text) if part.strip()]


def _dilute(documents: list[str], noise: list[str]) -> list[str]:
    """Shuffle into each document as many sentences of `noise` as it has of its own."""
    chance = random.Random(1)
    pool = [sentence for text in noise for sentence in _sentences(text)]
    diluted = []
    for own in map(_sentences, documents):
        mixed = own + chance.sample(pool, len(own))
        chance.shuffle(mixed)
        diluted.append(" . ".join(mixed))
    return diluted
