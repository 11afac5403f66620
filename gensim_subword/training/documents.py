"""Training documents' vectors along with a model, and inferring them against a finished one."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, read_only
from ..corpus.documents import TaggedCorpus
from ..corpus.encoded import EncodedCorpus
from ..errors import DivergenceError
from ..settings import Settings
from ..simd.rows import PART
from ..vocabulary.sampling import Noise
from ..weights.allocation import new_rows
from ..weights.state import DocumentRows, ModelState
from .backend import STOP, is_brief, run_kernels
from .job import Documents, Job, Padding
from .paragraphs import dm_window, infer_documents
from .schedule import affordable_length
from .tuning import DBOW_TAG_RATE, DM_TAG_RATE, SHORT_TRAINING
from .workspace import new_task


class Inference(NamedTuple):
    """How a model infers, besides its settings."""

    tag_rate: float  # training's, or inferred vectors would not have the scale of those in `dv`
    padding: Padding | None
    own_draws: bool = True  # whether a text's random draws depend on its words


def usual_tag_rate(settings: Settings) -> float:
    return DBOW_TAG_RATE if settings.sg else 1 if settings.concatenates else DM_TAG_RATE


def share_tags(rows: Ints, starts: Ints) -> bool:
    """Whether most documents have a tag in common with another, such as a label."""
    return bool(2 * _are_private(rows, starts).sum() < len(rows))


def choose_tag_rate(settings: Settings, rows: Ints, starts: Ints) -> float:
    """For a first training, on documents whose tags have these rows."""
    if share_tags(rows, starts):
        return 1.0
    share = min(SHORT_TRAINING / (settings.alpha * settings.epochs), 1)
    return max(share * usual_tag_rate(settings), 1.0)


def with_documents(
    job: Job, documents: DocumentRows, rows: Ints, rate: float, padding: Padding | None
) -> Job:
    """`rows` has the row of each of the corpus's tags."""
    assert isinstance(job.corpus, TaggedCorpus)
    if documents.vectors.shape[1] != job.network.width:
        raise ValueError(f"dv.vectors must have {job.network.width} columns, as wv's have")
    rates = np.where(_are_private(rows, job.corpus.tag_starts), rate, 1)
    tags = _as_parts(rows, rates * documents.locks[rows % len(documents.locks)])
    listed = Documents(documents.vectors, job.corpus.ends(), job.corpus.tag_starts, tags, padding)
    _check_tag_counts(listed, job.settings)
    return replace(job, documents=listed, dbow_words=bool(job.settings.sg and documents.dbow_words))


def infer(job: Job, how: Inference) -> Floats:
    """A vector for each sentence of the job's corpus. The model is only read."""
    settings, corpus = job.settings, job.corpus
    job = _for_inference(job, corpus.sentences, how)
    assert job.documents is not None
    job.documents.ends[:] = np.flatnonzero(corpus.tokens == 0)
    control, brief = np.zeros(STOP + 1, np.int64), is_brief(job, 2 * len(corpus.tokens))
    threads = 1 if brief else min(settings.threads, corpus.sentences)
    alphas = _alphas(settings.alpha, settings.min_alpha, settings.epochs)
    calls = [
        partial(infer_documents, *_arguments(job), alphas, how.own_draws, control)
        for _ in range(threads)
    ]
    run_kernels(calls, control, brief, lambda: None)
    return _finite(job.documents.vectors, settings)


