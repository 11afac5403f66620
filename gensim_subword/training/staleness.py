"""The bounds on what is held back. They follow from each row's *load*, whatever the corpus.

Held words cannot see one another's changes, so those that share a row all mend the same error in
it. A row's load is the most uses that are held back from it at once, each counted by how far it
moves its own word through that row. A row with too much takes shorter steps, in proportion. Such a
row is among the busiest, and has steps to spare.
"""

from dataclasses import replace

import numpy as np

from . import tuning
from .job import Job, relative_step
from .schedule import Schedule


def bounded(job: Job, schedule: Schedule) -> Job:
    """The job, with the steps that are safe under this schedule. Its rates are lowered in place."""
    job, settings = replace(job, share_seen=min(job.share_seen, _share_seen(job))), job.settings
    if schedule.positions <= tuning.SHORTEST_BLOCK or not len(job.network.words):
        return job
    blocks, uses, span = max(settings.threads, 2), float(schedule.max_uses), schedule.block_length
    most_in_a_word = tuning.STALE_IN_A_WORD
    if settings.reproducible:
        # A round holds every word from end to end, but merges one word's changes.
        blocks, most_in_a_word = tuning.BLOCKS_A_ROUND, tuning.STALE_IN_A_ROUND
        uses = tuning.STALE_USES / blocks / max(relative_step(settings), 1)
    elif uses == 1:
        span = 2 * settings.window + 1  # a word is still held for its window
    held = np.minimum(job.centres * min(span / schedule.positions, 1), uses)
    if job.sums_rows:
        # A word then settles within one use, which counts as a long step and not once a row.
        held *= tuning.LONG_STEP / np.maximum(job.network.words["gain"], tuning.LONG_STEP)
    _lower_rates(job, blocks * relative_step(settings) * held, most_in_a_word)
    return job


def _lower_rates(job: Job, held: np.ndarray, most_in_a_word: float) -> None:
    words, parts = job.network.words, job.network.parts
    sizes = words["stop"] - words["start"]
    loads = np.repeat((held * words["gain"]).astype(np.float32), sizes)
    loads *= parts["rate"] * parts["weight"]
    if job.has_ngrams:
        loads = np.bincount(parts["row"], loads).astype(np.float32)[parts["row"]]
    # With few buckets or a small alphabet, all of a word's rows are busy, and their loads add up.
    shares = np.repeat((held / max(held.sum(), 1e-9)).astype(np.float32), sizes)
    limit = float(tuning.STALE_USES)
    while (shares * np.minimum(loads, limit)).sum() > most_in_a_word:
        limit /= 2
    if loads.max() > limit:
        parts["rate"] *= limit / np.maximum(loads, limit)
        kept = np.add.reduceat(parts["rate"] * parts["weight"], words["start"].astype(np.int64))
        words["gain"] *= kept
        parts["rate"] /= np.repeat(np.where(kept, kept, 1), sizes)


def _share_seen(job: Job) -> float:
    """How much of the targets' running changes an input sees: all, unless the steps are long.

    Those changes draw a window's words together by the step squared. Its scores are not worked
    out again, so nothing checks that.
    """
    settings, step = job.settings, job.settings.alpha
    if settings.sg and job.has_ngrams:
        if job.sums_rows:  # gensim has no such rule
            return 0.0
        # A word also moves with the others of its window, through the rows that they share.
        step *= 1 + tuning.MINIBATCH * _coupling(job)
    step *= tuning.LONG_STEP**0.5 if settings.hs else 1
    return min((tuning.RUNNING_ALPHA / step) ** 2, 1)


def _coupling(job: Job) -> float:
    """How far a change to one token's vector moves another word's, on average."""
    words, parts = job.network.words, job.network.parts
    shares = job.centres / max(job.centres.sum(), 1)
    each_part = np.repeat(shares, words["stop"] - words["start"])
    reads = np.bincount(parts["row"], each_part * parts["weight"])
    writes = np.bincount(parts["row"], each_part * parts["rate"])
    return max(float((reads * writes).sum() - np.square(shares[words["gain"] > 0]).sum()), 0)
