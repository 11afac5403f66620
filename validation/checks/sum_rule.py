"""A model that sums its rows, and leaves out the whole <word>, still has a meaning in gensim."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors

from ..protocol import Model, Subject, Unsupported
from ..reference.pieces import Formula
from ..results import Check, Finding
from ..stock import load_facebook_vectors
from ..trial import MODES, Trial
from ..weights import Floats, Weights
from . import degeneration, update_rule
from .comparing import compare_vectors, query_words, rounding
from .composition import recomposed

_Exporter = Callable[[Model], FastTextKeyedVectors]


def run(check: Check, subject: Subject, trial: Trial) -> None:
    if (rule := subject.sum_rule) is None:
        with check.ask("formula", "Vectors are the sum of the model's own rows"):
            raise Unsupported("the subject has no sum rule")
        return

    @cache
    def trained(mode: str) -> Model:
        # A sum moves by its number of rows squared if they collide, so be gentle.
        bucket = max(trial.small()["bucket"], 500)
        settings = trial.small(**MODES[mode], **rule, alpha=0.005, bucket=bucket)
        return subject.train(trial.corpus.excerpt(2000), settings)

    tolerance = rounding(trial.settings["min_n"], trial.settings["max_n"]) + subject.precision
    with check.ask("formula", "Vectors are the sum of the model's own rows", tolerance) as finding:
        for mode in MODES:
            weights = trained(mode).weights()
            words = query_words(weights)
            expected = Formula(weights, sum_rule=True).vectors(words)
            actual, scale = trained(mode).vectors(words), float(np.abs(expected).max())
            compare_vectors(finding, words, actual, expected, scale, f" in {mode}")
    routes: dict[str, _Exporter] = {"bin": _through_file, "object": recomposed}
    for route, export in routes.items():
        question = "Known words, and unseen ones too long to be an n-gram, keep their direction"
        with check.ask(f"to-gensim-{route}", question, tolerance) as finding:
            for mode in MODES:
                _compare_directions(finding, trained(mode), export(trained(mode)), mode)
    question = "Unseen words short enough to be an n-gram gain a row in gensim: 1 - cosine"
    with check.ask("not-carried", question, tolerance=None) as finding:
        _measure_short_words(finding, trained("skip-gram-ns"))
    question = "The reference step follows the subject, in shares of rounding"
    with check.ask("update", question, tolerance=1.0) as finding:
        update_rule.follow(finding, subject, trial, rule)
    degeneration.examine(check, subject, trial, rule)


def _through_file(model: Model) -> FastTextKeyedVectors:
    with TemporaryDirectory(prefix="validation-") as folder:
        model.save(Path(folder, "sum.bin"))
        return load_facebook_vectors(str(Path(folder, "sum.bin")))


def _compare_directions(
    finding: Finding, model: Model, exported: FastTextKeyedVectors, mode: str
) -> None:
    weights = model.weights()
    words = _with_direction(model, [w for w in query_words(weights) if _carried(w, weights)])
    actual, expected = _units(exported[words]), _units(model.vectors(words))
    compare_vectors(finding, words, actual, expected, context=f" in {mode}, as a unit vector")
    # most_similar divides by stored lengths, which must be gensim's and not the sum's.
    known = weights.words[:200]
    ours = _units(model.vectors(known))
    cosines = exported.most_similar(known[0], topn=None)[: len(known), None]
    compare_vectors(finding, known, cosines, ours @ ours[:1].T, context=f" to {known[0]!r}")


def _measure_short_words(finding: Finding, model: Model) -> None:
    weights = model.weights()
    words = _with_direction(model, [w for w in query_words(weights) if not _carried(w, weights)])
    if words:
        cosines = (_units(recomposed(model)[words]) * _units(model.vectors(words))).sum(axis=1)
        for word, cosine in zip(words, cosines, strict=True):
            finding.record(max(1 - cosine, 0), word)
    finding.note = "Lengths are not carried either: gensim divides each sum by its number of rows."


def _carried(word: str, weights: Weights) -> bool:
    return not weights.min_n <= len(word) + 2 <= weights.max_n or word in weights.words


def _with_direction(model: Model, words: list[str]) -> list[str]:
    return [word for word, vector in zip(words, model.vectors(words), strict=True) if vector.any()]


def _units(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
