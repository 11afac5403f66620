"""Quality scores and the scale of cosines, for any gensim `KeyedVectors`."""

import math
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from gensim_subword.evaluation.question_sets import read_set, shipped_sets
from gensim_subword.evaluation.scoring import Scorer

COLUMNS = ("Rare Words", "MEN", "WS-353", "SimLex", "Typos", "Analogies")

_FILES = "similarity/rare-words.tsv", "similarity/men.tsv", "typos/wikipedia.tsv"


def cosines(wv: KeyedVectors) -> dict[str, float]:
    """Between the 1,000 commonest words, and from each of those to its tenth neighbour."""
    units = wv.get_normed_vectors()
    products = units[:1000] @ units.T
    tenth = np.partition(products, -11)[:, -11]
    return {"Mean cosine": float(products[:, :1000].mean()), "Tenth": float(tenth.mean())}


def score_for(corpus: str, wv: KeyedVectors, data: Path) -> dict[str, float]:
    if corpus == "german":
        return {"Analogies": Scorer(wv).score(read_set(data / "analogies/german.txt")).value or 0}
    if corpus != "graph":
        return score(wv, data)
    groups = dict(map(str.split, (data / "graph/communities.tsv").read_text().splitlines()))
    same = [groups[a] == groups[b] for a in groups for b, _ in wv.most_similar(a, topn=5)]
    return {"Same community": 100 * float(np.mean(same))}


def score(wv: KeyedVectors, data: Path) -> dict[str, float]:
    """The six scores of English. Unseen words are composed, not skipped."""
    rare_words, men, typos = (read_set(data / file) for file in _FILES)
    wordsim, simlex, analogies = shipped_sets()
    scores = map(Scorer(wv).score, (rare_words, men, wordsim, simlex, typos, analogies))
    values = (math.nan if each.value is None else each.value for each in scores)
    return dict(zip(COLUMNS, values, strict=True))
