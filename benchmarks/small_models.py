"""Size against quality for every way of shrinking, beside compress-fasttext and floret's trainer.

    python -m benchmarks.small_models PART CORPUS DATA FOLDER

PART is quantised, peer, stock, spacy or published. FOLDER keeps the trained models between runs.
`peer` needs compress-fasttext, and `spacy` needs spacy and floret. `published` needs Linux and 5 GB
of disk, and ignores the corpus.
"""

import argparse
import os
import struct
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from scipy.stats import spearmanr

from gensim_subword import FastText, convert, load
from gensim_subword.arrays import unit_rows
from gensim_subword.evaluation.question_sets import read_set, shipped_sets

_CANDIDATES, _UNSEEN = 20_000, 5000
_FLORET_ROWS = 50_000


class Judge:
    """Every model gets the same questions, whichever words it has kept."""

    def __init__(self, original: Any, corpus: Path, data: Path) -> None:
        self.original, known = original, original.key_to_index
        files = (read_set(data / "similarity" / name) for name in ("rare-words.tsv", "men.tsv"))
        self.sets = [*files, *shipped_sets()[:2]]
        self.common = original.index_to_key[:_CANDIDATES]
        pairs = ((a.lower(), b.lower()) for a, b in read_set(data / "typos/wikipedia.tsv").words)
        self.typos = [
            (a, known[b]) for a, b in pairs if a not in known and known.get(b, np.inf) < _CANDIDATES
        ]
        counts = Counter(corpus.read_text().split())
        rare = [word for word, count in counts.items() if count > 1 and word not in known]
        self.unseen = [word for word in rare[:: len(rare) // _UNSEEN + 1] if word in original]
        print("| | MB | Words | Rare Words | MEN | WS-353 | SimLex | Typos | Unseen | Capitals |")

    def row(self, name: str, size: int, vectors: Any, ask: Callable | None = None) -> None:
        def directions(words: Any) -> np.ndarray:
            return unit_rows(np.array([ask(w) if ask else vectors[w] for w in words], np.float32))

        def agreement(words: list[str], reference: np.ndarray) -> str:
            same = reference.shape[1] == candidates.shape[1]
            return f"{np.sum(directions(words) * reference, axis=1).mean():.3f}" if same else ""

        cells = [name, f"{size / 1e6:.1f}", f"{len(vectors):,}" if len(vectors) else ""]
        for each in self.sets:
            sides = zip(*each.words, strict=True)
            left, right = (directions(map(str.lower, side)) for side in sides)
            cells.append(f"{100 * spearmanr((left * right).sum(axis=1), each.ratings)[0]:.1f}")
        typos, answers = zip(*self.typos, strict=True)
        cosines = directions(typos) @ (candidates := directions(self.common)).T
        right = cosines[np.arange(len(typos)), answers, None]
        cells.append(f"{100 * np.mean((cosines >= right).sum(axis=1) <= 10):.1f}")
        cells.append(agreement(self.unseen, unit_rows(self.original[self.unseen])))
        cells.append(agreement([word.capitalize() for word in self.common], candidates))
        print("|", " | ".join(cells), "|", flush=True)


def trained(corpus: Path, folder: Path, **settings: Any) -> FastText:
    path = folder / "-".join([corpus.stem, *settings])
    if not path.exists():
        FastText(corpus_file=corpus, sg=1, workers=2, **settings).save(path)
    return load(path)


def quantised(corpus: Path, data: Path, folder: Path) -> None:
    model, path = trained(corpus, folder), folder / "small.model"
    judge = Judge(model.wv, corpus, data)
    judge.row("the original", (folder / corpus.stem).stat().st_size, model.wv)
    for size in "7.4MB", "4.45MB", "3.7MB", "2.23MB", "1MB":
        judge.row(f"ours, {size}", convert(model, path, size=size).size, load(path).wv)


def peer(corpus: Path, data: Path, folder: Path) -> None:
    from compress_fasttext import prune_ft_freq

    model, path = trained(corpus, folder), folder / "peer"
    judge, whole = Judge(model.wv, corpus, data), model.to_gensim().wv
    for ngrams in 100_000, 50_000:
        np.random.seed(0)  # noqa: NPY002 (its k-means draws from this)
        (small := prune_ft_freq(whole, 20_000, ngrams, qdim=50)).save(str(path))
        judge.row("compress-fasttext", path.stat().st_size, small)


def stock(corpus: Path, data: Path, folder: Path) -> None:
    """The files are opened by gensim."""
    model = trained(corpus, folder)
    judge = Judge(model.wv, corpus, data)
    for name, options in (
        ("small.kv", {"size": "30MB"}),
        ("small.bin", {"size": "30MB"}),
        ("small.kv", {"size": "10MB"}),
        ("small.kv", {"size": "10MB", "vector_size": 50}),
    ):
        size = convert(model, folder / name, **options).size
        opener = KeyedVectors.load if name == "small.kv" else load_facebook_vectors
        judge.row(f"{name} {options}", size, opener(str(folder / name)))


def spacy(corpus: Path, data: Path, folder: Path) -> None:
    """Both train skip-gram with floret's default step size and subsampling."""
    import floret
    import spacy

    model = trained(corpus, folder, alpha=0.05, sample=1e-4)
    ours, theirs = folder / "ours.floret", folder / f"{corpus.stem}.floret"
    if not theirs.exists():
        table = {"mode": "floret", "hashCount": 2, "bucket": _FLORET_ROWS, "minn": 3, "maxn": 5}
        floret.train_unsupervised(str(corpus), thread=2, **table).save_floret_vectors(str(theirs))
    convert(model, ours, bucket=_FLORET_ROWS)
    judge = Judge(model.wv, corpus, data)
    judge.row("the original", (folder / f"{corpus.stem}-alpha-sample").stat().st_size, model.wv)
    for name, path in ("ours", ours), ("floret's trainer", theirs):
        arguments = "init", "vectors", "en", path, folder / "spacy", "--mode", "floret"
        subprocess.run([sys.executable, "-m", "spacy", *arguments], check=True, capture_output=True)
        vocab = spacy.load(folder / "spacy").vocab
        judge.row(name, vocab.vectors.data.nbytes, [], lambda word, v=vocab: v[word].vector)


def published(_: Path, __: Path, folder: Path) -> None:
    """Random words and rows in the shape of cc.en.300.bin. The peak includes mapped pages."""
    if not (path := folder / "published.bin").exists():
        write_published(path)
    for name in "small.model", "small.kv":
        command = "-m", "gensim_subword", "convert", path, folder / name, "--size", "30MB"
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, *command]).pid, 0)
        seconds, peak = time.perf_counter() - started, usage.ru_maxrss * 1.024e-6
        print(f"status {status}: {seconds:.0f} s, {peak:.1f} GB at the peak", flush=True)


