"""With no n-grams, FastText is word2vec, and with one n-gram it only just is not."""

import numpy as np

from ..adapters.stock_gensim import Gensim
from ..protocol import Model, Sentences, Settings, Subject, Unsupported
from ..reference.pieces import Formula
from ..results import Check, Finding
from ..trial import MODES, Trial
from .comparing import moved_rows

_SWITCHES = {
    "crossed range": {"min_n": 50, "max_n": 6},
    "range beyond every word": {"min_n": 50, "max_n": 50},
}
# Longer than any word of an excerpt, and longer still in bytes.
_LONGEST = "überdonaudampfschifffahrtsgröße"


def run(check: Check, subject: Subject, trial: Trial) -> None:
    examine(check, subject, trial, {})
    sentences = trial.corpus.excerpt(1500)
    question = "Only the longest word has an n-gram, and only its bucket moves"
    with check.ask("boundary", question) as finding:
        _boundary(finding, subject, trial, [[*words, _LONGEST] for words in sentences])
    question = "How far gensim's FastText without n-grams is from gensim's Word2Vec"
    with check.ask("gensim-itself", question, tolerance=None) as finding:
        distances = {}
        for mode in MODES:
            runs = _runs(Gensim(), sentences, trial.small(**MODES[mode]))
            distances[mode] = max(_distances(*pair)["vectors"] for pair in runs.values())
            finding.record(distances[mode], mode)
        finding.note = "Largest difference in a vector: " + ", ".join(
            f"{distance:.2g} in {mode}" for mode, distance in distances.items()
        )


def examine(check: Check, subject: Subject, trial: Trial, rule: Settings) -> None:
    """Both ways of switching n-grams off, in all four modes, under a rule of composition."""
    sentences = trial.corpus.excerpt(1500)
    pairs = {}
    with check.ask("word2vec", "Vectors and output rows equal word2vec's, to the bit") as finding:
        for mode in MODES:
            for switch, pair in _runs(subject, sentences, trial.small(**MODES[mode]), rule).items():
                pairs[case := f"{mode}, {switch}"] = pair
                for what, distance in _distances(*pair).items():
                    finding.record(distance, f"{case}: {what} differ by {distance:.3g}", distance)
    with check.ask("costs", "Each epoch's cost equals word2vec's, to the bit") as finding:
        if not pairs:
            raise Unsupported("there is no word2vec run to compare with")
        for case, (degenerate, plain) in pairs.items():
            costs = zip(degenerate.epoch_losses(), plain.epoch_losses(), strict=True)
            for epoch, (ours, theirs) in enumerate(costs, 1):
                text = f"{case}, epoch {epoch}: {ours}, and word2vec has {theirs}"
                finding.record(abs(ours - theirs), text, epoch)
    with check.ask("buckets-rest", "No bucket moves when no word has an n-gram") as finding:
        for mode in MODES:
            for switch, lengths in _SWITCHES.items():
                settings = trial.small(**MODES[mode], **lengths, **rule)
                moved = _moved_buckets(subject, sentences, settings)
                finding.expect(f"buckets that moved in {mode}, {switch}", moved[:5], [])


def _runs(
    subject: Subject, sentences: Sentences, settings: Settings, rule: Settings | None = None
) -> dict[str, tuple[Model, Model]]:
    shared = {key: settings[key] for key in settings if key not in ("min_n", "max_n", "bucket")}
    plain = subject.train_word2vec(sentences, shared)
    return {
        switch: (subject.train(sentences, {**settings, **lengths, **(rule or {})}), plain)
        for switch, lengths in _SWITCHES.items()
    }


def _distances(degenerate: Model, plain: Model) -> dict[str, float]:
    ours, theirs = degenerate.weights(), plain.weights()
    if ours.words != theirs.words:
        raise ValueError("FastText and word2vec have different vocabularies")
    pairs = {"vectors": (degenerate.vectors(ours.words), plain.vectors(ours.words))}
    for name, table in theirs.tables().items():
        if name != "bucket":
            pairs[f"{name}s"] = ours.tables()[name], table
    return {name: float(np.abs(first - second).max()) for name, (first, second) in pairs.items()}


def _moved_buckets(subject: Subject, sentences: Sentences, settings: Settings) -> list[int]:
    start, end = subject.build(sentences, settings), subject.train(sentences, settings)
    return sorted(moved_rows(start.weights().ngram_rows, end.weights().ngram_rows))


def _boundary(finding: Finding, subject: Subject, trial: Trial, sentences: Sentences) -> None:
    for mode in MODES:
        for length in (len(_LONGEST) + 2, len(_LONGEST) + 3):
            settings = trial.small(**MODES[mode], min_n=length, max_n=50, sample=0)
            expected = Formula(subject.build(sentences, settings).weights()).buckets(_LONGEST)
            case = f"buckets that moved in {mode} with min_n={length}"
            finding.expect(case, _moved_buckets(subject, sentences, settings)[:5], expected)
