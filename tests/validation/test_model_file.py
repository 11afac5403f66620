"""`validate --model`, on files that fastText and gensim wrote, whole and damaged."""

import codecs
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from gensim_subword_validation import validate_file
from gensim_subword_validation.adapters.stock_gensim import Gensim
from gensim_subword_validation.reference.bin_file import write_bin

pytestmark = pytest.mark.slow

BIN, VEC = (Path(datapath(f"crime-and-punishment.{suffix}")) for suffix in ("bin", "vec"))


def failures(path, vec=None):
    report = validate_file(path, vec)
    return {f.name: f.counter_example for f in report.findings if f.failures}


@pytest.fixture(scope="module")
def trained(little):
    return Gensim().train(little.corpus.sentences, little.small(alpha=0.1, epochs=10, sample=0))


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext", "toy-model"])
def test_fasttexts_own_files_pass(name):
    report = validate_file(Path(datapath(f"{name}.bin")), Path(datapath(f"{name}.vec")))
    assert report.passed
    assert report.findings[-1].cases == report.settings["words"]


def test_words_that_are_not_utf8_pass():
    assert validate_file(Path(datapath("cp852_fasttext.bin"))).passed


def test_gensims_file_passes(trained, tmp_path):
    trained.save(tmp_path / "m.bin")
    trained.model.wv.save_word2vec_format(str(tmp_path / "m.vec"))
    report = validate_file(tmp_path / "m.bin", tmp_path / "m.vec")
    assert report.passed
    assert all(f.cases for f in report.findings if f.name != "file/fasttext")


def test_a_writer_with_another_hash_is_caught_without_a_vec(trained, tmp_path):
    weights = trained.weights()
    write_bin(replace(weights, ngram_rows=np.roll(weights.ngram_rows, 1, 0)), tmp_path / "m.bin")
    assert list(failures(tmp_path / "m.bin")) == ["file/hashing"]


def test_nan_and_a_repeated_word_are_caught(trained, tmp_path):
    weights = trained.weights()
    write_bin(replace(weights, words=["x", "x", *weights.words[2:]]), tmp_path / "twice.bin")
    assert failures(tmp_path / "twice.bin")["file/contents"] == "'x' occurs twice"
    weights.word_rows[4, 0] = np.nan
    write_bin(weights, tmp_path / "nan.bin")
    assert "not finite: [4]" in failures(tmp_path / "nan.bin")["file/contents"]


def test_another_kind_of_file_fails_on_its_layout_alone():
    assert list(failures(VEC)) == ["file/layout"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "is not in m.vec"),
        (lambda lines: [*lines, lines[3]], "line 293"),
        (lambda lines: [*lines[:-1], lines[-1].split()[0] + b" 1 1 1 1 1"], "is 1, expected"),
    ],
)
def test_a_wrong_vec_is_caught(tmp_path, damage, cause):
    (tmp_path / "m.vec").write_bytes(b"\n".join(damage(VEC.read_bytes().splitlines())))
    assert cause in failures(BIN, tmp_path / "m.vec")["file/vec"]


@pytest.mark.parametrize("first_line", [0, 1])
def test_a_vec_as_windows_saves_it_passes_with_or_without_its_header(tmp_path, first_line):
    lines = [*VEC.read_bytes().splitlines()[first_line:], b"", b""]
    (tmp_path / "m.vec").write_bytes(codecs.BOM_UTF8 + b"\r\n".join(lines))
    assert failures(BIN, tmp_path / "m.vec") == {}