class ShortInference:
    """`infer` for one short text after another. Setting up would take longer than the training.

    Its job has every word of the model, and a corpus with room for any such text.
    """

    LONGEST = 200

    def __init__(self, state: ModelState, noise: Noise, how: Inference) -> None:
        words, self._keep = state.vocabulary.words, state.vocabulary.keep
        tokens, counts = np.zeros(self.LONGEST + 1, np.uint32), state.vocabulary.counts
        room = EncodedCorpus(read_only(tokens), words, counts, 1, self.LONGEST, False, None)
        job = Job.of(state, room, np.arange(len(words)), noise)
        self._job, self._own_draws = _for_inference(job, 1, how), how.own_draws
        self._settings = state.settings
        self._tokens, self._arguments, self._busy = tokens, _arguments(self._job), Lock()

    def fits(self, settings: Settings) -> bool:
        """Whether they are its job's, but for those that each call gives anew."""
        if settings is not self._settings:
            given = {name: getattr(settings, name) for name in ("alpha", "min_alpha", "epochs")}
            if self._settings.replace(**given) != settings:
                return False
            self._settings = settings
        return True

    def infer(self, indexes: Ints, settings: Settings) -> Floats | None:
        """Of a text of these known words. None while another thread is here."""
        job, size = self._job, len(indexes)
        assert job.documents is not None
        if not self._busy.acquire(blocking=False):
            return None
        try:
            self._tokens[:size], self._tokens[size] = indexes + 1, 0
            if job.settings.sample:
                job.text.types[1:, 1][indexes] = self._keep[indexes] >> 1
            job.documents.ends[0], job.documents.vectors[0] = size, 0
            alphas = _alphas(settings.alpha, settings.min_alpha, settings.epochs)
            infer_documents(*self._arguments, alphas, self._own_draws, np.zeros(STOP + 1, np.int64))
            return _finite(job.documents.vectors[0].copy(), settings)
        finally:
            self._busy.release()


def _for_inference(job: Job, texts: int, how: Inference) -> Job:
    """With a document for each text, whose ends are yet to be filled in."""
    settings, network, places = job.settings, job.network, np.arange(texts + 1)
    if not all(map(len, compress(network.outputs, (settings.negative, settings.hs)))):
        raise RuntimeError("the model has no output weights, so it cannot infer; train it again")
    if any(len(rows) and rows.shape[1] != network.output_width for rows in network.outputs):
        raise ValueError("the output weights do not fit the model's settings, so it cannot infer")
    vectors, tags = new_rows(texts, network.width), _as_parts(places[:-1], how.tag_rate)
    batch = Documents(vectors, np.zeros(texts, np.int64), places, tags, how.padding)
    _check_tag_counts(batch, settings)
    inputs, outputs = tuple(map(read_only, network.inputs)), tuple(map(read_only, network.outputs))
    return replace(job, network=network._replace(inputs=inputs, outputs=outputs), documents=batch)


def _arguments(job: Job) -> tuple[Any, ...]:
    """One thread's, for `infer_documents`."""
    settings = job.settings
    key = np.random.SeedSequence(settings.seed).generate_state(1, np.uint64)[0]
    # The limit ignores the batch, so that a long document is always cut in the same places.
    length = min(affordable_length(settings, settings.window), job.corpus.longest_sentence + 1)
    return new_task(job, length), job.documents, dm_window(job), key, length


@lru_cache(8)  # making them takes as long as a short text
def _alphas(first: float, last: float, epochs: int) -> Floats:
    return np.linspace(first, last, epochs)


def _finite(vectors: Floats, settings: Settings) -> Floats:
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


def _are_private(rows: Ints, starts: Ints) -> Bools:
    """For each tag of each document, whether that document shares none of its tags.

    A shared tag is met as often as a word. At a higher rate it would take the topic from the words.
    """
    if (rows[1:] > rows[:-1]).all():  # as with numbered documents, which need no sorting
        return np.ones(len(rows), bool)
    _, kinds, counts = np.unique(rows, return_inverse=True, return_counts=True)
    shared = np.concatenate([[0], np.cumsum(counts[kinds] > 1)])[starts]
    return np.repeat(np.diff(shared) == 0, np.diff(starts))


def _as_parts(rows: Ints, rates: Floats | float) -> np.ndarray:
    parts = np.empty(len(rows), PART)
    parts["row"], parts["weight"], parts["rate"] = rows, 1, rates
    return parts
