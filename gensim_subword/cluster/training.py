"""`train`: a `FastText` from text files, on a cluster."""

import dataclasses
import logging
import time
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client

from ..arrays import Floats
from ..corpus.folders import list_files
from ..corpus.records import Records
from ..errors import NothingToLearnError
from ..files import PathLike
from ..formats.checkpoint import Checkpoint
from ..models.fasttext import FastText
from ..models.progress_bar import listening
from ..models.run import check_learnable, why_nothing_learned
from ..settings import Settings, whole_number
from ..training.progress import Progress, ProgressListener
from ..vocabulary.counts import TrimRule
from ..weights.state import ModelState
from . import rounds
from .busy_rows import busy_rows
from .connection import connected, live_workers
from .coordinator import Coordinator
from .snapshot import BYTES_RECEIVED, BYTES_SENT, COLUMNS, LOSS, PREDICTIONS, Snapshot
from .spans import Span, divide, is_compressed

logger = logging.getLogger(__name__)

_BYTES_A_WORD, _COMPRESSION = 7, 3
_REFUSED = {
    "sentences": "workers read files; write the sentences to one, a line each",
    "callbacks": "the model is on the workers until the end; use progress=",
    "phrases": "each worker sees only a part; join them first with gensim's Phrases",
    "max_vocab_size": "what it forgets depends on one reader's order; use max_final_vocab",
}


def train(
    corpus_file: PathLike | Sequence[PathLike] | Records,
    client: Client | str,
    *,
    shards: int | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = 300,
    trim_rule: TrimRule | None = None,
    progress: bool | ProgressListener | None = None,
    **arguments: Any,
) -> FastText:
    """Train on a file, a folder, a list of them or `Records`. Workers need the same paths.

    Args:
        client: A Dask client, or a scheduler's address.
        shards: How many parts of the corpus train at once. By default one for each worker, or
            fewer if that is faster.
        checkpoint: A file on this machine, written every `checkpoint_seconds` and at the end. If
            it exists, the job resumes from it.
        arguments: Those of `FastText`. `workers` is the threads of each Dask worker, and is by
            default as many as it was started with.
    """
    for name, reason in _REFUSED.items():
        if arguments.get(name):
            raise ValueError(f"{name} cannot be used on a cluster: {reason}")
    model = FastText(**arguments)
    settings = model.to_state().settings
    if settings.reproducible and shards is None:
        raise ValueError("reproducible needs a set number of shards, which the result depends on")
    shards = None if shards is None else whole_number("shards", shards, 1, 1024)
    store = None if checkpoint is None else Checkpoint(checkpoint)
    if store is not None:
        store.check_settings(settings)
    records = Records.of(corpus_file, settings.encoding)
    files = _files(records)
    # With one thread each, shards give the same bits wherever and however often they are run.
    threads = 1 if settings.reproducible else settings.workers if "workers" in arguments else None

    with connected(client) as client, listening(progress) as listener:
        count = (
            shards
            or (store and store.mark.get("shards"))
            or _choose_shards(files, client, settings, threads)
        )
        runs = divide(files, count, records.codec)
        reading = dataclasses.replace(records, source=())
        with closing(Coordinator(client, runs, reading, settings, threads)) as coordinator:
            listener(Progress("reading", 0))
            state = _untrained(model, coordinator, trim_rule)
            del model
            _warn_of_too_many(len(runs), state)
            ledger, place = np.zeros((settings.epochs, len(runs), COLUMNS)), (0, 0.0)
            digests = [shard.digest for shard in coordinator.facts]
            if store and (stored := store.resume(state, shards=count, corpus=digests)):
                state, ledger = stored, np.array(store.mark["ledger"])
                place = store.mark["epoch"], store.mark["start"]
                logger.warning(
                    "resuming epoch %d from %s", min(place[0] + 1, settings.epochs), checkpoint
                )
            snapshot = Snapshot(state, 0, ledger, busy_rows(state, len(runs)))
            plan = rounds.plan(
                state.history.corpus_total_words or 1, len(runs), settings.epochs, *place
            )
            started = time.perf_counter()
            if plan:
                coordinator.start_from(snapshot)
                snapshot = _run(coordinator, plan, settings, store, checkpoint_seconds, listener)
    return FastText.from_state(_finished(snapshot, time.perf_counter() - started))


