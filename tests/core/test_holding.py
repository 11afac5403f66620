"""Holding words back must not cost what plain gradient descent reaches."""

import dataclasses

import pytest
from core.final_loss import final_loss, loss_on
from gensim.test.utils import datapath

from gensim_subword import FastText
from gensim_subword.training import job, tuning
from gensim_subword.training.schedule import Schedule


@pytest.fixture
def long_blocks(monkeypatch):
    """Those that a corpus of millions of words gets."""
    monkeypatch.setattr(tuning, "LARGE_CORPUS", 1)


@pytest.mark.slow
@pytest.mark.parametrize("reproducible", [False, True])
@pytest.mark.parametrize(
    "sharing", [{}, {"bucket": 30}, {"min_n": 1, "max_n": 2}, {"composition": "sum"}], ids=str
)
def test_words_that_share_many_rows_do_not_overshoot(
    lee, sharing, reproducible, long_blocks, monkeypatch
):
    settings = {"sg": 1, "vector_size": 16, "workers": 1, "epochs": 1, **sharing}
    held = FastText(lee * 3, reproducible=reproducible, **settings)
    choose = Schedule.for_hogwild
    monkeypatch.setattr(
        Schedule, "for_hogwild", lambda *a: dataclasses.replace(choose(*a), max_uses=1)
    )
    plain = FastText(lee * 3, **settings)
    assert held.epoch_losses[0] < 4.2  # the cost of guessing, which overshooting multiplies
    losses = [loss_on(model, corpus_iterable=lee) for model in (held, plain)]
    assert losses[0] == pytest.approx(losses[1], rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [2, 16])
@pytest.mark.parametrize("rule", [{}, {"composition": "sum"}], ids=str)
def test_many_workers_learn_what_one_does(mode, rule, workers, long_blocks):
    settings = {"corpus_file": datapath("head500.noblanks.cor"), "epochs": 3, **mode, **rule}
    one, many = (FastText(workers=n, vector_size=32, **settings) for n in (1, workers))
    assert many.epoch_losses[-1] == pytest.approx(one.epoch_losses[-1], rel=0.04)


@pytest.mark.slow
@pytest.mark.parametrize(
    "run", [{"epochs": 1}, {"epochs": 2, "alpha": 0.05}, {"min_alpha": 0.025}], ids=str
)
def test_short_or_hard_runs_leave_as_good_a_model_as_one_worker_does(run, long_blocks):
    corpus = datapath("head500.noblanks.cor")
    one, two, three = (final_loss(corpus, workers=n, **run) for n in (1, 2, 3))
    assert [two, three] == pytest.approx([one, one], rel=0.05)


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
    monkeypatch.setattr(tuning, "LARGE_CORPUS", 1)
    rounds = FastText(reproducible=True, **settings)
    assert rounds.epoch_losses[0] == pytest.approx(free.epoch_losses[0], rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize(
    "push",
    [{}, {"window": 10}, {"window": 20}, {"alpha": 0.05}, {"shrink_windows": False}],
    ids=str,
)
def test_reused_negatives_leave_as_good_a_model_as_fresh_ones(push, long_blocks, monkeypatch):
    """The step size stays high, as it does for most of a long run, so the noise is left to see."""
    corpus = datapath("head500.noblanks.cor")
    settings = {"workers": 1, "epochs": 2, "min_alpha": push.get("alpha", 0.025), **push}
    reused = final_loss(corpus, **settings)
    monkeypatch.setattr(job, "WINDOW_REUSE", 1)
    assert reused == pytest.approx(final_loss(corpus, **settings), rel=0.025)


def test_a_step_size_gives_a_usable_model_or_an_error(lee_file):
    """Between the two there were finite weights, with a loss of thousands."""
    losses, errors = [], 0
    for hundredths in range(36, 50):
        try:
            model = FastText(
                corpus_file=lee_file, sg=1, alpha=hundredths / 100, epochs=1, workers=1
            )
            losses += model.epoch_losses
        except FloatingPointError:
            errors += 1
    assert errors and losses and max(losses) < 100  # guessing costs 4.2
