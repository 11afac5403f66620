"""Noticing text whose words were never split apart."""

import re

import numpy as np

from ..errors import NothingToLearnError
from .encoded import EncodedCorpus

# Longer than nearly any word of Chinese or Japanese; of Thai, Lao, Burmese or Khmer.
_CLAUSE = re.compile(
    "[\u3040-\u30ff\u3400-\u9fff]{6}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{20}"
)
_SAMPLE = 2000


def check_segmented(corpus: EncodedCorpus) -> None:
    """Refuse a corpus that is mostly whole clauses, each met once, in a script without spaces."""
    once = np.flatnonzero(corpus.counts == 1)
    step = len(once) // _SAMPLE + 1
    clauses = [w for i in once[::step].tolist() if _CLAUSE.search(w := str(corpus.words[i]))]
    if not clauses:
        return
    characters = corpus.counts @ [len(str(word)) for word in corpus.words]
    if step * sum(map(len, clauses)) > characters / 2:
        raise NothingToLearnError(
            f"the text has no spaces between its words, so {clauses[0][:30]!r} counts as one. "
            "Segment it first, as with jieba, MeCab or PyThaiNLP, or use --tokenizer trigrams."
        )
