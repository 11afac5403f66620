"""`train`: a `FastText` from text files, on a cluster."""

import dataclasses
import hashlib
import logging
import time
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client

from ..foundations.arrays import Floats
from ..foundations.errors import NothingToLearnError
from ..foundations.files import PathLike
from ..foundations.settings import Settings, whole_number
from ..foundations.text_files import list_files
from ..models.fasttext import FastText
from ..models.progress_bar import listening
from ..training.network import made_trainable
from ..training.progress import Progress, ProgressListener
from ..training.state import ModelState
from ..training.vocabulary import TrimRule
from . import rounds
from .checkpoint import Checkpoint
from .connection import connected, live_workers
from .crew import Crew
from .replica import BYTES_RECEIVED, BYTES_SENT, COLUMNS, LOSS, PREDICTIONS, Snapshot
from .spans import Span, divide, is_compressed

logger = logging.getLogger(__name__)

_BYTES_A_WORD, _COMPRESSION = 7, 3
_REFUSED = {
    "sentences": "workers read files; write the sentences to one, a line each",
    "callbacks": "the model is on the workers until the end; use progress=",
    "max_vocab_size": "what it forgets depends on one reader's order; use max_final_vocab",
}


def train(
    corpus_file: PathLike | Sequence[PathLike],
    client: Client | str,
    *,
    shards: int | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = 300,
    trim_rule: TrimRule | None = None,
    progress: bool | ProgressListener | None = None,
    **arguments: Any,
) -> FastText:
    """Train on a file, a folder or a list of them, which every worker sees at the same path.

    Args:
        client: A Dask client, or a scheduler's address.
        shards: How many parts of the corpus train at once. By default one for each worker, or
            fewer if the corpus is too small for that many.
        checkpoint: A file on this machine, written every `checkpoint_seconds` and at the end. If
            it exists, the job resumes from it.
        arguments: Those of `FastText`. `workers` is the threads of each Dask worker, and is by
            default as many as it was started with.
    """
    for name, reason in _REFUSED.items():
        if arguments.get(name):
            raise ValueError(f"{name} cannot be used on a cluster: {reason}")
    model = FastText(**arguments)
    settings = model._settings
    if settings.reproducible and shards is None:
        raise ValueError("reproducible needs a set number of shards, which the result depends on")
    shards = None if shards is None else whole_number("shards", shards, 1, 1024)
    store = None if checkpoint is None else Checkpoint(checkpoint, settings)
    files = _files(corpus_file)
    # With one thread each, shards give the same bits wherever and however often they are run.
    threads = 1 if settings.reproducible else settings.workers if "workers" in arguments else None

    with connected(client) as client, listening(progress) as listener:
        count = shards or (store and store.shards) or _choose_shards(files, client, settings)
        with closing(
            Crew(client, divide(files, count, settings.encoding), settings, threads)
        ) as crew:
            listener(Progress("reading", 0))
            snapshot = _untrained(model, crew, trim_rule)
            del model
            _warn_of_too_many(len(crew.facts), snapshot.state)
            plan = rounds.plan(
                snapshot.state.history.corpus_total_words, len(crew.facts), settings.epochs
            )
            if store is not None:
                store.belongs_to(
                    shards=count,
                    corpus=[shard.digest for shard in crew.facts],
                    vocabulary=_digest(snapshot.state.vocabulary.words),
                    schedule=_digest(plan),
                )
                snapshot = store.resume(snapshot)
            if snapshot.rounds:
                logger.warning(
                    "resuming from %s, after round %d of %d", checkpoint, snapshot.rounds, len(plan)
                )
            started = time.perf_counter()
            if snapshot.rounds < len(plan):
                crew.start_from(snapshot)
                snapshot = _run(crew, plan, settings, store, checkpoint_seconds, listener)
    return FastText._from_state(_finished(snapshot, time.perf_counter() - started))


def _files(source: PathLike | Sequence[PathLike]) -> list[Span]:
    files = []
    for file in list_files(source):
        if hasattr(file, "read"):
            raise ValueError("workers cannot share a stream; give the corpus as files")
        files.append(Span.whole(Path(file)))
    if not any(file.size for file in files):
        raise NothingToLearnError("the corpus has no words")
    return files


