"""Scoring any gensim `KeyedVectors`. Unseen words are composed, where gensim would skip them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from gensim.models.keyedvectors import KeyedVectors
from scipy.stats import spearmanr

from ..arrays import Floats, lengths_of, unit_rows
from .question_sets import QuestionSet

ANALOGY_WORDS = 30_000
_TYPO_NEIGHBOURS = 10
_COSINES_A_BATCH = 1 << 23


@dataclass(frozen=True)
class Score:
    """`value` is Spearman × 100 or a percentage, and None if the set cannot judge this model."""

    name: str
    kind: str
    value: float | None
    questions: int
    scored: int
    composed: int = 0  # scored with a vector made for an unseen word
    without_vector: int = 0  # scored as a miss, or as the cosine 0


class Scorer:
    """A word that is not known as it is written takes the commonest known form in any case."""

    def __init__(self, wv: KeyedVectors, analogy_words: int = ANALOGY_WORDS) -> None:
        self._wv, self._analogy_words = wv, analogy_words
        words = [word for word in wv.index_to_key if isinstance(word, str)]
        self._forms = {word.lower(): word for word in reversed(words)}
        # fastText's models are often lower case but for a few tokens.
        self._lower_case = 100 * sum(word != word.lower() for word in words) <= len(words)

    def score(self, questions: QuestionSet) -> Score:
        rows = [[self._form(word) for word in row] for row in questions.words]
        if questions.kind == "similarity":
            result = self._similarity(rows, questions.ratings)
        else:
            result = self._typos(rows) if questions.kind == "typos" else self._analogies(rows)
        return Score(questions.name, questions.kind, result[0], len(rows), *result[1:])

    def answerable(self, questions: QuestionSet) -> list[bool]:
        """For each question, whether the model knows the words that it must know."""
        index, found = self._wv.key_to_index, []
        for row in questions.words:
            places = [index.get(self._form(word), -1) for word in row]
            if questions.kind == "typos":
                found.append(places[0] < 0 <= places[1])
            else:
                limit = self._analogy_words if questions.kind == "analogies" else len(index)
                found.append(all(0 <= place < limit for place in places))
        return found

    def _similarity(
        self, pairs: list[list[str]], ratings: list[float]
    ) -> tuple[float | None, int, int, int]:
        left, right = (self._directions(words) for words in zip(*pairs, strict=True))
        cosines, have = (left * right).sum(axis=1), left.any(axis=1) & right.any(axis=1)
        known = np.array([all(map(self._wv.has_index_for, pair)) for pair in pairs])
        varied = np.ptp(cosines) > 0 and np.ptp(ratings) > 0
        value = 100 * float(spearmanr(cosines, ratings)[0]) if varied else None
        return value, len(pairs), int((have & ~known).sum()), int((~have).sum())

    def _typos(self, pairs: list[list[str]]) -> tuple[float | None, int, int, int]:
        """The share of unseen misspellings whose known right word is among their ten nearest."""
        index = self._wv.key_to_index
        pairs = [[typo, word] for typo, word in pairs if typo not in index and word in index]
        queries = self._directions([typo for typo, _ in pairs])
        have = queries.any(axis=1)
        answers, hits = np.array([index[word] for _, word in pairs], int)[have], 0
        for batch, cosines in self._cosines(queries[have], len(index)):
            right = cosines[np.arange(len(cosines)), answers[batch], None]
            hits += int(((cosines > right).sum(axis=1) < _TYPO_NEIGHBOURS).sum())
        return _percent(hits, len(pairs)), len(pairs), int(have.sum()), int((~have).sum())

    def _analogies(self, rows: list[list[str]]) -> tuple[float | None, int, int, int]:
        """As in gensim, questions and answers are confined to the commonest words."""
        limit, find = self._analogy_words, self._wv.key_to_index.get
        questions = np.array([[find(word, limit) for word in row] for row in rows])
        questions = questions[(questions < limit).all(axis=1)]
        a, b, c = (unit_rows(self._wv.vectors[column]) for column in questions.T[:3])
        # A word's other cases are neither wrong answers nor new ones.
        words = self._wv.index_to_key[:limit]
        same = np.array([find(self._forms.get(str(word).lower(), word)) for word in words])
        variants = np.flatnonzero(same != np.arange(len(same)))
        questions, hits = same[questions], 0
        for batch, cosines in self._cosines(b + c - a, limit):
            for given in questions[batch].T[:3]:
                cosines[np.arange(len(given)), given] = -np.inf
                asked, variant = np.nonzero(given[:, None] == same[variants])
                cosines[asked, variants[variant]] = -np.inf
            hits += int((same[cosines.argmax(axis=1)] == questions[batch, 3]).sum())
        return _percent(hits, len(questions)), len(questions), 0, 0

    def _form(self, word: str) -> str:
        if word in self._wv.key_to_index:
            return word
        return self._forms.get(word.lower(), word.lower() if self._lower_case else word)

    def _directions(self, words: Sequence[str]) -> Floats:
        vectors = np.zeros((len(words), self._wv.vector_size), np.float32)
        present = [i for i, word in enumerate(words) if word in self._wv]
        if present:
            vectors[present] = self._wv[[words[i] for i in present]]
        return unit_rows(vectors)

    def _cosines(self, queries: Floats, limit: int) -> Iterator[tuple[slice, Floats]]:
        known = self._wv.vectors[:limit]
        lengths = lengths_of(known)
        lengths[lengths == 0] = np.inf
        step = max(_COSINES_A_BATCH // max(len(known), 1), 16)
        for at in range(0, len(queries), step):
            products = queries[at : at + step] @ known.T
            products /= lengths
            yield slice(at, at + step), products


def _percent(hits: int, total: int) -> float | None:
    return 100 * hits / total if total else None
