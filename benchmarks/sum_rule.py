"""The sum rule's training time over the mean's, in alternating single epochs on GCIDE.

python -m benchmarks.sum_rule
"""

import tempfile
from pathlib import Path
from statistics import median

from gensim_subword import FastText

from .corpora import write_gcide
from .toy_corpus import MODES

_RULES = {}, {"composition": "sum", "whole_word_ngram": False}
_PAIRS = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_gcide(corpus := Path(folder, "gcide.txt"))
        FastText([["warm", "up"]], min_count=1, sample=0)
        for mode in MODES:
            ratios = []
            for _ in range(_PAIRS):
                mean, total = (
                    FastText(
                        corpus_file=corpus, epochs=1, workers=2, **mode, **rule
                    ).total_train_time
                    for rule in _RULES
                )
                ratios.append(total / mean)
            print(f"{mode}: {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
