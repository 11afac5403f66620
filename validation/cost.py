"""The time and memory that one training takes, in a fresh process."""

import time
from typing import Any

from .adapters import find_subject, import_name
from .adapters.stock_gensim import Gensim
from .isolation import Isolated
from .protocol import Sentences, Settings, Subject, Unsupported
from .trial import Trial


def measure_costs(subject: Subject, trial: Trial) -> list[dict[str, Any]]:
    """gensim's and the subject's, one after the other, in the trial's first mode."""
    costs = []
    for trainer in [Gensim()] if type(subject) is Gensim else [Gensim(), subject]:
        cost: dict[str, Any] = {"trainer": trainer.name, "mode": next(iter(trial.modes))}
        process = Isolated(weigh=True)
        try:
            arguments = import_name(trainer), trial.corpus.sentences, trial.first_mode
            cost["seconds"] = process.call(_time_training, *arguments)
            cost["peak_megabytes"] = process.peak_bytes / 1e6
        except (Unsupported, RuntimeError) as error:
            cost["note"] = f"not measured: {error}"
        costs.append(cost)
    return costs


def _time_training(name: str, sentences: Sentences, settings: Settings) -> float:
    trainer = find_subject(name)
    start = time.perf_counter()
    model = trainer.train(sentences, settings)
    seconds = time.perf_counter() - start
    time.sleep(0.1)  # the memory is sampled while the model is still alive
    del model
    return seconds
