"""`train --prose` against plain advice for raw text, on corpora of any size.

python -m benchmarks.prose DATA CORPUS... [--seeds N] [--keep FOLDER]
"""

import argparse
import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np

from gensim_subword import load
from gensim_subword.cli.main import run

from .quality import COLUMNS, score

FLAGS = {"plain": "--tokenizer words --sg --alpha 0.05", "prose": "--prose"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of evaluation sets")
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder to leave the models in")
    arguments = parser.parse_args()
    print("| Corpus | Flags |", " | ".join(COLUMNS), "| CPU seconds |")
    with tempfile.TemporaryDirectory() as folder:
        for corpus in arguments.corpora:
            for name, flags in FLAGS.items():
                path, rows = Path(arguments.keep or folder, f"{corpus.stem}-{name}.model"), []
                for seed in range(1, arguments.seeds + 1):
                    started = time.process_time()
                    with contextlib.redirect_stdout(io.StringIO()):
                        options = f"{flags} --workers 2 --seed {seed}".split()
                        assert run(["train", str(corpus), "-o", str(path), *options]) == 0
                    seconds = time.process_time() - started
                    rows.append([*score(load(path).wv, arguments.data).values(), seconds])
                cells = (f"{value:.1f}" for value in np.mean(rows, axis=0))
                print(f"| {corpus.name} | `{flags}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
