"""How long `explain` takes: the first call, which cuts the vocabulary again, and later ones.

python -m benchmarks.explaining CORPUS
"""

import argparse
import time
from statistics import median

from gensim_subword import FastText


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="a tokenised sentence a line")
    wv = FastText(corpus_file=parser.parse_args().corpus, epochs=1, workers=2).wv
    known = wv.index_to_key[:: max(len(wv) // 500, 1)]
    milliseconds = []
    for word in [*known, *(f"un{word}ing" for word in known)]:
        started = time.perf_counter()
        wv.explain(word)
        milliseconds.append(1000 * (time.perf_counter() - started))
    first, *later = milliseconds
    print(f"{len(wv):,} words, {wv.explain_table().pieces:,} pieces. First call: {first:.0f} ms.")
    print(f"Later calls: median {median(later):.2f} ms, slowest {max(later):.2f} ms.")


if __name__ == "__main__":
    main()
