"""The trainer's own n-grams, buckets and steps, for holding it to a reference."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from ..corpus.token_lists import Sentences
from ..training.backends import backend_for
from ..training.draws import Block, drawn_blocks
from ..training.job import Job
from ..training.tuning import MINIBATCH, MINIBATCH_PUSH
from ..vocabulary.ngrams import Ngrams


class Trace(NamedTuple):
    blocks: list[Block]  # each has its kept `words`, and the draws for its `centres`
    max_uses: int  # occurrences of a word that shared one composed vector
    span: int  # and any more that came this soon after the one before
    minibatch: int  # the most inputs of one update
    push: float  # and the most that alpha × Σ|x|² came to, over several
    running_targets: bool  # whether an input saw what those before it did to the targets


def ngrams(words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
    """The n-grams of each word, in order, as UTF-8."""
    cut = Ngrams(min_n, max_n, bucket=1).cut(words, with_spans=True)
    return [list(map(cut.spelling, range(*span))) for span in pairwise(cut.starts)]


def buckets(pieces: Sequence[str], bucket: int) -> list[int]:
    """The bucket of each n-gram, in a table of `bucket` rows."""
    found: dict[str, int] = {}
    for length in set(map(len, pieces)):
        group = [piece for piece in pieces if len(piece) == length]
        starts, rows = Ngrams(length, length, bucket).buckets(group)
        # Taken as a word, a string is its own second n-gram, or its first if "<" is dropped.
        found.update(zip(group, rows[starts[:-1] + (length > 1)].tolist(), strict=True))
    return [found[piece] for piece in pieces]


def trace(model: Any, sentences: Sentences, max_uses: int | None = None) -> Trace:
    """Take the steps of a word model's first `train`, with one worker, and list their draws.

    `max_uses` holds words for longer than a corpus small enough to follow would have them held.
    """
    if model.workers != 1 or model.reproducible or model.train_count or hasattr(model, "dv"):
        raise ValueError("only a FastText's or Word2Vec's first training, by one worker, is traced")
    corpus, state = model.read_corpus(sentences), model.to_state()
    backend = backend_for(Job.of_state(state, corpus))
    blocks: list[Block] = []
    backend.schedule = replace(backend.schedule, max_uses=max_uses or backend.schedule.max_uses)
    for number in range(model.epochs):
        epoch = backend.schedule.epoch(state.settings, number, number)
        blocks += drawn_blocks(backend.job, epoch)
        backend.run(epoch, range(epoch.blocks))
    if model.bucket:
        model.wv.adjust_vectors()
    job, uses = backend.job, backend.schedule.max_uses
    return Trace(blocks, uses, job.objective.span, MINIBATCH, MINIBATCH_PUSH, job.running_targets)
