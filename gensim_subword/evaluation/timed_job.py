"""One training in this fresh process, which imports only what the user's own program would.

Its folder has the `job`. It adds lines to `stages`, and leaves a `result` or an `error`.
"""

import importlib
import os
import pickle
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import psutil

OURS, GENSIM = "gensim_subword", "gensim.models"
STOPPED = "finishing"  # the stage that follows the clock


class Job(NamedTuple):
    package: str
    kind: str
    settings: dict[str, Any]
    corpus: Path
    iterable: bool
    exam: Path | None = None


class Result(NamedTuple):
    finished: float  # by the clock that all processes share
    training_seconds: float
    resident_bytes: int
    scores: list[Any]
    vectors: Any


def run(job: Job, stages: Path) -> Result:
    def tell(stage: str) -> None:
        with stages.open("a") as file:
            print(stage, file=file)

    make = getattr(importlib.import_module(job.package), job.kind)
    from gensim.models import callbacks, doc2vec, word2vec

    class Epochs(callbacks.CallbackAny2Vec):
        begun = 0

        def on_epoch_begin(self, model: Any) -> None:
            self.begun += 1
            tell(f"epoch {self.begun} of {model.epochs}")

    lines = doc2vec.TaggedLineDocument if job.kind == "Doc2Vec" else word2vec.LineSentence
    corpus = (lines(str(job.corpus)), None) if job.iterable else (None, str(job.corpus))
    tell("counting words")
    started = time.time()
    model = make(*corpus, **job.settings, callbacks=[Epochs()])
    trained = time.time()
    resident = psutil.Process().memory_info().rss
    tell(STOPPED)
    scores, vectors = pickle.loads(job.exam.read_bytes()).sit(model) if job.exam else ([], None)
    return Result(trained, trained - started, resident, scores, vectors)


def serve() -> None:
    # When one of gensim's threads fails, the others wait for it for ever.
    threading.excepthook = lambda failure: _fail(failure.exc_value)
    try:
        result = run(pickle.loads(Path("job").read_bytes()), Path("stages"))
    except Exception as error:
        _fail(error)
    Path("result").write_bytes(pickle.dumps(result))


def _fail(error: BaseException | None) -> NoReturn:
    Path("error").write_text(str(error) or type(error).__name__, "utf-8", "backslashreplace")
    os._exit(1)
