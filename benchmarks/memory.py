"""Peak memory of a whole job of one epoch beside gensim's, less the fixed cost of each package.

    python -m benchmarks.memory CORPUS

The fixed cost is the peak of the same job on a few lines: imports, and for us the loaded kernels.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

_JOB = """
import resource, {package} as package
model = package.{kind}(corpus_file={corpus!r}, epochs=1, workers=2, **{settings})
model.wv.most_similar(model.wv.index_to_key[0])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def _megabytes(package: str, kind: str, corpus: Path, settings: dict[str, int]) -> float:
    job = _JOB.format(package=package, kind=kind, corpus=str(corpus), settings=settings)
    return float(subprocess.check_output([sys.executable, "-c", job]))


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few.txt"), Path(folder, "many.txt")
        few.write_text("a few short lines of text\n" * 200)
        with many.open("w") as file:
            for line in range(100_000):
                print("the of " * 5, *(f"word{line}x{n}" for n in range(20)), file=file)
        print("| Job | gensim, MB | Ours | Less the fixed cost |\n|---|---|---|---|")
        for label, kind, text, settings in (
            ("FastText", "FastText", corpus, {}),
            ("Word2Vec", "Word2Vec", corpus, {}),
            ("Doc2Vec", "Doc2Vec", corpus, {}),
            ("Word2Vec, 2 million words", "Word2Vec", many, {"min_count": 1}),
            ("Doc2Vec, 2 million words", "Doc2Vec", many, {"min_count": 1}),
            (
                "The same text, `max_vocab_size=50000`",
                "Word2Vec",
                many,
                {"max_vocab_size": 50000, "min_count": 1},
            ),
        ):
            peaks, extras, small = [], [], {"bucket": 9} if kind == "FastText" else {}
            for package in "gensim.models", "gensim_subword":
                # Twice, since the first may compile.
                fixed = min(_megabytes(package, kind, few, settings | small) for _ in range(2))
                peaks.append(_megabytes(package, kind, text, settings))
                extras.append(peaks[-1] - fixed)
            cells = (
                f"{peaks[0]:,.0f}",
                f"{peaks[1]:,.0f}",
                "{1:,.0f} against {0:,.0f}".format(*extras),
            )
            print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
