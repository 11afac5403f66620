"""Runs the checks."""

import contextlib
import logging
import time
from collections.abc import Iterable, Iterator

from .adapters import find_subject
from .checks import (
    composition,
    degeneration,
    gensim_tests,
    hashing,
    interface,
    ngrams,
    sum_rule,
    update_rule,
    vocabulary,
)
from .checks.behaviour import Behaviour
from .cost import measure_costs
from .differences import apply_differences, patterns_of, read_differences
from .protocol import Subject, Unsupported
from .report import Report, versions
from .results import Check
from .trial import Trial

logger = logging.getLogger(__name__)

_ON_TEXT = Behaviour(lambda trial: trial.on_text)
_ON_GENERATED = Behaviour(lambda trial: trial.on_generated)

# Those with work for the background come last.
CHECKS = {
    "hashing": ("N-grams go to gensim's buckets", hashing.run),
    "ngrams": ("Words are cut into gensim's n-grams", ngrams.run),
    "vocabulary": ("The vocabulary is gensim's", vocabulary.run),
    "composition": ("The same weights give the same vectors", composition.run),
    "degeneration": ("Without n-grams, FastText is word2vec", degeneration.run),
    "update": ("Each training step follows the rule", update_rule.run),
    "sum-rule": ("A model that sums its rows works in gensim", sum_rule.run),
    "interface": ("Programs written for gensim give its results", interface.run),
    "known-answers": ("Large jobs learn what gensim's learn", _ON_GENERATED.run),
    "behaviour": ("Models of real text are like gensim's", _ON_TEXT.run),
    "gensim-tests": ("gensim's own tests pass", gensim_tests.run),
}
# Long jobs go first, to keep every core busy. gensim's tests then find the subject compiled.
_STARTS = {
    "known-answers": _ON_GENERATED.start,
    "gensim-tests": gensim_tests.start,
    "behaviour": _ON_TEXT.start,
}
# Whether a figure is out of bounds depends on chance, so a declared one need not be.
_BY_CHANCE = {"known-answers", "behaviour"}


def validate(
    subject: Subject | str = "gensim-subword",
    trial: Trial | None = None,
    checks: Iterable[str] = CHECKS,
    costs: bool = False,
) -> Report:
    """Compare a subject with gensim. `costs` adds the time and memory of both trainers."""
    wanted = set(checks)
    if unknown := wanted - CHECKS.keys():
        raise ValueError(f"no check called {min(unknown)!r}: choose from {', '.join(CHECKS)}")
    subject = find_subject(subject) if isinstance(subject, str) else subject
    trial = trial or Trial()
    sentences = trial.corpus.sentences
    size = f"{trial.corpus.counts.total():,} words in {len(sentences):,} sentences"
    about = {"subject": f"{subject.name} {subject.version}".strip()}
    about |= {"corpus": f"{trial.corpus.name}: {size}", **versions()}
    settings = {key: getattr(value, "__name__", value) for key, value in trial.settings.items()}
    report = Report(subject.name, about, {**settings, "modes": trial.modes})
    report.differences = read_differences(subject.differences, CHECKS)
    try:
        for name, start in _STARTS.items():
            if name in wanted:
                with contextlib.suppress(Unsupported):  # the check will say why
                    start(subject, trial)
        report.checks = [_run(name, subject, trial, report) for name in CHECKS if name in wanted]
    finally:
        trial.background.stop()
    if costs and type(subject).train is not Subject.train:
        logger.info("Time and memory")
        report.costs = measure_costs(subject, trial)
    return report


def _run(name: str, subject: Subject, trial: Trial, report: Report) -> Check:
    title, run = CHECKS[name]
    logger.info("%s", title)
    check, start = Check(name, title, patterns=patterns_of(report.differences)), time.perf_counter()
    with quiet_gensim():
        run(check, subject, trial)
    apply_differences(check, report.differences, must_occur=name not in _BY_CHANCE)
    check.seconds = time.perf_counter() - start
    return check


@contextlib.contextmanager
def quiet_gensim() -> Iterator[None]:
    """Checks give gensim odd input on purpose, so its warnings are not the user's concern."""
    gensim_logger = logging.getLogger("gensim")
    level = gensim_logger.level
    gensim_logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        gensim_logger.setLevel(level)
