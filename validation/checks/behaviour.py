"""Fully trained, the subject scores as gensim does and puts words where gensim puts them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from statistics import mean, median, stdev

from ..portrait import Figure, Figures, Portrait
from ..protocol import Settings, Subject, Unsupported
from ..results import Check, Finding, Status
from ..trial import Trial
from ..yardsticks import CONTROLS, Training, Yardsticks

logger = logging.getLogger(__name__)

_ASPECTS = {
    "scores": "it scores as well as gensim",
    "agreement": "it agrees with gensim as gensim does with itself",
    "scale": "cosines and lengths are of gensim's size",
}
_MORE_RUNS = 2  # of the subject, before a figure that is out of bounds is believed


@dataclass(frozen=True)
class Reading:
    """One figure of the subject's beside its peers'. With no bound, it is only shown."""

    name: str
    aspect: str
    label: str
    subject: float
    gensim: list[float]
    fasttext: float | None
    floor: float | None
    ceiling: float | None

    @property
    def is_judged(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    @property
    def excess(self) -> float:
        under = 0 if self.floor is None else self.floor - self.subject
        return max(under, 0 if self.ceiling is None else self.subject - self.ceiling, 0)

    def __str__(self) -> str:
        digits, gensim = 2 if self.aspect == "scale" else 1, mean(self.gensim)
        side = "under" if self.subject < gensim else "over"
        return f"{self.name} {self.subject:.{digits}f} is {side} gensim's {gensim:.{digits}f}"


@dataclass(frozen=True)
class Behaviour:
    """A check of trained models, on the corpora of some yardsticks."""

    yardsticks_of: Callable[[Trial], Yardsticks]

    def start(self, subject: Subject, trial: Trial) -> None:
        if type(subject).train is not Subject.train:
            self.yardsticks_of(trial).start()

    def run(self, check: Check, subject: Subject, trial: Trial) -> None:
        with check.attempt("corpus", "There is enough text to judge training by"):
            yardsticks = self.yardsticks_of(trial)
        if check.findings:
            return
        # The subject trains first, while its peers do.
        runs = [run for each in yardsticks.trainings for run in _runs(each, subject)]
        for run in runs:
            with check.attempt(f"training-{run.name}", f"{run.title}: it trains"):
                logger.info("%s", run.title)
                run.train()
        for run in runs:
            if run.portraits:
                with check.attempt(f"training-{run.name}", f"{run.title}: it and its peers train"):
                    _judge(check, run, yardsticks)
        check.details["gensim_seeds"] = list(yardsticks.seeds)


@dataclass
class _Run:
    name: str
    title: str
    training: Training
    subject: Subject
    changes: Settings
    portraits: list[Portrait]

    def train(self) -> None:
        seed = self.training.settings["seed"] + 100 * len(self.portraits)
        model = self.training.run(self.subject, **self.changes, seed=seed)
        self.portraits.append(self.training.exam.portray(model))


def _runs(training: Training, subject: Subject) -> Iterator[_Run]:
    yield _Run(training.name, training.title, training, subject, {}, [])
    for name, changes in training.variants.items():
        if changes := changes or subject.reproducible:
            title = f"{training.title}, {', '.join(f'{k}={v}' for k, v in changes.items())}"
            yield _Run(f"{training.name}-{name}", title, training, subject, changes, [])


def _judge(check: Check, run: _Run, yardsticks: Yardsticks) -> None:
    def status(reading: Reading) -> Status:
        if not reading.excess:
            return Status.PASSED if reading.is_judged else Status.MEASURED
        declared = check.declares(f"{reading.aspect}-{run.name}", str(reading))
        return Status.DECLARED if declared else Status.FAILED

    peers = {
        who: yardsticks.portraits(who, run.training) for who in ("gensim", "fasttext", *CONTROLS)
    }
    readings = read(run.portraits, peers)
    if Status.FAILED in map(status, readings):
        logger.info("%s, at two more seeds", run.title)
        for _ in range(_MORE_RUNS):
            run.train()
        readings = read(run.portraits, peers)
    if not any(each.is_judged and each.aspect == "scores" for each in readings):
        raise Unsupported("gensim learns too little to judge by: use more text or more epochs")
    for aspect, question in _ASPECTS.items():
        if found := [each for each in readings if each.aspect == aspect]:
            with check.ask(f"{aspect}-{run.name}", f"{run.title}: {question}") as finding:
                _record(finding, found)
    check.details.setdefault("readings", {})[run.title] = [
        asdict(each)
        | {"finding": f"{check.name}/{each.aspect}-{run.name}", "status": status(each).value}
        for each in readings
    ]


def _record(finding: Finding, readings: list[Reading]) -> None:
    for each in readings:
        if each.is_judged:
            finding.record(each.excess, str(each))
    if not finding.cases:
        raise Unsupported("an untrained model would pass: use more text or more epochs")


def read(subject: list[Portrait], peers: dict[str, list[Portrait]]) -> list[Reading]:
    """The subject's figure is the median of its runs."""
    gensims = peers["gensim"]
    figures = {
        who: [_with_agreement(each, gensims) for each in portraits]
        for who, portraits in {**peers, "subject": subject}.items()
        if who != "gensim"
    }
    own = [each.figures for each in gensims] + [a.agreement(b) for a, b in combinations(gensims, 2)]
    readings = []
    for name, figure in figures["subject"][0].items():
        values = {who: [each[name].value for each in found] for who, found in figures.items()}
        readings.append(
            _reading(name, figure, [each[name] for each in own if name in each], values)
        )
    return readings


def _with_agreement(portrait: Portrait, gensims: list[Portrait]) -> Figures:
    found = [portrait.agreement(each) for each in gensims]
    return portrait.figures | {
        name: figure._replace(value=mean(each[name].value for each in found))
        for name, figure in found[0].items()
    }


def _reading(
    name: str, figure: Figure, gensims: list[Figure], others: dict[str, list[float]]
) -> Reading:
    """The bounds are the range of gensim's seeds and fastText, and a margin on either side."""
    values, fasttext = [each.value for each in gensims], others.get("fasttext", [])
    spread = stdev(values) if len(values) > 1 else 0  # two runs have only one agreement
    margin = 2 * spread + mean(each.allowance for each in gensims)
    lowest = min(values + fasttext) - margin
    ceiling = None if figure.bounds == "floor" else max(values + fasttext) + margin
    controls = [value for who in CONTROLS for value in others.get(who, [])]
    # A floor that an untrained or a shuffled model clears would prove nothing.
    telling = figure.bounds == "floor" and lowest > max([0, *controls])
    floor = lowest if telling or figure.bounds == "both" else None
    subject, peer = median(others["subject"]), next(iter(fasttext), None)
    return Reading(name, figure.aspect, figure.label, subject, values, peer, floor, ceiling)
