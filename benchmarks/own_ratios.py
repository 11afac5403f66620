"""Our training time under one setting over that under another, in alternating epochs on GCIDE.

    python -m benchmarks.own_ratios [workers] [sum-rule]

An epoch takes seconds, so both sides of a pair meet much the same load from a shared machine.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from gensim_subword import FastText

from .corpora import write_gcide
from .toy_corpus import MODES

_SUM_RULE = {"composition": "sum", "whole_word_ngram": False}
# The modes, the number of pairs, and the settings above and below the line.
_COMPARISONS: dict[str, tuple[Any, int, dict[str, Any], dict[str, Any]]] = {
    "workers": (({"sg": 1}, {"sg": 0}), 15, {"workers": 1}, {"workers": 2}),
    "sum-rule": (MODES, 7, {"workers": 2, **_SUM_RULE}, {"workers": 2}),
}


def _epoch_seconds(model: FastText, corpus: Path) -> float:
    before = model.total_train_time
    model.train(corpus_file=corpus)
    return model.total_train_time - before


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_gcide(corpus := Path(folder, "gcide.txt"))
        for name in sys.argv[1:] or _COMPARISONS:
            modes, pairs, *sides = _COMPARISONS[name]
            for mode in modes:
                above, below = (
                    FastText(corpus_file=corpus, epochs=1, **mode, **side) for side in sides
                )
                ratios = [
                    _epoch_seconds(above, corpus) / _epoch_seconds(below, corpus)
                    for _ in range(pairs)
                ]
                low, _, high = quantiles(ratios)
                print(f"{name} {mode}: {median(ratios):.2f} (quartiles {low:.2f} and {high:.2f})")


if __name__ == "__main__":
    main()