def _files(records: Records) -> list[Span]:
    files = []
    for file in list_files(records.source):
        if hasattr(file, "read"):
            raise ValueError("workers cannot share a stream; give the corpus as files")
        files.append(Span.whole(Path(file), records.format_of(file) != "text"))
    if not any(file.size for file in files):
        raise NothingToLearnError("the corpus has no words")
    return files


def _choose_shards(
    files: list[Span], client: Client, settings: Settings, threads: int | None
) -> int:
    """Words are counted once the shards are cut, so here they are guessed from the bytes."""
    size = sum(file.size * (_COMPRESSION if is_compressed(file.path) else 1) for file in files)
    workers = len(live_workers(client))
    threads = threads or min(client.nthreads().values(), default=1)
    shards = min(workers, rounds.fastest_shards(size / _BYTES_A_WORD, settings.epochs, threads))
    if shards < workers:
        logger.warning(
            "using %d of %d workers: more would take longer to merge than they save here",
            shards,
            workers,
        )
    return shards


def _warn_of_too_many(shards: int, state: ModelState) -> None:
    words = state.history.corpus_total_words or 1
    most = rounds.most_shards(words, state.settings.epochs)
    if shards > most:
        warnings.warn(
            f"{shards} shards are too many for {words:,} words, so the model may be worse than "
            f"one machine's; use at most {most}",
            RuntimeWarning,
            stacklevel=3,
        )


def _untrained(model: FastText, coordinator: Coordinator, trim_rule: TrimRule | None) -> ModelState:
    # A trim rule may keep any word, however rare.
    seen = coordinator.count_words(0 if trim_rule else model.min_count)
    model.build_vocab_from_freq(
        dict(zip(seen.words, seen.counts.tolist(), strict=True)), trim_rule=trim_rule
    )
    model.corpus_count = sum(shard.sentences for shard in coordinator.facts)
    model.corpus_total_words = sum(shard.words for shard in coordinator.facts)
    check_learnable(
        model.corpus_total_words, max(shard.longest_sentence for shard in coordinator.facts)
    )
    return model.to_state()


def _run(
    coordinator: Coordinator,
    plan: list[rounds.Round],
    settings: Settings,
    store: Checkpoint | None,
    checkpoint_seconds: float,
    listener: ProgressListener,
) -> Snapshot:
    words, epochs = sum(shard.words for shard in coordinator.facts), settings.epochs

    def report(step: rounds.Round, ledger: Floats) -> None:
        done, loss = round((step.epoch + step.stop) * words), _mean_loss(ledger[step.epoch])
        listener(Progress("training", done, epochs * words, step.epoch + 1, epochs, loss))

    saved = time.monotonic()
    while coordinator.rounds < len(plan):
        coordinator.advance(plan, report)
        due = time.monotonic() - saved >= checkpoint_seconds
        if store is not None and due and coordinator.rounds < len(plan):
            _save(store, coordinator.fetch(), plan)
            saved = time.monotonic()
    snapshot = coordinator.fetch()
    if store is not None:
        _save(store, snapshot, plan)
    return snapshot


def _save(store: Checkpoint, snapshot: Snapshot, plan: list[rounds.Round]) -> None:
    coming = plan[snapshot.rounds : snapshot.rounds + 1]
    epoch, start = (coming[0].epoch, coming[0].start) if coming else (len(snapshot.ledger), 0)
    store.write(snapshot.state, epoch=epoch, start=start, ledger=snapshot.ledger.tolist())


def _finished(snapshot: Snapshot, seconds: float) -> ModelState:
    state, ledger = snapshot.state, snapshot.ledger
    if not ledger[..., PREDICTIONS].any():
        raise NothingToLearnError(why_nothing_learned(state.settings, None))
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
