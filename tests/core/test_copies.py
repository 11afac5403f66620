"""Workers' own copies of busy rows: which rows, how often they merge, and what a merge keeps."""

from collections import Counter

import numba
import numpy as np
import pytest
from core.final_loss import final_loss
from gensim.test.utils import datapath

from gensim_subword import FastText
from gensim_subword.foundations.kernels.copies import merge_all, take_copies
from gensim_subword.foundations.kernels.workspace import FIRST_FREE_ROW, new_workspace
from gensim_subword.training import copying, schedule

CORPUS = datapath("head500.noblanks.cor")

_take = numba.njit(lambda *arguments: take_copies(*arguments))
_merge = numba.njit(lambda *arguments: merge_all(*arguments))


@pytest.fixture
def long_blocks(monkeypatch):
    """The blocks, and so the copies, that a corpus of millions of words gets."""
    monkeypatch.setattr(schedule, "_HELD_SHARE", 1)
    monkeypatch.setattr(schedule, "_HELD_CROSSTALK", 1000)
    monkeypatch.setattr(schedule, "_LONGEST_BLOCK", 8192)
    monkeypatch.setattr(copying, "_STEADY_BLOCK", 1)


def trainer_for(**settings):
    model = FastText(**{"workers": 2, **settings})
    model.build_vocab(corpus_file=CORPUS)
    return model, model._new_trainer(model._read(None, CORPUS))


def worker_with_copies(trainer):
    """Its copies of the rows, and a function that merges them all."""
    network, copies = trainer.network, trainer._copying.new_copies()
    work = new_workspace(trainer.new_plan(), 0, network.inputs.shape[1], len(copies.each))
    _take(network, copies, work)
    return work.held[FIRST_FREE_ROW:][: len(copies.each)], lambda: _merge(network, copies, work)


def shared_rows(trainer):
    return np.concatenate([trainer.network.inputs, trainer.network.outputs])


def test_a_merge_keeps_both_workers_changes(long_blocks):
    _, trainer = trainer_for(hs=1, workers=3)
    rows, shares = trainer._copying.each["row"], trainer._copying.each["share"][:, None]
    assert set(shares.ravel()) == {1, 0.25}
    own, merge = worker_with_copies(trainer)
    random = np.random.default_rng(0)

    for _ in range(2):  # the second merge must not add the first change again
        own += (change := random.normal(size=own.shape))
        for table in trainer.network.inputs, trainer.network.outputs:
            table += random.normal(size=table.shape)
        expected = shared_rows(trainer)
        expected[rows] += shares * change
        expected_own = np.where(shares < 1, expected[rows], (own + expected[rows]) / 2)
        merge()
        np.testing.assert_allclose(shared_rows(trainer), expected, atol=1e-5)
        np.testing.assert_allclose(own, expected_own, atol=1e-5)


@pytest.mark.parametrize("workers", [2, 3])
def test_an_error_that_every_worker_mends_dies_away(long_blocks, workers):
    _, trainer = trainer_for(hs=1, workers=workers)
    tables = trainer.network.inputs, trainer.network.outputs
    for table in tables:
        table[:] = 1  # and the right value is 0
    others = [worker_with_copies(trainer) for _ in range(workers - 1)]
    for _ in range(20):
        for rows in *tables, *(own for own, _ in others):
            rows[:] = 0
        others.reverse()  # the worst order
        for _, merge in others:
            merge()
    assert np.abs(shared_rows(trainer)).max() < 0.05


def test_busy_targets_are_copied_and_merged_in_step_with_their_real_use(long_blocks):
    model, trainer = trainer_for(sg=1)
    chosen, inputs = trainer._copying, len(trainer.network.inputs)
    epoch = model._plan_epoch(trainer, 0)
    blocks = schedule.drawn_blocks(trainer.text, trainer.objective, epoch, 10_000)
    targets = [centre.groups[0] for block in blocks for centre in block.centres]
    uses = Counter()
    for (word, _), *negatives in targets:
        uses[word] += 1
        for negative, _ in negatives:
            uses[negative] += 1 / 8  # one draw serves eight centres
    merges = Counter(chosen.merges["row"].astype(int) - inputs)
    cycles = len(targets) / 2**chosen.cycle_bits
    for row, count in uses.most_common(50):
        assert count / (merges[row] * cycles) == pytest.approx(21 / 2, rel=0.25)


def test_input_rows_that_follow_a_blocks_topic_are_merged_several_times_in_it(long_blocks):
    model, trainer = trainer_for(sg=1, sample=0)
    chosen, network = trainer._copying, trainer.network
    uses = np.zeros(len(network.inputs))
    for word, count in zip(network.words, model.wv.expandos["count"], strict=True):
        uses[network.parts["row"][word["start"] : word["stop"]]] += count
    cycles = model.wv.expandos["count"].sum() / 2**chosen.cycle_bits
    merges = np.bincount(chosen.merges["row"])
    restless = np.flatnonzero(uses / model._plan_epoch(trainer, 0).blocks > 140)
    assert len(restless) > 3
    np.testing.assert_allclose(uses[restless] / (merges[restless] * cycles), 128 / 2, rtol=0.1)


def test_a_copys_merges_are_evenly_spaced(long_blocks):
    chosen = trainer_for(sg=1)[1]._copying
    merges = chosen.merges["number"]
    assert set(merges) == set(range(len(chosen.each)))
    for copy, times in Counter(merges).most_common()[::50]:
        turns = np.flatnonzero(merges == copy)
        gaps = np.diff([*turns, turns[0] + len(merges)])
        np.testing.assert_allclose(gaps, len(merges) / times, rtol=0.25)


@pytest.mark.parametrize("workers", [2, 3])
def test_all_copies_together_are_at_most_an_eighth_of_the_rows(long_blocks, workers):
    _, trainer = trainer_for(workers=workers)
    rows = len(trainer.network.inputs) + len(trainer.network.outputs)
    assert rows / 9 < (workers - 1) * len(trainer._copying.each) <= rows / 8


def test_four_workers_share_their_rows(long_blocks):
    """Eight workers with copies diverged at the default settings."""
    assert not len(trainer_for(sg=1, workers=4)[1]._copying.each)


@pytest.mark.slow
@pytest.mark.parametrize("rule", [{}, {"composition": "sum"}], ids=str)
def test_workers_with_copies_learn_what_one_worker_does(mode, rule, long_blocks):
    settings = {"corpus_file": CORPUS, "epochs": 3, **mode, **rule}
    one, two, three = (FastText(workers=n, **settings).epoch_losses[-1] for n in (1, 2, 3))
    assert [two, three] == pytest.approx([one, one], rel=0.04)


@pytest.mark.slow
@pytest.mark.parametrize(
    "run", [{"epochs": 1}, {"epochs": 2, "alpha": 0.05}, {"min_alpha": 0.025}], ids=str
)
def test_the_last_merges_leave_as_good_a_model_as_one_worker_does(run, long_blocks):
    """The loss in training cannot show this, for each worker sees only its own mending."""
    one, two, three = (final_loss(CORPUS, workers=n, **run) for n in (1, 2, 3))
    assert [two, three] == pytest.approx([one, one], rel=0.05)


def test_frozen_rows_come_back_from_their_copies_unchanged(long_blocks):
    model, _ = trainer_for(sg=1)
    model.wv.vectors_vocab_lockf = np.arange(len(model.wv), dtype=np.float32) % 2
    before = model.wv.vectors_vocab.copy()
    model.train(corpus_file=CORPUS, epochs=1)
    changed = (model.wv.vectors_vocab != before).any(axis=1)
    assert not changed[::2].any() and changed[1::2].all()
