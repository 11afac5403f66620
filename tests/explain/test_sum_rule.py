import numpy as np
import pytest
from gensim.test.utils import datapath

from benchmarks.toy_corpus import MODES
from gensim_subword import FastText


@pytest.mark.parametrize("mode", [*MODES, {"cbow_mean": 0}], ids=str)
def test_its_longer_steps_are_stable_on_real_text(mode):
    settings = {"corpus_file": datapath("lee_background.cor"), "workers": 1, **mode}
    summed = FastText(composition="sum", whole_word_ngram=False, **settings)
    losses = summed.epoch_losses
    assert losses[-1] < min(losses[0], FastText(**settings).epoch_losses[-1])
    assert np.abs(summed.wv.vectors).max() < 50
