"""The kernels against their twin, and the twin against finite differences."""

import numpy as np
import pytest
from core import twin

from gensim_subword import FastText
from gensim_subword.training import borrowing, hogwild, tree_top, tuning, update_twin
from gensim_subword.training.schedule import Schedule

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
    for outputs in (getattr(model, name) for name in ("syn1neg", "syn1") if hasattr(model, name)):
        # Long, so that the inputs move far.
        outputs += np.random.default_rng(0).uniform(-1, 1, outputs.shape) / model.vector_size**0.5
    return model, sentences, twin.Twin(model, sentences)


def assert_followed(model, sentences, follower, loss):
    before = model.wv.vectors.copy()
    model.train(sentences)
    inputs = np.concatenate([model.wv.vectors_vocab, model.wv.vectors_ngrams])
    assert np.abs(model.wv.vectors - before).max() > 5e-3
    np.testing.assert_allclose(inputs, follower.inputs, atol=1e-4)
    np.testing.assert_allclose(twin.outputs_of(model), follower.outputs, atol=1e-4)
    assert model.get_latest_training_loss() == pytest.approx(loss, rel=1e-4)


def test_the_twins_step_is_the_costs_gradient():
    random = np.random.default_rng(0)
    weights = random.normal(size=(9, 4))  # three inputs, then six targets
    labels = np.array([1, -1, -1, 0, 1, -1])
    slope = np.zeros_like(weights)
    for at in np.ndindex(weights.shape):
        nudge = np.zeros_like(weights)
        nudge[at] = 1e-6
        up, down = (
            update_twin.loss(w[:3], w[3:], labels) for w in (weights + nudge, weights - nudge)
        )
        slope[at] = (up - down) / 2e-6
    # The running targets add a term in alpha squared, which a short step does not feel.
    for running, alpha, error in (False, 0.1, 1e-7), (True, 1e-7, 1e-5):
        moved, targets = weights.copy(), (np.arange(6), labels)
        update_twin.update(list(moved[:3]), [1, 1, 1], moved[3:], *targets, alpha, running)
        np.testing.assert_allclose((weights - moved) / alpha, slope, atol=error)


def test_each_input_meets_the_target_that_the_one_before_left():
    """Inputs at right angles cannot change each other's scores, so one at a time is the same."""
    together, singly = (np.array([[2.0, 0, 0], [0, 3, 0], [0.1, 0.2, 1]]) for _ in range(2))
    target = np.array([0]), np.array([1.0]), 0.1
    update_twin.update(list(together[:2]), [1, 1], together[2:], *target)
    for vector in singly[:2]:
        update_twin.update([vector], [1], singly[2:], *target)
    np.testing.assert_allclose(together, singly)


@pytest.fixture
def short_holds(monkeypatch):
    def choose(job):
        return Schedule(len(job.corpus.tokens), block_length=150, max_uses=3, batch=50, overlap=1)

    monkeypatch.setattr(Schedule, "for_hogwild", choose)
    monkeypatch.setattr(borrowing, "_MOST_ROWS", 40)  # so some rows are borrowed, and some are not


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_free_running_kernel_follows_the_twin(lee, mode, shape, short_holds):
    model, sentences, follower = started(lee, **(mode | shape))
    follower.bound_loads(tuning.STALE_USES, blocks=2, uses=3)
    assert_followed(model, sentences, follower, follower.train_freely(max_uses=3))


def test_long_vectors_make_smaller_minibatches(lee, short_holds):
    model, sentences, _ = started(lee, sg=1)
    model.wv.vectors_vocab[:] += np.random.default_rng(1).uniform(-30, 30, model.wv.vectors.shape)
    model.wv.adjust_vectors()
    assert np.median(np.linalg.norm(model.wv.vectors, axis=1)) > 4
    follower = twin.Twin(model, sentences)
    follower.bound_loads(tuning.STALE_USES, blocks=2, uses=3)
    assert_followed(model, sentences, follower, follower.train_freely(max_uses=3))


def test_rows_over_their_load_take_shorter_steps(lee, mode, short_holds, monkeypatch):
    monkeypatch.setattr(tuning, "STALE_USES", 2)
    monkeypatch.setattr(tuning, "STALE_IN_A_WORD", 8)
    model, sentences, follower = started(lee, **mode)
    follower.bound_loads(2, blocks=2, uses=3)
    assert follower.rates.min() < 0.7 and np.median(follower.rates) == 1
    assert_followed(model, sentences, follower, follower.train_freely(max_uses=3))


@pytest.mark.parametrize("negative", [0, 3])
@pytest.mark.parametrize("sg", [0, 1])
def test_one_of_four_workers_adds_its_share_of_the_top_of_the_tree(
    lee, sg, negative, short_holds, monkeypatch
):
    model, sentences, follower = started(lee, sg=sg, hs=1, negative=negative)
    new_workers = hogwild.HogwildBackend.new_workers
    monkeypatch.setattr(tree_top, "STALE_USES", 30)
    monkeypatch.setattr(
        hogwild.HogwildBackend, "new_workers", lambda self, job, _: new_workers(self, job, 4)[:1]
    )
    top = tree_top.with_tree_top(follower.backend.job, follower.backend.schedule, 4)[2].rows
    assert len(follower.outputs) - 2 in top and 3 <= len(top) < 16  # the root, and a few more
    loss = 0
    for block in follower.blocks():
        before = follower.outputs[top]
        loss += follower.train_block(block, max_uses=3)
        follower.outputs[top] = before + (follower.outputs[top] - before) * tuning.OVERLAP / 4
    assert_followed(model, sentences, follower, loss)


@pytest.mark.parametrize("shape", [SHAPES[0], SHAPES[3], SHAPES[4]], ids=str)
def test_rounds_follow_the_twin(lee, mode, shape, monkeypatch):
    def choose(job):
        return Schedule(len(job.corpus.tokens), 16, max_uses=1, batch=50, overlap=1.0, settling=1.5)

    monkeypatch.setattr(Schedule, "for_rounds", choose)
    monkeypatch.setattr(tuning, "STALE_IN_A_ROUND", 1e9)
    model, sentences, follower = started(lee, reproducible=True, **(mode | shape))
    loss = follower.train_in_rounds(tuning.BLOCKS_A_ROUND, overlap=1.0, settling=1.5)
    assert_followed(model, sentences, follower, loss)


@pytest.mark.parametrize("size", [1, 4, 7, 12, 50, 100, 130])
@pytest.mark.parametrize("options", [{"sg": 1}, {"hs": 1}, {"reproducible": True}], ids=str)
def test_kernels_touch_nothing_beyond_a_rows_end(lee, size, options, monkeypatch):
    """Rows are not padded, and bounds checks cannot see a register that overhangs the last one."""
    monkeypatch.setattr(borrowing, "_MOST_ROWS", 0)
    model, fenced = FastText(vector_size=size, min_count=1, bucket=50, sample=0, **options), []
    model.build_vocab(lee[:3])
    for owner, name in (
        (model.wv, "vectors_vocab"),
        (model.wv, "vectors_ngrams"),
        (model, "syn1neg"),
    ):
        rows = getattr(owner, name)
        fenced.append(np.full(rows.size + 32, np.nan, np.float32))
        fenced[-1][16:-16] = rows.ravel()
        setattr(owner, name, fenced[-1][16:-16].reshape(rows.shape))
    before = np.concatenate(fenced)
    model.train(lee[:3])
    assert np.isfinite(model.wv.vectors).all()
    assert np.array_equal(np.isnan(np.concatenate(fenced)), np.isnan(before))
    assert np.mean(np.concatenate(fenced) != before) > 0.9
