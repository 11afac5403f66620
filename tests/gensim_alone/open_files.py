"""Open what write_files.py left in FOLDER, where gensim is installed and our package is not."""

import importlib.util
import json
import sys
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath


def check(vectors, answers, has_pieces=True):
    for word, vector in answers["known"].items():
        np.testing.assert_allclose(vectors[word], vector, rtol=1e-4, atol=1e-5)
    if has_pieces and answers["unseen"]:
        for word, vector in answers["unseen"].items():
            direction = vector / np.linalg.norm(vector)
            np.testing.assert_allclose(vectors.get_vector(word, norm=True), direction, atol=1e-5)
        assert answers["empty"]
        assert np.isfinite(vectors.get_sentence_vector(["police", *answers["empty"]])).all()


def open_all(folder):
    assert importlib.util.find_spec("gensim_subword") is None, "our package must not be here"
    for name, answers in json.loads((folder / "answers.json").read_text()).items():
        stem = folder / name
        check(KeyedVectors.load(f"{stem}.kv"), answers)
        check(load_facebook_vectors(f"{stem}.bin"), answers)
        check(KeyedVectors.load_word2vec_format(f"{stem}.vec"), answers, has_pieces=False)
        model = Word2Vec.load(f"{stem}.gensim")
        check(model.wv, answers)
        corpus = datapath("lee_background.cor")
        model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=1)
        assert np.isfinite(model.wv.vectors).all()
        assert not np.allclose(model.wv["police"], answers["known"]["police"])
        print(f"{name}: .kv, .bin, .vec and the model give our vectors, and gensim trains on")


if __name__ == "__main__":
    open_all(Path(sys.argv[1]))
