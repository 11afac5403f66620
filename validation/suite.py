"""Runs the checks."""

import contextlib
import logging
import time
from collections.abc import Iterable, Iterator

from .adapters import find_subject
from .checks import (
    behaviour,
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
from .cost import measure_costs
from .differences import apply_differences, read_differences
from .protocol import Subject, Unsupported
from .report import Report, versions
from .results import Check
from .trial import Trial

logger = logging.getLogger(__name__)

CHECKS = {
    "hashing": ("Hashing", hashing.run),
    "ngrams": ("N-grams", ngrams.run),
    "vocabulary": ("Vocabulary", vocabulary.run),
    "composition": ("Composition", composition.run),
    "degeneration": ("Degeneration to word2vec", degeneration.run),
    "update": ("The update rule", update_rule.run),
    "sum-rule": ("The sum rule", sum_rule.run),
    "interface": ("The Python interface", interface.run),
    "gensim-tests": ("gensim's own tests", gensim_tests.run),
    # Last, because its peers train in the background while the others run.
    "behaviour": ("Trained behaviour", behaviour.run),
}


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
    trains = type(subject).train is not Subject.train
    with _peers_training(trial) if trains and "behaviour" in wanted else contextlib.nullcontext():
        for name, (title, run) in CHECKS.items():
            if name in wanted:
                logger.info("%s", name)
                check, start = Check(name, title), time.perf_counter()
                with quiet_gensim():
                    run(check, subject, trial)
                # Whether a score falls short depends on the text and the settings.
                must_occur = name != "behaviour" or trial.is_default
                apply_differences(check, report.differences, must_occur)
                check.seconds = time.perf_counter() - start
                report.checks.append(check)
    if costs and trains:
        logger.info("time and memory")
        report.costs = measure_costs(subject, trial)
    return report


@contextlib.contextmanager
def _peers_training(trial: Trial) -> Iterator[None]:
    with contextlib.suppress(Unsupported):  # the check will say why
        trial.yardsticks.start()
    try:
        yield
    finally:
        trial.yardsticks.stop()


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
