"""Quality, time and traffic of training on two single-threaded Dask workers.

python -m benchmarks.cluster_training CORPUS DATA [--runs sg:0 sg:2 sg:4 cbow:2]

A run is a model and a number of shards; 0 shards is one machine with two threads.
"""

import argparse
import logging
import time
from pathlib import Path

from gensim_subword import FastText, cluster

from .quality import COLUMNS, score


class _Traffic(logging.Handler):
    """Catches the figures in the job's closing log line."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(record.args, dict):
            self.figures = record.args


def _train(corpus: Path, sg: int, shards: int, seed: int) -> FastText:
    if not shards:
        return FastText(corpus_file=corpus, sg=sg, seed=seed, workers=2)
    with cluster.local_cluster(2) as client:
        return cluster.train(corpus, client, shards=shards, sg=sg, seed=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path)
    runs = ["sg:0", "sg:2", "sg:3", "sg:4", "sg:7", "cbow:0", "cbow:2", "cbow:4"]
    parser.add_argument("--runs", nargs="+", default=runs)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logger, traffic = logging.getLogger(cluster.__name__), _Traffic()
    logger.addHandler(traffic)
    logger.setLevel(logging.INFO)

    costs = "Seconds", "Rounds", "Seconds in rounds", "MB sent a round", "MB received a round"
    print("Run", *COLUMNS, *costs, sep=" | ")
    for run in options.runs:
        kind, shards = run.split(":")
        started = time.perf_counter()
        model = _train(options.corpus, {"sg": 1, "cbow": 0}[kind], int(shards), options.seed)
        seconds = time.perf_counter() - started
        row = [*score(model.wv, options.data).values(), seconds]
        if int(shards):
            job = traffic.figures
            row += job["rounds"], job["seconds"]
            row += (job[way] / job["rounds"] / 1e6 for way in ("sent", "received"))
        print(run, *(f"{value:.1f}" for value in row), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
