import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose

from gensim_subword import TextEncoder

ARTICLE = """Disney is adding rides to the park. The Disneyland resort and a castle of Disney bring
visitors to the park, and Disneyland is the attraction. Rain is forecast. The bank gave a loan to
Disney for the park."""
PARK_WORDS = ["disney", "disneyland", "park", "rides", "resort", "attraction", "visitors", "castle"]


def test_the_theme_comes_first_with_its_heaviest_words_leading(topical):
    sets = TextEncoder(topical, "dominant", set_cutoff=0).dominant_sets(ARTICLE)
    assert sorted(sets[0]) == sorted(PARK_WORDS)
    assert sorted(sets[0][:3]) == ["disney", "disneyland", "park"]
    assert sorted(map(sorted, sets[1:])) == [["bank", "loan"], ["forecast", "rain"]]


def test_the_row_is_made_of_the_sets_that_are_shown(topical):
    encoder = TextEncoder(topical, "dominant", set_cutoff=1)
    (shown,) = encoder.dominant_sets(ARTICLE, topn=None)
    (row,) = encoder.transform([ARTICLE])
    weights = np.linalg.lstsq(topical[shown].T, row, rcond=None)[0]
    assert_allclose(weights @ topical[shown], row, atol=1e-5)
    assert (np.diff(weights) < 1e-4).all() and weights[-1] > 0


def test_two_equal_themes_are_both_kept(topical):
    encoder = TextEncoder(topical, "dominant", set_cutoff=0.5)
    sets = encoder.dominant_sets("bread rain cheese storm goal soup wind")
    assert sorted(map(sorted, sets)) == [["bread", "cheese", "soup"], ["rain", "storm", "wind"]]


def test_off_topic_sentences_move_it_less_than_an_average(topical):
    clean = " ".join(PARK_WORDS * 3)
    diluted = f"{clean} bank loan shares profit market bond. rain storm wind cloud snow frost."

    def drift(method):
        rows = TextEncoder(topical, method, stop_words="english").transform([clean, diluted])
        return np.linalg.norm(rows[0] - rows[1])

    assert drift("dominant") < drift("average") / 3


def test_a_text_with_more_sets_than_the_limit_keeps_its_words():
    wv = KeyedVectors(300)
    keys = [f"w{i}" for i in range(300)]
    wv.add_vectors(keys, np.eye(300, dtype=np.float32))
    sets = TextEncoder(wv, "dominant", set_cutoff=0).dominant_sets(keys, topn=None)
    assert sorted(sets) == sorted([key] for key in keys)


def test_nothing_to_show(topical):
    assert TextEncoder(topical, "dominant").dominant_sets("of the") == []
    with pytest.raises(ValueError, match="method='dominant'"):
        TextEncoder(topical).dominant_sets(ARTICLE)
