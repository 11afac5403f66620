"""Write our files for gensim into FOLDER, with the answers that open_files.py must get."""

import json
import sys
from pathlib import Path

from gensim.test.utils import datapath

from gensim_subword import FastText, Word2Vec, convert, load

KNOWN, UNSEEN = ["the", "police", "fire", "Australia"], ["governmint", "Australien"]


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    settings = {"corpus_file": datapath("lee_background.cor"), "vector_size": 10, "epochs": 2}
    models = {
        "mean": FastText(**settings, bucket=200_000, hs=1),
        "sum": FastText(**settings, bucket=200_000, composition="sum", whole_word_ngram=False),
        "word2vec": Word2Vec(**settings, sg=1),
    }
    answers = {}
    for name, model in models.items():
        stem = folder / name
        model.wv.save(f"{stem}.kv")
        model.to_gensim().save(f"{stem}.gensim")
        model.save_facebook(f"{stem}.bin")
        model.wv.save_word2vec_format(f"{stem}.vec")
        answers[name] = {
            "known": {word: model.wv[word].tolist() for word in KNOWN},
            "unseen": {word: model.wv[word].tolist() for word in UNSEEN if model.bucket},
            "empty": [word for word in "789😀" if model.bucket and word not in model.wv],
        }
    for ending in "kv", "bin", "gensim", "vec":
        table = {} if ending == "vec" else {"bucket": 3000}
        convert(models["mean"], folder / f"small.{ending}", keep=900, **table)
    unseen = load(folder / "small.kv").wv
    answers["small"] = {
        "known": answers["mean"]["known"],
        "unseen": {word: unseen[word].tolist() for word in UNSEEN},
        "empty": ["7"],
    }
    (folder / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
