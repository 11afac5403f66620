"""The replacement experiment: gensim and ours, on one corpus with one set of settings."""

import contextlib
import inspect
import os
import pickle
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from gensim_subword_validation import stock as unpatched
from gensim_subword_validation.reports.document import Document

from .. import models
from ..corpus.folders import entries_of
from ..corpus.records import Records, TextSource, name_of
from ..files import PathLike
from ..machine import usable_cores
from . import timed_job
from .comparison import Comparison, Scores, question_sets
from .exam import write_text
from .geometry import Geometry
from .question_sets import QuestionSet
from .timed_job import GENSIM, OURS, STOPPED, Job, Result
from .wording import Presented, experiment_document

MODELS = "FastText", "Word2Vec", "Doc2Vec"
_OF_READING, _ONLY_OURS = {"encoding", "tokenizer"}, {"reproducible"}
_BRIEF = {"epochs": 1, "min_count": 1, "sample": 0, "max_final_vocab": None, "max_vocab_size": None}
_WARM_UP = "".join(f"one word{n % 1000} and word{n % 999} more\n" for n in range(5000))
_LOOK_EVERY, _REMIND_EVERY = 0.02, 10  # seconds


@dataclass(frozen=True)
class Cost:
    seconds: float  # from the start of the process to the trained model
    training_seconds: float  # without starting Python and importing
    peak_megabytes: float


@dataclass(frozen=True, repr=False)
class Experiment(Presented):
    about: dict[str, Any]  # the corpus, the model and the machine
    settings: dict[str, Any]  # those that were given
    gensim: Cost
    ours: Cost
    compile_seconds: float
    comparison: Comparison  # gensim's model is the old one
    gensim_overlap: float | None  # of its neighbours, with itself at another seed

    @property
    def speed(self) -> float:
        """How many times as fast as gensim's our whole job was."""
        return self.gensim.seconds / self.ours.seconds

    def document(self) -> Document:
        return experiment_document(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "speed": self.speed,
            "gensim": asdict(self.gensim),
            "ours": asdict(self.ours),
            "compile_seconds": self.compile_seconds,
            "gensim_overlap": self.gensim_overlap,
            "comparison": self.comparison.to_dict(),
            "settings": {
                name: getattr(value, "__name__", value) for name, value in self.settings.items()
            },
            "about": self.about,
        }


def experiment(
    corpus: TextSource,
    model: str = "FastText",
    sets: Iterable[PathLike | QuestionSet] = (),
    *,
    second_seed: bool = True,
    iterable: bool = False,
    progress: Callable[[str], object] = lambda _: None,
    **settings: Any,
) -> Experiment:
    """Train gensim's `model` and ours with these settings, each in a fresh process, and compare.

    corpus: what `corpus_file` takes.
    sets: files that `evaluate` reads, to score both on.
    second_seed: train gensim again, to show how far it is from itself.
    iterable: give both the text as `LineSentence`. By default it is `corpus_file`, which is faster.
    progress: gets a line of text now and then.
    """
    if model not in MODELS:
        raise ValueError(f"model must be one of {', '.join(MODELS)}; got {model!r}")
    if ours_alone := settings.keys() - _arguments_of(model) - _OF_READING - _ONLY_OURS:
        raise ValueError(f"gensim has no setting {min(ours_alone)}")
    # Ours names a bad setting at once, where gensim may hang on it.
    reader, questions = getattr(models, model)(**settings), question_sets(sets)
    trains_words = model != "Doc2Vec" or reader.dm or reader.dbow_words
    reader.to_state().settings.check_trainable(bool(trains_words))
    if questions and not trains_words:
        raise ValueError("dm=0 trains no word vectors to score on those sets; add dbow_words=1")
    given = {name: settings[name] for name in settings if name not in _OF_READING}
    if given.get("workers") == -1:
        given["workers"] = usable_cores()
    stock = {name: given[name] for name in given if name not in _ONLY_OURS}
    about: dict[str, Any] = {"corpus": _name(corpus), "model": model, "cores": usable_cores()}
    about |= {"workers": given.get("workers", reader.workers), "seed": (seed := reader.seed)}
    about |= {"given_as": "iterable" if iterable else "corpus_file"}

    with TemporaryDirectory(prefix="experiment-") as folder:
        path, exam = Path(folder, "text"), Path(folder, "exam")
        path.write_text(_WARM_UP)
        compiling, _ = _run(Job(OURS, model, given | _BRIEF, path, iterable), "compiling", progress)
        progress("reading the corpus")
        text = reader.read_corpus(corpus_file=Records.of(corpus, reader.encoding))
        reader.build_vocab(text)  # it says why, if there is nothing to train
        exam.write_bytes(pickle.dumps(asked := write_text(text, path, questions)))
        about |= {"words": text.total_words, "lines": text.sentences}
        del reader, text
        jobs = {"gensim-subword": (OURS, given), "gensim": (GENSIM, stock)}
        if second_seed:
            jobs["gensim, second seed"] = GENSIM, stock | {"seed": (seed + 1) % 2**32}
        (ours, new), (theirs, old), *again = (
            _run(Job(package, model, arguments, path, iterable, exam), label, progress)
            for label, (package, arguments) in jobs.items()
        )

    progress("comparing")
    second = again[0][1] if again else None
    scores = [
        Scores(a.name, a.kind, a.scored, a.value, b.value, second and second.scores[at].value)
        for at, (a, b) in enumerate(zip(old.scores, new.scores, strict=True))
    ]
    about |= {"held_out_words": sum(map(len, asked.held)), "machine": platform.platform()}
    about |= {name: version(name) for name in ("gensim", "gensim-subword")}
    comparison = Comparison.of(old.vectors, new.vectors, ("gensim", "gensim-subword"), scores)
    overlap = Geometry(old.vectors, second.vectors).overlap if second else None
    return Experiment(
        about, settings, theirs, ours, compiling.training_seconds, comparison, overlap
    )


