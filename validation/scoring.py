"""An exam on real text, whose benchmarks suit a corpus in any language."""

import random
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath

from .corpus import Corpus
from .portrait import Portrait, nearest, scale, score, spearman, to_others, units
from .protocol import Model, Unsupported
from .weights import Floats, Ints
from .words import generated_words

_VOCABULARY, _QUERIES, _PAIRS = 10_000, 500, 20_000
_FEWEST_ITEMS = 40  # a benchmark with fewer is noise
_RATED_SETS = {"WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.txt"}


class TextExam:
    """Some words are replaced, every other time, by a twin in another script.

    Twins mean the same and share no spelling, so only a model that learns from context pairs them.
    """

    def __init__(self, corpus: Corpus, min_count: int, largest_vocabulary: int | None) -> None:
        draw = random.Random(0)
        ranked = [word for word, _ in corpus.counts.most_common(_VOCABULARY)]
        common = [word for word in ranked if corpus.counts[word] >= max(2 * min_count, 12)]
        originals = common[20::2][:300]
        fresh = [w for w in generated_words(600, seed=1, shortest=4) if w not in corpus.counts]
        twins = dict(zip(originals, fresh, strict=False))
        met: Counter[str] = Counter()

        def in_turn(word: str) -> str:
            met[word] += 1
            return twins[word] if met[word] % 2 else word

        self.sentences = [
            [in_turn(word) if word in twins else word for word in sentence]
            for sentence in corpus.sentences
        ]
        counts = Counter(chain.from_iterable(self.sentences))
        if largest_vocabulary is not None and largest_vocabulary < len(counts):
            min_count = max(min_count, counts.most_common()[largest_vocabulary][1] + 1)
        self.known = [word for word, count in counts.most_common(_VOCABULARY) if count >= min_count]
        index = {word: position for position, word in enumerate(self.known)}
        self.twins = [(index[a], index[b]) for a, b in twins.items() if a in index and b in index]
        if len(self.twins) < _FEWEST_ITEMS:
            raise Unsupported("the corpus has too few frequent words to judge training by")
        typos = {_misspell(word, draw): index[word] for word in self.known if len(word) > 3}
        self.typos = dict([item for item in typos.items() if item[0] not in counts][:1000])
        self.rated = {name: _rated_pairs(file, index) for name, file in _RATED_SETS.items()}
        self.pairs = np.array([draw.sample(range(len(index)), 2) for _ in range(_PAIRS)])

    def portray(self, model: Model) -> Portrait:
        vectors = model.vectors([*self.known, *self.typos])
        known, unseen = np.split(units(vectors), [len(self.known)])

        def cosines(pairs: Ints) -> Floats:
            return np.einsum("ij,ij->i", known[pairs[:, 0]], known[pairs[:, 1]])

        originals, twins = np.array(self.twins).T
        found = _rank_score(to_others(known, twins), originals)
        figures = {"synonyms": score("Planted synonyms find each other", found, len(twins))}
        if len(unseen) >= _FEWEST_ITEMS:
            found = _rank_score(unseen @ known.T, np.array(list(self.typos.values())))
            figures["typos"] = score("A misspelling finds its word", found, len(unseen))
        for name, rated in self.rated.items():
            if len(rated) >= _FEWEST_ITEMS:
                found = spearman(cosines(rated[:, :2].astype(int)), rated[:, 2])
                # A correlation's standard error is twice a percentage's.
                figures[name] = score(f"Agreement with {name}'s ratings", found, len(rated) // 4)
        figures |= scale(vectors[: min(_QUERIES, len(known))], "common words")
        return Portrait(figures, nearest(known, _QUERIES), cosines(self.pairs))


def _rank_score(similar: Floats, answers: Ints) -> float:
    """100 if the answer always comes first and 0 if last, on a log scale. Ties count against."""
    ranks = (similar >= similar[np.arange(len(answers)), answers, None]).sum(axis=1)
    return float(100 * (1 - np.log(ranks).mean() / np.log(similar.shape[1])))


def _misspell(word: str, draw: random.Random) -> str:
    """Drop, double or swap an inner letter."""
    at = draw.randrange(1, len(word) - 1)
    here, after = word[at], word[at + 1]
    return word[:at] + draw.choice([after, here + here + after, after + here]) + word[at + 2 :]


def _rated_pairs(file: str, index: dict[str, int]) -> Floats:
    lines = Path(datapath(file)).read_text("utf-8").lower().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return np.array([(index[a], index[b], float(r)) for a, b, r in rows if {a, b} <= index.keys()])
