"""Search the Cranfield abstracts with clean and with misspelt queries, beside TF-IDF.

    python examples/search_cranfield.py FOLDER [--query TEXT]

FOLDER holds Cleverdon's collection as tab-separated files: cranfield-documents.tsv and
cranfield-queries.tsv (id, text), and cranfield-relevant.tsv (query id, document id).
"""

import argparse
import random
import re
import string
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score
from sklearn.metrics.pairwise import cosine_similarity

from gensim_subword import FastText, TextEncoder, Word2Vec


def read_collection(folder: Path) -> tuple[list[str], list[str], np.ndarray]:
    """The documents, the queries, and a matrix that marks each query's relevant documents."""

    def rows(name: str) -> list[list[str]]:
        lines = (folder / f"cranfield-{name}.tsv").read_text("utf-8-sig").splitlines()
        return [line.split("\t") for line in lines if line]

    documents, queries = dict(rows("documents")), dict(rows("queries"))
    pairs = {tuple(pair) for pair in rows("relevant")}
    relevant = np.array([[(query, each) in pairs for each in documents] for query in queries])
    return list(documents.values()), list(queries.values()), relevant


def misspell(text: str) -> str:
    """Drop, double, swap or replace one letter in each word of five or more."""
    chance = random.Random(text)

    def slip(match: re.Match[str]) -> str:
        word = match[0]
        at = chance.randrange(1, len(word) - 1)
        a, b = word[at : at + 2]
        typed = chance.choice([b, a + a + b, b + a, chance.choice(string.ascii_lowercase) + b])
        return word[:at] + typed + word[at + 2 :]

    return re.sub("[a-z]{5,}", slip, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--query", default="supersonc flutr of thin panells")
    arguments = parser.parse_args()
    documents, queries, relevant = read_collection(arguments.folder)

    settings = {"sg": 1, "epochs": 20, "min_count": 2}
    words = FastText(documents, tokenizer="words", **settings).wv
    trigrams = Word2Vec(documents, tokenizer="trigrams", **settings).wv
    encoders = {
        "word TF-IDF": TfidfVectorizer(),
        "letter TF-IDF": TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)),
        "words, hybrid": TextEncoder(words, "hybrid"),
        "words, average": TextEncoder(words, "average"),
        "words, sif": TextEncoder(words),
        "words, dominant": TextEncoder(words, "dominant"),
        "trigrams, sif": TextEncoder(trigrams),
    }

    print(f"{'nDCG@10':<16}{'clean':>6}{'misspelt':>10}   Best for {arguments.query!r}")
    for name, encoder in encoders.items():
        index = encoder.fit_transform(documents)
        clean, misspelt, asked = (
            cosine_similarity(encoder.transform(texts), index)
            for texts in (queries, list(map(misspell, queries)), [arguments.query])
        )
        print(
            f"{name:<16}{100 * ndcg_score(relevant, clean, k=10):6.1f}"
            f"{100 * ndcg_score(relevant, misspelt, k=10):10.1f}   {documents[asked.argmax()][:60]}"
        )


if __name__ == "__main__":
    main()
