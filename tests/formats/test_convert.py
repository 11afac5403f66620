import itertools
import re

import numpy as np
import pytest
from formats.samples import UNSEEN, assert_same_vectors, cosines, sentences, trained

from gensim_subword import load

NAMES = "m.model", "m.bin", "m.vec.gz", "m.w2v", "m.gensim", "m.kv"


@pytest.mark.parametrize(("first", "second"), list(itertools.product(NAMES, NAMES)))
def test_from_every_format_to_every_other(command, tmp_path, first, second):
    model, source, target = trained(bucket=2000), tmp_path / first, tmp_path / f"to-{second}"
    model.save(tmp_path / "start")
    assert command("convert", tmp_path / "start", source)[0] == 0
    status, said = command("convert", source, target)
    assert status == 0 and f"{len(model.wv)} words, {target.stat().st_size / 1e3:.1f} kB" in said
    result = load(target, allow_pickle=True)
    assert_same_vectors(result.wv, model.wv)
    if not {first, second} & {"m.vec.gz", "m.w2v"}:
        assert_same_vectors(result.wv, model.wv, UNSEEN)


def test_keeping_the_commonest_words(command, model, tmp_path):
    model.save(tmp_path / "big")
    status, said = command("convert", tmp_path / "big", tmp_path / "small", "--keep", 50)
    small = load(tmp_path / "small")
    assert status == 0 and "Words kept: unchanged" in said
    assert small.wv.index_to_key == model.wv.index_to_key[:50]
    assert np.array_equal(small.wv.vectors, model.wv.vectors[:50])
    assert (tmp_path / "small").stat().st_size < (tmp_path / "big").stat().st_size / 4
    if model.bucket:
        dropped = [word for word in model.wv.index_to_key[50:] if word in small.wv]
        expected = cosines(small.wv[dropped], model.wv[dropped]).mean()
        assert float(re.search(r"original (\S+)", said)[1]) == pytest.approx(expected, abs=1e-4)
    if model.hs:  # the pruned tree is whole: its words' chances add up to 1
        assert sum(0.5 ** len(code) for code in small.to_gensim().wv.expandos["code"]) == 1
    small.train(sentences(), epochs=1)
    assert small.epoch_losses[-1] < 1.1 * model.epoch_losses[-1]


def test_float16(command, tmp_path):
    model = trained(vector_size=100)
    model.save(tmp_path / "big")
    _, said = command("convert", tmp_path / "big", tmp_path / "small", "--float16")
    small = load(tmp_path / "small", "r")
    error = np.linalg.norm(small.wv.vectors - model.wv.vectors) / np.linalg.norm(model.wv.vectors)
    assert 0 < error < 1e-3 and f"relative error {error:.3%}" in said
    assert (tmp_path / "small").stat().st_size < (tmp_path / "big").stat().st_size / 2
    small.train(sentences(), epochs=1)


def test_an_export_that_comes_back_is_compact_again(command, tmp_path):
    model = trained(bucket=200_000)
    model.save_facebook(tmp_path / "m.bin")
    command("convert", tmp_path / "m.bin", tmp_path / "back")
    assert (tmp_path / "back").stat().st_size < (tmp_path / "m.bin").stat().st_size / 20
    assert_same_vectors(load(tmp_path / "back").wv, model.wv, model.wv.index_to_key + UNSEEN)


def test_a_shrunk_bin_keeps_its_unseen_words(command, tmp_path):
    model = trained()
    model.save_facebook(tmp_path / "m.bin")
    command("convert", tmp_path / "m.bin", tmp_path / "m.bin", "--keep", 9)
    assert len(load(tmp_path / "m.bin").wv) == 9
    assert_same_vectors(load(tmp_path / "m.bin").wv, model.wv, UNSEEN)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("m out.bin --float16", "--float16 needs"),
        ("m out --float16", "float16 cannot hold"),
        ("m out.vec", "cannot hold the word 'new york'"),
        ("m out.tsv", ".kv (gensim-vectors), .bin (fasttext)"),
        ("m out.NPY", "no format of ours is a .npy file"),
        ("m out.ftz.gz", "no format of ours is a .ftz file"),
        ("m nowhere/out", "does not exist"),
        ("m out --encoding klingon", "klingon"),
    ],
)
def test_errors_are_one_line(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    model = trained(bucket=99)
    model.wv["new york"] = np.full(12, 1e5)
    model.save("m")
    model.wv.save("m.kv")
    status, said = command("convert", *arguments.split())
    assert status and message in said and said.count("\n") == 1
    assert not list(tmp_path.glob("*out*"))
