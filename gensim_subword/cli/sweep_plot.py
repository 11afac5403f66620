"""A sweep's results as a picture. matplotlib is optional, so it is imported on demand."""

import importlib.util
import itertools
from pathlib import Path

from ..evaluation.sweep import Trial
from ..files import replacing

_FORMATS = ".png", ".svg", ".pdf"
_PANELS = {
    "Recovery of held-out words, % (chance is 50)": ("recovery", 100),
    "Pieces that share a row, %": ("collision_rate", 100),
    "Rows in use, MB": ("size", 1e-6),
    "Training time, seconds": ("seconds", 1),
}


def check_drawable(path: str) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise ValueError(f"the plot's name must end in one of {', '.join(_FORMATS)}; got {path}")
    if importlib.util.find_spec("matplotlib") is None:
        raise ImportError("--plot needs matplotlib: pip install 'gensim-subword[report]'")


def draw(trials: list[Trial], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 6), layout="constrained")
    buckets = sorted({trial.bucket for trial in trials})
    lines = [list(line) for _, line in itertools.groupby(trials, lambda t: (t.min_n, t.max_n))]
    for place, (title, (field, scale)) in enumerate(_PANELS.items(), 1):
        axes = figure.add_subplot(2, 2, place)
        for line, marker in zip(lines, itertools.cycle("os^Dv")):
            axes.errorbar(
                [trial.bucket for trial in line],
                [scale * getattr(trial, field) for trial in line],
                [scale * trial.standard_error for trial in line] if place == 1 else None,
                marker=marker,
                capsize=3,
                label=f"n-grams {line[0].min_n} to {line[0].max_n}" if place == 1 else None,
            )
        axes.set(title=title, xscale="log", xlabel="buckets")
        axes.set_xticks(buckets, [f"{bucket:,}" for bucket in buckets])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        if place > 1:
            axes.set_ylim(bottom=0)
    figure.legend(loc="outside upper center", ncols=min(len(lines), 4), frameon=False)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=100)