def write_published(path: Path, count: int = 2_000_000, dim: int = 300) -> None:
    draws = np.random.default_rng(0)
    letters = draws.integers(ord("a"), ord("z") + 1, (count + count // 10, 12), np.uint8)
    lengths = draws.integers(5, 13, len(letters))
    words = dict.fromkeys(row[:n].tobytes() for row, n in zip(letters, lengths, strict=True))
    with path.open("wb") as file:
        file.write(
            struct.pack("<14id", 793712314, 12, dim, 5, 5, 5, 10, 1, 2, 1, count, 5, 5, 100, 1e-4)
        )
        file.write(struct.pack("<3iqq", count, count, 0, 10**10, -1))
        for rank, word in zip(range(1, count + 1), words, strict=False):
            file.write(word + b"\0" + struct.pack("<qb", 10**9 // rank, 0))
        file.write(struct.pack("<Bqq", 0, 2 * count, dim))
        for _ in range(200):
            file.write((draws.random((count // 100, dim), np.float32) - 0.5).tobytes())
        file.write(struct.pack("<Bqq", 0, count, dim))
        file.truncate(file.tell() + 4 * count * dim)


def main() -> None:
    parts = {part.__name__: part for part in (quantised, peer, stock, spacy, published)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    for name in "corpus", "data", "folder":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    parts[options.part](options.corpus, options.data, options.folder)


if __name__ == "__main__":
    main()
