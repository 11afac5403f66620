"""The pictures of the worked example."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from .toy_corpus import BUCKETS, MONEY, RANGES, VERBS, cosines, make_corpus, train

_BLUE, _ORANGE, _GREY = "#1f6fb2", "#d95f02", "#8c8c8c"

Runs = dict[str, list[float]]


def draw_all(runs: Runs, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = train(make_corpus(1), 1)
    pictures = {
        "pieces": _pieces(model),
        "cosines": _cosines(model),
        "costs": _costs(runs),
        "sweeps": _sweeps(runs),
    }
    for name, figure in pictures.items():
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(folder / f"example-{name}.png", dpi=90)


def _pieces(model) -> Figure:
    figure, marked = Figure((8, 5), layout="constrained"), "<playing>"
    axes = figure.subplots()
    letter = {"ha": "center", "va": "center", "family": "monospace"}
    for column, character in enumerate(marked):
        axes.text(column, -1.4, character, size=17, weight="bold", **letter)
    for line, piece in enumerate(model.wv.explain("playing").pieces):
        start = marked.index(piece.text)
        colour = _BLUE if piece.owners else _ORANGE if piece.trained else _GREY
        axes.barh(line, len(piece.text), 0.85, start - 0.5, color=colour)
        for column, character in enumerate(piece.text, start):
            axes.text(column, line, character, color="white", weight="bold", **letter)
        source = " ".join(sorted(piece.owners)[:4]) + " ..." * (len(piece.owners) > 4)
        if piece.trained and not piece.owners:
            source = f"the row of {', '.join(piece.shared_with)}"
        axes.text(9, line, f"row {piece.row}", va="center", color=colour, size=9)
        axes.text(11, line, source, va="center", color=colour, size=9)
    axes.set(xlim=(-0.6, 17), ylim=(22, -2.4))
    axes.set_axis_off()
    kinds = {"a known word owns it": _BLUE, "trained by accident": _ORANGE, "untrained": _GREY}
    handles = [Patch(color=colour, label=label) for label, colour in kinds.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _cosines(model) -> Figure:
    figure, labels = Figure((8, 2.6), layout="constrained"), []
    axes = figure.subplots()
    for word in "playing", "queue":
        for name, words, colour in ("verbs", VERBS, _BLUE), ("money words", MONEY, _ORANGE):
            values = cosines(model, word, words)
            axes.plot(values, [len(labels)] * len(words), "o", color=colour, alpha=0.4)
            left = values.min() < 0.5
            axes.annotate(
                f"{values.min():.3f} to {values.max():.3f}",
                (values.max() + 0.02 if left else values.min() - 0.02, len(labels)),
                ha="left" if left else "right",
                va="center",
            )
            labels.append(f"{word} to the {name}")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="cosine, a dot for each known word", ylim=(3.5, -0.5))
    return figure


def _band(axes, places, series: list[list[float]], colour: str, label: str) -> None:
    axes.plot(places, np.mean(series, axis=1), "o-", color=colour, label=label)
    low, high = np.min(series, axis=1), np.max(series, axis=1)
    axes.fill_between(places, low, high, color=colour, alpha=0.2, linewidth=0)


def _costs(runs: Runs) -> Figure:
    figure, epochs = Figure((8, 3.4), layout="constrained"), range(1, 6)
    axes = figure.subplots()
    for name, colour in ("no pieces", _ORANGE), ("pieces", _BLUE):
        _band(axes, epochs, [runs[f"cost, {name}, epoch {n}"] for n in epochs], colour, name)
        textbook = [np.mean(runs[f"textbook cost, {name}, epoch {n}"]) for n in epochs]
        axes.plot(epochs, textbook, "--", color=colour, label=f"{name}, a pair at a time")
    axes.set(xlabel="epoch", ylabel="cost per pair", xticks=epochs)
    axes.legend(frameon=False)
    return figure


def _sweeps(runs: Runs) -> Figure:
    figure = Figure((8, 3.2), layout="constrained")
    lengths, buckets = figure.subplots(1, 2, sharey=True)
    names, leak = [f"{low}-{high}" for low, high in RANGES], "playing to money"
    _band(lengths, names, [runs[f"lengths {name}: {leak}"] for name in names], _ORANGE, leak)
    lengths.set(xlabel="n-gram lengths", ylabel="mean cosine", ylim=(0, 1))
    _band(
        buckets,
        BUCKETS,
        [runs[f"{b} buckets: gap"] for b in BUCKETS],
        _BLUE,
        "within a list, less across",
    )
    _band(buckets, BUCKETS, [runs[f"{b} buckets: {leak}"] for b in BUCKETS], _ORANGE, leak)
    buckets.set(xlabel="buckets", xscale="log")
    buckets.set_xticks(BUCKETS, [f"{bucket:,}" for bucket in BUCKETS])
    buckets.minorticks_off()
    figure.legend(
        *buckets.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
    )
    return figure
