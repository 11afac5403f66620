"""Holding words back must not cost what plain gradient descent reaches."""

import dataclasses

import pytest

from gensim_subword import FastText
from gensim_subword.training import schedule
from gensim_subword.training.schedule import Schedule


@pytest.mark.slow
@pytest.mark.parametrize("reproducible", [False, True])
@pytest.mark.parametrize(
    "sharing", [{}, {"bucket": 30}, {"min_n": 1, "max_n": 2}, {"composition": "sum"}], ids=str
)
def test_words_that_share_many_rows_do_not_overshoot(lee, sharing, reproducible, monkeypatch):
    settings = {"sg": 1, "vector_size": 16, "workers": 1, "epochs": 1, **sharing}
    held = FastText(lee * 3, reproducible=reproducible, **settings)
    choose = Schedule.choose
    monkeypatch.setattr(Schedule, "choose", lambda *a: dataclasses.replace(choose(*a), max_uses=1))
    plain = FastText(lee * 3, **settings)
    # Overshooting multiplies the cost. Short blocks alone add a little, as they reuse no negatives.
    assert held.epoch_losses[0] == pytest.approx(plain.epoch_losses[0], rel=0.1)


def test_the_sum_rule_holds_words_for_less_time_and_less_again_in_a_tree(lee, monkeypatch):
    """At the mean's holds, skip-gram with a tree diverged under the sum rule on a large corpus."""
    monkeypatch.setattr(schedule, "_HELD_SHARE", 1)
    chosen = []
    for rule in {}, {"composition": "sum"}, {"composition": "sum", "hs": 1}:
        model = FastText(sg=1, vector_size=4, workers=2, **rule)
        model.build_vocab(lee)
        chosen.append(model._new_trainer(model._read(lee, None)).schedule)
    assert [plan.max_uses for plan in chosen] == [32, 8, 8]
    assert chosen[2].block_length <= 0.55 * chosen[1].block_length
