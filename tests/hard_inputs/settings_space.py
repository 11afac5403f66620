"""Random settings and corpora, run by test_settings_space.py with numba's bounds checks on."""

import io
import warnings

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gensim_subword import FastText, Word2Vec, load
from gensim_subword.errors import DivergenceError, NothingToLearnError
from gensim_subword.weights.compose import InputRows

one_of, switch = st.sampled_from, st.integers(0, 1)

SHARED = st.fixed_dictionaries(
    {
        "sg": switch,
        "cbow_mean": switch,
        "null_word": switch,
        "sorted_vocab": switch,
        "shrink_windows": st.booleans(),
        "reproducible": st.booleans(),
        "vector_size": one_of([1, 2, 7, 8, 9, 16, 33, 100, 104, 105, 137]),
        "window": one_of([1, 2, 5, 6, 7, 40, 2**31 - 1]),
        "min_count": one_of([0, 1, 2]),
        "sample": one_of([0, 1e-9, 0.05, 3]),
        "ns_exponent": one_of([-2, 0, 0.75, 50]),
        "alpha": one_of([0.025, 0.025, 0.7]),
        "batch_words": one_of([1, 7, 10_000]),
        "max_vocab_size": one_of([None, None, 4]),
        "max_final_vocab": one_of([None, None, 1, 3]),
        "workers": one_of([1, 1, 2, 5]),
        "epochs": st.integers(1, 2),
        "seed": one_of([0, 1, 2**64 - 1]),
    }
)
LOSSES = one_of([(0, 1), (0, 5), (0, 6), (0, 13), (1, 0), (1, 5), (1, 40)])
SUBWORDS = st.fixed_dictionaries(
    {
        "min_n": one_of([0, 1, 3, 50]),
        "max_n": one_of([0, 1, 6, 6, 50]),
        "bucket": one_of([0, 1, 2, 97, 2**31 - 1]),
        "composition": one_of(["mean", "sum"]),
        "whole_word_ngram": st.booleans(),
    }
)
WORDS = st.text("abé中😀<> \0", max_size=9) | one_of(["a", "b", "ab", "long" * 30])
CORPORA = st.builds(
    lambda sentences, repeats, stretch: [sentences[0] * stretch] + sentences * repeats,
    st.lists(st.lists(WORDS, max_size=12), min_size=1, max_size=8),
    one_of([1, 3, 150]),
    one_of([1, 1, 1, 20]),
)

finished = []


@settings(
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(SHARED, LOSSES, st.none() | SUBWORDS | SUBWORDS, CORPORA, CORPORA, st.booleans())
def a_models_whole_life(shared, loss, subwords, corpus, more, through_gensim):
    kind = Word2Vec if subwords is None else FastText
    if shared["window"] > 1000:
        corpus, more = ([sentence[:30] for sentence in text[:40]] for text in (corpus, more))
    try:
        model = kind(corpus, hs=loss[0], negative=loss[1], **shared, **subwords or {})
        model.save(file := io.BytesIO())
        loaded = load(io.BytesIO(file.getvalue()), "r")
        assert np.array_equal(loaded.wv.vectors, model.wv.vectors)
        if through_gensim and model.bucket < 100:
            loaded = kind.from_gensim(loaded.to_gensim())
            scale = np.abs(model.wv.vectors).max()
            np.testing.assert_allclose(loaded.wv.vectors, model.wv.vectors, atol=1e-3 * scale)
        first = loaded.wv.index_to_key[0]
        frozen = loaded.wv[first].copy()
        if model.bucket < 100:
            loaded.freeze([first])
        loaded.build_vocab(more, update=True)
        loaded.train(more + corpus)
    except (NothingToLearnError, DivergenceError):
        return
    assert np.isfinite(loaded.wv.vectors).all() and np.isfinite(loaded.epoch_losses).all()
    assert model.bucket > 100 or np.array_equal(loaded.wv[first], frozen)
    assert not model.bucket or np.isfinite(loaded.wv[["", "abab", "中" * 70]]).all()
    finished.append(shared)


def checks_are_on():
    own, table = FastText().to_state().inputs
    try:
        InputRows(own, table).compose(["word"], np.array([1]))
    except IndexError:
        return True
    return False


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "nothing was trained")
    assert checks_are_on()
    a_models_whole_life()
    print(len(finished))
