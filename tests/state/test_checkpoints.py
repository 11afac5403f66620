"""`checkpoint=`, from Python."""

import pytest
from numpy.testing import assert_array_equal
from state.pets import KINDS, SENTENCES, callback, made, train

from gensim_subword import load
from gensim_subword.models import run


def stop_after_two_epochs(model):
    if len(model.epoch_losses) == 3:
        raise KeyboardInterrupt


@pytest.mark.parametrize("kind", KINDS)
def test_an_interrupted_run_goes_on_to_an_unbroken_ones_result(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_TRAINING_PER_SAVING", 0)
    monkeypatch.setattr(run, "_LONGEST_WAIT", 0)
    path, epochs = tmp_path / "checkpoint", []
    with pytest.raises(KeyboardInterrupt):
        made(
            kind,
            epochs=5,
            checkpoint=path,
            callbacks=[callback(on_epoch_end=stop_after_two_epochs)],
        )
    assert len(load(path).epoch_losses) == 2
    unbroken, listener = made(kind, epochs=5), callback(on_epoch_end=epochs.append)
    for _ in range(2):  # the second finds the run finished
        resumed = made(kind, epochs=5, checkpoint=path, callbacks=[listener])
        assert len(epochs) == 3 and resumed.epoch_losses == unbroken.epoch_losses
        assert_array_equal(resumed.wv.vectors, unbroken.wv.vectors)
        assert kind != "Doc2Vec" or (resumed.dv.vectors == unbroken.dv.vectors).all()


def test_another_run_is_refused_and_the_file_is_kept(tmp_path):
    model = made("Word2Vec", checkpoint=(path := tmp_path / "checkpoint"))
    saved = path.read_bytes()
    for act, cause in (
        (lambda: made("Word2Vec", checkpoint=path, window=2), "window=5"),
        (lambda: made("Word2Vec", checkpoint=path, corpus=SENTENCES[::-1]), "another corpus"),
        (lambda: made("Word2Vec", checkpoint=path, trim_rule=lambda w, *_: w == "cat"), "words"),
        (lambda: train(model, checkpoint=path), "another call"),
    ):
        with pytest.raises(ValueError, match=cause):
            act()
    assert path.read_bytes() == saved
