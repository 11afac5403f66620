import tracemalloc

import numpy as np
import pytest
from formats.samples import UNSEEN, sentences, trained

from gensim_subword import FastText, TextEncoder, convert, load


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("quantised") / "m"
    convert(trained(vector_size=200, min_count=1), path, size="500kB")
    return path


def test_look_ups_decode_only_what_they_need(path):
    load(path, "r").wv["police"]  # compiles
    vectors = load(path, "r").wv
    tracemalloc.start()
    got = vectors["police"], vectors[UNSEEN], vectors.get_sentence_vector("the governmint")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 200 * len(vectors) / 2  # less than half of the words' rows as floats
    vectors.most_similar("governmint"), TextEncoder(vectors).encode(["the governmint"])
    assert not any(
        "_widened" in vars(rows)
        for rows in (vars(vectors)["vectors_vocab"], vectors.ngram_table.data)
    )
    assert np.array_equal(got[0], vectors.vectors[vectors.key_to_index["police"]])


def test_it_is_saved_again_at_its_size(path, tmp_path):
    model = load(path)
    model.wv.most_similar("police")
    model.save(tmp_path / "again")
    assert (tmp_path / "again").stat().st_size < path.stat().st_size + 1000
    assert convert(path, tmp_path / "fewer", keep=50).size < path.stat().st_size


def test_it_says_that_it_cannot_go_on_training(path):
    model = FastText.load(path, limit=99)
    with pytest.raises(RuntimeError, match="cannot go on training"):
        model.train(sentences(), epochs=1)
    with pytest.raises(RuntimeError, match="cannot go on training"):
        model.build_vocab([["wombat"] * 9], update=True)
    assert len(model.wv) == 99
