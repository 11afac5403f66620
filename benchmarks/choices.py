"""What the main settings do to quality: the rule, the mode, the step, negatives and buckets.

python -m benchmarks.choices CORPUS DATA [--only NAME...]
"""

import argparse
import time
from pathlib import Path

import gensim_subword

from .quality import COLUMNS, score

_SUM = {"composition": "sum", "whole_word_ngram": False}
_TUNED_SG, _TUNED_CBOW = {"sg": 1, "alpha": 0.05}, {"alpha": 0.15}
RUNS = {
    "sg": {"sg": 1},
    "sg-tuned": _TUNED_SG,
    "sg-sum": {"sg": 1, **_SUM},
    "cbow": {},
    "cbow-tuned": _TUNED_CBOW,
    "cbow-sum": _SUM,
    "sg-negative-15": {**_TUNED_SG, "negative": 15},
    "cbow-negative-15": {**_TUNED_CBOW, "negative": 15},
    "sg-lengths-3-4": {**_TUNED_SG, "max_n": 4},
    "sg-lengths-5-6": {**_TUNED_SG, "min_n": 5},
    "sg-buckets-50000": {**_TUNED_SG, "bucket": 50_000},
}
_ALSO_FROM_OWNED_PIECES = "sg-tuned", "sg-buckets-50000"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="GCIDE, a tokenised sentence a line")
    parser.add_argument("data", type=Path, help="the folder of evaluation sets")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS), metavar="NAME")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    gensim_subword.FastText([["warm", "up"]], min_count=1, sample=0)
    print("| run |", " | ".join(COLUMNS), "| CPU seconds |\n" + "|---" * (len(COLUMNS) + 2) + "|")
    for name in arguments.only:
        started = time.process_time()
        settings = {"workers": 2, "seed": arguments.seed, **RUNS[name]}
        wv = gensim_subword.FastText(corpus_file=arguments.corpus, **settings).wv
        seconds = f"{time.process_time() - started:.0f}"
        _print_row(name, score(wv, arguments.data), seconds)
        if name in _ALSO_FROM_OWNED_PIECES:
            wv.owned_pieces_only = True
            _print_row(f"{name}, owned pieces only", score(wv, arguments.data), "")


def _print_row(name: str, scores: dict[str, float], seconds: str) -> None:
    cells = name, *(f"{value:.1f}" for value in scores.values()), seconds
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
