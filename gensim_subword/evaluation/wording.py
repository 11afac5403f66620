"""A comparison and an experiment in plain words, with the answer first."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim_subword_validation.reports.document import Cell, Document, Section, Table, Tone, pairs
from gensim_subword_validation.reports.page import render_page

from .geometry import Neighbours
from .unlabelled import CHOICES

if TYPE_CHECKING:
    from .comparison import Comparison, Scores
    from .replacement import Experiment

_KINDS = {
    "similarity": "agreement with {:,} rated pairs",
    "typos": "{:,} typos: is the word in the top ten?",
    "analogies": "right answers to {:,} analogies",
    "missing": "{:,} gaps in new text, with ten choices",
    "documents": "{:,} texts: does half of one find it?",
}
_TONES: dict[str, Tone] = {"higher": "good", "level": "good", "lower": "bad", "not scored": "quiet"}
_SHOWN_WORDS, _SHOWN_NEIGHBOURS = 15, 5
_BARELY_LEARNED = 1.3 * 100 / CHOICES  # a little over chance


class Presented(ABC):
    @abstractmethod
    def document(self) -> Document:
        """What the terminal and the page show."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""

    @property
    def verdict(self) -> str:
        return self.document().verdict

    def to_html(self) -> str:
        """One page, with no script and nothing to fetch."""
        return render_page(self.document())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.verdict}>"


def comparison_document(found: "Comparison") -> Document:
    names = "Old", "New"
    verdict = f"The new model keeps {found.overlap:.0f}% of the old one's nearest neighbours."
    if quality := _quality(found.scores, "the old one"):
        verdict += f" It scores {quality}."
    if found.gained or found.lost:
        gained, lost = (_count(len(words), "word") for words in (found.gained, found.lost))
        verdict += f" It gains {gained} and loses {lost}."
    scores = "Nothing was scored. Give files of rated pairs, misspellings or analogies to score on."
    sections = [
        Section("Scores", _scores(found.scores, names) if found.scores else [scores]),
        _words(found),
        _neighbours(found, names, "word"),
        _thresholds(found, names, "word"),
        Section(
            "Words that moved most",
            [
                f"Of the {found.geometry.queries:,} commonest, once the new space is turned onto "
                "the old. A word that has not moved has the cosine 1 with its old vector.",
                _examples(found.drifted, names, "word", drift=True),
            ],
        ),
    ]
    lower = any(each.change == "lower" for each in found.scores)
    title = f"From {found.old.name} to {found.new.name}"
    return Document(title, verdict, "notable" if lower else "", sections)


def experiment_document(found: "Experiment") -> Document:
    compared, about, names = found.comparison, found.about, ("gensim", "gensim-subword")
    memory = found.ours.peak_megabytes / found.gensim.peak_megabytes
    speed = f"{found.speed:.1f} times as fast as gensim"
    if found.speed < 1.05:
        slower = f"slower than gensim, at {found.speed:.0%} of its speed"
        speed = slower if found.speed < 0.95 else "about as fast as gensim"
    verdict = f"gensim-subword was {speed}, with {memory:.0%} of its memory."
    quality = _quality(compared.scores, "gensim")
    guessed = any(
        each.kind == "missing" and max(each.old or 0, each.new or 0) < _BARELY_LEARNED
        for each in compared.scores
    )
    if guessed or not quality:
        verdict += " Neither learned enough to judge quality: use more text or more epochs."
    else:
        verdict += f" It scores {quality}."
    lower = any(each.change == "lower" for each in compared.scores)
    item = "document" if about["model"] == "Doc2Vec" else "word"
    given = ", ".join(f"{name}={value}" for name, value in found.settings.items())
    run = {
        "Corpus": f"{about['corpus']}: {about['words']:,} words in {about['lines']:,} lines",
        "Kept from both, for scoring": _count(about["held_out_words"], "word"),
        "Settings": f"{given}, and gensim's defaults" if given else "gensim's defaults",
        "Text given as": about["given_as"],
        "Workers": f"{about['workers']}, on {_count(about['cores'], 'core')}",
        "Versions": f"gensim {about['gensim']}, gensim-subword {about['gensim-subword']}",
    }
    sections = [
        Section("Speed and memory", _costs(found, names)),
        Section("Quality", _scores(compared.scores, names)),
        _neighbours(compared, names, item, found.gensim_overlap),
        _thresholds(compared, names, item),
        Section("What was run", [pairs(run)]),
    ]
    good = found.speed >= 1.05 and quality and not guessed
    tone: Tone = "bad" if lower and not guessed else "good" if good else "notable"
    return Document(f"{about['model']} on {about['corpus']}", verdict, tone, sections)


