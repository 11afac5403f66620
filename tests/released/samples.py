"""The corpus of the stored files, and the questions that they were asked."""

from pathlib import Path

import numpy as np

WORDS = "cat cats kitten purr dog dogs puppy bark café tea milk cup".split()  # noqa: SIM905
UNSEEN, TEXTS = ["kittens", "barking"], ["The cats purr", "a cup of teas", "Puppy!"]
SMALL = {"vector_size": 6, "workers": 1, "epochs": 2, "sample": 0}
NGRAMS = {**SMALL, "bucket": 97}


def write_corpus(path, lines):
    """The tests write it again, so that it need not be stored."""
    picks = np.random.RandomState(0).randint(4, size=(lines, 10))
    sentences = [[WORDS[4 * (n % 3) + i] for i in row] for n, row in enumerate(picks)]
    Path(path).write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return sentences


def answers(model):
    wv = model.wv
    found = {"words": wv.index_to_key, "vectors": wv.vectors, "losses": model.epoch_losses}
    found |= {name: getattr(model, name) for name in ("syn1neg", "syn1") if hasattr(model, name)}
    if model.bucket:
        found["unseen"] = wv[UNSEEN]
    if hasattr(model, "dv"):
        found |= {"tags": model.dv.index_to_key, "documents": model.dv.vectors}
        found["inferred"] = model.infer_vector(WORDS[:4])
    return found
