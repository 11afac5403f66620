"""One seed gives one model."""

import hashlib
import os
import subprocess
import sys

import pytest

from gensim_subword import FastText

SMALL = {"vector_size": 24, "epochs": 2, "bucket": 5000}


def digest(model):
    arrays = model.wv.vectors, model.wv.vectors_ngrams, model.syn1 if model.hs else model.syn1neg
    return hashlib.sha256(b"".join(a.tobytes() for a in arrays)).hexdigest(), model.epoch_losses


@pytest.mark.parametrize("composition", ["mean", "sum"])
def test_reproducible_at_any_number_of_workers(lee, mode, composition):
    settings = SMALL | mode | {"composition": composition, "reproducible": True}
    first, *others = (FastText(lee[:100], workers=n, **settings) for n in (1, 2, 3, 8))
    assert [digest(model) for model in others] == [digest(first)] * 3
    assert digest(FastText(lee[:100], seed=2, **settings)) != digest(first)
    free = FastText(lee[:100], workers=1, **settings | {"reproducible": False})
    assert first.epoch_losses[-1] == pytest.approx(free.epoch_losses[-1], rel=0.05)


def test_a_listener_that_raises_stops_every_worker(lee):
    def give_up(progress):
        if progress.stage == "training":
            raise KeyboardInterrupt

    for reproducible in False, True:
        model = FastText(sg=1, workers=4, reproducible=reproducible, progress=give_up)
        model.build_vocab(lee)
        with pytest.raises(KeyboardInterrupt):
            model.train(lee * 20)
        assert model.wv.most_similar("the")


@pytest.mark.slow
def test_one_worker_gives_the_same_bits_in_another_process(lee_file):
    model = FastText(corpus_file=lee_file, workers=1, **SMALL)
    program = (
        "import sys, gensim_subword as g;"
        f"m = g.FastText(corpus_file=sys.argv[1], workers=1, **{SMALL});"
        "sys.stdout.buffer.write(m.wv.vectors.tobytes())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    output = subprocess.check_output([sys.executable, "-c", program, lee_file], env=environment)
    assert output == model.wv.vectors.tobytes()
