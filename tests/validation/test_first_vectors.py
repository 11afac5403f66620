"""Vectors that start shorter than gensim's learn later, which costs quality on a small corpus."""

import numpy as np
import pytest
from gensim.models import FastText as GensimFastText
from gensim.test.utils import lee_corpus_list

from gensim_subword import FastText


@pytest.mark.slow
def test_untrained_vectors_are_as_long_as_gensims():
    ours, theirs = (kind(vector_size=12, bucket=200_000) for kind in (FastText, GensimFastText))
    ours.build_vocab(lee_corpus_list)
    theirs.build_vocab(lee_corpus_list)
    lengths = [np.linalg.norm(model.wv.vectors, axis=1).mean() for model in (ours, theirs)]
    assert lengths[0] == pytest.approx(lengths[1], rel=0.03)
    assert not ours.wv.vectors_ngrams.any()
