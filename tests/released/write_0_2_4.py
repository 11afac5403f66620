"""Wrote the folder 0.2.4: what users could store with commit 8016275, and the answers it gave.

It runs only where that commit is installed:  python write_0_2_4.py FOLDER
"""

import json
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import joblib
from gensim.similarities import WordEmbeddingSimilarityIndex
from samples import NGRAMS, SMALL, TEXTS, answers, write_corpus
from sklearn.pipeline import make_pipeline

import gensim_subword as ours
from gensim_subword import cluster
from gensim_subword.cli.main import run
from gensim_subword.models import checkpoints


def models(sentences):
    documents = [ours.TaggedDocument(s, [n % 3, f"d{n % 2}"]) for n, s in enumerate(sentences)]
    made = {
        "fasttext": ours.FastText(sentences, tokenizer="words", **NGRAMS),
        "sum-tree": ours.FastText(sentences, sg=1, hs=1, composition="sum", **NGRAMS),
        "frozen": ours.FastText(sentences, **NGRAMS),
        "word2vec": ours.Word2Vec(sentences, hs=1, negative=0, comment="pets", **SMALL),
        "doc2vec": ours.Doc2Vec(documents, **SMALL),
        "doc2vec-subwords": ours.Doc2Vec(documents, dm=0, subwords=True, **NGRAMS),
    }
    made["imported"] = ours.FastText.from_gensim(made["fasttext"].to_gensim())
    made["frozen"].freeze(["cat"])
    made["fasttext"].wv.set_vecattr("cat", "kind", "pet")
    made["doc2vec"].dv.set_vecattr("d1", "year", 1999)
    return made


def interrupt(progress):
    if progress.epoch == 2 and progress.words < progress.total_words:
        raise KeyboardInterrupt


def write_checkpoints(expected):
    write_corpus("corpus", 3000)
    flags = ["train", "corpus", "--sg", "--vector-size=6", "--workers=1", "--epochs=2"]
    flags += ["--sample=0", "--bucket=97", "-o", "unbroken"]
    run(flags)
    expected["train.checkpoint"] = answers(ours.load("unbroken"))
    save = checkpoints.Checkpoints._save

    def stop_inside_the_last_epoch(self, number):
        save(self, number)
        self._due = 0
        if number and self._tally.blocks:
            raise KeyboardInterrupt

    checkpoints.Checkpoints._save = stop_inside_the_last_epoch
    run([*flags, "--checkpoint", "train.checkpoint"])
    with cluster.local_cluster(2) as client:
        options = {"shards": 2, "sg": 1, **NGRAMS, "checkpoint_seconds": 0}
        whole = cluster.train("corpus", client, checkpoint="finished-cluster.checkpoint", **options)
        expected["cluster.checkpoint"] = answers(whole)
        with suppress(KeyboardInterrupt):
            cluster.train(
                "corpus", client, checkpoint="cluster.checkpoint", progress=interrupt, **options
            )
    Path("unbroken").unlink()


def main():
    made, expected = models(write_corpus("corpus", 60)), {}
    for name, model in made.items():
        model.save(f"{name}.model")
        expected[f"{name}.model"] = answers(model)
    run(["convert", "fasttext.model", "float16.model", "--float16"])
    expected["float16.model"] = answers(ours.load("float16.model"))
    for name in "sum-tree", "frozen", "word2vec", "doc2vec", "doc2vec-subwords":
        made[name].labels = {"cat": 1}
        Path(f"{name}.pickle").write_bytes(pickle.dumps(made[name]))
        expected[f"{name}.pickle"] = answers(made[name])

    wv = made["fasttext"].wv
    encoder = ours.TextEncoder(wv, remove_component=True, stop_words=["cup"]).fit(TEXTS)
    Path("encoder.pickle").write_bytes(pickle.dumps(encoder))
    expected["encoder.pickle"] = encoder.transform(TEXTS)
    pipeline = make_pipeline(ours.TextEncoder(wv, tokenizer=ours.letter_trigrams)).fit(TEXTS)
    joblib.dump(pipeline, "pipeline.joblib")
    expected["pipeline.joblib"] = pipeline.transform(TEXTS)
    index = WordEmbeddingSimilarityIndex(wv)
    index.lifecycle_events = None  # they describe the machine
    index.save("index.gensim")
    expected["index.gensim"] = list(index.most_similar("kittens", 3))

    write_checkpoints(expected)
    Path("corpus").unlink()
    Path("answers.json").write_text(json.dumps(expected, default=lambda a: a.tolist()) + "\n")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    main()
