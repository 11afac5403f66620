"""Small models and hand-built files for the tests of formats."""

import functools
import io
import json
import shutil
import struct
import subprocess
import zipfile

import numpy as np
import pytest
from gensim.test.utils import datapath

from gensim_subword import FastText, Word2Vec

ODD_WORDS = ["café", "中文", "😀😀", "7seas", "</s>"]
UNSEEN = ["governmint", "australien", "cafés", "中文字"]

KINDS = {
    "default": {},
    "hierarchical": {"sg": 1, "hs": 1, "negative": 0},
    "both losses": {"hs": 1},
    "sum": {"sg": 1, "composition": "sum"},
    "no whole word": {"composition": "sum", "whole_word_ngram": False},
    "no n-grams": {"max_n": 0},
    "word2vec": {"hs": 1},
}


@functools.cache
def sentences():
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        return [line.lower().split() for line in file][:60] + [ODD_WORDS] * 6


def trained(kind="default", **changes):
    settings = {"vector_size": 12, "epochs": 3, "workers": 1, **KINDS[kind]}
    if kind == "word2vec":
        return Word2Vec(sentences(), **settings | changes)
    return FastText(sentences(), **settings | {"bucket": 20_000} | changes)


def tiny(**changes):
    settings = {"vector_size": 3, "min_count": 1, "sample": 0, "bucket": 11, "workers": 1}
    return FastText([["one", "two", "three", "twö"]] * 5, **settings | changes)


def cosines(first, second):
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return (first * second).sum(axis=-1) / lengths


def assert_same_vectors(got, expected, words=None):
    words = expected.index_to_key if words is None else words
    np.testing.assert_allclose(got[words], expected[words], rtol=1e-4, atol=1e-5)


def bin_start(words, dim, bucket, *, model=2, floret=False, pruned=-1, quantised=0, size=None):
    """fastText's layout, written out from its description, up to the first number of a matrix."""
    size = len(words) if size is None else size
    numbers = [793712314, 12, dim, 5, 5, 1, 5, 1, 2, model, bucket, 3, 6]
    numbers += [2, 2, 100] if floret else [100]
    return b"".join(
        [
            struct.pack(f"<{len(numbers)}id", *numbers, 1e-4),
            struct.pack("<3iqq", size, size, 0, 99, pruned),
            *(word + b"\0" + struct.pack("<qb", 9, 0) for word in words),
            struct.pack("<Bqq", quantised, size + bucket, dim),
        ]
    )


def write_hollow_bin(path, words, dim, bucket, rows):
    """A .bin of zeros, which take no room on disk, except for `rows`, given by number."""
    with path.open("wb") as file:
        start = file.write(bin_start(words, dim, bucket))
        for number, row in rows.items():
            file.seek(start + 4 * dim * number)
            file.write(np.asarray(row, "<f4").tobytes())
        file.seek(start + 4 * dim * (len(words) + bucket))
        file.write(struct.pack("<Bqq", 0, len(words), dim))
        file.truncate(file.tell() + 4 * dim * len(words))


needs_fasttext = pytest.mark.skipif(
    not shutil.which("fasttext"), reason="fasttext is not installed"
)


def fasttext_vectors(path, words, encoding="utf-8"):
    lines = "\n".join(words).encode(encoding, "surrogateescape")
    command = ["fasttext", "print-word-vectors", str(path)]
    output = subprocess.run(command, input=lines, capture_output=True, check=True).stdout
    return np.array([line.split()[1:] for line in output.splitlines()], np.float32)


def rewritten(path, change):
    """Alter members and keep the checksums right, as a faulty writer would."""
    with zipfile.ZipFile(path) as container:
        members = {name: container.read(name) for name in container.namelist()}
    manifest = json.loads(members["model.json"])
    arrays = {name: np.load(io.BytesIO(members[f"{name}.npy"])) for name in manifest["arrays"]}
    change(manifest, arrays)
    with zipfile.ZipFile(path, "w") as container:
        container.writestr("model.json", json.dumps(manifest))
        for name, array in arrays.items():
            with container.open(f"{name}.npy", "w") as file:
                np.save(file, array)