def _choose_shards(files: list[Span], client: Client, settings: Settings) -> int:
    """Words are counted once the shards are cut, so here they are guessed from the bytes."""
    size = sum(file.size * (_COMPRESSION if is_compressed(file.path) else 1) for file in files)
    workers = len(live_workers(client))
    shards = min(workers, rounds.most_shards(size / _BYTES_A_WORD, settings.epochs))
    if shards < workers:
        logger.warning(
            "using %d of %d workers: more would learn less from a corpus this small",
            shards,
            workers,
        )
    return shards


def _warn_of_too_many(shards: int, state: ModelState) -> None:
    words = state.history.corpus_total_words
    most = rounds.most_shards(words, state.settings.epochs)
    if shards > most:
        warnings.warn(
            f"{shards} shards are too many for {words:,} words, so the model may be worse than "
            f"one machine's; use at most {most}",
            RuntimeWarning,
            stacklevel=3,
        )


def _untrained(model: FastText, crew: Crew, trim_rule: TrimRule | None) -> Snapshot:
    settings = model._settings
    # A trim rule may keep any word, however rare.
    census = crew.count_words(0 if trim_rule else settings.min_count)
    model._adopt(census, settings, update=False, trim_rule=trim_rule, keep_raw_vocab=False)
    if max(shard.longest_sentence for shard in crew.facts) < 2:
        raise NothingToLearnError(
            "every sentence is one token, with no context; is the text split into words?"
        )
    model.corpus_count = sum(shard.sentences for shard in crew.facts)
    model.corpus_total_words = sum(shard.words for shard in crew.facts)
    ledger = np.zeros((settings.epochs, len(crew.facts), COLUMNS))
    return Snapshot(made_trainable(model._state()), 0, ledger)


def _run(
    crew: Crew,
    plan: list[rounds.Round],
    settings: Settings,
    store: Checkpoint | None,
    checkpoint_seconds: float,
    listener: ProgressListener,
) -> Snapshot:
    words, epochs = sum(shard.words for shard in crew.facts), settings.epochs
    saved = time.monotonic()
    while (ledger := crew.advance(plan)) is not None:
        step = plan[crew.rounds - 1]
        if store is not None and time.monotonic() - saved >= checkpoint_seconds:
            store.write(crew.fetch())
            saved = time.monotonic()
        loss = _mean_loss(ledger[step.epoch])
        done = round((step.epoch + step.stop) * words)
        listener(Progress("training", done, epochs * words, step.epoch + 1, epochs, loss))
    snapshot = crew.fetch()
    if store is not None:
        store.write(snapshot)
    return snapshot


def _finished(snapshot: Snapshot, seconds: float) -> ModelState:
    state, ledger = snapshot.state, snapshot.ledger
    if not ledger[..., PREDICTIONS].any():
        raise NothingToLearnError("no sentence kept two known words; try sample=0")
    traffic = {
        "shards": ledger.shape[1],
        "rounds": snapshot.rounds,
        "sent": ledger[..., BYTES_SENT].sum(axis=0).mean(),
        "received": ledger[..., BYTES_RECEIVED].sum(axis=0).mean(),
        "seconds": seconds,
    }
    logger.info(
        "%(shards)d shards took %(rounds)d rounds and %(seconds).1f s; each sent %(sent).0f bytes "
        "to be merged, and got %(received).0f back",
        traffic,
    )
    history = dataclasses.replace(
        state.history,
        train_count=1,
        total_train_time=seconds,
        running_training_loss=float(ledger[..., LOSS].sum()),
        min_alpha_yet_reached=state.settings.min_alpha,
        epoch_losses=[_mean_loss(epoch) for epoch in ledger],
    )
    return dataclasses.replace(state, history=history)


def _mean_loss(entries: Floats) -> float:
    return float(entries[:, LOSS].sum() / max(entries[:, PREDICTIONS].sum(), 1))


def _digest(items: Sequence[Any]) -> str:
    return hashlib.sha256(ascii(items).encode()).hexdigest()
