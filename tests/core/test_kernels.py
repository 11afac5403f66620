"""The kernels against their twin, and the twin against finite differences."""

import numpy as np
import pytest
from core import twin

from gensim_subword import FastText
from gensim_subword.training import copying, reproducible, schedule
from gensim_subword.training.trainer import Trainer

SHAPES = [
    {},
    {"vector_size": 100, "hs": 1, "negative": 8},
    {"vector_size": 150, "window": 9, "shrink_windows": False},
    {"vector_size": 3, "bucket": 211, "cbow_mean": 0},
    {"composition": "sum", "whole_word_ngram": False, "alpha": 0.01},
]


def started(lee, **settings):
    """A model after one epoch, so that no weight is zero, and a twin of its second."""
    sentences = [sentence[:30] for sentence in lee[:14]]
    defaults = {"vector_size": 20, "bucket": 3000, "sample": 0.02, "batch_words": 50, "alpha": 0.05}
    model = FastText(sentences, min_count=1, workers=1, epochs=1, **(defaults | settings))
    outputs = model._outputs.data[:, : model.vector_size]  # long, so that the inputs move far
    outputs += np.random.default_rng(0).uniform(-1, 1, outputs.shape) / model.vector_size**0.5
    return model, sentences, twin.Twin(model, sentences)


def assert_followed(model, sentences, follower, loss):
    before = model.wv.vectors.copy()
    model.train(sentences)
    inputs = np.concatenate([model.wv.vectors_vocab, model.wv.vectors_ngrams])
    assert np.abs(model.wv.vectors - before).max() > 5e-3
    np.testing.assert_allclose(inputs, follower.inputs, atol=1e-4)
    outputs = model._outputs.data[:, : model.vector_size]
    np.testing.assert_allclose(outputs, follower.outputs, atol=1e-4)
    assert model.get_latest_training_loss() == pytest.approx(loss, rel=1e-4)


def test_the_twins_step_is_the_costs_gradient():
    random = np.random.default_rng(0)
    weights = random.normal(size=(9, 4))  # three inputs, then six targets
    labels = np.array([1, -1, -1, 0, 1, -1])
    slope = np.zeros_like(weights)
    for at in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[at] = 1e-6
        up, down = (twin.cost(w[:3], w[3:], labels) for w in (weights + nudge, weights - nudge))
        slope[at] = (up - down) / 2e-6
    moved = weights.copy()
    twin.step(list(moved[:3]), [1, 1, 1], moved[3:], list(enumerate(labels)), alpha=0.1)
    np.testing.assert_allclose(moved, weights - 0.1 * slope, atol=1e-8)


@pytest.fixture
def short_holds(monkeypatch):
    def choose(settings, corpus, *_):
        return schedule.Schedule(len(corpus.tokens), block_length=150, max_uses=3, batch=50)

    monkeypatch.setattr(schedule.Schedule, "choose", choose)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_free_running_kernel_follows_the_twin(lee, mode, shape, short_holds):
    model, sentences, follower = started(lee, **(mode | shape))
    assert_followed(model, sentences, follower, follower.train_freely(max_uses=3))


def follow_a_copying_worker(lee, settings, workers, monkeypatch):
    """Let the second worker train alone. Returns its copied inputs, outputs and damped rows."""
    model, sentences, follower = started(lee, **settings)
    model.workers, new_worker = workers, Trainer.new_worker
    monkeypatch.setattr(Trainer, "thread_count", lambda *_: 1)
    monkeypatch.setattr(Trainer, "new_worker", lambda trainer, _: new_worker(trainer, 1))
    trainer = model._new_trainer(model._read(sentences, None))
    chosen, inputs = trainer._copying, len(trainer.network.inputs)
    rows = chosen.each["row"].astype(int) - inputs
    # A copy whose whole change is added is no different from the row, to a worker that is alone.
    damped = rows[chosen.each["share"] < 1]
    root = len(model._outputs.data) - 2
    assert (root in damped) == bool(model.hs)
    origins, cycle = follower.outputs.copy(), 2**chosen.cycle_bits

    def merge(due):
        for row in due:
            if row in damped:
                origins[row] += 0.5 / (workers - 1) * (follower.outputs[row] - origins[row])
                follower.outputs[row] = origins[row]

    def after_centre(trained):
        start, stop = ((trained % cycle + n) * len(chosen.merges) // cycle for n in (0, 1))
        merge(rows[chosen.merges["number"][start:stop]])

    loss = follower.train_freely(max_uses=3, after_centre=after_centre)
    merge(rows)
    assert_followed(model, sentences, follower, loss)
    return rows[rows < 0] + inputs, rows[rows >= 0], damped


@pytest.mark.parametrize("shape", SHAPES[:3], ids=str)
def test_a_worker_with_copies_follows_the_twin(lee, mode, shape, short_holds, monkeypatch):
    monkeypatch.setattr(copying, "_unmerged_uses", lambda *_: 400)
    monkeypatch.setattr(copying, "_blocks_a_cycle", lambda *_: 32)
    monkeypatch.setattr(copying, "_TABLE_SHARE", 1 / 3)
    monkeypatch.setattr(copying, "_TREE_TABLE_SHARE", 1 / 3)
    inputs, outputs, damped = follow_a_copying_worker(lee, mode | shape, 2, monkeypatch)
    assert len(inputs) > 100 and len(outputs) > len(damped) + 10


@pytest.mark.parametrize("negative", [0, 3])
@pytest.mark.parametrize("sg", [0, 1])
def test_one_of_four_workers_adds_its_share_of_the_top_of_the_tree(
    lee, sg, negative, short_holds, monkeypatch
):
    settings = {"sg": sg, "hs": 1, "negative": negative}
    inputs, outputs, damped = follow_a_copying_worker(lee, settings, 4, monkeypatch)
    assert not len(inputs) and list(outputs) == list(damped)
    assert 3 <= len(damped) < 16  # each serves over a fifth of the words


@pytest.mark.parametrize("shape", [SHAPES[0], SHAPES[3], SHAPES[4]], ids=str)
def test_rounds_follow_the_twin(lee, mode, shape, monkeypatch):
    def choose(trainer, _):
        return schedule.Schedule(len(trainer.corpus.tokens), block_length=16, max_uses=1, batch=50)

    monkeypatch.setattr(reproducible.RoundTrainer, "choose_schedule", choose)
    model, sentences, follower = started(lee, reproducible=True, **(mode | shape))
    loss = follower.train_in_rounds(8, overlap=1.0 if model.composition == "sum" else 2.0)
    assert_followed(model, sentences, follower, loss)
