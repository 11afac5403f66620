"""One whole job in this fresh process: import, read, vocabulary, training and a first query.

Takes the job as JSON and prints its figures as JSON. The model is scored after the clock stops.
"""

import importlib
import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

QUERY = "goverment"

Job = dict[str, Any]
# A trainer returns a function that fetches its vectors, and any figures of its own.
Trained = tuple[Callable[[Path], Any], dict[str, float]]


def _train_in_python(job: Job, corpus: dict[str, Any]) -> Trained:
    package = importlib.import_module(
        "gensim_subword" if job["trainer"] == "ours" else "gensim.models"
    )
    if job["trainer"] == "ours":
        # Workers past the cores would not start. Let them take turns, to show their quality.
        importlib.import_module("gensim_subword.training.backend").usable_cores = lambda: 1024
    model = getattr(package, job["model"])(**corpus, **job["settings"])
    model.wv.most_similar(QUERY if job["model"] == "FastText" else model.wv.index_to_key[99])
    figures = {"training": model.total_train_time, "words": len(model.wv)}
    return lambda _: model.wv, figures


def _train_on_cluster(job: Job, corpus: dict[str, Any]) -> Trained:
    from gensim_subword import cluster

    settings, logger, traffic = (
        dict(job["settings"]),
        logging.getLogger("gensim_subword.cluster.training"),
        {},
    )
    logger.setLevel(logging.INFO)
    logger.addFilter(lambda record: isinstance(record.args, dict) and traffic.update(record.args))
    with cluster.local_cluster(settings.pop("workers")) as client:
        model = cluster.train(corpus["corpus_file"], client, **settings)
    model.wv.most_similar(QUERY)
    return lambda _: model.wv, {name: traffic[name] for name in ("rounds", "sent", "received")}


def _fasttext_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """gensim's defaults, where fastText's differ."""
    names = {"epochs": "epoch", "workers": "thread", "seed": "seed"}
    return {"lr": 0.025, "t": 1e-3, "verbose": 0, **{names[n]: settings[n] for n in names}}


def _open_bin(path: Path) -> Any:
    from gensim.models.fasttext import load_facebook_vectors

    return load_facebook_vectors(str(path))


def _train_fasttext_wheel(job: Job, corpus: dict[str, Any]) -> Trained:
    import fasttext

    mode = "skipgram" if job["settings"].get("sg") else "cbow"
    settings = _fasttext_settings(job["settings"])
    del settings["seed"]  # the wheel does not take one
    model = fasttext.train_unsupervised(corpus["corpus_file"], model=mode, **settings)
    model.get_nearest_neighbors(QUERY)

    def fetch(folder: Path) -> Any:
        model.save_model(str(folder / "model.bin"))
        return _open_bin(folder / "model.bin")

    return fetch, {}


def _train_fasttext_command(job: Job, corpus: dict[str, Any]) -> Trained:
    mode = "skipgram" if job["settings"].get("sg") else "cbow"
    flags = {"input": corpus["corpus_file"], "output": Path(job["folder"]) / "model"}
    flags |= _fasttext_settings(job["settings"])
    words = [word for name, value in flags.items() for word in (f"-{name}", str(value))]
    subprocess.run(["fasttext", mode, *words], check=True)
    return lambda folder: _open_bin(folder / "model.bin"), {}


_TRAINERS = {
    "ours": _train_in_python,
    "gensim": _train_in_python,
    "ours on Dask": _train_on_cluster,
    "fasttext-community": _train_fasttext_wheel,
    "Debian fastText": _train_fasttext_command,
}


def main(job: Job) -> None:
    corpus, started = {"corpus_file": job["corpus"]}, job["started"]
    if job["as_list"]:  # a pipeline has its list already, so making it is not on the clock
        before = time.time()
        with Path(job["corpus"]).open() as lines:
            corpus = {"sentences": [line.split() for line in lines]}
        started += time.time() - before
    with tempfile.TemporaryDirectory() as folder:
        fetch, figures = _TRAINERS[job["trainer"]]({**job, "folder": folder}, corpus)
        figures["seconds"] = time.time() - started
        processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        figures["megabytes"] = max(resource.getrusage(who).ru_maxrss for who in processes) / 1024

        from .quality import cosines, score_for

        wv = fetch(Path(folder))
        quality = score_for(job["corpus_name"], wv, Path(job["data"]))
        print(json.dumps({**figures, "quality": quality, "cosines": cosines(wv)}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
