"""Embedding ten million rows on one single-threaded Dask worker, and on two.

python -m benchmarks.cluster_embedding CORPUS MODEL [--rows N]

A row is an id and ten consecutive words of the corpus. The output takes 400 bytes a row under
TMPDIR. Times cover the call to `embed` on fresh workers: their imports and the model's journey too.
"""

import argparse
import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gensim_subword import TextEncoder, cluster, load

_WORDS_A_ROW = 10
_ROWS_A_FILE = 200_000


def _write_input(corpus: Path, folder: Path, rows: int) -> None:
    words = pa.array(corpus.read_text("utf-8").split())
    random = np.random.default_rng(0)
    for first in range(0, rows, _ROWS_A_FILE):
        ids = np.arange(first, min(first + _ROWS_A_FILE, rows))
        starts = random.integers(len(words) - _WORDS_A_ROW, size=len(ids))
        chosen = words.take((starts[:, None] + np.arange(_WORDS_A_ROW)).ravel())
        lists = pa.ListArray.from_arrays(np.arange(0, len(chosen) + 1, _WORDS_A_ROW), chosen)
        table = pa.table({"id": ids, "text": pc.binary_join(lists, " ")})
        pq.write_table(table, folder / f"{first}.parquet")


def _measure(encoder: TextEncoder, source: Path, output: Path, workers: int) -> float:
    with cluster.local_cluster(workers) as client:
        processes = list(map(psutil.Process, client.run(os.getpid).values()))
        samples: list[int] = []
        marks: list[int] = []  # how many samples there were as each partition finished
        over = threading.Event()

        def sample() -> None:
            while not over.wait(0.1):
                samples.append(max(process.memory_info().rss for process in processes))

        threading.Thread(target=sample, daemon=True).start()
        started = time.perf_counter()
        done = cluster.embed(
            encoder, source, output, client, column="text",
            progress=lambda *_: marks.append(len(samples)),
        )  # fmt: skip
        seconds = time.perf_counter() - started
        over.set()
    shutil.rmtree(output)
    early, whole = max(samples[: marks[len(marks) // 10]]) / 1e6, max(samples) / 1e6
    print(
        f"{workers} workers: {seconds:.1f} s, {done.rows / seconds:,.0f} rows a second; a worker's "
        f"peak is {early:.0f} MB after a tenth of the rows and {whole:.0f} MB after all",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    options = parser.parse_args()
    encoder = TextEncoder(load(options.model).wv)
    encoder.encode(["compiles, if need be, unseenwordstoo"])
    with tempfile.TemporaryDirectory() as name:
        source, output = Path(name, "in"), Path(name, "out")
        source.mkdir()
        _write_input(options.corpus, source, options.rows)
        one, two = (_measure(encoder, source, output, workers) for workers in (1, 2))
    print(f"two workers are {one / two:.2f} times as fast as one")


if __name__ == "__main__":
    main()
