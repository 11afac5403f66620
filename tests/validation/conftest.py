import pytest
from gensim_subword_validation import Corpus, Trial


@pytest.fixture(scope="session")
def little():
    """Enough text for every check but the one on trained behaviour."""
    return Trial(Corpus.read(Corpus.shipped().sentences[-50:]), {"vector_size": 12, "bucket": 5000})