def _quality(scores: list["Scores"], other: str) -> str:
    """Empty if nothing was scored."""
    higher, lower, level = (
        ", ".join(each.name for each in scores if each.change == change)
        for change in ("higher", "lower", "level")
    )
    if lower:
        return f"lower than {other} on {lower}" + (f", and higher on {higher}" if higher else "")
    if higher:
        return f"higher than {other} on {higher}" + (", and as well on the rest" if level else "")
    return f"as well as {other}" if level else ""


def _costs(found: "Experiment", names: Sequence[str]) -> list[str | Table]:
    def row(label: str, figure: str, shape: str) -> list[Cell | str]:
        both = [getattr(cost, figure) for cost in (found.gensim, found.ours)]
        return [label, *(Cell(shape.format(each), bar=each / max(both)) for each in both)]

    rows = [
        row("Whole job", "seconds", "{:,.1f} s"),
        row("Without start-up", "training_seconds", "{:,.1f} s"),
        row("Peak memory", "peak_megabytes", "{:,.0f} MB"),
    ]
    return [
        Table(["", *names], rows, numbers=(1, 2)),
        f"Preparing gensim-subword's kernels took {found.compile_seconds:.1f} s before the clock "
        "started. They are compiled once on each machine, and then kept.",
    ]


def _scores(scores: list["Scores"], names: Sequence[str]) -> list[str | Table]:
    again = any(each.old_again is not None for each in scores)
    rows: list[list[Cell | str]] = []
    for each in scores:
        values = [each.old, *[each.old_again] * again, each.new]
        name = Cell(each.name, notes=[_KINDS[each.kind].format(each.questions)])
        figures = ("-" if value is None else f"{value:.1f}" for value in values)
        rows.append([name, *figures, Cell(each.change, _TONES[each.change])])
    headings = ["Out of 100", names[0], *["gensim again"] * again, names[1], ""]
    return [
        Table(headings, rows, numbers=range(1, len(headings) - 1)),
        "Scores are level within 1.5 points, or more for a small set, since two runs of "
        "one trainer can differ by that much.",
    ]


def _words(found: "Comparison") -> Section:
    def some(words: list[Any]) -> str:
        listed = ", ".join(map(str, words[:_SHOWN_WORDS])) + ", ..." * (len(words) > _SHOWN_WORDS)
        return f"{len(words):,}: {listed}" if words else "none"

    sides = {"Old": found.old, "New": found.new}
    sizes = {k: f"{v.words:,} words, in {v.vector_size} dimensions" for k, v in sides.items()}
    return Section(
        "Words", [pairs({**sizes, "Gained": some(found.gained), "Lost": some(found.lost)})]
    )


def _neighbours(
    found: "Comparison", names: Sequence[str], item: str, yardstick: float | None = None
) -> Section:
    geometry = found.geometry
    text = (
        f"On average, {found.overlap:.0f}% of a {item}'s {geometry.neighbours} nearest neighbours "
        f"are the same in both models, over {_count(geometry.queries, item)}. "
    )
    if yardstick is None:
        text += "Even two runs of one trainer share only some."
    else:
        text += f"Two runs of gensim, with different seeds, share {yardstick:.0f}%."
    return Section("Neighbours", [text, _examples(found.examples, names, item)])


def _examples(
    examples: list[Neighbours], names: Sequence[str], item: str, drift: bool = False
) -> Table:
    rows = []
    for each in examples:
        nearest = (", ".join(map(str, side[:_SHOWN_NEIGHBOURS])) for side in (each.old, each.new))
        rows.append([str(each.word), *[f"{each.aligned_cosine:.2f}"] * drift, *nearest])
    return Table([item.capitalize(), *["Cosine"] * drift, *names], rows, numbers=[1] * drift)


def _thresholds(found: "Comparison", names: Sequence[str], item: str) -> Section:
    scales = found.old.scale, found.new.scale
    labels = {
        "mean_cosine": f"Cosine between any two {item}s",
        "last_neighbour_cosine": f"Cosine of neighbour number {found.geometry.neighbours}",
        "median_length": "Length of a vector",
    }
    typical = [
        [label, *(f"{getattr(s, key):.2f}" for s in scales)] for key, label in labels.items()
    ]
    rows = [
        [f"{_percent(each.share_of_pairs)} of all pairs", f"{each.old:.3f}", f"{each.new:.3f}"]
        for each in found.thresholds
    ]
    text = (
        "If your code compares cosines with a threshold, find it in the first column of figures. "
        f"The one beside it lets as many pairs of {item}s through."
    )
    carried: list[str | Table] = [text, Table(["Lets through", *names], rows, numbers=(1, 2))]
    return Section(
        "Cosine thresholds",
        [*carried * bool(rows), Table(["Typical", *names], typical, numbers=(1, 2))],
    )


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}" if number else f"no {noun}s"
