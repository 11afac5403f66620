"""How often a corpus has to be read."""

from typing import Any

import numpy as np
from gensim.interfaces import TransformedCorpus
from gensim.models import doc2vec, word2vec
from gensim.models.phrases import FrozenPhrases, Phrases

from ..corpus.encoded import EncodedCorpus

# Exactly these: a subclass may shuffle or sample.
_FILE_READERS = {
    *(word2vec.LineSentence, word2vec.PathLineSentences, word2vec.Text8Corpus),
    *(word2vec.BrownCorpus, doc2vec.TaggedLineDocument, doc2vec.TaggedBrownCorpus),
}
_PLAIN = {list, tuple, np.ndarray}
_PLAIN_SENTENCES = _PLAIN | {str, np.str_, doc2vec.TaggedDocument}


def is_plain(corpus: Any) -> bool:
    """Whether it is only data. A pandas column is."""
    plain = type(corpus) in _PLAIN or type(corpus).__name__ == "Series"
    return plain and set(map(type, corpus)) <= _PLAIN_SENTENCES


def can_change(corpus: Any, has_callbacks: bool) -> bool:
    """Whether an iterable may give other text in the next epoch. None stands for files."""
    if corpus is None or isinstance(corpus, EncodedCorpus) or type(corpus) in _FILE_READERS:
        return False
    if type(corpus) is TransformedCorpus and type(corpus.obj) in (Phrases, FrozenPhrases):
        return has_callbacks or can_change(corpus.corpus, has_callbacks)
    return has_callbacks or not is_plain(corpus)
