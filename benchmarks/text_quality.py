"""Every way of embedding a text, on every set, as a Markdown table.

    python -m benchmarks.text_quality DATA WORD_MODEL TRIGRAM_MODEL

The two models serve every set but Cranfield, which gets models of its own abstracts. The lexical
methods and "hybrid" learn from each set's own texts.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gensim_subword import TextEncoder, Word2Vec, load
from gensim_subword.cli.main import run
from gensim_subword.corpus.tokenizers import words

from .paragraph_vectors import SETTINGS
from .text_baselines import baselines
from .text_sets import Encode, Paragraphs, Products, Questions, Search, Sentences


def prose_vectors(texts: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        corpus, model = Path(folder, "corpus.txt"), Path(folder, "model")
        corpus.write_text("\n".join(texts), "utf-8")
        assert run(["train", str(corpus), "--prose", "--workers", "1", "-o", str(model)]) == 0
        return load(model).wv


def methods(texts: list[str], subwords: Any, trigrams: Any) -> Iterator[tuple[str, Encode]]:
    def as_gensim(batch: list[str]) -> np.ndarray:
        return np.array([subwords.get_sentence_vector(words(text) or [""]) for text in batch])

    yield from baselines(texts)
    yield "gensim's `get_sentence_vector`", as_gensim
    for name, encoder in {
        "hybrid": TextEncoder(subwords, "hybrid"),
        "average": TextEncoder(subwords, "average"),
        "average, no stop words": TextEncoder(subwords, "average", stop_words="english"),
        "sif": TextEncoder(subwords),
        "sif, component removed": TextEncoder(subwords, remove_component=True),
        "dominant": TextEncoder(subwords, "dominant"),
        "trigrams, average": TextEncoder(trigrams, "average"),
        "trigrams, sif": TextEncoder(trigrams),
    }.items():
        yield name, encoder.fit(texts).transform


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "data", "word_model", "trigram_model":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    general = load(arguments.word_model).wv, load(arguments.trigram_model).wv
    search = Search(arguments.data)
    own = (
        prose_vectors(search.texts),
        Word2Vec(search.texts, sg=1, tokenizer="trigrams", **SETTINGS).wv,
    )

    sets = Sentences(arguments.data), Paragraphs(), search, Products(), Questions(arguments.data)
    rows = defaultdict(list)
    for each in sets:
        for name, encode in methods(each.texts, *(own if each is search else general)):
            rows[name] += each.score(encode)

    columns = [column for each in sets for column in each.columns]
    best = np.max(list(rows.values()), axis=0)
    print("| Method |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name, scores in rows.items():
        cells = (
            f"**{s:.1f}**" if s == b else f"{s:.1f}" for s, b in zip(scores, best, strict=True)
        )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
