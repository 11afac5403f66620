"""Time batches of unseen words and of neighbour searches beside gensim, on the same weights.

python -m benchmarks.queries
"""

import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from gensim_subword import FastText

from .corpora import write_gcide


def _compare(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[Any, Any]:
    ours()
    seconds, answers = [], []
    for call in [ours, theirs] * 3:
        started = time.perf_counter()
        answers = [*answers[-1:], call()]
        seconds.append(time.perf_counter() - started)
    ratio = median(b / a for a, b in zip(seconds[::2], seconds[1::2], strict=True))
    print(
        f"{name}: {median(seconds[::2]):.3f} s, gensim {median(seconds[1::2]):.2f} s, {ratio:.1f}×"
    )
    return answers[0], answers[1]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_gcide(corpus := Path(folder, "gcide.txt"))
        model = FastText(corpus_file=corpus, sg=1, epochs=1, workers=2)
    ours, theirs = model.wv, model.to_gensim().wv

    draw = random.Random(1)
    typos = []
    while len(typos) < 50_000:
        word = draw.choice(ours.index_to_key)
        at = draw.randrange(len(word))
        if (typo := word[:at] + draw.choice("aeiostnr") + word[at:]) not in ours.key_to_index:
            typos.append(typo)
    a, b = _compare("50,000 unseen words", lambda: ours[typos], lambda: theirs[typos])
    print(f"  largest difference: {np.abs(a - b).max():.1e}")

    words = ours.index_to_key[:2000]
    a, b = _compare(
        "neighbours of 2,000 words",
        lambda: ours.most_similar_batch(words),
        lambda: [theirs.most_similar(word) for word in words],
    )
    agreement = np.mean([x[0][0] == y[0][0] for x, y in zip(a, b, strict=True)])
    print(f"  same nearest word: {agreement:.1%}")


if __name__ == "__main__":
    main()
