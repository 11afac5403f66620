import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.test.utils import datapath

from gensim_subword.corpus.tokenizers import words

TOPICS = {
    "parks": "disney disneyland park rides resort attraction visitors castle",
    "money": "bank loan interest shares profit market investors bond",
    "weather": "rain storm wind cloud snow frost thunder forecast",
    "food": "bread cheese soup onion butter flour oven recipe",
    "sport": "goal match league coach striker referee stadium penalty",
}


@pytest.fixture(scope="session")
def topical():
    """Vectors whose topics are known: each word is its topic's axis, a shared offset and noise."""
    random = np.random.default_rng(0)
    groups = ["the of and a"] + list(TOPICS.values())
    keys = [(word, axis) for axis, group in enumerate(groups) for word in group.split()]
    vectors = np.eye(20)[[axis for _, axis in keys]] + 0.5 + random.normal(0, 0.05, (len(keys), 20))
    wv = KeyedVectors(20)
    wv.add_vectors([word for word, _ in keys], vectors.astype(np.float32))
    for rank, (word, axis) in enumerate(keys):
        wv.set_vecattr(word, "count", 100_000 if axis == 0 else 500 - 3 * rank)
    return wv


@pytest.fixture(scope="session")
def news():
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        return file.read().splitlines()


@pytest.fixture(scope="session")
def stock(news):
    """gensim's own subword vectors, barely trained."""
    corpus = [words(text) for text in news[:40]]
    return FastText(corpus, vector_size=12, bucket=5000, min_count=2, epochs=2, workers=1).wv
