"""Draw skip-gram quality against time, from the training benchmark's results at several epochs.

python -m benchmarks.picture RESULTS.json docs/quality-against-time.png
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from matplotlib.figure import Figure

_COLOURS = {
    "ours": "#0072b2",
    "gensim": "#d55e00",
    "fasttext-community": "#009e73",
    "Debian fastText": "#777777",
}


def main(results: Path, picture: Path) -> None:
    runs: dict[str, dict[int, list[dict]]] = defaultdict(lambda: defaultdict(list))
    for result in json.loads(results.read_text()):
        if result["case"] in ("skip-gram", "fasttext"):
            runs[result["label"]][result["epochs"]].append(result)

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for label, colour in _COLOURS.items():
        points = [
            (median(r["seconds"] for r in same), mean(mean(r["quality"].values()) for r in same), n)
            for n, same in sorted(runs[label].items())
        ]
        if points:
            name = "gensim-subword" if label == "ours" else label
            axes.plot(*list(zip(*points, strict=True))[:2], "o-", color=colour, label=name)
        for seconds, quality, epochs in points:
            offset = {"xytext": (-9, 5), "textcoords": "offset points"}
            axes.annotate(str(epochs), (seconds, quality), color=colour, fontsize=8, **offset)
    axes.set(
        xscale="log", xlabel="seconds for the whole job (log scale)", ylabel="mean of six scores"
    )
    axes.set_xticks(ticks := [3, 10, 30, 100, 300], map(str, ticks))
    axes.set_title("Skip-gram on GCIDE with two threads; numbers are epochs", fontsize=11)
    axes.margins(y=0.12)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
