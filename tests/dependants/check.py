"""Run real packages that are built on gensim, stock and under `gensim-subword run`.

python check.py [--scale N] [NAME...]
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

NAMES = "node2vec", "pecanpy", "deepwalk", "graph2vec", "spec2vec", "compress_fasttext", "pyrdf2vec"
PATCHED = [sys.executable, "-m", "gensim_subword", "run"]
# gensim's tests of its Annoy indexer. Those that save an index fail on gensim itself.
ANNOY = "Word2VecAnnoyIndexer or Doc2VecAnnoyIndexer"
BROKEN = "test_fast_text or test_word2vec or test_save"


def job(python, name, scale):
    started = time.perf_counter()
    command = [*python, Path(__file__).with_name("programs.py"), name, str(scale)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed.splitlines()[-1]) | {"seconds": time.perf_counter() - started}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--scale", type=int, default=1)
    options = parser.parse_args()
    for name in options.names:
        stock, ours = (job(python, name, options.scale) for python in ([sys.executable], PATCHED))
        print(
            f"{name}: score {ours['score']:.3f} against {stock['score']:.3f}; "
            f"{ours['seconds']:.1f} s against {stock['seconds']:.1f} s",
            flush=True,
        )
        assert "gensim_subword" in ours["trainers"] and stock["trainers"] == ["builtins", "gensim"]
        assert ours["score"] >= stock["score"] - 0.05
    tests = "--pyargs", "gensim.test.test_similarities", "-k", f"({ANNOY}) and not ({BROKEN})"
    subprocess.run([*PATCHED, "-m", "pytest", "-q", *tests], check=True)


if __name__ == "__main__":
    main()
