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

_QUALITIES = "wireless portable compact digital cordless stainless electric folding heated silent"
_WARES = """kettle toaster blender headphones keyboard monitor printer speaker charger camera drill
heater scanner router projector microphone thermometer humidifier grinder lantern"""


def similarities(encode: Encode, queries: Any, documents: Any) -> np.ndarray:
    """Cosines, unless the method has a score of its own."""
    return getattr(encode, "similarity", cosine_similarity)(queries, documents)


class Sentences:
    """STS Benchmark, development part: Spearman. The odd-numbered pairs chose settings."""

    columns = ("STS",)

    def __init__(self, data: Path) -> None:
        lines = (data / "sentences/stsb-dev.tsv").read_text("utf-8").strip().split("\n")
        left, right, self._scores = zip(*(line.split("\t") for line in lines), strict=True)
        self.texts = [*left, *right]

    def score(self, encode: Encode) -> list[float]:
        vectors, half = encode(self.texts), len(self._scores)
        cosines = similarities(encode, vectors[:half], vectors[half:]).diagonal()
        return [100 * spearmanr(cosines[1::2], np.array(self._scores[1::2], float))[0]]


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
        cosines = similarities(encode, *[encode(self._paragraphs)] * 2)
        return [100 * spearmanr(cosines[pairs], self._scores[pairs])[0]]


class Search:
    """Cranfield: nDCG@10. The odd-numbered queries chose settings."""

    columns = ("Cranfield", "Misspelt", "+ abstracts", "+ news")

    def __init__(self, data: Path) -> None:
        self.texts, queries, relevant = read_collection(data / "retrieval")
        self.queries, self._relevant = queries[1::2], relevant[1::2]
        noises = self.texts, _shipped("lee_background.cor")
        self._diluted = [_dilute(self.texts, noise) for noise in noises]

    def score(self, encode: Encode) -> list[float]:
        queries, documents = encode(self.queries), encode(self.texts)
        return [
            self.ndcg(queries, documents, encode),
            self.ndcg(encode(list(map(misspell, self.queries))), documents, encode),
            *(self.ndcg(queries, encode(texts), encode) for texts in self._diluted),
        ]

    def ndcg(self, queries: Any, documents: Any, encode: Any = None) -> float:
        return 100 * ndcg_score(self._relevant, similarities(encode, queries, documents), k=10)


class Products:
    """5,000 generated names: how often a misspelt one finds its own first.

    They come in families of ten that differ only in the model number. Each word of five letters or
    more gets a slip, and the number is typed correctly.
    """

    columns = ("Products",)

    def __init__(self) -> None:
        chance, names = random.Random(1), set()
        syllables = [a + b for a in "bdklmnrstvz" for b in ("a", "e", "i", "o", "an", "or", "ex")]
        brands = ["".join(chance.choices(syllables, k=3)).title() for _ in range(60)]
        while len(names) < 5000:
            brand, series = chance.choice(brands), "".join(chance.choices("ABDGKMSTXZ", k=2))
            kind = f"{chance.choice(_QUALITIES.split())} {chance.choice(_WARES.split())}"
            first = chance.randrange(100, 9900)
            numbers = chance.sample(range(first, first + 40), 10)
            names.update(f"{brand} {kind} {series}{number}" for number in numbers)
        self.texts = sorted(names)

    def score(self, encode: Encode) -> list[float]:
        queries, names = encode([misspell(name.lower()) for name in self.texts]), encode(self.texts)
        found = [
            similarities(encode, queries[at : at + 500], names).argmax(axis=1)
            for at in range(0, len(self.texts), 500)
        ]
        return [100 * np.mean(np.concatenate(found) == np.arange(len(self.texts)))]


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
