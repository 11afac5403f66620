"""Every reader, given files that are cut short or altered."""

import random

import numpy as np
import pytest
from formats.samples import tiny

from gensim_subword import load

WRITERS = {
    "own": lambda model, path: model.save(path),
    "bin": lambda model, path: model.save_facebook(path),
    "text": lambda model, path: model.wv.save_word2vec_format(path),
    "binary": lambda model, path: model.wv.save_word2vec_format(path, binary=True),
}


@pytest.fixture(params=["m", "m.gz"])
def path(request, tmp_path):
    return tmp_path / request.param


def written(kind, path):
    model = tiny(hs=1)
    WRITERS[kind](model, path)
    assert np.array_equal(load(path).wv.vectors, model.wv.vectors)
    return model, path.read_bytes()


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_cut_anywhere_is_refused(kind, path):
    _, content = written(kind, path)
    for length in range(0, len(content), len(content) // 400 + 1):
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match=path.name):
            load(path, "r" if length % 2 else None)


@pytest.mark.parametrize("kind", WRITERS)
def test_an_altered_file_is_refused_or_read_right(kind, path):
    """The peers' formats have no checksum, so in them a changed word or number cannot be seen."""
    model, content = written(kind, path)
    draws, refused = random.Random(1), 0
    for trial in range(400):
        altered, at = bytearray(content), draws.randrange(len(content))
        if trial % 4:
            altered[at] ^= draws.choice([1, 16, 128, 255])
        else:
            altered[at : at + draws.randrange(2)] = bytes(draws.choice([0, 4]))
        path.unlink()
        path.write_bytes(altered)
        try:
            loaded = load(path, "r" if trial % 3 else None)
        except (ValueError, MemoryError) as error:
            assert path.name in str(error)
            refused += 1
            continue
        with np.errstate(all="ignore"):
            assert loaded.wv.vectors.shape == (4, 3)
        if kind == "own" or path.suffix:
            assert loaded.wv.index_to_key == model.wv.index_to_key
            assert np.array_equal(loaded.wv.vectors, model.wv.vectors)
        if kind == "own":
            assert np.array_equal(loaded.syn1, model.syn1)
            assert loaded.to_state().settings == model.to_state().settings
    assert refused > 40
