"""Texts a second: `TextEncoder` against gensim's `get_sentence_vector`, and character TF-IDF.

python -m benchmarks.text_speed DATA MODEL
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gensim_subword
from gensim_subword import TextEncoder
from gensim_subword.corpus.tokenizers import words

from .text_baselines import character_tfidf
from .text_sets import Search, Sentences


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def compare(jobs: dict[str, Callable[[], object]], texts: int) -> None:
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(4)][1:]
    for at, label in enumerate(jobs):
        rate = texts / statistics.median(times[at] for times in rounds)
        ratio = statistics.median(times[0] / times[at] for times in rounds)
        print(f"  {label:<40}{rate:>10,.0f}{ratio:>7.1f}")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    model = gensim_subword.load(arguments.model)
    stock = model.to_gensim().wv

    for name, texts in (
        ("STS sentences", Sentences(arguments.data).texts),
        ("Cranfield abstracts", [text for text in Search(arguments.data).texts if text]),
    ):
        tokens = list(map(words, texts))
        jobs = {
            "gensim, token lists": partial(lambda t: [*map(stock.get_sentence_vector, t)], tokens)
        }
        for label, wv, method, form in (
            ("average, token lists", model.wv, "average", tokens),
            ("average, strings", model.wv, "average", texts),
            ("average, strings, gensim's vectors", stock, "average", texts),
            ("sif, strings", model.wv, "sif", texts),
            ("dominant, strings", model.wv, "dominant", texts),
        ):
            jobs[label] = partial(TextEncoder(wv, method).encode, form)
        print(f"{name}: texts a second, and times the first of each group")
        compare(jobs, len(texts))
        encoders = {
            "character TF-IDF": character_tfidf(),
            "hybrid": TextEncoder(model.wv, "hybrid"),
            "hybrid, one thread": TextEncoder(model.wv, "hybrid", workers=1),
        }
        for step in "fit_transform", "transform":
            jobs = {f"{k}, {step}": partial(getattr(v, step), texts) for k, v in encoders.items()}
            compare(jobs, len(texts))


if __name__ == "__main__":
    main()
