"""The six quality scores, for any gensim `KeyedVectors`. Unseen words are composed, not skipped."""

import math
from pathlib import Path

from gensim.models import KeyedVectors

from gensim_subword.evaluation.question_sets import read_set, shipped_sets
from gensim_subword.evaluation.scoring import Scorer

COLUMNS = ("Rare Words", "MEN", "WS-353", "SimLex", "Typos", "Analogies")

_FILES = "similarity/rare-words.tsv", "similarity/men.tsv", "typos/wikipedia.tsv"


def score(wv: KeyedVectors, data: Path) -> dict[str, float]:
    rare_words, men, typos = (read_set(data / file) for file in _FILES)
    wordsim, simlex, analogies = shipped_sets()
    scores = map(Scorer(wv).score, (rare_words, men, wordsim, simlex, typos, analogies))
    values = (math.nan if each.value is None else each.value for each in scores)
    return dict(zip(COLUMNS, values, strict=True))
