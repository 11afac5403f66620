"""Time whole training jobs beside gensim's, and score the very models that were timed.

    python -m benchmarks.training DATA [CASE...] [--seeds 1,2,3] [--epochs 5] [--json FILE]

DATA holds similarity/rare-words.tsv, similarity/men.tsv and typos/wikipedia.tsv. Keep the machine
idle. Results are added to FILE, so that a long run can be made in parts.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, median
from typing import Any

from .cases import CASES, GENSIM, Case, Entrant
from .corpora import write_gcide, write_tenfold

Result = dict[str, Any]

_EQUAL_QUALITY = 1.5  # points that a score may fall under gensim's


def run_job(
    case: Case, entrant: Entrant, settings: dict[str, Any], corpus: Path, data: Path
) -> Result:
    job = {
        "trainer": entrant.trainer,
        "model": case.model,
        "settings": {**settings, **case.settings, **entrant.settings},
        "corpus": str(corpus),
        "as_list": case.as_list,
        "data": str(data),
    }
    with tempfile.TemporaryDirectory() as empty:
        cache = {"NUMBA_CACHE_DIR": empty} if entrant.cold else {}
        command = [
            sys.executable,
            "-m",
            "benchmarks.job",
            json.dumps(job | {"started": time.time()}),
        ]
        environment = os.environ | entrant.environment | cache
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def fill_kernel_cache(case: Case, corpus: Path) -> None:
    for entrant in case.entrants:
        if entrant.trainer.startswith("ours") and not entrant.cold:
            sample = corpus.with_name("sample.txt")
            with corpus.open() as text:
                sample.write_text(text.read(100_000))
            settings = {**case.settings, **entrant.settings, "epochs": 1}
            call = f"FastText(corpus_file={str(sample)!r}, **{settings}).wv.vectors"
            if entrant.trainer == "ours on Dask":
                call = f"cluster.train({str(sample)!r}, client=client, **{settings})"
                call = f"with cluster.local_cluster(2) as client: {call}"
                call = f"from gensim_subword import cluster\n{call}"
            command = [sys.executable, "-c", f"from gensim_subword import FastText\n{call}"]
            subprocess.run(command, env=os.environ | entrant.environment, check=True)


def running_order(case: Case) -> list[Entrant]:
    """Our jobs are too short to average out a shared machine's load, so they flank gensim's."""
    twice = [entrant for entrant in case.entrants if entrant.every_seed]
    return [*reversed(twice), GENSIM, *case.entrants]


def table(results: list[Result]) -> str:
    """Each entrant's medians, with ratios to the gensim job that ran beside it, and mean scores."""
    from .quality import COLUMNS

    groups = defaultdict(list)
    for result in results:
        groups.setdefault((result["case"], result["epochs"], GENSIM.label), [])  # heads its case
        groups[result["case"], result["epochs"], result["label"]].append(result)
    heads = ["Case", "Epochs", "Trainer", "Runs", "Seconds", "Reading", "Training", "Speed", "MB"]
    rows = [[*heads, "Memory", *COLUMNS, "Equal quality"]]
    rows.append(["---"] * len(rows[0]))
    for (case, epochs, label), runs in groups.items():
        peers = {run["seed"]: run for run in groups[case, epochs, GENSIM.label]}
        pairs = [(run, peers[run["seed"]]) for run in runs]
        gaps = [mean(a["quality"][c] - b["quality"][c] for a, b in pairs) for c in COLUMNS]
        rows.append([
            case, epochs, label, len(runs),
            *(
                f"{median(run[part] for run in runs):.1f}" if part in runs[0] else ""
                for part in ("seconds", "reading", "training")
            ),
            f"{median(peer['seconds'] / run['seconds'] for run, peer in pairs):.1f}×",
            f"{median(run['megabytes'] for run in runs):.0f}",
            f"{median(run['megabytes'] / peer['megabytes'] for run, peer in pairs):.0%}",
            *(f"{mean(run['quality'][column] for run in runs):.1f}" for column in COLUMNS),
            "yes" if min(gaps) >= -_EQUAL_QUALITY else f"no ({min(gaps):.1f})",
        ])  # fmt: skip
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(CASES)}")
    parser.add_argument("--seeds", default="1,2,3", help="some entrants run with seed 1 only")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    saved = arguments.json
    results = json.loads(saved.read_text()) if saved and saved.exists() else []

    with tempfile.TemporaryDirectory() as folder:
        gcide, tenfold = Path(folder, "gcide.txt"), Path(folder, "tenfold.txt")
        # In a child, like all that is large: a job's peak memory starts from this process's.
        _in_child(write_gcide, gcide)
        for name in arguments.cases or CASES:
            case = CASES[name]
            if case.tenfold:
                _in_child(write_tenfold, gcide, tenfold)
            fill_kernel_cache(case, gcide)
            for seed in map(int, arguments.seeds.split(",")):
                settings = {"seed": seed, "epochs": arguments.epochs, "workers": arguments.workers}
                for entrant in running_order(case):
                    if entrant.every_seed or seed == 1:
                        corpus = tenfold if case.tenfold else gcide
                        result = run_job(case, entrant, settings, corpus, arguments.data)
                        results.append({"case": name, "label": entrant.label, **settings, **result})
                        print(
                            f"{name}, {entrant.label}: {result['seconds']:.1f} s", file=sys.stderr
                        )
                        if saved:
                            saved.write_text(json.dumps(results, indent=1))
    print(table(results))


def _in_child(function: Any, *paths: Path) -> None:
    with ProcessPoolExecutor(1) as child:
        child.submit(function, *paths).result()


if __name__ == "__main__":
    main()
