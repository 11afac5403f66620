"""`Doc2Vec` against gensim's: seconds to train and to infer, and the quality of those models.

python -m benchmarks.paragraph_vectors DATA [--seeds N]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gensim
import numpy as np

from gensim_subword import Doc2Vec, TaggedDocument
from gensim_subword.corpus.tokenizers import words

from .text_sets import Paragraphs, Search

SETTINGS = {"epochs": 20, "min_count": 2, "workers": 2}
MODES = {"DBOW": {"dm": 0}, "DM": {"dm": 1}}


def tagged(texts: list[str]) -> list[TaggedDocument]:
    return [TaggedDocument(words(text), [number]) for number, text in enumerate(texts)]


def infer(model: Any, texts: list[str], threads: int = 1) -> np.ndarray:
    token_lists = list(map(words, texts))
    if isinstance(model, Doc2Vec):
        return model.infer_vectors(token_lists)
    if threads == 1:
        return np.array(list(map(model.infer_vector, token_lists)))
    with ThreadPoolExecutor(threads) as pool:
        return np.array(list(pool.map(model.infer_vector, token_lists)))


def timed(job: Any, *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - start


def measure(
    kind: Any, options: dict[str, Any], search: Search, lee: Paragraphs, file: str | None
) -> list[float]:
    """With a `file`, gensim is timed in each of its ways, and its best time counts."""
    model, training = timed(kind, tagged(search.texts), **options)
    inferred, inference = timed(infer, model, search.texts)
    if file:
        training = min(training, timed(kind, corpus_file=file, **options)[1])
        inference = min(inference, timed(infer, model, search.texts, threads=2)[1])
    queries, news = infer(model, search.queries), kind(tagged(lee.texts), **options)
    scores = [search.ndcg(queries, documents) for documents in (model.dv.vectors, inferred)]
    return [training, inference, *scores, *lee.score(lambda texts: infer(news, texts))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    search, lee = Search(arguments.data), Paragraphs()
    infer(Doc2Vec(tagged(lee.texts), epochs=1), lee.texts)  # loads the kernels

    columns = "Train, s", "Infer, s", "Cranfield, dv", "Cranfield, inferred", "Lee"
    print(" " * 14, *(f"{name:>19}" for name in columns))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cranfield.txt")
        file.write_text("".join(" ".join(words(text)) + "\n" for text in search.texts), "utf-8")
        for mode, options in MODES.items():
            runs = [
                [
                    measure(kind, {**SETTINGS, **options, "seed": seed}, search, lee, path)
                    for kind, path in ((gensim.models.Doc2Vec, str(file)), (Doc2Vec, None))
                ]
                for seed in range(1, arguments.seeds + 1)
            ]
            theirs, ours = np.mean(runs, axis=0)
            for name, row in ("gensim", theirs), ("ours", ours), ("ratio", theirs[:2] / ours[:2]):
                print(f"{mode:<6}{name:<8}", *(f"{value:19.2f}" for value in row), flush=True)


if __name__ == "__main__":
    main()
