"""Time whole training jobs beside gensim's, and score the very models that were timed.

    python -m benchmarks.training DATA [CASE...] [--seeds 1,2,3] [--epochs 5] [--json FILE]

DATA holds the corpora and the evaluation sets that docs/speed.md lists. Keep the machine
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
from .corpora import write_corpus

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
        "corpus_name": case.corpus,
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
            call = f"{case.model}(corpus_file={str(sample)!r}, **{settings}).wv.most_similar(1)"
            if entrant.trainer == "ours on Dask":
                call = f"cluster.train({str(sample)!r}, client=client, **{settings})"
                call = f"with cluster.local_cluster(2) as client: {call}"
                call = f"from gensim_subword import cluster\n{call}"
            command = [sys.executable, "-c", f"from gensim_subword import {case.model}\n{call}"]
            subprocess.run(command, env=os.environ | entrant.environment, check=True)


def running_order(case: Case) -> list[Entrant]:
    """Our jobs are too short to average out a shared machine's load, so they flank gensim's."""
    twice = [entrant for entrant in case.entrants if entrant.every_seed]
    return [*reversed(twice), GENSIM, *case.entrants]


def table(results: list[Result]) -> str:
    """Each entrant's medians, its speed over the gensim job beside it, and its mean scores."""
    cases = defaultdict(lambda: defaultdict(list, {GENSIM.label: []}))
    for result in results:
        cases[result["case"], result["epochs"]][result["label"]].append(result)
    rows, heads = [], None
    for (case, _), entrants in cases.items():
        peers = {run["seed"]: run for run in entrants[GENSIM.label]}
        for label, runs in entrants.items():
            row = _figures([(run, peers[run["seed"]]) for run in runs], label == GENSIM.label)
            if heads != (heads := ["Case", "Trainer", *row]):
                rows += [[], heads, ["---"] * len(heads)]
            rows.append([case * (label == GENSIM.label), label, *row.values()])
    return "\n".join(f"| {' | '.join(row)} |" if row else "" for row in rows)


def _figures(pairs: list[tuple[Result, Result]], is_peer: bool) -> dict[str, str]:
    runs = [run for run, _ in pairs]
    speeds = sorted({f"{b['seconds'] / a['seconds']:.1f}" for a, b in pairs}, key=float)
    gap = min(mean(a["quality"][c] - b["quality"][c] for a, b in pairs) for c in runs[0]["quality"])
    return {
        "Seconds": f"{median(run['seconds'] for run in runs):.1f}",
        "Speed": "" if is_peer else " to ".join(speeds[:1] + speeds[1:][-1:]) + "×",
        "MB": f"{median(run['megabytes'] for run in runs):.0f}",
        **{c: f"{mean(run['quality'][c] for run in runs):.1f}" for c in runs[0]["quality"]},
        "Equal": "" if is_peer else "yes" if gap >= -_EQUAL_QUALITY else f"no ({gap:.1f})",
        **{c: f"{mean(run['cosines'][c] for run in runs):.2f}" for c in runs[0]["cosines"]},
    }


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
        for name in arguments.cases or CASES:
            case = CASES[name]
            if not (corpus := Path(folder, f"{case.corpus}.txt")).exists():
                # In a child, because a job's peak memory starts from this process's.
                with ProcessPoolExecutor(1) as child:
                    child.submit(write_corpus, case.corpus, arguments.data, corpus).result()
            fill_kernel_cache(case, corpus)
            for seed in map(int, arguments.seeds.split(",")):
                settings = {"seed": seed, "epochs": arguments.epochs, "workers": arguments.workers}
                for entrant in running_order(case):
                    if entrant.every_seed or seed == 1:
                        result = run_job(case, entrant, settings, corpus, arguments.data)
                        results.append({"case": name, "label": entrant.label, **settings, **result})
                        print(
                            f"{name}, {entrant.label}: {result['seconds']:.1f} s", file=sys.stderr
                        )
                        if saved:
                            saved.write_text(json.dumps(results, indent=1))
    print(table(results))


if __name__ == "__main__":
    main()
