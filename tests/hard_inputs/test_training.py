import os
import signal
import threading
import time

import numpy as np
import pytest
from formats.samples import sentences, trained
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.fasttext import ft_ngram_hashes

from gensim_subword import FastText, load


@pytest.mark.parametrize("kind", ["default", "hierarchical", "sum", "word2vec"])
@pytest.mark.parametrize("alpha", [0.7, 50])
def test_a_large_alpha_gives_a_finite_model_or_is_named(kind, alpha):
    try:
        model = trained(kind, alpha=alpha)
    except FloatingPointError as error:
        assert "alpha" in str(error)
    else:
        assert np.isfinite([score for _, score in model.wv.most_similar("the")]).all()


def test_workers():
    losses = trained(workers=-1).epoch_losses
    assert losses[-1] < losses[0]
    with pytest.raises(ValueError, match="workers"):
        trained(workers=0)


def test_a_table_of_over_2_to_the_32_numbers_has_the_right_rows():
    model, bucket = trained(bucket=2**31 - 1), 2**31 - 1
    rows = model.wv.ngram_table.bucket_rows(np.array(ft_ngram_hashes("police", 3, 6, bucket)))
    own = model.wv.vectors_vocab[model.wv.key_to_index["police"]]
    assert np.all(np.any(rows, axis=1))
    np.testing.assert_allclose(model.wv["police"], np.mean([own, *rows], axis=0), atol=1e-6)


def test_a_callback_sees_current_vectors_and_the_real_loss():
    class Watcher(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append((tuple(model.wv["the"]), model.get_latest_training_loss()))

    seen = []
    model = trained(callbacks=[Watcher()])
    vectors, losses = zip(*seen, strict=True)
    assert len(set(vectors)) == 3 and vectors[-1] == tuple(model.wv["the"])
    assert 0 < losses[0] < losses[1] < losses[2]


def test_ctrl_c_stops_the_threads_and_leaves_a_usable_model(tmp_path):
    def interrupt(progress):
        if progress.stage == "training" and progress.words:
            pressed.append(time.monotonic())
            os.kill(os.getpid(), signal.SIGINT)

    pressed, threads = [], threading.active_count()
    model = FastText(sg=1, window=50, negative=50, sample=0, workers=2, progress=interrupt)
    model.build_vocab(sentences())
    start, handler = (
        model.wv["the"].copy(),
        signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        with pytest.raises(KeyboardInterrupt):
            model.train(sentences() * 300)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert len(pressed) == 1 and not model.epoch_losses and threading.active_count() == threads
    assert not np.array_equal(model.wv["the"], start)
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").wv.most_similar("the") == model.wv.most_similar("the")
