"""Noticing text whose words were never split apart."""

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from ..errors import NothingToLearnError
from .encoded import EncodedCorpus, Word

# Longer than nearly any word of Chinese or Japanese; of Thai, Lao, Burmese or Khmer.
_CLAUSE = re.compile(
    "[\u3040-\u30ff\u3400-\u9fff]{6}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{20}"
)
_SAMPLE = 2000
_PUNCTUATED = re.compile(r"""[^\W\d_]{2}["'”’)]*[,.;:!?]["'”’)]*$""")
_RAW_SHARE = 0.01  # Prose has one such token in ten; tokenised text has only its abbreviations.
_COMMON_WORDS = 20_000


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


def punctuated_word(words: Sequence[Word], counts: Ints) -> str | None:
    """The commonest word that has punctuation stuck to it, if so many do that the text is raw."""
    common = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
    stuck = [i for i in common.tolist() if _PUNCTUATED.search(str(words[i]))]
    return str(words[stuck[0]]) if counts[stuck].sum() > _RAW_SHARE * counts[common].sum() else None
