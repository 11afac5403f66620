"""The reference is the suite's own oracle, so it is held to published answers and to the peers."""

import struct
from pathlib import Path

import numpy as np
import pytest
from gensim.models import fasttext
from gensim.test.utils import datapath
from gensim_subword_validation import Weights, read_bin
from gensim_subword_validation.reference.bin_file import write_bin
from gensim_subword_validation.reference.pieces import Formula, hash_bytes, ngrams
from gensim_subword_validation.reference.update import Input, Target, Trainer
from hypothesis import given, settings
from hypothesis import strategies as st


def small_weights():
    random = np.random.default_rng(0)
    rows = [random.normal(size=(count, 3)).astype("f4") for count in (2, 7, 2)]
    return Weights(["aaaa", "né"], np.array([3, 1]), rows[0], rows[1], 2, 3, negative_rows=rows[2])


def test_hashes_are_fasttexts():
    hashes = [hash_bytes(text.encode()) for text in "aé中😀"]
    assert hashes == [3826002220, 1023043777, 3930512628, 604031496]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(max_size=8), st.integers(0, 7), st.integers(0, 11))
def test_ngrams_and_hashes_are_gensims(word, min_n, max_n):
    pieces = ngrams(word, min_n, max_n)
    assert pieces == fasttext.compute_ngrams_bytes(word, min_n, max_n)
    assert [hash_bytes(p) % 97 for p in pieces] == fasttext.ft_ngram_hashes(word, min_n, max_n, 97)


def test_the_sum_rule_leaves_out_the_whole_word():
    weights = Weights([], np.zeros(0), np.zeros((0, 1)), np.ones((10, 1)), 3, 6)
    words = ["at", "zap", "bond", "queue", "playing"]
    assert Formula(weights, sum_rule=True).vectors(words).ravel().tolist() == [2, 5, 9, 14, 22]


def test_a_step_descends_the_logistic_loss():
    weights, labels, alpha = small_weights(), np.array([1, 0, 0]), 0.1
    inputs, outputs = weights.word_rows.astype(float), weights.negative_rows.astype(float)

    def slope(table):
        slopes = np.zeros_like(table)
        for at in np.ndindex(table.shape):
            for nudge in (1e-6, -1e-6):
                table[at] += nudge
                margins = inputs @ outputs[[0, 1, 1]].T * (2 * labels - 1)
                slopes[at] += np.logaddexp(0, -margins).sum() / (2 * nudge)
                table[at] -= nudge
        return slopes

    trainer, held = Trainer(weights), [Input(vector.copy()) for vector in inputs]
    targets = [Target("negative-sampling row", row, int(row == 0)) for row in (0, 1, 1)]
    trainer.step(held, targets, alpha, running=False)
    owed = [each.owed for each in held]
    moved = trainer.weights.negative_rows - outputs
    np.testing.assert_allclose(owed, -alpha * slope(inputs), atol=1e-8)
    np.testing.assert_allclose(moved, -alpha * slope(outputs), atol=1e-8)


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "crime-and-punishment.bin"])
def test_both_layouts_read_as_in_gensim(name):
    weights, wv = read_bin(Path(datapath(name))), fasttext.load_facebook_vectors(datapath(name))
    assert weights.words == wv.index_to_key
    np.testing.assert_array_equal(weights.word_rows, wv.vectors_vocab)
    np.testing.assert_array_equal(weights.ngram_rows, wv.vectors_ngrams)


def test_gensim_opens_what_is_written(tmp_path):
    write_bin(small_weights(), tmp_path / "m.bin")
    words = ["aaaa", "né", "unseen"]
    wv = fasttext.load_facebook_vectors(str(tmp_path / "m.bin"))
    np.testing.assert_allclose(wv[words], Formula(small_weights()).vectors(words), atol=1e-6)


def test_a_file_cut_anywhere_is_refused(tmp_path):
    write_bin(small_weights(), tmp_path / "m.bin")
    data = (tmp_path / "m.bin").read_bytes()
    for length in range(len(data)):
        (tmp_path / f"{length}.bin").write_bytes(data[:length])
        with pytest.raises(ValueError, match="cut short|empty"):
            read_bin(tmp_path / f"{length}.bin")


@pytest.mark.parametrize(
    ("at", "value", "cause"),
    [(4, 13, "version"), (8, 4, "header says"), (36, 3, "supervised"), (40, 0, "divide by zero")],
)
def test_a_wrong_header_is_named(tmp_path, at, value, cause):
    write_bin(small_weights(), tmp_path / "m.bin")
    data = bytearray((tmp_path / "m.bin").read_bytes())
    struct.pack_into("<i", data, at, value)
    (tmp_path / "m.bin").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        read_bin(tmp_path / "m.bin")
