"""Where the subject stands in gensim's own spread, as SVG. Needs matplotlib."""

import io
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

# Each has a shape as well as a colour, and a line of its own within a mode's band.
_MARKS: dict[str, tuple[float, dict[str, Any]]] = {
    "gensim": (0.0, {"marker": "o", "color": "#0072b2", "alpha": 0.6}),
    "subject": (-0.24, {"marker": "D", "color": "#d55e00"}),
    "fasttext": (0.24, {"marker": "^", "color": "#009e73"}),
    "untrained": (-0.12, {"marker": "x", "color": "#666666"}),
    "shuffled": (0.12, {"marker": "+", "color": "#666666", "markersize": 8}),
    "floor": (0.0, {"marker": "|", "color": "#000000", "markersize": 26}),
}


def spread_plot(figures: dict[str, dict[str, dict[str, list[float]]]], subject: str) -> bytes:
    """A panel for each measure, a band for each mode. `figures` is by mode, measure and who."""
    measures = list(next(iter(figures.values())))
    rows = (len(measures) + 1) // 2
    figure = Figure(figsize=(9.6, 0.4 + rows * (0.7 + 0.5 * len(figures))), layout="constrained")
    labels = {"subject": f"{subject} (subject)".replace("$", r"\$"), "fasttext": "fastText"}
    labels["gensim"] = "gensim, by seed"
    handles = {}
    for panel, measure in enumerate(measures):
        axes = figure.add_subplot(rows, 2, panel + 1)
        for band, by_measure in enumerate(figures.values()):
            axes.axhspan(band - 0.45, band + 0.45, color="#f3f4f6", linewidth=0)
            for who, (offset, style) in _MARKS.items():
                if values := by_measure[measure].get(who):
                    shown = values if who == "gensim" else [mean(values)]
                    heights = [band + offset] * len(shown)
                    (handles[who],) = axes.plot(shown, heights, linestyle="", **style)
        axes.set_yticks(range(len(figures)), list(figures))
        axes.set_ylim(len(figures) - 0.5, -0.5)
        axes.set_title(measure, loc="left", fontsize=11, fontweight="bold")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
    names = [labels.get(who, who) for who in handles]
    legend = figure.legend(handles.values(), names, loc="outside upper center", ncols=6)
    legend.set_frame_on(False)
    for handle in legend.get_lines():
        handle.set_markersize(min(handle.get_markersize(), 12))
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
