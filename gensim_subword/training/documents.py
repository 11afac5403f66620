"""Training documents' vectors along with a model, and inferring them against a finished one."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from ..arrays import Bools, Floats, Ints, read_only
from ..corpus.documents import TaggedCorpus
from ..errors import DivergenceError
from ..settings import Settings
from ..simd.rows import PART
from ..weights.allocation import new_rows
from ..weights.state import DocumentRows
from .backend import STOP, is_brief, run_kernels
from .job import Documents, Job, Padding
from .paragraphs import dm_window, infer_documents
from .schedule import affordable_length
from .tuning import DBOW_TAG_RATE, DM_TAG_RATE
from .workspace import new_task


def with_documents(job: Job, documents: DocumentRows, rows: Ints, padding: Padding | None) -> Job:
    """`rows` has the row of each of the corpus's tags."""
    assert isinstance(job.corpus, TaggedCorpus)
    if documents.vectors.shape[1] != job.network.width:
        raise ValueError(f"dv.vectors must have {job.network.width} columns, as wv's have")
    rates = np.where(_are_private(rows, job.corpus.tag_starts), _tag_rate(job.settings), 1)
    tags = _as_parts(rows, rates * documents.locks[rows % len(documents.locks)])
    listed = Documents(documents.vectors, job.corpus.ends(), job.corpus.tag_starts, tags, padding)
    _check_tag_counts(listed, job.settings)
    return replace(job, documents=listed, dbow_words=bool(job.settings.sg and documents.dbow_words))


def infer(job: Job, padding: Padding | None) -> Floats:
    """A vector for each sentence of the job's corpus. The model is only read."""
    settings, corpus, network = job.settings, job.corpus, job.network
    if not all(map(len, compress(network.outputs, (settings.negative, settings.hs)))):
        raise RuntimeError("the model has no output weights, so it cannot infer; train it again")
    vectors, places = new_rows(corpus.sentences, network.width), np.arange(corpus.sentences + 1)
    ends = np.flatnonzero(corpus.tokens == 0)
    batch = Documents(vectors, ends, places, _as_parts(places[:-1], _tag_rate(settings)), padding)
    _check_tag_counts(batch, settings)
    if any(len(rows) and rows.shape[1] != network.output_width for rows in network.outputs):
        raise ValueError("the output weights do not fit the model's settings, so it cannot infer")
    inputs, outputs = tuple(map(read_only, network.inputs)), tuple(map(read_only, network.outputs))
    job = replace(job, network=network._replace(inputs=inputs, outputs=outputs), documents=batch)
    key = np.random.SeedSequence(settings.seed).generate_state(1, np.uint64)[0]
    alphas = np.linspace(settings.alpha, settings.min_alpha, settings.epochs)
    # The limit ignores the batch, so that a long document is always cut in the same places.
    length = min(affordable_length(settings, settings.window), corpus.longest_sentence + 1)
    shared = batch, dm_window(job), key, length, alphas
    control, brief = np.zeros(STOP + 1, np.int64), is_brief(job, 2 * len(corpus.tokens))
    calls = [
        partial(infer_documents, new_task(job, length), *shared, control)
        for _ in range(1 if brief else min(settings.threads, corpus.sentences))
    ]
    run_kernels(calls, control, brief, lambda: None)
    if not np.isfinite(vectors).all():
        raise DivergenceError(f"inference diverged with alpha={settings.alpha:g}; lower it")
    return vectors


def _check_tag_counts(documents: Documents, settings: Settings) -> None:
    """gensim skips such a document in silence."""
    counts = np.diff(documents.starts)
    if settings.concatenates and len(wrong := np.flatnonzero(counts != settings.dm_tag_count)):
        raise ValueError(
            f"with dm_concat=1 every document needs dm_tag_count={settings.dm_tag_count} tags, "
            f"and document {wrong[0]} has {counts[wrong[0]]}"
        )


def _tag_rate(settings: Settings) -> float:
    return DBOW_TAG_RATE if settings.sg else 1 if settings.concatenates else DM_TAG_RATE


def _are_private(rows: Ints, starts: Ints) -> Bools:
    """For each tag of each document, whether that document shares none of its tags.

    A shared tag is met as often as a word. At a higher rate it would take the topic from the words.
    """
    _, kinds, counts = np.unique(rows, return_inverse=True, return_counts=True)
    shared = np.concatenate([[0], np.cumsum(counts[kinds] > 1)])[starts]
    return np.repeat(np.diff(shared) == 0, np.diff(starts))


def _as_parts(rows: Ints, rates: Floats | float) -> np.ndarray:
    parts = np.empty(len(rows), PART)
    parts["row"], parts["weight"], parts["rate"] = rows, 1, rates
    return parts
