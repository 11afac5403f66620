"""Classify TREC questions from averaged word vectors and from averaged letter trigrams.

    python examples/classify_questions.py FOLDER [--corpus FILE]

FOLDER holds trec-train.tsv and trec-test.tsv (Li and Roth 2002): a class, a tab and a question on
each line. The vectors are learned from the training questions, and from FILE if it is given.
"""

import argparse
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gensim_subword import FastText, TextEncoder, Word2Vec


def read_questions(path: Path) -> tuple[list[str], list[str]]:
    rows = [line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if line]
    return [question for _, question in rows], [label for label, _ in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", type=Path, help="more text to learn vectors from")
    arguments = parser.parse_args()
    train = read_questions(arguments.folder / "trec-train.tsv")
    test = read_questions(arguments.folder / "trec-test.tsv")

    corpus, epochs = train[0] * 4, 5
    if arguments.corpus:
        corpus = corpus + arguments.corpus.read_text("utf-8-sig").splitlines()
    models = {
        "words": FastText(corpus, tokenizer="words", sg=1, epochs=epochs),
        "letter trigrams": Word2Vec(corpus, tokenizer="trigrams", sg=1, epochs=epochs),
    }

    print(f"{'Accuracy, %':<18}{'linear':>8}{'neural':>8}")
    for name, model in models.items():
        print(f"{name:<18}", end="")
        for classifier in (
            LogisticRegression(max_iter=1000),
            MLPClassifier((256,), alpha=0.1, early_stopping=True, random_state=0),
        ):
            # "What" and "where" tell the classes apart, so frequent words keep their full weight.
            pipeline = make_pipeline(TextEncoder(model.wv, "average"), StandardScaler(), classifier)
            print(f"{100 * pipeline.fit(*train).score(*test):8.1f}", end="")
        print()


if __name__ == "__main__":
    main()
