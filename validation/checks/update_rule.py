"""One reference step follows gensim under gensim's schedule, and the subject under its own."""

import numpy as np

from ..adapters.stock_gensim import Gensim
from ..protocol import Replay, Settings, Subject
from ..reference.pieces import Formula
from ..reference.update import Trainer
from ..results import Check, Finding
from ..trial import MODES, Trial
from .comparing import EPSILON, moved_rows

VARIANTS: dict[str, Settings] = {
    **MODES,
    "skip-gram-hs-ns": {"sg": 1, "hs": 1, "negative": 2},
    "cbow-hs-ns": {"sg": 0, "hs": 1, "negative": 8},
    "cbow-ns, summed": {**MODES["cbow-ns"], "cbow_mean": 0},
}
SETTINGS: Settings = {"vector_size": 12, "window": 2, "min_n": 3, "max_n": 6, "bucket": 2000}
# The slack is a bound to first order. This leaves room for errors that feed on each other.
_FEEDBACK = 1.25


def run(check: Check, subject: Subject, trial: Trial) -> None:
    question = "The reference follows gensim, in shares of what its sigmoid table allows"
    with check.ask("gensim", question, tolerance=1.0) as finding:
        finding.about_subject = False
        follow(finding, Gensim(), trial, {})
    question = "With the subject's schedule and draws it follows the subject, in shares of rounding"
    with check.ask("subject", question, tolerance=1.0) as finding:
        follow(finding, subject, trial, {})
    question = "Training moves the rows of every word and n-gram, and no others"
    with check.ask("rows-that-move", question) as finding:
        for mode in MODES:
            _rows_that_move(finding, subject, trial, mode)
    check.details["schedules"] = {subject.name: subject.schedule, "gensim": Gensim.schedule}


def follow(finding: Finding, subject: Subject, trial: Trial, rule: Settings) -> None:
    sentences = trial.corpus.excerpt(120)
    for name, variant in VARIANTS.items():
        settings = trial.small(**{"cbow_mean": 1, **SETTINGS, **variant, **rule})
        replay = subject.replay(sentences, settings)
        _compare(finding, name, replay, sum_rule=bool(rule))
    # Only an exact sigmoid can be followed far enough to show what happens between batches.
    if not replay.sigmoid_error:
        settings = trial.small(**{**SETTINGS, "window": 7, "epochs": 1, "cbow_mean": 1, **rule})
        replay = subject.replay(trial.corpus.excerpt(4500), {**settings, "batch_words": 1000})
        _compare(finding, "skip-gram-ns, a long run", replay, sum_rule=bool(rule))


def _compare(finding: Finding, variant: str, replay: Replay, sum_rule: bool) -> None:
    trainer = Trainer(replay.start, sum_rule)
    replay.schedule(trainer)
    if not moved_rows(replay.start.word_rows, trainer.weights.word_rows):
        raise ValueError(f"the schedule for {variant} moved nothing")
    tables = trainer.weights.tables()
    longest = max(np.linalg.norm(table, axis=1).max() for table in tables.values())
    for name, expected in tables.items():
        errors = np.linalg.norm(replay.end.tables()[name] - expected, axis=1)
        allowed = EPSILON * longest * (1 + trainer.roundings[name])
        allowed += replay.sigmoid_error * trainer.slack[name] * _FEEDBACK
        for row in np.flatnonzero((errors != 0) | (trainer.roundings[name] > 0)):
            text = f"{variant}: {name} {row} is off by {errors[row]:.3g}, over {allowed[row]:.3g}"
            finding.record(errors[row] / allowed[row], text, trainer.roundings[name][row])


def _rows_that_move(finding: Finding, subject: Subject, trial: Trial, mode: str) -> None:
    sentences = [words for words in trial.corpus.excerpt(400) if len(words) > 2]
    settings = trial.small(**MODES[mode], sample=0, min_n=3, max_n=6, alpha=0.05)
    start = subject.build(sentences, settings).weights()
    end = subject.train(sentences, settings).weights()
    moved = moved_rows(start.word_rows, end.word_rows)
    for row, word in enumerate(start.words):
        finding.expect(f"{mode}: the row of {word!r} moved", row in moved, True, len(word))
    formula = Formula(start)
    owners = {b: word for words in sentences for word in words for b in formula.buckets(word)}
    moved = moved_rows(start.ngram_rows, end.ngram_rows)
    for bucket in sorted(moved | owners.keys()):
        owner = repr(owners[bucket]) if bucket in owners else "no word"
        case = f"{mode}: bucket {bucket}, of {owner}, moved"
        finding.expect(case, bucket in moved, bucket in owners, len(owner))
