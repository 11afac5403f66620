"""Holding words back must not cost what plain gradient descent reaches."""

import dataclasses

import pytest
from core.final_loss import final_loss
from gensim.test.utils import datapath

from gensim_subword import FastText
from gensim_subword.training import outputs, schedule
from gensim_subword.training.schedule import Schedule


def schedule_for(sentences, **settings):
    model = FastText(sg=1, vector_size=4, **settings)
    model.build_vocab(sentences)
    return model._new_trainer(model._read(sentences, None)).schedule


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
    rules = {}, {"composition": "sum"}, {"composition": "sum", "hs": 1}
    chosen = [schedule_for(lee, workers=2, **rule) for rule in rules]
    assert [plan.max_uses for plan in chosen] == [8, 4, 4]
    assert chosen[2].block_length <= 0.2 * chosen[1].block_length


def test_more_workers_hold_back_no_more_between_them(lee, monkeypatch):
    monkeypatch.setattr(schedule, "_HELD_SHARE", 1)
    two, many = (schedule_for(lee, workers=n) for n in (2, 32))
    assert 32 * many.max_uses <= 64
    assert 32 * many.block_length <= 1.5 * 2 * two.block_length


@pytest.mark.slow
@pytest.mark.parametrize("sg", [0, 1])
def test_copies_of_the_top_of_the_tree_do_not_overshoot(lee, sg):
    settings = {"sg": sg, "hs": 1, "negative": 0, "vector_size": 16, "epochs": 2}
    one, many = (FastText(lee * 10, workers=n, **settings) for n in (1, 8))
    assert many.epoch_losses[-1] == pytest.approx(one.epoch_losses[-1], rel=0.03)


@pytest.mark.slow
def test_rounds_as_long_as_a_large_corpus_gets_are_stable_under_the_sum_rule(mode, monkeypatch):
    settings = {"corpus_file": datapath("head500.noblanks.cor"), "composition": "sum", **mode}
    settings |= {"vector_size": 32, "workers": 1, "epochs": 1}
    free = FastText(**settings)
    monkeypatch.setattr(schedule, "_HELD_SHARE", 1)
    rounds = FastText(reproducible=True, **settings)
    assert rounds.epoch_losses[0] == pytest.approx(free.epoch_losses[0], rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(
    "push",
    [{}, {"window": 10}, {"window": 20}, {"alpha": 0.05}, {"shrink_windows": False}],
    ids=str,
)
def test_reused_negatives_leave_as_good_a_model_as_fresh_ones(push, monkeypatch):
    """The step size stays high, as it does for most of a long run, so the noise is left to see."""
    corpus = datapath("head500.noblanks.cor")
    monkeypatch.setattr(schedule, "_HELD_SHARE", 1)  # short blocks would reuse no negatives
    settings = {"workers": 1, "epochs": 2, "min_alpha": push.get("alpha", 0.025), **push}
    reused = final_loss(corpus, **settings)
    monkeypatch.setattr(outputs, "noise_uses", lambda _: 1)
    assert reused == pytest.approx(final_loss(corpus, **settings), rel=0.025)


def test_a_step_size_gives_a_usable_model_or_an_error(lee_file):
    """Between the two there were finite weights, with a loss of thousands."""
    losses, errors = [], 0
    for hundredths in range(28, 42):
        try:
            model = FastText(
                corpus_file=lee_file, sg=1, alpha=hundredths / 100, epochs=1, workers=1
            )
            losses += model.epoch_losses
        except FloatingPointError:
            errors += 1
    assert errors and losses and max(losses) < 100  # guessing costs 4.2
