"""The time of `train` on one sentence, in a model of 300,000 words, beside gensim's.

python -m benchmarks.small_batches
"""

import time
from statistics import median
from typing import Any

import gensim.models
import numpy as np

import gensim_subword

_WORDS, _DOCUMENTS, _SENTENCE = 300_000, 300_000, 20


def _built(package: Any, kind: str, words: list[str]) -> Any:
    model = getattr(package, kind)(min_count=1, workers=2)
    if kind == "Doc2Vec":
        model.build_vocab(
            [gensim_subword.TaggedDocument([words[n]], [n]) for n in range(_DOCUMENTS)]
        )
    else:
        model.build_vocab_from_freq({word: 1 + _WORDS // (n + 1) for n, word in enumerate(words)})
    return model


def _milliseconds(model: Any, batch: list[Any]) -> float:
    started = time.perf_counter()
    model.train(batch, total_examples=1, epochs=1)
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    random, words = np.random.default_rng(0), [f"word{n}" for n in range(_WORDS)]
    for kind, calls in ("Word2Vec", 201), ("Doc2Vec", 201), ("FastText", 5):
        models, pairs = [_built(each, kind, words) for each in (gensim_subword, gensim.models)], []
        for call in range(calls):
            sentence = [words[n] for n in random.integers(_WORDS, size=_SENTENCE)]
            batch = [
                gensim_subword.TaggedDocument(sentence, [call]) if kind == "Doc2Vec" else sentence
            ]
            pairs.append([_milliseconds(model, batch) for model in models])
        ours, theirs = map(median, zip(*pairs, strict=True))
        ratio = median(a / b for a, b in pairs)
        print(f"{kind}: {ours:.2f} ms against gensim's {theirs:.2f} ms, {ratio:.2g} times its time")


if __name__ == "__main__":
    main()
