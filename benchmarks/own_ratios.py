"""Our training time under one setting over that under another, in alternating epochs on GCIDE.

    python -m benchmarks.own_ratios [workers] [sum-rule]

An epoch takes seconds, so both sides of a pair meet much the same load from a shared machine.
"""

import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from typing import Any

from gensim_subword import FastText

from .core_distance import hop_nanoseconds
from .corpora import write_gcide
from .toy_corpus import MODES

_SUM_RULE = {"composition": "sum", "whole_word_ngram": False}
# The modes, the number of pairs, and the settings above and below the line.
_COMPARISONS: dict[str, tuple[Any, int, dict[str, Any], dict[str, Any]]] = {
    "workers": (({"sg": 1}, {"sg": 0}), 31, {"workers": 1}, {"workers": 2}),
    "sum-rule": (MODES, 21, {"workers": 2, **_SUM_RULE}, {"workers": 2}),
}
_SAME_DIE = 120  # nanoseconds a hop, at most
_Timer = Callable[[], float]


def _epoch_timer(corpus: Path, settings: dict[str, Any]) -> _Timer:
    """Each call trains an epoch."""
    model = FastText(**settings)
    model.build_vocab(encoded := model.read_corpus(corpus_file=corpus))
    model.train(encoded, epochs=1)

    def seconds() -> float:
        before = model.total_train_time
        model.train(encoded, epochs=1, start_alpha=0.025, end_alpha=0.02)
        return model.total_train_time - before

    return seconds


def _report(label: str, ratios: list[float]) -> None:
    if len(ratios) > 2:
        low, middle, high = quantiles(ratios)
        print(f"{label}: {middle:.2f} (quartiles {low:.2f} and {high:.2f}, {len(ratios)} pairs)")


def _side_by_side(first: _Timer, second: _Timer) -> float:
    """Seconds for each epoch, when two models that share nothing train at once."""
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return 1 / (1 / first() + 1 / other.result())


def _compare_scaling(label: str, above: _Timer, below: _Timer, twin: _Timer, pairs: int) -> None:
    """A pair in which the cores moved counts only among all pairs."""
    ratios, near, far, apart = [], [], [], []
    for _ in range(pairs):
        together = _side_by_side(above, twin)
        seconds, before = above(), hop_nanoseconds()
        apart.append(seconds / together)
        ratios.append(seconds / below())
        hops = before, hop_nanoseconds()
        if max(hops) <= _SAME_DIE:
            near.append(ratios[-1])
        elif min(hops) > _SAME_DIE:
            far.append(ratios[-1])
    _report(label, ratios)
    _report("    cores on one die", near)
    _report("    cores on two dies", far)
    _report("    two separate models, the most that the machine allows", apart)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_gcide(corpus := Path(folder, "gcide.txt"))
        for name in sys.argv[1:] or _COMPARISONS:
            modes, pairs, *sides = _COMPARISONS[name]
            for mode in modes:
                above, below = (_epoch_timer(corpus, mode | side) for side in sides)
                if name == "workers":
                    twin = _epoch_timer(corpus, mode | sides[0])
                    _compare_scaling(f"{name} {mode}", above, below, twin, pairs)
                else:
                    _report(f"{name} {mode}", [above() / below() for _ in range(pairs)])


if __name__ == "__main__":
    main()