def _arguments_of(model: str) -> set[str]:
    """In gensim, whose Doc2Vec passes any others on to Word2Vec."""
    classes = getattr(unpatched.models, model), unpatched.models.Word2Vec
    return {name for each in classes for name in inspect.signature(each).parameters}


def _name(corpus: Any) -> str:
    source: Any = corpus.source if isinstance(corpus, Records) else corpus
    return ", ".join(map(name_of, entries_of(source)))


def _run(job: Job, label: str, progress: Callable[[str], object]) -> tuple[Cost, Result]:
    with TemporaryDirectory(prefix="experiment-") as name:
        folder, paths = Path(name), [str(Path(path).resolve()) for path in sys.path]
        (folder / "job").write_bytes(pickle.dumps(job))
        (folder / "stages").write_text("starting\n")
        with (folder / "log").open("wb") as log:
            started = time.time()
            process = psutil.Popen(
                [sys.executable, "-c", f"import {timed_job.__name__} as job; job.serve()"],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(paths)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            peak = _watch(process, folder / "stages", lambda stage: progress(f"{label}: {stage}"))
        finally:
            if process.poll() is None:
                process.kill()
                process.wait()
        if status := process.wait():
            raise RuntimeError(f"{label} stopped: {_cause(folder, status)}")
        result = pickle.loads((folder / "result").read_bytes())
    seconds = result.finished - started
    progress(f"{label}: done in {seconds:.1f} s")
    return Cost(seconds, result.training_seconds, max(peak, result.resident_bytes) / 1e6), result


def _watch(process: psutil.Popen, stages: Path, tell: Callable[[str], object]) -> int:
    """Pass on how far the job is until it ends. Returns its peak memory while the clock ran."""
    started = told_at = time.monotonic()
    peak, told = 0, "starting"
    while process.poll() is None:
        resident, now = 0, time.monotonic()
        with contextlib.suppress(psutil.Error):
            resident = process.memory_info().rss
        stage = stages.read_text().splitlines()[-1]
        peak = peak if stage == STOPPED else max(peak, resident)
        if now - told_at > (_REMIND_EVERY if stage == told else 1):
            tell(f"{stage}, {now - started:.0f} s")
            told, told_at = stage, now
        time.sleep(_LOOK_EVERY)
    return peak


def _cause(folder: Path, status: int) -> str:
    if (folder / "error").exists():
        return (folder / "error").read_text("utf-8")
    if status < 0:
        return f"it was killed by signal {-status}, perhaps for lack of memory"
    return (folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
