"""The six quality scores, for any gensim `KeyedVectors`. Unseen words are composed, not skipped."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy.stats import spearmanr

COLUMNS = ("Rare Words", "MEN", "WS-353", "SimLex", "Typos", "Analogies")

_ANALOGY_WORDS = 30_000
_QUERIES_A_BATCH = 256


def score(wv: KeyedVectors, data: Path) -> dict[str, float]:
    pair_files = [
        data / "similarity/rare-words.tsv",
        data / "similarity/men.tsv",
        Path(datapath("wordsim353.tsv")),
        Path(datapath("simlex999.txt")),
    ]
    known = wv.get_normed_vectors()
    scores = [_pairs(wv, path) for path in pair_files]
    scores += [_typos(wv, known, data / "typos/wikipedia.tsv"), _analogies(wv, known)]
    return {name: 100 * value for name, value in zip(COLUMNS, scores, strict=True)}


def _rows(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").lower().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def _directions(wv: KeyedVectors, words: list[str]) -> np.ndarray:
    vectors = np.array([wv[w] if w in wv else np.zeros(wv.vector_size, np.float32) for w in words])
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def _pairs(wv: KeyedVectors, path: Path) -> float:
    left, right, human = map(list, zip(*_rows(path), strict=True))
    cosines = (_directions(wv, left) * _directions(wv, right)).sum(axis=1)
    return float(spearmanr(cosines, np.array(human, float))[0])


def _typos(wv: KeyedVectors, known: np.ndarray, path: Path) -> float:
    """The share of unseen misspellings whose known right word is among their ten nearest."""
    index = wv.key_to_index
    cases = [(typo, word) for typo, word in _rows(path) if typo not in index and word in index]
    hits = 0
    for at in range(0, len(cases), _QUERIES_A_BATCH):
        typos, words = zip(*cases[at : at + _QUERIES_A_BATCH], strict=True)
        queries = _directions(wv, list(typos))
        cosines = queries @ known.T
        right = cosines[np.arange(len(words)), [index[word] for word in words]]
        hits += int((((cosines > right[:, None]).sum(axis=1) < 10) & queries.any(axis=1)).sum())
    return hits / len(cases)


def _analogies(wv: KeyedVectors, known: np.ndarray) -> float:
    """`evaluate_word_analogies(restrict_vocab=30000)` for a lower-case vocabulary, in batches."""
    lines = [row[0].split() for row in _rows(Path(datapath("questions-words.txt")))]
    questions = np.array(
        [[wv.key_to_index.get(w, _ANALOGY_WORDS) for w in line] for line in lines if line[0] != ":"]
    )
    questions = questions[(questions < _ANALOGY_WORDS).all(axis=1)]
    hits = 0
    for at in range(0, len(questions), _QUERIES_A_BATCH):
        a, b, c, answer = questions[at : at + _QUERIES_A_BATCH].T
        cosines = (known[b] + known[c] - known[a]) @ known[:_ANALOGY_WORDS].T
        for given in a, b, c:
            cosines[np.arange(len(given)), given] = -np.inf
        hits += int((cosines.argmax(axis=1) == answer).sum())
    return hits / len(questions)
