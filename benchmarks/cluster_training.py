"""Quality, time and traffic of training on two single-threaded Dask workers.

python -m benchmarks.cluster_training CORPUS DATA [--runs sg:0 sg:2 sg:4 cbow:2]

A run is a model and a number of shards; 0 shards is one machine with two threads. Each is a whole
job in a fresh process, which starts and stops its own cluster. The first may compile.
"""

import argparse
from pathlib import Path

from .cases import Case, Entrant
from .quality import COLUMNS
from .training import run_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("data", type=Path)
    runs = ["sg:0", "sg:2", "sg:3", "sg:4", "sg:7", "cbow:0", "cbow:2", "cbow:4"]
    parser.add_argument("--runs", nargs="+", default=runs)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    costs = "Seconds", "Rounds", "MB sent a round", "MB received a round"
    print("Run", *COLUMNS, "Mean cosine", *costs, sep=" | ")
    for run in options.runs:
        kind, shards = run.split(":")
        entrant = (
            Entrant(run, "ours on Dask", {"shards": int(shards)}) if int(shards) else Entrant(run)
        )
        case = Case({"sg": {"sg": 1, "cbow": 0}[kind]}, (entrant,))
        settings = {"seed": options.seed, "workers": 2}
        job = run_job(case, entrant, settings, options.corpus, options.data)
        row = [*(f"{score:.1f}" for score in job["quality"].values())]
        row += f"{job['cosines']['Mean cosine']:.2f}", f"{job['seconds']:.1f}"
        if int(shards):
            row += (
                job["rounds"],
                *(f"{job[way] / job['rounds'] / 1e6:.1f}" for way in ("sent", "received")),
            )
        print(run, *row, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
