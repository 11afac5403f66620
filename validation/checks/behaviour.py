"""Fully trained, the subject scores as gensim does and puts words where gensim puts them."""

import logging
from collections.abc import Iterable, Mapping
from itertools import combinations
from statistics import mean, variance

from scipy.stats import t as student

from ..protocol import Subject, Unsupported
from ..results import Check, Finding
from ..scoring import Portrait
from ..trial import Trial
from ..yardsticks import Yardsticks

logger = logging.getLogger(__name__)

# The chance that gensim itself, at one more seed, would fall below a floor somewhere in a run.
FALSE_ALARM = 0.01
CONTROLS = ("untrained", "shuffled")

_Figures = dict[str, dict[str, list[float]]]  # by measure, then by who


def run(check: Check, subject: Subject, trial: Trial) -> None:
    yardsticks, scores, agreements = trial.yardsticks, {}, {}
    with check.ask("training", "The subject and its peers train to finite vectors") as finding:
        exam = yardsticks.exam
        for mode, settings in yardsticks.modes.items():
            logger.info("behaviour in %s", mode)
            ours = exam.portray(subject.train(exam.sentences, settings).vectors(exam.words))
            scores[mode] = _scores(yardsticks, mode, ours)
            agreements[mode] = _agreements(yardsticks, mode, ours)
            finding.cases += 1
    if finding.cases < len(yardsticks.modes):
        return
    check.findings.remove(finding)  # having trained is no pass
    _set_score_floors(scores)
    for mode in yardsticks.modes:
        question = "Points by which a score is under gensim's spread over seeds"
        with check.ask(f"scores-{mode}", question) as finding:
            _judge(finding, scores[mode])
        question = "Points by which agreement is nearer to a control's than to gensim's own"
        with check.ask(f"agreement-{mode}", question) as finding:
            if _falls_short(agreements[mode], "subject") and _is_ahead(scores[mode]):
                raise Unsupported(
                    "gensim has learned too much less than the subject for agreement to mean "
                    "anything: use more text, more epochs or a higher alpha"
                )
            _judge(finding, agreements[mode])
    check.details = {"gensim_seeds": yardsticks.seeds, "scores": scores, "agreement": agreements}


def _scores(yardsticks: Yardsticks, mode: str, ours: Portrait) -> _Figures:
    everyone = _everyone(yardsticks, mode, ours)
    return _by_measure({who: [each.scores for each in group] for who, group in everyone.items()})


def _agreements(yardsticks: Yardsticks, mode: str, ours: Portrait) -> _Figures:
    everyone = _everyone(yardsticks, mode, ours)
    gensims = everyone.pop("gensim")
    groups = {"gensim": [first.agreement(second) for first, second in combinations(gensims, 2)]}
    for who, group in everyone.items():
        groups[who] = [each.agreement(other) for each in group for other in gensims]
    figures = _by_measure(groups)
    for values in figures.values():
        best_control = max(mean(values[control]) for control in CONTROLS)
        values["floor"] = [(best_control + mean(values["gensim"])) / 2]
    return figures


def _everyone(yardsticks: Yardsticks, mode: str, ours: Portrait) -> dict[str, list[Portrait]]:
    peers = {who: yardsticks.portraits(who, mode) for who in ("gensim", "fasttext", *CONTROLS)}
    return {"subject": [ours], **peers}


def _by_measure(groups: Mapping[str, Iterable[dict[str, float]]]) -> _Figures:
    figures: _Figures = {}
    for who, group in groups.items():
        for measures in group:
            for measure, value in measures.items():
                figures.setdefault(measure, {}).setdefault(who, []).append(value)
    return figures


def _set_score_floors(scores: dict[str, _Figures]) -> None:
    """The lower end of a prediction interval for one more gensim seed.

    A few seeds say little about a variance, so each benchmark's is pooled over the modes.
    """
    floors = sum(map(len, scores.values()))
    for measure in next(iter(scores.values())):
        samples = [figures[measure]["gensim"] for figures in scores.values()]
        seeds = len(samples[0])
        deviation = (mean(map(variance, samples)) * (1 + 1 / seeds)) ** 0.5
        margin = deviation * float(student.isf(FALSE_ALARM / floors, len(samples) * (seeds - 1)))
        for figures, sample in zip(scores.values(), samples, strict=True):
            figures[measure]["ceiling"] = [mean(sample) + margin]
            # Where gensim cannot be told from chance, a score is shown and not judged.
            if mean(sample) - margin > max(0, *figures[measure]["shuffled"]):
                figures[measure]["floor"] = [mean(sample) - margin]


def _shortfall(values: dict[str, list[float]], who: str) -> float:
    return max(values["floor"][0] - mean(values[who]), 0) if "floor" in values else 0


def _falls_short(figures: _Figures, who: str) -> bool:
    return any(_shortfall(values, who) for values in figures.values())


def _is_ahead(scores: _Figures) -> bool:
    """No score is under gensim's spread, and the one that only training can raise is over it."""
    values = scores["synonyms"]
    return values["subject"][0] > values["ceiling"][0] and not _falls_short(scores, "subject")


def _judge(finding: Finding, figures: _Figures) -> None:
    for control in CONTROLS:
        if not _falls_short(figures, control):
            raise Unsupported(f"the {control} control would pass: use more text or more epochs")
    notes = []
    for measure, values in figures.items():
        text = f"{measure} {mean(values['subject']):.1f}"
        peers = f"gensim {min(values['gensim']):.1f} to {max(values['gensim']):.1f}"
        peers += f", fastText {mean(values['fasttext']):.1f}" if "fasttext" in values else ""
        if "floor" in values:
            notes.append(f"{text} ({peers}, floor {values['floor'][0]:.1f})")
            finding.record(_shortfall(values, "subject"), notes[-1])
    finding.note = "; ".join(notes)
