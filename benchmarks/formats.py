"""Size and opening time against gensim, saving, a file of the published size, and a larger corpus.

    python -m benchmarks.formats CORPUS [--only opening|saving|published|scaling]

Each figure comes from a fresh process. Memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import FastText as GensimFastText

from gensim_subword import FastText, load, load_facebook_vectors
from gensim_subword.formats.registry import FORMATS

_REPEATS = 3


def open_and_ask(maker: str, path: str) -> None:
    model = (load if maker == "ours" else GensimFastText.load)(path, mmap="r")
    model.wv.most_similar("governmint")


def look_words_up(path: str) -> None:
    vectors = load_facebook_vectors(path, mmap="r")
    for number in range(0, len(vectors), len(vectors) // 1000):
        assert vectors[f"word{number}"].shape == vectors[f"unseen{number}"].shape


def train_once(path: str, min_count: str) -> None:
    FastText(corpus_file=path, vector_size=16, epochs=1, workers=2, min_count=int(min_count))


JOBS = {job.__name__: job for job in (open_and_ask, look_words_up, train_once)}


def private_memory(process: int | str = "self") -> float:
    """In MB. Pages of mapped files are not counted, since the system takes those back at will."""
    status = Path(f"/proc/{process}/status").read_text().split()
    return int(status[status.index("RssAnon:") + 1]) * 1.024e-3 if "RssAnon:" in status else 0


def peak_during(work: Callable[[], object]) -> float:
    with ThreadPoolExecutor(1) as pool:
        job, peak = pool.submit(work), private_memory()
        while not job.done():
            peak = max(peak, private_memory())
            time.sleep(0.002)
        job.result()
    return peak


def measure(job: str, *arguments: object) -> dict[str, float]:
    """Seconds after the imports, seconds in all, and the peak of private resident memory in MB."""
    command = [sys.executable, "-m", "benchmarks.formats", "-", "--job", job, *map(str, arguments)]
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            peak = max(peak, private_memory(process.pid))
            time.sleep(0.01)
        seconds = json.loads(process.communicate()[0])
    return {"seconds": seconds, "whole": time.perf_counter() - started, "private": peak}


def opening(corpus: Path, folder: Path) -> None:
    """gensim's files have the same size and shape whatever the weights, so it need not train."""
    FastText(corpus_file=corpus, epochs=1, workers=2).save(folder / "ours")
    stock = GensimFastText()
    stock.build_vocab(corpus_file=str(corpus))
    stock.save(str(folder / "gensim"))
    del stock
    runs = [
        {maker: measure("open_and_ask", maker, folder / maker) for maker in ("ours", "gensim")}
        for _ in range(_REPEATS)
    ]
    sizes = {m: sum(path.stat().st_size for path in folder.glob(f"{m}*")) / 1e6 for m in runs[0]}
    print(f"size: {sizes['ours']:.1f} MB against {sizes['gensim']:.1f} MB")
    for key, name in ("seconds", "open and first query"), ("whole", "with Python's imports"):
        ours, theirs = (statistics.median(run[maker][key] for run in runs) for maker in runs[0])
        print(f"{name}: {ours:.3f} s against {theirs:.3f} s, {theirs / ours:.1f} times as fast")


def saving(corpus: Path, folder: Path) -> None:
    """Every token is kept, so that the model is large beside Python and its libraries."""
    model = FastText(min_count=1, epochs=1, workers=2)
    text = model.read_corpus(corpus_file=corpus)
    peak = peak_during(lambda: (model.build_vocab(text), model.train(text)))
    print(f"training {len(model.wv):,} words: {peak:,.0f} MB, and then {private_memory():,.0f}")
    for name in "subword", "fasttext", "word2vec-binary", "gensim-vectors", "gensim":
        peak = peak_during(partial(FORMATS[name].write, model.to_state(), folder / name))
        print(f"saving as {name}: {peak:,.0f} MB")


def published(_: Path, folder: Path) -> None:
    """The matrices are holes in the file: they read as zeros, and take no room on disk."""
    words = buckets = 2_000_000
    path, dim = folder / "published.bin", 300
    with path.open("wb") as file:
        arguments = dim, 5, 5, 5, 10, 1, 2, 1, buckets, 5, 5, 100, 1e-4
        file.write(struct.pack("<14id", 793712314, 12, *arguments))
        file.write(struct.pack("<3iqq", words, words, 0, 10**9, -1))
        for number, count in enumerate(np.arange(words, 0, -1).tolist()):
            file.write(b"word%d\0" % number + struct.pack("<qb", count, 0))
        for rows in words + buckets, words:
            file.write(struct.pack("<Bqq", 0, rows, dim))
            file.seek(4 * rows * dim, 1)
        file.truncate()
    run = measure("look_words_up", path)
    print(
        f"{path.stat().st_size / 1e9:.1f} GB .bin, opened and 2,000 words looked up: "
        f"{run['seconds']:.1f} s, {run['private']:.0f} MB private"
    )


def scaling(corpus: Path, folder: Path) -> None:
    """`min_count` grows with the text, so that the vocabulary stays the same."""
    text, path = corpus.read_bytes(), folder / "text"
    for shape, content in ("lines", text), ("one line", text.replace(b"\n", b" ")):
        for times in 1, 10:
            path.write_bytes(content * times)
            run = measure("train_once", path, 5 * times)
            print(
                f"{times:2} times, {shape}: {run['seconds']:.1f} s, {run['private']:.0f} MB private"
            )


def main() -> None:
    parts = {part.__name__: part for part in (opening, saving, published, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--job", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        started = time.perf_counter()
        JOBS[options.job[0]](*options.job[1:])
        print(time.perf_counter() - started)
        return
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options.corpus, Path(folder))


if __name__ == "__main__":
    main()
